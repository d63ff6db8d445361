/* A pair sleeps until its points' paths add up to its `wake`, since it cannot touch before. Most pairs do. Each pass
 * checks them all, so what that takes is in compact arrays of its own, behind the list. */
#include "kernels/collision/points.h"

/* With TS_EDGE_PAIR. */
INLINE global uint4 *listed_points(const Surfaces *all) {
    return (global uint4 *)(all->pairs + all->counts.capacity);
}

INLINE uint4 unmarked(uint4 points) {
    return (uint4)(points.x & ~TS_EDGE_PAIR, points.yzw);
}

/* An anchored pair's is 0. */
INLINE global float *wakes_of(const Surfaces *all) {
    return (global float *)(listed_points(all) + all->counts.capacity);
}

/* Room for the indices of those that are awake. */
INLINE global uint *awake_pairs(const Surfaces *all) {
    return (global uint *)(wakes_of(all) + all->counts.capacity);
}

INLINE float reach_of(const Surfaces *all, uint point) {
    return as_float(fresh_word(all->reach + point));
}

INLINE bool is_awake(const Surfaces *all, uint pair) {
    const uint4 points = unmarked(listed_points(all)[pair]);
    const float wake = wakes_of(all)[pair];
    return !(reach_of(all, points.x) + reach_of(all, points.y) + reach_of(all, points.z) + reach_of(all, points.w) <
             wake);
}
