#include "base/sized.h"
#include "scene/checks.h"
#include "scene/select.h"

void ts_load_defaults(ts_load_def *def, size_t size) {
    const ts_load_def defaults = {0};
    ts_sized_give_def(def, size, &defaults, sizeof defaults);
}

ts_status ts_scene_add_load(ts_scene *scene, size_t body, const ts_load_def *def, ts_error *error) {
    ts_load_def ours;
    ts_load_defaults(&ours, sizeof ours);
    TS_TRY(ts_sized_take_def(&ours, sizeof ours, def, error));
    TS_TRY(ts_check_body(scene, body, error));
    if (ours.curve_count && !ours.curve)
        return TS_FAIL(error, TS_BAD_INPUT, "`curve` is NULL, though it counts %zu keys", ours.curve_count);

    const ts_vector_key steady = {.value = {ours.force[0], ours.force[1], ours.force[2]}};
    const ts_vector_key *keys = ours.curve_count ? ours.curve : &steady;
    ts_load load = {.body = body, .key_count = ours.curve_count ? ours.curve_count : 1};
    TS_NEW(&scene->pool, load.keys, load.key_count, error);
    for (size_t i = 0; i < load.key_count; i++) {
        TS_TRY(ts_check_time("force", keys[i].time, i ? &keys[i - 1].time : NULL, error));
        TS_TRY(ts_check_finite("force", keys[i].value, 3, error));
        load.keys[i] = keys[i];
    }
    TS_TRY(ts_select_vertices(scene->bodies[body].mesh, ours.select, &scene->pool, &load.vertices, &load.vertex_count,
                              error));
    TS_RESERVE(&scene->pool, scene->loads, scene->load_capacity, scene->load_count + 1, error);
    scene->loads[scene->load_count++] = load;
    return TS_OK;
}
