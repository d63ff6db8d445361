/* The straight path that is predicted for a point, and the margin around it. Pairs are listed for those. */
#include "kernels/collision/candidates.h"

#define MOST_SWEEP 8.0f     /* margins: how far a path may take a point from its world's centre of mass */
#define MOST_WIDENING 2.4f  /* of its least margin */
#define FEWEST_PERIODS 4.0f /* that its straying is averaged over */
#define FADING 0.7f         /* of its straying, with each path */
#define ROUNDING 1e-6f      /* of a coordinate, after a few operations */

INLINE bool meets_itself(global const ts_owner *owner) {
    return owner->flags & (TS_OWNER_SELF | TS_OWNER_CLOTH);
}

/* On a body that meets itself, a larger margin would pair up the neighbouring features of a flat surface. */
INLINE float least_margin(const Surfaces *all, global const ts_owner *owner, float spacing, float thickness) {
    return meets_itself(owner) ? clamp(0.24f * spacing - 0.4f * thickness, 0.15f * spacing, 0.2f * spacing)
           : owner->flags & TS_OWNER_COLLIDER ? 0.2f * spacing
                                              : all->counts.wide_margin * spacing;
}

/* To the nearest edge of a box, in its own frame. */
INLINE float distance_to_rim(global const ts_kinematic_pose *pose, float3 point) {
    const float3 beyond = fabs(point) - vload3(0, pose->half_size);
    const float least = min(min(beyond.x, min(beyond.y, beyond.z)), 0.0f);
    return sqrt(max(inner3(beyond, beyond) * (1 - ROUNDING) - least * least, 0.0f));
}

/* How far a point can go while its faces surely touch nothing, if its body meets only primitives that stand still. */
INLINE float free_range(const Surfaces *all, global const ts_owner *owner, float3 position) {
    enum { EDGES_OF_ROOM = 3 }; /* for its faces to reach, though they stretch */
    if (owner->flags & (TS_OWNER_COLLIDER | TS_OWNER_SELF | TS_OWNER_OTHERS))
        return 0;
    const View view = view_of(all, owner);
    float nearest = INFINITY;
    ROLLED for (uint i = 0; nearest > 0 && i < view.collider_count; i++) {
        global const ts_kinematic_pose *pose = view.poses + view.first_collider + i;
        const float4 x = pose_term(pose, 0, 0), y = pose_term(pose, 0, 1), z = pose_term(pose, 0, 2);
        const float3 own = x.xyz * (position.x - x.w) + y.xyz * (position.y - y.w) + z.xyz * (position.z - z.w);
        float3 normal;
        if (!pose->is_plane)
            nearest = pose->moves || pose->radius < 0
                          ? 0
                          : min(nearest, pose->radius == 0 && !(owner->flags & TS_OWNER_CLOTH)
                                             ? distance_to_rim(pose, own)
                                             : distance_to(pose, own, &normal));
    }
    return 0.5f * (nearest - EDGES_OF_ROOM * owner->size - (1 + SAFE_REACH) * owner->thickness);
}

/* Where a word lies, from the origin of its world's first body. Words wrap, so it takes a place nearby. */
INLINE float3 unwrapped(float4 word, float3 nearby, float word_length) {
    const long3 near = convert_long3_sat(nearby * (1 / word_length));
    const int3 beyond = as_int3(as_uint4(word).xyz - convert_uint3(as_ulong3(near)));
    return convert_float3(as_long3(as_ulong3(near) + as_ulong3(convert_long3(beyond)))) * word_length;
}

/* By how much a point goes off a path with this drift, in the period before or in the next. */
INLINE float swerve_from(float3 drift, float3 aim, float4 moved) {
    return max(length3(aim - drift), length3(times_plus3(drift, -2 * (moved.w - floor(moved.w)), moved.xyz)));
}

/* For a period. */
typedef struct {
    float3 motion;
    float straying;
} Outlook;

/* Learns from the path that a point has ended, and notes that it begins another. Much of its velocity is ringing, so
 * its mean motion on that path counts as much. The few points that stray fastest decide how often the list must be
 * extended, so they get wider margins. A path that it has left far behind, as when a state is set, teaches nothing. */
INLINE Outlook outlook_of(const Surfaces *all, global const ts_owner *owner, uint index, float3 aim, float age) {
    const float4 history = OF_POINT(all, TS_POINT_HISTORY, index), drift = OF_POINT(all, TS_POINT_DRIFT, index),
                 strayed = OF_POINT(all, TS_POINT_STRAYED, index);
    const float period = (float)max((uint)all->view.world[owner->world].period, 1U);
    const float elapsed = strayed.w - history.x, off = length3(strayed.xyz);
    const bool teaches = elapsed >= 1 && history.y > 0 && off < 2 * drift.w;
    const float straying =
        teaches ? max(off / (max(elapsed, FEWEST_PERIODS) * history.y), FADING * history.z) : history.z;
    const float3 mean = (drift.xyz + strayed.xyz / elapsed) * (period / history.y);
    OF_POINT(all, TS_POINT_HISTORY, index) = (float4)(age, period, straying, 0);
    return (Outlook){teaches ? 0.5f * (aim + mean) : aim, straying * period};
}

/* Gives a point a path from now to the horizon, `age` periods after the list began. The BVH gets its swept bounds, in
 * a frame that moves with the world's centre of mass. */
INLINE void foresee_point(const Surfaces *all, uint index, float3 nearby, float age, global float4 *spheres,
                          global float4 *sweeps) {
    global const ts_owner *owner = owner_of(all, index);
    global const ts_contact_world *world = all->worlds + owner->world;
    const float4 word = OF_POINT(all, TS_POINT_WORD, index);
    const float3 position = unwrapped(word, nearby, world->word_length), aim = OF_POINT(all, TS_POINT_AIM, index).xyz;
    const float3 common = vload3(0, world->drift);
    /* Half of a pair's reach lies on each side. A collider's side has none, so the body's has it all. */
    const float skin =
        (max(word.w, 0.0f) + (SAFE_REACH + 1.0f / 256) * owner->thickness) * (world->has_collider ? 1 : 0.5f);
    const float periods = (float)all->counts.horizon - age;
    const Outlook outlook = outlook_of(all, owner, index, aim, age);
    const float least = least_margin(all, owner, all->points[index].spacing, owner->thickness);
    const float room = clamp((meets_itself(owner) ? 1 : 2) * outlook.straying * periods, least, MOST_WIDENING * least);
    const float3 going = outlook.motion - common;
    const float3 own = going * min(1.0f, MOST_SWEEP * room / (periods * length3(going) + 1e-30f));
    const float3 drift = common + own;
    const float margin = room + swerve_from(drift, aim, OF_POINT(all, TS_POINT_MOVED, index));
    const float range = free_range(all, owner, position - vload3(0, owner->origin)) - (periods + 2) * length3(drift);
    OF_POINT(all, TS_POINT_DRIFT, index) = (float4)(drift, max(margin, range));
    OF_POINT(all, TS_POINT_STRAYED, index) = (float4)((float3)0, age);
    OF_POINT(all, TS_POINT_CUSHION, index).w = word.w;
    const float rounding = ROUNDING * inner3(times_plus3(fabs(common), age, fabs(position)), (float3)1);
    spheres[index] = (float4)(times_plus3(own, periods / 2, times_plus3(common, -age, position)),
                              length3(own) + margin + skin + owner->radius + rounding);
    sweeps[index] = (float4)(fabs(own) * (periods / 2), 0);
}
