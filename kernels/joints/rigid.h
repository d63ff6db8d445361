/* A rigid body's step.
 *
 * Its motion is the weighted least-squares fit to its own momentum, to the soft sites that are tied to it, and with a
 * far greater weight to its pins. So those take no rounds, whatever the masses. */
#include "kernels/joints/rigid_vertices.h"
#include "kernels/joints/ties.h"

#define SLIGHT_TURN 1e-3f /* rad in a step: one round finds such a turn to within about its cube */

INLINE global ts_rigid_state *state_of_rigid(const Island *island, uint index) {
    return (global ts_rigid_state *)(island->state + island->rigids[index].state);
}

INLINE Screw screw_in(WORK const RigidWork *work, uint first) {
    return (Screw){vload3(0, work->sums + first), vload3(1, work->sums + first)};
}

INLINE Weights weights_in(WORK const RigidWork *work, uint first) {
    WORK const scalar *sums = work->sums + first;
    return (Weights){vload3(0, sums), vload3(1, sums), vload3(2, sums),
                     vload3(3, sums), vload3(4, sums), vload3(5, sums)};
}

INLINE void put_weights(WORK LaneWork *lane, uint column, Weights weights) {
    put_screw(lane, column, (Screw){weights.mass, weights.next});
    put_screw(lane, column + 6, (Screw){weights.next_squared, weights.last});
    put_screw(lane, column + 12, (Screw){weights.both, weights.last_squared});
}

INLINE uint items_in_sum(global const ts_rigid *rigid, WORK const RigidWork *work, uint sum) {
    if (sum >= SUM_IMPULSES)
        return max(rigid->entries.count, work->sums[SUM_TOUCHES] > 0 ? rigid->vertices.count : 0);
    if (sum >= SUM_TIED && sum < SUM_PINS)
        return rigid->entries.count;
    return sum < SUM_TIED || sum == SUM_TOUCHES || work->is_pinned ? rigid->vertices.count : 0;
}

/* Adds up the first `width` columns of each rigid body's lanes, into its sums from `first` on. */
INLINE void add_rigid_lanes(const Island *island, uint first, uint width) {
    FRONT_SHARE(item, ((ts_range){0, island->own.rigids.count * width})) {
        const uint index = island->own.rigids.first + item / width, sum = first + item % width;
        global const ts_rigid *rigid = island->rigids + index;
        WORK RigidWork *work = island->work.rigids + index;
        work->sums[sum] = sum_lanes_of(island, rigid->first_lane, items_in_sum(rigid, work, sum), item % width);
    }
}

INLINE void read_rigid(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    global const ts_rigid_state *state = state_of_rigid(island, index);
    WORK RigidWork *work = island->work.rigids + index;
    const wide4 turn = (wide4)(joined3(state->turn), joined(state->turn[3]));
    const Matrix rotation = rotation_of(turn);
    const Screw own = {joined3(state->velocity), joined3(state->angular)};
    const wide3 centre = joined3(state->centre),
                spin = turned_times(load_matrix(rigid->per_gyration[0]), rotation, own.angular);
    work->turn = turn;
    work->rotation = rotation;
    work->centre = centre;
    work->spin = spin;
    work->motion = (Screw){own.linear, spin};
    work->free = screw_times(own, rigid->mass);
    work->booked = NO_SCREW;
    work->is_pinned = work->has_held_tie = false;
    work->near = colliders_near(island, index);
}

/* A soft site brings its mass to its tie, and the rigid body's site keeps that. One that is held has the rigid body's,
 * and so takes a few rounds. */
INLINE void weigh_points(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    global const ts_rigid *rigid = island->rigids + lane.owner;
    WORK RigidWork *work = island->work.rigids + lane.owner;
    Weights tied = NO_WEIGHTS;
    IN_LANE(entry, lane, rigid->entries) {
        const uint site = island->entries[entry], partner = island->sites[site].partner;
        if (partner == TS_NO_PART)
            continue;
        WORK SiteWork *own = site_work(island, site);
        const wide3 mobility = get(site_work(island, partner)->mobility), arm = get(own->arm);
        const wide3 mass = select((wide3)rigid->mass, inverses_of(mobility), mobility > 0);
        put(own->lead, closing_velocity(island, site, partner, CLOSING_SHARE) - arc_velocity(island, work, arm));
        put(own->direction, mass);
        tied = weights_with(tied, arm, mass);
        if (any(mobility == 0))
            work->has_held_tie = true;
    }
    put_weights(lane_work(island, index), SUM_TIED, tied);
    if (work->is_pinned)
        put_weights(lane_work(island, index), SUM_PINS, weigh_pins(island, lane));
}

INLINE void load_rigid(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    WORK RigidWork *work = island->work.rigids + index;
    const Screw weight = {load_wide3(view_of_body(island, rigid->body).world->gravity), (wide3)0};
    work->free = screw_plus(weight, (scalar)rigid->mass * island->step.kick,
                            screw_plus(screw_in(work, SUM_LOADS), 1, work->free));
}

INLINE void weigh_rigid(const Island *island, uint index) {
    global const ts_rigid *rigid = island->rigids + index;
    WORK RigidWork *work = island->work.rigids + index;
    work->mobility = mobility_of(rigid->mass, load_matrix(rigid->gyration[0]), work->rotation,
                                 weights_sum(weights_in(work, SUM_TIED), weights_in(work, SUM_PINS)));
}

/* The impulses of a lane's touches and sites, and the momentum that the tied ones want to have. */
INLINE void gather_impulses(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    const scalar kick = island->step.kick;
    Screw sum = NO_SCREW;
    EACH_TOUCH(number, island, index) {
        global const TouchWork *touch = touch_in(island, lane, number);
        sum = screw_with(sum, to_wide3(touch->arm.xyz), to_wide3(touch->force.xyz) * kick);
    }
    IN_LANE(entry, lane, island->rigids[lane.owner].entries) {
        const uint site = island->entries[entry], partner = island->sites[site].partner;
        WORK SiteWork *own = site_work(island, site);
        const wide3 arm = get(own->arm);
        wide3 impulse = get(own->force) * kick;
        if (partner != TS_NO_PART) {
            const wide3 wanted = get(own->lead) + soft_site_velocity(island, partner);
            impulse = product_plus(get(own->direction), wanted, impulse);
            put(own->wanted, wanted);
        }
        sum = screw_with(sum, arm, impulse);
    }
    put_screw(lane_work(island, index), 0, sum);
}

INLINE void move_rigid(const Island *island, uint index) {
    WORK RigidWork *work = island->work.rigids + index;
    const Screw held = screw_plus(screw_in(work, SUM_HELD), PIN_WEIGHT * island->rigids[index].mass, work->free);
    work->motion = motion_of(work->mobility, screw_plus(screw_in(work, SUM_IMPULSES), 1, held));
    if (work->sums[SUM_TOUCHES] > 0 || work->has_held_tie)
        island->board->needs_rounds = true;
}

/* Once the body has moved, a lane's ties to soft bodies get the forces that this took. */
INLINE void pull_tied_sites(const Island *island, uint index, uint round) {
    const ts_lane lane = island->lanes[index];
    IN_LANE(entry, lane, island->rigids[lane.owner].entries) {
        const uint site = island->entries[entry], partner = island->sites[site].partner;
        if (partner == TS_NO_PART)
            continue;
        WORK const SiteWork *own = site_work(island, site);
        pull_site(island, site, partner,
                  get(own->wanted) - velocity_at(island->work.rigids[lane.owner].motion, get(own->arm)), round);
    }
}

/* The midpoint rule, which keeps the angular momentum as it is, and lets the energy neither grow nor fade. It works in
 * the body's own frame. */
INLINE wide4 turn_after(const Island *island, uint index, wide3 angular) {
    WORK const RigidWork *work = island->work.rigids + index;
    const Matrix per_gyration = load_matrix(island->rigids[index].per_gyration[0]);
    const scalar length = island->step.length;
    const wide3 own = transpose_times(work->rotation, angular);
    wide3 spin = transpose_times(work->rotation, work->motion.angular);
    const uint rounds = dotted(spin, spin) * length * length < SLIGHT_TURN * SLIGHT_TURN ? 1 : 3;
    ROLLED for (uint i = 0; i < rounds; i++) spin = matrix_times(per_gyration, seen_after(spin * (length / 2), own));
    return turned_on(work->turn, spin * length);
}

/* The pins share their reaction so that the sum of its squares is least. */
INLINE Screw finish_pinned(const Island *island, uint index, Screw given) {
    global const ts_rigid *rigid = island->rigids + index;
    WORK RigidWork *work = island->work.rigids + index;
    const Screw own = {work->motion.linear,
                       turned_times(load_matrix(rigid->gyration[0]), work->rotation, work->motion.angular)};
    const Screw borne = screw_plus(own, rigid->mass, screw_times(given, -1));
    work->reaction =
        screw_times(motion_of(work->mobility, screw_plus(work->booked, -1, borne)), PIN_WEIGHT * rigid->mass);
    work->booked = borne;
    return own;
}

/* Its momentum is what it was given, less what the tied sites keep by moving with it. */
INLINE void finish_rigid(const Island *island, uint index) {
    WORK RigidWork *work = island->work.rigids + index;
    const Screw kept = momentum_of(weights_in(work, SUM_TIED), work->motion);
    const Screw given = screw_plus(screw_plus(kept, -1, screw_in(work, SUM_IMPULSES)), 1, work->free);
    work->reaction = NO_SCREW;
    const Screw own = work->is_pinned ? finish_pinned(island, index, given)
                                      : screw_times(given, wide_inverse(island->rigids[index].mass));
    const wide3 centre = product_plus(own.linear, island->step.length, work->centre);
    const wide4 turn = turn_after(island, index, own.angular);
    work->next_centre = centre;
    work->next_turn = turn;
    global ts_rigid_state *state = state_of_rigid(island, index);
    store_split3(centre, state->centre);
    store_split3(turn.xyz, state->turn);
    state->turn[3] = split_of(turn.w);
    store_split3(own.linear, state->velocity);
    store_split3(own.angular, state->angular);
}
