/* What comes before and after the broad phase: predicting the points' paths, and carrying friction anchors from one
 * list of pairs to the next. */
#include "kernels/collision/paths.h"

#define LONGEST_SOLE_RUN 512

INLINE void empty_slots(global uint *slots, uint count) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        slots[i] = 0;
}

/* Begins a list, and predicts each point's path. Empties so many slots of the anchors' table and of the list's. */
kernel void foresee_paths(CONTACT_PARAMETERS, global float4 *spheres, global float4 *sweeps, global uint *anchor_slots,
                          uint anchor_slot_count, global uint *slots, uint slot_count) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    end_pause(&all);
    if (index == 0)
        counters->pairs = counters->listed = counters->hashed = counters->renewed =
            counters->queued[ts_extension_phases(counts.tiers) - 1] = 0;
    empty_slots(anchor_slots, anchor_slot_count);
    empty_slots(slots, slot_count);
    if (index >= counts.points)
        return;
    const ts_point point = points[index];
    global const ts_owner *owner = owners + point.owner;
    const View view = view_of(&all, owner);
    const float4 moved = OF_POINT(&all, TS_POINT_MOVED, index);
    const long3 near = place_of(&view, owner, &point, (uint)moved.w ^ view.world->side, false).position;
    foresee_point(&all, index, convert_float3(near) * finest_length(&view) + vload3(0, owner->origin), 0, spheres,
                  sweeps);
    OF_POINT(&all, TS_POINT_AIM, index).w = 0;
    reach[index] =
        reach[index] < 0 ? -INFINITY : max(length3(OF_POINT(&all, TS_POINT_AIM, index).xyz), length3(moved.xyz));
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

/* The compact array spares most pairs a look. */
INLINE bool is_anchored(const Surfaces *all, uint pair) {
    return wakes_of(all)[pair] == 0 && all->pairs[pair].thickness < 0;
}

INLINE ts_anchor anchor_of(const Surfaces *all, uint pair) {
    ts_anchor anchor = {.padding = 0};
    vstore4(listed_points(all)[pair], 0, anchor.points);
    vstore3(vload3(0, all->pairs[pair].slip), 0, anchor.slip);
    return anchor;
}

/* Returns its place, which is beyond the room if it found none. */
INLINE uint list_anchor(const Surfaces *all, ts_anchor anchor, global ts_anchor *list) {
    const uint place = atomic_inc(&all->counters->listed);
    if (place < all->counts.touches)
        list[place] = anchor;
    return place;
}

INLINE bool moves_on(const Surfaces *all, uint point) {
    global const ts_world_record *world = all->view.world + owner_of(all, point)->world;
    return world->steps > 0 && world->snapshot != TS_RESTORE;
}

/* The anchors that the next interval starts with: the list's for the worlds that move on, and the saved ones for the
 * others. */
kernel void list_anchors(CONTACT_PARAMETERS, uint pair_count, global const ts_anchor *saved, uint saved_count,
                         global ts_anchor *carried) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index < pair_count && is_anchored(&all, index) && moves_on(&all, listed_points(&all)[index].w))
        list_anchor(&all, anchor_of(&all, index), carried);
    if (index < saved_count && !moves_on(&all, saved[index].points[3]))
        list_anchor(&all, saved[index], carried);
}

/* Hashes `count` saved anchors. Or else hashes those of `count` pairs, and copies them from the list, which the next
 * overwrites. */
kernel void index_anchors(CONTACT_PARAMETERS, global ts_anchor *anchors, uint count, global uint *slots,
                          uint slot_count, uint are_saved) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index >= count || !(are_saved || is_anchored(&all, index)))
        return;
    const uint place = are_saved ? index : list_anchor(&all, anchor_of(&all, index), anchors);
    if (place < counts.touches)
        hash_pair(points_of_anchor(anchors + place), place, slots, slot_count);
    else
        atomic_or(&counters->crowded, TS_CROWDED_TOUCHES);
}

/* Saves or restores each point's cushion and depenetration state, and zeroes its sums. */
kernel void begin_points(CONTACT_PARAMETERS) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index >= counts.points)
        return;
    const uint snapshot = worlds[owner_of(&all, index)->world].snapshot;
    const float4 cushion = OF_POINT(&all, TS_POINT_CUSHION, index);
    const float now = snapshot == TS_RESTORE ? cushion.z : cushion.x;
    OF_POINT(&all, TS_POINT_CUSHION, index) = (float4)(now, 0, snapshot == TS_SAVE ? now : cushion.z, cushion.w);
    if (snapshot == TS_SAVE)
        OF_POINT(&all, TS_POINT_SAVED_EASE, index) = OF_POINT(&all, TS_POINT_EASE, index);
    if (snapshot == TS_RESTORE)
        OF_POINT(&all, TS_POINT_EASE, index) = OF_POINT(&all, TS_POINT_SAVED_EASE, index);
    OF_POINT(&all, TS_POINT_GIVEN, index) = OF_POINT(&all, TS_POINT_SUMS, index) = 0;
}

kernel void end_points(CONTACT_PARAMETERS) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index == 0)
        counters->listed = 0;
    if (index >= counts.points)
        return;
    const uint world = owner_of(&all, index)->world;
    add_wide(news_of(&all, world)->work, OF_POINT(&all, TS_POINT_GIVEN, index).w * contact_worlds[world].per_work);
    if (OF_POINT(&all, TS_POINT_EASE, index).w == 0)
        atomic_inc(&news_of(&all, world)->tangled);
}
