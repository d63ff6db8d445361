/* Lays each topology out for a path. */
#include "base/parallel.h"
#include "device/primitives.h"
#include "step/engine.h"

uint32_t ts_engine_features(const ts_engine *engine) {
    const ts_store *store = engine->store;
    uint32_t features = 0;
    size_t slots = 0;
    for (const ts_world_body *body = store->bodies; body != store->bodies + store->body_count; body++) {
        const ts_scene *scene = body->world->scene;
        features |= body->topology->features | (scene->pin_count || scene->load_count ? TS_HAS_ATTACHMENTS : 0U) |
                    (body->world->plan->damping > 0 ? TS_HAS_DAMPING : 0U) |
                    (ts_is_precise(store, body->world) ? TS_HAS_PRECISE | TS_HAS_FINE_SUMS : 0U);
        features |= (body->world->plan->has_contact ? TS_HAS_CONTACT : 0U) |
                    (ts_has_obstacles(body->world) ? TS_HAS_OBSTACLES : 0U);
        features |= ts_has_joints(scene) ? TS_HAS_JOINTS | TS_HAS_ATTACHMENTS : 0U;
        for (size_t i = 0; i < scene->pin_count; i++)
            features |= scene->pins[i].stiffness > 0 ? TS_HAS_SOFT_PINS : 0U;
        slots = scene->collider_count > slots ? scene->collider_count : slots;
    }
    return features | (uint32_t)(slots < TS_MOST_TOUCHES ? slots : TS_MOST_TOUCHES) << TS_TOUCH_SLOTS_SHIFT;
}

bool ts_engine_has_contact(const ts_engine *engine) {
    bool has_contact = false;
    for (size_t i = 0; i < engine->store->world_count; i++)
        has_contact |= engine->store->worlds[i].plan->has_contact;
    return has_contact;
}

bool ts_engine_has_joints(const ts_engine *engine) {
    bool has_joints = false;
    for (size_t i = 0; i < engine->store->world_count; i++)
        has_joints |= ts_has_joints(engine->store->worlds[i].scene);
    return has_joints;
}

static uint32_t table_features(const ts_store *store, bool is_gather) {
    uint32_t features = is_gather ? TS_HAS_WIDE_CORNERS : 0;
    for (const ts_layout *layout = store->layouts; layout != store->layouts + store->layout_count; layout++)
        for (uint32_t table = 0; table < (is_gather ? TS_KINDS : TS_TABLES); table++)
            if ((is_gather ? layout->topology->springs : layout->topology->bundled)[table].count)
                features |= (uint32_t)TS_HAS_KIND << table;
    return features;
}

static const char *first_user(const ts_store *store, const ts_layout *layout) {
    const ts_world_body *body = store->bodies;
    while (body->layout != layout)
        body++;
    return body->model->body->name;
}

static ts_status lay_out_patches(void *context, size_t index, ts_error *error) {
    const ts_engine *engine = context;
    const ts_store *store = engine->store;
    const ts_path *path = &engine->path;
    ts_layout *layout = &store->layouts[index];
    const uint32_t features = store->sizes.features;
    TS_TRY_AT(ts_layout_patches(layout->topology, features, ts_path_limits(engine, path, features), layout, error),
              error, "body '%s'", first_user(store, layout));
    if (path->kernels == TS_KERNELS_RESIDENT && !path->trades_halos && !path->joins_contact && layout->patch_count > 1)
        return TS_FAIL(
            error, TS_BAD_INPUT,
            "body '%s' does not fit one work-group, and work-groups on this device cannot wait for each other",
            first_user(store, layout));
    return ts_layout_blocks(layout, store->device->info.is_gpu, store->device->has_double, error);
}

static ts_status lay_out_gather(const ts_engine *engine, ts_layout *layout, ts_error *error) {
    ts_device *device = engine->store->device;
    const ts_mesh *mesh = layout->topology->mesh;
    ts_order kind = engine->path.order;
    TS_SCRATCH(scratch);
    uint32_t *order;
    TS_NEW(&scratch, order, mesh->vertex_count, error);
    if (kind == TS_ORDER_MORTON)
        TS_TRY(ts_morton_order(device, mesh->positions, (uint32_t)mesh->vertex_count, order, error));
    else if (kind == TS_ORDER_RCM)
        TS_TRY(ts_order_rcm(layout->topology, order, error));
    else
        (kind == TS_ORDER_FILE ? ts_order_file : ts_order_shuffled)(order, mesh->vertex_count);
    TS_TRY(ts_layout_gather(layout->topology, engine->store->sizes.features, order, kind, layout, error));
    return ts_layout_blocks(layout, device->info.is_gpu, device->has_double, error);
}

/* A body of `resident` that is one patch has nobody else to wait for. */
static ts_sync reach_of(const ts_path *path) {
    return path->kernels == TS_KERNELS_GATHER  ? TS_SYNC_NONE
           : path->kernels == TS_KERNELS_FUSED ? TS_SYNC_LOCAL
           : path->joins_contact               ? TS_SYNC_DEVICE
                                               : TS_SYNC_BODY;
}

/* A self-test takes the features of the engine that it tests, which must include its own. */
static ts_status borrow_features(const ts_engine *engine, ts_error *error) {
    const uint32_t own = engine->store->sizes.features, tested = engine->tested->store->sizes.features;
    if (own & ~tested & ((1U << TS_TOUCH_SLOTS_SHIFT) - 1) ||
        own >> TS_TOUCH_SLOTS_SHIFT > tested >> TS_TOUCH_SLOTS_SHIFT)
        return TS_FAIL(error, TS_BAD_INPUT, "the programs under test lack a feature");
    engine->store->sizes.features = tested;
    return TS_OK;
}

static size_t largest_patch_bytes(const ts_store *store, const ts_patch_limits *limits) {
    size_t most = 0;
    for (const ts_layout *layout = store->layouts; layout != store->layouts + store->layout_count; layout++)
        for (size_t i = 0; i < layout->patch_count; i++)
            if (ts_patch_bytes(limits, &layout->patches[i]) > most)
                most = ts_patch_bytes(limits, &layout->patches[i]);
    return most;
}

/* A shelf takes room from the L1 cache, which the rows of stars need more. */
static void size_tile(ts_engine *engine) {
    const ts_store *store = engine->store;
    const ts_path *path = &engine->path;
    const uint32_t features = store->sizes.features;
    ts_patch_limits limits = ts_path_limits(engine, path, features);
    const size_t bare = largest_patch_bytes(store, &limits);
    limits.owned_bytes += (features & TS_HAS_VISCOSITY ? 2 : 3) * (uint32_t)sizeof(cl_uint4);
    const size_t shelved = largest_patch_bytes(store, &limits) + sizeof(cl_uint4); /* to align it */
    engine->has_shelf = engine->tested ? engine->tested->has_shelf
                                       : path->trades_halos && !path->avoids_shelf && store->most_owned > path->group &&
                                             !store->most_stars && shelved <= limits.local_bytes;
    engine->tile_bytes = (engine->has_shelf ? shelved : bare) + (path->is_serial ? 0 : ts_spare_sum_bytes(features));
}

ts_status ts_engine_lay_out(ts_engine *engine, ts_path path, ts_error *error) {
    ts_store *store = engine->store;
    const bool is_gather = path.kernels == TS_KERNELS_GATHER;
    engine->path = path;
    engine->cut = ts_cut_schedule(reach_of(&path), ts_engine_has_contact(engine));
    TS_TRY(ts_store_share_layouts(store, error));
    store->sizes.features = ts_engine_features(engine) | table_features(store, is_gather);
    if (engine->tested)
        TS_TRY(borrow_features(engine, error));
    TS_TRY(ts_parallel_for(is_gather ? 0 : store->layout_count, lay_out_patches, engine, error));
    for (size_t i = 0; is_gather && i < store->layout_count; i++)
        TS_TRY(lay_out_gather(engine, &store->layouts[i], error));
    ts_store_count_patches(store);
    size_tile(engine);
    if (path.joins_contact && (store->patch_count > store->device->group_units || store->most_owned > path.group))
        return TS_FAIL(error, TS_BAD_INPUT,
                       "contact runs inside a launch only if each compute unit has one patch, and these bodies need %u",
                       store->patch_count);
    if (path.trades_halos && store->sizes.features & TS_HAS_JOINTS && store->most_owned > path.group)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "joints run inside a launch only if each vertex of a patch has a work-item");
    return TS_OK;
}
