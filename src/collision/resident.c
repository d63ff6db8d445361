/* An interval in one launch, where work-groups can wait for each other: kernels/collision/resident.cl. */
#include "collision/parts.h"

#include <string.h>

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
    TS_TRY(ts_pool_print(&scratch, &options, error, "%s -DFEATURES=%u -DJOINED=%d%s%s%s%s",
                         store->device->is_nvidia ? "-DON_GPU -DON_NVIDIA" : "-cl-denorms-are-zero",
                         store->sizes.features, TS_JOINED_GROUP, ts_wait_options(store->device),
                         ts_team_options(engine), tested->most_records <= TS_JOINED_GROUP ? " -DFEW_RECORDS" : "",
                         store->device->has_double ? " -DWIDE_IS_DOUBLE" : ""));
    TS_TRY(ts_store_kernel(store, "collision/resident.cl", options, "contact_steps", &contact->steps, error));
    engine->step_kernels[engine->step_kernel_count++] =
        (ts_step_kernel){"contact_steps", contact->steps, TS_JOINED_GROUP, .local_bytes = ts_step_local_bytes(engine)};
    TS_TRY(list_points(contact, &point_of, &collider_points, error));
    TS_TRY(TS_KERNEL_SET(contact->steps, TS_PASS_ARGUMENT + 3, error, TS_ARG(store->patch_count), TS_ARG(point_of),
                         TS_ARG(collider_points), {ts_step_local_bytes(engine), NULL}));
    TS_TRY(ts_bind_damping(store, contact->steps, TS_PASS_ARGUMENT + 7, error));
    return TS_KERNEL_SET(contact->steps, TS_PASS_ARGUMENT + 10, error, TS_ARG(store->buffers.halo_buffer));
}

static uint32_t most_steps(const ts_store *store) {
    uint32_t most = 0;
    for (size_t i = 0; i < store->world_count; i++)
        most = store->world_records[i].steps > most ? store->world_records[i].steps : most;
    return most;
}

ts_status ts_contact_take_interval(ts_contact *contact, uint32_t segments, ts_error *error) {
    ts_store *store = contact->store;
    ts_engine *engine = contact->engine;
    const ts_contact_counters *report = contact->report;
    ts_pass pass = {TS_PASS_STEP, 0, 0, TS_PHASE_WATCH, TS_PHASE_APPLY};
    for (;;) {
        const ts_launch launch = {.segments = segments, .serial = engine->serial++, .first_tag = engine->next_tag + 1};
        engine->next_tag += most_steps(store);
        TS_TRY(TS_KERNEL_SET(contact->steps, TS_CONTACT_ARGUMENT - 1, error, TS_ARG(contact->counts)));
        TS_TRY(TS_KERNEL_SET(contact->steps, TS_PASS_ARGUMENT, error, TS_ARG(contact->touches.pushes), TS_ARG(pass),
                             TS_ARG(launch)));
        TS_TRY(ts_kernel_launch(store->device, contact->steps, store->device->group_units, TS_JOINED_GROUP, error));
        TS_TRY(ts_contact_read_counters(contact, error));
        /* The kernel does nothing with a list that lacks pairs. */
        if (report->pairs > contact->counts.capacity && !report->paused && !report->has_stalled) {
            TS_TRY(ts_contact_grow_list(contact, error));
            continue;
        }
        if (!report->paused || report->has_stalled)
            return TS_OK;
        pass = (ts_pass){TS_PASS_STEP, report->paused_segment, report->paused - 1, TS_PHASE_TOUCH, TS_PHASE_APPLY};
        TS_TRY(ts_contact_begin_find(contact, pass, error));
    }
}
