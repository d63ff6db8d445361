/* Contact's buffers and kernels. */
#include "solver/contact/parts.h"

enum { FIRST_HORIZON = 16, FEWEST_PAIRS = 256, GPU_LANES = 32, FINDERS = 256, MOST_PAIRS = 1 << 30 };

static const struct {
    const char *file, *name;
} sources[TS_CONTACT_KERNELS] = {
    [TS_TAKE_PASS] = {"contact.cl", "take_pass"},
    [TS_FORESEE_PATHS] = {"contact_find.cl", "foresee_paths"},
    [TS_LIST_ANCHORS] = {"contact_find.cl", "list_anchors"},
    [TS_INDEX_ANCHORS] = {"contact_find.cl", "index_anchors"},
    [TS_FIND_PAIRS] = {"contact_search.cl", "find_pairs"},
    [TS_BEGIN_POINTS] = {"contact_find.cl", "begin_points"},
    [TS_END_POINTS] = {"contact_find.cl", "end_points"},
    [TS_END_PAUSE] = {"contact_find.cl", "end_pause"},
    [TS_INSPECT_FACES] = {"contact_inspect.cl", "inspect_faces"},
    [TS_EASE_POINTS] = {"contact_inspect.cl", "ease_points"},
};

static uint32_t power_of_two_from(size_t least) {
    uint32_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

static ts_status bind(const ts_engine *engine, cl_kernel kernel, ts_error *error) {
    const ts_contact *contact = engine->contact;
    TS_TRY(ts_engine_bind_kernel(engine, kernel, error));
    return TS_KERNEL_SET(kernel, TS_LAUNCH_ARGUMENT, error, TS_ARG(contact->buffers.worlds),
                         TS_ARG(contact->buffers.owners), TS_ARG(contact->buffers.points),
                         TS_ARG(contact->buffers.planes), TS_ARG(contact->buffers.reach), TS_ARG(contact->lists.pairs),
                         TS_ARG(contact->buffers.counters));
}

ts_status ts_contact_bind(const ts_engine *engine, ts_error *error) {
    const ts_contact *contact = engine->contact;
    for (size_t i = 0; contact && i < TS_CONTACT_KERNELS; i++)
        TS_TRY(bind(engine, contact->kernels[i], error));
    return contact && contact->steps ? bind(engine, contact->steps, error) : TS_OK;
}

ts_status ts_contact_launch(ts_sim *sim, ts_contact_kernel kernel, size_t items, const ts_argument *arguments,
                            size_t count, ts_error *error) {
    const ts_contact *contact = sim->engine.contact;
    TS_TRY(TS_KERNEL_SET(contact->kernels[kernel], TS_CONTACT_ARGUMENT - 1, error, TS_ARG(contact->counts)));
    TS_TRY(ts_kernel_set(contact->kernels[kernel], TS_CONTACT_ARGUMENT, arguments, count, error));
    const size_t group = kernel == TS_FIND_PAIRS && contact->finders ? contact->finders : TS_GROUP;
    return ts_kernel_launch(sim->device, contact->kernels[kernel], (items + group - 1) / group, group, error);
}

static ts_status make_lists(ts_pair_lists *lists, size_t pairs, const ts_pair_lists *old, size_t old_pairs,
                            ts_error *error) {
    ts_resources *resources = &lists->resources;
    TS_TRY(ts_buffer_create(resources, pairs * sizeof(ts_pair), NULL, &lists->pairs, error));
    TS_TRY(ts_buffer_create(resources, pairs * sizeof(ts_push), NULL, &lists->pushes, error));
    TS_TRY(ts_buffer_create(resources, pairs * sizeof(ts_pair), NULL, &lists->carried, error));
    TS_TRY(ts_buffer_create(resources, pairs * sizeof(ts_pair), NULL, &lists->saved, error));
    TS_TRY(ts_buffer_create(resources, 2 * pairs * sizeof(uint32_t), NULL, &lists->slots, error));
    TS_TRY(ts_buffer_copy(resources->device, old->carried, lists->carried, old_pairs * sizeof(ts_pair), error));
    TS_TRY(ts_buffer_copy(resources->device, old->saved, lists->saved, old_pairs * sizeof(ts_pair), error));
    return ts_buffer_copy(resources->device, old->slots, lists->slots, 2 * old_pairs * sizeof(uint32_t), error);
}

ts_status ts_contact_make_room(ts_sim *sim, uint32_t pairs, ts_error *error) {
    ts_contact *contact = sim->engine.contact;
    if (pairs <= contact->counts.capacity)
        return TS_OK;
    ts_pair_lists grown = {.resources.device = sim->device};
    uint32_t capacity = power_of_two_from(pairs < MOST_PAIRS ? pairs : MOST_PAIRS);
    ts_status status = pairs > capacity
                           ? TS_FAIL(error, TS_DEVICE_FAILED, "a list holds at most %d", MOST_PAIRS)
                           : make_lists(&grown, capacity, &contact->lists, contact->counts.capacity, error);
    ts_resources_release(status == TS_OK ? &contact->lists.resources : &grown.resources);
    TS_TRY_AT(status, error, "%u pairs of vertices, edges and faces are near each other, too many for the device",
              pairs);
    contact->lists = grown;
    contact->counts.capacity = capacity;
    return ts_contact_bind(&sim->engine, error);
}

ts_status ts_contact_make_report(ts_sim *sim, uint32_t meetings, ts_error *error) {
    ts_engine *engine = &sim->engine;
    ts_contact *contact = engine->contact;
    contact->counts.meetings = meetings;
    if (!(contact->report = ts_pool_allocate(&engine->pool, 1, ts_report_bytes(&contact->counts), error)))
        return TS_NO_MEMORY;
    return ts_buffer_create(&engine->resources, ts_report_bytes(&contact->counts), NULL, &contact->buffers.counters,
                            error);
}

static ts_status make_kernels(ts_sim *sim, ts_contact *contact, ts_error *error) {
    const ts_device *device = sim->device;
    TS_SCRATCH(scratch);
    char *options = "-cl-denorms-are-zero";
    contact->is_joined = ts_can_join_groups(sim);
    if (device->info.is_gpu)
        TS_TRY(ts_pool_print(&scratch, &options, error, "-DON_GPU -DFEATURES=%u%s",
                             sim->engine.sizes.features >> TS_TOUCH_SLOTS_SHIFT << TS_TOUCH_SLOTS_SHIFT,
                             device->is_nvidia ? " -DON_NVIDIA" : ""));
    if (device->info.is_gpu || sim->def.patch_shape == TS_PATCH_GPU) {
        contact->finders = device->is_nvidia && device->info.max_work_group >= FINDERS ? FINDERS : TS_GROUP;
        TS_TRY(ts_pool_print(&scratch, &options, error, "%s -DFINDERS=%u", options, contact->finders));
    }
    if (contact->is_joined)
        TS_TRY(ts_pool_print(&scratch, &options, error, "%s -DJOINED=%d", options, TS_JOINED_GROUP));
    for (size_t i = 0; i < TS_CONTACT_KERNELS; i++) {
        cl_program program;
        TS_TRY(ts_program_get(sim->device, sources[i].file, options, &program, error));
        TS_TRY(ts_kernel_create(&sim->engine.resources, program, sources[i].name, &contact->kernels[i], error));
    }
    return TS_OK;
}

ts_status ts_contact_create(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    bool is_wanted = false;
    for (size_t i = 0; i < sim->world_count; i++)
        is_wanted |= sim->worlds[i].plan->has_contact;
    if (!is_wanted)
        return TS_OK;
    TS_SCRATCH(scratch);
    ts_contact *contact;
    ts_face *faces;
    uint32_t *starts;
    TS_NEW(&engine->pool, contact, 1, error);
    *contact = (ts_contact){
        .counts.horizon = FIRST_HORIZON, .lists.resources.device = sim->device, .finds_on_tree = UINT32_MAX};
    TS_TRY(ts_contact_tabulate(sim, &engine->pool, contact, &scratch, &faces, &starts, error));
    const size_t points = contact->counts.points, owners = contact->shares[sim->world_count].first_owner;
    contact->counts.lanes = sim->device->info.is_gpu && owners < 1024 ? GPU_LANES : 1;
    if (owners * contact->counts.most_owners * contact->counts.lanes >= UINT32_MAX)
        return TS_FAIL(error, TS_DEVICE_FAILED, "%zu bodies and colliders that touch are too many", owners);
    ts_resources *resources = &engine->resources;
    TS_TRY(ts_buffer_create(resources, sim->world_count * sizeof(ts_contact_world), NULL, &contact->buffers.worlds,
                            error));
    TS_TRY(ts_buffer_create(resources, owners * sizeof(ts_owner), NULL, &contact->buffers.owners, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(ts_point), contact->points, &contact->buffers.points, error));
    TS_TRY(
        ts_buffer_create(resources, ts_plane_offset(contact, TS_POINT_PLANES), NULL, &contact->buffers.planes, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(float), NULL, &contact->buffers.reach, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(cl_float4), NULL, &contact->buffers.spheres, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(cl_float4), NULL, &contact->buffers.sweeps, error));
    TS_TRY(ts_tree_create(
        resources,
        &(ts_tree_def){faces, starts, contact->counts.worlds, contact->buffers.spheres, contact->buffers.sweeps, NULL},
        &contact->tree, error));
    TS_TRY(make_kernels(sim, contact, error));
    TS_TRY(ts_contact_join_steps(sim, contact, error));
    engine->contact = contact;
    TS_TRY(ts_contact_make_report(sim, power_of_two_from(2 * owners * contact->counts.lanes), error));
    return ts_contact_make_room(sim, FEWEST_PAIRS, error);
}

void ts_contact_release(ts_contact *contact) {
    if (contact)
        ts_resources_release(&contact->lists.resources);
}

size_t ts_contact_list_bytes(const ts_contact *contact) {
    return contact ? contact->lists.resources.bytes : 0;
}
