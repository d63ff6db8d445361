/* Finding the pairs. Nothing here changes a result, only how often it must be done. */
#include "collision/parts.h"

#include <math.h>
#include <stddef.h>

#define MOST_SPREADING 1.5F

enum { FINDS_FOR_A_CHECK = 64, SLOTS_FOR_AN_ITEM = 16 };

ts_status ts_contact_read_counters(ts_contact *contact, ts_error *error) {
    return ts_buffer_read(contact->store->device, contact->buffers.counters, 0, sizeof *contact->report,
                          contact->report, error);
}

/* A new BVH is no better while its runs of leaves stay together. Those of cloth do, whereas new runs would mix its
 * folds. */
static ts_status keep_bvh_tight(ts_contact *contact, ts_error *error) {
    const ts_bvh *bvh = &contact->bvh;
    const bool is_built = contact->finds_on_bvh != UINT32_MAX;
    if (is_built && ++contact->finds_on_bvh % FINDS_FOR_A_CHECK)
        return TS_OK;
    float spread = INFINITY;
    if (is_built)
        TS_TRY(ts_bvh_measure_spread(bvh, &spread, error));
    contact->finds_on_bvh = 0;
    if (spread <= MOST_SPREADING * contact->built_spread)
        return TS_OK;
    const uint32_t boxes = ts_bvh_tier_start(bvh->count, bvh->tiers + 1);
    TS_TRY(ts_bvh_build(bvh, error));
    TS_TRY(ts_bvh_measure_spread(bvh, &contact->built_spread, error));
    return TS_CONTACT_LAUNCH(contact, TS_FIND_SOLE_OWNERS, boxes, error, TS_ARG(bvh->nodes), TS_ARG(bvh->faces),
                             TS_ARG(bvh->ranges), TS_ARG(contact->buffers.sole_owners), TS_ARG(boxes));
}

/* Also ends a pause, and empties the list's table and so many slots of the anchors'. */
static ts_status foresee_paths(ts_contact *contact, uint32_t anchor_slots, ts_error *error) {
    const uint32_t slots = 2 * contact->counts.capacity, items = slots / SLOTS_FOR_AN_ITEM;
    TS_TRY(TS_CONTACT_LAUNCH(contact, TS_FORESEE_PATHS, contact->counts.points > items ? contact->counts.points : items,
                             error, TS_ARG(contact->buffers.spheres), TS_ARG(contact->buffers.sweeps),
                             TS_ARG(contact->touches.anchor_slots), TS_ARG(anchor_slots), TS_ARG(contact->list.slots),
                             TS_ARG(slots)));
    return keep_bvh_tight(contact, error);
}

ts_status ts_contact_foresee(ts_contact *contact, ts_error *error) {
    ts_contact_choose_horizon(contact, (ts_pass){.kind = TS_PASS_END});
    TS_TRY(foresee_paths(contact, 0, error));
    return ts_bvh_refit(&contact->bvh, error);
}

static const cl_mem *known_anchors(const ts_contact *contact) {
    return contact->is_first_list ? &contact->touches.saved : &contact->touches.carried;
}

static ts_status run_broad_phase(ts_contact *contact, ts_error *error) {
    return TS_CONTACT_LAUNCH(
        contact, TS_FIND_PAIRS, contact->counts.faces, error, TS_ARG(contact->bvh.nodes), TS_ARG(contact->bvh.faces),
        TS_ARG(contact->buffers.sole_owners), TS_ARG(contact->bvh.starts), TS_ARG(*known_anchors(contact)),
        TS_ARG(contact->touches.anchor_slots), TS_ARG(contact->anchor_slot_count), TS_ARG(contact->is_first_list));
}

ts_status ts_contact_begin_find(ts_contact *contact, ts_pass pass, ts_error *error) {
    const bool is_start = pass.kind == TS_PASS_PLACE;
    const uint32_t pairs = contact->report->pairs, most = is_start ? contact->saved_count : ts_listed_pairs(contact);
    if (!is_start)
        ts_contact_review_horizon(contact);
    ts_contact_choose_horizon(contact, pass);
    contact->is_first_list = is_start;
    /* Most pairs that are looked up have no anchor, which a sparse table shows sooner. */
    contact->anchor_slot_count = 2 * (2 * most < contact->counts.touches ? 2 * most : contact->counts.touches);
    TS_TRY(foresee_paths(contact, contact->anchor_slot_count, error));
    TS_TRY(TS_CONTACT_LAUNCH(contact, TS_INDEX_ANCHORS, most, error, TS_ARG(*known_anchors(contact)), TS_ARG(most),
                             TS_ARG(contact->touches.anchor_slots), TS_ARG(contact->anchor_slot_count),
                             TS_ARG(contact->is_first_list)));
    TS_TRY(ts_contact_hold_pairs(contact, pairs, error));
    TS_TRY(contact->finders ? ts_bvh_refit_tiers(&contact->bvh, contact->counts.tiers, error)
                            : ts_bvh_refit(&contact->bvh, error));
    return run_broad_phase(contact, error);
}

ts_status ts_contact_grow_list(ts_contact *contact, ts_error *error) {
    while (contact->report->pairs > contact->counts.capacity) {
        TS_TRY(ts_contact_hold_pairs(contact, contact->report->pairs, error));
        TS_TRY(ts_buffer_write(contact->store->device, contact->buffers.counters, offsetof(ts_contact_counters, pairs),
                               sizeof(uint32_t), &(uint32_t){0}, error));
        TS_TRY(run_broad_phase(contact, error));
        TS_TRY(ts_contact_read_counters(contact, error));
    }
    return TS_OK;
}

ts_status ts_contact_find(ts_contact *contact, ts_pass pass, ts_error *error) {
    TS_TRY(ts_contact_begin_find(contact, pass, error));
    TS_TRY(ts_contact_read_counters(contact, error));
    return ts_contact_grow_list(contact, error);
}

/* Where work-groups can wait for each other, the pass has tried to extend the list itself. */
ts_status ts_contact_mend_list(ts_contact *contact, ts_pass pass, ts_error *error) {
    if (contact->is_joined || contact->report->spent != TS_SPENT_MARGIN)
        return ts_contact_find(contact, pass, error);
    for (uint32_t phase = 0; phase < ts_extension_phases(contact->counts.tiers); phase++) {
        TS_TRY(TS_KERNEL_SET(contact->kernels[TS_EXTEND_LIST], TS_PASS_ARGUMENT, error, TS_ARG(phase)));
        TS_TRY(ts_contact_launch_sharing(contact, TS_EXTEND_LIST, error));
    }
    TS_TRY(ts_contact_read_counters(contact, error));
    return ts_extension_overflowed(contact->report, contact->counts) ? ts_contact_find(contact, pass, error) : TS_OK;
}
