/* Finds the pairs that could touch while every point keeps within its margin of a straight path, and carries the
 * anchors of friction from one list of pairs to the next. */
#include "contact_walk.h"

#define MOST_SWEEP 8.0f /* margins: how far a path may take a point from its world's centre of mass */
#define ROUNDING 1e-6f  /* of a coordinate, after a few operations */
#define MEETINGS_A_ROUND 2

/* Foresees each point's path, and gives the tree a sphere round it, in the frame that moves with the world. */
kernel void foresee_paths(CONTACT_PARAMETERS, global float4 *spheres) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index >= counts.points)
        return;
    const ts_point point = points[index];
    global const ts_owner *owner = owners + point.owner;
    global const ts_contact_world *world = contact_worlds + owner->world;
    const View view = view_of(&all, owner);
    const uint side = (uint)OF_POINT(&all, TS_POINT_MOVED, index).w;
    const long3 near = place_of(&view, owner, &point, side ^ view.world->side, false).position;
    float3 position = convert_float3(near) * finest_length(&view) + vload3(0, owner->origin) +
                      between(word_at(owner, near), OF_POINT(&all, TS_POINT_WORD, index), world->word_length);

    float3 aim = OF_POINT(&all, TS_POINT_AIM, index).xyz, moved = OF_POINT(&all, TS_POINT_MOVED, index).xyz;
    float3 common = vload3(0, world->drift), own = aim - common;
    float steps = (float)counts.horizon;
    own *= min(1.0f, MOST_SWEEP * TS_MARGIN * point.spacing / (steps * length3(own) + 1e-30f));
    float3 drift = common + own;
    float margin =
        TS_MARGIN * point.spacing + max(length3(aim - drift), inner3(moved, moved) > 0 ? length3(moved - drift) : 0);
    OF_POINT(&all, TS_POINT_AIM, index).w = 0;
    OF_POINT(&all, TS_POINT_DRIFT, index) = (float4)(drift, margin);
    OF_POINT(&all, TS_POINT_STRAYED, index) = 0;
    reach[index] = reach[index] < 0 ? -INFINITY : max(length3(aim), length3(moved));
    float thickness = owner->flags & TS_OWNER_COLLIDER ? world->thickest : owner->thickness;
    spheres[index] = (float4)(times_plus3(own, steps / 2, position), length3(own) * (steps / 2 + 1) + margin +
                                                                         SAFE_REACH / 2 * thickness + owner->radius +
                                                                         ROUNDING * inner3(fabs(position), (float3)1));
}

/* Appends anchored pairs: those of the worlds that are moving on, or else those of the others. */
kernel void list_anchors(CONTACT_PARAMETERS, global const ts_pair *from, uint count, global ts_pair *into,
                         uint of_moving) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index >= count || from[index].thickness >= 0)
        return;
    global const ts_world_record *world = worlds + owner_of(&all, from[index].points[3])->world;
    if ((world->steps > 0 && world->snapshot != TS_RESTORE) == of_moving)
        into[atomic_inc(&counters->listed)] = from[index];
}

INLINE uint first_slot(uint4 points) {
    uint mixed = (points.x * 2654435769U + points.y * 2246822519U) ^ (points.z * 3266489917U + points.w * 668265263U);
    return mixed ^ mixed >> 15;
}

/* A slot holds 1 + the index of an anchor, or 0. */
kernel void index_anchors(CONTACT_PARAMETERS, global const ts_pair *anchors, global uint *slots, uint mask) {
    const uint index = get_global_id(0);
    if (index >= counters->listed)
        return;
    for (uint slot = first_slot(vload4(0, anchors[index].points)); atomic_cmpxchg(slots + (slot & mask), 0, index + 1);)
        slot++;
}

typedef struct {
    global const ts_pair *pairs;
    global const uint *slots;
    uint mask;
} Anchors;

INLINE void inherit_anchor(const Anchors *anchors, uint4 points, ts_pair *pair) {
    for (uint slot = first_slot(points), entry; anchors->mask && (entry = anchors->slots[slot & anchors->mask]);
         slot++) {
        global const ts_pair *old = anchors->pairs + entry - 1;
        if (!all(vload4(0, old->points) == points))
            continue;
        pair->thickness = -pair->thickness;
        pair->wake = 0;
        UNROLLED for (uint axis = 0; axis < 3; axis++) pair->slip[axis] = old->slip[axis];
        return;
    }
}

/* Four points on their paths. Whatever stays apart along one direction at both ends of them does so all the way. */
typedef struct {
    float3 now[4], last[4];
    float slack; /* m: for their margins, and for one step more */
} Paths;

INLINE Paths paths_of(const Surfaces *all, bool are_edges, uint4 points, float word_length) {
    Paths paths;
    const uint point[4] = {points.x, points.y, points.z, points.w};
    float4 drift[4];
    float fastest = 0;
    load_corners(all, points, word_length, paths.now);
    UNROLLED for (uint i = 0; i < 4; i++) {
        drift[i] = OF_POINT(all, TS_POINT_DRIFT, point[i]);
        float3 relative = drift[i].xyz - drift[0].xyz;
        paths.last[i] = times_plus3(relative, (float)all->counts.horizon, paths.now[i]);
        fastest = max(fastest, inner3(relative, relative));
    }
    paths.slack = 2 * sqrt(fastest) + max(drift[0].w, are_edges ? drift[1].w : 0) +
                  max(max(drift[2].w, drift[3].w), are_edges ? 0 : drift[1].w);
    return paths;
}

INLINE float lead_along(bool are_edges, const float3 *corners, float3 direction) {
    float second = inner3(corners[1], direction),
          rest = max(inner3(corners[2], direction), inner3(corners[3], direction));
    return are_edges ? min(second, 0.0f) - rest : -max(second, rest);
}

INLINE void consider(const Surfaces *all, const Anchors *anchors, bool are_edges, uint4 points, ts_pair pair,
                     bool is_self) {
    const Paths paths = paths_of(all, are_edges, points, pair.word_length);
    const float3 apart = nearest_of(are_edges, paths.now).apart;
    const float distance = length3(apart);
    const float3 direction = apart * (1 / (distance + 1e-30f));
    const float least = min(lead_along(are_edges, paths.now, direction), lead_along(are_edges, paths.last, direction)) -
                        paths.slack - pair.radius;
    if (is_self && least <= SAFE_REACH * pair.thickness)
        pair.thickness = thinned(all, are_edges, points, pair.thickness);
    if (least > SAFE_REACH * pair.thickness || pair.thickness == 0)
        return;
    points.x |= are_edges ? TS_EDGE_PAIR : 0;
    vstore4(points, 0, pair.points);
    pair.wake = distance - pair.radius - SAFE_REACH * pair.thickness;
    inherit_anchor(anchors, points, &pair);
    uint index = atomic_inc(&all->counters->pairs);
    if (index < all->counts.capacity)
        all->pairs[index] = pair;
}

INLINE void consider_features(const Surfaces *all, Anchors anchors, bool is_start, uint4 face, uint4 other_face,
                              uint which) {
    global const ts_owner *owner = all->owners + (face.w >> TS_OWNER_SHIFT),
                          *other = all->owners + (other_face.w >> TS_OWNER_SHIFT);
    global const ts_contact_world *world = all->worlds + owner->world;
    const ts_pair pair = {.thickness = thickness_between(owner, other),
                          .radius = other->radius,
                          .friction = other->flags & TS_OWNER_COLLIDER ? other->friction
                                                                       : sqrt(owner->friction * other->friction),
                          .word_length = world->word_length};
    uint4 ends;
    feature_points(face, other_face, which, &ends);
    anchors.mask = is_start && world->inspection == TS_INSPECT_START ? 0 : anchors.mask;
    consider(all, &anchors, which >= 6, ends, pair, owner == other);
}

/* Each pair of features that two faces answer for, and that shares no point. */
#define EACH_FEATURE_PAIR(which, walk)                                                                                 \
    for (uint left = feature_pairs((walk).face, (walk).other), which; left; left &= left - 1)                          \
        if (are_distinct((walk).face, (walk).other, which = 31 - clz(left & -left)))

INLINE bool are_distinct(uint4 face, uint4 other, uint which) {
    uint4 ends;
    return feature_points(face, other, which, &ends);
}

kernel void find_pairs(CONTACT_PARAMETERS, FACE_PARAMETERS, global const ts_pair *carried, global const uint *slots,
                       uint mask, uint is_start) {
    const Surfaces all = SURFACES;
    const Anchors anchors = {carried, slots, mask};
    Walk walk;
    bool is_walking = begin_walk(&all, nodes, faces, &walk);
    if (is_walking) {
        const uint world = walk.owner->world;
        is_walking = worlds[world].steps > 0 && !((results[2 * world] | results[2 * world + 1]) & ~TS_HALT_PAUSE);
    }
#ifdef ON_GPU
    /* Two faces answer for anything from 0 to 15 pairs, so a work-group queues them and shares them out evenly. */
    local uint4 met[MEETINGS_A_ROUND * TS_GROUP][2];
    local ushort queue[MEETINGS_A_ROUND * TS_GROUP * FEATURE_PAIRS];
    local uint queued, walkers;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            queued = walkers = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        ROLLED for (uint slot = get_local_id(0); slot < MEETINGS_A_ROUND * TS_GROUP && is_walking &&
                                                 (is_walking = walk_on(&all, nodes, faces, &walk));
                    slot += TS_GROUP) {
            met[slot][0] = walk.face;
            met[slot][1] = walk.other;
            EACH_FEATURE_PAIR(which, walk) queue[atomic_inc(&queued)] = slot << 4 | which;
        }
        if (is_walking)
            atomic_inc(&walkers);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = get_local_id(0); i < queued; i += get_local_size(0))
            consider_features(&all, anchors, is_start, met[queue[i] >> 4][0], met[queue[i] >> 4][1], queue[i] & 15);
    } while (walkers);
#else
    while (is_walking && walk_on(&all, nodes, faces, &walk))
        EACH_FEATURE_PAIR(which, walk) consider_features(&all, anchors, is_start, walk.face, walk.other, which);
#endif
}

/* Saves or restores what eases each point, and empties what it was given. */
kernel void begin_points(CONTACT_PARAMETERS) {
    const Surfaces all = SURFACES;
    const uint index = get_global_id(0);
    if (index >= counts.points)
        return;
    const uint snapshot = worlds[owner_of(&all, index)->world].snapshot;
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

kernel void end_pause(CONTACT_PARAMETERS) {
    if (get_global_id(0) == 0)
        counters->paused = counters->spent = counters->pairs = counters->listed = 0;
    if (get_global_id(0) < 2 * counts.worlds)
        results[get_global_id(0)] &= ~TS_HALT_PAUSE;
}
