/* Chooses the path, and the sizes of its patches and work-groups. */
#include "solver/engine.h"

/* A CPU's patch should lie in its level 2 cache. Below LARGEST_LONE_BODY, saving the launches beats a second core. */
enum { SERIAL_PATCH = 2048, LARGEST_LONE_BODY = 2048, GROUP_PATCH = 384, SMALLEST_PATCH = 16, USUAL_GROUP = 256 };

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

/* The caller's sizes come first. */
static ts_path sized(const ts_sim *sim, ts_path path, uint32_t owned, uint32_t group) {
    path.owned = within(sim->def.patch_vertices ? sim->def.patch_vertices : owned, 1, TS_MOST_PATCH_VERTICES);
    group = (sim->def.work_group ? sim->def.work_group : group) + TS_CHUNK - 1;
    path.group =
        path.is_serial ? 1 : within(group, TS_CHUNK, (uint32_t)sim->device->info.max_work_group) / TS_CHUNK * TS_CHUNK;
    return path;
}

static ts_status build_fused(ts_sim *sim, ts_path path, ts_error *error) {
    uint32_t units = sim->device->info.compute_units, total = count_vertices(sim).total;
    path.kernels = TS_KERNELS_FUSED;
    ts_patch_limits limits = ts_path_limits(sim, &path, ts_sim_features(sim));
    /* A halo is about as large as its patch, or larger. */
    uint32_t most = within(limits.local_bytes / (3 * limits.vertex_bytes + limits.owned_bytes), 1,
                           path.is_serial ? SERIAL_PATCH : GROUP_PATCH);
    uint32_t rounds = (total + most * units - 1) / (most * units);
    return ts_engine_build(
        sim,
        sized(sim, path, within((total + rounds * units - 1) / (rounds * units), SMALLEST_PATCH, most), USUAL_GROUP),
        error);
}

static ts_status check_all_run_at_once(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    TS_TRY(ts_launch_kernel(sim, 0, (ts_launch){0}, error));
    TS_TRY(ts_buffer_read(sim->device, engine->buffers.results, 0, 2 * sizeof(uint32_t), engine->results, error));
    if (ts_halt_of(engine, 0))
        return TS_FAIL(error, TS_BAD_INPUT, "the device cannot run all %u patches at once", engine->patch_count);
    return TS_OK;
}

static ts_status build_resident(ts_sim *sim, ts_path path, ts_error *error) {
    const ts_device_info *device = &sim->device->info;
    census count = count_vertices(sim);
    path.kernels = TS_KERNELS_RESIDENT;
    uint32_t most = path.is_serial ? TS_MOST_PATCH_VERTICES : (uint32_t)device->max_work_group;
    bool are_many = sim->body_count >= device->compute_units / 2 && count.largest <= most;
    path.uses_mailbox = sim->device->is_nvidia && !path.is_serial && !are_many && count.largest > 4 * SMALLEST_PATCH &&
                        sim->def.patch_vertices < count.largest;
    if (!path.uses_mailbox) {
        if (count.largest > most)
            return TS_FAIL(error, TS_BAD_INPUT,
                           "a body of %u vertices does not fit one work-group, and work-groups on this device cannot "
                           "wait for each other",
                           count.largest);
        return ts_engine_build(sim, sized(sim, path, count.largest, USUAL_GROUP), error);
    }
    uint32_t spare = device->compute_units - (uint32_t)sim->body_count + 1;
    if (!sim->def.patch_vertices && (sim->body_count > device->compute_units || count.total > spare * most))
        return TS_FAIL(error, TS_BAD_INPUT, "%u vertices are more than the device can keep in its registers",
                       count.total);
    uint32_t owned = within((count.total + spare - 1) / spare, SMALLEST_PATCH, most);
    TS_TRY(ts_engine_build(sim, sized(sim, path, owned, within(8 * owned, 64, most)), error));
    return check_all_run_at_once(sim, error);
}

ts_status ts_engine_choose(ts_sim *sim, ts_kernels wanted, ts_error *error) {
    ts_patch_shape shape = sim->def.patch_shape;
    ts_order order = sim->worlds[0].scene->settings.order;
    ts_path path = {.is_serial = shape == TS_PATCH_AUTO ? !sim->device->info.is_gpu : shape == TS_PATCH_CPU};
    if (wanted == TS_KERNELS_RESIDENT) {
        TS_TRY_AT(build_resident(sim, path, error), error,
                  "solver.kernels cannot be resident here (use auto or fused)");
        return TS_OK;
    }
    if (wanted == TS_KERNELS_FUSED) {
        TS_TRY_AT(build_fused(sim, path, error), error, "solver.kernels is fused");
        return TS_OK;
    }
    if (wanted == TS_KERNELS_AUTO) {
        bool may_win = !path.is_serial || count_vertices(sim).largest <= LARGEST_LONE_BODY;
        if (may_win && build_resident(sim, path, error) == TS_OK)
            return TS_OK;
        ts_status status = build_fused(sim, path, error);
        if (status != TS_BAD_INPUT)
            return status;
    }
    return ts_engine_build(sim,
                           (ts_path){.kernels = TS_KERNELS_GATHER,
                                     .order = order == TS_ORDER_AUTO ? TS_ORDER_MORTON : order,
                                     .group = USUAL_GROUP},
                           error);
}
