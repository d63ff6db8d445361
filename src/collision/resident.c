/* An interval in one launch, where work-groups can wait for each other: kernels/collision/resident.cl. */
#include "collision/parts.h"

#include <string.h>

enum { MOST_LISTS_AHEAD = 16 };

static ts_status list_points(ts_contact *contact, cl_mem *buffer, uint32_t *collider_points, ts_error *error) {
    const size_t array = contact->store->sizes.stride;
    TS_SCRATCH(scratch);
    uint32_t *point_of;
    TS_NEW(&scratch, point_of, array + contact->counts.points, error);
    memset(point_of, 0xff, array * sizeof *point_of);
    for (uint32_t point = 0; point < contact->counts.points; point++) {
        const uint32_t vertex = contact->points[point].vertex;
        point_of[vertex == TS_NO_INDEX ? array + (*collider_points)++ : vertex] = point;
    }
    return ts_buffer_create(&contact->store->resources, (array + *collider_points) * sizeof *point_of, point_of, buffer,
                            error);
}

ts_status ts_contact_join_steps(ts_contact *contact, ts_error *error) {
    ts_store *store = contact->store;
    ts_engine *engine = contact->engine;
    if (!engine->path.joins_contact)
        return TS_OK;
    TS_SCRATCH(scratch);
    char *options;
    cl_mem point_of;
    uint32_t collider_points = 0;
    const ts_store *tested = engine->tested ? engine->tested->store : store;
    TS_TRY(ts_pool_print(&scratch, &options, error, "%s -DFEATURES=%u -DJOINED=%u%s%s%s%s",
                         store->device->is_nvidia ? "-DON_GPU -DON_NVIDIA" : "-cl-denorms-are-zero",
                         store->sizes.features, engine->path.group, ts_wait_options(store->device),
                         ts_share_options(engine->tested ? engine->tested : engine),
                         tested->most_records <= engine->path.group ? " -DFEW_RECORDS" : "",
                         store->device->has_double ? " -DWIDE_IS_DOUBLE" : ""));
    TS_TRY(ts_limit_registers(engine, &scratch, &options, error));
    TS_TRY(ts_store_kernel(store, "collision/resident.cl", options, "contact_steps", &contact->steps, error));
    engine->step_kernels[engine->step_kernel_count++] = (ts_step_kernel){
        "contact_steps", contact->steps, engine->path.group, .local_bytes = ts_step_local_bytes(engine)};
    TS_TRY(list_points(contact, &point_of, &collider_points, error));
    TS_TRY(TS_KERNEL_SET(contact->steps, TS_PASS_ARGUMENT + 2, error, TS_ARG(store->patch_count), TS_ARG(point_of),
                         TS_ARG(collider_points), {ts_step_local_bytes(engine), NULL}));
    TS_TRY(ts_bind_damping(store, contact->steps, TS_PASS_ARGUMENT + 6, error));
    return TS_KERNEL_SET(contact->steps, TS_PASS_ARGUMENT + 9, error, TS_ARG(store->buffers.halo_buffer));
}

static uint32_t most_steps(const ts_store *store) {
    uint32_t most = 0;
    for (size_t i = 0; i < store->world_count; i++)
        most = store->world_records[i].steps > most ? store->world_records[i].steps : most;
    return most;
}

static ts_status launch_steps(ts_contact *contact, uint32_t segments, ts_error *error) {
    ts_engine *engine = contact->engine;
    ts_device *device = contact->store->device;
    const ts_launch launch = {.segments = segments, .serial = engine->serial++, .first_tag = engine->next_tag + 1};
    engine->next_tag += most_steps(contact->store);
    TS_TRY(TS_KERNEL_SET(contact->steps, TS_CONTACT_ARGUMENT - 1, error, TS_ARG(contact->counts)));
    TS_TRY(TS_KERNEL_SET(contact->steps, TS_PASS_ARGUMENT, error, TS_ARG(contact->touches.pushes), TS_ARG(launch)));
    return ts_kernel_launch(device, contact->steps, device->group_units, engine->path.group, error);
}

/* A launch pauses when its list is spent. The searches and launches that the horizon foretells are queued behind it, so
 * the device does not wait for the host. */
static ts_status queue_the_rest(ts_contact *contact, uint32_t segments, ts_error *error) {
    TS_TRY(launch_steps(contact, segments, error));
    for (uint32_t list = 1; list < contact->planned_lists && list <= MOST_LISTS_AHEAD && contact->finders; list++) {
        TS_TRY(ts_contact_begin_list(contact, TS_LIST_IF_AWAITED, error));
        TS_TRY(ts_contact_queue_search(contact, TS_LIST_IF_AWAITED, error));
        TS_TRY(launch_steps(contact, segments, error));
    }
    return ts_contact_try_end(contact, TS_PHASE_WATCH, error);
}

ts_status ts_contact_take_interval(ts_contact *contact, uint32_t segments, ts_error *error) {
    const ts_contact_counters *report = contact->report;
    for (;;) {
        TS_TRY(queue_the_rest(contact, segments, error));
        if (report->standing == TS_IS_THROUGH || report->has_stalled)
            return TS_OK;
        const ts_pass pass = {.kind = TS_PASS_STEP, .segment = report->paused_segment, .period = report->paused - 1};
        TS_TRY(report->standing == TS_LACKS_PAIRS ? ts_contact_complete_list(contact, !report->resumed, error)
                                                  : ts_contact_queue_list(contact, pass, error));
    }
}
