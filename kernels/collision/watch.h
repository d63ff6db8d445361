/* The first phase of a pass: finds each point's position and thickness, and checks that it is still within its margin
 * of the predicted path. */
#include "kernels/collision/dents.h"

/* Of its spacing: how far a point may go in a period, against its world's centre of mass. */
#define BUSY_MOTION 0.2f
#define TIGHT_MOTION 0.33f
#define HURRIED_MOTION 0.5f

/* Where a pass finds a world. */
typedef struct {
    uint step;    /* the one that it corrects, or TS_NO_INDEX if the world has no such pass */
    uint elapsed; /* steps since the pass before */
} Moment;

INLINE Moment moment_after(uint first, uint end) {
    return (Moment){first < end ? end - 1 : TS_NO_INDEX, end - first - (first == 0)};
}

INLINE Moment moment_in(const Surfaces *all, uint index, ts_pass pass) {
    global const ts_world_record *world = all->view.world + index;
    if (pass.kind == TS_PASS_PLACE)
        return (Moment){0, 0};
    if ((world->steps == 0) | all->halts[2 * index] | all->halts[2 * index + 1])
        return (Moment){TS_NO_INDEX, 0};
    if (pass.kind == TS_PASS_END)
        return (Moment){world->steps, 1};
    return moment_after(ts_period_start(world, pass.segment, pass.period),
                        ts_period_start(world, pass.segment, pass.period + 1));
}

INLINE float4 eased(float4 ease, float thickness, float seconds) {
    float left = 1 - thickness * EASE_RATE * seconds / (length3(ease.xyz) + 1e-30f);
    return (float4)(ease.xyz * max(left, 0.0f), ease.w > 0 ? min(fma(seconds, EASE_RATE, ease.w), 1.0f) : 0);
}

/* A large scene's pass is bound by the bytes that it reads. So the pass that places the points notes the little that
 * later ones need of each ts_point, and whether they can leave its TS_POINT_EASE unread. */
#define IS_AT_EASE 0x80000000U /* beside its owner */

INLINE bool is_at_ease(float4 ease) {
    return ease.w == 1 && !(inner3(ease.xyz, ease.xyz) > 0);
}

INLINE void note_gist(const Surfaces *all, uint index) {
    const ts_point point = all->points[index];
    const bool stays_at_ease =
        is_at_ease(OF_POINT(all, TS_POINT_EASE, index)) && !(all->owners[point.owner].flags & TS_OWNER_DEFORMS);
    OF_POINT(all, TS_POINT_GIST, index) =
        as_float4((uint4)(point.owner | (stays_at_ease ? IS_AT_EASE : 0), point.vertex, as_uint(point.spacing),
                          as_uint(point.thickness)));
}

/* A point's state from the last pass. A small scene's pass is bound by the latency of loads, so these are loaded
 * together. */
typedef struct {
    ts_point point; /* only its gist */
    bool is_at_ease;
    float4 word, drift, strayed, cushion;
    float path;
} Trail;

INLINE Trail trail_of(const Surfaces *all, uint index) {
    const uint4 gist = as_uint4(OF_POINT(all, TS_POINT_GIST, index));
    return (Trail){
        {.owner = gist.x & ~IS_AT_EASE, .vertex = gist.y, .spacing = as_float(gist.z), .thickness = as_float(gist.w)},
        gist.x & IS_AT_EASE,
        OF_POINT(all, TS_POINT_WORD, index),
        OF_POINT(all, TS_POINT_DRIFT, index),
        OF_POINT(all, TS_POINT_STRAYED, index),
        FRESH(all, TS_POINT_CUSHION, index),
        OF_POINT(all, TS_POINT_AIM, index).w};
}

/* m a step, against whatever it may meet. A collider's side of a contact has no cushion, so the body's counts twice. */
INLINE float relative_speed(global const ts_contact_world *world, float3 motion, float3 common) {
    return max(length3(motion - common),
               world->collider_speed < 0 ? 0 : 0.5f * (length3(motion) + world->collider_speed));
}

INLINE void follow_point(const Surfaces *all, const View *view, global const ts_owner *owner, uint index, ts_pass pass,
                         Moment moment, Trail trail, Place place) {
    global const ts_contact_world *world = all->worlds + owner->world;
    const uint known = known_trouble(all, owner->world);
    const float period = (float)max((uint)view->world->period, 1U), steps = (float)moment.elapsed,
                seconds = steps * view->world->step;
    const float4 drift = trail.drift;
    float4 ease = trail.is_at_ease ? (float4)(0, 0, 0, 1) : OF_POINT(all, TS_POINT_EASE, index),
           word = word_at(owner, place.position);
    const bool may_dent = owner->flags & TS_OWNER_DEFORMS;
    if (!is_at_ease(ease) || (may_dent && trail.cushion.y > 0)) {
        if (moment.elapsed) {
            ease = eased(ease, owner->thickness, seconds);
            if (may_dent)
                ease.xyz = dented(all, index, ease.xyz, trail.cushion.y, seconds);
            OF_POINT(all, TS_POINT_EASE, index) = ease;
        }
        word = as_float4(as_uint4(word) + as_uint4(convert_int4(ease.xyzz / world->word_length)));
    }
    const float3 jump = offset_between(trail.word, word, world->word_length), moved = moment.elapsed ? jump : (float3)0;
    const float3 aim = place.velocity * (period * view->world->step), common = vload3(0, world->drift);
    float cushion = trail.cushion.x;
    /* A rigid body has no give but contact's own, so a cushion that swelled with its load would throw it. */
    if (owner->flags & TS_OWNER_RIGID && trail.point.thickness > 0)
        trail.cushion.y = min(trail.cushion.y, NEXT_TO_NOTHING);
    if (moment.elapsed) {
        cushion = next_cushion(&trail.point, owner->thickness, trail.cushion,
                               world->shortening * relative_speed(world, moved * (1 / steps), common * (1 / period)),
                               steps, seconds, world->shrinking);
        if (as_uint(cushion) != as_uint(trail.cushion.x) || as_uint(trail.cushion.y))
            *(global float2 *)&OF_POINT(all, TS_POINT_CUSHION, index) = (float2)(cushion, 0);
    }
    const float thickness = thickness_of_point(&trail.point, cushion, ease.w);
    const float path = trail.path + length3(jump) + max(thickness - trail.word.w, 0.0f);
    OF_POINT(all, TS_POINT_WORD, index) = (float4)(word.xyz, thickness);
    OF_POINT(all, TS_POINT_AIM, index) = (float4)(aim, path);
    OF_POINT(all, TS_POINT_MOVED, index) =
        (float4)(moved,
                 (float)side_before(view->world, moment.step + (pass.kind == TS_PASS_STEP)) + 0.5f * steps / period);
    all->reach[index] = path + sqrt(max(inner3(aim, aim), inner3(moved, moved)));
    if (pass.kind == TS_PASS_PLACE)
        return;

    const float3 missed = times_plus3(drift.xyz, -steps / period, moved), swerve = aim - drift.xyz;
    const float4 strayed = trail.strayed + (float4)(moment.elapsed ? missed : jump, steps / period);
    OF_POINT(all, TS_POINT_STRAYED, index) = strayed;
    if (!(length3(strayed.xyz) + sqrt(max(inner3(swerve, swerve), inner3(missed, missed))) +
              max(thickness - trail.cushion.w, 0.0f) <=
          drift.w))
        atomic_or(&all->counters->spent, TS_SPENT_MARGIN);
    if (strayed.w > (float)all->counts.horizon && (index == 0 || owner_of(all, index - 1) != owner))
        atomic_or(&all->counters->spent, TS_SPENT_HORIZON);
    const float motion = length3(aim - common);
    if (pass.kind == TS_PASS_STEP && owner->flags & (TS_OWNER_SELF | TS_OWNER_OTHERS))
        report(all, owner->world, known,
               (motion > BUSY_MOTION * trail.point.spacing ? TS_CONTACT_BUSY : 0) |
                   (motion > TIGHT_MOTION * trail.point.spacing ? TS_CONTACT_TIGHT : 0) |
                   (motion > HURRIED_MOTION * trail.point.spacing ? TS_CONTACT_HURRIED : 0));
}

INLINE void watch_point(const Surfaces *all, uint index, ts_pass pass) {
    const Trail trail = trail_of(all, index);
    global const ts_owner *owner = all->owners + trail.point.owner;
    const Moment moment = moment_in(all, owner->world, pass);
    if (moment.step == TS_NO_INDEX) {
        all->reach[index] = -INFINITY;
        return;
    }
    const View view = view_of(all, owner);
    follow_point(
        all, &view, owner, index, pass, moment, trail,
        place_of(&view, owner, all->points + index, trail.point.vertex, moment.step, pass.kind == TS_PASS_STEP));
}
