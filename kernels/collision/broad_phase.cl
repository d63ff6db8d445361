/* The broad phase lists the contact pairs: it finds the faces whose boxes overlap, and tests their features. */
#include "kernels/collision/anchors.h"
#include "kernels/collision/renewal.h"

INLINE bool is_searched(const Surfaces *all, uint world) {
    return all->view.world[world].steps > 0 && !((all->halts[2 * world] | all->halts[2 * world + 1]) & ~TS_HALT_PAUSE);
}

/* `starts` has each world's first leaf. The tiers of runs are fitted, and without FINDERS the inner nodes too. */
#define BROAD_PHASE_PARAMETERS                                                                                         \
    CONTACT_PARAMETERS, FACE_PARAMETERS, global const uint *starts, global const ts_anchor *carried,                   \
        global const uint *slots, uint is_start, uint occasion

/* Indexes the anchors. With FINDERS it also fits the tiers of runs, in work-groups of a multiple of TS_BVH_FAN. Those
 * above the first are empty, and each run widens the ones that hold it. */
kernel void prepare_search(CONTACT_PARAMETERS, EXTENSION_PARAMETERS, global ts_anchor *anchors, uint saved_count,
                           global uint *anchor_slots, uint is_start, uint occasion) {
    const Surfaces all = SURFACES;
    const bool is_needed = !is_needless(&all, occasion); /* PoCL 3.1 miscompiles a return before a barrier */
#ifdef FINDERS
    const Extension with = EXTENSION;
    const uint leaf = get_global_id(0), count = is_needed ? counts.faces : 0;
    if (leaf < count)
        nodes[count + leaf] = fitted_leaf(nodes[count + leaf], face_of_leaf(&all, &with, leaf).xyz, spheres, sweeps);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (leaf < count && leaf % TS_BVH_FAN == 0 && counts.tiers) {
        const Box run = joined_run(nodes[count + leaf], nodes + count, leaf + 1, min(leaf + TS_BVH_FAN, count));
        nodes[ts_bvh_tier_start(count, 1) + leaf / TS_BVH_FAN] = run;
        widen_tiers(&all, &with, 2, leaf, run, NO_BOX);
    }
#endif
    if (is_needed)
        index_anchors(&all, anchors, saved_count, is_start, anchor_slots);
}

#ifdef FINDERS
#include "kernels/collision/run_search.h"

#define QUEUE (FINDERS * FEATURE_PAIRS)

/* A work-group searches for one run of leaves. The work is uneven: a face overlaps from none to hundreds of others, and
 * two faces own 0 to 15 feature pairs. So it queues both kinds of pair, and shares them out evenly. */
#ifndef ON_NVIDIA /* which would then ignore its limit on registers */
__attribute__((reqd_work_group_size(FINDERS, 1, 1)))
#endif
kernel void
find_pairs(BROAD_PHASE_PARAMETERS) {
    const Surfaces all = SURFACES;
    const Known anchors = {carried, slots, anchor_slot_count(&all), false};
    const uint item = get_local_id(0);
    local Search search;
    local uint4 corners[FINDERS][2];
    local ushort features[QUEUE];
    local uint feature_count;
    if (item == 0)
        feature_count = 0;
    begin_search(&all, FACE_ARGUMENTS, starts, counts.tiers, !is_needless(&all, occasion), &search);
    for (uint done = 0, meetings; (meetings = search_on(&all, FACE_ARGUMENTS, counts.tiers, &search));) {
        for (uint first = 0; first < meetings; first += FINDERS) {
            Encounter met;
            const uint meeting = first + item < meetings ? search.meetings[first + item] : 0;
            if (first + item < meetings &&
                encounter(&all, faces, search.leaves[meeting % TS_BVH_FAN].face, meeting / TS_BVH_FAN, &met)) {
                corners[item][0] = met.face;
                corners[item][1] = met.other;
                /* Vertices queue from one end and edges from the other, so that neighbours take the same branch. */
                const uint pairs = candidates_of(&all, &met, false), of_vertices = pairs & 63;
                const uint before =
                    atomic_add(&feature_count, popcount(of_vertices) << 16 | popcount(pairs >> 6)) - done;
                uint front = before & 0xffff, back = QUEUE - (before >> 16);
                EACH_BIT(which, pairs) features[which >= 6 ? front++ : --back] = item << 4 | which;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            const uint count = feature_count - done;
            const uint edges = count & 0xffff, total = edges + (count >> 16);
            ROLLED for (uint i = item; i < total; i += FINDERS) {
                const uint entry = features[i < edges ? i : QUEUE - total + i];
                consider_features(&all, anchors, is_start, corners[entry >> 4][0], corners[entry >> 4][1], entry & 15);
            }
            done += count;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
}
#else
kernel void find_pairs(BROAD_PHASE_PARAMETERS) {
    const Surfaces all = SURFACES;
    const Known anchors = {carried, slots, anchor_slot_count(&all), false};
    Walk walk;
    Encounter met;
    if (!begin_walk(&all, nodes, faces, get_global_id(0), &walk) || !is_searched(&all, walk.world))
        return;
    while (walk_on(&all, FACE_ARGUMENTS, &walk, &met)) {
        EACH_BIT(which, candidates_of(&all, &met, false)) {
            consider_features(&all, anchors, is_start, met.face, met.other, which);
        }
    }
}
#endif
