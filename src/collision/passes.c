/* Contact's part in one interval. */
#include "collision/parts.h"

#include <stddef.h>

/* Below this many points and pairs, a second core of a CPU saves less than its launches cost. */
enum { MOST_FOR_ONE_CORE = 16384, GROUPS_PER_UNIT = 8, ITEMS_FOR_A_POINT = 8 };

static size_t pass_group(const ts_contact *contact) {
    return contact->is_joined ? TS_JOINED_GROUP : contact->store->device->info.is_gpu ? TS_GROUP : 1;
}

static size_t pass_groups(const ts_contact *contact) {
    const ts_device_info *device = &contact->store->device->info;
    /* An extension has many items for each point, and a GPU has room for them. */
    const size_t points = (size_t)contact->counts.points * (device->is_gpu ? ITEMS_FOR_A_POINT : 1);
    const size_t items = points > contact->report->pairs ? points : contact->report->pairs;
    const size_t group = pass_group(contact);
    const size_t most = contact->is_joined ? contact->store->device->group_units
                                           : (size_t)device->compute_units * (device->is_gpu ? GROUPS_PER_UNIT : 1);
    const size_t wanted = group > 1 ? (items + group - 1) / group : items > MOST_FOR_ONE_CORE ? most : 1;
    return wanted < most ? wanted : most;
}

ts_status ts_contact_launch_sharing(ts_contact *contact, ts_contact_kernel kernel, ts_error *error) {
    TS_TRY(TS_KERNEL_SET(contact->kernels[kernel], TS_CONTACT_ARGUMENT - 1, error, TS_ARG(contact->counts)));
    return ts_kernel_launch(contact->store->device, contact->kernels[kernel], pass_groups(contact), pass_group(contact),
                            error);
}

/* Takes the phases from pass.first_phase to pass.last_phase. */
static ts_status launch_pass(ts_contact *contact, ts_pass pass, ts_error *error) {
    const bool takes_all = contact->is_joined || pass_groups(contact) * pass_group(contact) == 1;
    const uint32_t last = pass.last_phase;
    for (; pass.first_phase <= last; pass.first_phase = pass.last_phase + 1) {
        pass.last_phase = takes_all ? last : pass.first_phase;
        TS_TRY(TS_KERNEL_SET(contact->kernels[TS_TAKE_PASS], TS_PASS_ARGUMENT, error, TS_ARG(contact->touches.pushes),
                             TS_ARG(pass)));
        TS_TRY(ts_contact_launch_sharing(contact, TS_TAKE_PASS, error));
    }
    return pass.kind == TS_PASS_STEP
               ? ts_launch_joints(contact->engine, (ts_launch){.segment = pass.segment, .period = pass.period}, error)
               : TS_OK;
}

ts_status ts_contact_begin(ts_contact *contact, ts_error *error) {
    ts_store *store = contact->store;
    const ts_contact_counters *last = contact->report;
    TS_TRY(ts_contact_hold_pairs(contact, last->pairs > last->most_pairs ? last->pairs : last->most_pairs, error));
    TS_TRY(ts_contact_deform(contact, error));
    ts_contact_update(contact);
    TS_TRY(ts_send(store, contact->buffers.worlds, contact->worlds,
                   contact->store->world_count * sizeof(ts_contact_world), error));
    TS_TRY(ts_send(store, contact->buffers.owners, contact->owners,
                   contact->shares[contact->store->world_count].first_owner * sizeof(ts_owner), error));
    *contact->report = (ts_contact_counters){0};
    contact->overflows = 0;
    ts_contact_choose_horizon(contact, (ts_pass){.kind = TS_PASS_PLACE});
    TS_TRY(ts_contact_begin_list(contact, TS_LIST_AT_START, error));
    TS_TRY(ts_contact_inspect(contact, error));
    TS_TRY(ts_contact_queue_search(contact, TS_LIST_AT_START, error));
    if (contact->steps) /* which finds out by itself whether the list is complete */
        return TS_OK;
    TS_TRY(ts_contact_read_counters(contact, error));
    return ts_contact_complete_list(contact, true, error);
}

/* Waits for the device. If a pass paused it, finds pairs and takes the rest of that pass, whose period it gives. */
static ts_status catch_up(ts_contact *contact, ts_pass *pass, ts_error *error) {
    TS_TRY(ts_contact_read_counters(contact, error));
    if (!contact->report->paused || contact->report->has_stalled)
        return TS_OK;
    const uint32_t idle_passes = pass->period - (contact->report->paused - 1);
    contact->passes_on_list -= idle_passes;
    if (contact->report->spent == TS_SPENT_MARGIN)
        contact->patience = (contact->patience + contact->passes_since_pause - idle_passes + 1) / 2;
    contact->passes_since_pause = 0;
    pass->period -= idle_passes;
    pass->first_phase = TS_PHASE_TOUCH;
    TS_TRY(ts_contact_mend_list(contact, *pass, error));
    return launch_pass(contact, *pass, error);
}

ts_status ts_contact_take_periods(ts_contact *contact, uint32_t segment, uint32_t first, uint32_t end,
                                  ts_error *error) {
    for (uint32_t period = first; period < end && !contact->report->has_stalled; period++) {
        ts_pass pass = {TS_PASS_STEP, segment, period, TS_PHASE_WATCH, TS_PHASE_APPLY};
        TS_TRY(ts_launch_period(contact->engine, segment, period, error));
        TS_TRY(launch_pass(contact, pass, error));
        /* Launches behind a pause do nothing, but are not free. */
        contact->passes_since_pause++;
        if (++contact->passes_on_list <= contact->passes_to_horizon && period + 1 < end &&
            (contact->is_joined || contact->passes_since_pause % (contact->patience + 1)))
            continue;
        TS_TRY(catch_up(contact, &pass, error));
        period = pass.period;
    }
    return TS_OK;
}

static ts_status launch_with_anchors(ts_contact *contact, ts_contact_kernel kernel, ts_error *error) {
    return TS_CONTACT_LAUNCH(contact, kernel, contact->counts.points, error, TS_ARG(contact->touches.saved),
                             TS_ARG(contact->saved_count), TS_ARG(contact->touches.carried));
}

/* Most intervals are kept, so saving their anchors now spares another wait for the device. */
ts_status ts_contact_try_end(ts_contact *contact, uint32_t phase, ts_error *error) {
    TS_TRY(launch_pass(contact, (ts_pass){TS_PASS_END, 0, 0, phase, TS_PHASE_SHARE}, error));
    TS_TRY(launch_with_anchors(contact, TS_END_INTERVAL, error));
    return ts_buffer_read(contact->store->device, contact->buffers.counters, 0, ts_report_bytes(&contact->counts),
                          contact->report, error);
}

/* An interval that is not complete fails. One whose steps and passes share launches has tried its end already. */
ts_status ts_contact_end(ts_contact *contact, bool is_complete, ts_error *error) {
    if (!is_complete)
        return TS_OK;
    if (!contact->steps)
        TS_TRY(ts_contact_try_end(contact, TS_PHASE_WATCH, error));
    if (contact->report->paused && !contact->report->has_stalled) {
        TS_TRY(ts_contact_mend_list(contact, (ts_pass){.kind = TS_PASS_END}, error));
        TS_TRY(ts_contact_try_end(contact, TS_PHASE_TOUCH, error));
    }
    ts_contact_review_horizon(contact);
    return TS_OK;
}

static ts_status amend_interval(ts_contact *contact, ts_error *error) {
    TS_TRY(ts_buffer_write(contact->store->device, contact->buffers.counters, offsetof(ts_contact_counters, listed),
                           sizeof(uint32_t), &(uint32_t){0}, error));
    TS_TRY(launch_with_anchors(contact, TS_AMEND_INTERVAL, error));
    return ts_contact_read_counters(contact, error);
}

ts_status ts_contact_conclude(ts_contact *contact, bool any_failed, ts_error *error) {
    if (!contact)
        return TS_OK;
    if (any_failed)
        TS_TRY(amend_interval(contact, error));
    if (contact->report->listed > contact->counts.touches) {
        TS_TRY(ts_contact_hold_touches(contact, contact->report->listed, error));
        TS_TRY(amend_interval(contact, error));
    }
    cl_mem spare = contact->touches.saved;
    contact->touches.saved = contact->touches.carried;
    contact->touches.carried = spare;
    contact->saved_count = contact->report->listed;
    return ts_contact_relieve_crowding(contact, error);
}
