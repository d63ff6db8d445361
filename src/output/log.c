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

/* A name like +x is harmless, and stays as it is. */
static bool is_formula(const char *name) {
    return name[0] && strchr("=+-@", name[0]) && strpbrk(name, "=@(|!");
}

/* Adds a cell and its comma, quoted as RFC 4180 asks. An apostrophe keeps a spreadsheet from running a formula. */
static ts_status add_cell(line *out, const char *name, const char *ending, ts_error *error) {
    TS_RESERVE(out->pool, out->text, out->capacity, out->length + 2 * strlen(name) + strlen(ending) + sizeof "\"'\",",
               error);
    const char *quote = strpbrk(name, ",;\"") || name[0] == ' ' ? "\"" : "";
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

static ts_status end_line(const line *out, char **text, ts_error *error) {
    return ts_pool_print(out->pool, text, error, "%.*s\n", (int)out->length - 1, out->text);
}

ts_status ts_log_header(const ts_scene *scene, ts_pool *pool, char **text, ts_error *error) {
    line out = {.pool = pool};
    TS_TRY(add_cells(&out, "", world_columns, WORLD_COLUMNS, error));
    for (size_t i = 0; i < ts_scene_body_count(scene); i++)
        TS_TRY(add_cells(&out, ts_scene_body_name(scene, i), body_columns, BODY_COLUMNS, error));
    for (size_t i = 0; i < ts_scene_pin_count(scene); i++)
        TS_TRY(add_cells(&out, ts_scene_pin_name(scene, i), force_columns, FORCE_COLUMNS, error));
    for (size_t i = 0; i < ts_scene_collider_count(scene); i++)
        TS_TRY(add_cells(&out, ts_scene_collider_name(scene, i), force_columns, FORCE_COLUMNS, error));
    return end_line(&out, text, error);
}

ts_status ts_log_read(ts_sim *sim, double *readings, ts_error *error) {
    const ts_scene *scene = ts_sim_scene(sim, 0);
    ts_world_info world;
    TS_TRY(ts_sim_get_world(sim, 0, &world, sizeof world, error));
    const double of_world[WORLD_COLUMNS] = {world.time, world.kinetic, world.elastic};
    readings = mempcpy(readings, of_world, sizeof of_world);
    for (size_t i = 0; i < ts_scene_body_count(scene); i++) {
        ts_body_info body;
        TS_TRY(ts_sim_get_body(sim, 0, i, &body, sizeof body, error));
        const double of_body[BODY_COLUMNS] = {body.centre[0], body.centre[1], body.centre[2], body.volume,
                                              (double)body.inverted};
        readings = mempcpy(readings, of_body, sizeof of_body);
    }
    for (size_t i = 0; i < ts_scene_pin_count(scene); i++, readings += FORCE_COLUMNS)
        TS_TRY(ts_sim_get_pin_force(sim, 0, i, readings, error));
    for (size_t i = 0; i < ts_scene_collider_count(scene); i++, readings += FORCE_COLUMNS)
        TS_TRY(ts_sim_get_collider_force(sim, 0, i, readings, error));
    return TS_OK;
}

ts_status ts_log_row(const double *readings, size_t count, ts_pool *pool, char **text, ts_error *error) {
    line out = {.pool = pool};
    for (size_t i = 0; i < count; i++) {
        char number[32];
        snprintf(number, sizeof number, "%.15g", readings[i] + 0.0); /* the sum turns -0 into 0 */
        TS_TRY(add_cell(&out, "", number, error));
    }
    return end_line(&out, text, error);
}
