/* What comes before and after the broad phase: beginning an interval, predicting the points' paths, and ending the
 * interval. Each launch costs a small scene as much as a pass, so these kernels each do several things. */
#include "kernels/collision/anchors.h"
#include "kernels/collision/renewal.h"
#include "kernels/collision/watch.h"

#define LONGEST_SOLE_RUN 512

INLINE void empty_words(global uint *words, uint count) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        words[i] = 0;
}

/* Saves or restores a point's cushion and depenetration state, and zeroes its sums. */
INLINE void begin_point(const Surfaces *all, uint index) {
    const uint snapshot = all->view.world[owner_of(all, index)->world].snapshot;
    const float4 cushion = OF_POINT(all, TS_POINT_CUSHION, index);
    const float now = snapshot == TS_RESTORE ? cushion.z : cushion.x;
    OF_POINT(all, TS_POINT_CUSHION, index) = (float4)(now, 0, snapshot == TS_SAVE ? now : cushion.z, cushion.w);
    if (snapshot == TS_SAVE)
        OF_POINT(all, TS_POINT_SAVED_EASE, index) = OF_POINT(all, TS_POINT_EASE, index);
    if (snapshot == TS_RESTORE)
        OF_POINT(all, TS_POINT_EASE, index) = OF_POINT(all, TS_POINT_SAVED_EASE, index);
    OF_POINT(all, TS_POINT_GIVEN, index) = OF_POINT(all, TS_POINT_SUMS, index) = 0;
}

/* Notes what is still needed of the list before, and empties it. */
INLINE void retire_list(const Surfaces *all) {
    global ts_contact_counters *counters = all->counters;
    counters->resumed = counters->paused;
    counters->outgoing = min(counters->pairs, all->counts.capacity);
    counters->most_pairs = max(counters->most_pairs, counters->pairs);
    counters->overflows += ts_extension_overflowed(counters, all->counts);
    counters->pairs = counters->carried = counters->hashed = counters->renewed =
        counters->queued[ts_extension_phases(all->counts.tiers) - 1] = 0;
}

INLINE void foresee_afresh(const Surfaces *all, const Extension *with, uint index) {
    global const ts_owner *owner = owner_of(all, index);
    const View view = view_of(all, owner);
    const float4 moved = OF_POINT(all, TS_POINT_MOVED, index);
    const long3 near =
        place_of(&view, owner, all->points + index, all->points[index].vertex, (uint)moved.w ^ view.world->side, false)
            .position;
    foresee_point(all, index, convert_float3(near) * finest_length(&view) + vload3(0, owner->origin), 0, with->spheres,
                  with->sweeps);
    OF_POINT(all, TS_POINT_AIM, index).w = 0;
    all->reach[index] =
        all->reach[index] < 0 ? -INFINITY : max(length3(OF_POINT(all, TS_POINT_AIM, index).xyz), length3(moved.xyz));
}

/* Begins a list, and predicts each point's path. `occasion` is a TS_LIST_. */
kernel void foresee_paths(CONTACT_PARAMETERS, EXTENSION_PARAMETERS, global uint *anchor_slots, uint occasion) {
    const Surfaces all = SURFACES;
    const Extension with = EXTENSION;
    const uint index = get_global_id(0);
    if (is_needless(&all, occasion))
        return;
    if (occasion == TS_LIST_AT_START)
        empty_words((global uint *)counters, ts_report_words(counts));
    else if (index == 0)
        retire_list(&all);
    end_pause(&all);
    empty_words(anchor_slots, anchor_slot_count(&all));
    empty_words(slots, 2 * counts.capacity);
    for (uint box = ts_bvh_tier_start(counts.faces, 2) + index; box < ts_bvh_tier_start(counts.faces, counts.tiers + 1);
         box += get_global_size(0))
        nodes[box] = NO_BOX;
    if (index >= counts.points)
        return;
    if (occasion == TS_LIST_AT_START)
        begin_point(&all, index);
    if (occasion <= TS_LIST_AFTER_INSPECTION) {
        note_gist(&all, index);
        watch_point(&all, index, (ts_pass){.kind = TS_PASS_PLACE});
    }
    foresee_afresh(&all, &with, index);
}

/* After the BVH was built. An inner node's `ranges` are its leaves. */
kernel void find_sole_owners(CONTACT_PARAMETERS, global const Box *nodes, global const ts_face *faces,
                             global const uint2 *ranges, global uint *sole_owners, uint boxes) {
    const uint index = get_global_id(0);
    if (index >= boxes)
        return;
    uint tier = 0;
    while (index >= ts_bvh_tier_start(counts.faces, tier + 1))
        tier++;
    const uint run = index - ts_bvh_tier_start(counts.faces, tier);
    const uint2 range =
        index < counts.faces ? ranges[index] : min((uint2)(run, run + 1) << TS_BVH_FAN_BITS * tier, counts.faces);
    uint sole = TS_NO_INDEX;
    /* From both ends inwards, since two owners then show soonest. A long run is not worth a lone work-item's time. */
    for (uint i = 0; i < range.y - range.x && range.y - range.x <= LONGEST_SOLE_RUN; i++) {
        const uint leaf = i & 1 ? range.y - 1 - i / 2 : range.x + i / 2;
        const uint owner = faces[as_uint(nodes[counts.faces + leaf].lower.w) - TS_BVH_LEAF].owner >> TS_OWNER_SHIFT;
        sole = i == 0 || owner == sole ? owner : TS_NO_INDEX;
        if (sole == TS_NO_INDEX)
            break;
    }
    sole_owners[index] = sole;
}

/* Reports the points' work and tangles, and saves the anchors. */
kernel void end_interval(CONTACT_PARAMETERS, global const ts_anchor *saved, uint saved_count,
                         global ts_anchor *carried) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (is_held_up(&all))
        return;
    save_anchors(&all, saved, saved_count, carried);
    if (index >= counts.points)
        return;
    const uint world = owner_of(&all, index)->world;
    add_wide(news_of(&all, world)->work, OF_POINT(&all, TS_POINT_GIVEN, index).w * contact_worlds[world].per_work);
    if (OF_POINT(&all, TS_POINT_EASE, index).w == 0)
        atomic_inc(&news_of(&all, world)->tangled);
}

/* After the host's verdicts: puts back the points of the worlds that are redone, and saves the anchors anew. */
kernel void amend_interval(CONTACT_PARAMETERS, global const ts_anchor *saved, uint saved_count,
                           global ts_anchor *carried) {
    const Surfaces all = SURFACES;
    save_anchors(&all, saved, saved_count, carried);
    if (get_global_id(0) < counts.points)
        begin_point(&all, get_global_id(0));
}
