/* The kernels of each path, and their arguments. */
#include "solver/contact/contact.h"
#include "solver/engine.h"

#include <stdio.h>

enum { SHARED_ARGUMENTS = TS_LAUNCH_ARGUMENT, RESERVED_LOCAL_BYTES = 64 };
/* NVIDIA: what a compute unit has, and what measured best for a work-item of each kernel. */
enum { UNIT_REGISTERS = 65536, FUSED_REGISTERS = 64, UNCUT_REGISTERS = 96, MAILBOX_REGISTERS = 248 };

ts_patch_limits ts_path_limits(const ts_sim *sim, const ts_path *path, uint32_t features) {
    uint64_t local_bytes = sim->device->info.local_memory_bytes - RESERVED_LOCAL_BYTES - TS_SPARE_SUM_BYTES;
    uint32_t vertex_bytes = features & TS_HAS_VISCOSITY ? 32 : 16;
    /* Where all patches run at once, a step waits for any whose work-items have a second vertex. */
    uint32_t one_round = path->uses_mailbox ? path->group : path->joins_contact ? TS_JOINED_GROUP : 0;
    return (ts_patch_limits){.owned = path->owned,
                             .one_round = one_round,
                             .local_bytes = local_bytes < UINT32_MAX ? (uint32_t)local_bytes : UINT32_MAX,
                             .vertex_bytes = vertex_bytes + (path->is_serial ? 16 : 0),
                             .owned_bytes = path->is_serial ? 0 : 12,
                             .balancing = path->uses_mailbox ? 2 : 0,
                             .spread_banks = !path->is_serial};
}

static ts_status add_step_kernel(ts_sim *sim, cl_program program, const char *name, ts_step_kernel **added,
                                 ts_error *error) {
    ts_engine *engine = &sim->engine;
    ts_step_kernel *step = *added = &engine->step_kernels[engine->step_kernel_count++];
    ts_kernel_limits limits;
    step->name = name;
    TS_TRY(ts_kernel_create(&engine->resources, program, name, &step->kernel, error));
    TS_TRY(ts_kernel_get_limits(sim->device, step->kernel, &limits, error));
    /* NVIDIA answers 256 for every kernel; one that is within its registers runs at any size. */
    size_t most = sim->device->is_nvidia ? sim->device->info.max_work_group : limits.max_work_group;
    step->group = engine->path.group;
    if (step->group > most)
        return TS_FAIL(error, TS_BAD_INPUT, "%s cannot run in work-groups of more than %zu", name, most);
    return TS_OK;
}

static ts_status make_gather(ts_sim *sim, const char *options, ts_error *error) {
    static const char *const names[TS_KINDS] = {"edge_forces", "triangle_forces", "tet_forces", "hinge_forces"};
    ts_engine *engine = &sim->engine;
    cl_program program;
    ts_step_kernel *step;
    TS_TRY(ts_program_get(sim->device, "gather.cl", options, &program, error));
    for (uint32_t kind = 0; kind < TS_KINDS; kind++) {
        if (!(engine->sizes.features & (uint32_t)TS_HAS_KIND << kind))
            continue;
        TS_TRY(add_step_kernel(sim, program, names[kind], &step, error));
        TS_TRY(TS_KERNEL_SET(step->kernel, SHARED_ARGUMENTS + 1, error, TS_ARG(engine->buffers.temp)));
    }
    TS_TRY(add_step_kernel(sim, program, "gather_forces", &step, error));
    return TS_KERNEL_SET(step->kernel, SHARED_ARGUMENTS + 1, error, TS_ARG(engine->buffers.temp),
                         TS_ARG(engine->buffers.first_entry), TS_ARG(engine->buffers.slots));
}

static ts_status make_patch_kernel(ts_sim *sim, const char *options, ts_error *error) {
    ts_engine *engine = &sim->engine;
    bool serial = engine->path.is_serial, resident = !serial && engine->path.kernels == TS_KERNELS_RESIDENT;
    cl_program program;
    ts_step_kernel *step;
    TS_TRY(ts_program_get(sim->device,
                          serial     ? "serial.cl"
                          : resident ? "resident.cl"
                                     : "fused.cl",
                          options, &program, error));
    TS_TRY(add_step_kernel(sim, program,
                           serial     ? "serial_steps"
                           : resident ? "resident_steps"
                                      : "fused_step",
                           &step, error));
    step->local_bytes = engine->tile_bytes + (engine->path.uses_mailbox ? TS_SPARE_SUM_BYTES : 0);
    TS_TRY(TS_KERNEL_SET(step->kernel, SHARED_ARGUMENTS + 1, error, {step->local_bytes, NULL}));
    if (!resident)
        return TS_OK;
    return TS_KERNEL_SET(step->kernel, SHARED_ARGUMENTS + 2, error, TS_ARG(engine->buffers.mailbox));
}

static ts_status make_stretch_kernels(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    const struct {
        const char *file, *name;
        cl_kernel *kernel;
    } wanted[] = {{"snapshot.cl", "copy_snapshot", &engine->copy_snapshot},
                  {"damping.cl", "fit_rigid_motion", &engine->fit_rigid_motion},
                  {"damping.cl", "apply_damping", &engine->apply_damping},
                  {"energies.cl", "measure_springs", &engine->measure_springs},
                  {"readings.cl", "measure_vertices", &engine->measure_vertices}};
    for (size_t i = 0; i < sizeof wanted / sizeof wanted[0]; i++) {
        cl_program program;
        TS_TRY(ts_program_get(sim->device, wanted[i].file, ts_stretch_options(sim->device), &program, error));
        TS_TRY(ts_kernel_create(&engine->resources, program, wanted[i].name, wanted[i].kernel, error));
    }
    const ts_argument of_blocks[] = {TS_ARG(engine->buffers.blocks), TS_ARG(engine->buffers.members),
                                     TS_ARG(engine->buffers.damping_work), TS_ARG(engine->buffers.fits)};
    TS_TRY(ts_kernel_set(engine->fit_rigid_motion, SHARED_ARGUMENTS, of_blocks, 4, error));
    TS_TRY(ts_kernel_set(engine->apply_damping, SHARED_ARGUMENTS, of_blocks, 4, error));
    TS_TRY(ts_kernel_set(engine->measure_vertices, SHARED_ARGUMENTS, of_blocks, 3, error));
    return TS_KERNEL_SET(engine->copy_snapshot, SHARED_ARGUMENTS, error, TS_ARG(engine->buffers.snapshot));
}

ts_status ts_engine_bind_kernel(const ts_engine *engine, cl_kernel kernel, ts_error *error) {
    return TS_KERNEL_SET(kernel, 0, error, TS_ARG(engine->buffers.worlds), TS_ARG(engine->buffers.bodies),
                         TS_ARG(engine->buffers.patches), TS_ARG(engine->buffers.springs),
                         TS_ARG(engine->buffers.halos), TS_ARG(engine->buffers.state),
                         TS_ARG(engine->buffers.attachments), TS_ARG(engine->buffers.tracks),
                         TS_ARG(engine->buffers.external), TS_ARG(engine->buffers.results),
                         TS_ARG(engine->buffers.felt), TS_ARG(engine->sizes));
}

ts_status ts_engine_bind(ts_engine *engine, ts_error *error) {
    const cl_kernel others[] = {engine->copy_snapshot, engine->fit_rigid_motion, engine->apply_damping,
                                engine->measure_springs, engine->measure_vertices};
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++)
        TS_TRY(ts_engine_bind_kernel(engine, others[i], error));
    for (size_t i = 0; i < engine->step_kernel_count; i++)
        TS_TRY(ts_engine_bind_kernel(engine, engine->step_kernels[i].kernel, error));
    TS_TRY(ts_drives_bind(engine, error));
    return ts_contact_bind(engine, error);
}

/* With a mailbox, all the work-groups must fit at once. A unit's four quarters each take whole warps. */
static uint32_t registers_for(const ts_sim *sim) {
    const ts_path *path = &sim->engine.path;
    uint32_t units = sim->device->info.compute_units;
    uint32_t items = path->group * (path->uses_mailbox ? (sim->engine.patch_count + units - 1) / units : 1);
    uint32_t fitting = UNIT_REGISTERS / ((items + 127) / 128 * 128) / 8 * 8;
    uint32_t best = path->kernels != TS_KERNELS_RESIDENT ? FUSED_REGISTERS
                    : path->uses_mailbox                 ? MAILBOX_REGISTERS
                                                         : UNCUT_REGISTERS;
    return fitting < 32 ? 32 : fitting < best ? fitting : best;
}

/* Compiling is slow on a CPU, so few programs serve all scenes: for solids, cloth or both, with or without dashpots and
 * curves, and one for the rest. */
static ts_status serial_options(const ts_sim *sim, ts_pool *pool, char **options, ts_error *error) {
    const uint32_t solid = TS_HAS_KIND << TS_TETS | TS_HAS_KIND << TS_PAIRS,
                   cloth = TS_HAS_KIND << TS_TRIANGLES | TS_HAS_KIND << TS_FOLDS | TS_HAS_BENDING;
    const uint32_t features = sim->engine.sizes.features;
    const uint32_t known = TS_HAS_KIND << TS_EDGES | (features & (TS_HAS_VISCOSITY | TS_HAS_CURVES)) |
                           (features & solid ? solid : 0) | (features & cloth ? cloth : 0);
    cl_uint lanes = 0;
    TS_TRY(
        ts_cl_check(clGetDeviceInfo(sim->device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof lanes, &lanes, NULL),
                    "asking for the vector width", error));
    *options = lanes >= 16 ? "-DLANES=16" : "-DLANES=8";
    if (features & (TS_HAS_PRELOAD | TS_HAS_REGIONS))
        return TS_OK;
    return ts_pool_print(pool, options, error, "%s -DSPRING_FEATURES=%uU", *options, known);
}

/* A GPU gets a program for its features and sizes. Elsewhere compiling costs more than that would save. */
static ts_status step_options(const ts_sim *sim, ts_pool *pool, char **options, ts_error *error) {
    const ts_engine *engine = &sim->engine;
    const ts_path *path = &engine->path;
    bool in_groups = !path->is_serial && path->kernels != TS_KERNELS_GATHER,
         resident = in_groups && path->kernels == TS_KERNELS_RESIDENT;
    char *shape = resident && engine->most_owned <= path->group ? "-DIN_REGISTERS" : "";
    if (*shape && path->uses_mailbox && engine->most_records <= path->group)
        shape = "-DIN_REGISTERS -DONE_RECORD_EACH";
    if (path->is_serial)
        TS_TRY(serial_options(sim, pool, &shape, error));
    if (!sim->device->info.is_gpu)
        return ts_pool_print(pool, options, error, "%s -cl-denorms-are-zero", shape);
    char *vendor = "";
    if (sim->device->is_nvidia)
        TS_TRY(ts_pool_print(pool, &vendor, error, " -DON_NVIDIA -cl-nv-maxrregcount=%u", registers_for(sim)));
    return ts_pool_print(pool, options, error, "%s -DON_GPU -DFEATURES=%u -DGROUP=%u%s%s", shape,
                         engine->sizes.features, path->group, path->uses_mailbox ? " -DMAILBOX" : "", vendor);
}

ts_status ts_engine_make_kernels(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    if (sim->device->info.max_work_group < TS_GROUP)
        return TS_FAIL(error, TS_DEVICE_FAILED, "the device's work-groups must allow %d work-items", TS_GROUP);
    TS_SCRATCH(scratch);
    char *options;
    engine->step_kernel_count = 0;
    TS_TRY(step_options(sim, &scratch, &options, error));
    TS_TRY((engine->path.kernels == TS_KERNELS_GATHER ? make_gather : make_patch_kernel)(sim, options, error));
    TS_TRY(make_stretch_kernels(sim, error));
    return ts_engine_bind(engine, error);
}
