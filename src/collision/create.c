/* Contact's buffers and kernels. */
#include "collision/parts.h"

#include <string.h>

/* A wider margin makes for fewer searches and more pairs. To renew points sooner makes for fewer extensions and larger
 * ones. Both pay on a GPU, as long as a small scene leaves it idle. */
#define IDLE_WIDE_MARGIN 0.4F
#define WIDE_MARGIN 0.3F
#define IDLE_RENEWING_SHARE 0.35F
#define RENEWING_SHARE 0.6F
enum { MOST_IDLE_FACES = 512 }; /* for each compute unit */

/* A queue of an extension holds so many entries for each face, or else the search is begun anew. On a GPU that takes
 * launches, so it is worth extending all of a small scene. */
enum { QUEUE_FOR_A_FACE = 4, SHORTEST_QUEUE = 1 << 10, SHORTEST_GPU_QUEUE = 1 << 18, LONGEST_QUEUE = 1 << 26 };
enum { FIRST_FORESIGHT = 32, GPU_LANES = 16, FINDERS = 128 };

static const struct {
    const char *file, *name;
    bool takes_extension; /* EXTENSION_PARAMETERS, before its own */
} sources[TS_CONTACT_KERNELS] = {
    [TS_TAKE_PASS] = {"collision/pass.cl", "take_pass", true},
    [TS_EXTEND_LIST] = {"collision/extension.cl", "extend_list", true},
    [TS_FORESEE_PATHS] = {"collision/prediction.cl", "foresee_paths", true},
    [TS_FIND_SOLE_OWNERS] = {"collision/prediction.cl", "find_sole_owners"},
    [TS_PREPARE_SEARCH] = {"collision/broad_phase.cl", "prepare_search", true},
    [TS_FIND_PAIRS] = {"collision/broad_phase.cl", "find_pairs"},
    [TS_END_INTERVAL] = {"collision/prediction.cl", "end_interval"},
    [TS_AMEND_INTERVAL] = {"collision/prediction.cl", "amend_interval"},
    [TS_INSPECT_FACES] = {"collision/inspect.cl", "inspect_faces"},
    [TS_EASE_POINTS] = {"collision/inspect.cl", "ease_points"},
};

static uint32_t power_of_two_from(size_t least) {
    uint32_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

static ts_status bind(const ts_contact *contact, cl_kernel kernel, ts_error *error) {
    return TS_KERNEL_SET(kernel, TS_STORE_ARGUMENTS, error, TS_ARG(contact->buffers.worlds),
                         TS_ARG(contact->buffers.owners), TS_ARG(contact->buffers.points),
                         TS_ARG(contact->buffers.arrays), TS_ARG(contact->buffers.reach), TS_ARG(contact->list.pairs),
                         TS_ARG(contact->buffers.counters));
}

/* For a kernel that also takes EXTENSION_PARAMETERS. */
static ts_status bind_extending(const ts_contact *contact, cl_kernel kernel, ts_error *error) {
    TS_TRY(bind(contact, kernel, error));
    return TS_KERNEL_SET(kernel, TS_CONTACT_ARGUMENT, error, TS_ARG(contact->bvh.nodes), TS_ARG(contact->bvh.faces),
                         TS_ARG(contact->buffers.sole_owners), TS_ARG(contact->bvh.starts),
                         TS_ARG(contact->buffers.spheres), TS_ARG(contact->buffers.sweeps),
                         TS_ARG(contact->buffers.renewed), TS_ARG(contact->buffers.renewals),
                         TS_ARG(contact->buffers.queues), TS_ARG(contact->list.slots));
}

ts_status ts_contact_bind(const ts_contact *contact, ts_error *error) {
    for (size_t i = 0; i < TS_CONTACT_KERNELS; i++)
        if (contact->kernels[i])
            TS_TRY((sources[i].takes_extension ? bind_extending : bind)(contact, contact->kernels[i], error));
    return contact->steps ? bind_extending(contact, contact->steps, error) : TS_OK;
}

ts_status ts_contact_launch(ts_contact *contact, ts_contact_kernel kernel, size_t items, const ts_argument *arguments,
                            size_t count, ts_error *error) {
    TS_TRY(TS_KERNEL_SET(contact->kernels[kernel], TS_CONTACT_ARGUMENT - 1, error, TS_ARG(contact->counts)));
    TS_TRY(ts_kernel_set(contact->kernels[kernel],
                         sources[kernel].takes_extension ? TS_PASS_ARGUMENT : TS_CONTACT_ARGUMENT, arguments, count,
                         error));
    if (kernel != TS_FIND_PAIRS || !contact->finders)
        return ts_kernel_launch_items(contact->store->device, contact->kernels[kernel], items, error);
    return ts_kernel_launch(contact->store->device, contact->kernels[kernel], (items + TS_BVH_FAN - 1) / TS_BVH_FAN,
                            contact->finders, error);
}

/* The broad phase in which a work-group searches together. Leaves `finders` at 0 if it cannot have so many items. */
static ts_status make_finders(ts_contact *contact, const char *common_options, ts_error *error) {
    const ts_device *device = contact->store->device;
    const uint32_t finders = device->is_nvidia && device->info.max_work_group >= FINDERS ? FINDERS : TS_GROUP;
    cl_kernel *kernel = &contact->kernels[TS_FIND_PAIRS], *preparing = &contact->kernels[TS_PREPARE_SEARCH];
    TS_SCRATCH(scratch);
    char *options;
    TS_TRY(ts_pool_print(&scratch, &options, error, "%s -DFINDERS=%u%s", common_options, finders,
                         device->is_nvidia ? " -cl-nv-maxrregcount=64" : ""));
    TS_TRY(ts_store_kernel(contact->store, sources[TS_FIND_PAIRS].file, options, sources[TS_FIND_PAIRS].name, kernel,
                           error));
    TS_TRY(ts_store_kernel(contact->store, sources[TS_PREPARE_SEARCH].file, options, sources[TS_PREPARE_SEARCH].name,
                           preparing, error));
    const bool fit = ts_kernel_group(device, *kernel, finders) == finders &&
                     ts_kernel_group(device, *preparing, TS_GROUP) >= TS_BVH_FAN;
    contact->finders = fit ? finders : 0;
    return TS_OK;
}

static ts_status make_kernels(ts_contact *contact, ts_error *error) {
    ts_store *store = contact->store;
    const ts_device *device = store->device;
    TS_SCRATCH(scratch);
    char *options = "";
    const uint32_t used =
        ~0U << TS_TOUCH_SLOTS_SHIFT | TS_HAS_PRECISE | TS_HAS_ATTACHMENTS | TS_HAS_OBSTACLES | TS_HAS_JOINTS;
    contact->is_joined = ts_can_join_groups(contact->engine);
    TS_TRY(ts_add_device_options(device, store->sizes.features & used, &scratch, &options, error));
    if (contact->is_joined)
        TS_TRY(ts_pool_print(&scratch, &options, error, "%s -DJOINED=%d%s", options, TS_JOINED_GROUP,
                             ts_wait_options(device)));
    if (device->info.is_gpu || contact->engine->def.patch_shape == TS_PATCH_GPU)
        TS_TRY(make_finders(contact, options, error));
    for (size_t i = 0; i < TS_CONTACT_KERNELS; i++)
        if (!((i == TS_FIND_PAIRS || i == TS_PREPARE_SEARCH) && contact->finders) &&
            !(i == TS_EXTEND_LIST && contact->is_joined))
            TS_TRY(ts_store_kernel(store, sources[i].file, options, sources[i].name, &contact->kernels[i], error));
    return TS_OK;
}

/* A group tests a top tier of this many runs sooner than a launch fits the next. */
static uint32_t searched_tiers(const ts_contact *contact) {
    uint32_t tiers = 0;
    while (tiers < contact->bvh.tiers && contact->counts.faces >> TS_BVH_FAN_BITS * tiers > 2 * contact->finders)
        tiers++;
    return tiers;
}

static ts_status make_queues(ts_contact *contact, ts_error *error) {
    ts_resources *resources = &contact->store->resources;
    ts_contact_sizes *counts = &contact->counts;
    const size_t shortest = contact->store->device->info.is_gpu ? SHORTEST_GPU_QUEUE : SHORTEST_QUEUE,
                 wanted = shortest + (size_t)QUEUE_FOR_A_FACE * counts->faces;
    counts->tiers = searched_tiers(contact);
    counts->queue = (uint32_t)(wanted < LONGEST_QUEUE ? wanted : LONGEST_QUEUE);
    TS_TRY(ts_buffer_create(resources, counts->points * sizeof(uint32_t), NULL, &contact->buffers.renewed, error));
    TS_TRY(ts_buffer_create(resources, ts_renewal_count(*counts) * sizeof(ts_renewal), NULL, &contact->buffers.renewals,
                            error));
    return ts_buffer_create(resources, 2 * sizeof(cl_uint2) * counts->queue, NULL, &contact->buffers.queues, error);
}

static void choose_margins(const ts_device_info *device, ts_contact_sizes *counts) {
    const bool is_idle = device->is_gpu && counts->faces / device->compute_units <= MOST_IDLE_FACES;
    counts->wide_margin = is_idle ? IDLE_WIDE_MARGIN : WIDE_MARGIN;
    counts->renewing_share = is_idle ? IDLE_RENEWING_SHARE : RENEWING_SHARE;
}

ts_status ts_contact_create(ts_engine *engine, ts_contact **made, ts_error *error) {
    ts_store *store = engine->store;
    if (!ts_engine_has_contact(engine))
        return TS_OK;
    TS_SCRATCH(scratch);
    ts_contact *contact;
    ts_face *faces;
    uint32_t *starts;
    TS_NEW(&store->table_pool, contact, 1, error);
    *contact = (ts_contact){.engine = engine,
                            .store = store,
                            .foresight = FIRST_FORESIGHT,
                            .patience = 1,
                            .list.resources.device = store->device,
                            .touches.resources.device = store->device,
                            .finds_on_bvh = UINT32_MAX};
    TS_TRY(ts_contact_tabulate(contact, &store->table_pool, &scratch, &faces, &starts, error));
    choose_margins(&store->device->info, &contact->counts);
    const size_t points = contact->counts.points, owners = contact->shares[store->world_count].first_owner;
    contact->counts.lanes = store->device->info.is_gpu ? power_of_two_from(GPU_LANES / (1 + owners / 8)) : 1;
    if (owners * contact->counts.most_owners * contact->counts.lanes >= UINT32_MAX)
        return TS_FAIL(error, TS_DEVICE_FAILED, "%zu bodies and colliders that touch are too many", owners);
    ts_resources *resources = &store->resources;
    TS_TRY(ts_buffer_create(resources, store->world_count * sizeof(ts_contact_world), NULL, &contact->buffers.worlds,
                            error));
    TS_TRY(ts_buffer_create(resources, owners * sizeof(ts_owner), NULL, &contact->buffers.owners, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(ts_point), contact->points, &contact->buffers.points, error));
    TS_TRY(
        ts_buffer_create(resources, ts_array_offset(contact, TS_POINT_ARRAYS), NULL, &contact->buffers.arrays, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(float), NULL, &contact->buffers.reach, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(cl_float4), NULL, &contact->buffers.spheres, error));
    TS_TRY(ts_buffer_create(resources, points * sizeof(cl_float4), NULL, &contact->buffers.sweeps, error));
    TS_TRY(ts_buffer_create(resources, 3 * sizeof(uint32_t) * contact->counts.faces, NULL,
                            &contact->buffers.sole_owners, error));
    TS_TRY(ts_bvh_create(
        resources,
        &(ts_bvh_def){faces, starts, contact->counts.worlds, contact->buffers.spheres, contact->buffers.sweeps, NULL},
        &contact->bvh, error));
    TS_TRY(make_kernels(contact, error));
    TS_TRY(make_queues(contact, error));
    TS_TRY(ts_contact_join_steps(contact, error));
    *made = contact;
    engine->phases = (ts_contact_phases){contact, ts_contact_begin, ts_contact_take_periods, ts_contact_take_interval,
                                         ts_contact_end};
    contact->counts.meetings = power_of_two_from(8 * owners * contact->counts.lanes);
    return ts_contact_make_lists(contact, error);
}

ts_status ts_contact_take_parameters(ts_contact *contact, ts_error *error) {
    if (!contact)
        return TS_OK;
    ts_store *store = contact->store;
    TS_SCRATCH(scratch);
    ts_contact fresh = {.engine = contact->engine, .store = store};
    ts_face *faces;
    uint32_t *starts;
    TS_TRY(ts_contact_tabulate(&fresh, &scratch, &scratch, &faces, &starts, error));
    memcpy(contact->worlds, fresh.worlds, store->world_count * sizeof *fresh.worlds);
    memcpy(contact->owners, fresh.owners, fresh.shares[store->world_count].first_owner * sizeof *fresh.owners);
    memcpy(contact->points, fresh.points, fresh.counts.points * sizeof *fresh.points);
    return ts_buffer_write(store->device, contact->buffers.points, 0, fresh.counts.points * sizeof *fresh.points,
                           fresh.points, error);
}
