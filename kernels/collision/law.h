/* The law of contact: what each pair asks for, how the pairs share their points' masses, and what the points get.
 * The sharing is that of Tonge, Benevolenski and Voroshilov 2012, "Mass splitting for jitter-free parallel rigid body
 * simulation".
 *
 * A pair may close its gap in the next period and no more, as at a collider. Each pair that would close more takes a
 * share of the mass of its points, in proportion to the root of its excess, and stops those shares exactly. A point
 * then gets the mean of what its shares got. That conserves momentum, cannot add kinetic energy, and is stable at any
 * step. What it leaves undone shows as depth, which pushes back in the next steps like a stiff, heavily damped spring.
 */
#include "kernels/collision/nearest.h"
#include "kernels/collision/sleep.h"
#include "kernels/collision/watch.h"

#define GENTLE_PUSH_BACK 0.04f /* of the depth, in each period */
#define FIRM_PUSH_BACK 0.5f    /* of what lies beyond GENTLE_DEPTH */
#define GENTLE_DEPTH 0.08f     /* of the thickness */
#define DEEPEST_GENTLE 0.65f   /* of a solid's thickness, which is far below its nominal one */
#define DRAW_BACK 0.25f        /* of the slip */
#define LEAST_SLIP 0.02f       /* of the nominal thickness: a pair that slips this far in a lull is still drawn back */
#define MOST_CLOSING 4.0f      /* thicknesses in a period */
#define GLIDING_SLACK 0.3f     /* of the thickness */
#define SLOWEST_GLIDE 0.1f     /* of the thickness, in a period */
#define MOST_PERIL 16.0f
#define URGENCY_UNITS 0x1p18f

/* A pair that parted by more than it is apart has crossed. `room` is its distance when it just touches. A long period
 * sinks it in, and a solid would grow a cushion for that, so a solid may sink less. */
INLINE uint trouble_of(float distance, float room, float nominal, bool has_cushion, float parted, float closing) {
    const float haste = closing > distance - room ? closing / max(room, nominal) : 0;
    const float sunk = (room - distance) / (has_cushion ? 0.2f * nominal : room);
    return (sunk > 0.2f || haste > 0.1f * MOST_CLOSING ? TS_CONTACT_BUSY : 0) |
           (sunk > 0.35f || haste > 0.15f * MOST_CLOSING ? TS_CONTACT_TIGHT : 0) |
           (sunk > 0.6f || haste > 0.25f * MOST_CLOSING ? TS_CONTACT_HURRIED : 0) |
           (distance < 0.2f * room || haste > 0.5f * MOST_CLOSING ? TS_CONTACT_STRAINED : 0) |
           (distance < 0.03f * room || haste > MOST_CLOSING || parted > distance ? TS_CONTACT_FAILED : 0);
}

/* The normal that a pair will have as it glides past a corner or an edge. */
INLINE float3 gliding_normal(bool are_edges, const float3 *corner, Nearest nearest, float3 moved) {
    const int4 used = nearest.weights != 0;
    const float3 along = used.z & used.w              ? corner[3] - corner[2]
                         : are_edges                  ? (used.x & used.y ? corner[1] : (float3)0)
                         : used.y & (used.z | used.w) ? (used.z ? corner[2] : corner[3]) - corner[1]
                                                      : (float3)0;
    moved = times_plus3(along, -inner3(moved, along) / (inner3(along, along) + 1e-36f), moved);
    return times_plus3(moved, -inner3(nearest.apart, moved) / (inner3(moved, moved) + 1e-36f), nearest.apart);
}

INLINE global uint *sums_of(const Surfaces *all, uint point) {
    return (global uint *)&OF_POINT(all, TS_POINT_SUMS, point);
}

INLINE bool is_rigid(const Surfaces *all, uint point) {
    return all->view.features & TS_HAS_JOINTS && owner_of(all, point)->flags & TS_OWNER_RIGID;
}

/* The points of a rigid body have one mass between them, so its first has the weight of all. */
INLINE global uint *weight_of(const Surfaces *all, uint point) {
    return sums_of(all, is_rigid(all, point) ? owner_of(all, point)->first_point : point) + 3;
}

/* Of all its pushes, or 0. */
INLINE uint weight_on(const Surfaces *all, uint point) {
    return fresh_word(weight_of(all, point));
}

/* A pair's features, now and over the next period. */
typedef struct {
    bool are_edges, has_cushion;
    float3 corners[4], aims[4];
    Nearest nearest;
    float3 moved; /* of the first against the second, since the pass before */
    float thickness, nominal, radius;
} Approach;

/* How far a pair that is too near wants to part in a period. It sinks in while it shares its points with others, and
 * may then be alone in pushing back. If that were brisk from the first, a stack would never come to rest. */
INLINE float push_back(float depth, const Approach *of) {
    const float gentle = max(GENTLE_DEPTH * of->thickness,
                             of->has_cushion ? min(GENTLE_DEPTH * of->nominal, DEEPEST_GENTLE * of->thickness) : 0);
    return max(GENTLE_PUSH_BACK * depth, FIRM_PUSH_BACK * (depth - gentle));
}

/* By how much a pair would close more than it may. */
INLINE float excess_of(float closing, float gap, const Approach *of) {
    return closing - (gap > 0 ? gap : -push_back(-gap, of));
}

/* Any plane that parts two features keeps them from crossing, so a pair takes the one that asks for least. Without
 * that, each seam of a flat surface would be a bump. The plane may cut a little into their room. Returns the excess. */
INLINE float part_along(const Approach *of, float3 direction, float distance, float excess, float3 *normal) {
    direction *= copysign(1 / (length3(direction) + 1e-30f), inner3(direction, of->nearest.apart));
    const float room = of->thickness + of->radius, lead = lead_along(of->are_edges, of->corners, direction);
    const float near = min(distance, room), gap = lead > room ? lead - room : near - room;
    float3 ends[4];
    UNROLLED for (uint i = 0; i < 4; i++) ends[i] = of->corners[i] + of->aims[i];
    const float less = excess_of(lead - lead_along(of->are_edges, ends, direction), gap, of);
    if (!(lead > max(0.5f * near, near - GLIDING_SLACK * (of->thickness + of->nominal / 3)) && less < excess))
        return excess;
    *normal = direction;
    /* More than stops the nearest points would add energy. */
    return min(less, excess_of(-inner3(weighted(of->nearest.weights, of->aims), direction), gap, of));
}

/* Over a face, its own plane is the best. So is any pair's that hardly moves, and to switch would keep it from rest. */
INLINE float least_excess(const Approach *of, float distance, float excess, float3 *normal) {
    const float3 *corner = of->corners;
    if ((!of->are_edges && all(of->nearest.weights != 0)) || length3(of->moved) < SLOWEST_GLIDE * of->thickness)
        return excess;
    excess = part_along(of, gliding_normal(of->are_edges, corner, of->nearest, of->moved), distance, excess, normal);
    const float3 across_both = cross3(of->are_edges ? corner[1] : corner[2] - corner[1], corner[3] - corner[2]);
    return part_along(of, across_both, distance, excess, normal);
}

/* Tells each point of a pair that all but touches. */
INLINE void ask_points_for_room(const Surfaces *all, const Approach *of, uint4 points, const float4 *frees,
                                float clearance, float3 normal) {
    const float4 own = (float4)(frees[0].w, frees[1].w, frees[2].w, frees[3].w);
    const float advance = -inner3(weighted(select((float4)0, of->nearest.weights, own == 0), of->aims), normal);
    UNROLLED for (uint i = 0; i < 4; i++)
        ask_for_room(all, i < 3 ? corner_of(points, i) : points.w, frees[i].w, of->thickness, clearance, advance);
}

/* Only once the period is as short as it goes, since a long one sinks cloth in by itself. */
INLINE void ask_collider_for_room(const Surfaces *all, const Approach *of, uint world, uint4 points,
                                  const float4 *frees, float clearance, float3 normal) {
    if (clearance > DENTED * of->thickness || all->view.world[world].period > 1)
        return;
    const float4 own = (float4)(frees[0].w, frees[1].w, frees[2].w, frees[3].w);
    const float4 weights = select((float4)0, of->nearest.weights, own == 0);
    const float depth = DENTED * of->thickness - clearance + max(-inner3(weighted(weights, of->aims), normal), 0.0f);
    ROLLED for (uint i = 0; i < 4; i++) {
        const float weight = i == 0 ? weights.x : i == 1 ? weights.y : i == 2 ? weights.z : weights.w;
        if (weight != 0)
            ask_for_dent(all, i < 3 ? corner_of(points, i) : points.w, depth, normal * copysign(1.0f, weight));
    }
}

/* Gives each point its mobility, and tells it how much the push weighs on it. */
INLINE void announce_push(const Surfaces *all, const float4 *frees, const float *inverse_masses, float3 normal,
                          ts_push *push) {
    const float3 change = vload3(0, push->change), squares = change * change;
    UNROLLED for (uint i = 0; i < 4; i++) {
        const float3 free = frees[i].xyz;
        const float share =
            max(max(inner3(free, normal * normal), inner3(free, squares) / (inner3(change, change) + 1e-36f)), 0.01f);
        push->mobilities[i] = inverse_masses[i] * (free.x + free.y + free.z == 3 ? 1 : share);
        if (push->weights[i] != 0 && frees[i].w != 0)
            add_to(weight_of(all, push->points[i]), (uint)(fabs(push->weights[i]) * push->urgency) + 1);
    }
}

/* Returns whether the pair, which is awake, pushes. At the end of an interval there is no step to correct. */
INLINE bool touch_pair(const Surfaces *all, uint index, bool corrects, ts_push *push) {
    const uint4 marked = listed_points(all)[index], points = unmarked(marked);
    const ts_contact_pair pair = all->pairs[index];
    const float nominal = fabs(pair.thickness);
    const uint world = pair.world, point[4] = {points.x, points.y, points.z, points.w};
    Approach of = {.are_edges = marked.x & TS_EDGE_PAIR, .nominal = nominal, .radius = pair.radius};
    float4 words[4], frees[4];
    float3 moves[4];
    float inverse_masses[4], paths = 0;
    UNROLLED for (uint i = 0; i < 4; i++) {
        const float4 aim = FRESH(all, TS_POINT_AIM, point[i]);
        words[i] = FRESH(all, TS_POINT_WORD, point[i]);
        moves[i] = FRESH(all, TS_POINT_MOVED, point[i]).xyz;
        frees[i] = *(global const float4 *)all->points[point[i]].free;
        inverse_masses[i] = all->points[point[i]].inverse_mass;
        of.aims[i] = aim.xyz;
        paths += aim.w;
    }
    const uint known = known_trouble(all, world), must_not_touch = all->worlds[world].must_not_touch;
    const float4 own = corners_at(words, pair.word_length, of.corners);
    of.has_cushion = frees[0].w > 0 || frees[3].w > 0;
    of.nearest = nearest_of(of.are_edges, of.corners);
    const float4 weights = of.nearest.weights;
    of.moved = weighted(weights, moves);
    of.thickness = min(thickness_at(own, weights, nominal), pair.most);
    const float distance = length3(of.nearest.apart), clearance = distance - of.radius, gap = clearance - of.thickness;
    float3 normal = of.nearest.apart * (1 / (distance + 1e-30f));
    const float3 aim = weighted(weights, of.aims);
    const float closing = -inner3(aim, normal);
    const bool is_live = !are_tangled(of.are_edges, own), is_near = is_live && gap < ANCHOR_REACH * nominal;
    uint trouble = is_live ? trouble_of(distance, of.thickness + of.radius, nominal, of.has_cushion,
                                        inner3(of.moved, normal), closing)
                           : 0;
    if (corrects && is_near && pair.may_dent)
        ask_collider_for_room(all, &of, world, points, frees, clearance, normal);
    else if (corrects && is_near)
        ask_points_for_room(all, &of, points, frees, clearance, normal);
    float excess = is_live ? excess_of(closing, gap, &of) : 0;
    if (excess > 0)
        excess = least_excess(&of, distance, excess, &normal);
    const float wake =
        clearance - min(thickness_bound(of.are_edges, own, nominal), pair.most) - SAFE_REACH * nominal + paths;

    bool is_anchored = pair.thickness < 0 && is_near;
    float3 slip =
        is_anchored ? across((float3)(pair.slip[0], pair.slip[1], pair.slip[2]) + of.moved, normal) : (float3)0;
    const float grip = pair.friction * max(excess, 0.0f);
    const bool pushes = corrects && excess > 0;
    if (corrects)
        slip = no_longer_than(slip, max(LEAST_SLIP * nominal, grip * (1 / DRAW_BACK)));
    if (pushes) {
        const float3 friction = no_longer_than(-times_plus3(slip, DRAW_BACK, across(aim, normal)), grip);
        const float3 change = times_plus3(normal, excess, friction);
        /* A pair that has little room left comes first. */
        const float peril = clamp((of.thickness + of.radius) / (2 * distance), 1.0f, MOST_PERIL);
        /* With no root, a point that is pressed from both sides would overshoot, and rattle between them. */
        *push = (ts_push){.points = {points.x, points.y, points.z, points.w},
                          .weights = {weights.x, weights.y, weights.z, weights.w},
                          .change = {change.x, change.y, change.z},
                          .urgency = fma(sqrt(min(excess / nominal, 32.0f)) * peril, URGENCY_UNITS, 1.0f),
                          .world = world,
                          .meeting = pair.meeting};
        announce_push(all, frees, inverse_masses, normal, push);
        is_anchored = true;
        trouble |= TS_CONTACT_TOUCHED | (must_not_touch ? TS_CONTACT_FAILED : 0);
    }
    report(all, world, known, trouble);
    if (is_anchored || pair.thickness < 0)
        *(global float4 *)all->pairs[index].slip = (float4)(slip, is_anchored ? -nominal : nominal);
    wakes_of(all)[index] = is_anchored ? 0 : wake;
    return pushes;
}

/* Where a push between a body and a collider meets the body, from the collider's `lever_word`. */
INLINE float3 lever_of(const Surfaces *all, const ts_push *push, const float *per_impulses) {
    global const ts_owner *collider = owner_of(all, per_impulses[0] == 0 ? push->points[0] : push->points[3]);
    const float4 from = as_float4(vload3(0, collider->lever_word).xyzz);
    float3 lever = 0;
    UNROLLED for (uint i = 0; i < 4; i++) lever =
        times_plus3(offset_between(from, FRESH(all, TS_POINT_WORD, push->points[i]), 1.0f / (1 << TS_LEVER_BITS)),
                    per_impulses[i] == 0 ? 0 : fabs(push->weights[i]), lever);
    return lever;
}

INLINE void share_push(const Surfaces *all, const ts_push push) {
    global const ts_world_record *world = all->view.world + push.world;
    const float per_change = all->worlds[push.world].per_impulse * world->steps_per_second / (float)world->period;
    float resistance = 0, lever = 0, per_impulses[4];
    UNROLLED for (uint i = 0; i < 4; i++) {
        per_impulses[i] = all->points[push.points[i]].per_impulse;
        resistance += fabs(push.weights[i]) * push.mobilities[i] * (float)weight_on(all, push.points[i]);
        lever += push.mobilities[i] > 0 ? fabs(push.weights[i]) : 0;
    }
    if (resistance == 0)
        return;
    /* Close to a held corner, a whole push would fling the far one. */
    const float3 impulse = (float3)(push.change[0], push.change[1], push.change[2]) *
                           (min(16 * lever * lever, 1.0f) * push.urgency / resistance);
    UNROLLED for (uint i = 0; i < 4; i++) {
        if (push.weights[i] == 0 || per_impulses[i] == 0)
            continue;
        float4 units = impulse.xyzz * (push.weights[i] * per_impulses[i]);
        if (!(inner3(units.xyz, units.xyz) < 0x1p58f)) {
            report(all, push.world, 0, TS_CONTACT_FAILED);
            continue;
        }
        uint4 change = as_uint4(convert_int4(units + copysign((float4)0.5f, units)));
        global uint *sums = sums_of(all, push.points[i]);
        add_to(sums, change.x);
        add_to(sums + 1, change.y);
        add_to(sums + 2, change.z);
    }
    if (push.meeting == TS_NO_INDEX)
        return;
    global ts_meeting *meeting = meetings_of(all) + (push.meeting & ~TS_REVERSED);
    const float3 units = impulse * (push.meeting & TS_REVERSED ? -per_change : per_change);
    add_wide(meeting->impulse[0], units.x);
    add_wide(meeting->impulse[1], units.y);
    add_wide(meeting->impulse[2], units.z);
    if (per_impulses[0] != 0 && per_impulses[3] != 0)
        return;
    const float3 moment = cross3(lever_of(all, &push, per_impulses), units);
    add_wide(meeting->moment[0], moment.x);
    add_wide(meeting->moment[1], moment.y);
    add_wide(meeting->moment[2], moment.z);
}
