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
    if (is_built && ++contact->finds_on_bvh < FINDS_FOR_A_CHECK)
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

/* A list that may not be needed leaves the BVH as it is, since a new one would stay without boxes. */
ts_status ts_contact_begin_list(ts_contact *contact, uint32_t occasion, ts_error *error) {
    const uint32_t items = 2 * contact->counts.capacity / SLOTS_FOR_AN_ITEM;
    TS_TRY(TS_CONTACT_LAUNCH(contact, TS_FORESEE_PATHS, contact->counts.points > items ? contact->counts.points : items,
                             error, TS_ARG(contact->touches.anchor_slots), TS_ARG(occasion)));
    if (occasion != TS_LIST_IF_AWAITED)
        return keep_bvh_tight(contact, error);
    contact->finds_on_bvh++;
    return TS_OK;
}

ts_status ts_contact_foresee(ts_contact *contact, ts_error *error) {
    ts_contact_choose_horizon(contact, (ts_pass){.kind = TS_PASS_END});
    TS_TRY(ts_contact_begin_list(contact, TS_LIST_AFTER_INSPECTION, error));
    return ts_bvh_refit(&contact->bvh, error);
}

static const cl_mem *known_anchors(const ts_contact *contact, bool is_start) {
    return is_start ? &contact->touches.saved : &contact->touches.carried;
}

static ts_status find_pairs(ts_contact *contact, uint32_t is_start, uint32_t occasion, ts_error *error) {
    return TS_CONTACT_LAUNCH(contact, TS_FIND_PAIRS, contact->counts.faces, error, TS_ARG(contact->bvh.nodes),
                             TS_ARG(contact->bvh.faces), TS_ARG(contact->buffers.sole_owners),
                             TS_ARG(contact->bvh.starts), TS_ARG(*known_anchors(contact, is_start)),
                             TS_ARG(contact->touches.anchor_slots), TS_ARG(is_start), TS_ARG(occasion));
}

ts_status ts_contact_queue_search(ts_contact *contact, uint32_t occasion, ts_error *error) {
    const uint32_t is_start = occasion == TS_LIST_AT_START;
    TS_TRY(TS_CONTACT_LAUNCH(contact, TS_PREPARE_SEARCH, contact->counts.faces, error,
                             TS_ARG(*known_anchors(contact, is_start)), TS_ARG(contact->saved_count),
                             TS_ARG(contact->touches.anchor_slots), TS_ARG(is_start), TS_ARG(occasion)));
    if (!contact->finders)
        TS_TRY(ts_bvh_refit(&contact->bvh, error));
    return find_pairs(contact, is_start, occasion, error);
}

ts_status ts_contact_queue_list(ts_contact *contact, ts_pass pass, ts_error *error) {
    ts_contact_review_horizon(contact);
    ts_contact_choose_horizon(contact, pass);
    TS_TRY(ts_contact_begin_list(contact, TS_LIST_NOW, error));
    return ts_contact_queue_search(contact, TS_LIST_NOW, error);
}

ts_status ts_contact_complete_list(ts_contact *contact, bool is_start, ts_error *error) {
    while (contact->report->pairs > contact->counts.capacity) {
        TS_TRY(ts_contact_hold_pairs(contact, contact->report->pairs, error));
        TS_TRY(ts_buffer_write(contact->store->device, contact->buffers.counters, offsetof(ts_contact_counters, pairs),
                               sizeof(uint32_t), &(uint32_t){0}, error));
        TS_TRY(find_pairs(contact, is_start, TS_LIST_NOW, error));
        TS_TRY(ts_contact_read_counters(contact, error));
    }
    return TS_OK;
}

static ts_status find_list(ts_contact *contact, ts_pass pass, ts_error *error) {
    TS_TRY(ts_contact_queue_list(contact, pass, error));
    TS_TRY(ts_contact_read_counters(contact, error));
    return ts_contact_complete_list(contact, false, error);
}

/* Where work-groups can wait for each other, the pass has tried to extend the list itself. */
ts_status ts_contact_mend_list(ts_contact *contact, ts_pass pass, ts_error *error) {
    if (contact->is_joined || contact->report->spent != TS_SPENT_MARGIN)
        return find_list(contact, pass, error);
    for (uint32_t phase = 0; phase < ts_extension_phases(contact->counts.tiers); phase++) {
        TS_TRY(TS_KERNEL_SET(contact->kernels[TS_EXTEND_LIST], TS_PASS_ARGUMENT, error, TS_ARG(phase)));
        TS_TRY(ts_contact_launch_sharing(contact, TS_EXTEND_LIST, error));
    }
    TS_TRY(ts_contact_read_counters(contact, error));
    return ts_extension_overflowed(contact->report, contact->counts) ? find_list(contact, pass, error) : TS_OK;
}
