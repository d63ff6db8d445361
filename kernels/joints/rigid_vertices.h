/* The vertices of a rigid body. They bring it their loads, pins and touches, and are then put where it has gone. Each
 * function takes one of its lanes. */
#include "kernels/joints/touches.h"

#ifdef WIDE_IS_DOUBLE
#define PIN_WEIGHT 1e8 /* times its mass */
#else
#define PIN_WEIGHT 1e5f
#endif
#define PIN_CLOSING_SHARE 0.5f

#define EACH_PLACE(place, lane, rigid) IN_LANE(place, lane, ((ts_range){0, (rigid)->vertices.count}))

INLINE void put_screw(WORK LaneWork *lane, uint column, Screw screw) {
    put(lane->vectors[column / 3], screw.linear);
    put(lane->vectors[column / 3 + 1], screw.angular);
}

INLINE uint index_in_state(const Island *island, global const ts_rigid *rigid, uint place) {
    return rigid->vertices.first + island->shapes[rigid->first_shape + place].offset;
}

INLINE wide3 arm_of_vertex(const Island *island, global const ts_rigid *rigid, Matrix rotation, uint place) {
    return matrix_times(rotation, load_wide3(island->shapes[rigid->first_shape + place].arm));
}

/* 1 along each axis that a pin holds, else 0. */
INLINE wide3 held_of(const View *view, const Vertex *vertex) {
    return vertex->attachment ? to_wide3(-held_axes(attachment_of(view, vertex))) : (wide3)0;
}

/* The impulse of all that acts on a vertex as it would on a soft body's, but gravity. */
INLINE float3 impulse_on(const Island *island, const View *view, Vertex *vertex) {
    const float mass = 1 / vertex->inverse_mass;
    float3 force = vertex->velocity * (-vertex->drag * mass), drawn = 0;
    if (has_array(view, TS_ARRAY_EXTERNAL_FORCE))
        force += as_float4(*in_array(view, TS_ARRAY_EXTERNAL_FORCE, 0, vertex->index)).xyz;
    if (vertex->attachment) {
        global ts_attachment *attachment = attachment_of(view, vertex);
        force += load_on(view, &island->step, attachment, vertex->index);
        drawn = draw(view, &island->step, attachment, vertex->velocity, vertex) * mass;
        vstore3(vload3(0, attachment->impulse) + drawn, 0, attachment->impulse);
    }
    return times_plus3(force, island->step.kick, drawn);
}

/* A pinned vertex goes with its pin, as a soft body's does, and the body is drawn after it. */
INLINE wide3 pinned_velocity(const Island *island, const View *view, WORK const RigidWork *work, wide3 arm,
                             Vertex *vertex) {
    hold(view, &island->step, attachment_of(view, vertex), vertex);
    return product_plus(wide_metres_of(view, vertex->position) - work->centre - arm,
                        PIN_CLOSING_SHARE * island->step.per_length,
                        to_wide3(vertex->velocity) - arc_velocity(island, work, arm));
}

INLINE void gather_vertices(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    global const ts_rigid *rigid = island->rigids + lane.owner;
    WORK RigidWork *work = island->work.rigids + lane.owner;
    const View view = view_of_body(island, rigid->body);
    Screw loads = NO_SCREW, asked = NO_SCREW;
    uint touches = 0;
    const bool is_free = !rigid->is_loaded & !work->near & !has_array(&view, TS_ARRAY_EXTERNAL_FORCE);
    IN_LANE(place, lane, ((ts_range){0, is_free ? 0 : rigid->vertices.count})) {
        Vertex vertex;
        load_vertex(&view, island->side ^ 1, index_in_state(island, rigid, place), &vertex);
        const wide3 arm = arm_of_vertex(island, rigid, work->rotation, place), held = held_of(&view, &vertex);
        if (work->near)
            touches = list_touches(island, &view, lane.owner, place, &vertex, touches);
        loads = screw_with(loads, arm, to_wide3(impulse_on(island, &view, &vertex)));
        if (!any(held > 0))
            continue;
        asked = screw_with(asked, arm, held * pinned_velocity(island, &view, work, arm, &vertex));
        work->is_pinned = true;
    }
    WORK LaneWork *own = lane_work(island, index);
    put_screw(own, SUM_LOADS, loads);
    put_screw(own, SUM_HELD, asked);
    own->sums[SUM_TOUCHES].of[0] = touches;
}

INLINE Weights weigh_pins(const Island *island, ts_lane lane) {
    global const ts_rigid *rigid = island->rigids + lane.owner;
    const View view = view_of_body(island, rigid->body);
    Weights pins = NO_WEIGHTS;
    EACH_PLACE(place, lane, rigid) {
        const Vertex vertex = {.attachment =
                                   in_array(&view, TS_ARRAY_ENDS, 0, index_in_state(island, rigid, place))->w >>
                                   TS_MOST_TOUCHES};
        if (vertex.attachment)
            pins = weights_with(pins, arm_of_vertex(island, rigid, island->work.rigids[lane.owner].rotation, place),
                                held_of(&view, &vertex) * (PIN_WEIGHT * rigid->mass));
    }
    return pins;
}

/* Before a step is taken again. Contact between surfaces leaves its impulses in the vertices' REMAINDER cells. */
INLINE void gather_contact(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    global const ts_rigid *rigid = island->rigids + lane.owner;
    const View view = view_of_body(island, rigid->body);
    Screw sum = NO_SCREW;
    EACH_PLACE(place, lane, rigid) {
        const float3 impulse =
            as_float4(*in_array(&view, TS_ARRAY_REMAINDER, 0, index_in_state(island, rigid, place))).xyz;
        if (any(impulse != 0))
            sum = screw_with(sum, arm_of_vertex(island, rigid, island->work.rigids[lane.owner].rotation, place),
                             to_wide3(impulse));
    }
    put_screw(lane_work(island, index), SUM_LOADS, sum);
}

INLINE void finish_vertex(const Island *island, const View *view, uint owner, Matrix next_rotation, uint place,
                          Vertex *vertex) {
    global const ts_rigid *rigid = island->rigids + owner;
    WORK const RigidWork *work = island->work.rigids + owner;
    const wide3 target = work->next_centre + arm_of_vertex(island, rigid, next_rotation, place);
    vertex->velocity =
        convert_float3((target - wide_metres_of(view, vertex->position)) * wide_inverse(island->step.length));
    if (vertex->attachment) {
        global ts_attachment *attachment = attachment_of(view, vertex);
        const wide3 reaction = velocity_at(work->reaction, arm_of_vertex(island, rigid, work->rotation, place));
        hold(view, &island->step, attachment, vertex);
        vstore3(vload3(0, attachment->impulse) + convert_float3(held_of(view, vertex) * reaction), 0,
                attachment->impulse);
    }
    vertex->remainder = 0;
    vertex->position += stride_of(view, island->step.length, vertex->velocity);
    store_vertex(view, island->side, vertex->index, vertex);
}

INLINE void finish_vertices(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    global const ts_rigid *rigid = island->rigids + lane.owner;
    const View view = view_of_body(island, rigid->body);
    const uint touches = touches_of(island, index);
    const Matrix next_rotation = rotation_of(island->work.rigids[lane.owner].next_turn);
    uint touch = 0;
    EACH_PLACE(place, lane, rigid) {
        Vertex vertex;
        if (island->is_retake)
            load_taken_back(island, &view, index_in_state(island, rigid, place), &vertex);
        else
            load_vertex(&view, island->side ^ 1, index_in_state(island, rigid, place), &vertex);
        vertex.live = 0;
        float3 slip = 0;
        for (const uint first = touch; touch < touches && touch_in(island, lane, touch)->place == place; touch++) {
            if (touch == first)
                slip = slip_after(island, &view, lane.owner, touch_in(island, lane, touch));
            finish_touch(island, &view, lane.owner, touch_in(island, lane, touch), &vertex);
        }
        *slip_of(&view, vertex.index) = (float4)(slip, 0);
        finish_vertex(island, &view, lane.owner, next_rotation, place, &vertex);
    }
}
