/* Hash tables of the pairs that a search knows of: those that friction has anchored, or all of the list that it
 * extends. A slot holds 1 + the index of one, or 0. */
#include "kernels/collision/sleep.h"

typedef struct {
    global const ts_anchor *anchors; /* unless it extends the list */
    global const uint *slots;
    uint slot_count;
    bool extends;
} Known;

/* Most pairs that are looked up have no anchor, which a sparse table shows sooner. */
INLINE uint anchor_slot_count(const Surfaces *all) {
    return 2 * all->counts.touches;
}

INLINE uint first_slot(uint4 points, uint slot_count) {
    return mul_hi((points.x * 2654435769U + points.y * 2246822519U) ^ (points.z * 3266489917U + points.w * 668265263U),
                  slot_count);
}

INLINE uint next_slot(uint slot, uint slot_count) {
    return slot + 1 < slot_count ? slot + 1 : 0;
}

INLINE void hash_pair(uint4 points, uint index, global uint *slots, uint slot_count) {
    for (uint slot = first_slot(points, slot_count); atomic_cmpxchg(slots + slot, 0, index + 1);)
        slot = next_slot(slot, slot_count);
}

INLINE uint4 points_of_anchor(global const ts_anchor *anchor) {
    return *(global const uint4 *)anchor->points;
}

/* 1 + the index of the pair of these points, or 0. */
INLINE uint look_up(const Surfaces *all, const Known *known, uint4 points) {
    uint slot = first_slot(points, known->slot_count);
    for (uint entry; known->slot_count && (entry = known->slots[slot]); slot = next_slot(slot, known->slot_count)) {
        const uint4 difference =
            points ^ (known->extends ? listed_points(all)[entry - 1] : points_of_anchor(known->anchors + entry - 1));
        if (!(difference.x | difference.y | difference.z | difference.w))
            return entry;
    }
    return 0;
}
