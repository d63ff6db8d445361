#include "scene/checks.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

/* The device works in float32, and needs room above its inputs. */
static const double largest_value = 1e30;
/* A file's name has 255 bytes, and a frame's number and extension must fit too. */
enum { LONGEST_NAME = 200 };

ts_status ts_check_finite(const char *key, const double *values, size_t count, ts_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) <= largest_value))
            return TS_FAIL(error, TS_BAD_INPUT, "`%s` must be finite and at most %g in size, not %g", key,
                           largest_value, values[i]);
    return TS_OK;
}

ts_status ts_check_positive(const char *key, const double *values, size_t count, ts_error *error) {
    for (size_t i = 0; i < count; i++)
        if (values[i] <= 0)
            return TS_FAIL(error, TS_BAD_INPUT, "`%s` must be positive, not %g", key, values[i]);
    return ts_check_finite(key, values, count, error);
}

ts_status ts_check_not_negative(const char *key, double value, ts_error *error) {
    if (value < 0)
        return TS_FAIL(error, TS_BAD_INPUT, "`%s` must be 0 or positive, not %g", key, value);
    return ts_check_finite(key, &value, 1, error);
}

ts_status ts_check_time(const char *key, double time, const double *previous, ts_error *error) {
    if (previous && time <= *previous)
        return TS_FAIL(error, TS_BAD_INPUT, "`%s` has time %g after time %g: list the keys with rising times", key,
                       time, *previous);
    return ts_check_finite(key, &time, 1, error);
}

ts_status ts_check_body(const ts_scene *scene, size_t body, ts_error *error) {
    if (body >= scene->body_count)
        return TS_FAIL(error, TS_BAD_INPUT, "there is no body %zu: the scene has %zu, numbered from 0", body,
                       scene->body_count);
    return TS_OK;
}

/* The kind of thing that has the name, or NULL. */
static const char *holder_of(const ts_scene *scene, const char *name) {
    for (size_t i = 0; i < scene->body_count; i++)
        if (strcmp(scene->bodies[i].name, name) == 0)
            return "body";
    for (size_t i = 0; i < scene->pin_count; i++)
        if (strcmp(scene->pins[i].name, name) == 0)
            return "pin";
    for (size_t i = 0; i < scene->collider_count; i++)
        if (strcmp(scene->colliders[i].name, name) == 0)
            return "collider";
    for (size_t i = 0; i < scene->actuator_count; i++)
        if (strcmp(scene->actuators[i].name, name) == 0)
            return scene->actuators[i].is_muscle ? "muscle" : "pressure";
    for (size_t i = 0; i < scene->probe_count; i++)
        if (strcmp(scene->probes[i].name, name) == 0)
            return "probe";
    return NULL;
}

static bool is_plain_text(const char *name) {
    for (const char *letter = name; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            return false;
    json_t *utf8 = json_string(name);
    bool is_utf8 = utf8 != NULL;
    json_decref(utf8);
    /* XML cannot hold U+FFFE and U+FFFF. */
    return is_utf8 && !strstr(name, "\xef\xbf\xbe") && !strstr(name, "\xef\xbf\xbf");
}

ts_status ts_check_name(const ts_scene *scene, const char *name, ts_error *error) {
    if (!name[0] || strlen(name) > LONGEST_NAME)
        return TS_FAIL(error, TS_BAD_INPUT, "`name` must have from 1 to %d bytes, not %zu", LONGEST_NAME, strlen(name));
    if (!is_plain_text(name))
        return TS_FAIL(error, TS_BAD_INPUT, "`name` must be UTF-8 text on one line, with no control characters");
    if (strpbrk(name, "/\\") || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "`name` becomes part of a file's name, so it cannot be a path like \"%s\": use no slashes",
                       name);
    const char *holder = holder_of(scene, name);
    if (holder)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "`name` \"%s\" already belongs to a %s: names are unique among bodies, pins and colliders", name,
                       holder);
    return TS_OK;
}

ts_status ts_take_name(ts_scene *scene, const char *wanted, const char *kind, size_t number, char **name,
                       ts_error *error) {
    char numbered[64];
    if (!wanted) {
        do
            snprintf(numbered, sizeof numbered, "%s%zu", kind, number++);
        while (holder_of(scene, numbered));
        wanted = numbered;
    }
    TS_TRY(ts_check_name(scene, wanted, error));
    return ts_pool_print(&scene->pool, name, error, "%s", wanted);
}

ts_status ts_take_motion(ts_scene *scene, const ts_motion_key *keys, size_t key_count, const double pivot[3],
                         ts_motion *motion, ts_error *error) {
    if (key_count && !keys)
        return TS_FAIL(error, TS_BAD_INPUT, "`motion` is NULL, though it counts %zu keys", key_count);
    TS_TRY(ts_check_finite("pivot", pivot, 3, error));
    *motion = (ts_motion){.key_count = key_count, .pivot = {pivot[0], pivot[1], pivot[2]}};
    TS_NEW(&scene->pool, motion->keys, key_count, error);
    for (size_t i = 0; i < key_count; i++) {
        TS_TRY(ts_check_time("motion", keys[i].time, i ? &keys[i - 1].time : NULL, error));
        TS_TRY(ts_check_finite("motion", keys[i].translate, 3, error));
        TS_TRY(ts_check_finite("motion", keys[i].rotate, 3, error));
        motion->keys[i] = keys[i];
    }
    return TS_OK;
}

ts_status ts_take_curve(ts_scene *scene, const char *key, const double steady[3], const ts_vector_key *keys,
                        size_t key_count, ts_curve *curve, ts_error *error) {
    if (key_count && !keys)
        return TS_FAIL(error, TS_BAD_INPUT, "`curve` is NULL, though it counts %zu keys", key_count);
    const ts_vector_key only = {.value = {steady[0], steady[1], steady[2]}};
    ts_curve taken = {.key_count = key_count ? key_count : 1};
    keys = key_count ? keys : &only;
    TS_NEW(&scene->pool, taken.keys, taken.key_count, error);
    for (size_t i = 0; i < taken.key_count; i++) {
        TS_TRY(ts_check_time(key, keys[i].time, i ? &keys[i - 1].time : NULL, error));
        TS_TRY(ts_check_finite(key, keys[i].value, 3, error));
        taken.keys[i] = keys[i];
    }
    *curve = taken;
    return TS_OK;
}
