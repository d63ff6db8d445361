/* One stretch on the device: snapshot, segments of steps with damping after each, readings. */
#include "base/clock.h"
#include "solver/contact/contact.h"
#include "solver/engine.h"

/* A desktop's driver resets a GPU that is long in one launch, and the caller must get its say. */
#define LAUNCH_SECONDS 0.02
#define SECONDS_BETWEEN_WAITS 0.05

typedef struct {
    double started; /* the last wait ended */
    uint32_t steps; /* queued since */
    bool all_halted;
} pace;

ts_status ts_send(ts_sim *sim, cl_mem buffer, const void *records, size_t bytes, ts_error *error) {
    if (bytes == 0)
        return TS_OK;
    return ts_cl_check(clEnqueueWriteBuffer(sim->device->queue, buffer, CL_FALSE, 0, bytes, records, 0, NULL, NULL),
                       "writing a buffer", error);
}

static ts_status begin(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    TS_TRY(
        ts_send(sim, engine->buffers.worlds, engine->world_records, sim->world_count * sizeof(ts_world_record), error));
    if (engine->tracks_changed)
        TS_TRY(ts_send(sim, engine->buffers.tracks, engine->tracks, engine->track_count * sizeof(ts_track), error));
    if (engine->attachments_changed)
        TS_TRY(ts_send(sim, engine->buffers.attachments, engine->attachments,
                       engine->attachment_count * sizeof(ts_attachment), error));
    engine->tracks_changed = engine->attachments_changed = false;
    return ts_kernel_launch(sim->device, engine->copy_snapshot, engine->patch_count, TS_GROUP, error);
}

ts_status ts_launch_kernel(ts_sim *sim, size_t index, ts_launch launch, ts_error *error) {
    ts_engine *engine = &sim->engine;
    const ts_step_kernel *step = &engine->step_kernels[index];
    launch.serial = engine->serial++;
    launch.first_tag = engine->next_tag + 1;
    engine->next_tag += launch.count;
    TS_TRY(TS_KERNEL_SET(step->kernel, TS_LAUNCH_ARGUMENT, error, TS_ARG(launch)));
    return ts_kernel_launch(sim->device, step->kernel, engine->patch_count, step->group, error);
}

ts_status ts_launch_step(ts_sim *sim, ts_launch launch, ts_error *error) {
    TS_TRY(ts_drives_launch(sim, launch, error));
    for (size_t i = 0; i < sim->engine.step_kernel_count; i++)
        TS_TRY(ts_launch_kernel(sim, i, launch, error));
    return TS_OK;
}

static void learn_pace(ts_engine *engine, pace *queued) {
    double now = ts_clock();
    if (queued->steps)
        engine->seconds_per_step = (now - queued->started) / queued->steps;
    queued->started = now;
    queued->steps = 0;
}

static ts_status wait_for_steps(ts_sim *sim, pace *queued, ts_error *error) {
    ts_engine *engine = &sim->engine;
    TS_TRY(ts_buffer_read(sim->device, engine->buffers.results, 0, engine->sizes.tallies * sizeof(uint32_t),
                          engine->results, error));
    queued->all_halted = true;
    for (size_t i = 0; i < sim->world_count; i++)
        queued->all_halted &= !engine->world_records[i].steps || ts_halt_of(engine, i);
    if (!queued->all_halted)
        learn_pace(engine, queued);
    return sim->def.should_stop && sim->def.should_stop(sim->def.context) ? TS_INTERRUPTED : TS_OK;
}

static ts_status launch_segment(ts_sim *sim, uint32_t segment, pace *queued, ts_error *error) {
    ts_engine *engine = &sim->engine;
    uint32_t longest = 0, damped = 0;
    for (const ts_world_record *world = engine->world_records; world != engine->world_records + sim->world_count;
         world++) {
        uint32_t length = ts_segment_start(world->steps, world->segments, world->seed, segment + 1) -
                          ts_segment_start(world->steps, world->segments, world->seed, segment);
        longest = length > longest ? length : longest;
        damped |= length && world->damped;
    }
    ts_launch launch = {.segment = segment, .count = 1};
    for (; launch.offset < longest && !queued->all_halted; launch.offset += launch.count) {
        if (engine->contact || (engine->path.kernels == TS_KERNELS_RESIDENT && !engine->drives))
            launch.count = (uint32_t)fmin(longest - launch.offset, ceil(LAUNCH_SECONDS / engine->seconds_per_step));
        TS_TRY((engine->contact ? ts_contact_take_steps : ts_launch_step)(sim, launch, error));
        queued->steps += launch.count;
        if (queued->steps * engine->seconds_per_step > SECONDS_BETWEEN_WAITS)
            TS_TRY(wait_for_steps(sim, queued, error));
    }
    const cl_kernel damping[] = {engine->fit_rigid_motion, engine->apply_damping};
    for (size_t i = 0; damped && i < 2; i++) {
        TS_TRY(TS_KERNEL_SET(damping[i], TS_LAUNCH_ARGUMENT + 4, error, TS_ARG(segment)));
        TS_TRY(ts_kernel_launch(sim->device, damping[i], engine->block_count, TS_GROUP, error));
    }
    return TS_OK;
}

/* More work-items for a patch hide more latency, until the patches alone fill the device. */
static size_t measurers(const ts_sim *sim) {
    const ts_device_info *device = &sim->device->info;
    size_t wanted = sim->engine.patch_count > 8 * device->compute_units ? TS_MOST_MEASURERS / 2 : TS_MOST_MEASURERS;
    return device->is_gpu && device->max_work_group >= wanted ? wanted : TS_GROUP;
}

ts_status ts_launch_stretch(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    uint32_t segments = 0;
    for (size_t i = 0; i < sim->world_count; i++)
        segments = engine->world_records[i].segments > segments ? engine->world_records[i].segments : segments;
    pace queued = {.started = ts_clock()};
    TS_TRY(begin(sim, error));
    if (segments) {
        TS_TRY(ts_felt_begin(sim, error));
        TS_TRY(ts_drives_begin(sim, error));
        TS_TRY(ts_contact_begin(sim, error));
    }
    ts_status status = TS_OK;
    for (uint32_t segment = 0; status == TS_OK && segment < segments && !queued.all_halted; segment++)
        status = launch_segment(sim, segment, &queued, error);
    if (status != TS_OK && status != TS_INTERRUPTED)
        return status;
    if (segments)
        TS_TRY(ts_contact_end(sim, status == TS_OK, error));
    /* Even a stretch that is given up is measured, since that empties the vertices' accumulators. */
    TS_TRY(ts_kernel_launch(sim->device, engine->measure_vertices, engine->block_count, TS_GROUP, error));
    TS_TRY(ts_kernel_launch(sim->device, engine->measure_springs, engine->patch_count, measurers(sim), error));
    TS_TRY(ts_buffer_read(sim->device, engine->buffers.results, 0, engine->result_words * sizeof(uint32_t),
                          engine->results, error));
    if (queued.steps >= 16 && !ts_halt_of(engine, 0))
        learn_pace(engine, &queued);
    return status;
}

ts_status ts_launch_restore(ts_sim *sim, ts_error *error) {
    TS_TRY(begin(sim, error));
    return ts_device_finish(sim->device, error);
}
