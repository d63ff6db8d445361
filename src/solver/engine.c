/* Joins the bodies' layouts into one set of tables on the device. */
#include "solver/engine.h"
#include "solver/contact/contact.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "device/primitives.h"

typedef struct {
    size_t vertices, patches, words, halos, slots;
} extent;

uint32_t ts_sim_features(const ts_sim *sim) {
    uint32_t features = 0;
    size_t slots = 0;
    for (const ts_sim_body *body = sim->bodies; body != sim->bodies + sim->body_count; body++) {
        const ts_scene *scene = body->world->scene;
        features |= body->model->features |
                    (scene->pin_count || scene->load_count || ts_has_drives(scene) ? TS_HAS_ATTACHMENTS : 0U);
        slots = scene->collider_count > slots ? scene->collider_count : slots;
    }
    return features | (uint32_t)(slots < TS_MOST_TOUCHES ? slots : TS_MOST_TOUCHES) << TS_TOUCH_SLOTS_SHIFT;
}

bool ts_works_between_steps(const ts_sim *sim) {
    bool works = false;
    for (const ts_world *world = sim->worlds; world != sim->worlds + sim->world_count; world++)
        works |= world->plan->has_contact || ts_has_drives(world->scene);
    return works;
}

static uint32_t table_features(const ts_sim *sim, bool is_gather) {
    uint32_t features = is_gather ? TS_HAS_WIDE_CORNERS : 0;
    for (const ts_sim_body *body = sim->bodies; body != sim->bodies + sim->body_count; body++)
        for (uint32_t table = 0; table < (is_gather ? TS_KINDS : TS_TABLES); table++)
            if ((is_gather ? body->model->springs : body->model->bundled)[table].count)
                features |= (uint32_t)TS_HAS_KIND << table;
    return features;
}

static ts_status lay_out_patches(void *context, size_t index, ts_error *error) {
    ts_sim *sim = context;
    uint32_t features = sim->engine.sizes.features;
    return ts_layout_patches(sim->bodies[index].model, features, ts_path_limits(sim, &sim->engine.path, features),
                             &sim->bodies[index].layout, error);
}

static ts_status lay_out_gather(ts_sim *sim, ts_sim_body *body, ts_error *error) {
    const ts_mesh *mesh = body->model->body->mesh;
    ts_order kind = sim->engine.path.order;
    TS_SCRATCH(scratch);
    uint32_t *order;
    TS_NEW(&scratch, order, mesh->vertex_count, error);
    if (kind == TS_ORDER_MORTON)
        TS_TRY(ts_morton_order(sim->device, mesh->positions, (uint32_t)mesh->vertex_count, order, error));
    else if (kind == TS_ORDER_RCM)
        TS_TRY(ts_order_rcm(body->model, order, error));
    else
        (kind == TS_ORDER_FILE ? ts_order_file : ts_order_shuffled)(order, mesh->vertex_count);
    return ts_layout_gather(body->model, sim->engine.sizes.features, order, kind, &body->layout, error);
}

static ts_status lay_out(ts_sim *sim, ts_error *error) {
    const ts_path *path = &sim->engine.path;
    if (path->kernels != TS_KERNELS_GATHER)
        TS_TRY(ts_parallel_for(sim->body_count, lay_out_patches, sim, error));
    for (ts_sim_body *body = sim->bodies; body != sim->bodies + sim->body_count; body++) {
        if (path->kernels == TS_KERNELS_GATHER)
            TS_TRY(lay_out_gather(sim, body, error));
        if (path->kernels == TS_KERNELS_RESIDENT && !path->uses_mailbox && body->layout.halo_count)
            return TS_FAIL(
                error, TS_BAD_INPUT,
                "body '%s' does not fit one work-group, and work-groups on this device cannot wait for each other",
                body->model->body->name);
    }
    return TS_OK;
}

static void grow(extent *total, const ts_sim_body *body) {
    total->vertices += body->model->simulated;
    total->patches += body->layout.patch_count;
    total->words += body->layout.word_count;
    total->halos += body->layout.halo_count;
    total->slots += body->layout.slot_count;
}

static void add_to_each(uint32_t *values, size_t count, size_t added) {
    for (size_t i = 0; i < count; i++)
        values[i] += (uint32_t)added;
}

/* Makes a body's tables count from the start of the engine's. */
static void shift_tables(ts_sim *sim, ts_sim_body *body, extent before) {
    ts_engine *engine = &sim->engine;
    ts_layout *layout = &body->layout;
    uint32_t features = engine->sizes.features;
    ts_patch_limits limits = ts_path_limits(sim, &engine->path, features);
    body->first_vertex = (uint32_t)before.vertices;
    body->first_patch = (uint32_t)before.patches;
    add_to_each(layout->halos, layout->halo_count, before.vertices);
    add_to_each(layout->slots, layout->slot_count, before.slots);
    add_to_each(layout->first_entry, layout->first_entry ? body->model->simulated + 1 : 0, before.slots);
    for (ts_patch *patch = layout->patches; patch != layout->patches + layout->patch_count; patch++) {
        for (uint32_t kind = 0; kind < TS_TABLES; kind++) {
            engine->spring_count += patch->spring_count[kind];
            engine->most_records =
                patch->spring_count[kind] > engine->most_records ? patch->spring_count[kind] : engine->most_records;
            for (uint32_t i = 0; features & TS_HAS_WIDE_CORNERS && i < patch->spring_count[kind]; i += TS_CHUNK)
                add_to_each(layout->words + ts_spring_word(features, kind, patch->first_word[kind], i),
                            (size_t)TS_CHUNK * ts_corner_count(kind), before.vertices);
        }
        add_to_each(patch->first_word, TS_TABLES, before.words);
        patch->world = (uint32_t)(body->world - sim->worlds);
        patch->body = (uint32_t)(body - sim->bodies);
        patch->first_vertex += (uint32_t)before.vertices;
        patch->first_halo += (uint32_t)before.halos;
        patch->first_slot += (uint32_t)before.slots;
        if (ts_patch_bytes(&limits, patch) > engine->tile_bytes)
            engine->tile_bytes = ts_patch_bytes(&limits, patch);
        engine->most_owned = patch->owned > engine->most_owned ? patch->owned : engine->most_owned;
        if (patch->owned + patch->halo_count > engine->most_vertices)
            engine->most_vertices = patch->owned + patch->halo_count;
    }
}

static ts_status send_words(ts_sim *sim, cl_mem buffer, size_t first, size_t count, const uint32_t *words,
                            ts_error *error) {
    return ts_buffer_write(sim->device, buffer, first * sizeof *words, words ? count * sizeof *words : 0, words, error);
}

static ts_status send_tables(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    extent before = {0};
    for (ts_sim_body *body = sim->bodies; body != sim->bodies + sim->body_count; body++) {
        ts_layout *layout = &body->layout;
        shift_tables(sim, body, before);
        TS_TRY(ts_buffer_write(sim->device, engine->buffers.patches, before.patches * sizeof(ts_patch),
                               layout->patch_count * sizeof(ts_patch), layout->patches, error));
        TS_TRY(send_words(sim, engine->buffers.springs, before.words, layout->word_count, layout->words, error));
        TS_TRY(send_words(sim, engine->buffers.halos, before.halos, layout->halo_count, layout->halos, error));
        TS_TRY(send_words(sim, engine->buffers.first_entry, before.vertices, body->model->simulated + 1,
                          layout->first_entry, error));
        TS_TRY(send_words(sim, engine->buffers.slots, before.slots, layout->slot_count, layout->slots, error));
        ts_layout_drop_tables(layout);
        grow(&before, body);
    }
    return TS_OK;
}

static ts_status make_buffers(ts_sim *sim, extent total, ts_error *error) {
    ts_engine *engine = &sim->engine;
    size_t planes = TS_PLANE_TOUCH + 2 * (engine->sizes.features >> TS_TOUCH_SLOTS_SHIFT);
    size_t plane = (total.vertices + 7) / 8 * 8, plane_bytes = plane * sizeof(cl_uint4);
    if (plane * planes >= UINT32_MAX || total.words >= UINT32_MAX || total.slots >= UINT32_MAX)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "the meshes are too big: a table on the device would have over 2^32 entries");
    engine->sizes.plane = (uint32_t)plane;
    engine->patch_count = (uint32_t)total.patches;
    const struct {
        cl_mem *buffer;
        size_t bytes;
    } wanted[] = {{&engine->buffers.worlds, sim->world_count * sizeof(ts_world_record)},
                  {&engine->buffers.bodies, sim->body_count * sizeof(ts_body_record)},
                  {&engine->buffers.patches, total.patches * sizeof(ts_patch)},
                  {&engine->buffers.springs, total.words * sizeof(uint32_t)},
                  {&engine->buffers.halos, total.halos * sizeof(uint32_t)},
                  {&engine->buffers.state, planes * plane_bytes},
                  {&engine->buffers.snapshot, (planes - 2) * plane_bytes},
                  {&engine->buffers.mailbox, engine->path.uses_mailbox ? 4 * plane_bytes : 0},
                  {&engine->buffers.temp, total.slots * sizeof(cl_uint4)},
                  {&engine->buffers.first_entry, total.slots ? (total.vertices + 1) * sizeof(uint32_t) : 0},
                  {&engine->buffers.slots, total.slots * sizeof(uint32_t)}};
    for (size_t i = 0; i < sizeof wanted / sizeof wanted[0]; i++)
        TS_TRY_AT(ts_buffer_create(&engine->resources, wanted[i].bytes, NULL, wanted[i].buffer, error), error,
                  "a simulation of %zu vertices does not fit on the device", total.vertices);
    TS_NEW(&engine->pool, engine->world_records, sim->world_count, error);
    return TS_OK;
}

static ts_status make_results(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    ts_sizes *sizes = &engine->sizes;
    sizes->tallies = 2 * (uint32_t)sim->world_count;
    sizes->patch_sums = sizes->tallies + engine->track_count * (uint32_t)(sizeof(ts_tally) / sizeof(uint32_t));
    sizes->block_sums = sizes->patch_sums + engine->patch_count * 2 * TS_PATCH_SUMS;
    engine->result_words = sizes->block_sums + engine->block_count * 2 * TS_BLOCK_SUMS;
    TS_NEW(&engine->pool, engine->results, engine->result_words, error);
    return ts_buffer_create(&engine->resources, engine->result_words * sizeof(uint32_t), NULL, &engine->buffers.results,
                            error);
}

static ts_status check_all_run_at_once(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    TS_TRY(ts_launch_kernel(sim, 0, (ts_launch){0}, error));
    TS_TRY(ts_buffer_read(sim->device, engine->buffers.results, 0, 2 * sizeof(uint32_t), engine->results, error));
    if (ts_halt_of(engine, 0))
        return TS_FAIL(error, TS_BAD_INPUT, "the device cannot run all %u patches at once", engine->patch_count);
    return TS_OK;
}

ts_status ts_engine_build(ts_sim *sim, ts_path path, ts_error *error) {
    ts_engine_release(sim);
    ts_engine *engine = &sim->engine;
    double start = ts_clock();
    engine->path = path;
    engine->sizes.features = ts_sim_features(sim) | table_features(sim, path.kernels == TS_KERNELS_GATHER);
    TS_TRY(lay_out(sim, error));
    extent total = {0};
    for (size_t i = 0; i < sim->body_count; i++)
        grow(&total, &sim->bodies[i]);
    TS_TRY(make_buffers(sim, total, error));
    TS_TRY(send_tables(sim, error));
    TS_TRY(ts_engine_make_blocks(sim, error));
    TS_TRY(ts_engine_make_tracks(sim, error));
    TS_TRY(make_results(sim, error));
    TS_TRY(ts_contact_create(sim, error));
    engine->seconds_per_step = 1e-4 + (sim->device->info.is_gpu ? 1e-9 : 1e-8) * (double)engine->spring_count;
    engine->build_seconds = ts_clock() - start;
    TS_TRY(ts_engine_make_kernels(sim, error));
    return path.uses_mailbox ? check_all_run_at_once(sim, error) : TS_OK;
}

void ts_engine_release(ts_sim *sim) {
    ts_contact_release(sim->engine.contact);
    ts_resources_release(&sim->engine.resources);
    ts_pool_release(&sim->engine.pool);
    sim->engine = (ts_engine){.resources.device = sim->device, .generation = sim->engine.generation + 1};
    for (size_t i = 0; i < sim->body_count; i++) {
        ts_pool_release(&sim->bodies[i].layout.pool);
        sim->bodies[i].layout = (ts_layout){0};
        sim->bodies[i].attachment_of = NULL;
    }
}
