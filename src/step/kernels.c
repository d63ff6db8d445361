/* The kernels of each path, and their arguments. */
#include "step/engine.h"
#include "terms/terms.h"

/* NVIDIA: what a compute unit has, and what measured best for a work-item of each kernel. */
enum { UNIT_REGISTERS = 65536, FUSED_REGISTERS = 64, UNCUT_REGISTERS = 96, STAR_REGISTERS = 128, HALO_REGISTERS = 248 };

static ts_status add_step_kernel(ts_engine *engine, const char *file, const char *options, const char *name,
                                 ts_step_kernel **added, ts_error *error) {
    ts_store *store = engine->store;
    ts_step_kernel *step = *added = &engine->step_kernels[engine->step_kernel_count++];
    *step = (ts_step_kernel){.name = name, .group = engine->path.group};
    return ts_store_kernel(store, file, options, name, &step->kernel, error);
}

static ts_status make_gather(ts_engine *engine, const char *options, ts_error *error) {
    ts_store *store = engine->store;
    ts_step_kernel *step;
    for (uint32_t kind = 0; kind < TS_KINDS; kind++) {
        char *name;
        if (!(store->sizes.features & (uint32_t)TS_HAS_KIND << kind))
            continue;
        TS_TRY(ts_pool_print(&store->table_pool, &name, error, "%s_forces", ts_terms[kind]->name));
        TS_TRY(add_step_kernel(engine, "step/gather.cl", options, name, &step, error));
        TS_TRY(TS_KERNEL_SET(step->kernel, TS_STORE_ARGUMENTS + 1, error, TS_ARG(store->buffers.temp)));
    }
    TS_TRY(add_step_kernel(engine, "step/gather.cl", options, "gather_forces", &step, error));
    return TS_KERNEL_SET(step->kernel, TS_STORE_ARGUMENTS + 1, error, TS_ARG(store->buffers.temp),
                         TS_ARG(store->buffers.first_entry), TS_ARG(store->buffers.slots));
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

ts_status ts_bind_damping(const ts_store *store, cl_kernel kernel, cl_uint first, ts_error *error) {
    return TS_KERNEL_SET(kernel, first, error, TS_ARG(store->buffers.blocks), TS_ARG(store->buffers.members),
                         TS_ARG(store->buffers.fits));
}

size_t ts_step_local_bytes(const ts_engine *engine) {
    const bool damps = engine->cut == TS_CUT_INTERVAL && engine->store->sizes.features & TS_HAS_DAMPING;
    return larger(engine->tile_bytes, damps ? TS_FIT_SCALARS * sizeof(double) : 0);
}

static ts_status add_patch_kernel(ts_engine *engine, const char *options, ts_step_kernel **step, ts_error *error) {
    const ts_joint_phase *phase = &engine->joint_phase;
    const bool is_resident = engine->path.kernels == TS_KERNELS_RESIDENT;
    if (is_resident && phase->joints) {
        *step = &engine->step_kernels[engine->step_kernel_count++];
        (*step)->group = engine->path.group;
        return phase->make_steps(phase->joints, options, TS_STORE_ARGUMENTS + (engine->path.is_serial ? 5 : 6), *step,
                                 error);
    }
    if (engine->path.is_serial)
        return add_step_kernel(engine, "step/serial.cl", options, "serial_steps", step, error);
    return is_resident ? add_step_kernel(engine, "step/resident.cl", options, "resident_steps", step, error)
                       : add_step_kernel(engine, "step/fused.cl", options, "fused_step", step, error);
}

static ts_status make_patch_kernel(ts_engine *engine, const char *options, ts_error *error) {
    const ts_store *store = engine->store;
    const bool serial = engine->path.is_serial, resident = engine->path.kernels == TS_KERNELS_RESIDENT;
    ts_step_kernel *step;
    TS_TRY(add_patch_kernel(engine, options, &step, error));
    const size_t allowed = ts_kernel_group(store->device, step->kernel, step->group);
    if (allowed < step->group) {
        engine->group_limit = (uint32_t)allowed;
        return TS_FAIL(error, TS_BAD_INPUT, "%s (driver %s) runs %s in work-groups of at most %zu",
                       store->device->info.platform, store->device->info.driver, step->name, allowed);
    }
    step->local_bytes = larger(ts_step_local_bytes(engine), engine->joint_phase.local_bytes);
    TS_TRY(TS_KERNEL_SET(step->kernel, TS_STORE_ARGUMENTS + 1, error, {step->local_bytes, NULL}));
    if (serial || resident)
        TS_TRY(ts_bind_damping(store, step->kernel, TS_STORE_ARGUMENTS + 2, error));
    if (serial || !resident)
        return TS_OK;
    return TS_KERNEL_SET(step->kernel, TS_STORE_ARGUMENTS + 5, error, TS_ARG(store->buffers.halo_buffer));
}

/* More work-items for a patch hide more latency, until the patches alone fill the device. */
static size_t measure_group(const ts_engine *engine) {
    const ts_device_info *device = &engine->store->device->info;
    const size_t wanted =
        (engine->store->patch_count > 8 * engine->store->device->group_units ? 2 : 4) * (size_t)TS_GROUP;
    return engine->path.is_serial ? 1 : device->is_gpu && device->max_work_group >= wanted ? wanted : TS_GROUP;
}

static ts_status make_interval_kernels(ts_engine *engine, const char *options, ts_error *error) {
    enum { MOST_LANES = 16 };
    ts_store *store = engine->store;
    const bool is_serial = engine->path.is_serial;
    TS_TRY(ts_store_kernel(store, "state/snapshot.cl", "", "copy_snapshot", &engine->copy_snapshot, error));
    TS_TRY(ts_store_kernel(store, "step/measure.cl", options, "measure", &engine->measure, error));
    engine->measure_group = measure_group(engine);
    const size_t partial_sums = larger(TS_PATCH_SUMS * ((is_serial ? MOST_LANES : engine->measure_group) + 1),
                                       (size_t)TS_BLOCK_SUMS * (TS_READING_LANES + 1));
    const size_t local_bytes =
        larger(partial_sums * sizeof(int64_t), is_serial ? 2 * sizeof(cl_uint4) * store->most_vertices : 0);
    TS_TRY(TS_KERNEL_SET(engine->measure, TS_STORE_ARGUMENTS, error, TS_ARG(store->buffers.blocks),
                         TS_ARG(store->buffers.members), {local_bytes, NULL}));
    if (!(store->sizes.features & TS_HAS_DAMPING))
        return TS_OK;
    engine->damping_group = is_serial ? 1 : ts_loop_group(store->device) > 1 ? ts_loop_group(store->device) : TS_GROUP;
    TS_TRY(ts_store_kernel(store, "step/damping.cl", options, "fit_rigid_motion", &engine->fit_rigid_motion, error));
    TS_TRY(ts_store_kernel(store, "step/damping.cl", options, "apply_damping", &engine->apply_damping, error));
    TS_TRY(ts_bind_damping(store, engine->fit_rigid_motion, TS_STORE_ARGUMENTS, error));
    return ts_bind_damping(store, engine->apply_damping, TS_STORE_ARGUMENTS, error);
}

/* With a halo buffer, all the work-groups must fit at once. A unit's four quarters each take whole warps. */
static uint32_t registers_for(const ts_engine *engine) {
    const ts_path *path = &engine->path;
    uint32_t units = engine->store->device->group_units;
    uint32_t items = path->group * (path->trades_halos ? (engine->store->patch_count + units - 1) / units : 1);
    uint32_t fitting = UNIT_REGISTERS / ((items + 127) / 128 * 128) / 8 * 8;
    uint32_t best = path->kernels != TS_KERNELS_RESIDENT        ? FUSED_REGISTERS
                    : path->trades_halos || path->joins_contact ? HALO_REGISTERS
                    : engine->store->most_stars                 ? STAR_REGISTERS
                                                                : UNCUT_REGISTERS;
    return fitting < 32 ? 32 : fitting < best ? fitting : best;
}

ts_status ts_limit_registers(const ts_engine *engine, ts_pool *pool, char **options, ts_error *error) {
    return engine->store->device->is_nvidia
               ? ts_pool_print(pool, options, error, "%s -cl-nv-maxrregcount=%u", *options, registers_for(engine))
               : TS_OK;
}

/* Compiling is slow on a CPU, so few programs serve all scenes: for solids, cloth or both, with or without dashpots and
 * curves, and one for the rest. Gives 0 for that one. */
static uint32_t serial_features(uint32_t features) {
    const uint32_t solid = TS_HAS_KIND << TS_TETS | TS_HAS_KIND << TS_TET_PAIRS | TS_HAS_KIND << TS_STARS,
                   cloth = TS_HAS_KIND << TS_TRIANGLES | TS_HAS_KIND << TS_FOLDS | TS_HAS_BENDING |
                           TS_HAS_KIND << TS_PLATES;
    if (features & (TS_HAS_PRELOAD | TS_HAS_REGIONS))
        return 0;
    return TS_HAS_KIND << TS_EDGES | (features & (TS_HAS_VISCOSITY | TS_HAS_CURVES | TS_HAS_KIND << TS_WEAVES)) |
           (features & solid ? solid : 0) | (features & cloth ? cloth : 0);
}

ts_status ts_add_device_options(const ts_device *device, uint32_t features, ts_pool *pool, char **options,
                                ts_error *error) {
    if (!device->info.is_gpu)
        return ts_pool_print(pool, options, error, "%s -cl-denorms-are-zero", *options);
    return ts_pool_print(pool, options, error, "%s -DON_GPU -DFEATURES=%u%s", *options, features,
                         device->is_nvidia ? " -DON_NVIDIA" : "");
}

/* For every program of the path. */
static ts_status path_options(const ts_engine *engine, ts_pool *pool, char **options, ts_error *error) {
    const ts_device *device = engine->store->device;
    cl_uint lanes = 0;
    TS_TRY(ts_cl_check(clGetDeviceInfo(device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof lanes, &lanes, NULL),
                       "asking for the vector width", error));
    TS_TRY(ts_pool_print(pool, options, error, "%s%s",
                         !engine->path.is_serial ? ""
                         : lanes >= 16           ? "-DLANES=16"
                                                 : "-DLANES=8",
                         device->has_double ? " -DWIDE_IS_DOUBLE" : ""));
    return ts_add_device_options(device, engine->store->sizes.features, pool, options, error);
}

bool ts_keeps_vertices_in_registers(const ts_engine *engine) {
    const ts_path *path = &engine->path;
    return !path->is_serial && path->kernels == TS_KERNELS_RESIDENT && !path->avoids_registers &&
           !path->joins_contact && engine->store->most_owned <= path->group;
}

static bool has_one_record_each(const ts_engine *engine) {
    return ts_keeps_vertices_in_registers(engine) && engine->path.trades_halos &&
           engine->store->most_records <= engine->path.group;
}

const char *ts_wait_options(const ts_device *device) {
    return device->for_tests.waits_portably ? " -DPORTABLE_WAITS" : "";
}

const char *ts_share_options(const ts_engine *engine) {
    const ts_store *store = engine->store;
    const ts_path *path = &engine->path;
    if (ts_overlaps_halo(engine, path))
        return " -DOVERLAPS_HALO";
    const bool takes_ptx = store->device->is_nvidia && store->device->info.is_gpu;
    if (!takes_ptx || path->is_serial || path->kernels == TS_KERNELS_GATHER || !store->most_stars)
        return "";
    const bool has_unit_to_itself =
        path->kernels == TS_KERNELS_RESIDENT && store->patch_count <= store->device->group_units;
    if (has_unit_to_itself && store->most_stars <= path->group / TS_CHUNK * TS_TEAMS_PER_CHUNK)
        return " -DLIST_TEAMS";
    /* The whole bodies of a large batch never wait for each other, so one's warps fill the gaps of the next. */
    const bool is_batch = path->kernels == TS_KERNELS_RESIDENT && !path->trades_halos && !has_unit_to_itself;
    return is_batch ? "" : " -DDEALS_CHUNKS";
}

/* Adds those of the step's own program. */
static ts_status add_step_options(const ts_engine *engine, ts_pool *pool, char **options, ts_error *error) {
    const ts_store *store = engine->store;
    const ts_path *path = &engine->path;
    if (path->is_serial && serial_features(store->sizes.features))
        TS_TRY(ts_pool_print(pool, options, error, "%s -DSPRING_FEATURES=%uU", *options,
                             serial_features(store->sizes.features)));
    if (ts_keeps_vertices_in_registers(engine))
        TS_TRY(ts_pool_print(pool, options, error, "%s -DIN_REGISTERS%s", *options,
                             has_one_record_each(engine) ? " -DONE_RECORD_EACH" : ""));
    if (engine->has_shelf)
        TS_TRY(ts_pool_print(pool, options, error, "%s -DIN_LOCAL", *options));
    if (store->device->info.is_gpu)
        TS_TRY(ts_pool_print(pool, options, error, "%s -DGROUP=%u", *options, path->group));
    if (path->trades_halos)
        TS_TRY(ts_pool_print(pool, options, error, "%s -DTRADES_HALOS%s", *options, ts_wait_options(store->device)));
    if (engine->joint_phase.local_bytes)
        TS_TRY(ts_pool_print(pool, options, error, "%s -DWORK_IN_LOCAL", *options));
    TS_TRY(ts_limit_registers(engine, pool, options, error));
    return ts_pool_print(pool, options, error, "%s%s", *options, ts_share_options(engine));
}

/* A self-test takes the options of the engine that it tests, if its own patches are small enough for them. */
static ts_status borrow_step_options(const ts_engine *engine, char **options, ts_error *error) {
    const ts_engine *tested = engine->tested;
    if ((ts_keeps_vertices_in_registers(tested) && !ts_keeps_vertices_in_registers(engine)) ||
        (has_one_record_each(tested) && !has_one_record_each(engine)))
        return TS_FAIL(error, TS_BAD_INPUT, "a patch is too large for the program under test");
    *options = tested->step_options;
    return TS_OK;
}

static ts_status check_all_run_at_once(ts_engine *engine, ts_error *error) {
    ts_store *store = engine->store;
    for (size_t i = 0; i < engine->step_kernel_count; i++) {
        TS_TRY(ts_launch_kernel(engine, i, (ts_launch){0}, error));
        TS_TRY(ts_buffer_zero(store->device, store->buffers.halo_buffer, sizeof(cl_uint4), error));
    }
    TS_TRY(ts_buffer_read(store->device, store->buffers.results, 0, 2 * sizeof(uint32_t), store->results, error));
    if (ts_halt_of(store, 0))
        return TS_FAIL(error, TS_BAD_INPUT, "the device cannot run all %u patches at once", store->patch_count);
    return TS_OK;
}

bool ts_has_world_in(const ts_store *store, bool double_precision) {
    for (size_t i = 0; i < store->world_count; i++)
        if (ts_is_precise(store, &store->worlds[i]) == double_precision)
            return true;
    return false;
}

ts_status ts_engine_make_kernels(ts_engine *engine, ts_error *error) {
    ts_store *store = engine->store;
    if (store->device->info.max_work_group < TS_GROUP)
        return TS_FAIL(error, TS_DEVICE_FAILED, "the device's work-groups must allow %d work-items", TS_GROUP);
    char *options;
    TS_TRY(path_options(engine, &store->table_pool, &options, error));
    TS_TRY(make_interval_kernels(engine, options, error));
    TS_TRY(engine->tested ? borrow_step_options(engine, &options, error)
                          : add_step_options(engine, &store->table_pool, &options, error));
    engine->step_options = options;
    for (int is_precise = 0; is_precise < 2 && !engine->path.joins_contact; is_precise++) {
        if (is_precise)
            TS_TRY(ts_pool_print(&store->table_pool, &options, error, "%s -DPRECISE", options));
        if (ts_has_world_in(store, is_precise))
            TS_TRY(
                (engine->path.kernels == TS_KERNELS_GATHER ? make_gather : make_patch_kernel)(engine, options, error));
    }
    engine->seconds_per_step = 1e-4 + (store->device->info.is_gpu ? 1e-9 : 1e-8) * (double)store->spring_count;
    return engine->path.trades_halos && !store->device->for_tests.skips_roll_call ? check_all_run_at_once(engine, error)
                                                                                  : TS_OK;
}
