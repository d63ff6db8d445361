/* Where a pin or collider is during an interval, and the sum of the reactions that it gave. */
#include "kernels/common/vertex.h"

/* One step of an interval. */
typedef struct {
    float length, per_length; /* s, 1/s */
    float kick;               /* s that forces act for */
    float start, middle;      /* as shares of the interval */
    float shares_per_second;
} Step;

INLINE Step step_of(global const ts_world_record *world, uint index) {
    float share = world->share_per_step;
    return (Step){world->step,          world->steps_per_second,       index ? world->step : world->first_kick,
                  (float)index * share, ((float)index + 0.5f) * share, share * world->steps_per_second};
}

INLINE float4 pose_term(global const ts_kinematic_pose *pose, uint power, uint row) {
    return ((global const float4 *)pose->cubic)[3 * power + row];
}

/* One row of the pose at the start of the step. */
INLINE float4 pose_row(global const ts_kinematic_pose *pose, const Step *step, uint row) {
    if (!pose->moves)
        return pose_term(pose, 0, row);
    float4 sum = 0;
    ROLLED for (int power = 3; power >= 0; power--) sum = fma(sum, (float4)step->start, pose_term(pose, power, row));
    return sum;
}

/* How one row changes over the step, for each share of the interval. */
INLINE float4 pose_rate(global const ts_kinematic_pose *pose, const Step *step, uint row) {
    float4 rate = 0;
    ROLLED for (int power = 3; power > 0; power--) rate =
        fma(rate, (float4)step->middle, (float)power * pose_term(pose, power, row));
    return rate;
}

/* The velocity over the step, along one axis, of a point in the pin's or collider's own frame. */
INLINE float pose_velocity(global const ts_kinematic_pose *pose, const Step *step, uint row, float3 point) {
    if (!pose->moves)
        return 0;
    const float4 rate = pose_rate(pose, step, row);
    return (inner3(rate.xyz, point) + rate.w) * step->shares_per_second;
}

#ifdef ON_NVIDIA
/* One atomic of 64 bits, which spares the wait for the carry. */
INLINE void add_long(global uint *words, ulong count) {
    if (count)
        asm volatile("red.add.global.u64 [%0], %1;" ::"l"(words), "l"(count));
}
#endif

/* Other devices make 64-bit sums from 32-bit atomics. The low words go first, so that their trips overlap. */
INLINE void add_to_sums(global uint *words, float4 units) {
    const float amounts[4] = {units.x, units.y, units.z, units.w};
#ifdef ON_NVIDIA
    UNROLLED for (uint i = 0; i < 4; i++) add_long(words + 2 * i, as_ulong(convert_long_sat_rte(amounts[i])));
#else
    ulong count[4];
    uint before[4];
    UNROLLED for (uint i = 0; i < 4; i++) {
        count[i] = as_ulong(convert_long_sat_rte(amounts[i]));
        before[i] = count[i] ? atomic_add(words + 2 * i, (uint)count[i]) : 0;
    }
    UNROLLED for (uint i = 0; i < 4; i++) {
        const uint high = (uint)(count[i] >> 32) + (before[i] + (uint)count[i] < (uint)count[i]);
        if (high)
            atomic_add(words + 2 * i + 1, high);
    }
#endif
}

/* The two halves of what is added to a reaction's sums. `at` is where the impulse acted, from the body's origin. */
INLINE float4 impulse_units(const View *view, float4 impulse_and_work) {
    return impulse_and_work * (float4)((float3)view->body->per_impulse, view->body->per_work);
}

INLINE float4 moment_units(const View *view, float3 at, float4 impulse_and_work) {
    return (float4)(cross3(at, impulse_and_work.xyz) * view->body->per_torque, 0);
}

INLINE void add_to_reaction(const View *view, uint pose, float3 at, float4 impulse_and_work) {
    global ts_reaction_sum *reaction = view->reactions + pose;
    const float4 moment = moment_units(view, at, impulse_and_work);
    float4 units = impulse_units(view, impulse_and_work);
    ROLLED for (uint first = 0; first <= TS_REACTION_MOMENT; first += TS_REACTION_MOMENT) {
        add_to_sums(reaction->words[first], units);
        units = moment;
    }
}

INLINE void add_contact_impulse(const View *view, uint vertex, float3 impulse) {
    if (has_array(view, TS_ARRAY_CONTACT_IMPULSE))
        *(global float4 *)in_array(view, TS_ARRAY_CONTACT_IMPULSE, 0, vertex) += (float4)(impulse, 0);
}

INLINE void book_touch(const View *view, uint vertex, float3 at, const Touch *touch) {
    add_contact_impulse(view, vertex, touch->given.xyz);
    add_to_reaction(view, view->first_collider + collider_of(view, touch), at, touch->given);
}
