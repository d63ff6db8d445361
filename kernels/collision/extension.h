/* Extends the list of pairs, once some point has left its margin.
 *
 * By then few other points are far off their paths. So only those get new ones, and only their faces are searched for.
 * Pairs are added and never dropped, so friction keeps its anchors.
 *
 * Renewed leaves cluster, so those of one run are searched for together. The search goes down the BVH's tiers of runs,
 * breadth first. Each phase takes the queue that the one before has filled, so the work is shared evenly however it
 * clusters. */
#include "kernels/collision/renewal.h"

enum { BOXES_AT_ONCE = 4 };  /* that a work-item tests, above the leaves */
enum { FEATURE_SHIFT = 28 }; /* in a queue of feature pairs: which they are, above the second face */

INLINE Box box_of(const ts_renewal *renewal) {
    return (Box){(float4)(renewal->lower[0], renewal->lower[1], renewal->lower[2], 0),
                 (float4)(renewal->upper[0], renewal->upper[1], renewal->upper[2], 0)};
}

/* Tests a renewal against some boxes of `tier`, and queues those of its world that it overlaps. */
INLINE void descend(const Surfaces *all, const Extension *with, uint phase, uint tier, uint which, uint first) {
    const ts_renewal renewal = with->renewals[which];
    const uint start = ts_bvh_tier_start(all->counts.faces, tier), shift = TS_BVH_FAN_BITS * tier;
    uint met = 0;
    UNROLLED for (uint i = 0; i < BOXES_AT_ONCE; i++) {
        const uint index = first + i, node = start + min(index, (all->counts.faces - 1) >> shift);
        met |= (uint)(boxes_meet(box_of(&renewal), with->nodes[node]) & (with->sole_owners[node] != renewal.skipped) &
                      (index >= renewal.first >> shift) & (index <= renewal.last >> shift))
               << i;
    }
    global uint2 *entry = met ? enqueue(all, with, phase + 1, popcount(met)) : 0;
    EACH_BIT(i, entry ? met : 0) *entry++ = (uint2)(which, first + i);
}

/* Those of a renewal's leaves that may overlap the run of `leaf`. On NVIDIA, the half of a warp that has that run tests
 * one in each lane. */
INLINE uint leaves_near(const Surfaces *all, const Extension *with, const ts_renewal *renewal, uint leaf) {
#ifdef ON_NVIDIA
    const uint count = all->counts.faces, half_warp = (uint)get_local_id(0) & TS_BVH_FAN;
    if (!all->counts.tiers)
        return renewal->leaves;
    const bool meets = boxes_meet(with->nodes[count + min(renewal->run * TS_BVH_FAN + leaf % TS_BVH_FAN, count - 1)],
                                  with->nodes[2 * count + leaf / TS_BVH_FAN]);
    uint lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                 : "=r"(lanes)
                 : "r"((uint)meets), "r"(0xffffU << half_warp));
    return renewal->leaves & lanes >> half_warp;
#else
    return renewal->leaves;
#endif
}

/* Queues a leaf's face with those of a renewal that it overlaps. If both leaves were renewed, only the earlier one's
 * renewal does. */
INLINE void reach_leaf(const Surfaces *all, const Extension *with, uint phase, uint which, const ts_renewal *renewal,
                       uint leaf) {
    const uint count = all->counts.faces, first = renewal->run * TS_BVH_FAN;
    global const Box *leaves = with->nodes + count;
    const Box box = leaves[min(leaf, count - 1)];
    const uint owner = with->sole_owners[count + min(leaf, count - 1)];
    const bool is_renewed = with->renewals[which - renewal->run + leaf / TS_BVH_FAN].leaves >> leaf % TS_BVH_FAN & 1;
    const uint near = leaves_near(all, with, renewal, leaf);
    if (!(boxes_meet(box_of(renewal), box) & (owner != renewal->skipped) & (leaf >= renewal->first) &
          (leaf <= renewal->last)))
        return;
    const uint skipped = all->owners[owner].flags & TS_OWNER_SELF ? TS_NO_INDEX : owner;
    uint met = 0;
    EACH_BIT(i, is_renewed ? near & ((1 << (clamp(leaf, first, first + TS_BVH_FAN) - first)) - 1) : near) {
        met |= (uint)(boxes_meet(box, leaves[first + i]) & (with->sole_owners[count + first + i] != skipped)) << i;
    }
    global uint2 *entry = met ? enqueue(all, with, phase + 1, popcount(met)) : 0;
    EACH_BIT(i, entry ? met : 0) *entry++ = (uint2)(face_in(leaves[first + i]), face_in(box));
}

/* A bit for each pair of features that has one of these corners of either face. A side lies at two corners. */
INLINE uint feature_pairs_at(uint corners, uint others) {
    const uint sides = (corners | corners >> 1 | corners << 2) & 7,
               other_sides = (others | others >> 1 | others << 2) & 7;
    return (others ? 7 : corners) | (corners ? 7 : others) << 3 |
           (7 * ((sides & 1) | (sides & 2) << 2 | (sides & 4) << 4) | other_sides * 0111) << 6;
}

/* Queues the feature pairs of two faces whose leaves overlap. */
INLINE void meet_faces(const Surfaces *all, const Extension *with, uint phase, uint one, uint another) {
    Encounter met;
    if (!encounter(all, with->faces, one, another, &met) || met.owner->flags & TS_OWNER_COLLIDER)
        return;
    const uint corners = renewed_corners(with, met.face), others = renewed_corners(with, met.other);
    const uint pairs = candidates_of(all, &met, true) & feature_pairs_at(corners, others);
    if (!pairs)
        return;
    global uint2 *entry = enqueue(all, with, phase + 1, popcount(pairs));
    EACH_BIT(which, entry ? pairs : 0) *entry++ =
        (uint2)(min(one, another), max(one, another) | which << FEATURE_SHIFT);
}

INLINE void take_extension_phase(const Surfaces *all, const Extension *with, uint phase) {
    global ts_contact_counters *counters = all->counters;
    const uint slot_count = 2 * all->counts.capacity, last = ts_extension_phases(all->counts.tiers) - 1;
    if (phase == TS_EXTEND_POINTS) {
        const uint hashed = counters->hashed;
        FOR_SHARE_OF(index, (uint)TS_MOST_EXTENSION_PHASES) counters->queued[index] = 0;
        FOR_SHARE_OF(index, ts_renewal_count(all->counts)) * (global Box *)(with->renewals + index) = NO_BOX;
        FOR_SHARE_OF(index, all->counts.points) renew_point(all, with, index);
        FOR_SHARE_OF(index, counters->pairs - hashed)
        hash_pair(listed_points(all)[hashed + index], hashed + index, with->slots, slot_count);
        return;
    }
    if (phase == TS_EXTEND_LEAVES) {
        if (get_global_id(0) == 0)
            counters->hashed = counters->pairs;
        FOR_SHARE_WHERE(leaf, all->counts.faces, renewed_corners(with, face_of_leaf(all, with, leaf)) != 0)
        renew_leaf(all, with, leaf);
        return;
    }
    /* A queue that is full has holes, so the later phases are told that theirs is full too. */
    const uint queued = counters->queued[phase], count = queued > all->counts.queue ? 0 : queued;
    global const uint2 *queue = with->queues + (phase & 1) * all->counts.queue;
    if (queued > count && get_global_id(0) == 0)
        counters->queued[phase + 1] = queued;
    if (phase == last) {
        global const uint4 *faces = (global const uint4 *)with->faces;
        const Known known = {0, with->slots, slot_count, true};
        FOR_SHARE_OF(i, count)
        consider_features(all, known, false, faces[queue[i].x], faces[queue[i].y & ((1 << FEATURE_SHIFT) - 1)],
                          queue[i].y >> FEATURE_SHIFT);
        end_pause(all);
    } else if (phase + 1 == last) {
        FOR_SHARE_OF(i, count) meet_faces(all, with, phase, queue[i].x, queue[i].y);
    } else if (phase + 2 == last) {
        FOR_SHARE_OF(i, count * TS_BVH_FAN) {
            const uint2 entry = queue[i / TS_BVH_FAN];
            const ts_renewal renewal = with->renewals[entry.x];
            reach_leaf(all, with, phase, entry.x, &renewal, entry.y * TS_BVH_FAN + i % TS_BVH_FAN);
        }
    } else {
        FOR_SHARE_OF(i, count * (TS_BVH_FAN / BOXES_AT_ONCE)) {
            const uint2 entry = queue[i * BOXES_AT_ONCE / TS_BVH_FAN];
            descend(all, with, phase, last - 2 - phase, entry.x, entry.y * TS_BVH_FAN + i * BOXES_AT_ONCE % TS_BVH_FAN);
        }
    }
}

#ifdef JOINED
/* After a barrier that found the list stale. Returns whether it is whole again; if not, the host must find it anew. */
INLINE bool extend_jointly(const Surfaces *all, const Extension *with, local Seen *seen) {
    bool goes_on = !seen->has_stalled && seen->spent == TS_SPENT_MARGIN;
    ROLLED for (uint phase = 0; goes_on && phase < ts_extension_phases(all->counts.tiers); phase++) {
        take_extension_phase(all, with, phase);
        goes_on = all_arrive(all->counters, seen, true);
    }
    return goes_on && !ts_extension_overflowed(all->counters, all->counts);
}
#endif
