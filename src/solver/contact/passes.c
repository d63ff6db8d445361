/* Contact's part in one stretch. */
#include "solver/contact/parts.h"

/* Below this many points and pairs, a second core of a CPU saves less than its launches cost. */
enum { MOST_FOR_ONE_CORE = 16384, GROUPS_PER_UNIT = 8 };

static size_t pass_group(const ts_sim *sim) {
    return sim->engine.contact->is_joined ? TS_JOINED_GROUP : sim->device->info.is_gpu ? TS_GROUP : 1;
}

size_t ts_contact_pass_groups(const ts_sim *sim) {
    const ts_contact *contact = sim->engine.contact;
    const ts_device_info *device = &sim->device->info;
    const size_t items =
        contact->counts.points > contact->report->pairs ? contact->counts.points : contact->report->pairs;
    const size_t group = pass_group(sim);
    const size_t most = device->compute_units * (contact->is_joined || !device->is_gpu ? 1 : GROUPS_PER_UNIT);
    const size_t wanted = device->is_gpu ? (items + group - 1) / group : items > MOST_FOR_ONE_CORE ? most : 1;
    return wanted < most ? wanted : most;
}

/* Takes the phases from pass.first_phase to pass.last_phase. */
static ts_status launch_pass(ts_sim *sim, ts_pass pass, ts_error *error) {
    const ts_contact *contact = sim->engine.contact;
    const size_t group = pass_group(sim), groups = ts_contact_pass_groups(sim);
    const uint32_t last = pass.last_phase;
    cl_kernel kernel = contact->kernels[TS_TAKE_PASS];
    for (; pass.first_phase <= last; pass.first_phase = pass.last_phase + 1) {
        pass.last_phase = contact->is_joined || groups * group == 1 ? last : pass.first_phase;
        TS_TRY(TS_KERNEL_SET(kernel, TS_CONTACT_ARGUMENT - 1, error, TS_ARG(contact->counts),
                             TS_ARG(contact->lists.pushes), TS_ARG(pass)));
        TS_TRY(ts_kernel_launch(sim->device, kernel, groups, group, error));
    }
    return TS_OK;
}

static ts_status place_points(ts_sim *sim, ts_error *error) {
    return launch_pass(
        sim, (ts_pass){.kind = TS_PASS_PLACE, .first_phase = TS_PHASE_WATCH, .last_phase = TS_PHASE_WATCH}, error);
}

static ts_status inspect(ts_sim *sim, uint32_t task, ts_error *error) {
    const ts_contact *contact = sim->engine.contact;
    if (task != TS_FIND_NOTHING) {
        TS_TRY(place_points(sim, error));
        TS_TRY(ts_contact_foresee(sim, error));
        TS_TRY(TS_CONTACT_LAUNCH(sim, TS_INSPECT_FACES, contact->counts.faces, error, TS_ARG(contact->tree.nodes),
                                 TS_ARG(contact->tree.faces), TS_ARG(task)));
    }
    return TS_CONTACT_LAUNCH(sim, TS_EASE_POINTS, contact->counts.points, error, TS_ARG(task));
}

static ts_status inspect_if_wanted(ts_sim *sim, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    bool any = false, any_starts = false;
    for (size_t i = 0; i < sim->world_count; i++) {
        any |= contact->worlds[i].inspection != TS_INSPECT_NOTHING;
        any_starts |= contact->worlds[i].inspection == TS_INSPECT_START;
    }
    for (uint32_t task = TS_FIND_NOTHING; any && task <= TS_FIND_SHARES; task++)
        if (task != TS_FIND_WAYS || any_starts)
            TS_TRY(inspect(sim, task, error));
    if (!any_starts)
        return TS_OK;
    if (!contact->found)
        TS_NEW(&sim->engine.pool, contact->found, contact->counts.points, error);
    return ts_buffer_read(sim->device, contact->buffers.planes, ts_plane_offset(contact, TS_POINT_FOUND),
                          ts_plane_offset(contact, 1), contact->found, error);
}

ts_status ts_contact_begin(ts_sim *sim, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    if (!contact)
        return TS_OK;
    ts_contact_update(sim, contact);
    TS_TRY(ts_send(sim, contact->buffers.worlds, contact->worlds, sim->world_count * sizeof(ts_contact_world), error));
    TS_TRY(ts_send(sim, contact->buffers.owners, contact->owners,
                   contact->shares[sim->world_count].first_owner * sizeof(ts_owner), error));
    TS_TRY(ts_buffer_zero(sim->device, contact->buffers.counters, ts_report_bytes(&contact->counts), error));
    *contact->report = (ts_contact_counters){.listed = contact->saved_count};
    TS_TRY(ts_send(sim, contact->buffers.counters, contact->report, sizeof *contact->report, error));
    TS_TRY(ts_contact_launch(sim, TS_BEGIN_POINTS, contact->counts.points, NULL, 0, error));
    TS_TRY(inspect_if_wanted(sim, error));
    TS_TRY(place_points(sim, error));
    return ts_contact_find(sim, true, error);
}

/* Waits for the device. If a pass paused it, finds pairs and takes the rest of that pass, whose offset it gives. */
static ts_status catch_up(ts_sim *sim, ts_pass *pass, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    TS_TRY(ts_contact_read_counters(sim, error));
    if (!contact->report->paused || contact->report->has_stalled)
        return TS_OK;
    const uint32_t idle_steps = pass->offset - (contact->report->paused - 1);
    contact->steps_on_list -= idle_steps;
    sim->engine.next_tag -= sim->engine.path.uses_mailbox ? 0 : idle_steps * (uint32_t)sim->engine.step_kernel_count;
    pass->offset -= idle_steps;
    pass->first_phase = TS_PHASE_TOUCH;
    TS_TRY(ts_contact_find(sim, false, error));
    return launch_pass(sim, *pass, error);
}

ts_status ts_contact_take_steps(ts_sim *sim, ts_launch launch, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    if (contact->steps)
        return ts_contact_take_joined_steps(sim, launch, error);
    const uint32_t end = launch.offset + launch.count;
    for (launch.count = 1; launch.offset < end && !contact->report->has_stalled; launch.offset++) {
        ts_pass pass = {TS_PASS_STEP, launch.segment, launch.offset, TS_PHASE_WATCH, TS_PHASE_APPLY};
        TS_TRY(ts_launch_step(sim, launch, error));
        TS_TRY(launch_pass(sim, pass, error));
        /* Launches behind a pause do nothing, but are not free. */
        if (++contact->steps_on_list % (contact->counts.horizon + 2) && launch.offset + 1 < end)
            continue;
        TS_TRY(catch_up(sim, &pass, error));
        launch.offset = pass.offset;
    }
    return TS_OK;
}

ts_status ts_contact_end(ts_sim *sim, bool is_complete, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    if (!contact)
        return TS_OK;
    if (is_complete) {
        ts_pass pass = {TS_PASS_END, 0, 0, TS_PHASE_WATCH, TS_PHASE_SHARE};
        TS_TRY(launch_pass(sim, pass, error));
        TS_TRY(catch_up(sim, &pass, error));
    }
    TS_TRY(ts_contact_launch(sim, TS_END_POINTS, contact->counts.points, NULL, 0, error));
    return ts_buffer_read(sim->device, contact->buffers.counters, 0, ts_report_bytes(&contact->counts), contact->report,
                          error);
}

ts_status ts_contact_conclude(ts_sim *sim, bool any_failed, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    if (!contact)
        return TS_OK;
    ts_pair_lists *lists = &contact->lists;
    const bool is_crowded = contact->report->is_crowded;
    const uint32_t pairs = contact->report->pairs, of_moving = true, of_others = false;
    if (any_failed)
        TS_TRY(ts_contact_launch(sim, TS_BEGIN_POINTS, contact->counts.points, NULL, 0, error));
    TS_TRY(TS_CONTACT_LAUNCH(sim, TS_LIST_ANCHORS, pairs, error, TS_ARG(lists->pairs), TS_ARG(pairs),
                             TS_ARG(lists->carried), TS_ARG(of_moving)));
    TS_TRY(ts_contact_make_room(sim, sim->world_count > 1 ? pairs + contact->saved_count : 0, error));
    TS_TRY(TS_CONTACT_LAUNCH(sim, TS_LIST_ANCHORS, contact->saved_count, error, TS_ARG(lists->saved),
                             TS_ARG(contact->saved_count), TS_ARG(lists->carried), TS_ARG(of_others)));
    TS_TRY(ts_contact_read_counters(sim, error));
    cl_mem spare = lists->saved;
    lists->saved = lists->carried;
    lists->carried = spare;
    contact->saved_count = contact->report->listed;
    if (!is_crowded)
        return TS_OK;
    TS_TRY(ts_contact_make_report(sim, 4 * contact->counts.meetings, error));
    return ts_contact_bind(&sim->engine, error);
}
