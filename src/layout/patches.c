/* The tables of `fused` and `resident`. A patch owns a compact run of vertices and has a copy of every spring that
 * touches one of them, so it needs nothing from its neighbours but the positions of its halo. */
#include "base/parallel.h"
#include "layout/tables.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ts_topology *topology;
    uint32_t features;
    ts_patch_limits limits;
    ts_layout *layout;
    float *weights;             /* the work that each vertex brings */
    ts_pool pool;               /* for one attempt */
    uint32_t *patch_of;         /* each vertex */
    ts_csr touching[TS_TABLES]; /* each patch's springs */
} cutter;

static ts_status list_springs(cutter *cut, uint32_t kind, ts_error *error) {
    const ts_springs *springs = &cut->topology->bundled[kind];
    const size_t total = ts_first_corner(springs, kind, springs->count);
    uint32_t *keys, *seen_in; /* for each patch, 1 + the last spring that touches it */
    TS_SCRATCH(scratch);
    TS_NEW(&scratch, keys, total, error);
    TS_NEW(&scratch, seen_in, cut->layout->patch_count, error);
    for (uint32_t spring = 0, i = 0; spring < springs->count; spring++) {
        for (const size_t end = ts_first_corner(springs, kind, spring + 1); i < end; i++) {
            const uint32_t patch = cut->patch_of[springs->corners[i]];
            keys[i] = seen_in[patch] == spring + 1 ? TS_NONE : patch;
            seen_in[patch] = spring + 1;
        }
    }
    ts_csr *touching = &cut->touching[kind];
    TS_TRY(ts_csr_from_keys(&cut->pool, keys, total, cut->layout->patch_count, touching, error));
    uint32_t *spring_of = keys; /* each corner */
    for (uint32_t spring = 0, i = 0; spring < springs->count; spring++)
        for (const size_t end = ts_first_corner(springs, kind, spring + 1); i < end; i++)
            spring_of[i] = spring;
    for (size_t i = 0; i < touching->first[cut->layout->patch_count]; i++)
        touching->entries[i] = spring_of[touching->entries[i]];
    for (size_t i = 0; i < cut->layout->patch_count; i++)
        cut->layout->patches[i].spring_count[kind] = touching->first[i + 1] - touching->first[i];
    return TS_OK;
}

static size_t source_of(const cutter *cut, size_t patch, uint32_t kind, uint32_t index) {
    return cut->touching[kind].entries[cut->touching[kind].first[patch] + index];
}

static ts_status list_halos(cutter *cut, ts_error *error) {
    ts_layout *layout = cut->layout;
    uint32_t *seen_by; /* 1 + the last patch that has this vertex in its halo */
    size_t capacity = 0;
    TS_NEW(&cut->pool, seen_by, cut->topology->mesh->vertex_count, error);
    ts_pool_free(&layout->pool, layout->halos);
    layout->halos = NULL;
    layout->halo_count = 0;
    for (uint32_t index = 0; index < layout->patch_count; index++) {
        ts_patch *patch = &layout->patches[index];
        patch->first_halo = (uint32_t)layout->halo_count;
        for (uint32_t kind = 0; kind < TS_TABLES; kind++) {
            const ts_springs *springs = &cut->topology->bundled[kind];
            for (uint32_t i = 0; i < patch->spring_count[kind]; i++) {
                const size_t source = source_of(cut, index, kind, i), count = ts_corners_in(springs, kind, source);
                const uint32_t *corners = springs->corners + ts_first_corner(springs, kind, source);
                if (layout->halo_count + count >= capacity)
                    TS_RESERVE(&layout->pool, layout->halos, capacity, layout->halo_count + count + 1, error);
                for (const uint32_t *vertex = corners; vertex != corners + count; vertex++) {
                    if (cut->patch_of[*vertex] == index || seen_by[*vertex] == index + 1)
                        continue;
                    seen_by[*vertex] = index + 1;
                    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room was reserved above */
                    layout->halos[layout->halo_count++] = layout->place_of[*vertex];
                }
            }
        }
        patch->halo_count = (uint32_t)layout->halo_count - patch->first_halo;
        qsort(layout->halos + patch->first_halo, patch->halo_count, sizeof(uint32_t), ts_by_value);
    }
    return TS_OK;
}

static ts_status survey(cutter *cut, ts_error *error) {
    ts_layout *layout = cut->layout;
    ts_pool_release(&cut->pool);
    TS_NEW(&cut->pool, cut->patch_of, cut->topology->mesh->vertex_count, error);
    for (uint32_t index = 0; index < layout->patch_count; index++) {
        const ts_patch *patch = &layout->patches[index];
        /* In the mesh's order, a patch's vertices lie near each other in other tables too. */
        qsort(layout->vertex_at + patch->first_vertex, patch->owned, sizeof(uint32_t), ts_by_value);
        for (uint32_t place = patch->first_vertex; place < patch->first_vertex + patch->owned; place++) {
            cut->patch_of[layout->vertex_at[place]] = index;
            layout->place_of[layout->vertex_at[place]] = place;
        }
    }
    for (uint32_t kind = 0; kind < TS_TABLES; kind++)
        TS_TRY(list_springs(cut, kind, error));
    return list_halos(cut, error);
}

/* Appends `parts` patches that share out the vertices of `whole`. */
static void divide(const cutter *cut, const ts_patch *whole, size_t parts, ts_patch *patches, size_t *count) {
    ts_bisect(cut->topology->mesh->positions, cut->weights, cut->layout->vertex_at, whole->first_vertex, whole->owned,
              patches + *count, parts, cut->limits.one_round);
    *count += parts;
}

static bool fits(const ts_patch_limits *limits, const ts_patch *patch) {
    return patch->owned + patch->halo_count <= TS_MOST_PATCH_VERTICES &&
           ts_patch_bytes(limits, patch) <= limits->local_bytes;
}

/* In records' corners, since a record costs about as many instructions as it has corners, times 55. */
enum { VERTEX_WORK = 5 };

static void weigh_vertices(const cutter *cut) {
    for (size_t i = 0; i < cut->topology->mesh->vertex_count; i++)
        cut->weights[i] = VERTEX_WORK;
    for (uint32_t table = 0; table < TS_TABLES; table++) {
        const ts_springs *records = &cut->topology->bundled[table];
        for (size_t i = 0; i < ts_first_corner(records, table, records->count); i++)
            cut->weights[records->corners[i]]++;
    }
}

/* Shares out among a patch's vertices the work that it was found to have, its copies of records included. */
static void reweigh(const cutter *cut, const ts_patch *patch) {
    const size_t index = (size_t)(patch - cut->layout->patches);
    const uint32_t *vertices = cut->layout->vertex_at + patch->first_vertex;
    float work = (float)(VERTEX_WORK * patch->owned), weight = 0;
    for (uint32_t table = 0; table < TS_TABLES; table++)
        for (uint32_t i = 0; i < patch->spring_count[table]; i++)
            work += (float)ts_corners_in(&cut->topology->bundled[table], table, source_of(cut, index, table, i));
    for (uint32_t i = 0; i < patch->owned; i++)
        weight += cut->weights[vertices[i]];
    for (uint32_t i = 0; i < patch->owned; i++)
        cut->weights[vertices[i]] *= work / weight;
}

/* Halves each patch whose halo makes it too large. */
static ts_status halve_oversized(cutter *cut, bool *halved, ts_error *error) {
    ts_layout *layout = cut->layout;
    ts_patch *patches;
    size_t count = 0;
    TS_NEW(&layout->pool, patches, 2 * layout->patch_count, error);
    for (const ts_patch *patch = layout->patches; patch != layout->patches + layout->patch_count; patch++) {
        if (fits(&cut->limits, patch))
            patches[count++] = *patch;
        else if (patch->owned > 1)
            divide(cut, patch, 2, patches, &count);
        else
            return TS_FAIL(error, TS_BAD_INPUT, "vertex %u has %u neighbours, too many for the device's local memory",
                           layout->vertex_at[patch->first_vertex], patch->halo_count);
    }
    *halved = count > layout->patch_count;
    ts_pool_free(&layout->pool, layout->patches);
    layout->patches = patches;
    layout->patch_count = count;
    return TS_OK;
}

/* Moves the springs that touch no halo to the front, and gives how many of them fill whole chunks. */
static uint32_t put_inner_first(const cutter *cut, size_t index, uint32_t kind) {
    const ts_csr *touching = &cut->touching[kind];
    uint32_t *sources = touching->entries + touching->first[index], inner = 0;
    for (uint32_t i = 0; i < cut->layout->patches[index].spring_count[kind]; i++) {
        const uint32_t source = sources[i],
                       *corners = cut->topology->bundled[kind].corners + (size_t)ts_corner_count(kind) * source;
        bool is_inner = true;
        for (uint32_t corner = 0; corner < ts_corner_count(kind); corner++)
            is_inner &= cut->patch_of[corners[corner]] == index;
        if (!is_inner)
            continue;
        sources[i] = sources[inner];
        sources[inner++] = source;
    }
    return inner / TS_CHUNK * TS_CHUNK;
}

/* Those from `first` up to `end`, among themselves. */
static void order_springs(const cutter *cut, const ts_patch *patch, uint32_t corner_count,
                          uint16_t (*places)[TS_MOST_CORNERS], uint32_t first, uint32_t end, uint32_t *order) {
    if (cut->limits.spread_banks)
        ts_spread_banks((const uint16_t(*)[TS_MOST_CORNERS])places + first, corner_count, end - first, patch->owned,
                        order + first);
    else
        ts_order_file(order + first, end - first);
    for (uint32_t i = first; i < end; i++)
        order[i] += first;
}

static ts_status pack_patch(void *context, size_t index, ts_error *error) {
    const cutter *cut = context;
    ts_patch *patch = &cut->layout->patches[index];
    TS_SCRATCH(scratch);
    for (uint32_t kind = 0; kind < TS_TABLES; kind++) {
        if (ts_is_list(kind)) {
            ts_layout_pack_lists(cut->layout, cut->features, index, kind, &cut->touching[kind], 0);
            continue;
        }
        uint32_t count = patch->spring_count[kind], corner_count = ts_corner_count(kind), *order;
        uint16_t(*places)[TS_MOST_CORNERS];
        TS_NEW(&scratch, places, count, error);
        TS_NEW(&scratch, order, count, error);
        uint32_t inner = 0;
        if (cut->limits.has_inner_first && kind == ts_heaviest_table(cut->features))
            inner = patch->inner_records = put_inner_first(cut, index, kind);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t *corners =
                cut->topology->bundled[kind].corners + corner_count * source_of(cut, index, kind, i);
            for (uint32_t corner = 0; corner < corner_count; corner++)
                places[i][corner] = ts_place_in_patch(cut->layout, patch, corners[corner]);
        }
        order_springs(cut, patch, corner_count, places, 0, inner, order);
        order_springs(cut, patch, corner_count, places, inner, count, order);
        for (uint32_t i = 0; i < count; i++) {
            const uint16_t *at = places[order[i]];
            ts_layout_pack(cut->layout, cut->topology, cut->features, patch, kind, i,
                           source_of(cut, index, kind, order[i]),
                           (const uint32_t[]){at[0], at[1], at[2], at[3], at[4], at[5]});
        }
    }
    return TS_OK;
}

static ts_status cut_and_pack(cutter *cut, ts_error *error) {
    ts_layout *layout = cut->layout;
    size_t vertices = cut->topology->simulated, parts = (vertices + cut->limits.owned - 1) / cut->limits.owned;
    layout->scales = &cut->topology->bundled_scales;
    TS_TRY(ts_layout_number(layout, cut->topology, NULL, error));
    TS_NEW(&layout->pool, layout->patches, parts, error);
    weigh_vertices(cut);
    for (uint32_t round = 0; round <= cut->limits.balancing; round++) {
        for (size_t i = 0; round > 0 && i < layout->patch_count; i++)
            reweigh(cut, &layout->patches[i]);
        layout->patch_count = 0;
        divide(cut, &(ts_patch){.owned = (uint32_t)vertices}, parts, layout->patches, &layout->patch_count);
        TS_TRY(survey(cut, error));
    }
    for (bool halved = true; halved;) {
        TS_TRY(halve_oversized(cut, &halved, error));
        if (halved)
            TS_TRY(survey(cut, error));
    }
    TS_TRY(ts_layout_allocate_words(layout, cut->features, cut->touching, error));
    return ts_parallel_for(layout->patch_count, pack_patch, cut, error);
}

ts_status ts_layout_patches(const ts_topology *topology, uint32_t features, ts_patch_limits limits, ts_layout *layout,
                            ts_error *error) {
    cutter cut = {.topology = topology, .features = features, .limits = limits, .layout = layout};
    TS_SCRATCH(scratch);
    TS_NEW(&scratch, cut.weights, topology->mesh->vertex_count, error);
    ts_status status = cut_and_pack(&cut, error);
    ts_pool_release(&cut.pool);
    return status;
}
