/* Pressures and muscles. */
#include "base/sized.h"
#include "mesh/topology.h"
#include "mesh/winding.h"
#include "scene/checks.h"
#include "scene/select.h"

#include <string.h>

#define MOST_CONTRACTION 0.6
#define MOST_EXTENSION 0.5
#define MOST_PASCALS 1e15

void ts_actuator_defaults(ts_actuator_def *def, size_t size) {
    ts_sized_give_def(def, size, &(ts_actuator_def){0}, sizeof *def);
}

ts_status ts_check_drive(bool is_muscle, double value, ts_error *error) {
    if (is_muscle && !(value >= -MOST_EXTENSION && value <= MOST_CONTRACTION))
        return TS_FAIL(error, TS_BAD_INPUT, "`contraction` must be from %g to %g, not %g", -MOST_EXTENSION,
                       MOST_CONTRACTION, value);
    if (!(fabs(value) < MOST_PASCALS))
        return TS_FAIL(error, TS_BAD_INPUT, "`pascals` must be finite and under %g, not %g", MOST_PASCALS, value);
    return TS_OK;
}

static ts_status take_values(ts_scene *scene, const ts_actuator_def *def, ts_actuator *actuator, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_vector_key *keys = NULL;
    if (def->curve)
        TS_NEW(&scratch, keys, def->curve_count, error);
    for (size_t i = 0; keys && i < def->curve_count; i++)
        keys[i] = (ts_vector_key){def->curve[i].time, {def->curve[i].value}};
    TS_TRY(ts_take_curve(scene, actuator->is_muscle ? "contraction" : "pascals", (const double[3]){def->value}, keys,
                         def->curve_count, &actuator->curve, error));
    for (size_t i = 0; i < actuator->curve.key_count; i++)
        TS_TRY(ts_check_drive(actuator->is_muscle, actuator->curve.keys[i].value[0], error));
    return TS_OK;
}

static ts_status take_faces(ts_scene *scene, const ts_actuator_def *def, ts_actuator *pressure, ts_error *error) {
    const ts_mesh *mesh = scene->bodies[pressure->body].mesh;
    TS_SCRATCH(scratch);
    ts_boundary boundary;
    uint32_t *vertices;
    size_t vertex_count;
    bool *chosen, is_closed;
    TS_TRY(ts_select_vertices(mesh, def->select, &scratch, &vertices, &vertex_count, error));
    TS_NEW(&scratch, chosen, mesh->vertex_count, error);
    for (size_t i = 0; i < vertex_count; i++)
        chosen[vertices[i]] = true;
    TS_TRY(ts_mesh_boundary(mesh, &scratch, &boundary, error));
    ts_mesh faces = boundary.faces;
    if (!mesh->tet_count)
        TS_TRY(ts_wind_triangles(mesh, &scratch, &faces, &is_closed, error));
    TS_NEW(&scene->pool, pressure->members, 3 * faces.triangle_count, error);
    for (const uint32_t *at = faces.triangles; at != faces.triangles + 3 * faces.triangle_count; at += 3) {
        const uint32_t wound[3] = {at[0], at[mesh->tet_count ? 2 : 1], at[mesh->tet_count ? 1 : 2]};
        if (chosen[at[0]] && chosen[at[1]] && chosen[at[2]])
            memcpy(pressure->members + 3 * pressure->count++, wound, sizeof wound);
    }
    if (!pressure->count)
        return TS_FAIL(error, TS_BAD_INPUT, "`select` selects nothing: it holds no whole face of the body's surface");
    return TS_OK;
}

static ts_status take_fibres(ts_scene *scene, const ts_actuator_def *def, ts_actuator *muscle, ts_error *error) {
    const ts_body *body = &scene->bodies[muscle->body];
    TS_TRY(ts_check_finite("direction", def->direction, 3, error));
    double length = ts_length(ts_vec_at(def->direction, 0));
    if (!isnormal(length))
        return TS_FAIL(error, TS_BAD_INPUT, "`direction` must point along the muscle's fibres, and cannot be 0");
    muscle->direction = ts_scale(ts_vec_at(def->direction, 0), 1 / length);
    TS_SCRATCH(scratch);
    bool *chosen;
    size_t capacity = 0;
    TS_TRY(ts_select_elements(body->mesh, def->select, &scratch, &chosen, error));
    for (uint32_t i = 0; i < ts_mesh_element_count(body->mesh); i++) {
        if (!chosen[i])
            continue;
        TS_RESERVE(&scene->pool, muscle->members, capacity, muscle->count + 1, error);
        muscle->members[muscle->count++] = i;
    }
    return TS_OK;
}

static ts_status add(ts_scene *scene, ts_actuator actuator, const ts_actuator_def *def, ts_error *error) {
    ts_actuator_def ours;
    ts_actuator_defaults(&ours, sizeof ours);
    TS_TRY(ts_sized_take_def(&ours, sizeof ours, def, error));
    TS_TRY(ts_check_body(scene, actuator.body, error));
    TS_TRY(ts_take_name(scene, ours.name, actuator.is_muscle ? "muscle" : "pressure", 0, &actuator.name, error));
    TS_TRY(take_values(scene, &ours, &actuator, error));
    TS_TRY((actuator.is_muscle ? take_fibres : take_faces)(scene, &ours, &actuator, error));
    TS_RESERVE(&scene->pool, scene->actuators, scene->actuator_capacity, scene->actuator_count + 1, error);
    scene->actuators[scene->actuator_count++] = actuator;
    return TS_OK;
}

ts_status ts_scene_add_pressure(ts_scene *scene, size_t body, const ts_actuator_def *def, ts_error *error) {
    return add(scene, (ts_actuator){.body = body}, def, error);
}

ts_status ts_scene_add_muscle(ts_scene *scene, size_t body, const ts_actuator_def *def, ts_error *error) {
    return add(scene, (ts_actuator){.body = body, .is_muscle = true}, def, error);
}

size_t ts_scene_actuator_count(const ts_scene *scene) {
    return scene->actuator_count;
}

const char *ts_scene_actuator_name(const ts_scene *scene, size_t actuator) {
    return actuator < scene->actuator_count ? scene->actuators[actuator].name : NULL;
}
