/* The phase of the joints: rigid bodies, attachments, tendons, and cavities that are given a volume. It comes after
 * each step, and again after each pass of contact, which changes that step.
 *
 * Joints are constraints on velocities, so they add no stiffness and never shorten the step. Their forces are found in
 * rounds, which start from those of the step before: Catto 2005, "Iterative Dynamics with Temporal Coherence". In a
 * round every joint is solved at once, each on its own share of the masses: Tonge, Benevolenski and Voroshilov 2012,
 * "Mass splitting for jitter-free parallel rigid body simulation". */
#include "kernels/joints/links.h"
#include "kernels/joints/rigid.h"

enum { MOST_ROUNDS = 24 };

/* What holds for the whole step: where all is, and how heavy. None of it needs the soft bodies' new velocities. */
INLINE void begin_step(const Island *island) {
    const ts_island *own = &island->own;
    QUARTER_SHARE(1, i, own->rigids) read_rigid(island, i);
    BACK_SHARE(i, own->nodes) begin_node(island, i);
    all_meet();
    FRONT_SHARE(i, own->rigid_lanes) gather_vertices(island, i);
    QUARTER_SHARE(1, i, own->sites) place_firm_site(island, i);
    BACK_SHARE(i, own->sites) place_soft_site(island, i);
    all_meet();
    FRONT_SHARE(i, own->rigid_lanes) weigh_points(island, i);
    BACK_SHARE(i, own->link_lanes) direct_link(island, i);
    all_meet();
    add_rigid_lanes(island, SUM_LOADS, LANE_SUMS);
    BACK_SHARE(i, own->ties) begin_tie(island, i);
    all_meet();
    FRONT_SHARE(i, own->rigids) weigh_rigid(island, i);
    QUARTER_SHARE(1, i, own->rigids) load_rigid(island, i);
}

INLINE void begin_retake(const Island *island) {
    const ts_island *own = &island->own;
    FRONT_SHARE(i, own->rigid_lanes) gather_contact(island, i);
    BACK_SHARE(i, own->nodes) begin_node(island, i);
    all_meet();
    add_rigid_lanes(island, SUM_LOADS, 6);
    all_meet();
    FRONT_SHARE(i, own->rigids) {
        WORK RigidWork *work = island->work.rigids + i;
        work->free = screw_plus(screw_in(work, SUM_LOADS), 1, work->free);
    }
}

/* Gives all the bodies the velocities that the present forces lead to. */
INLINE void move_bodies(const Island *island, uint round) {
    const ts_island *own = &island->own;
    BACK_SHARE(i, own->nodes) move_node(island, i, round);
    all_meet();
    FRONT_SHARE(i, own->rigid_lanes) gather_impulses(island, i);
    all_meet();
    add_rigid_lanes(island, SUM_IMPULSES, 6);
    all_meet();
    FRONT_SHARE(i, own->rigids) move_rigid(island, i);
    all_meet();
    FRONT_SHARE(i, own->rigid_lanes) pull_tied_sites(island, i, round);
    all_meet();
}

/* Before the first round that solves any. */
INLINE void weigh_joints(const Island *island) {
    const ts_island *own = &island->own;
    FRONT_SHARE(i, own->rigid_lanes) {
        const ts_lane lane = island->lanes[i];
        EACH_TOUCH(number, island, i) weigh_touch(island, lane.owner, touch_in(island, lane, number));
    }
    BACK_SHARE(i, own->ties) weigh_tie(island, i);
    BACK_SHARE(i, own->link_lanes) weigh_link(island, i);
    all_meet();
    BACK_SHARE(i, own->links) begin_link(island, i);
}

INLINE void solve_joints(const Island *island, uint round) {
    const ts_island *own = &island->own;
    FRONT_SHARE(i, own->rigid_lanes) {
        const ts_lane lane = island->lanes[i];
        EACH_TOUCH(number, island, i) solve_touch(island, lane.owner, touch_in(island, lane, number), round);
    }
    BACK_SHARE(i, own->link_lanes) measure_link(island, i);
    all_meet();
    FRONT_SHARE(i, own->ties) solve_tie(island, i, round);
    BACK_SHARE(i, own->links) solve_link(island, i);
    all_meet();
    BACK_SHARE(i, own->link_lanes) spread_link(island, i, round);
    all_meet();
}

INLINE void finish_step(const Island *island) {
    const ts_island *own = &island->own;
    BACK_SHARE(i, own->nodes) finish_node(island, i);
    FRONT_SHARE(i, own->rigids) finish_rigid(island, i);
    all_meet();
    FRONT_SHARE(i, own->rigid_lanes) finish_vertices(island, i);
    QUARTER_SHARE(2, i, own->ties) finish_tie(island, i);
    QUARTER_SHARE(2, i, own->links) finish_link(island, i);
}

INLINE void solve_island(const Island *island) {
    const ts_island *own = &island->own;
    if (ITEM == 0)
        island->board->moving_round = island->board->needs_rounds = 0;
    if (island->is_retake)
        begin_retake(island);
    else
        begin_step(island);
    for (uint round = 0;; round++) {
        move_bodies(island, round);
        if (round == MOST_ROUNDS || (own->is_direct && !island->board->needs_rounds) ||
            (round >= own->fewest_rounds && island->board->moving_round < round))
            break;
        all_meet();
        if (round == 0)
            weigh_joints(island);
        solve_joints(island, round);
    }
    finish_step(island);
}
