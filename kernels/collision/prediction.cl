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
        counters->pairs = counters->hashed = counters->renewed =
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

/* At the end of an interval. Appends anchored pairs: those of the worlds that are moving on, or else those of the
 * others. */
kernel void list_anchors(CONTACT_PARAMETERS, global const ts_contact_pair *from, uint count,
                         global ts_contact_pair *into, uint of_moving) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index >= count || from[index].thickness >= 0)
        return;
    global const ts_world_record *world = worlds + owner_of(&all, from[index].points[3])->world;
    if ((world->steps > 0 && world->snapshot != TS_RESTORE) == of_moving)
        into[atomic_inc(&counters->listed)] = from[index];
}

/* Hashes the anchored pairs among `count`. Unless they are the saved ones, it copies
 * them to the same places in `carried`, since the new list overwrites them. */
kernel void index_anchors(CONTACT_PARAMETERS, global ts_contact_pair *carried, uint count, global uint *slots,
                          uint mask, uint are_saved) {
    const uint index = get_global_id(0);
    if (index >= count)
        return;
    const ts_contact_pair pair = (are_saved ? carried : pairs)[index];
    if (pair.thickness >= 0)
        return;
    if (!are_saved)
        carried[index] = pair;
    hash_pair(are_saved ? carried : pairs, index, slots, mask);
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
    if (index >= counts.points)
        return;
    const uint world = owner_of(&all, index)->world;
    add_wide(news_of(&all, world)->work, OF_POINT(&all, TS_POINT_GIVEN, index).w * contact_worlds[world].per_work);
    if (OF_POINT(&all, TS_POINT_EASE, index).w == 0)
        atomic_inc(&news_of(&all, world)->tangled);
}
