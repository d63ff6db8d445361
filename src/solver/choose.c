/* Chooses the path, and the sizes of its patches and work-groups. docs/architecture.md describes the paths. */
#include "solver/contact/contact.h"
#include "solver/engine.h"

/* A CPU's patch should lie in its level 2 cache. Below LARGEST_LONE_BODY, saving the launches beats a second core. */
enum { SERIAL_PATCH = 2048, LARGEST_LONE_BODY = 2048, GROUP_PATCH = 768, USUAL_GROUP = 256 };
enum { SMALLEST_FUSED_PATCH = 16, SMALLEST_RESIDENT_PATCH = 8, LARGEST_UNCUT_BODY = 64 };
/* `resident` wants so many registers that a compute unit holds this many work-items, in at most so many groups. */
enum { ITEMS_PER_UNIT = 512, MOST_GROUPS_PER_UNIT = 4 };

typedef struct {
    uint32_t total, largest; /* vertices */
} census;

static census count_vertices(const ts_sim *sim) {
    census count = {0};
    for (size_t i = 0; i < sim->body_count; i++) {
        uint32_t vertices = (uint32_t)sim->bodies[i].model->simulated;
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
static void set_sizes(const ts_sim *sim, uint32_t owned, uint32_t group, ts_path *path) {
    uint32_t most = (uint32_t)sim->device->info.max_work_group, multiple = TS_CHUNK;
    while (multiple < sim->preferred_multiple && 2 * multiple <= most && !sim->def.work_group)
        multiple *= 2;
    group = parts_of(sim->def.work_group ? sim->def.work_group : group, multiple) * multiple;
    path->owned = within(sim->def.patch_vertices ? sim->def.patch_vertices : owned, 1, TS_MOST_PATCH_VERTICES);
    path->group = path->is_serial ? 1 : within(group, multiple, most / multiple * multiple);
}

/* How many patches each compute unit needs. A solid's halo is about as large as its patch, and some are larger. */
static uint32_t patches_per_unit(const ts_sim *sim, const ts_path *path, ts_trim trim) {
    ts_patch_limits limits = ts_path_limits(sim, path, ts_sim_features(sim));
    uint32_t most = within(limits.local_bytes / (5 * limits.vertex_bytes / 2 + limits.owned_bytes), 1,
                           path->is_serial ? SERIAL_PATCH : GROUP_PATCH);
    return parts_of(parts_of(count_vertices(sim).total, most * sim->device->info.compute_units) * trim.patches, 4);
}

/* Vertices a patch that give at most so many patches, though each body rounds its number up. */
static uint32_t owned_for(const ts_sim *sim, uint32_t vertices, uint32_t patches) {
    return parts_of(vertices, sim->body_count < patches ? patches + 1 - (uint32_t)sim->body_count : 1);
}

static void size_fused(const ts_sim *sim, ts_trim trim, ts_path *path) {
    uint32_t rounds = patches_per_unit(sim, path, trim);
    uint32_t total = count_vertices(sim).total, patches = rounds * sim->device->info.compute_units;
    bool keeps_count = path->joins_contact && rounds == 1 && sim->body_count < patches &&
                       owned_for(sim, total, patches) <= TS_JOINED_GROUP;
    uint32_t owned = keeps_count ? owned_for(sim, total, patches) : parts_of(total, patches);
    /* A work-group that has its compute unit to itself must hide its own latency. */
    bool is_alone = rounds == 1 && sim->device->info.is_gpu;
    uint32_t group = USUAL_GROUP * (is_alone ? within(parts_of(2 * owned, USUAL_GROUP), 1, 4) : 1);
    set_sizes(sim, within(owned, SMALLEST_FUSED_PATCH, UINT32_MAX), group * trim.group / 4, path);
}

static ts_status size_mailbox(const ts_sim *sim, ts_trim trim, ts_path *path, ts_error *error) {
    uint32_t total = count_vertices(sim).total, rounds = patches_per_unit(sim, path, trim);
    uint32_t patches = rounds * sim->device->info.compute_units;
    if (!sim->def.patch_vertices && (rounds > MOST_GROUPS_PER_UNIT || sim->body_count > patches))
        return TS_FAIL(error, TS_BAD_INPUT, "%u vertices are more than the device can keep in its registers", total);
    uint32_t owned = owned_for(sim, total, patches);
    uint32_t group = rounds > 1 ? ITEMS_PER_UNIT / rounds : owned > 320 ? ITEMS_PER_UNIT : owned > 16 ? 384 : 128;
    set_sizes(sim, within(owned, SMALLEST_RESIDENT_PATCH, UINT32_MAX), group * trim.group / 4 / TS_CHUNK * TS_CHUNK,
              path);
    return TS_OK;
}

static ts_status size_resident(const ts_sim *sim, ts_trim trim, ts_path *path, ts_error *error) {
    const ts_device_info *device = &sim->device->info;
    uint32_t largest = count_vertices(sim).largest;
    uint32_t most = path->is_serial ? TS_MOST_PATCH_VERTICES : (uint32_t)device->max_work_group;
    bool are_many = sim->body_count >= device->compute_units / 2 && largest <= most;
    path->uses_mailbox = sim->device->can_wait && !path->is_serial && !are_many && largest > LARGEST_UNCUT_BODY &&
                         sim->def.patch_vertices < largest;
    if (path->uses_mailbox)
        return size_mailbox(sim, trim, path, error);
    if (largest > most)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "a body of %u vertices does not fit one work-group, and work-groups on this device cannot wait "
                       "for each other",
                       largest);
    uint32_t group = ITEMS_PER_UNIT / parts_of((uint32_t)sim->body_count, device->compute_units);
    set_sizes(sim, largest, within(within(group, 128, ITEMS_PER_UNIT), 1, 4 * largest) * trim.group / 4, path);
    return TS_OK;
}

static bool is_serial(const ts_sim *sim) {
    return sim->def.patch_shape == TS_PATCH_AUTO ? !sim->device->info.is_gpu : sim->def.patch_shape == TS_PATCH_CPU;
}

ts_status ts_path_propose(const ts_sim *sim, ts_kernels kernels, ts_trim trim, ts_path *path, ts_error *error) {
    *path = (ts_path){.kernels = kernels, .is_serial = is_serial(sim)};
    if (kernels == TS_KERNELS_RESIDENT)
        return size_resident(sim, trim, path, error);
    path->joins_contact = !path->is_serial && ts_can_join_steps(sim);
    size_fused(sim, trim, path);
    return TS_OK;
}

static ts_status build_trimmed(ts_sim *sim, ts_kernels kernels, ts_trim trim, ts_error *error) {
    ts_path path;
    TS_TRY(ts_path_propose(sim, kernels, trim, &path, error));
    return ts_engine_build(sim, path, error);
}

static ts_status build(ts_sim *sim, ts_kernels kernels, ts_error *error) {
    ts_trim trim;
    if (ts_known_trim(sim, kernels, &trim) && build_trimmed(sim, kernels, trim, error) == TS_OK)
        return TS_OK;
    return build_trimmed(sim, kernels, TS_NO_TRIM, error);
}

ts_status ts_engine_choose(ts_sim *sim, ts_kernels wanted, ts_error *error) {
    if (wanted == TS_KERNELS_RESIDENT) {
        TS_TRY_AT(build(sim, wanted, error), error, "solver.kernels cannot be resident here (use auto or fused)");
        return TS_OK;
    }
    if (wanted == TS_KERNELS_FUSED) {
        TS_TRY_AT(build(sim, wanted, error), error, "solver.kernels is fused");
        return TS_OK;
    }
    if (wanted == TS_KERNELS_AUTO) {
        bool may_win = is_serial(sim) ? count_vertices(sim).largest <= LARGEST_LONE_BODY : !ts_works_between_steps(sim);
        if (may_win && build(sim, TS_KERNELS_RESIDENT, error) == TS_OK)
            return TS_OK;
        ts_status status = build(sim, TS_KERNELS_FUSED, error);
        if (status != TS_BAD_INPUT)
            return status;
    }
    ts_order order = sim->worlds[0].scene->settings.order;
    return ts_engine_build(sim,
                           (ts_path){.kernels = TS_KERNELS_GATHER,
                                     .order = order == TS_ORDER_AUTO ? TS_ORDER_MORTON : order,
                                     .group = USUAL_GROUP},
                           error);
}
