/* Depenetration: finds surfaces that cross, or are so close that contact would throw them apart, and sets how contact
 * is phased in for them.
 *
 * Where faces cross or all but touch and one has an inside, their points get a separating direction (a "way"): contact
 * sees them offset along it, and the offset fades, which eases the true surfaces apart. Offsets grow in rounds until
 * nothing crosses. Points that are still too close get only a share of their thickness, which grows. Points of faces
 * that still cross are tangled, and get none. */
#include "kernels/collision/walk.h"

#define TOUCHING 0.125f    /* of the thickness */
#define OFFSET 0.35f       /* of the thickness, for each side: together they must leave the surfaces in contact */
#define FIRST_STRIDE 0.02f /* of a point's spacing: what the first round adds to its offset */
#define STRIDE_GROWTH 0.1f /* of the offset, in each further round */
#define DEEPEST_SOLID 2.0f /* spacings. A solid's surface would fold over itself beyond that */
#define DEEPEST_CLOTH 8.0f
#define WAY_UNITS 1024

INLINE global uint *found_at(const Surfaces *all, uint point) {
    return (global uint *)&OF_POINT(all, TS_POINT_FOUND, point);
}

/* Whether the edge from corner 0 to `end` passes through the triangle of the other corners. */
INLINE bool pierces(const float3 *corner, float3 end) {
    float3 normal = cross3(corner[2] - corner[1], corner[3] - corner[1]);
    float before = -inner3(normal, corner[1]), after = inner3(normal, end - corner[1]);
    float noise = 1e-5f * length3(normal) * (length3(end) + length3(corner[1]));
    if ((before < 0) == (after < 0) || min(fabs(before), fabs(after)) <= noise)
        return false;
    float3 turns = (float3)(inner3(end, cross3(corner[1], corner[2])), inner3(end, cross3(corner[2], corner[3])),
                            inner3(end, cross3(corner[3], corner[1])));
    return all(turns >= 0) || all(turns <= 0);
}

INLINE bool any_side_pierces(const Surfaces *all, uint4 face, uint4 other, float word_length) {
    ROLLED for (uint side = 0; side < 3; side++) {
        uint from = corner_of(face, side), to = corner_of(face, side + 1);
        if (any(other.xyz == from) || any(other.xyz == to))
            continue;
        float3 corners[4];
        load_corners(all, TS_POINT_WORD, (uint4)(from, other.xyz), word_length, corners);
        if (pierces(corners,
                    offset_between(OF_POINT(all, TS_POINT_WORD, from), OF_POINT(all, TS_POINT_WORD, to), word_length)))
            return true;
    }
    return false;
}

/* The unit normal that points out of the owner. An open collider has no inside, so its normals are taken to point
 * against gravity. */
INLINE float3 outward(const Surfaces *all, global const ts_owner *owner, uint4 face, float word_length) {
    float3 corners[4];
    load_corners(all, TS_POINT_WORD, face.xyzz, word_length, corners);
    float3 normal = cross3(corners[1], corners[2]);
    float facing = owner->facing;
    if (facing == 0 && owner->flags & TS_OWNER_COLLIDER)
        facing = inner3(normal, vload3(0, all->view.world[owner->world].gravity)) > 0 ? -1 : 1;
    return normal * (facing / (length3(normal) + 1e-30f));
}

INLINE void add_way(const Surfaces *all, uint4 face, float3 way) {
    uint3 units = as_uint3(convert_int3(way * WAY_UNITS));
    ROLLED for (uint corner = 0; corner < 3; corner++) {
        global uint *found = found_at(all, corner_of(face, corner));
        atomic_add(found, units.x);
        atomic_add(found + 1, units.y);
        atomic_add(found + 2, units.z);
    }
}

/* Stores 1 - share, so that a zeroed array means the full thickness. */
INLINE void limit_share(const Surfaces *all, uint point, float share, uint owner, uint other) {
    atomic_max(found_at(all, point), as_uint(share < TOUCHING ? 1 : 1 - share));
    if (share < TOUCHING)
        atomic_max(found_at(all, point) + 1, 1 + (all->points[point].owner == owner ? other : owner));
}

/* Each corner catches up with the one that has gone farthest, and turns its way, so that a round reaches a ring
 * further. */
INLINE void add_crossing(const Surfaces *all, uint4 face, float3 way) {
    float farthest = 0;
    float3 lead = 0;
    ROLLED for (uint i = 0; i < 3; i++) {
        const float3 offset = OF_POINT(all, TS_POINT_EASE, corner_of(face, i)).xyz;
        lead = length3(offset) > farthest ? offset : lead;
        farthest = max(farthest, length3(offset));
    }
    add_way(all, face, inner3(way, way) > 0 ? times_plus3(lead, 1 / (farthest + 1e-30f), way) : way);
    ROLLED for (uint i = 0; i < 3; i++) atomic_max(found_at(all, corner_of(face, i)) + 3, as_uint(farthest));
}

/* Returns whether any of the faces' features all but touch. In the last stage, those that are too close limit their
 * shares.
 */
INLINE bool inspect_features(const Surfaces *all, const Encounter *met, uint pairs, float word_length, uint task) {
    const uint owner = met->face.w >> TS_OWNER_SHIFT, other = met->other.w >> TS_OWNER_SHIFT;
    bool touch = false;
    EACH_BIT(which, pairs & pairs_between(met->owner, met->other_owner)) {
        uint4 ends;
        if (!feature_points(met->face, met->other, which, &ends))
            continue;
        float3 corners[4];
        load_corners(all, TS_POINT_WORD, ends, word_length, corners);
        const float radius = met->other_owner->radius,
                    clearance = length3(nearest_of(which >= 6, corners).apart) - radius;
        float thickness = thickness_bound(which >= 6, rest_thicknesses(all, ends), 0);
        if (owner == other && clearance < thickness)
            thickness = min(thickness, half_rest_distance(all, which >= 6, ends, met->owner->thickness));
        if (clearance >= thickness || thickness == 0)
            continue;
        touch |= clearance < (task == TS_FIND_WAYS ? 2 : 1) * TOUCHING * thickness;
        /* A primitive has room below its surface, so a body that lies on it is not tangled. */
        const bool lies_on = clearance > -min(0.25f * radius, 2 * TOUCHING * thickness) && radius > 0;
        ROLLED for (uint i = 0; task == TS_FIND_SHARES && i < 4; i++) limit_share(
            all, i < 3 ? corner_of(ends, i) : ends.w, max(clearance / thickness, lies_on ? TOUCHING : 0), owner, other);
    }
    return touch;
}

kernel void inspect_faces(CONTACT_PARAMETERS, FACE_PARAMETERS, uint task) {
    const Surfaces all = SURFACES;
    Walk walk;
    Encounter met;
    if (!begin_walk(&all, nodes, faces, get_global_id(0), &walk))
        return;
    global const ts_contact_world *world = contact_worlds + walk.world;
    if (task == TS_FIND_SHARES ? world->inspection == TS_INSPECT_NOTHING : world->inspection != TS_INSPECT_START)
        return;
    while (walk_on(&all, FACE_ARGUMENTS, &walk, &met)) {
        const uint owner = met.face.w >> TS_OWNER_SHIFT, other = met.other.w >> TS_OWNER_SHIFT;
        if (task != TS_FIND_SHARES && owner == other)
            continue;
        const bool cross = any_side_pierces(&all, met.face, met.other, world->word_length) ||
                           any_side_pierces(&all, met.other, met.face, world->word_length);
        const bool touch = inspect_features(
            &all, &met, task != TS_FIND_SHARES ? (1 << FEATURE_PAIRS) - 1 : feature_pairs(met.face, met.other),
            world->word_length, task);
        ROLLED for (uint i = 0; task == TS_FIND_SHARES && cross && i < 6; i++)
            limit_share(&all, corner_of(i < 3 ? met.face : met.other, i % 3), 0, owner, other);
        if (task == TS_FIND_SHARES || !(cross || touch))
            continue;
        const float3 way = outward(&all, met.other_owner, met.other, world->word_length) -
                           outward(&all, met.owner, met.face, world->word_length);
        add_crossing(&all, met.face, way);
        add_crossing(&all, met.other, -way);
    }
}

/* From a point to the nearest closed surface of another owner within `range`, if it lies behind that; else 0. Of two
 * faces that are as near, the one that it is squarely behind or before decides. Two solids each go half of the way. */
INLINE float3 way_out(const Surfaces *all, FACE_PARAMETERS, uint index, float4 sphere, float range) {
    global const ts_owner *owner = owner_of(all, index);
    global const ts_contact_world *world = all->worlds + owner->world;
    Walk walk = {.box = {sphere - (sphere.w + range), sphere + (sphere.w + range)},
                 .node = world->root,
                 .skipped = (uint)(owner - all->owners)};
    float3 way = 0;
    uint best = TS_NO_INDEX;
    while (walk.node != TS_BVH_END) {
        const uint met = visit_node(FACE_ARGUMENTS, &walk);
        if (met == TS_BVH_END)
            continue;
        const uint4 face = ((global const uint4 *)faces)[met];
        global const ts_owner *other = all->owners + (face.w >> TS_OWNER_SHIFT);
        if (other->facing == 0 || !may_meet(owner, other) || are_attached(owner, other))
            continue;
        float3 corners[4];
        load_corners(all, TS_POINT_WORD, (uint4)(index, face.xyz), world->word_length, corners);
        const float3 apart = nearest_of_triangle(corners).apart;
        const float distance = length3(apart), ahead = inner3(apart, outward(all, other, face, world->word_length));
        const float key = fma(1e-3f, distance - fabs(ahead), distance);
        if (key > range || (key == range && met > best))
            continue;
        range = key;
        best = met;
        way = apart * (ahead >= 0 ? 0 : owner->facing != 0 && !(other->flags & TS_OWNER_COLLIDER) ? -0.5f : -1);
    }
    return way;
}

/* Gives the offset after one more round, and counts the point if that differs. A point that is inside takes the
 * shortest way out, and any other the way of its faces. */
INLINE float3 mended_offset(const Surfaces *all, FACE_PARAMETERS, uint index, float4 sphere, float3 offset, float3 way,
                            float farthest) {
    const uint flags = owner_of(all, index)->flags;
    if (flags & TS_OWNER_COLLIDER || inner3(way, way) == 0)
        return offset;
    const float spacing = all->points[index].spacing, length = length3(offset),
                deepest = (flags & TS_OWNER_CLOTH ? DEEPEST_CLOTH : DEEPEST_SOLID) * spacing;
    const float3 out = way_out(all, FACE_ARGUMENTS, index, sphere, deepest);
    const bool is_inside = inner3(out, out) > 0;
    const float stride =
        FIRST_STRIDE * spacing + (is_inside ? length3(out) : (1 + STRIDE_GROWTH) * max(length, farthest) - length);
    if (length + stride > deepest)
        return offset;
    atomic_inc(&all->counters->crossings);
    way = is_inside ? out : way;
    return times_plus3(way, stride / length3(way), offset);
}

/* Applies what inspect_faces found. After the start only tangled points change, or a contact under load would grow ever
 * thinner. */
kernel void ease_points(CONTACT_PARAMETERS, FACE_PARAMETERS, global const float4 *spheres, uint task) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index >= counts.points)
        return;
    const uint inspection = contact_worlds[owner_of(&all, index)->world].inspection;
    const float4 found = OF_POINT(&all, TS_POINT_FOUND, index);
    const float3 way = convert_float4(as_int4(found)).xyz;
    float4 ease = OF_POINT(&all, TS_POINT_EASE, index);
    if (task == TS_FIND_SHARES) {
        if (inspection == TS_INSPECT_START || (inspection != TS_INSPECT_NOTHING && ease.w == 0) ||
            (inspection == TS_INSPECT_FAILURE && found.x == 1)) {
            ease.w = 1 - found.x;
            OF_POINT(&all, TS_POINT_CUSHION, index).x = 0;
        }
    } else if (inspection == TS_INSPECT_START) {
        ease.w = 1;
        ease.xyz = task == TS_FIND_NOTHING ? (float3)0
                   : task == TS_FIND_CROSSINGS
                       ? mended_offset(&all, FACE_ARGUMENTS, index, spheres[index], ease.xyz, way, found.w)
                       : times_plus3(way, OFFSET * fabs(points[index].thickness) / max(length3(way), WAY_UNITS / 4.0f),
                                     ease.xyz);
    }
    OF_POINT(&all, TS_POINT_EASE, index) = ease;
    if (task != TS_FIND_SHARES)
        OF_POINT(&all, TS_POINT_FOUND, index) = 0;
}
