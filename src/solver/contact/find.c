/* Finding the pairs. Nothing here changes a result, only how often it must be done. */
#include "solver/contact/parts.h"

enum { FINDS_FOR_A_TREE = 64, SHORTEST_HORIZON = 4, LONGEST_HORIZON = 1024 };

ts_status ts_contact_read_counters(ts_sim *sim, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    return ts_buffer_read(sim->device, contact->buffers.counters, 0, sizeof *contact->report, contact->report, error);
}

ts_status ts_contact_foresee(ts_sim *sim, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    TS_TRY(TS_CONTACT_LAUNCH(sim, TS_FORESEE_PATHS, contact->counts.points, error, TS_ARG(contact->buffers.spheres),
                             TS_ARG(contact->buffers.sweeps)));
    if (contact->finds_on_tree++ >= FINDS_FOR_A_TREE) {
        TS_TRY(ts_tree_build(&contact->tree, error));
        contact->finds_on_tree = 0;
    }
    return ts_tree_refit(&contact->tree, error);
}

/* A far horizon makes long paths, and so many pairs; it is of use only as long as the margins last. */
static void adapt_horizon(ts_contact *contact) {
    uint32_t *horizon = &contact->counts.horizon;
    *horizon = contact->report->spent & TS_SPENT_MARGIN ? (*horizon + contact->steps_on_list) / 2 : *horizon * 3 / 2;
    *horizon = *horizon < SHORTEST_HORIZON ? SHORTEST_HORIZON : *horizon > LONGEST_HORIZON ? LONGEST_HORIZON : *horizon;
}

/* Gives the mask of the table of anchors, or 0 if there are none. */
static ts_status index_anchors(ts_sim *sim, const cl_mem *anchors, uint32_t most, uint32_t *mask, ts_error *error) {
    const ts_contact *contact = sim->engine.contact;
    *mask = most ? 1 : 0;
    while (most && *mask < 2 * most - 1)
        *mask = 2 * *mask + 1;
    TS_TRY(ts_buffer_zero(sim->device, contact->lists.slots, (most ? *mask + 1 : 0) * sizeof(uint32_t), error));
    return TS_CONTACT_LAUNCH(sim, TS_INDEX_ANCHORS, most, error, TS_ARG(*anchors), TS_ARG(contact->lists.slots),
                             TS_ARG(*mask));
}

static ts_status search(ts_sim *sim, ts_error *error) {
    const ts_contact *contact = sim->engine.contact;
    const ts_pair_lists *lists = &contact->lists;
    TS_TRY(ts_contact_launch(sim, TS_END_PAUSE, 2 * sim->world_count, NULL, 0, error));
    return TS_CONTACT_LAUNCH(sim, TS_FIND_PAIRS, contact->counts.faces, error, TS_ARG(contact->tree.nodes),
                             TS_ARG(contact->tree.faces),
                             TS_ARG(*(contact->is_first_list ? &lists->saved : &lists->carried)), TS_ARG(lists->slots),
                             TS_ARG(contact->anchor_mask), TS_ARG(contact->is_first_list));
}

ts_status ts_contact_begin_find(ts_sim *sim, bool is_start, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    const ts_pair_lists *lists = &contact->lists;
    const uint32_t most_anchors = is_start ? contact->saved_count : contact->report->pairs, of_moving = true;
    if (!is_start) {
        adapt_horizon(contact);
        TS_TRY(TS_CONTACT_LAUNCH(sim, TS_LIST_ANCHORS, most_anchors, error, TS_ARG(lists->pairs), TS_ARG(most_anchors),
                                 TS_ARG(lists->carried), TS_ARG(of_moving)));
    }
    TS_TRY(index_anchors(sim, is_start ? &lists->saved : &lists->carried, most_anchors, &contact->anchor_mask, error));
    TS_TRY(ts_contact_foresee(sim, error));
    contact->steps_on_list = 0;
    contact->is_first_list = is_start;
    return search(sim, error);
}

ts_status ts_contact_grow_list(ts_sim *sim, ts_error *error) {
    const ts_contact *contact = sim->engine.contact;
    while (contact->report->pairs > contact->counts.capacity) {
        TS_TRY(ts_contact_make_room(sim, contact->report->pairs, error));
        TS_TRY(search(sim, error));
        TS_TRY(ts_contact_read_counters(sim, error));
    }
    return TS_OK;
}

ts_status ts_contact_find(ts_sim *sim, bool is_start, ts_error *error) {
    TS_TRY(ts_contact_begin_find(sim, is_start, error));
    TS_TRY(ts_contact_read_counters(sim, error));
    return ts_contact_grow_list(sim, error);
}
