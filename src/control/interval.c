/* How long a world's next interval is, and what the device is told of it. Nothing here depends on the device, the path
 * or the other worlds. */
#include "collision/kinematics.h"
#include "collision/period.h"
#include "control/sim.h"
#include "scene/script.h"

#include <string.h>

#define KEY_SLACK 0x1p-30  /* of a frame: a key that is nearer than this has been met */
#define USUAL_DAMPING 0.02 /* the rate times the length of a segment */
#define STRONG_DAMPING 0.1 /* where segments would else be very short; the rate is then 0.08% too high */
#define STRONGEST_DAMPING 0.25

/* An interval is a frame, or an equal part of one. With more steps a retry would lose too much work, and the float
 * accumulators of forces too many digits. */
enum { MOST_STEPS = 1024, SHORT_SEGMENT_STEPS = 24, FEWEST_SEGMENT_STEPS = 8 };

bool ts_has_arrived(const ts_world *world) {
    const ts_progress *progress = &world->progress;
    return progress->status != TS_OK || progress->steps >= world->goal_steps ||
           (progress->now.frame == world->goal.frame && progress->now.tick == world->goal.tick);
}

/* A step with a key inside it is an interval by itself. */
static ts_interval next_interval(const ts_world *world) {
    const ts_progress *progress = &world->progress;
    const ts_time now = progress->now;
    if (ts_has_arrived(world))
        return (ts_interval){0};
    const double fps = world->scene->settings.fps, time = ts_world_seconds(world, now),
                 slack = KEY_SLACK / fps + 1e-14 * time;
    const ts_key_bounds keys = ts_bound_by_keys(world, time + slack, ts_world_step(world));
    uint64_t ticks = (now.frame == world->goal.frame ? world->goal.tick : TS_TICKS) - now.tick;
    if ((keys.sharp + slack - time) * fps * (double)TS_TICKS < (double)ticks)
        ticks = (uint64_t)llround((keys.sharp - time) * fps * (double)TS_TICKS);
    const double seconds = (double)ticks / (double)TS_TICKS / fps;
    const double total = fmax(1, ceil(seconds / keys.longest_step * (1 - 1e-9) - 1e-6)), step = seconds / total;
    double steps = total > MOST_STEPS ? ceil(total / ceil(total / MOST_STEPS)) : total;
    if (keys.smooth < seconds)
        steps = fmin(steps, fmax(1, floor((keys.smooth + 3 * slack) / step + 1e-3)));
    steps = fmin(steps, (double)(world->goal_steps - progress->steps));
    const uint64_t tick = now.tick + (steps == total ? ticks : (uint64_t)llround((double)ticks * steps / total));
    const ts_time end = {now.frame + tick / TS_TICKS, tick % TS_TICKS};
    const double to = ts_world_seconds(world, end);
    if (world->is_prerolling)
        return (ts_interval){(uint32_t)steps, step, end, 0, 0, false};
    return (ts_interval){(uint32_t)steps,
                         step,
                         end,
                         keys.last > time - slack ? keys.last : time,
                         keys.sharp < to + slack ? keys.sharp : to,
                         false};
}

/* At least two, so that the impulses fall at uneven times. Each costs as much as several steps. */
static uint32_t damped_segments(const ts_interval *interval, double rate) {
    double decay = rate * interval->step * interval->steps;
    const double wanted =
        fmax(fmin(decay / USUAL_DAMPING, (double)interval->steps / SHORT_SEGMENT_STEPS), decay / STRONG_DAMPING);
    const double segments = fmin(fmax(ceil(wanted - 1e-6), 2), ceil((double)interval->steps / FEWEST_SEGMENT_STEPS));
    return (uint32_t)fmin(fmax(segments, ceil(decay / STRONGEST_DAMPING)), interval->steps);
}

ts_world_record ts_still_record(const ts_world *world) {
    const double *gravity = world->scene->settings.gravity;
    return (ts_world_record){.step = (float)world->progress.last_step,
                             .gravity = {(float)gravity[0], (float)gravity[1], (float)gravity[2]},
                             .side = world->side};
}

void ts_plan_interval(ts_sim *sim, ts_world *world) {
    const ts_interval *interval = &world->interval;
    ts_world_record *record = &sim->store.world_records[world - sim->store.worlds];
    world->interval = next_interval(world);
    *record = ts_still_record(world);
    if (interval->steps == 0)
        return;
    const double damping = world->plan->damping;
    const ts_vec gravity = ts_gravity_at(world->scene, (interval->from + interval->to) / 2);
    memcpy(record->gravity, (const float[3]){(float)gravity.x, (float)gravity.y, (float)gravity.z},
           sizeof record->gravity);
    record->step = (float)interval->step;
    record->steps_per_second = (float)(1 / interval->step);
    record->first_kick = (float)((world->progress.last_step + interval->step) / 2);
    record->share_per_step = (float)(1.0 / interval->steps);
    record->steps = interval->steps;
    record->damped = damping > 0;
    record->segments = record->damped ? damped_segments(interval, damping) : 1;
    ts_plan_periods(world, record);
    record->seed = (uint32_t)world->progress.steps;
    record->headroom = (int32_t)world->progress.headroom.level;
    record->snapshot = TS_SAVE;
    record->measured = true;
    record->is_precise = ts_is_precise(&sim->store, world);
    ts_kinematics_update(&sim->store, world, interval->from, interval->to, interval->steps);
    if (ts_is_driven(sim->store.sizes.features))
        ts_levels_update(&sim->store, world, interval->from, interval->to);
}
