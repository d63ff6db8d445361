#include "output/log.h"

#include <stdio.h>
#include <string.h>

static const char *const world_columns[] = {"time", "kinetic", "elastic"};
static const char *const body_columns[] = {".x", ".y", ".z", ".volume", ".inverted"};
static const char *const force_columns[] = {".fx", ".fy", ".fz"};
enum { WORLD_COLUMNS = 3, BODY_COLUMNS = 5, FORCE_COLUMNS = 3 };

typedef struct line {
    ts_pool *pool;
    char *text;
    size_t length, capacity;
} line;

size_t ts_log_column_count(const ts_scene *scene) {
    return WORLD_COLUMNS + BODY_COLUMNS * ts_scene_body_count(scene) +
           FORCE_COLUMNS * (ts_scene_pin_count(scene) + ts_scene_collider_count(scene));
}

/* A product that is whole but for rounding counts as whole. */
uint64_t ts_last_frame(const ts_scene *scene) {
    ts_scene_def settings;
    ts_scene_get_settings(scene, &settings, sizeof settings);
    return (uint64_t)ceil(settings.duration * settings.fps * (1 - 1e-12));
}

/* A name like +x is harmless, and stays as it is. */
static bool is_formula(const char *name) {
    return name[0] && strchr("=+-@", name[0]) && strpbrk(name, "=@(|!");
}

/* Adds a cell and its comma, quoted as RFC 4180 asks. An apostrophe keeps a spreadsheet from running a formula. */
static ts_status add_cell(line *out, const char *name, const char *ending, ts_error *error) {
    TS_RESERVE(out->pool, out->text, out->capacity, out->length + 2 * strlen(name) + strlen(ending) + sizeof "\"'\",",
               error);
    const char *quote = strpbrk(name, ",;\"\r\n") || name[0] == ' ' ? "\"" : "";
    char *end = stpcpy(stpcpy(out->text + out->length, quote), is_formula(name) ? "'" : "");
    for (const char *letter = name; *letter; letter++) {
        if (*letter == '"')
            *end++ = '"';
        *end++ = *letter;
    }
    out->length = (size_t)(stpcpy(stpcpy(stpcpy(end, ending), quote), ",") - out->text);
    return TS_OK;
}

static ts_status add_cells(line *out, const char *name, const char *const *endings, size_t count, ts_error *error) {
    for (size_t i = 0; i < count; i++)
        TS_TRY(add_cell(out, name, endings[i], error));
    return TS_OK;
}

static ts_bytes end_line(const line *out) {
    if (out->length)
        out->text[out->length - 1] = '\n';
    return (ts_bytes){out->text, out->length};
}

ts_status ts_log_cell(const char *text, ts_pool *pool, char **cell, ts_error *error) {
    line out = {.pool = pool};
    TS_TRY(add_cell(&out, text, "", error));
    out.text[out.length - 1] = '\0';
    *cell = out.text;
    return TS_OK;
}

ts_status ts_log_header(const ts_scene *scene, ts_pool *pool, ts_bytes *head, ts_error *error) {
    line out = {.pool = pool};
    TS_TRY(add_cells(&out, "", world_columns, WORLD_COLUMNS, error));
    for (size_t i = 0; i < ts_scene_body_count(scene); i++)
        TS_TRY(add_cells(&out, ts_scene_body_name(scene, i), body_columns, BODY_COLUMNS, error));
    for (size_t i = 0; i < ts_scene_pin_count(scene); i++)
        TS_TRY(add_cells(&out, ts_scene_pin_name(scene, i), force_columns, FORCE_COLUMNS, error));
    for (size_t i = 0; i < ts_scene_collider_count(scene); i++)
        TS_TRY(add_cells(&out, ts_scene_collider_name(scene, i), force_columns, FORCE_COLUMNS, error));
    *head = end_line(&out);
    return TS_OK;
}

ts_status ts_log_read(ts_sim *sim, size_t index, double *readings, ts_error *error) {
    const ts_scene *scene = ts_sim_scene(sim, index);
    ts_world_info world;
    TS_TRY(ts_sim_get_world(sim, index, &world, sizeof world, error));
    const double of_world[WORLD_COLUMNS] = {world.time, world.kinetic, world.elastic};
    readings = mempcpy(readings, of_world, sizeof of_world);
    for (size_t i = 0; i < ts_scene_body_count(scene); i++) {
        ts_body_info body;
        TS_TRY(ts_sim_get_body(sim, index, i, &body, sizeof body, error));
        const double of_body[BODY_COLUMNS] = {body.centre[0], body.centre[1], body.centre[2], body.volume,
                                              (double)body.inverted};
        readings = mempcpy(readings, of_body, sizeof of_body);
    }
    for (size_t i = 0; i < ts_scene_pin_count(scene); i++, readings += FORCE_COLUMNS)
        TS_TRY(ts_sim_get_pin_force(sim, index, i, readings, error));
    for (size_t i = 0; i < ts_scene_collider_count(scene); i++, readings += FORCE_COLUMNS)
        TS_TRY(ts_sim_get_collider_force(sim, index, i, readings, error));
    return TS_OK;
}

static ts_status name_columns(const ts_reel *reel, uint64_t frames, ts_pool *pool, ts_bytes *head, ts_error *error) {
    (void)frames;
    return ts_log_header(reel->scene, pool, head, error);
}

static ts_status write_row(ts_reel *reel, const char *frame_name, const ts_frame *frame, ts_error *error) {
    (void)frame_name;
    TS_SCRATCH(scratch);
    line out = {.pool = &scratch};
    for (size_t i = 0; i < frame->reading_count; i++) {
        char number[32];
        snprintf(number, sizeof number, "%.15g", frame->readings[i] + 0.0); /* the sum turns -0 into 0 */
        TS_TRY(add_cell(&out, "", number, error));
    }
    return ts_growing_append(&reel->series, end_line(&out), error);
}

const ts_format ts_log_format = {.series_extension = "csv", .head = name_columns, .write = write_row};
