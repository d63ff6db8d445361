/* Contact's state on the host, for a new engine and for checkpoints. Points are numbered by their meshes alone. */
#include "collision/parts.h"

#include <stdlib.h>
#include <string.h>

struct ts_contact_state {
    ts_pool *pool;
    bool is_sorted; /* the anchors, by their last points and so by world */
    uint32_t point_count;
    cl_float4 *eases, *cushions;
    ts_anchor *anchors;
    size_t anchor_count, anchor_capacity;
};

static ts_status download_array(const ts_contact *contact, uint32_t array, cl_float4 *numbered, ts_error *error) {
    TS_SCRATCH(scratch);
    cl_float4 *placed;
    TS_NEW(&scratch, placed, contact->counts.points, error);
    TS_TRY(ts_buffer_read(contact->store->device, contact->buffers.arrays, ts_array_offset(contact, array),
                          ts_array_offset(contact, 1), placed, error));
    for (uint32_t i = 0; i < contact->counts.points; i++)
        numbered[i] = placed[contact->places[i]];
    return TS_OK;
}

static ts_status upload_array(const ts_contact *contact, uint32_t array, const cl_float4 *numbered, ts_error *error) {
    TS_SCRATCH(scratch);
    cl_float4 *placed;
    TS_NEW(&scratch, placed, contact->counts.points, error);
    for (uint32_t i = 0; i < contact->counts.points; i++)
        placed[contact->places[i]] = numbered[i];
    return ts_buffer_write(contact->store->device, contact->buffers.arrays, ts_array_offset(contact, array),
                           ts_array_offset(contact, 1), placed, error);
}

static ts_anchor renumbered(ts_anchor anchor, const uint32_t *new_of) {
    for (int i = 0; i < 4; i++)
        anchor.points[i] = new_of[anchor.points[i] & ~TS_EDGE_PAIR] | (anchor.points[i] & TS_EDGE_PAIR);
    return anchor;
}

ts_status ts_contact_download(const ts_contact *contact, ts_pool *pool, ts_contact_state **state, ts_error *error) {
    *state = NULL;
    if (!contact)
        return TS_OK;
    ts_contact_state *kept;
    TS_NEW(pool, kept, 1, error);
    *kept = (ts_contact_state){.pool = pool,
                               .point_count = contact->counts.points,
                               .anchor_count = contact->saved_count,
                               .anchor_capacity = contact->saved_count};
    TS_NEW(pool, kept->eases, kept->point_count, error);
    TS_NEW(pool, kept->cushions, kept->point_count, error);
    TS_NEW(pool, kept->anchors, kept->anchor_count, error);
    *state = kept;
    TS_TRY(download_array(contact, TS_POINT_EASE, kept->eases, error));
    TS_TRY(download_array(contact, TS_POINT_CUSHION, kept->cushions, error));
    TS_TRY(ts_buffer_read(contact->store->device, contact->touches.saved, 0, kept->anchor_count * sizeof(ts_anchor),
                          kept->anchors, error));
    TS_SCRATCH(scratch);
    uint32_t *numbers;
    TS_NEW(&scratch, numbers, kept->point_count, error);
    for (uint32_t i = 0; i < kept->point_count; i++)
        numbers[contact->places[i]] = i;
    for (size_t i = 0; i < kept->anchor_count; i++)
        kept->anchors[i] = renumbered(kept->anchors[i], numbers);
    return TS_OK;
}

ts_status ts_contact_upload(ts_contact *contact, const ts_contact_state *state, ts_error *error) {
    if (!contact)
        return TS_OK;
    if (!state || state->point_count != contact->counts.points) {
        for (size_t i = 0; i < contact->store->world_count; i++)
            contact->store->worlds[i].progress.inspection = TS_INSPECT_START;
        return TS_OK;
    }
    TS_TRY(ts_contact_hold_touches(contact, (uint32_t)state->anchor_count, error));
    contact->saved_count = (uint32_t)state->anchor_count;
    TS_TRY(upload_array(contact, TS_POINT_EASE, state->eases, error));
    TS_TRY(upload_array(contact, TS_POINT_CUSHION, state->cushions, error));
    TS_SCRATCH(scratch);
    ts_anchor *anchors;
    TS_NEW(&scratch, anchors, state->anchor_count, error);
    for (size_t i = 0; i < state->anchor_count; i++)
        anchors[i] = renumbered(state->anchors[i], contact->places);
    return ts_buffer_write(contact->store->device, contact->touches.saved, 0, state->anchor_count * sizeof *anchors,
                           anchors, error);
}

void ts_contact_forget(const ts_contact *contact, ts_contact_state *state, ts_world_range worlds) {
    if (!contact)
        return;
    for (size_t i = 0; i < worlds.count; i++) {
        const ts_contact_share *share = &contact->shares[worlds.first + i];
        for (uint32_t point = share->first_point; (!worlds.chosen || worlds.chosen[i]) && point < share[1].first_point;
             point++)
            state->eases[point] = state->cushions[point] = (cl_float4){0};
    }
    size_t kept = 0;
    for (const ts_anchor *anchor = state->anchors; anchor != state->anchors + state->anchor_count; anchor++) {
        const size_t in_range = contact->owners[contact->points[anchor->points[3]].owner].world - worlds.first;
        if (in_range >= worlds.count || (worlds.chosen && !worlds.chosen[in_range]))
            state->anchors[kept++] = *anchor;
    }
    state->anchor_count = kept;
}

static int by_points(const void *left, const void *right) {
    const ts_anchor *a = left, *b = right;
    int i = 3;
    while (i > 0 && a->points[i] == b->points[i])
        i--;
    return (a->points[i] > b->points[i]) - (a->points[i] < b->points[i]);
}

/* How many anchors end at earlier points. They are sorted, so that equal states give equal files. */
static size_t anchors_before(ts_contact_state *state, uint32_t point) {
    if (!state->is_sorted)
        qsort(state->anchors, state->anchor_count, sizeof *state->anchors, by_points);
    state->is_sorted = true;
    size_t low = 0;
    for (size_t high = state->anchor_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (state->anchors[middle].points[3] < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The points that a section has, in its order. */
typedef struct {
    uint32_t first; /* of the world */
    uint32_t count, *points;
} point_list;

static bool meets_in_skin_section(const ts_body_model *model, const ts_collider *collider) {
    return model->has_skin && (ts_collider_size(collider) < (float)model->topology->longest_boundary_edge ||
                               (ts_is_cloth(model->body) && collider->def.shape == TS_SHAPE_BOX));
}

/* SKIN lacks the primitives that a solid met with its vertices alone, and the bodies that met nothing else. */
static bool is_in_skin_section(const ts_world *world, uint32_t source) {
    const ts_scene *scene = world->scene;
    const bool is_body = source < scene->body_count;
    bool meets =
        is_body && (scene->bodies[source].self_collision || ts_meets_other_bodies(scene, &scene->bodies[source]));
    for (size_t i = 0; i < (is_body ? scene->collider_count : scene->body_count); i++)
        meets |= meets_in_skin_section(world->bodies[is_body ? source : i].model,
                                       &scene->colliders[is_body ? i : source - scene->body_count]);
    return meets;
}

static ts_status list_points(const ts_contact *contact, size_t index, bool is_skin, ts_pool *pool, point_list *list,
                             ts_error *error) {
    const ts_contact_share *share = &contact->shares[index];
    *list = (point_list){.first = share->first_point};
    TS_NEW(pool, list->points, share[1].first_point - share->first_point, error);
    bool is_listed = true;
    for (uint32_t i = share->first_point; i < share[1].first_point; i++) {
        const uint32_t owner = contact->points[i].owner;
        if (is_skin && (i == share->first_point || owner != contact->points[i - 1].owner))
            is_listed = is_in_skin_section(&contact->store->worlds[index], contact->sources[owner]);
        if (is_listed)
            list->points[list->count++] = i;
    }
    return TS_OK;
}

static void archive_anchor(ts_archive *archive, const point_list *list, ts_anchor *anchor) {
    for (int i = 0; i < 4; i++) {
        uint32_t point = anchor->points[i] - list->first;
        TS_ARCHIVE(archive, point);
        const uint32_t flag = i ? 0 : point & TS_EDGE_PAIR;
        if (ts_archive_require(archive, point - flag < list->count))
            anchor->points[i] = list->points[point - flag] + flag;
    }
    TS_ARCHIVE(archive, anchor->slip);
}

/* What SURF has beyond SKIN. */
static void archive_cushions(ts_archive *archive, const point_list *list, ts_contact_state *state,
                             ts_progress *progress) {
    TS_ARCHIVE(archive, progress->period);
    TS_ARCHIVE(archive, progress->untouched);
    TS_ARCHIVE(archive, progress->mended);
    TS_ARCHIVE(archive, progress->tangled);
    for (uint32_t i = 0; i < list->count; i++)
        TS_ARCHIVE(archive, state->cushions[list->points[i]].s[0]);
}

static ts_status archive_exchanges(ts_archive *archive, ts_world *world, ts_error *error) {
    uint64_t count = world->exchange_count;
    TS_ARCHIVE(archive, count);
    for (size_t i = 0; i < count && ts_archive_require(archive, true); i++) {
        TS_RESERVE(&world->pool, world->exchanges, world->exchange_capacity, i + 1, error);
        ts_exchange *exchange = &world->exchanges[i];
        TS_ARCHIVE(archive, exchange->on);
        TS_ARCHIVE(archive, exchange->by);
        TS_ARCHIVE(archive, exchange->impulse);
    }
    TS_TRY(ts_archive_status(archive, error));
    world->exchange_count = count;
    return TS_OK;
}

/* SKIN is only read: SURF has taken its place. */
ts_status ts_contact_archive(const ts_contact *contact, ts_archive *archive, ts_contact_state *state, size_t index,
                             ts_world *world, ts_error *error) {
    const bool is_skin = ts_archive_optional(archive, "SKIN", 0, false);
    if (!is_skin && !ts_archive_optional(archive, "SURF", 0, world->plan->has_contact))
        return ts_archive_status(archive, error);
    if (!ts_archive_require(archive, contact != NULL) || !contact)
        return ts_archive_status(archive, error);
    TS_SCRATCH(scratch);
    point_list list;
    const ts_contact_share *share = &contact->shares[index];
    TS_TRY(list_points(contact, index, is_skin, &scratch, &list, error));
    TS_ARCHIVE(archive, world->progress.inspection);
    ts_archive_flag(archive, &world->progress.was_crushed);
    ts_archive_require(archive, world->progress.inspection <= TS_INSPECT_FAILURE);
    for (uint32_t i = 0; i < list.count; i++)
        TS_ARCHIVE(archive, state->eases[list.points[i]]);
    /* The points that it lacks count as tangled, and are looked at before the next step. */
    if (list.count < share[1].first_point - share->first_point && world->progress.inspection == TS_INSPECT_NOTHING)
        world->progress.inspection = TS_INSPECT_TANGLES;
    const size_t first = archive->is_reading ? state->anchor_count : anchors_before(state, share->first_point);
    uint64_t count = archive->is_reading ? 0 : anchors_before(state, share[1].first_point) - first;
    TS_ARCHIVE(archive, count);
    for (size_t i = first; i - first < count && ts_archive_require(archive, true); i++) {
        TS_RESERVE(state->pool, state->anchors, state->anchor_capacity, i + 1, error);
        if (archive->is_reading)
            state->anchors[state->anchor_count++] = (ts_anchor){0};
        archive_anchor(archive, &list, &state->anchors[i]);
    }
    TS_TRY(archive_exchanges(archive, world, error));
    if (!is_skin)
        archive_cushions(archive, &list, state, &world->progress);
    return ts_archive_status(archive, error);
}
