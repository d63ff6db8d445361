/* Steps and their passes in one launch, where work-groups can wait for each other: kernels/contact_steps.cl. */
#include "solver/contact/parts.h"

#include <string.h>

enum { OWN_LOCAL_BYTES = 25 * TS_JOINED_GROUP }; /* what the kernel declares */

bool ts_can_join_groups(const ts_sim *sim) {
    return sim->device->can_wait && !sim->has_stalled && sim->device->info.max_work_group >= TS_JOINED_GROUP;
}

bool ts_can_join_steps(const ts_sim *sim) {
    bool has_contact = false, has_drives = false;
    for (const ts_world *world = sim->worlds; world != sim->worlds + sim->world_count; world++) {
        has_contact |= world->plan->has_contact;
        has_drives |= ts_has_drives(world->scene);
    }
    return has_contact && !has_drives && ts_can_join_groups(sim);
}

static ts_status list_points(ts_sim *sim, const ts_contact *contact, cl_mem *buffer, uint32_t *collider_points,
                             ts_error *error) {
    const size_t plane = sim->engine.sizes.plane;
    TS_SCRATCH(scratch);
    uint32_t *point_of;
    TS_NEW(&scratch, point_of, plane + contact->counts.points, error);
    memset(point_of, 0xff, plane * sizeof *point_of);
    for (uint32_t point = 0; point < contact->counts.points; point++) {
        const uint32_t vertex = contact->points[point].vertex;
        point_of[vertex == TS_NO_INDEX ? plane + (*collider_points)++ : vertex] = point;
    }
    return ts_buffer_create(&sim->engine.resources, (plane + *collider_points) * sizeof *point_of, point_of, buffer,
                            error);
}

static bool patches_fit(const ts_sim *sim) {
    const ts_engine *engine = &sim->engine;
    const ts_device_info *device = &sim->device->info;
    return engine->patch_count <= device->compute_units && engine->most_owned <= TS_JOINED_GROUP &&
           engine->tile_bytes + TS_SPARE_SUM_BYTES + OWN_LOCAL_BYTES <= device->local_memory_bytes;
}

ts_status ts_contact_join_steps(ts_sim *sim, ts_contact *contact, ts_error *error) {
    ts_engine *engine = &sim->engine;
    if (!engine->path.joins_contact || sim->keeps_kernels_apart || !patches_fit(sim))
        return TS_OK;
    TS_SCRATCH(scratch);
    char *options;
    cl_program program;
    cl_mem point_of;
    uint32_t collider_points = 0;
    TS_TRY(ts_pool_print(&scratch, &options, error, "-DON_GPU -DON_NVIDIA -DFEATURES=%u -DJOINED=%d",
                         engine->sizes.features, TS_JOINED_GROUP));
    TS_TRY(ts_program_get(sim->device, "contact_steps.cl", options, &program, error));
    TS_TRY(ts_kernel_create(&engine->resources, program, "contact_steps", &contact->steps, error));
    TS_TRY(list_points(sim, contact, &point_of, &collider_points, error));
    return TS_KERNEL_SET(contact->steps, TS_CONTACT_ARGUMENT + 3, error, TS_ARG(engine->patch_count), TS_ARG(point_of),
                         TS_ARG(collider_points), {engine->tile_bytes + TS_SPARE_SUM_BYTES, NULL});
}

ts_status ts_contact_take_joined_steps(ts_sim *sim, ts_launch launch, ts_error *error) {
    ts_engine *engine = &sim->engine;
    ts_contact *contact = engine->contact;
    ts_pass pass = {TS_PASS_STEP, launch.segment, launch.offset, TS_PHASE_WATCH, TS_PHASE_APPLY};
    launch.serial = engine->serial;
    engine->serial += launch.count;
    while (!contact->report->has_stalled) {
        const size_t wanted = ts_contact_pass_groups(sim);
        TS_TRY(TS_KERNEL_SET(contact->steps, TS_CONTACT_ARGUMENT - 1, error, TS_ARG(contact->counts),
                             TS_ARG(contact->lists.pushes), TS_ARG(pass), TS_ARG(launch)));
        TS_TRY(ts_kernel_launch(sim->device, contact->steps,
                                wanted > engine->patch_count ? wanted : engine->patch_count, TS_JOINED_GROUP, error));
        TS_TRY(ts_contact_read_counters(sim, error));
        /* The kernel does nothing with a list that lacks pairs. */
        if (contact->report->pairs > contact->counts.capacity) {
            TS_TRY(ts_contact_grow_list(sim, error));
            continue;
        }
        const bool is_paused = contact->report->paused && !contact->report->has_stalled;
        const uint32_t passed = is_paused ? contact->report->paused - 1 - launch.offset : launch.count;
        contact->steps_on_list += passed;
        if (!is_paused)
            break;
        TS_TRY(ts_contact_begin_find(sim, false, error));
        launch.offset += passed;
        launch.serial += passed;
        launch.count -= passed;
        pass.first_phase = TS_PHASE_TOUCH;
    }
    return TS_OK;
}
