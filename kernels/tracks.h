/* Where a pin or collider is during a stretch, and the tally of what it gave. */
#include "vertex.h"

/* One step of a stretch. */
typedef struct {
    float length, per_length; /* s, 1/s */
    float kick;               /* s that forces act for */
    float start, middle;      /* as shares of the stretch */
    float shares_per_second;
} Step;

INLINE Step step_of(global const ts_world_record *world, uint index) {
    float share = world->share_per_step;
    return (Step){world->step,          world->steps_per_second,       index ? world->step : world->first_kick,
                  (float)index * share, ((float)index + 0.5f) * share, share * world->steps_per_second};
}

INLINE float4 pose_term(global const ts_track *track, uint power, uint row) {
    return ((global const float4 *)track->pose)[3 * power + row];
}

/* One row of the pose at the start of the step. */
INLINE float4 pose_row(global const ts_track *track, const Step *step, uint row) {
    if (!track->moves)
        return pose_term(track, 0, row);
    float4 sum = 0;
    ROLLED for (int power = 3; power >= 0; power--) sum = fma(sum, (float4)step->start, pose_term(track, power, row));
    return sum;
}

/* The velocity over the step, along one axis, of a point in the track's own frame. */
INLINE float track_velocity(global const ts_track *track, const Step *step, uint row, float3 point) {
    if (!track->moves)
        return 0;
    float4 rate = 0;
    ROLLED for (int power = 3; power > 0; power--) rate =
        fma(rate, (float4)step->middle, (float)power * pose_term(track, power, row));
    return (inner3(rate.xyz, point) + rate.w) * step->shares_per_second;
}

/* A 64-bit sum from 32-bit atomics, which every device has. */
INLINE void add_to_tally(const View *view, uint track, uint entry, float amount) {
    float per_unit = entry < 3 ? view->body->per_impulse : view->body->per_work;
    ulong count = as_ulong(convert_long_sat_rte(amount * per_unit));
    if (count == 0)
        return;
    global uint *words = view->tallies[track].words[entry];
    uint low = (uint)count, before = atomic_add(words, low);
    atomic_add(words + 1, (uint)(count >> 32) + (before + low < before));
}

INLINE void tally_touch(const View *view, uint vertex, const Touch *touch) {
    if (view->felt)
        view->felt[vertex] += touch->given;
    add_to_tally(view, touch->track, 0, touch->given.x);
    add_to_tally(view, touch->track, 1, touch->given.y);
    add_to_tally(view, touch->track, 2, touch->given.z);
    add_to_tally(view, touch->track, 3, touch->given.w);
}
