/* The owners, points and faces of all worlds. Each world has its bodies first, then its colliders. */
#include "collision/parts.h"
#include "collision/period.h"
#include "mesh/geometry.h"
#include "mesh/winding.h"
#include "model/stiffness.h"

#include <string.h>

#define BARE_THICKNESS 0.002   /* of a point's edges: a solid's, with no cushion */
#define COLLIDER_ROUNDING 4e-6 /* of a collider's size: far above the error of its points */
#define SHRINK_RATE 3.0 /* 1/s. A cushion that swells under load and shrinks after it would keep a body bouncing */
#define RELAXED_SHRINKING 0.002 /* in each step */
#define BOX_ROUNDING 0.02       /* of the finest body's mean edge: the radius of a box's rim */

enum { IMPULSE_BITS = 22 };       /* in a point's mass times its thickness, which leaves room for 64 times that */
enum { COLLIDER_EDGE_BITS = 27 }; /* words in a collider's longest edge */
enum { MOST_SHORTENING = 10 };    /* that contact asks for: the step over 32 */

typedef struct {
    ts_contact *contact;
    ts_pool *pool, *scratch;
    ts_face *faces;
    size_t owner_count, owner_capacity, source_capacity, point_capacity, place_capacity, face_capacity;
    /* Of the world at hand: the finest body's mean edge, the greatest mass of a point, and the thinnest cloth. */
    double spacing, heaviest, thinnest;
} tables;

static ts_status add_owner(tables *out, ts_owner owner, size_t source, ts_error *error) {
    ts_contact *contact = out->contact;
    if (out->owner_count >> (32 - TS_OWNER_SHIFT))
        return TS_FAIL(error, TS_DEVICE_FAILED, "there are too many bodies and colliders that touch");
    TS_RESERVE(out->pool, contact->owners, out->owner_capacity, out->owner_count + 1, error);
    TS_RESERVE(out->pool, contact->sources, out->source_capacity, out->owner_count + 1, error);
    contact->sources[out->owner_count] = (uint32_t)source;
    owner.first_point = contact->counts.points;
    contact->owners[out->owner_count++] = owner;
    return TS_OK;
}

static ts_status add_point(tables *out, ts_vec rest, ts_error *error) {
    ts_contact *contact = out->contact;
    TS_RESERVE(out->pool, contact->points, out->point_capacity, (size_t)contact->counts.points + 1, error);
    TS_RESERVE(out->pool, contact->places, out->place_capacity, (size_t)contact->counts.points + 1, error);
    contact->places[contact->counts.points] = contact->counts.points;
    contact->points[contact->counts.points++] = (ts_point){.rest = {(float)rest.x, (float)rest.y, (float)rest.z},
                                                           .owner = (uint32_t)out->owner_count - 1,
                                                           .vertex = TS_NO_INDEX,
                                                           .spacing = (float)out->spacing};
    return TS_OK;
}

static ts_status add_face(tables *out, const uint32_t corners[3], uint32_t features, ts_error *error) {
    ts_contact_sizes *counts = &out->contact->counts;
    TS_RESERVE(out->scratch, out->faces, out->face_capacity, (size_t)counts->faces + 1, error);
    out->faces[counts->faces++] =
        (ts_face){{corners[0], corners[1], corners[2]}, features | (uint32_t)(out->owner_count - 1) << TS_OWNER_SHIFT};
    return TS_OK;
}

/* Points are numbered as faces first use them. `point_of` gets 1 + each vertex's, or 0. */
static ts_status add_surface(tables *out, const ts_mesh *surface, ts_vec origin, ts_pool *pool, uint32_t **point_of,
                             ts_error *error) {
    ts_edges edges;
    bool *is_owned;
    TS_TRY(ts_mesh_edges(surface, pool, &edges, error));
    TS_NEW(pool, is_owned, edges.count, error);
    TS_NEW(pool, *point_of, surface->vertex_count, error);
    for (size_t face = 0; face < surface->triangle_count; face++) {
        uint32_t corners[3], features = TS_HAS_INSIDE;
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t vertex = surface->triangles[3 * face + i], edge = edges.of_element[3 * face + i];
            if (!(*point_of)[vertex]) {
                TS_TRY(add_point(out, ts_sub(ts_vec_at(surface->positions, vertex), origin), error));
                (*point_of)[vertex] = out->contact->counts.points;
                features |= (uint32_t)TS_HAS_CORNER << i;
            }
            features |= is_owned[edge] ? 0 : (uint32_t)TS_HAS_SIDE << i;
            is_owned[edge] = true;
            corners[i] = (*point_of)[vertex] - 1;
        }
        TS_TRY(add_face(out, corners, features, error));
    }
    return TS_OK;
}

static float unit_of(double usual, int bits) {
    return ldexpf(1, (int)fmax(-120, fmin(120, bits - ilogb(usual))));
}

/* Of the owner at hand. */
static void mark_attachments(const tables *out, const ts_world_body *body, uint32_t first_face) {
    const ts_scene *scene = body->world->scene;
    ts_owner *owner = &out->contact->owners[out->owner_count - 1];
    for (size_t i = 0; i < 2 * scene->attachment_count; i++) {
        const ts_tie_set *set = &scene->attachments[i / 2];
        if (body != &body->world->bodies[set->bodies[i % 2]])
            continue;
        owner->attachments[i / 2 / 32 % 4] |= 1U << i / 2 % 32;
        for (size_t face = 0; out->faces && face < set->face_counts[i % 2]; face++)
            out->faces[first_face + set->faces[i % 2][face]].owner |= TS_IS_ATTACHED;
    }
}

static double mass_behind(const ts_body_model *model, size_t vertex) {
    return model->body->is_rigid ? model->total_mass : model->mass[vertex];
}

/* A rigid body's point also gives by turning it, and this is the most that it does in any direction. */
static double mobility_of(const ts_body_model *model, size_t vertex) {
    if (!model->body->is_rigid)
        return 1 / model->mass[vertex];
    const ts_inertia *inertia = &model->topology->inertia;
    const ts_vec arm = ts_sub(ts_vec_at(model->body->mesh->positions, vertex), inertia->centre);
    ts_mat turning;
    for (int i = 0; i < 3; i++)
        turning.row[i] = ts_cross(
            ts_mat_apply(ts_mat_inverse(inertia->gyration), ts_cross(arm, (ts_vec){i == 0, i == 1, i == 2})), arm);
    return (1 + ts_block_norm(&turning)) / model->total_mass;
}

/* Puts the points of the body at hand in the order of its vertices in the state, so that neighbours share cache lines.
 */
static ts_status lay_out_points(tables *out, const ts_world_body *body, const uint32_t *point_of, uint32_t first_face,
                                ts_error *error) {
    ts_contact *contact = out->contact;
    const uint32_t first = contact->owners[out->owner_count - 1].first_point, count = contact->counts.points - first;
    TS_SCRATCH(scratch);
    ts_point *numbered;
    TS_NEW(&scratch, numbered, count, error);
    memcpy(numbered, contact->points + first, count * sizeof *numbered);
    for (uint32_t place = 0, next = first; next < first + count; place++) {
        const uint32_t number = point_of[body->layout->vertex_at[place]];
        if (!number)
            continue;
        contact->places[number - 1] = next;
        contact->points[next++] = numbered[number - 1 - first];
    }
    for (uint32_t i = 3 * first_face; i < 3 * contact->counts.faces; i++)
        out->faces[i / 3].corners[i % 3] = contact->places[out->faces[i / 3].corners[i % 3]];
    return TS_OK;
}

static ts_status add_body(tables *out, const ts_world_body *body, ts_error *error) {
    ts_store *store = out->contact->store;
    const ts_body_model *model = body->model;
    const ts_mesh *skin = &body->topology->skin;
    const bool is_cloth = ts_is_cloth(model->body);
    const uint32_t first_face = out->contact->counts.faces;
    const ts_vec origin = ts_sub(body->origin, body->world->bodies->origin);
    TS_TRY(
        add_owner(out,
                  (ts_owner){.world = (uint32_t)(body->world - store->worlds),
                             .body = (uint32_t)(body - store->bodies),
                             .flags = (model->body->self_collision ? TS_OWNER_SELF : 0U) |
                                      (ts_meets_other_bodies(body->world->scene, model->body) ? TS_OWNER_OTHERS : 0U) |
                                      (is_cloth ? TS_OWNER_CLOTH : 0U) | (model->body->is_rigid ? TS_OWNER_RIGID : 0U),
                             .thickness = (float)model->contact_thickness,
                             .friction = (float)model->body->friction,
                             .size = (float)model->topology->longest_boundary_edge,
                             .origin = {(float)origin.x, (float)origin.y, (float)origin.z},
                             .facing = is_cloth ? 0 : 1},
                  (size_t)(body - body->world->bodies), error));
    TS_SCRATCH(scratch);
    uint32_t *point_of;
    double *lengths, *valences;
    TS_TRY(add_surface(out, skin, body->origin, &scratch, &point_of, error));
    mark_attachments(out, body, first_face);
    TS_NEW(&scratch, lengths, skin->vertex_count, error);
    TS_NEW(&scratch, valences, skin->vertex_count, error);
    for (size_t i = 0; i < 3 * skin->triangle_count; i++) {
        uint32_t vertex = skin->triangles[i];
        lengths[vertex] += ts_side_at_rest(model->body, skin, i);
        valences[vertex]++;
    }
    for (size_t vertex = 0; vertex < skin->vertex_count; vertex++) {
        if (!point_of[vertex])
            continue;
        ts_point *point = &out->contact->points[point_of[vertex] - 1];
        point->vertex = body->first_vertex + body->layout->place_of[vertex];
        point->inverse_mass = model->topology->held_axes[vertex] == TS_AXIS_ALL ? 0 : (float)mobility_of(model, vertex);
        point->spacing = (float)fmax(lengths[vertex] / valences[vertex], model->topology->mean_boundary_edge / 2);
        for (int axis = 0; axis < 3; axis++)
            point->free[axis] = model->topology->held_axes[vertex] >> axis & 1 ? 0 : 1;
        point->thickness =
            (float)(is_cloth || model->body->contact_thickness > 0 ? -model->contact_thickness
                    : model->body->is_rigid                        ? model->contact_thickness / 2
                                            : BARE_THICKNESS * fmax(lengths[vertex] / valences[vertex],
                                                                    model->topology->mean_boundary_edge / 8));
        /* A held point bears what others push with. */
        double mass = model->topology->held_axes[vertex] ? out->heaviest : mass_behind(model, vertex);
        point->per_impulse = unit_of(mass * out->contact->worlds[body->world - store->worlds].thickest, IMPULSE_BITS);
    }
    return lay_out_points(out, body, point_of, first_face, error);
}

/* A smaller box with a radius, so that a solid can lie on its very surface. Only its rim has edges. */
static ts_status add_box(tables *out, const ts_collider *collider, ts_error *error) {
    ts_contact *contact = out->contact;
    ts_owner *owner = &contact->owners[out->owner_count - 1];
    const double radius = fmin(fmin(BOX_ROUNDING * out->spacing, out->thinnest / 2), ts_collider_size(collider) / 4);
    const ts_vec extent = ts_sub(ts_vec_at(collider->def.extent, 0), (ts_vec){2 * radius, 2 * radius, 2 * radius});
    const uint32_t first_face = contact->counts.faces;
    TS_SCRATCH(scratch);
    uint32_t *point_of;
    ts_mesh *box;
    ts_boundary boundary;
    owner->facing = 1;
    owner->radius = (float)radius;
    TS_TRY(ts_mesh_box((const double[3]){extent.x, extent.y, extent.z}, (const uint32_t[3]){1, 1, 1}, &box, error));
    ts_status status = ts_mesh_boundary(box, &scratch, &boundary, error);
    if (status == TS_OK)
        status = add_surface(out, &boundary.faces, ts_scale(extent, 0.5), &scratch, &point_of, error);
    ts_mesh_destroy(box);
    for (uint32_t i = 3 * first_face; i < 3 * contact->counts.faces; i++) {
        ts_face *face = &out->faces[i / 3];
        const float *from = contact->points[face->corners[i % 3]].rest,
                    *to = contact->points[face->corners[(i + 1) % 3]].rest;
        if ((from[0] != to[0]) + (from[1] != to[1]) + (from[2] != to[2]) > 1)
            face->owner &= ~((uint32_t)TS_HAS_SIDE << i % 3);
    }
    return status;
}

static ts_status add_deformer(tables *out, const ts_collider *collider, uint32_t first_point, const uint32_t *point_of,
                              ts_error *error) {
    ts_contact *contact = out->contact;
    const uint32_t world = contact->owners[out->owner_count - 1].world;
    ts_deformer deformer = {world, (uint32_t)(collider - contact->store->worlds[world].scene->colliders), first_point,
                            contact->counts.points - first_point, NULL};
    TS_NEW(out->pool, deformer.point_of, collider->mesh->vertex_count, error);
    memcpy(deformer.point_of, point_of, collider->mesh->vertex_count * sizeof *point_of);
    TS_RESERVE(out->pool, contact->deformers, contact->deformer_capacity, contact->deformer_count + 1, error);
    contact->deformers[contact->deformer_count++] = deformer;
    return TS_OK;
}

/* In the collider's own frame. A sphere is one point, and a capsule an edge. */
static ts_status add_shape(tables *out, const ts_collider *collider, double *longest_edge, ts_error *error) {
    const ts_collider_def *def = &collider->def;
    ts_owner *owner = &out->contact->owners[out->owner_count - 1];
    TS_SCRATCH(scratch);
    uint32_t *point_of, first = out->contact->counts.points;
    if (collider->mesh) {
        ts_mesh wound;
        bool is_closed;
        TS_TRY(ts_wind_triangles(collider->mesh, &scratch, &wound, &is_closed, error));
        owner->facing = is_closed;
        *longest_edge = fmax(*longest_edge, 2 * ts_longest_side(ts_mesh_bounds(&wound)));
        TS_TRY(add_surface(out, &wound, ts_vec_at(def->point, 0), &scratch, &point_of, error));
        return collider->playback.animation ? add_deformer(out, collider, first, point_of, error) : TS_OK;
    }
    if (def->shape == TS_SHAPE_BOX) {
        *longest_edge = fmax(*longest_edge, ts_length(ts_vec_at(def->extent, 0)));
        return add_box(out, collider, error);
    }
    double half =
        def->shape == TS_SHAPE_CAPSULE ? ts_length(ts_sub(ts_vec_at(def->to, 0), ts_vec_at(def->point, 0))) / 2 : 0;
    owner->radius = (float)def->radius;
    *longest_edge = fmax(*longest_edge, 2 * (half + def->radius));
    TS_TRY(add_point(out, (ts_vec){0, 0, -half}, error));
    if (half == 0)
        return add_face(out, (const uint32_t[3]){first, first, first}, TS_HAS_CORNER, error);
    TS_TRY(add_point(out, (ts_vec){0, 0, half}, error));
    return add_face(out, (const uint32_t[3]){first, first + 1, first + 1}, 3 * TS_HAS_CORNER | TS_HAS_SIDE, error);
}

static ts_status add_collider(tables *out, const ts_world *world, size_t index, ts_error *error) {
    ts_store *store = out->contact->store;
    const ts_collider *collider = &world->scene->colliders[index];
    bool is_met = false;
    for (size_t i = 0; i < world->scene->body_count; i++)
        is_met |= ts_skin_meets(world->bodies[i].model, collider);
    if (!is_met)
        return TS_OK;
    TS_TRY(add_owner(out,
                     (ts_owner){.world = (uint32_t)(world - store->worlds),
                                .body = (uint32_t)(world->bodies - store->bodies),
                                .pose = world->bodies->first_pose + world->bodies->pin_count + (uint32_t)index,
                                .flags = ts_collider_flags(collider),
                                .friction = (float)collider->def.friction,
                                .size = ts_collider_size(collider)},
                     world->scene->body_count + index, error));
    return add_shape(out, collider, &out->contact->shares[world - store->worlds].longest_edge, error);
}

static void survey(tables *out, const ts_world *world, ts_contact_world *record) {
    double mass = 0, energy = 0, speed = 0;
    out->spacing = out->thinnest = INFINITY;
    out->heaviest = 0;
    for (const ts_body_model *model = world->plan->bodies; model != world->plan->bodies + world->plan->body_count;
         model++) {
        mass += model->total_mass;
        energy += model->energy_scale;
        speed = fmax(speed, model->topology->longest_edge / world->plan->step);
        if (model->has_skin) {
            const ts_mesh *skin = &model->topology->skin;
            for (size_t i = 0; i < 3 * skin->triangle_count; i++)
                out->heaviest = fmax(out->heaviest, mass_behind(model, skin->triangles[i]));
            out->spacing = fmin(out->spacing, model->topology->mean_boundary_edge);
            out->thinnest = fmin(out->thinnest, ts_is_cloth(model->body) ? model->contact_thickness : INFINITY);
            record->thickest = fmaxf(record->thickest, (float)model->contact_thickness);
        }
    }
    record->per_impulse = unit_of(mass * speed, 46);
    record->per_work = unit_of(mass * speed * speed + energy, 46);
}

ts_status ts_contact_tabulate(ts_contact *contact, ts_pool *pool, ts_pool *scratch, ts_face **faces, uint32_t **starts,
                              ts_error *error) {
    ts_store *store = contact->store;
    tables out = {.contact = contact, .pool = pool, .scratch = scratch};
    ts_contact_sizes *counts = &contact->counts;
    counts->worlds = (uint32_t)store->world_count;
    TS_NEW(pool, contact->worlds, store->world_count, error);
    TS_NEW(pool, contact->shares, store->world_count + 1, error);
    TS_NEW(scratch, *starts, store->world_count + 1, error);
    for (size_t index = 0; index < store->world_count; index++) {
        const ts_world *world = &store->worlds[index];
        const uint32_t first_owner = contact->worlds[index].first_owner = (uint32_t)out.owner_count;
        survey(&out, world, &contact->worlds[index]);
        for (size_t i = 0; i < world->scene->body_count; i++)
            if (world->bodies[i].model->has_skin)
                TS_TRY(add_body(&out, &world->bodies[i], error));
        for (size_t i = 0; i < world->scene->collider_count; i++)
            TS_TRY(add_collider(&out, world, i, error));
        contact->shares[index + 1] =
            (ts_contact_share){.first_point = counts->points, .first_owner = (uint32_t)out.owner_count};
        for (ts_point *point = contact->points + contact->shares[index].first_point;
             point != contact->points + counts->points; point++)
            if (point->thickness > 0)
                point->thickness =
                    fmaxf(point->thickness, fminf((float)(COLLIDER_ROUNDING * contact->shares[index].longest_edge),
                                                  contact->owners[point->owner].thickness));
        counts->most_owners = out.owner_count - first_owner > counts->most_owners
                                  ? (uint32_t)out.owner_count - first_owner
                                  : counts->most_owners;
        (*starts)[index + 1] = counts->faces;
    }
    for (size_t i = 0; i < store->world_count; i++) {
        uint32_t end = contact->shares[i + 1].first_owner;
        contact->worlds[i].has_collider =
            end > contact->shares[i].first_owner && contact->owners[end - 1].flags & TS_OWNER_COLLIDER;
        contact->worlds[i].root = ts_bvh_root(counts->faces, (*starts)[i], (*starts)[i + 1]);
    }
    *faces = out.faces;
    return TS_OK;
}

/* In metres an interval, or -1 if the world has no mesh collider. */
static double fastest_mesh(const ts_contact *contact, const ts_contact_share *share) {
    double fastest = -1;
    for (const ts_owner *owner = contact->owners + share->first_owner; owner != contact->owners + share[1].first_owner;
         owner++) {
        if (!(owner->flags & TS_OWNER_COLLIDER) || owner->radius > 0)
            continue;
        const ts_kinematic_pose *pose = &contact->store->poses[owner->pose];
        double shift = 0, turn = 0;
        for (int row = 0; pose->moves && row < 3; row++) {
            const float *rate = pose->cubic[1][row];
            shift = hypot(shift, (double)rate[3]);
            turn = hypot(turn, ts_length((ts_vec){rate[0], rate[1], rate[2]}));
        }
        fastest = fmax(fastest, shift + turn * share->longest_edge / 4 + share->deforming);
    }
    return fastest;
}

static void update_world(ts_contact *contact, size_t index) {
    const ts_world *world = &contact->store->worlds[index];
    const ts_world_record *interval = &contact->store->world_records[index];
    const ts_contact_share *share = &contact->shares[index];
    ts_contact_world *record = &contact->worlds[index];
    const ts_progress *progress = &world->progress;
    double word = share->longest_edge > 0 ? ldexp(1, ilogb(share->longest_edge) - COLLIDER_EDGE_BITS) : 0, mass = 0;
    ts_vec momentum = {0};
    for (const ts_world_body *body = world->bodies; body != world->bodies + world->scene->body_count; body++) {
        word = fmax(word, body->word_length);
        mass += body->readings.mass;
        momentum = ts_add(momentum, ts_vec_at(body->readings.momentum, 0));
    }
    const ts_vec drift = ts_scale(momentum, world->interval.step * interval->period / mass);
    memcpy(record->drift, (const float[3]){(float)drift.x, (float)drift.y, (float)drift.z}, sizeof record->drift);
    record->word_length = (float)word;
    record->collider_speed = (float)(fastest_mesh(contact, share) / fmax(interval->steps, 1));
    record->shortening = (float)(world->plan->step / ts_world_step(world));
    record->shrinking = (float)(world->plan->is_relaxed ? RELAXED_SHRINKING : SHRINK_RATE * world->interval.step);
    record->must_not_touch = interval->steps && ts_must_not_touch(world, interval);
    record->is_tolerant =
        interval->period <= 1 && (world->scene->settings.step > 0 || progress->shortening.level >= MOST_SHORTENING);
    record->inspection = world->interval.steps ? progress->inspection : TS_INSPECT_NOTHING;
}

ts_vec ts_lever_of(const ts_contact *contact, const ts_owner *collider) {
    const float *own = contact->points[collider->first_point].rest;
    double at[3];
    for (int axis = 0; axis < 3; axis++) {
        const float *row = contact->store->poses[collider->pose].cubic[0][axis];
        at[axis] = (double)row[0] * own[0] + (double)row[1] * own[1] + (double)row[2] * own[2] + row[3];
    }
    return ts_vec_at(at, 0);
}

void ts_contact_update(ts_contact *contact) {
    ts_store *store = contact->store;
    for (size_t i = 0; i < store->world_count; i++)
        update_world(contact, i);
    for (ts_owner *owner = contact->owners; owner != contact->owners + contact->shares[store->world_count].first_owner;
         owner++) {
        const ts_world_body *body = &store->bodies[owner->body];
        double word = contact->worlds[owner->world].word_length, origin[3], lever[3];
        owner->shift = (uint32_t)(TS_LOW_BITS + ilogb(word / body->word_length));
        ts_vec_put(origin, 0, ts_scale(ts_sub(body->origin, body->world->bodies->origin), 1 / word));
        ts_vec_put(lever, 0,
                   owner->flags & TS_OWNER_COLLIDER ? ts_scale(ts_lever_of(contact, owner), 1 / word) : (ts_vec){0});
        for (int axis = 0; axis < 3; axis++) {
            owner->origin_word[axis] = (uint32_t)llround(fmod(origin[axis], 0x1p32));
            owner->lever_word[axis] = (uint32_t)llround(fmod(lever[axis], 0x1p32));
        }
    }
}
