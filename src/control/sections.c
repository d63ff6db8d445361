#include "control/sections.h"

#include "control/friction.h"
#include "model/build.h"
#include "scene/checks.h"
#include "scene/paint.h"

#include <string.h>

/* The step controller stays far below this. */
enum { MOST_CAUTION = 30 };

static void archive_vector(ts_archive *archive, ts_vec *vector) {
    TS_ARCHIVE(archive, vector->x);
    TS_ARCHIVE(archive, vector->y);
    TS_ARCHIVE(archive, vector->z);
}

static void archive_caution(ts_archive *archive, ts_caution *caution) {
    TS_ARCHIVE(archive, caution->level);
    TS_ARCHIVE(archive, caution->calm);
    TS_ARCHIVE(archive, caution->patience);
    ts_archive_flag(archive, &caution->on_trial);
    ts_archive_require(archive, caution->level <= MOST_CAUTION);
}

static ts_status archive_progress(const ts_transcript *self, ts_world *world, ts_error *error) {
    ts_archive *archive = self->archive;
    ts_progress *progress = &world->progress;
    ts_archive_section(archive, "TIME", 0);
    TS_ARCHIVE(archive, progress->now.frame);
    TS_ARCHIVE(archive, progress->now.tick);
    TS_ARCHIVE(archive, progress->steps);
    TS_ARCHIVE(archive, progress->retries);
    archive_caution(archive, &progress->shortening);
    archive_caution(archive, &progress->headroom);
    TS_ARCHIVE(archive, progress->failures);
    TS_ARCHIVE(archive, progress->last_step);
    TS_ARCHIVE(archive, progress->shortest_step);
    TS_ARCHIVE(archive, progress->surplus);
    TS_ARCHIVE(archive, progress->peak_energy);
    TS_ARCHIVE(archive, progress->reaction_seconds);
    TS_ARCHIVE(archive, world->energy.kinetic);
    TS_ARCHIVE(archive, world->energy.elastic);
    TS_ARCHIVE(archive, world->energy.midstep_elastic);
    TS_ARCHIVE(archive, world->energy.midstep_potential);
    TS_ARCHIVE(archive, world->energy.swing);
    ts_archive_require(archive, progress->now.tick < TS_TICKS && progress->last_step > 0);
    return ts_archive_status(archive, error);
}

static ts_status archive_movers(const ts_transcript *self, ts_world *world, ts_error *error) {
    ts_archive *archive = self->archive;
    for (size_t i = 0; i < ts_mover_count(world); i++) {
        ts_mover *mover = &world->movers[i];
        ts_archive_section(archive, "PUSH", i);
        archive_vector(archive, &mover->impulse);
        if (!ts_archive_optional(archive, "MOVE", i, mover->motion.keys == mover->own_keys))
            continue;
        for (ts_motion_key *key = mover->own_keys; key != mover->own_keys + 2; key++) {
            TS_ARCHIVE(archive, key->time);
            TS_ARCHIVE(archive, key->translate);
            TS_ARCHIVE(archive, key->rotate);
        }
        mover->motion.keys = mover->own_keys;
        mover->motion.key_count = 2;
    }
    return ts_archive_status(archive, error);
}

static void archive_readings(ts_archive *archive, ts_body_info *readings) {
    TS_ARCHIVE(archive, readings->mass);
    TS_ARCHIVE(archive, readings->centre);
    TS_ARCHIVE(archive, readings->momentum);
    TS_ARCHIVE(archive, readings->angular_momentum);
    TS_ARCHIVE(archive, readings->volume);
    TS_ARCHIVE(archive, readings->inverted);
}

/* Which slot a touch has changes no result, so they go by collider, and equal states give equal files. */
static uint8_t sort_touches(ts_cell *slips, uint32_t live, uint32_t mask) {
    uint8_t count = 0;
    for (uint32_t slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (!(live >> slot & 1))
            continue;
        const ts_cell touch = slips[slot];
        uint32_t place = count++;
        for (; place > 0 && (slips[place - 1].bits[3] & mask) > (touch.bits[3] & mask); place--)
            slips[place] = slips[place - 1];
        slips[place] = touch;
    }
    return count;
}

/* `shift` is added to a position that is read. */
static void archive_vertex(ts_archive *archive, const ts_cells *state, size_t item, size_t vertex,
                           const int64_t shift[3], size_t collider_count) {
    ts_cell *slips = ts_cell_at(state, item, vertex, TS_ARRAY_SLIP);
    const uint32_t mask = ts_collider_mask((uint32_t)collider_count);
    uint8_t touch_count = sort_touches(slips, ts_state_touches(state, item, vertex), mask);
    int64_t position[3];
    ts_state_position(state, item, vertex, position);
    TS_ARCHIVE(archive, position);
    ts_archive_bytes(archive, ts_cell_at(state, item, vertex, TS_ARRAY_VELOCITY), 3 * sizeof(float));
    ts_archive_bytes(archive, ts_cell_at(state, item, vertex, TS_ARRAY_REMAINDER), 3 * sizeof(float));
    TS_ARCHIVE(archive, touch_count);
    if (!ts_archive_require(archive, touch_count <= TS_MOST_TOUCHES && touch_count <= collider_count))
        return;
    for (size_t i = 0; i < touch_count; i++) {
        uint32_t collider = slips[i].bits[3] & mask;
        TS_ARCHIVE(archive, collider);
        ts_archive_bytes(archive, &slips[i], 3 * sizeof(float));
        if (ts_archive_require(archive, collider < collider_count) && archive->is_reading)
            slips[i].bits[3] = collider;
    }
    for (size_t axis = 0; axis < 3; axis++)
        position[axis] = (int64_t)((uint64_t)position[axis] + (uint64_t)shift[axis]);
    ts_state_set_position(state, item, vertex, position);
    ts_state_set_touches(state, item, vertex, (1U << touch_count) - 1);
}

/* Another release may have put the origin of the positions elsewhere. */
static void archive_vertices(const ts_transcript *self, size_t item, ts_world_body *body, size_t collider_count) {
    ts_archive *archive = self->archive;
    ts_vec origin = body->origin;
    archive_vector(archive, &origin);
    TS_ARCHIVE(archive, body->word_length);
    ts_archive_flag(archive, &body->needs_coarser_words);
    if (!ts_archive_require(archive, isnormal((float)body->word_length) && isfinite(ts_length(origin))))
        return;
    const ts_vec moved = ts_scale(ts_sub(origin, body->origin), 1 / ts_finest_length(body));
    const int64_t shift[3] = {llround(moved.x), llround(moved.y), llround(moved.z)};
    for (size_t i = 0; i < ts_mesh_of(body)->vertex_count; i++)
        archive_vertex(archive, &self->state.vertices, item, i, shift, collider_count);
}

/* 3 numbers for each of a body's vertices. */
static ts_status archive_vectors(ts_archive *archive, ts_world *world, size_t body, double **vectors, ts_error *error) {
    const size_t count = 3 * world->scene->bodies[body].mesh->vertex_count;
    if (!*vectors)
        TS_NEW(&world->pool, *vectors, count, error);
    ts_archive_bytes(archive, *vectors, count * sizeof **vectors);
    return TS_OK;
}

static ts_status archive_bodies(const ts_transcript *self, ts_world *world, ts_error *error) {
    ts_archive *archive = self->archive;
    for (size_t i = 0; i < world->scene->body_count; i++) {
        ts_world_body *body = &world->bodies[i];
        ts_archive_section(archive, "BODY", i);
        archive_readings(archive, &body->readings);
        archive_vertices(self, self->first_item + i, body, world->scene->collider_count);
        if (ts_archive_optional(archive, "LOAD", i, body->forces))
            TS_TRY(archive_vectors(archive, world, i, &body->forces, error));
    }
    return ts_archive_status(archive, error);
}

/* They belong to the simulation, and go with its first world. */
static ts_status archive_warnings(ts_transcript *self, ts_error *error) {
    ts_archive *archive = self->archive;
    for (size_t i = 0; self->is_first && ts_archive_optional(archive, "WARN", i, i < self->warnings.count); i++) {
        const char *text = ts_notes_get(&self->warnings, i);
        ts_archive_text(archive, &text);
        if (archive->is_reading)
            TS_TRY(ts_notes_add(&self->warnings, self->pool, error, "%s", text));
    }
    return ts_archive_status(archive, error);
}

static ts_status archive_drives(const ts_transcript *self, ts_world *world, ts_error *error) {
    ts_archive *archive = self->archive;
    for (size_t i = 0; i < world->scene->actuator_count; i++) {
        ts_drive *drive = &world->drives[i];
        bool ramps = drive->curve.key_count == 2;
        if (!ts_archive_optional(archive, "DRIV", i, drive->curve.keys == drive->own_keys))
            continue;
        ts_archive_flag(archive, &ramps);
        TS_ARCHIVE(archive, drive->own_keys);
        drive->curve = (ts_curve){drive->own_keys, ramps ? 2 : 1};
    }
    for (size_t i = 0; i < world->scene->body_count; i++) {
        ts_world_body *body = &world->bodies[i];
        if (!ts_archive_optional(archive, "FELT", i, body->keeps_contact_impulses))
            continue;
        body->keeps_contact_impulses = true;
        TS_TRY(archive_vectors(archive, world, i, &body->contact_impulses, error));
    }
    return ts_archive_status(archive, error);
}

/* Those that the caller has set since the scene was given. */
static ts_status archive_materials(ts_transcript *self, const ts_world *world, ts_error *error) {
    ts_archive *archive = self->archive;
    if (archive->is_reading)
        TS_TRY(ts_copy_for_materials(world->given, self->pool, &self->scene, error));
    for (size_t i = 0; i < world->scene->body_count; i++) {
        ts_material_def of = world->scene->bodies[i].materials[0];
        const ts_body *given = &world->given->bodies[i];
        if (!ts_archive_optional(archive, "MATL", i,
                                 memcmp((const char *)&of, (const char *)given->materials, sizeof of) != 0))
            continue;
        double *const fields[] = {&of.young, &of.poisson, &of.density, &of.thickness, &of.bending, &of.edge,
                                  &of.area,  &of.volume,  &of.damping, &of.viscosity, &of.drag};
        for (size_t j = 0; j < sizeof fields / sizeof *fields; j++)
            TS_ARCHIVE(archive, *fields[j]);
        double *const woven[] = {&of.warp, &of.weft, &of.shear, &of.weft_bending};
        const bool has_weave = ts_archive_optional(archive, "WEAV", i, of.warp != 0 || of.weft_bending != 0);
        for (size_t j = 0; j < sizeof woven / sizeof *woven; j++) {
            if (has_weave)
                TS_ARCHIVE(archive, *woven[j]);
            else
                *woven[j] = 0;
        }
        if (archive->is_reading)
            ts_scale_hyperelastic(&of, 0);
        if (ts_archive_optional(archive, "RUBR", i, ts_is_hyperelastic(&of))) {
            TS_ARCHIVE(archive, of.yeoh);
            TS_ARCHIVE(archive, of.mooney_rivlin);
        }
        if (!archive->is_reading)
            continue;
        ts_archive_require(archive,
                           ts_take_material(&of, ts_is_cloth(given), self->scene->bodies[i].materials, NULL) == TS_OK);
        ts_renew_shades(&self->scene->bodies[i]);
    }
    return ts_archive_status(archive, error);
}

static ts_status archive_offsets(const ts_transcript *self, ts_world *world, ts_error *error) {
    for (size_t i = 0; i < world->scene->pin_count; i++) {
        ts_mover *pin = &world->movers[i];
        if (ts_archive_optional(self->archive, "POSE", i,
                                ts_length(ts_vec_at(pin->offset[0], 0)) + ts_length(ts_vec_at(pin->offset[1], 0)) > 0))
            TS_ARCHIVE(self->archive, pin->offset);
    }
    return ts_archive_status(self->archive, error);
}

/* A solid with `element: auto` goes on with the elements that it had. Before there was this section, all were linear.
 */
static ts_status archive_elements(const ts_transcript *self, const ts_world *world, ts_error *error) {
    for (size_t i = 0; i < world->scene->body_count; i++) {
        const ts_topology *topology = world->bodies[i].topology;
        const bool was_smoothed = ts_archive_optional(self->archive, "ELEM", i, topology->is_smoothed);
        if (!self->archive->is_reading || self->archive->status != TS_OK)
            continue;
        ts_body *body = &self->scene->bodies[i];
        const ts_element_kind saved = was_smoothed ? TS_ELEMENT_SMOOTHED : TS_ELEMENT_LINEAR;
        if (body->element != TS_ELEMENT_AUTO && body->element != saved)
            return TS_FAIL(error, TS_BAD_INPUT, "it is of another scene, where body '%s' has `element: %s`", body->name,
                           was_smoothed ? "smoothed" : "linear");
        if (world->scene->bodies[i].element == saved || ts_asks_for_smoothing(body) != was_smoothed)
            body->element = saved;
    }
    return ts_archive_status(self->archive, error);
}

/* Those that the caller has set, of the bodies and then the colliders. */
static ts_status archive_frictions(const ts_transcript *self, const ts_world *world, ts_error *error) {
    ts_archive *archive = self->archive;
    for (size_t i = 0; i < world->scene->body_count + world->scene->collider_count; i++) {
        double friction = *ts_friction_in(world->scene, i);
        if (!ts_archive_optional(archive, "FRIC", i, friction != *ts_friction_in(world->given, i)))
            continue;
        TS_ARCHIVE(archive, friction);
        if (archive->is_reading &&
            ts_archive_require(archive, ts_check_not_negative("friction", friction, NULL) == TS_OK))
            *ts_friction_in(self->scene, i) = friction;
    }
    return ts_archive_status(archive, error);
}

static ts_status archive_moments(const ts_transcript *self, ts_world *world, ts_error *error) {
    for (size_t i = 0; i < ts_mover_count(world); i++)
        if (ts_archive_optional(self->archive, "TORQ", i, ts_length(world->movers[i].moment) > 0))
            archive_vector(self->archive, &world->movers[i].moment);
    return ts_archive_status(self->archive, error);
}

static ts_status archive_joints(const ts_transcript *self, ts_world *world, ts_error *error) {
    ts_archive *archive = self->archive;
    const ts_scene *scene = world->scene;
    if (!ts_has_joints(scene))
        return TS_OK;
    ts_archive_section(archive, "JOIN", 0);
    ts_archive_bytes(archive, world->joints.words, ts_joint_words(scene) * sizeof *world->joints.words);
    ts_archive_bytes(archive, world->joints.reached, scene->actuator_count * sizeof *world->joints.reached);
    for (size_t i = 0; i < scene->attachment_count; i++)
        archive_vector(archive, &world->joints.impulses[i]);
    for (size_t body = 0; body < scene->body_count; body++)
        for (size_t i = 0; i < scene->bodies[body].mesh->vertex_count; i++)
            ts_archive_bytes(archive,
                             ts_cell_at(&self->state.vertices, self->first_item + body, i, TS_ARRAY_JOINT_FORCE),
                             3 * sizeof(float));
    return ts_archive_status(archive, error);
}

/* The rest of each touch's mark. Without this section, they go on as new ones. */
static ts_status archive_marks(const ts_transcript *self, const ts_world *world, ts_error *error) {
    const ts_scene *scene = world->scene;
    const ts_cells *state = &self->state.vertices;
    const uint32_t mask = ts_collider_mask((uint32_t)scene->collider_count);
    if (!ts_archive_optional(self->archive, "MARK", 0, scene->collider_count > 0))
        return ts_archive_status(self->archive, error);
    for (size_t body = 0; body < scene->body_count; body++) {
        const size_t item = self->first_item + body;
        for (size_t i = 0; i < scene->bodies[body].mesh->vertex_count; i++) {
            ts_cell *slip = ts_cell_at(state, item, i, TS_ARRAY_SLIP);
            for (uint32_t live = ts_state_touches(state, item, i); live; live >>= 1, slip++) {
                uint32_t mark = slip->bits[3];
                TS_ARCHIVE(self->archive, mark);
                if (ts_archive_require(self->archive, ((mark ^ slip->bits[3]) & mask) == 0))
                    slip->bits[3] = mark;
            }
        }
    }
    return ts_archive_status(self->archive, error);
}

/* A section never changes. New state gets an optional one, after these. */
ts_status ts_archive_sections(ts_transcript *self, ts_world *world, ts_error *error) {
    TS_TRY(archive_progress(self, world, error));
    TS_TRY(archive_movers(self, world, error));
    TS_TRY(archive_bodies(self, world, error));
    TS_TRY(archive_warnings(self, error));
    TS_TRY(ts_contact_archive(self->sim->contact, self->archive, self->state.contact, self->world, world, error));
    TS_TRY(archive_drives(self, world, error));
    TS_TRY(archive_materials(self, world, error));
    TS_TRY(archive_offsets(self, world, error));
    TS_TRY(archive_elements(self, world, error));
    TS_TRY(archive_frictions(self, world, error));
    TS_TRY(archive_moments(self, world, error));
    TS_TRY(archive_joints(self, world, error));
    return archive_marks(self, world, error);
}
