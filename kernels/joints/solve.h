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

/* What holds for the whole step: where all is, and how heavy. */
INLINE void begin_step(const Island *island) {
    const ts_island *own = &island->own;
    for (uint i = ITEM; i < own->rigids.count; i += ITEMS)
        read_rigid(island, own->rigids.first + i);
    all_meet();
    SHARE_OF(i, own->sites) place_site(island, i);
    SHARE_OF(i, own->ties) set_tie_force(island, island->ties[i].site, load_wide3(state_of_tie(island, i)->force));
    EACH_OF(i, own->rigids) gather_vertices(island, i);
    all_meet();
    EACH_OF(i, own->rigids) weigh_rigid(island, i);
    all_meet();
    SHARE_OF(i, own->ties) weigh_tie(island, i);
    EACH_OF(i, own->rigids) {
        EACH_LANE_OF(lane, island->rigids[i].vertices.count) {
            EACH_TOUCH(number, island, i, lane) weigh_touch(island, i, touch_in(island, i, lane, number));
        }
    }
    EACH_OF(i, own->links) begin_link(island, i);
}

/* Gives all the bodies the velocities that the present forces lead to. */
INLINE void move_bodies(const Island *island, uint round) {
    all_meet();
    SHARE_OF(i, island->own.nodes) move_node(island, i);
    all_meet();
    EACH_OF(i, island->own.rigids) move_rigid(island, i);
    all_meet();
    EACH_OF(i, island->own.rigids) pull_tied_sites(island, i, round);
    all_meet();
}

INLINE void solve_joints(const Island *island, uint round) {
    SHARE_OF(i, island->own.ties) solve_tie(island, i, round);
    EACH_OF(i, island->own.rigids) {
        EACH_LANE_OF(lane, island->rigid_work[i].touch_count ? island->rigids[i].vertices.count : 0) {
            EACH_TOUCH(number, island, i, lane) solve_touch(island, i, touch_in(island, i, lane, number), round);
        }
    }
    EACH_OF(i, island->own.links) solve_link(island, i, round);
}

INLINE void finish_step(const Island *island) {
    const ts_island *own = &island->own;
    EACH_OF(i, own->rigids) finish_rigid(island, i);
    SHARE_OF(i, own->nodes) {
        move_node(island, i);
        finish_node(island, i);
    }
    SHARE_OF(i, own->ties) finish_tie(island, i);
    SHARE_OF(i, own->links) island->state[island->links[i].state] = (float)island->link_work[i].force;
}

INLINE void solve_island(const Island *island) {
    const ts_island *own = &island->own;
    if (ITEM == 0)
        island->board->moving_round = island->board->needs_rounds = 0;
    SHARE_OF(i, own->nodes) begin_node(island, i);
    for (uint i = 0; island->is_retake && i < own->rigids.count; i++)
        gather_contact(island, own->rigids.first + i);
    if (!island->is_retake)
        begin_step(island);
    for (uint round = 0;; round++) {
        move_bodies(island, round);
        const bool is_done = round == MOST_ROUNDS || (own->is_direct && !island->board->needs_rounds) ||
                             (round >= own->fewest_rounds && island->board->moving_round < round);
        all_meet();
        if (is_done)
            break;
        solve_joints(island, round);
    }
    finish_step(island);
}

#define JOINT_PARAMETERS                                                                                               \
    global const ts_island *islands, global const ts_rigid *rigids, global const ts_rigid_vertex *shapes,              \
        global const ts_node *nodes, global const ts_site *sites, global const ts_tie *ties,                           \
        global const ts_link *links, global const uint *entries, global float *joint_state,                            \
        global RigidWork *rigid_work, global TouchWork *touch_work, global NodeWork *node_work,                        \
        global SiteWork *site_work, global LinkWork *link_work

/* Island `number` after step `step` of its world, in a kernel with BUFFER_PARAMETERS and JOINT_PARAMETERS. */
#define ISLAND(number, step, is_retake, board)                                                                         \
    ((Island){WHOLE_VIEW, islands[number], step_of(worlds + islands[number].world, step),                              \
              side_before(worlds + islands[number].world, (step) + 1), is_retake, rigids, shapes, nodes, sites, ties,  \
              links, entries, joint_state, rigid_work, touch_work, node_work, site_work, link_work, board})
