/* The last phase of a pass: each vertex that was pushed takes the last step of its period again. */
#include "kernels/collision/law.h"

/* Takes back the slip that the step booked at the colliders, since it is about to be booked again. */
INLINE void rewind_static_anchors(const View *view, const Step *step, Vertex *vertex) {
    float3 position = metres_of(view, vertex);
    UNROLLED for (uint slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (slot >= touch_slots(view) || !(vertex->live >> slot & 1))
            continue;
        Touch *touch = &vertex->touches[slot];
        global const ts_kinematic_pose *pose = view->poses + view->first_collider + collider_of(view, touch);
        float3 point = 0, surface = 0;
        if (pose->moves) {
            float4 x = pose_row(pose, step, 0), y = pose_row(pose, step, 1), z = pose_row(pose, step, 2);
            point = x.xyz * (position.x - x.w) + y.xyz * (position.y - y.w) + z.xyz * (position.z - z.w);
            surface = (float3)(pose_velocity(pose, step, 0, point), pose_velocity(pose, step, 1, point),
                               pose_velocity(pose, step, 2, point));
        }
        float grip;
        const float3 slip = split_grip(touch->slip, &grip);
        touch->slip = join_grip(times_plus3(surface - vertex->velocity, step->length, slip), grip);
    }
}

INLINE float3 impulse_of_point(const Surfaces *all, const View *view, uint index) {
    return convert_float4(as_int4(FRESH(all, TS_POINT_SUMS, index))).xyz *
           (view->world->steps_per_second / (all->points[index].per_impulse * (float)view->world->period));
}

/* Takes the vertex's step again, with what contact gave it. Pins and colliders are applied after that, so that they
 * hold exactly. */
INLINE void retake_step(const Surfaces *all, const View *view, uint index, uint taken, uint side, Vertex *vertex) {
    const float3 impulse = impulse_of_point(all, view, index);
    const ts_point point = all->points[index];
    const float given = OF_POINT(all, TS_POINT_GIVEN, index).w;
    const Step step = step_of(view->world, taken);
    const float3 before = as_float4(*in_array(view, TS_ARRAY_VELOCITY, side ^ 1, vertex->index)).xyz;
    const float3 first_try = vertex->velocity;
    vertex->position -= stride_of(view, view->world->step, vertex->velocity);
    rewind_static_anchors(view, &step, vertex);

    global ts_attachment *attachment = vertex->attachment ? attachment_of(view, vertex) : view->attachments;
    const float3 unheld = vertex->attachment ? select(impulse, (float3)0, held_axes(attachment)) : impulse;
    change_velocity(vertex, unheld * vertex->inverse_mass);
    if (touch_slots(view) && point.inverse_mass > 0)
        collide(view, &step, vertex->attachment ? held_axes(attachment) : (int3)0, vertex);
    if (vertex->attachment) {
        float3 borne = hold(view, &step, attachment, vertex) * (1 / vertex->inverse_mass) + (unheld - impulse);
        vstore3(vload3(0, attachment->impulse) + borne, 0, attachment->impulse);
        attachment->work +=
            0.5f * step.kick * inner3(load_on(view, &step, attachment, vertex->index), vertex->velocity - first_try);
    }
    OF_POINT(all, TS_POINT_SUMS, index) = 0;
    OF_POINT(all, TS_POINT_GIVEN, index).w = given + 0.5f * inner3(unheld, before + vertex->velocity);
    add_contact_impulse(view, vertex->index, impulse);
    vertex->position += stride_of(view, view->world->step, vertex->velocity);
}

/* The phase of the joints then takes the rigid body's step again. */
INLINE void leave_impulse(const Surfaces *all, uint index) {
    if (!any(as_uint4(OF_POINT(all, TS_POINT_SUMS, index)) != 0))
        return;
    const View view = view_of(all, owner_of(all, index));
    const float3 impulse = impulse_of_point(all, &view, index);
    vstore3(impulse, 0, (global float *)in_array(&view, TS_ARRAY_REMAINDER, 0, all->points[index].vertex));
    add_contact_impulse(&view, all->points[index].vertex, impulse);
    OF_POINT(all, TS_POINT_SUMS, index) = 0;
}

INLINE bool may_be_pushed(const Surfaces *all, uint index) {
    return is_rigid(all, index) || weight_on(all, index);
}

INLINE void apply_point(const Surfaces *all, uint index, ts_pass pass) {
    const ts_point point = all->points[index];
    if (is_rigid(all, index)) {
        leave_impulse(all, index);
        return;
    }
    const View view = view_of(all, all->owners + point.owner);
    const uint taken = ts_period_start(view.world, pass.segment, pass.period + 1) - 1;
    const uint side = side_before(view.world, taken + 1);
    Vertex vertex;
    load_vertex(&view, side, point.vertex, &vertex);
    retake_step(all, &view, index, taken, side, &vertex);
    store_vertex(&view, side, point.vertex, &vertex);
}
