/* Thousands of vertices may rest on one collider, and their atomics on its reaction would take turns. So on NVIDIA a
 * work-group first pools its touches of the first few colliders, in local memory. The sums are integers either way. */
#include "kernels/step/colliders.h"

#if defined ON_NVIDIA && !defined LANES /* the CPU shape has one work-item in a group */
enum { POOLED_COLLIDERS = 4, POOLED_SUMS = 2 * TS_REACTION_MOMENT };

INLINE void open_pool(const View *view, local ulong *pool) {
    if (!touch_slots(view))
        return;
    if (get_local_id(0) < POOLED_COLLIDERS * POOLED_SUMS)
        pool[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void add_to_pool(local ulong *sums, float4 units) {
    const float amounts[4] = {units.x, units.y, units.z, units.w};
    UNROLLED for (uint i = 0; i < 4; i++) {
        local uint *words = (local uint *)(sums + i);
        const ulong count = as_ulong(convert_long_sat_rte(amounts[i]));
        const uint low = (uint)count, high = (uint)(count >> 32) + (low && atomic_add(words, low) + low < low);
        if (high)
            atomic_add(words + 1, high);
    }
}

INLINE void pool_touch(const View *view, uint vertex, float3 at, const Touch *touch, local ulong *pool) {
    if (collider_of(view, touch) >= POOLED_COLLIDERS) {
        book_touch(view, vertex, at, touch);
        return;
    }
    local ulong *sums = pool + collider_of(view, touch) * POOLED_SUMS;
    add_contact_impulse(view, vertex, touch->given.xyz);
    add_to_pool(sums, impulse_units(view, touch->given));
    add_to_pool(sums + TS_REACTION_MOMENT, moment_units(view, at, touch->given));
}

INLINE void close_pool(const View *view, local const ulong *pool) {
    const uint item = get_local_id(0);
    if (!touch_slots(view))
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < POOLED_COLLIDERS * POOLED_SUMS)
        add_long(view->reactions[view->first_collider + item / POOLED_SUMS].words[item % POOLED_SUMS], pool[item]);
}
#else
#define open_pool(view, pool) (void)0
#define pool_touch(view, vertex, at, touch, pool) book_touch(view, vertex, at, touch)
#define close_pool(view, pool) (void)0
#endif
