/* A rigid body's step. Its vertices bring it their loads, pins and touches, and are then put where it has gone.
 *
 * Its motion is the weighted least-squares fit to its own momentum, to the soft sites that are tied to it, and with a
 * far greater weight to its pins. So those take no rounds, whatever the masses. */
#include "kernels/joints/ties.h"
#include "kernels/joints/touches.h"

#ifdef WIDE_IS_DOUBLE
#define PIN_WEIGHT 1e8 /* times its mass */
#else
#define PIN_WEIGHT 1e5f
#endif
#define PIN_CLOSING_SHARE 0.5f

INLINE global ts_rigid_state *state_of_rigid(const Island *island, uint index) {
    return (global ts_rigid_state *)(island->state + island->rigids[index].state);
}

INLINE void read_rigid(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    global const ts_rigid_state *state = state_of_rigid(island, index);
    global RigidWork *work = island->rigid_work + index;
    work->centre = joined3(state->centre);
    work->turn = (wide4)(joined3(state->turn), joined(state->turn[3]));
    work->spin = times_turned(rigid->per_gyration[0], work->turn, joined3(state->angular));
    work->motion = (Screw){joined3(state->velocity), work->spin};
    work->free = screw_times((Screw){joined3(state->velocity), joined3(state->angular)}, rigid->mass);
    work->booked = (Screw){(wide3)0, (wide3)0};
}

INLINE wide3 arm_of_vertex(const Island *island, uint rigid, wide4 turn, uint place) {
    return turned(turn, load_wide3(island->shapes[island->rigids[rigid].first_shape + place].arm));
}

/* 1 along each axis that a pin holds, else 0. */
INLINE wide3 held_of(const View *view, const Vertex *vertex) {
    return vertex->attachment ? to_wide3(-held_axes(attachment_of(view, vertex))) : (wide3)0;
}

/* Adds the normal equations of a point with a weight for each axis. Along axis a they have six sums, over the products
 * of 1, arm[c] and -arm[b], with a, b, c in cyclic order. */
INLINE void add_weights(wide3 arm, wide3 weights, scalar *sums) {
    const wide3 next = arm.zxy, last = -arm.yzx;
    const wide3 products[6] = {1, next, next * next, last, last * next, last * last};
    UNROLLED for (uint i = 0; i < 6; i++) vstore3(vload3(i, sums) + weights * products[i], i, sums);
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
INLINE wide3 pinned_velocity(const Island *island, const View *view, uint rigid, wide3 arm, Vertex *vertex) {
    global const RigidWork *work = island->rigid_work + rigid;
    hold(view, &island->step, attachment_of(view, vertex), vertex);
    return to_wide3(vertex->velocity) - arc_velocity(island, work, arm) +
           (wide_metres_of(view, vertex) - work->centre - arm) * (scalar)(PIN_CLOSING_SHARE * island->step.per_length);
}

enum { SUM_IMPULSE = 0, SUM_HELD = 6, SUM_TOUCHES = 12, SUM_PINNED, VERTEX_SUMS };

INLINE void gather_vertices(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    global RigidWork *work = island->rigid_work + index;
    const View view = view_of_body(island, rigid->body);
    const uint near = colliders_near(island, &view, index, convert_float3(work->motion.linear));
    scalar totals[VERTEX_SUMS];
    EACH_LANE_OF(lane, rigid->vertices.count) {
        scalar sums[VERTEX_SUMS] = {0};
        uint touches = 0;
        IN_LANE(place, lane, rigid->vertices.count) {
            Vertex vertex;
            load_vertex(&view, island->side ^ 1, rigid->vertices.first + place, &vertex);
            const wide3 arm = arm_of_vertex(island, index, work->turn, place), held = held_of(&view, &vertex);
            if (near)
                touches = list_touches(island, &view, index, place, &vertex, near, touches);
            add_screw(screw_at(arm, to_wide3(impulse_on(island, &view, &vertex))), sums + SUM_IMPULSE);
            if (!any(held > 0))
                continue;
            add_screw(screw_at(arm, held * pinned_velocity(island, &view, index, arm, &vertex)), sums + SUM_HELD);
            sums[SUM_PINNED]++;
        }
        sums[SUM_TOUCHES] = work->lane_touches[lane] = touches;
        put_lane(island, lane, VERTEX_SUMS, sums);
    }
    add_lanes(island, rigid->vertices.count, VERTEX_SUMS, totals);
    if (ITEM != 0)
        return;
    work->free = screw_sum(work->free, screw_in(totals + SUM_IMPULSE));
    work->free.linear += load_wide3(view.world->gravity) * ((scalar)rigid->mass * island->step.kick);
    work->held = screw_times(screw_in(totals + SUM_HELD), PIN_WEIGHT * rigid->mass);
    work->touch_count = (uint)totals[SUM_TOUCHES];
    work->is_pinned = totals[SUM_PINNED] > 0;
}

INLINE wide3 tied_mobility(const Island *island, uint site) {
    const uint first = island->ties[island->sites[site].tie].site;
    return island->site_work[site == first ? site + 1 : first].mobility;
}

/* The mass that a soft site brings to its tie, which the rigid body's site keeps. One that is held has that of the
 * rigid body, and so takes a few rounds. */
INLINE wide3 weigh_tied_site(const Island *island, uint rigid, uint site) {
    const wide3 mobility = tied_mobility(island, site);
    return island->site_work[site].direction = select((wide3)island->rigids[rigid].mass, 1 / mobility, mobility > 0);
}

INLINE void set_mobility(const Island *island, uint index, const scalar *weights) {
    global const ts_rigid *rigid = island->rigids + index;
    global RigidWork *work = island->rigid_work + index;
    scalar matrix[36];
    UNROLLED for (uint i = 0; i < 3; i++) {
        const wide3 axis = (wide3)(i == 0, i == 1, i == 2) * (scalar)rigid->mass;
        vstore3(axis, 2 * i, matrix);
        vstore3((wide3)0, 2 * i + 1, matrix);
        vstore3((wide3)0, 6 + 2 * i, matrix);
        vstore3(times_turned(rigid->gyration[0], work->turn, axis), 7 + 2 * i, matrix);
    }
    UNROLLED for (uint axis = 0; axis < 3; axis++) {
        const uint unknown[3] = {axis, 3 + (axis + 1) % 3, 3 + (axis + 2) % 3};
        UNROLLED for (uint i = 0; i < 3; i++) {
            UNROLLED for (uint j = 0; j < 3; j++) matrix[6 * unknown[i] + unknown[j]] +=
                weights[3 * (j <= i ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i) + axis];
        }
    }
    invert(matrix);
    UNROLLED for (uint i = 0; i < 36; i++) work->mobility[i] = matrix[i];
}

/* Once its vertices are gathered. */
INLINE void weigh_rigid(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    global const RigidWork *work = island->rigid_work + index;
    const View view = view_of_body(island, rigid->body);
    const uint vertices = work->is_pinned ? rigid->vertices.count : 0, count = max(vertices, rigid->entries.count);
    scalar totals[MOST_SUMS];
    EACH_LANE_OF(lane, count) {
        scalar sums[MOST_SUMS] = {0};
        IN_LANE(place, lane, vertices) {
            const Vertex vertex = {.attachment = in_array(&view, TS_ARRAY_ENDS, 0, rigid->vertices.first + place)->w >>
                                                 TS_MOST_TOUCHES};
            if (vertex.attachment)
                add_weights(arm_of_vertex(island, index, work->turn, place),
                            held_of(&view, &vertex) * (PIN_WEIGHT * rigid->mass), sums);
        }
        IN_LANE(i, lane, rigid->entries.count) {
            const uint site = island->entries[rigid->entries.first + i];
            if (island->sites[site].tie != TS_NO_PART)
                add_weights(island->site_work[site].arm, weigh_tied_site(island, index, site), sums);
        }
        put_lane(island, lane, MOST_SUMS, sums);
    }
    add_lanes(island, count, MOST_SUMS, totals);
    if (ITEM == 0)
        set_mobility(island, index, totals);
}

/* Before a step is taken again. Contact between surfaces leaves its impulses in the vertices' REMAINDER cells. */
INLINE void gather_contact(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    global RigidWork *work = island->rigid_work + index;
    const View view = view_of_body(island, rigid->body);
    scalar totals[6];
    EACH_LANE_OF(lane, rigid->vertices.count) {
        scalar sums[6] = {0};
        IN_LANE(place, lane, rigid->vertices.count) {
            const float3 impulse =
                as_float4(*in_array(&view, TS_ARRAY_REMAINDER, 0, rigid->vertices.first + place)).xyz;
            if (any(impulse != 0))
                add_screw(screw_at(arm_of_vertex(island, index, work->turn, place), to_wide3(impulse)), sums);
        }
        put_lane(island, lane, 6, sums);
    }
    add_lanes(island, rigid->vertices.count, 6, totals);
    if (ITEM == 0)
        work->free = screw_sum(work->free, screw_in(totals));
}

/* How much faster than the rigid body's site its tied one goes. */
INLINE wide3 tied_lead(const Island *island, uint site) {
    const uint first = island->ties[island->sites[site].tie].site;
    return tie_error(island, first) * (scalar)(site == first ? -1 : 1);
}

/* The impulse of its sites and touches. `with_tied` adds the momentum of the soft sites that are tied to it. */
INLINE Screw sum_impulses(const Island *island, uint index, bool with_tied) {
    global const ts_rigid *rigid = island->rigids + index;
    global const RigidWork *work = island->rigid_work + index;
    const uint vertices = work->touch_count ? rigid->vertices.count : 0, count = max(vertices, rigid->entries.count);
    const scalar kick = island->step.kick;
    scalar totals[6];
    EACH_LANE_OF(lane, count) {
        scalar sums[6] = {0};
        for (uint i = 0; lane < vertices && i < work->lane_touches[lane]; i++) {
            global const TouchWork *touch = touch_in(island, index, lane, i);
            add_screw(screw_at(to_wide3(touch->arm.xyz), to_wide3(touch->force.xyz) * kick), sums);
        }
        IN_LANE(i, lane, rigid->entries.count) {
            const uint site = island->entries[rigid->entries.first + i];
            const wide3 arm = island->site_work[site].arm;
            wide3 impulse = island->site_work[site].force * kick;
            if (with_tied && island->sites[site].tie != TS_NO_PART)
                impulse +=
                    island->site_work[site].direction * (velocity_at(work->motion, arm) + tied_lead(island, site));
            add_screw(screw_at(arm, impulse), sums);
        }
        put_lane(island, lane, 6, sums);
    }
    add_lanes(island, count, 6, totals);
    return screw_in(totals);
}

INLINE void move_rigid(const Island *island, uint index) {
    global RigidWork *work = island->rigid_work + index;
    const Screw impulses = sum_impulses(island, index, true);
    if (ITEM == 0 && work->touch_count)
        raise_to(&island->board->needs_rounds, true);
    if (ITEM == 0)
        work->motion = matrix_times(work->mobility, screw_sum(screw_sum(work->free, work->held), impulses));
}

/* Once it has moved, its ties to soft bodies get the forces that this took. */
INLINE void pull_tied_sites(const Island *island, uint index, uint round) {
    SHARE_OF(entry, island->rigids[index].entries) {
        const uint site = island->entries[entry];
        if (island->sites[site].tie == TS_NO_PART)
            continue;
        const uint first = island->ties[island->sites[site].tie].site;
        const wide3 error = tie_error(island, first);
        set_tie_force(island, first,
                      island->site_work[first].force -
                          island->site_work[site].direction * error * (1 / (scalar)island->step.kick));
        note_change(island, round, error);
        if (any(tied_mobility(island, site) == 0))
            raise_to(&island->board->needs_rounds, true);
    }
}

/* The midpoint rule, which keeps the angular momentum as it is, and lets the energy neither grow nor fade. */
INLINE wide4 turn_after(const Island *island, uint index, wide3 angular) {
    global const RigidWork *work = island->rigid_work + index;
    const scalar length = island->step.length;
    wide3 spin = work->motion.angular;
    ROLLED for (uint i = 0; i < 3; i++) spin =
        times_turned(island->rigids[index].per_gyration[0], turned_on(work->turn, spin * (length / 2)), angular);
    return turned_on(work->turn, spin * length);
}

/* `reaction` is a motion, which at each pinned vertex is the impulse of its pin. */
INLINE void finish_vertex(const Island *island, const View *view, wide3 target, wide3 reaction, Vertex *vertex) {
    vertex->velocity = convert_float3((target - wide_metres_of(view, vertex)) * (1 / (scalar)island->step.length));
    if (vertex->attachment) {
        global ts_attachment *attachment = attachment_of(view, vertex);
        hold(view, &island->step, attachment, vertex);
        vstore3(vload3(0, attachment->impulse) + convert_float3(held_of(view, vertex) * reaction), 0,
                attachment->impulse);
    }
    vertex->remainder = 0;
    vertex->position += stride_of(view, island->step.length, vertex->velocity);
    store_vertex(view, island->side, vertex->index, vertex);
}

/* The pins share their reaction so that the sum of its squares is least. */
INLINE void finish_rigid(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    global RigidWork *work = island->rigid_work + index;
    const View view = view_of_body(island, rigid->body);
    const Screw booked = work->booked, given = screw_sum(work->free, sum_impulses(island, index, false));
    if (ITEM >= min(rigid->vertices.count, (uint)TS_JOINT_LANES))
        return;
    const Screw own = work->is_pinned ? (Screw){work->motion.linear,
                                                times_turned(rigid->gyration[0], work->turn, work->motion.angular)}
                                      : screw_times(given, 1 / (scalar)rigid->mass);
    const Screw borne = screw_sum(screw_times(own, rigid->mass), screw_times(given, -1));
    const Screw reaction =
        screw_times(matrix_times(work->mobility, screw_sum(borne, screw_times(booked, -1))), PIN_WEIGHT * rigid->mass);
    const wide3 centre = work->centre + own.linear * island->step.length;
    const wide4 turn = turn_after(island, index, own.angular);
    EACH_LANE_OF(lane, rigid->vertices.count) {
        uint touch = 0;
        IN_LANE(place, lane, rigid->vertices.count) {
            Vertex vertex;
            if (island->is_retake)
                load_taken_back(island, &view, rigid->vertices.first + place, &vertex);
            else
                load_vertex(&view, island->side ^ 1, rigid->vertices.first + place, &vertex);
            vertex.live = 0;
            const bool touches =
                touch < work->lane_touches[lane] && touch_in(island, index, lane, touch)->place == place;
            *slip_of(&view, vertex.index) =
                (float4)(touches ? slip_after(island, &view, index, touch_in(island, index, lane, touch)) : (float3)0,
                         0);
            for (; touch < work->lane_touches[lane] && touch_in(island, index, lane, touch)->place == place; touch++)
                finish_touch(island, &view, index, touch_in(island, index, lane, touch), &vertex);
            finish_vertex(island, &view, centre + arm_of_vertex(island, index, turn, place),
                          vertex.attachment ? velocity_at(reaction, arm_of_vertex(island, index, work->turn, place))
                                            : (wide3)0,
                          &vertex);
        }
    }
    if (ITEM != 0)
        return;
    global ts_rigid_state *state = state_of_rigid(island, index);
    work->booked = borne;
    store_split3(centre, state->centre);
    store_split3(turn.xyz, state->turn);
    state->turn[3] = split_of(turn.w);
    store_split3(own.linear, state->velocity);
    store_split3(own.angular, state->angular);
}
