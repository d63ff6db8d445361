/* Culling: a pair of features is listed only if it could touch while every point stays within its margin of its
 * predicted straight path. */
#include "kernels/collision/known.h"
#include "kernels/collision/walk.h"

/* The array with the points where their predicted paths have them now. */
INLINE uint planned_array(bool extends) {
    return extends ? TS_POINT_PLANNED : TS_POINT_WORD;
}

INLINE float periods_left(const Surfaces *all, uint point, bool extends) {
    return (float)all->counts.horizon - (extends ? OF_POINT(all, TS_POINT_STRAYED, point).w : 0);
}

/* Four points now and at the end of their predicted paths. The paths are straight, so an axis that separates two
 * features at both ends separates them all the way. */
typedef struct {
    float3 now[4], last[4];
    float4 thicknesses;
    float slack; /* m: for their margins, and for one period more */
} Paths;

INLINE Paths paths_of(const Surfaces *all, bool are_edges, uint4 points, float word_length, bool extends) {
    Paths paths;
    const float periods = periods_left(all, points.x, extends);
    const uint point[4] = {points.x, points.y, points.z, points.w};
    float4 drift[4];
    float fastest = 0;
    paths.thicknesses = load_corners(all, planned_array(extends), points, word_length, paths.now);
    UNROLLED for (uint i = 0; i < 4; i++) {
        drift[i] = OF_POINT(all, TS_POINT_DRIFT, point[i]);
        float3 relative = drift[i].xyz - drift[0].xyz;
        paths.last[i] = times_plus3(relative, periods, paths.now[i]);
        fastest = max(fastest, inner3(relative, relative));
    }
    paths.slack = 2 * sqrt(fastest) + max(drift[0].w, are_edges ? drift[1].w : 0) +
                  max(max(drift[2].w, drift[3].w), are_edges ? 0 : drift[1].w);
    return paths;
}

/* The entry for what two owners give each other. Pairs are spread over lanes, or all would queue at one address. */
INLINE uint find_meeting(const Surfaces *all, uint first, uint second, uint lane) {
    const uint later = max(first, second) - all->worlds[all->owners[first].world].first_owner;
    const uint key = 1 + lane + all->counts.lanes * (later + all->counts.most_owners * min(first, second));
    for (uint tried = 0; tried < all->counts.meetings; tried++) {
        const uint place = ((key * 2654435769U >> 8) + tried) & (all->counts.meetings - 1);
        global uint *slot = &meetings_of(all)[place].key;
        const uint seen = racy_word(slot, 0), holder = seen ? seen : atomic_cmpxchg(slot, 0, key);
        if (holder == 0 || holder == key)
            return place | (first < second ? 0 : TS_REVERSED);
    }
    atomic_or(&all->counters->crowded, TS_CROWDED_MEETINGS);
    return TS_NO_INDEX;
}

INLINE void consider(const Surfaces *all, const Known *known, bool are_edges, uint4 points, ts_contact_pair pair,
                     bool is_self) {
    const Paths paths = paths_of(all, are_edges, points, pair.word_length, known->extends);
    const float3 apart = nearest_of(are_edges, paths.now).apart;
    const float distance = length3(apart);
    const float3 direction = apart * (1 / (distance + 1e-30f));
    const float least = min(lead_along(are_edges, paths.now, direction), lead_along(are_edges, paths.last, direction)) -
                        paths.slack - pair.radius;
    const float bound = thickness_bound(are_edges, paths.thicknesses, pair.thickness);
    if (is_self && least <= bound + SAFE_REACH * pair.thickness) {
        pair.most = half_rest_distance(all, are_edges, points, pair.thickness);
        pair.thickness = min(pair.thickness, pair.most);
    }
    const float reach = min(bound, pair.most) + SAFE_REACH * pair.thickness;
    if (least > reach || pair.thickness == 0)
        return;
    const uint4 marked = points | (uint4)(are_edges ? TS_EDGE_PAIR : 0, 0, 0, 0);
    const uint old = look_up(all, known, marked);
    if (old && known->extends)
        return;
    const uint index = atomic_inc(&all->counters->pairs);
    if (index >= all->counts.capacity)
        return;
    pair.meeting = is_self ? TS_NO_INDEX
                           : find_meeting(all, all->points[points.x].owner, all->points[points.w].owner,
                                          index & (all->counts.lanes - 1));
    listed_points(all)[index] = marked;
    wakes_of(all)[index] = old || known->extends ? 0 : distance - pair.radius - reach;
    if (old) {
        pair.thickness = -pair.thickness;
        vstore3(vload3(0, known->anchors[old - 1].slip), 0, pair.slip);
    }
    all->pairs[index] = pair;
}

INLINE void consider_features(const Surfaces *all, Known known, bool is_start, uint4 face, uint4 other_face,
                              uint which) {
    global const ts_owner *owner = all->owners + (face.w >> TS_OWNER_SHIFT),
                          *other = all->owners + (other_face.w >> TS_OWNER_SHIFT);
    global const ts_contact_world *world = all->worlds + owner->world;
    uint4 ends;
    feature_points(face, other_face, which, &ends);
    const ts_contact_pair pair = {
        .thickness = thickness_between(owner, other),
        .radius = other->radius,
        .friction = other->flags & TS_OWNER_COLLIDER ? other->friction : sqrt(owner->friction * other->friction),
        .word_length = world->word_length,
        .most = is_bare(owner, other) ? thickness_bound(which >= 6, rest_thicknesses(all, ends), 0) : MAXFLOAT,
        .world = owner->world,
        .may_dent = owner->flags & TS_OWNER_CLOTH && other->flags & TS_OWNER_DEFORMS};
    known.slot_count = is_start && world->inspection == TS_INSPECT_START ? 0 : known.slot_count;
    consider(all, &known, which >= 6, ends, pair, owner == other);
}

INLINE bool share_a_point(uint4 face, uint4 other) {
    const uint3 first = face.xyz;
    return any(first == other.xyz | first == other.yzx | first == other.zxy);
}

/* The same separating-axis test for two whole faces, along the line between their centres. It rejects most face pairs
 * before their features are tested. */
INLINE bool stay_apart(const Surfaces *all, const Encounter *met, bool extends) {
    if (share_a_point(met->face, met->other))
        return false;
    const float word_length = all->worlds[met->owner->world].word_length,
                steps = periods_left(all, met->face.x, extends);
    const float4 origin = OF_POINT(all, planned_array(extends), met->face.x),
                 common = OF_POINT(all, TS_POINT_DRIFT, met->face.x);
    float3 now[6], motion[6], direction = 0;
    float margins[2] = {0, 0}, thickest[2] = {0, 0}, fastest = 0;
    UNROLLED for (uint i = 0; i < 6; i++) {
        const uint point = corner_of(i < 3 ? met->face : met->other, i % 3);
        const float4 drift = OF_POINT(all, TS_POINT_DRIFT, point);
        const float4 word = OF_POINT(all, planned_array(extends), point);
        now[i] = offset_between(origin, word, word_length);
        thickest[i / 3] = max(thickest[i / 3], word.w);
        motion[i] = drift.xyz - common.xyz;
        direction += i < 3 ? -now[i] : now[i];
        margins[i / 3] = max(margins[i / 3], drift.w);
        fastest = max(fastest, inner3(motion[i], motion[i]));
    }
    float2 front = -INFINITY, back = INFINITY; /* of the first face and of the second, now and at the horizon */
    UNROLLED for (uint i = 0; i < 6; i++) {
        const float along = inner3(now[i], direction);
        const float2 both = (float2)(along, fma(inner3(motion[i], direction), steps, along));
        if (i < 3)
            front = max(front, both);
        else
            back = min(back, both);
    }
    const float needed = 2 * sqrt(fastest) + margins[0] + margins[1] + met->other_owner->radius +
                         (thickest[0] + thickest[1]) * (met->other_owner->flags & TS_OWNER_COLLIDER ? 1 : 0.5f) +
                         (SAFE_REACH + 1.0f / 256) * thickness_between(met->owner, met->other_owner);
    return min(back.x - front.x, back.y - front.y) > needed * length3(direction);
}

/* A bit for each pair of their features that must be considered. */
INLINE uint candidates_of(const Surfaces *all, const Encounter *met, bool extends) {
    const uint pairs = distinct_feature_pairs(met->face, met->other) & pairs_between(met->owner, met->other_owner);
    return pairs && !stay_apart(all, met, extends) ? pairs : 0;
}
