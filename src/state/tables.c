/* Joins the layouts into one set of tables on the device. A layout is sent once, however many bodies share it. Each
 * body has only its own patches, which point into those tables, and its record. */
#include "state/store.h"
#include "terms/terms.h"

#include <string.h>

enum { WORDS, HALOS, PLACES, ROWS, SLOTS, BLOCKS, MEMBERS, SHARED_TABLES };

/* Where a layout starts in each shared table, in items. */
typedef struct {
    size_t of[SHARED_TABLES];
} offsets;

typedef struct {
    void *items;
    size_t count, size;
} table;

static table table_of(const ts_layout *layout, int which) {
    const size_t simulated = layout->topology->simulated;
    const table tables[SHARED_TABLES] = {
        [WORDS] = {layout->words, layout->word_count, sizeof(uint32_t)},
        [HALOS] = {layout->halos, layout->halo_count, sizeof(uint32_t)},
        [PLACES] = {layout->place_of, layout->topology->mesh->vertex_count, sizeof(uint32_t)},
        [ROWS] = {layout->first_entry, layout->first_entry ? simulated + 1 : 0, sizeof(uint32_t)},
        [SLOTS] = {layout->slots, layout->slot_count, sizeof(uint32_t)},
        [BLOCKS] = {layout->blocks, layout->block_count, sizeof(ts_block)},
        [MEMBERS] = {layout->members, simulated, sizeof(ts_member)}};
    return tables[which];
}

ts_status ts_store_share_layouts(ts_store *store, ts_error *error) {
    TS_SCRATCH(scratch);
    const ts_topology **topologies;
    size_t *first, count = 0;
    TS_NEW(&scratch, topologies, store->body_count, error);
    for (size_t i = 0; i < store->body_count; i++)
        topologies[i] = store->bodies[i].topology;
    TS_TRY(ts_find_alike((const void *const *)topologies, store->body_count, ts_topology_likeness, &scratch, &first,
                         error));
    for (size_t i = 0; i < store->body_count; i++)
        count += first[i] == i;
    TS_NEW(&store->table_pool, store->layouts, count, error);
    for (size_t i = 0; i < store->body_count; i++) {
        if (first[i] == i)
            store->layouts[store->layout_count++].topology = topologies[i];
        store->bodies[i].layout =
            first[i] == i ? &store->layouts[store->layout_count - 1] : store->bodies[first[i]].layout;
    }
    return TS_OK;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

void ts_store_count_patches(ts_store *store) {
    for (const ts_world_body *body = store->bodies; body != store->bodies + store->body_count; body++) {
        const ts_layout *layout = body->layout;
        for (const ts_patch *patch = layout->patches; patch != layout->patches + layout->patch_count; patch++) {
            for (uint32_t kind = 0; kind < TS_TABLES; kind++) {
                store->spring_count += patch->spring_count[kind];
                store->most_records = larger(store->most_records, patch->spring_count[kind]);
            }
            store->most_stars = larger(store->most_stars, patch->spring_count[TS_STARS]);
            store->most_owned = larger(store->most_owned, patch->owned);
            store->most_vertices = larger(store->most_vertices, patch->owned + patch->halo_count);
            store->patch_count++;
        }
    }
}

/* Makes the entries that point into another shared table count from its start. */
static void shift_entries(const ts_layout *layout, const offsets *first) {
    for (size_t i = 0; i < table_of(layout, ROWS).count; i++)
        layout->first_entry[i] += (uint32_t)first->of[SLOTS];
    for (size_t i = 0; i < layout->block_count; i++)
        layout->blocks[i].first_member += (uint32_t)first->of[MEMBERS];
}

/* In one transfer. The host keeps only the places. */
static ts_status send_table(ts_store *store, int which, const offsets *first, cl_mem *buffer, ts_error *error) {
    TS_SCRATCH(scratch);
    const size_t size = table_of(store->layouts, which).size, bytes = first[store->layout_count].of[which] * size;
    char *joined = table_of(store->layouts, which).items;
    const bool are_several = store->layout_count > 1;
    if (!are_several)
        TS_TRY(ts_buffer_create(&store->resources, bytes, joined, buffer, error));
    else
        TS_NEW(&scratch, joined, bytes, error);
    for (size_t i = 0; i < store->layout_count; i++) {
        const table own = table_of(&store->layouts[i], which);
        if (are_several && own.count)
            memcpy(joined + first[i].of[which] * size, own.items, own.count * size);
        if (which != PLACES)
            ts_pool_free(&store->layouts[i].pool, own.items);
    }
    return !are_several ? TS_OK : ts_buffer_create(&store->resources, bytes, joined, buffer, error);
}

/* The body's air, if it has sails, then the unit of its levels and those of its actuators. Level 0 serves the rest. */
static void number_levels(ts_store *store, const ts_world_body *body) {
    if (!ts_is_driven(body->topology->features))
        return;
    ts_body_actuator last = {0};
    while (ts_next_actuator(body->world->scene, (size_t)(body - body->world->bodies), &last))
        continue;
    body->record->air = store->level_count;
    store->level_count +=
        ts_has_channel(body->topology->features, TS_EXPOSED) ? (uint32_t)(sizeof(ts_air) / sizeof(ts_level)) : 0;
    body->record->first_level = store->level_count;
    store->level_count += last.actuator ? last.first_level + last.levels : 1;
}

/* What the bodies so far have of their own. */
typedef struct {
    size_t vertices, slots;
    uint32_t patches;
} totals;

static void place_body(ts_store *store, ts_world_body *body, const offsets *first, ts_patch *patches, totals *before) {
    const ts_layout *layout = body->layout;
    body->first_vertex = (uint32_t)before->vertices;
    body->first_place = (uint32_t)first->of[PLACES];
    body->record = &store->body_records[body - store->bodies];
    *body->record = (ts_body_record){.first_patch = before->patches,
                                     .patch_count = (uint32_t)layout->patch_count,
                                     .blocks = (uint32_t)first->of[BLOCKS],
                                     .block_count = (uint32_t)layout->block_count,
                                     .first_block = store->block_count};
    number_levels(store, body);
    for (size_t i = 0; i < layout->patch_count; i++) {
        ts_patch *patch = memcpy(&patches[before->patches++], &layout->patches[i], sizeof *patch);
        patch->world = (uint32_t)(body->world - store->worlds);
        patch->body = (uint32_t)(body - store->bodies);
        patch->first_halo += (uint32_t)(layout->first_entry ? first->of[ROWS] + patch->first_vertex : first->of[HALOS]);
        patch->body_vertex = body->first_vertex;
        patch->first_vertex += body->first_vertex;
        patch->body_slot = (uint32_t)before->slots;
        for (uint32_t kind = 0; kind < TS_TABLES; kind++)
            patch->first_word[kind] += (uint32_t)first->of[WORDS];
    }
    before->vertices += body->topology->simulated;
    before->slots += layout->slot_count;
    store->block_count += (uint32_t)layout->block_count;
}

static ts_status make_buffers(ts_store *store, const offsets *first, const ts_patch *patches, totals own,
                              bool trades_halos, ts_error *error) {
    ts_resources *resources = &store->resources;
    cl_mem *const shared[SHARED_TABLES] = {
        [WORDS] = &store->buffers.springs,    [HALOS] = &store->buffers.halos, [PLACES] = &store->buffers.places,
        [ROWS] = &store->buffers.first_entry, [SLOTS] = &store->buffers.slots, [BLOCKS] = &store->buffers.blocks,
        [MEMBERS] = &store->buffers.members};
    for (int which = 0; which < SHARED_TABLES; which++)
        TS_TRY(send_table(store, which, first, shared[which], error));
    TS_TRY(ts_buffer_create(resources, store->patch_count * sizeof *patches, patches, &store->buffers.patches, error));
    const struct {
        cl_mem *buffer;
        size_t bytes;
    } empty[] = {
        {&store->buffers.worlds, store->world_count * sizeof(ts_world_record)},
        {&store->buffers.bodies, store->body_count * sizeof(ts_body_record)},
        {&store->buffers.levels, store->level_count * sizeof(ts_level)},
        {&store->buffers.fits, (size_t)store->block_count * TS_FIT_BYTES},
        {&store->buffers.halo_buffer,
         trades_halos ? (4 * (size_t)store->sizes.stride + store->body_count) * sizeof(cl_uint4) : 0},
        {&store->buffers.temp, own.slots * (store->sizes.features & TS_HAS_PRECISE ? 2 : 1) * sizeof(cl_uint4)}};
    for (size_t i = 0; i < sizeof empty / sizeof empty[0]; i++)
        TS_TRY(ts_buffer_create(resources, empty[i].bytes, NULL, empty[i].buffer, error));
    TS_TRY(ts_pinned_create(resources, store->world_count * sizeof(ts_world_record), (void **)&store->world_records,
                            error));
    TS_NEW(&store->table_pool, store->levels, store->level_count, error);
    const uint32_t features = store->sizes.features;
    return ts_store_demand(store,
                           (ts_is_driven(features) || features & TS_HAS_DAMPING ? 1U << TS_ARRAY_WORK : 0) |
                               (features & TS_HAS_JOINTS ? 1U << TS_ARRAY_JOINT_FORCE : 0),
                           error);
}

ts_status ts_store_make_tables(ts_store *store, bool trades_halos, ts_error *error) {
    TS_SCRATCH(scratch);
    offsets *first;
    ts_patch *patches;
    totals own = {0};
    TS_NEW(&scratch, first, store->layout_count + 1, error);
    TS_NEW(&scratch, patches, store->patch_count, error);
    TS_NEW(&store->table_pool, store->body_records, store->body_count, error);
    for (size_t i = 0; i < store->layout_count; i++) {
        for (int which = 0; which < SHARED_TABLES; which++)
            first[i + 1].of[which] = first[i].of[which] + table_of(&store->layouts[i], which).count;
        shift_entries(&store->layouts[i], &first[i]);
    }
    store->level_count = 1;
    for (ts_world_body *body = store->bodies; body != store->bodies + store->body_count; body++)
        place_body(store, body, &first[body->layout - store->layouts], patches, &own);
    const size_t *total = first[store->layout_count].of;
    if (own.vertices >= UINT32_MAX / 8 || total[PLACES] >= UINT32_MAX || total[WORDS] >= UINT32_MAX ||
        own.slots >= UINT32_MAX)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "the meshes are too big: a table on the device would have over 2^32 entries");
    store->sizes.stride = (uint32_t)(own.vertices + 7) / 8 * 8;
    TS_TRY_AT(make_buffers(store, first, patches, own, trades_halos, error), error,
              "a simulation of %zu vertices does not fit on the device", own.vertices);
    return TS_OK;
}
