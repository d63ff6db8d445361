/* The vertices of a rigid body against planes, spheres, boxes and capsules.
 *
 * As for a soft body, a touch may close its gap in this step and no more. Its force is kept in the vertex's SLIP cell,
 * and the next step starts from it. A vertex also sums its slip, and friction draws it back as a damped spring would.
 * So a body that holds does not creep, even while contact rocks it. Each lane lists the touches of its own vertices. */
#include "kernels/joints/sites.h"

#define RESTING_DEPTH 0.05f   /* slip limits: a touch that is no deeper is not pushed out */
#define PUSH_OUT_SHARE 0.005f /* of the depth, at most, in each step: see ties.h */
#define SHALLOW_RATE 50.0f    /* 1/s, within TOUCH_RANGE, where a load has pressed it in */
#define DRAW_BACK_RATE 50.0f  /* 1/s, of the slip */
#define SPRING_SLIP 0.01f     /* slip limits: where the spring's force equals the push */
#define MOST_SLIP 0.2f        /* slip limits; a vertex that goes faster than this could be drawn back is sliding */
#define LEAST_FACING 0.5f     /* the cosine from which a paraboloid counts as turned to a collider */

/* The point of the vertex's paraboloid that lies farthest along `towards`, from the vertex. Without that, each facet of
 * a wheel would be a bump. */
INLINE float3 bulge_towards(global const ts_rigid_vertex *shape, float3 towards) {
    const float3 normal = vload3(0, shape->normal), tangent = vload3(0, shape->tangent),
                 across = cross3(normal, tangent);
    const float facing = inner3(normal, towards);
    if (facing < LEAST_FACING)
        return 0;
    const float2 radius = vload2(0, shape->radius), reach = vload2(0, shape->reach);
    const float2 along =
        clamp(radius * (float2)(inner3(tangent, towards), inner3(across, towards)) / facing, -reach, reach);
    const float2 drop = along * along * (1 / max(2 * radius, 1e-30f));
    return tangent * along.x + across * along.y - normal * (drop.x + drop.y);
}

/* A collider as a point meets it, which goes at `velocity`. */
INLINE Surface surface_at(const View *view, const Step *step, uint index, float3 position, float3 velocity) {
    global const ts_kinematic_pose *pose = view->poses + view->first_collider + index;
    const Frame frame = frame_of(pose, step);
    const float3 point = into_frame(&frame, position - origin_of(&frame));
    float3 normal = (float3)(0, 0, 1);
    const float gap = pose->is_plane ? point.z : distance_to(pose, point, &normal);
    return meet_surface(view, step, index, &frame, position, velocity, point, gap, normal);
}

INLINE float size_of(float3 a) {
    return sqrt(inner3(a, a));
}

INLINE uint colliders_near(const Island *island, uint index) {
    WORK const RigidWork *work = island->work.rigids + index;
    const View view = view_of_body(island, island->rigids[index].body);
    const float3 velocity = convert_float3(work->motion.linear);
    const float radius = island->rigids[index].radius, turning = size_of(convert_float3(work->spin)) * radius;
    uint near = 0;
    for (uint i = 0; touch_slots(&view) && i < view.collider_count; i++) {
        const Surface surface = surface_at(&view, &island->step, i, convert_float3(work->centre), velocity);
        const float reach = 1.1f * radius + 4 * island->step.length * (size_of(velocity - surface.velocity) + turning);
        near |= (uint)(surface.gap < reach + view.slip_limit) << i % 32;
    }
    return near;
}

INLINE global TouchWork *touch_in(const Island *island, ts_lane lane, uint number) {
    global const ts_rigid *rigid = island->rigids + lane.owner;
    return island->touch_work + rigid->first_touch + number * min(rigid->vertices.count, (uint)TS_JOINT_LANES) +
           lane.number;
}

INLINE uint touches_of(const Island *island, uint lane) {
    return touch_slots(&island->view) ? (uint)lane_work(island, lane)->sums[SUM_TOUCHES].of[0] : 0;
}

#define EACH_TOUCH(number, island, lane) for (uint number = 0, end_ = touches_of(island, lane); number < end_; number++)

INLINE float draw_back_rate(const Island *island) {
    return min(DRAW_BACK_RATE, DRAW_BACK_SHARE * island->step.per_length);
}

INLINE global float4 *slip_of(const View *view, uint vertex) {
    return (global float4 *)in_array(view, TS_ARRAY_JOINT_FORCE, 0, vertex);
}

/* Lists those of one vertex behind the lane's `count`. Returns the new count. */
INLINE uint list_touches(const Island *island, const View *view, uint rigid, uint place, const Vertex *vertex,
                         uint count) {
    WORK const RigidWork *work = island->work.rigids + rigid;
    global const ts_rigid_vertex *shape = island->shapes + island->rigids[rigid].first_shape + place;
    const Step *step = &island->step;
    const float3 arm = convert_float3(matrix_times(work->rotation, load_wide3(shape->arm)));
    const float3 position = convert_float3(work->centre + to_wide3(arm));
    const float3 velocity = convert_float3(velocity_at(work->motion, to_wide3(arm)));
    const float3 slip = slip_of(view, vertex->index)->xyz;
    const float falling = size_of(vload3(0, view->world->gravity)) * step->kick;
    for (uint i = 0, most = count + touch_slots(view); i < view->collider_count && count < most; i++) {
        if (!(work->near >> i % 32 & 1))
            continue;
        const Surface surface = surface_at(view, step, i, position, velocity);
        const float closing = max(inner3(surface.velocity - velocity, surface.normal), 0.0f) + falling;
        const float reach = fma(2 * step->length, closing, view->slip_limit);
        if (surface.gap > reach + shape->bulge)
            continue;
        float3 offset = 0;
        if (shape->bulge > 0) {
            const float3 towards = convert_float3(transpose_times(work->rotation, to_wide3(-surface.normal)));
            offset = convert_float3(matrix_times(work->rotation, to_wide3(bulge_towards(shape, towards))));
        }
        const float gap = surface.gap + inner3(offset, surface.normal);
        if (gap > reach)
            continue;
        const float depth = max(-gap - surface.noise - RESTING_DEPTH * view->slip_limit, 0.0f);
        const float leaving = max(depth * PUSH_OUT_RATE, min(depth, TOUCH_RANGE * view->slip_limit) * SHALLOW_RATE);
        const float least = gap > surface.noise ? (surface.noise - gap) * step->per_length
                                                : min(leaving, depth * PUSH_OUT_SHARE * step->per_length);
        const uint slot = find_touch(view, vertex, i);
        const float3 force = slot < TS_MOST_TOUCHES ? vertex->touches[slot].slip : (float3)0;
        *touch_in(island, (ts_lane){rigid, place % TS_JOINT_LANES}, count++) =
            (TouchWork){(float4)(arm + offset, surface.friction),
                        (float4)(surface.normal, least),
                        (float4)(surface.velocity, 0),
                        (float4)(slip, draw_back_rate(island) * SPRING_SLIP * view->slip_limit),
                        (float4)(force, 0),
                        (float4)0,
                        place,
                        i};
    }
    return count;
}

/* Where pins leave the body no way to give, they bear the collider, and the touch has no force. */
INLINE void weigh_touch(const Island *island, uint rigid, global TouchWork *touch) {
    const wide3 normal = to_wide3(touch->normal.xyz);
    const Matrix response = response_at(island->work.rigids + rigid, to_wide3(touch->arm.xyz));
    const scalar along = dotted(normal, matrix_times(response, normal));
    const scalar whole_trace = response.x.x + response.y.y + response.z.z, shares = shares_of(island, rigid);
    const bool gives = along * island->rigids[rigid].mass > IMMOBILE;
    touch->mobilities[0] = gives ? (float)(along * shares) : 0;
    touch->mobilities[1] = (float)(max(whole_trace - along, along) * shares);
    touch->force = gives ? touch->force : (float4)0;
}

/* Over its collider's. */
INLINE float3 touch_velocity(const Island *island, uint rigid, global const TouchWork *touch) {
    return convert_float3(velocity_at(island->work.rigids[rigid].motion, to_wide3(touch->arm.xyz)) -
                          to_wide3(touch->velocity.xyz));
}

INLINE void solve_touch(const Island *island, uint rigid, global TouchWork *touch, uint round) {
    if (touch->mobilities[0] == 0)
        return;
    const float3 normal = touch->normal.xyz, before = touch->force.xyz, relative = touch_velocity(island, rigid, touch);
    const float kick = island->step.kick, lack = touch->normal.w - inner3(relative, normal);
    const float push = max(fma(lack, 1 / (touch->mobilities[0] * kick), inner3(before, normal)), 0.0f);
    const float3 unresisted =
        times_plus3(touch->slip.xyz, draw_back_rate(island), relative) - before * (touch->mobilities[1] * kick);
    const float3 wanted = across(unresisted, normal) * (-push / (touch->mobilities[1] * kick * push + touch->slip.w));
    const float3 friction = no_longer_than(wanted, touch->arm.w * push);
    touch->force.xyz = times_plus3(normal, push, friction);
    note_change(island, round, to_wide3((touch->force.xyz - before) * (touch->mobilities[0] * kick)));
}

/* Books its impulse, and gives it a slot of the vertex if it pushes. */
INLINE void finish_touch(const Island *island, const View *view, uint rigid, global TouchWork *touch, Vertex *vertex) {
    const float3 force = touch->force.xyz, impulse = (force - touch->booked.xyz) * island->step.kick;
    touch->booked = touch->force;
    const Touch given = {force, touch->collider, (float4)(impulse, 0)};
    book_touch(view, vertex->index, convert_float3(island->work.rigids[rigid].centre) + touch->arm.xyz, &given);
    if (inner3(force, touch->normal.xyz) > 0)
        keep_touch(view, vertex, (Touch){force, touch->collider, (float4)0});
}

/* The slip of a vertex after this step, by its first touch. */
INLINE float3 slip_after(const Island *island, const View *view, uint rigid, global const TouchWork *touch) {
    const float3 sliding = across(touch_velocity(island, rigid, touch), touch->normal.xyz);
    const float3 slip = times_plus3(sliding, island->step.length, across(touch->slip.xyz, touch->normal.xyz));
    const float most = MOST_SLIP * view->slip_limit;
    return slip * (size_of(sliding) > draw_back_rate(island) * most ? 0 : most / max(size_of(slip), most));
}
