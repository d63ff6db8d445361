/* One interval on the device, in the launches that its schedule is cut into. */
#include "base/clock.h"
#include "step/engine.h"

/* A desktop's driver resets a GPU that is long in one launch, and the caller must get its say. */
#define LAUNCH_SECONDS 0.02
#define SECONDS_BETWEEN_WAITS 0.05

typedef struct {
    double started; /* the last wait ended */
    uint32_t steps; /* queued since */
    bool all_halted;
} pace;

static ts_status begin(ts_engine *engine, ts_error *error) {
    ts_store *store = engine->store;
    TS_TRY(ts_send(store, store->buffers.worlds, store->world_records, store->world_count * sizeof(ts_world_record),
                   error));
    if (store->bodies_changed)
        TS_TRY(ts_send(store, store->buffers.bodies, store->body_records, store->body_count * sizeof(ts_body_record),
                       error));
    if (store->poses_changed)
        TS_TRY(
            ts_send(store, store->buffers.poses, store->poses, store->pose_count * sizeof(ts_kinematic_pose), error));
    if (store->attachments_changed)
        TS_TRY(ts_send(store, store->buffers.attachments, store->attachments,
                       store->attachment_count * sizeof(ts_attachment), error));
    if (ts_is_driven(store->sizes.features))
        TS_TRY(ts_send(store, store->buffers.levels, store->levels, store->level_count * sizeof(ts_level), error));
    store->bodies_changed = store->poses_changed = store->attachments_changed = false;
    TS_TRY(TS_KERNEL_SET(engine->copy_snapshot, TS_STORE_ARGUMENTS, error, TS_ARG(store->buffers.snapshot)));
    return ts_kernel_launch(store->device, engine->copy_snapshot, store->patch_count, ts_loop_group(store->device),
                            error);
}

ts_status ts_launch_kernel(ts_engine *engine, size_t index, ts_launch launch, ts_error *error) {
    const ts_step_kernel *step = &engine->step_kernels[index];
    launch.serial = engine->serial++;
    launch.first_tag = engine->next_tag + 1;
    engine->next_tag += launch.count;
    TS_TRY(TS_KERNEL_SET(step->kernel, TS_STORE_ARGUMENTS, error, TS_ARG(launch)));
    return ts_kernel_launch(engine->store->device, step->kernel, engine->store->patch_count + step->further_groups,
                            step->group, error);
}

ts_status ts_launch_joints(const ts_engine *engine, ts_launch launch, ts_error *error) {
    return engine->joint_phase.joints ? engine->joint_phase.take(engine->joint_phase.joints, launch, error) : TS_OK;
}

static ts_status launch_step(ts_engine *engine, ts_launch launch, ts_error *error) {
    for (size_t i = 0; i < engine->step_kernel_count; i++)
        TS_TRY(ts_launch_kernel(engine, i, launch, error));
    return engine->path.kernels == TS_KERNELS_RESIDENT ? TS_OK : ts_launch_joints(engine, launch, error);
}

/* The most steps that any world has in it. */
static uint32_t longest_period(const ts_store *store, uint32_t segment, uint32_t period) {
    uint32_t longest = 0;
    for (const ts_world_record *world = store->world_records; world != store->world_records + store->world_count;
         world++) {
        const uint32_t length = ts_period_start(world, segment, period + 1) - ts_period_start(world, segment, period);
        longest = length > longest ? length : longest;
    }
    return longest;
}

ts_status ts_launch_period(ts_engine *engine, uint32_t segment, uint32_t period, ts_error *error) {
    const uint32_t steps = longest_period(engine->store, segment, period);
    ts_launch launch = {.segment = segment, .period = period, .count = engine->cut >= TS_CUT_PERIOD ? steps : 1};
    for (; launch.offset < steps; launch.offset += launch.count)
        TS_TRY(launch_step(engine, launch, error));
    return TS_OK;
}

static void learn_pace(ts_engine *engine, pace *queued) {
    double now = ts_clock();
    if (queued->steps)
        engine->seconds_per_step = (now - queued->started) / queued->steps;
    queued->started = now;
    queued->steps = 0;
}

static ts_status wait_for_steps(ts_engine *engine, pace *queued, ts_error *error) {
    ts_store *store = engine->store;
    TS_TRY(ts_buffer_read(store->device, store->buffers.results, 0, store->sizes.reactions * sizeof(uint32_t),
                          store->results, error));
    queued->all_halted = true;
    for (size_t i = 0; i < store->world_count; i++)
        queued->all_halted &= !store->world_records[i].steps || ts_halt_of(store, i);
    if (!queued->all_halted)
        learn_pace(engine, queued);
    return engine->def.should_stop && engine->def.should_stop(engine->def.context) ? TS_INTERRUPTED : TS_OK;
}

static ts_status count_steps(ts_engine *engine, uint32_t steps, pace *queued, ts_error *error) {
    engine->steps_taken += steps;
    queued->steps += steps;
    return queued->steps * engine->seconds_per_step > SECONDS_BETWEEN_WAITS ? wait_for_steps(engine, queued, error)
                                                                            : TS_OK;
}

static uint32_t steps_in_a_launch(const ts_engine *engine) {
    return (uint32_t)fmin(ceil(LAUNCH_SECONDS / engine->seconds_per_step), UINT16_MAX);
}

static ts_status launch_plain_steps(ts_engine *engine, uint32_t segment, uint32_t steps, pace *queued,
                                    ts_error *error) {
    ts_launch launch = {.segment = segment, .count = 1};
    for (; launch.offset < steps && !queued->all_halted; launch.offset += launch.count) {
        if (engine->cut >= TS_CUT_PERIOD)
            launch.count = (uint32_t)fmin(steps - launch.offset, steps_in_a_launch(engine));
        TS_TRY(launch_step(engine, launch, error));
        TS_TRY(count_steps(engine, launch.count, queued, error));
    }
    return TS_OK;
}

static ts_status launch_periods(ts_engine *engine, uint32_t segment, uint32_t steps, uint32_t periods, pace *queued,
                                ts_error *error) {
    for (uint32_t first = 0, end; first < periods && !queued->all_halted; first = end) {
        end = (uint32_t)fmin(first + 1 + floor((double)steps_in_a_launch(engine) * periods / fmax(steps, 1)), periods);
        TS_TRY(engine->phases.take_periods(engine->phases.contact, segment, first, end, error));
        TS_TRY(count_steps(engine, steps * end / periods - steps * first / periods, queued, error));
    }
    return TS_OK;
}

/* One segment, with its damping in launches of its own. */
static ts_status launch_segment(ts_engine *engine, uint32_t segment, pace *queued, ts_error *error) {
    ts_store *store = engine->store;
    uint32_t longest = 0, periods = 0, damped = 0;
    for (const ts_world_record *world = store->world_records; world != store->world_records + store->world_count;
         world++) {
        const uint32_t length = ts_period_start(world, segment + 1, 0) - ts_period_start(world, segment, 0);
        longest = length > longest ? length : longest;
        periods = ts_periods_in(world, segment) > periods ? ts_periods_in(world, segment) : periods;
        damped |= length && world->damped;
    }
    TS_TRY(engine->phases.contact ? launch_periods(engine, segment, longest, periods, queued, error)
                                  : launch_plain_steps(engine, segment, longest, queued, error));
    const cl_kernel damping[] = {engine->fit_rigid_motion, engine->apply_damping};
    for (size_t i = 0; damped && i < 2; i++) {
        TS_TRY(TS_KERNEL_SET(damping[i], TS_STORE_ARGUMENTS + 3, error, TS_ARG(segment)));
        TS_TRY(ts_kernel_launch(store->device, damping[i], store->patch_count, engine->damping_group, error));
    }
    return TS_OK;
}

/* The most that any world has in its interval. */
typedef struct {
    uint32_t segments, steps;
    uint32_t segment_steps; /* on average */
} extent;

static extent extent_of(const ts_store *store) {
    extent most = {0};
    for (const ts_world_record *world = store->world_records; world != store->world_records + store->world_count;
         world++) {
        most.segments = world->segments > most.segments ? world->segments : most.segments;
        most.steps = world->steps > most.steps ? world->steps : most.steps;
        if (world->segments && world->steps > most.segment_steps * world->segments)
            most.segment_steps = (world->steps + world->segments - 1) / world->segments;
    }
    return most;
}

static ts_status launch_segments(ts_engine *engine, extent most, pace *queued, ts_error *error) {
    if (engine->path.joins_contact && most.segments) {
        TS_TRY(engine->phases.take_interval(engine->phases.contact, most.segments, error));
        engine->steps_taken += most.steps;
        queued->steps += most.steps;
        return TS_OK;
    }
    for (uint32_t first = 0, end; first < most.segments && !queued->all_halted; first = end) {
        const double fitting = LAUNCH_SECONDS / engine->seconds_per_step / most.segment_steps;
        if (engine->cut < TS_CUT_INTERVAL || fitting < 1) {
            TS_TRY(launch_segment(engine, first, queued, error));
            end = first + 1;
            continue;
        }
        end = (uint32_t)fmin(first + fitting, most.segments);
        TS_TRY(launch_step(engine, (ts_launch){.segment = first, .count = most.steps, .segments = end - first}, error));
        TS_TRY(
            count_steps(engine, most.steps * end / most.segments - most.steps * first / most.segments, queued, error));
    }
    return TS_OK;
}

ts_status ts_launch_interval(ts_engine *engine, ts_error *error) {
    ts_store *store = engine->store;
    const extent most = extent_of(store);
    struct ts_contact *contact = most.segments ? engine->phases.contact : NULL;
    struct ts_joints *joints = most.segments ? engine->joint_phase.joints : NULL;
    pace queued = {.started = ts_clock()};
    TS_TRY(begin(engine, error));
    if (joints)
        TS_TRY(engine->joint_phase.begin(joints, error));
    if (contact)
        TS_TRY(engine->phases.begin(contact, error));
    const ts_status status = launch_segments(engine, most, &queued, error);
    if (status != TS_OK && status != TS_INTERRUPTED)
        return status;
    if (contact)
        TS_TRY(engine->phases.end(contact, status == TS_OK, error));
    /* Even an interval that is given up is measured, since that empties the attachments' sums. */
    TS_TRY(ts_kernel_launch(store->device, engine->measure, store->patch_count, engine->measure_group, error));
    if (joints)
        TS_TRY(engine->joint_phase.end(joints, error));
    TS_TRY(ts_buffer_read(store->device, store->buffers.results, 0, store->result_words * sizeof(uint32_t),
                          store->results, error));
    if (queued.steps == most.steps && !ts_halt_of(store, 0))
        learn_pace(engine, &queued);
    return status;
}

ts_status ts_launch_restore(ts_engine *engine, ts_error *error) {
    TS_TRY(begin(engine, error));
    return ts_device_finish(engine->store->device, error);
}
