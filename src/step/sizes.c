/* Chooses the path, and the sizes of its patches and work-groups. docs/architecture.md describes the paths. */
#include "step/engine.h"

/* A CPU's patch should lie in its level 2 cache. Below LARGEST_LONE_BODY, saving the launches beats a second core. */
enum { SERIAL_PATCH = 2048, LARGEST_LONE_BODY = 2048, GROUP_PATCH = 768, SMOOTHED_PATCH = 512, USUAL_GROUP = 256 };
enum { SMALLEST_FUSED_PATCH = 16, SMALLEST_RESIDENT_PATCH = 8, SMALLEST_SMOOTHED_PATCH = 3, LARGEST_UNCUT_BODY = 64 };
enum { SMALLEST_OVERLAPPING_PATCH = 100 };
/* `resident` wants so many registers that a compute unit holds this many work-items, in at most so many groups. */
enum { ITEMS_PER_UNIT = 512, MOST_GROUPS_PER_UNIT = 4 };
enum { WARP_FOR_EACH_QUARTER = 4 * TS_CHUNK }; /* work-items: each quarter of a compute unit has its own registers */

size_t ts_spare_sum_bytes(uint32_t features) {
    return sizeof(uint32_t) * (3 * TS_CHUNK * ts_channels_before(features, TS_CHANNELS) + 2);
}

static bool has_stars(const ts_engine *engine) {
    for (size_t i = 0; i < engine->store->body_count; i++)
        if (engine->store->bodies[i].topology->is_smoothed)
            return true;
    return false;
}

/* Several patches on one compute unit hide each other's waits. Small ones, and stars, have few inner records. */
bool ts_overlaps_halo(const ts_engine *engine, const ts_path *path) {
    return engine->store->device->is_nvidia && (path->trades_halos || path->joins_contact) &&
           path->owned >= SMALLEST_OVERLAPPING_PATCH && path->owned <= path->group && !has_stars(engine) &&
           !ts_engine_has_joints(engine);
}

ts_patch_limits ts_path_limits(const ts_engine *engine, const ts_path *path, uint32_t features) {
    enum { RESERVED_LOCAL_BYTES = 64, JOINED_ITEM_BYTES = 9 /* that kernels/collision/resident.cl declares */ };
    const uint64_t local_bytes = engine->store->device->info.local_memory_bytes - RESERVED_LOCAL_BYTES -
                                 ts_spare_sum_bytes(features) -
                                 (path->joins_contact ? JOINED_ITEM_BYTES * path->group : 0);
    const uint32_t vertex_bytes = features & TS_HAS_VISCOSITY ? 32 : 16,
                   channels = ts_channels_before(features, TS_CHANNELS);
    /* Where all patches run at once, a step waits for any whose work-items have a second vertex. */
    return (ts_patch_limits){.owned = path->owned,
                             .one_round = path->trades_halos || path->joins_contact ? path->group : 0,
                             .local_bytes = local_bytes < UINT32_MAX ? (uint32_t)local_bytes : UINT32_MAX,
                             .vertex_bytes = vertex_bytes + (path->is_serial ? 16 * channels : 0),
                             .owned_bytes = path->is_serial ? 0 : 12 * channels,
                             .balancing = path->trades_halos || path->joins_contact ? 2 : 0,
                             .spread_banks = !path->is_serial,
                             .has_inner_first = ts_overlaps_halo(engine, path)};
}

typedef struct {
    uint32_t total, largest; /* vertices */
} census;

static census count_vertices(const ts_engine *engine) {
    census count = {0};
    for (size_t i = 0; i < engine->store->body_count; i++) {
        uint32_t vertices = (uint32_t)engine->store->bodies[i].topology->simulated;
        count.total += vertices;
        count.largest = vertices > count.largest ? vertices : count.largest;
    }
    return count;
}

static uint32_t within(uint32_t value, uint32_t least, uint32_t most) {
    return value > most ? most : value < least ? least : value;
}

static uint32_t parts_of(uint32_t whole, uint32_t part) {
    return (whole + part - 1) / part;
}

/* The caller's sizes come first. */
static void set_sizes(const ts_engine *engine, uint32_t owned, uint32_t group, ts_path *path) {
    uint32_t most = path->group_limit ? path->group_limit : (uint32_t)engine->store->device->info.max_work_group,
             multiple = TS_CHUNK;
    while (multiple < engine->preferred_multiple && 2 * multiple <= most && !engine->def.work_group)
        multiple *= 2;
    group = parts_of(engine->def.work_group ? engine->def.work_group : group, multiple) * multiple;
    path->owned = within(engine->def.patch_vertices ? engine->def.patch_vertices : owned, 1, TS_MOST_PATCH_VERTICES);
    path->group = path->is_serial ? 1 : within(group, multiple, most / multiple * multiple);
}

/* How many patches each compute unit needs. A solid's halo is about as large as its patch, and some are larger. Stars
 * make it two vertices deep. */
static uint32_t patches_per_unit(const ts_engine *engine, const ts_path *path, ts_trim trim) {
    ts_patch_limits limits = ts_path_limits(engine, path, ts_engine_features(engine));
    const bool is_deep = has_stars(engine);
    uint32_t most = within(limits.local_bytes / ((is_deep ? 8 : 5) * limits.vertex_bytes / 2 + limits.owned_bytes), 1,
                           path->is_serial ? SERIAL_PATCH
                           : is_deep       ? SMOOTHED_PATCH
                                           : GROUP_PATCH);
    return parts_of(parts_of(count_vertices(engine).total, most * engine->store->device->group_units) * trim.patches,
                    4);
}

/* Vertices a patch that give at most so many patches, though each body rounds its number up. */
static uint32_t owned_for(const ts_engine *engine, uint32_t vertices, uint32_t patches) {
    return parts_of(vertices,
                    engine->store->body_count < patches ? patches + 1 - (uint32_t)engine->store->body_count : 1);
}

static void size_fused(const ts_engine *engine, ts_trim trim, ts_path *path) {
    ts_store *store = engine->store;
    uint32_t rounds = patches_per_unit(engine, path, trim);
    uint32_t total = count_vertices(engine).total, patches = rounds * store->device->group_units;
    uint32_t owned = parts_of(total, patches);
    /* A work-group that has its compute unit to itself must hide its own latency. */
    bool is_alone = rounds == 1 && store->device->info.is_gpu;
    uint32_t group = USUAL_GROUP * (is_alone ? within(parts_of(2 * owned, USUAL_GROUP), 1, 4) : 1);
    set_sizes(engine, within(owned, SMALLEST_FUSED_PATCH, UINT32_MAX), group * trim.group / 4, path);
}

/* How many patches may share so many compute units, one for each. */
static uint32_t lone_patches(uint32_t units, ts_trim trim) {
    return units * (trim.patches < 4 ? trim.patches : 4) / 4;
}

static ts_status size_joined(const ts_engine *engine, ts_trim trim, ts_path *path, ts_error *error) {
    const uint32_t total = count_vertices(engine).total, units = engine->store->device->group_units;
    const uint32_t owned = owned_for(engine, total, lone_patches(units, trim));
    const uint32_t most = engine->store->device->info.max_work_group < TS_LARGEST_JOINED_GROUP
                              ? TS_JOINED_GROUP
                              : TS_LARGEST_JOINED_GROUP;
    if (engine->store->body_count >= units || owned > most)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "contact runs inside a launch for at most %u bodies and %u vertices, and there are %zu and %u",
                       units - 1, units * most, engine->store->body_count, total);
    set_sizes(engine, within(owned, SMALLEST_FUSED_PATCH, UINT32_MAX), TS_JOINED_GROUP, path);
    path->group = within(parts_of(owned, WARP_FOR_EACH_QUARTER) * WARP_FOR_EACH_QUARTER, TS_JOINED_GROUP, most);
    return TS_OK;
}

/* For a patch that has its compute unit to itself. A small one's stars get teams, for which a larger group has too few
 * registers. */
static uint32_t lone_group(uint32_t owned, bool is_deep) {
    if (owned <= 16)
        return is_deep ? 256 : 128;
    return owned > (is_deep ? 128U : 320U) ? ITEMS_PER_UNIT : 384;
}

static void set_trading_sizes(const ts_engine *engine, uint32_t owned, uint32_t group, ts_trim trim, ts_path *path) {
    set_sizes(engine, within(owned, has_stars(engine) ? SMALLEST_SMOOTHED_PATCH : SMALLEST_RESIDENT_PATCH, UINT32_MAX),
              group * trim.group / 4 / TS_CHUNK * TS_CHUNK, path);
}

static ts_status size_with_halos(const ts_engine *engine, ts_trim trim, ts_path *path, ts_error *error) {
    uint32_t total = count_vertices(engine).total, rounds = patches_per_unit(engine, path, trim);
    /* Patches of up to ITEMS_PER_UNIT vertices have room for a shelf, and two or four fill a compute unit evenly. */
    const uint32_t fills = parts_of(total, ITEMS_PER_UNIT * engine->store->device->group_units);
    if (!has_stars(engine) && fills > 1)
        rounds = within(rounds, fills == 2 ? 2 : MOST_GROUPS_PER_UNIT, UINT32_MAX);
    uint32_t patches = rounds * engine->store->device->group_units;
    if (!engine->def.patch_vertices && (rounds > MOST_GROUPS_PER_UNIT || engine->store->body_count > patches))
        return TS_FAIL(error, TS_BAD_INPUT, "%u vertices are more than the device can keep in its registers", total);
    uint32_t owned = owned_for(engine, total, patches);
    set_trading_sizes(engine, owned, rounds > 1 ? ITEMS_PER_UNIT / rounds : lone_group(owned, has_stars(engine)), trim,
                      path);
    return TS_OK;
}

/* Each patch and each island has a compute unit, and there are no more islands than bodies. */
static ts_status size_with_islands(const ts_engine *engine, ts_trim trim, ts_path *path, ts_error *error) {
    const ts_store *store = engine->store;
    const uint32_t total = count_vertices(engine).total, units = store->device->group_units;
    if (!store->device->can_trade_halos || engine->has_stalled || path->avoids_registers)
        return TS_FAIL(
            error, TS_BAD_INPUT,
            "joints take a launch after each step, since work-groups on this device cannot wait for each other");
    const uint32_t patches = store->body_count < units / 2 ? units - (uint32_t)store->body_count : 0;
    const uint32_t owned = owned_for(engine, total, lone_patches(patches, trim));
    if (!patches || owned > ITEMS_PER_UNIT)
        return TS_FAIL(
            error, TS_BAD_INPUT,
            "joints run inside a launch only if each patch and each body can have a compute unit, and there are "
            "%zu bodies with %u vertices",
            store->body_count, total);
    path->trades_halos = true;
    set_trading_sizes(engine, owned, within(lone_group(owned, has_stars(engine)), USUAL_GROUP, UINT32_MAX), trim, path);
    return TS_OK;
}

bool ts_takes_cpu_shape(const ts_engine *engine) {
    return engine->def.patch_shape == TS_PATCH_AUTO ? !engine->store->device->info.is_gpu
                                                    : engine->def.patch_shape == TS_PATCH_CPU;
}

/* Whether `resident` is faster with bodies of several patches. */
static bool gains_by_halos(const ts_engine *engine) {
    const ts_device *device = engine->store->device;
    const uint32_t largest = count_vertices(engine).largest;
    const bool are_many =
        engine->store->body_count >= device->group_units / 2 && largest <= device->info.max_work_group;
    return !ts_takes_cpu_shape(engine) && !are_many && largest > LARGEST_UNCUT_BODY &&
           engine->def.patch_vertices < largest;
}

bool ts_wants_newer_driver(const ts_engine *engine) {
    const ts_device *device = engine->store->device;
    return device->is_nvidia && device->can_wait && !device->can_trade_halos && gains_by_halos(engine);
}

static ts_status size_resident(const ts_engine *engine, ts_trim trim, ts_path *path, ts_error *error) {
    ts_store *store = engine->store;
    uint32_t largest = count_vertices(engine).largest;
    uint32_t most = path->is_serial ? TS_MOST_PATCH_VERTICES : (uint32_t)store->device->info.max_work_group;
    path->trades_halos = store->device->can_trade_halos && !engine->has_stalled && gains_by_halos(engine);
    if (path->trades_halos)
        return size_with_halos(engine, trim, path, error);
    if (largest > most)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "a body of %u vertices does not fit one work-group, and work-groups on this device cannot wait "
                       "for each other",
                       largest);
    uint32_t group = ITEMS_PER_UNIT / parts_of((uint32_t)store->body_count, store->device->group_units);
    set_sizes(engine, largest, within(within(group, 128, ITEMS_PER_UNIT), 1, 4 * largest) * trim.group / 4, path);
    return TS_OK;
}

bool ts_can_join_groups(const ts_engine *engine) {
    return engine->store->device->can_wait && !engine->has_stalled &&
           engine->store->device->info.max_work_group >= TS_JOINED_GROUP;
}

ts_status ts_may_join_contact(const ts_engine *engine, ts_error *error) {
    if (ts_takes_cpu_shape(engine) || !ts_engine_has_contact(engine))
        return TS_FAIL(error, TS_BAD_INPUT, "%s", "");
    if (!ts_can_join_groups(engine) || !engine->store->device->can_trade_halos)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "contact has launches of its own, since work-groups on this device cannot wait for each other");
    if (ts_engine_has_joints(engine))
        return TS_FAIL(error, TS_BAD_INPUT, "contact has launches of its own where there are joints");
    if (ts_engine_features(engine) & TS_HAS_PRECISE)
        return TS_FAIL(error, TS_BAD_INPUT, "contact runs inside a launch only in single precision");
    return TS_OK;
}

/* The most vertices that the bodies of one world have, counting only soft ones with an attachment. */
static size_t most_attached(const ts_store *store) {
    size_t most = 0;
    for (const ts_world *world = store->worlds; world != store->worlds + store->world_count; world++) {
        const ts_scene *scene = world->scene;
        size_t count = 0;
        for (size_t body = 0; body < scene->body_count; body++) {
            bool is_attached = false;
            for (size_t i = 0; i < 2 * scene->attachment_count; i++)
                is_attached |= scene->attachments[i / 2].bodies[i % 2] == body;
            count += is_attached && !scene->bodies[body].is_rigid ? world->bodies[body].topology->simulated : 0;
        }
        most = count > most ? count : most;
    }
    return most;
}

ts_status ts_may_be_resident(const ts_engine *engine, ts_error *error) {
    const uint32_t largest = count_vertices(engine).largest;
    const size_t attached = ts_takes_cpu_shape(engine) ? most_attached(engine->store) : 0;
    if (attached > LARGEST_LONE_BODY)
        return TS_FAIL(error, TS_BAD_INPUT, "attached bodies of %zu vertices are faster on several cores than on one",
                       attached);
    if (ts_takes_cpu_shape(engine) && largest > LARGEST_LONE_BODY)
        return TS_FAIL(error, TS_BAD_INPUT, "a body of %u vertices is faster on several cores than on one", largest);
    return TS_OK;
}

ts_path ts_gather_path(const ts_engine *engine) {
    ts_order order = engine->store->worlds[0].scene->settings.order;
    return (ts_path){.kernels = TS_KERNELS_GATHER,
                     .order = order == TS_ORDER_AUTO ? TS_ORDER_MORTON : order,
                     .group = within(USUAL_GROUP, 1, (uint32_t)engine->store->device->info.max_work_group)};
}

ts_status ts_path_propose(const ts_engine *engine, ts_path kind, ts_trim trim, ts_path *path, ts_error *error) {
    *path = (ts_path){.kernels = kind.kernels,
                      .is_serial = ts_takes_cpu_shape(engine),
                      .joins_contact = kind.joins_contact,
                      .group_limit = kind.group_limit,
                      .avoids_registers = kind.avoids_registers,
                      .avoids_shelf = kind.avoids_shelf};
    if (kind.kernels == TS_KERNELS_RESIDENT && ts_engine_has_joints(engine) && !path->is_serial)
        return size_with_islands(engine, trim, path, error);
    if (kind.kernels == TS_KERNELS_RESIDENT)
        return (kind.joins_contact ? size_joined : size_resident)(engine, trim, path, error);
    size_fused(engine, trim, path);
    return TS_OK;
}
