/* The first phases of collision/extension.h. They give new paths to the points that need them, refit their leaves, and
 * queue the search for each run that has such leaves. */
#include "kernels/collision/paths.h"
#include "kernels/collision/sharing.h"

/* `slots` is a hash table of the list, with two for each pair that it has room for. */
#define EXTENSION_PARAMETERS                                                                                           \
    global Box *nodes, global const ts_face *restrict faces, global const uint *restrict sole_owners,                  \
        global const uint *restrict starts, global float4 *spheres, global float4 *sweeps, global uint *renewed,       \
        global ts_renewal *renewals, global uint2 *queues, global uint *slots

typedef struct {
    global Box *nodes;
    global const ts_face *faces;
    global const uint *sole_owners, *starts;
    global float4 *spheres, *sweeps;
    global uint *renewed; /* whether each point has just got a new path */
    global ts_renewal *renewals;
    global uint2 *queues; /* two, which the phases take in turn */
    global uint *slots;
} Extension;

#define EXTENSION                                                                                                      \
    { nodes, faces, sole_owners, starts, spheres, sweeps, renewed, renewals, queues, slots }

/* As `add_to`. Atomics on one address take turns, so on NVIDIA one lane adds for all those that have come here. */
INLINE uint add_as_warp(global uint *sum, uint amount) {
#ifdef ON_NVIDIA
    enum { BITS = 5 };
    if (amount >> BITS)
        return add_to(sum, amount);
    uint active, lower, before = 0, total = 0, first;
    asm volatile("activemask.b32 %0;" : "=r"(active));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower));
    UNROLLED for (uint bit = 0; bit < BITS; bit++) {
        uint lanes;
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                     : "=r"(lanes)
                     : "r"(amount >> bit & 1), "r"(active));
        before += popcount(lanes & lower) << bit;
        total += popcount(lanes) << bit;
    }
    first = active & lower ? 0 : add_to(sum, total);
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(first) : "r"(31 - clz(active & -active)), "r"(active));
    return first + before;
#else
    return add_to(sum, amount);
#endif
}

/* Room for `count` entries in the queue that `phase` takes, or NULL if it is full. */
INLINE global uint2 *enqueue(const Surfaces *all, const Extension *with, uint phase, uint count) {
    const uint first = add_as_warp(all->counters->queued + phase, count);
    return first <= all->counts.queue && first + count <= all->counts.queue
               ? with->queues + (phase & 1) * all->counts.queue + first
               : 0;
}

INLINE void renew_point(const Surfaces *all, const Extension *with, uint index) {
    global const ts_contact_world *world = all->worlds + owner_of(all, index)->world;
    const float4 word = OF_POINT(all, TS_POINT_WORD, index), drift = OF_POINT(all, TS_POINT_DRIFT, index);
    const float4 strayed = OF_POINT(all, TS_POINT_STRAYED, index);
    const float thickness = OF_POINT(all, TS_POINT_CUSHION, index).w;
    const float used =
        length3(strayed.xyz) + max(word.w - thickness, 0.0f) +
        swerve_from(drift.xyz, OF_POINT(all, TS_POINT_AIM, index).xyz, OF_POINT(all, TS_POINT_MOVED, index));
    const bool renews = !(all->reach[index] < 0) && !(used <= all->counts.renewing_share * drift.w);
    const uint3 off = convert_uint3(as_ulong3(convert_long3_sat(strayed.xyz * (1 / world->word_length))));
    with->renewed[index] = renews;
    OF_POINT(all, TS_POINT_PLANNED, index) = renews ? word : (float4)(as_float3(as_uint4(word).xyz - off), thickness);
    if (renews)
        foresee_point(all, index,
                      times_plus3(vload3(0, world->drift), strayed.w, with->spheres[index].xyz + strayed.xyz),
                      strayed.w, with->spheres, with->sweeps);
}

/* A bit for each of a face's corners that was renewed. */
INLINE uint renewed_corners(const Extension *with, uint4 face) {
    return with->renewed[face.x] | with->renewed[face.y] << 1 | with->renewed[face.z] << 2;
}

/* Floats compare as integers do, but for the negative ones, which are in the opposite order. `known` is no wider than
 * the bounds. */
INLINE void widen_bounds(global float *lower, global float *upper, float least, float most, float2 known) {
    if (least < known.x && as_int(least) < 0)
        atomic_max((global uint *)lower, as_uint(least));
    else if (least < known.x)
        atomic_min((global int *)lower, as_int(least));
    if (most > known.y && as_int(most) < 0)
        atomic_min((global uint *)upper, as_uint(most));
    else if (most > known.y)
        atomic_max((global int *)upper, as_int(most));
}

INLINE void widen_box(global float *wider, Box box, Box known) {
    widen_bounds(wider, wider + 4, box.lower.x, box.upper.x, (float2)(known.lower.x, known.upper.x));
    widen_bounds(wider + 1, wider + 5, box.lower.y, box.upper.y, (float2)(known.lower.y, known.upper.y));
    widen_bounds(wider + 2, wider + 6, box.lower.z, box.upper.z, (float2)(known.lower.z, known.upper.z));
}

/* Widens the runs that hold a leaf, from `tier` up. They are known to hold `held`. */
INLINE void widen_tiers(const Surfaces *all, const Extension *with, uint tier, uint leaf, Box box, Box held) {
    ROLLED for (; tier <= all->counts.tiers; tier++) {
        global Box *above = with->nodes + ts_bvh_tier_start(all->counts.faces, tier) + (leaf >> TS_BVH_FAN_BITS * tier);
#ifdef ON_NVIDIA /* as racy_word */
        held = *above;
#endif
        widen_box((global float *)above, box, held);
    }
}

INLINE uint face_in(Box leaf) {
    return as_uint(leaf.lower.w) - TS_BVH_LEAF;
}

#define NO_BOX ((Box){(float4)((float3)INFINITY, 0), (float4)((float3)-INFINITY, 0)})

/* Fills in a renewal, and queues its search among the top tier's runs of its world. */
INLINE void begin_renewal(const Surfaces *all, const Extension *with, uint run, global const ts_owner *owner) {
    const uint tiers = all->counts.tiers, first = with->starts[owner->world], last = with->starts[owner->world + 1] - 1;
    const uint sole = tiers ? with->sole_owners[ts_bvh_tier_start(all->counts.faces, 1) + run] : TS_NO_INDEX;
    global ts_renewal *renewal = with->renewals + run + owner->world;
    renewal->skipped = sole == TS_NO_INDEX || owner->flags & TS_OWNER_SELF ? TS_NO_INDEX - 1 : sole;
    *(global uint4 *)&renewal->run = (uint4)(run, first, last, 0);
    const uint from = first >> TS_BVH_FAN_BITS * tiers >> TS_BVH_FAN_BITS,
               to = last >> TS_BVH_FAN_BITS * tiers >> TS_BVH_FAN_BITS;
    global uint2 *entry = enqueue(all, with, TS_EXTEND_DESCEND, to + 1 - from);
    ROLLED for (uint top = from; entry && top <= to; top++) *entry++ = (uint2)(run + owner->world, top);
}

INLINE uint4 face_of_leaf(const Surfaces *all, const Extension *with, uint leaf) {
    return ((global const uint4 *)with->faces)[face_in(with->nodes[all->counts.faces + leaf])];
}

/* Refits a leaf with a renewed corner, and widens its renewal and the runs that hold it. */
INLINE void renew_leaf(const Surfaces *all, const Extension *with, uint leaf) {
    const uint count = all->counts.faces, run = leaf / TS_BVH_FAN;
    const Box old = with->nodes[count + leaf];
    const uint4 face = face_of_leaf(all, with, leaf);
    global const ts_owner *owner = all->owners + (face.w >> TS_OWNER_SHIFT);
    global ts_renewal *renewal = with->renewals + run + owner->world;
    const bool is_first = !atomic_or(&renewal->leaves, 1 << leaf % TS_BVH_FAN);
    const Box box = fitted_leaf(old, face.xyz, with->spheres, with->sweeps);
    with->nodes[count + leaf] = box;
    add_to(&all->counters->renewed, 1);
    widen_box(renewal->lower, box, NO_BOX);
    widen_tiers(all, with, 1, leaf, box, old);
    if (is_first)
        begin_renewal(all, with, run, owner);
}
