/* The features of two faces, and how thick the contact between them is. */
#include "contact_nearest.h"

#define FACE_PARAMETERS global const Box *restrict nodes, global const ts_face *restrict faces

enum { FEATURE_PAIRS = 15 }; /* three corners of each face against the other face, and nine pairs of sides */

INLINE bool may_meet(global const ts_owner *body, global const ts_owner *other) {
    if (other->flags & TS_OWNER_COLLIDER)
        return ts_meets_collider(body->flags, body->size, other->flags, other->size);
    return body == other ? body->flags & TS_OWNER_SELF : body->flags & other->flags & TS_OWNER_OTHERS;
}

INLINE bool boxes_meet(Box a, Box b) {
    return a.lower.x <= b.upper.x & a.lower.y <= b.upper.y & a.lower.z <= b.upper.z & b.lower.x <= a.upper.x &
           b.lower.y <= a.upper.y & b.lower.z <= a.upper.z;
}

INLINE uint corner_of(uint4 face, uint corner) {
    return corner == 1 ? face.y : corner == 2 ? face.z : face.x;
}

/* A bit for each pair of features that these two faces answer for. */
INLINE uint feature_pairs(uint4 first, uint4 second) {
    uint sides = first.w / TS_HAS_SIDE, others = second.w / TS_HAS_SIDE & 7;
    return (second.w & TS_HAS_INSIDE ? first.w & 7 : 0) | (first.w & TS_HAS_INSIDE ? (second.w & 7) << 3 : 0) |
           others * ((sides & 1) << 6 | (sides & 2) << 8 | (sides & 4) << 10);
}

/* Returns false if the features share a point. */
INLINE bool feature_points(uint4 first, uint4 second, uint which, uint4 *points) {
    if (which < 6) {
        *points =
            which < 3 ? (uint4)(corner_of(first, which), second.xyz) : (uint4)(corner_of(second, which - 3), first.xyz);
        return points->x != points->y && points->x != points->z && points->x != points->w;
    }
    uint side = which / 3 - 2, other = which % 3;
    *points = (uint4)(corner_of(first, side), corner_of(first, side + 1), corner_of(second, other),
                      corner_of(second, other + 1));
    return points->x != points->z && points->x != points->w && points->y != points->z && points->y != points->w;
}

INLINE float thickness_between(global const ts_owner *body, global const ts_owner *other) {
    return other->flags & TS_OWNER_COLLIDER ? body->thickness : 0.5f * (body->thickness + other->thickness);
}

/* Within one body, features that are near at rest must not push. Those that all but touch at rest get 0: no contact. */
INLINE float thinned(const Surfaces *all, bool are_edges, uint4 points, float thickness) {
    float3 first = vload3(0, all->points[points.x].rest);
    const float3 corners[4] = {(float3)0, vload3(0, all->points[points.y].rest) - first,
                               vload3(0, all->points[points.z].rest) - first,
                               vload3(0, all->points[points.w].rest) - first};
    float half_rest = 0.5f * length3(nearest_of(are_edges, corners).apart);
    return half_rest < thickness / 32 ? 0 : min(thickness, half_rest);
}

/* One face's walk through the tree, to the faces of the leaves after its own. */
typedef struct {
    Box box;
    uint node, index;
    uint4 face, other; /* of the two that have met, `face` is the earlier, and so a body's */
    global const ts_owner *owner, *other_owner;
} Walk;

INLINE uint4 face_at(global const ts_face *faces, uint index) {
    return ((global const uint4 *)faces)[index];
}

/* The nodes that follow a leaf hold just the leaves after it. A collider's face may be huge, and meet thousands: so it
 * does not walk, and where there are colliders a body's face starts from the root. */
INLINE bool begin_walk(const Surfaces *all, global const Box *nodes, global const ts_face *faces, Walk *walk) {
    if (get_global_id(0) >= all->counts.faces)
        return false;
    walk->box = nodes[all->counts.faces + get_global_id(0)];
    walk->index = as_uint(walk->box.lower.w) - TS_TREE_LEAF;
    walk->owner = all->owners + (faces[walk->index].owner >> TS_OWNER_SHIFT);
    const uint root = all->worlds[walk->owner->world].root;
    walk->node = root == TS_TREE_END ? as_uint(walk->box.upper.w) : root;
    return !(walk->owner->flags & TS_OWNER_COLLIDER);
}

INLINE bool walk_on(const Surfaces *all, global const Box *nodes, global const ts_face *faces, Walk *walk) {
    const bool meets_twice = all->worlds[walk->owner->world].root != TS_TREE_END;
    for (;;) {
        uint met;
        WALK_TO_LEAF(nodes, walk->node, met, boxes_meet(box, walk->box));
        if (met == TS_TREE_END)
            return false;
        if (meets_twice && met <= walk->index)
            continue;
        walk->face = face_at(faces, min(met, walk->index));
        walk->other = face_at(faces, max(met, walk->index));
        walk->owner = all->owners + (walk->face.w >> TS_OWNER_SHIFT);
        walk->other_owner = all->owners + (walk->other.w >> TS_OWNER_SHIFT);
        if (may_meet(walk->owner, walk->other_owner))
            return true;
    }
}
