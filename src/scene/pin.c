#include "base/sized.h"
#include "scene/checks.h"
#include "scene/select.h"

void ts_pin_defaults(ts_pin_def *def, size_t size) {
    const ts_pin_def defaults = {.axes = TS_AXIS_ALL};
    ts_sized_give_def(def, size, &defaults, sizeof defaults);
}

static ts_status check_apart(const ts_pin *pin, const ts_pin *other, ts_error *error) {
    uint32_t shared_axes = pin->axes & other->axes;
    if (pin->body != other->body || !shared_axes)
        return TS_OK;
    for (size_t i = 0, j = 0; i < pin->vertex_count && j < other->vertex_count;) {
        if (pin->vertices[i] == other->vertices[j])
            return TS_FAIL(error, TS_BAD_INPUT,
                           "`select` takes vertex %u, whose %c axis pin \"%s\" already holds: give the two pins "
                           "different vertices or different `axes`",
                           pin->vertices[i], "xyz"[__builtin_ctz(shared_axes)], other -> name);
        if (pin->vertices[i] < other->vertices[j])
            i++;
        else
            j++;
    }
    return TS_OK;
}

static ts_vec mean_position(const ts_mesh *mesh, const ts_pin *pin) {
    ts_vec sum = {0};
    for (size_t i = 0; i < pin->vertex_count; i++)
        sum = ts_add(sum, ts_vec_at(mesh->positions, pin->vertices[i]));
    return ts_scale(sum, 1 / (double)pin->vertex_count);
}

ts_status ts_scene_add_pin(ts_scene *scene, size_t body, const ts_pin_def *def, ts_error *error) {
    ts_pin_def ours;
    ts_pin_defaults(&ours, sizeof ours);
    TS_TRY(ts_sized_take_def(&ours, sizeof ours, def, error));
    TS_TRY(ts_check_body(scene, body, error));
    if (!ours.axes || ours.axes > TS_AXIS_ALL)
        return TS_FAIL(error, TS_BAD_INPUT, "`axes` must hold one or more of x, y and z");

    const ts_mesh *mesh = scene->bodies[body].mesh;
    ts_pin pin = {.body = body, .axes = ours.axes};
    TS_TRY(ts_take_name(scene, ours.name, "pin", scene->pin_count, &pin.name, error));
    TS_TRY(ts_select_vertices(mesh, ours.select, &scene->pool, &pin.vertices, &pin.vertex_count, error));
    for (size_t i = 0; i < scene->pin_count; i++)
        TS_TRY(check_apart(&pin, &scene->pins[i], error));
    double mean[3];
    ts_vec_put(mean, 0, mean_position(mesh, &pin));
    TS_TRY(ts_take_motion(scene, ours.motion, ours.motion_count, ours.pivot ? ours.pivot : mean, &pin.motion, error));
    TS_RESERVE(&scene->pool, scene->pins, scene->pin_capacity, scene->pin_count + 1, error);
    scene->pins[scene->pin_count++] = pin;
    return TS_OK;
}
