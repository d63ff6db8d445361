/* Surfaces that start crossed or too close: kernels/collision/inspect.cl. */
#include "collision/parts.h"

#include <string.h>

enum { MOST_ROUNDS = 64 };

static ts_status inspect_faces(ts_contact *contact, uint32_t task, ts_error *error) {
    TS_TRY(ts_contact_foresee(contact, error));
    return TS_CONTACT_LAUNCH(contact, TS_INSPECT_FACES, contact->counts.faces, error, TS_ARG(contact->bvh.nodes),
                             TS_ARG(contact->bvh.faces), TS_ARG(contact->buffers.sole_owners), TS_ARG(task));
}

static ts_status ease_points(ts_contact *contact, uint32_t task, ts_error *error) {
    return TS_CONTACT_LAUNCH(contact, TS_EASE_POINTS, contact->counts.points, error, TS_ARG(contact->bvh.nodes),
                             TS_ARG(contact->bvh.faces), TS_ARG(contact->buffers.sole_owners),
                             TS_ARG(contact->buffers.spheres), TS_ARG(task));
}

static ts_status inspect(ts_contact *contact, uint32_t task, ts_error *error) {
    TS_TRY(inspect_faces(contact, task, error));
    return ease_points(contact, task, error);
}

static ts_status read_array(ts_contact *contact, uint32_t array, ts_error *error) {
    if (!contact->found)
        TS_NEW(&contact->store->table_pool, contact->found, contact->counts.points, error);
    return ts_buffer_read(contact->store->device, contact->buffers.arrays, ts_array_offset(contact, array),
                          ts_array_offset(contact, 1), contact->found, error);
}

/* Counts the points that were mended. A body that still crosses another went too deep for that, and loses its offsets.
 */
static ts_status review_mending(ts_contact *contact, ts_error *error) {
    const size_t world_count = contact->store->world_count;
    TS_SCRATCH(scratch);
    bool *still_crosses;
    TS_NEW(&scratch, still_crosses, contact->shares[world_count].first_owner, error);
    TS_TRY(inspect_faces(contact, TS_FIND_CROSSINGS, error));
    TS_TRY(read_array(contact, TS_POINT_FOUND, error));
    for (uint32_t i = 0; i < contact->counts.points; i++) {
        uint32_t way[3];
        memcpy(way, contact->found[i].s, sizeof way);
        still_crosses[contact->points[i].owner] |= way[0] || way[1] || way[2];
    }
    TS_TRY(ease_points(contact, TS_FIND_CROSSINGS, error));
    TS_TRY(read_array(contact, TS_POINT_EASE, error));
    for (uint32_t i = 0; i < contact->counts.points; i++) {
        const uint32_t owner = contact->points[i].owner, world = contact->owners[owner].world;
        float *offset = contact->found[i].s;
        const double depth = ts_length((ts_vec){offset[0], offset[1], offset[2]});
        if (contact->worlds[world].inspection != TS_INSPECT_START || depth <= fabsf(contact->points[i].thickness) / 2)
            continue; /* it only touched */
        if (still_crosses[owner]) {
            memset(offset, 0, 3 * sizeof *offset);
            continue;
        }
        contact->shares[world].mended++;
        contact->shares[world].mended_depth = fmax(contact->shares[world].mended_depth, depth);
    }
    return ts_buffer_write(contact->store->device, contact->buffers.arrays, ts_array_offset(contact, TS_POINT_EASE),
                           ts_array_offset(contact, 1), contact->found, error);
}

/* A round changes nothing in a world that is done, so no world depends on the others. */
static ts_status mend_crossings(ts_contact *contact, ts_error *error) {
    uint32_t moves = 0;
    for (ts_contact_share *share = contact->shares; share != contact->shares + contact->store->world_count; share++) {
        share->mended = 0;
        share->mended_depth = 0;
    }
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        TS_TRY(inspect(contact, TS_FIND_CROSSINGS, error));
        TS_TRY(ts_contact_read_counters(contact, error));
        if (contact->report->crossings == moves)
            break;
        moves = contact->report->crossings;
    }
    return moves ? review_mending(contact, error) : TS_OK;
}

ts_status ts_contact_inspect(ts_contact *contact, ts_error *error) {
    bool any = false, any_starts = false;
    for (size_t i = 0; i < contact->store->world_count; i++) {
        any |= contact->worlds[i].inspection != TS_INSPECT_NOTHING;
        any_starts |= contact->worlds[i].inspection == TS_INSPECT_START;
    }
    if (!any)
        return TS_OK;
    TS_TRY(ease_points(contact, TS_FIND_NOTHING, error));
    if (any_starts) {
        TS_TRY(inspect(contact, TS_FIND_WAYS, error));
        TS_TRY(mend_crossings(contact, error));
    }
    TS_TRY(inspect(contact, TS_FIND_SHARES, error));
    if (any_starts)
        TS_TRY(read_array(contact, TS_POINT_FOUND, error));
    ts_contact_choose_horizon(contact, (ts_pass){.kind = TS_PASS_PLACE});
    return ts_contact_begin_list(contact, TS_LIST_AFTER_INSPECTION, error);
}

/* Once for each body, at its first tangled point. */
static ts_status warn_of_tangles(ts_contact *contact, const ts_world *world, ts_error *error) {
    ts_store *store = contact->store;
    const ts_contact_share *share = &contact->shares[world - store->worlds];
    const ts_scene *scene = world->scene;
    uint32_t warned = TS_NO_INDEX;
    for (uint32_t i = share->first_point; i < share[1].first_point && ts_store_takes_warning(store); i++) {
        const ts_point *point = &contact->points[contact->places[i]];
        uint32_t other;
        memcpy(&other, &contact->found[contact->places[i]].s[1], sizeof other);
        if (other <= point->owner || point->owner == warned)
            continue;
        warned = point->owner;
        const uint32_t own = contact->sources[point->owner], source = contact->sources[other - 1];
        const bool is_body = source < scene->body_count;
        const ts_vec at = ts_add(world->bodies[own].origin, (ts_vec){point->rest[0], point->rest[1], point->rest[2]});
        TS_TRY(ts_notes_add(&store->warnings, &store->pool, error,
                            "body '%s' starts intersecting %s '%s' near (%.4g, %.4g, %.4g); they pass through each "
                            "other there until they part",
                            scene->bodies[own].name,
                            source == own ? "itself, body"
                            : is_body     ? "body"
                                          : "collider",
                            is_body ? scene->bodies[source].name : scene->colliders[source - scene->body_count].name,
                            at.x, at.y, at.z));
    }
    return TS_OK;
}

ts_status ts_contact_tell_of_start(ts_contact *contact, ts_world *world, ts_error *error) {
    ts_store *store = contact->store;
    const ts_contact_share *share = &contact->shares[world - store->worlds];
    world->progress.mended = share->mended;
    if (world->progress.steps > 0)
        return TS_OK;
    if (share->mended && ts_store_takes_warning(store))
        TS_TRY(ts_notes_add(&store->warnings, &store->pool, error,
                            "surfaces start intersecting, so %u of their vertices are eased apart, by up to %.2g m",
                            share->mended, share->mended_depth));
    return warn_of_tangles(contact, world, error);
}
