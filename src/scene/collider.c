#include "base/sized.h"
#include "scene/checks.h"

void ts_collider_defaults(ts_collider_def *def, size_t size) {
    const ts_collider_def defaults = {.shape = TS_SHAPE_PLANE, .normal = {0, 1, 0}, .friction = 0.5};
    ts_sized_give_def(def, size, &defaults, sizeof defaults);
}

static ts_status check_shape(const ts_collider_def *def, ts_error *error) {
    TS_TRY(ts_check_finite("normal", def->normal, 3, error));
    if (ts_length(ts_vec_at(def->normal, 0)) == 0)
        return TS_FAIL(error, TS_BAD_INPUT, "`normal` cannot be [0, 0, 0]: it points to the free side of the plane");
    TS_TRY(ts_check_finite("rotate", def->rotate, 3, error));
    switch (def->shape) {
    case TS_SHAPE_PLANE:
        return ts_check_finite("point", def->point, 3, error);
    case TS_SHAPE_SPHERE:
        TS_TRY(ts_check_finite("centre", def->point, 3, error));
        return ts_check_positive("radius", &def->radius, 1, error);
    case TS_SHAPE_BOX:
        TS_TRY(ts_check_finite("centre", def->point, 3, error));
        return ts_check_positive("size", def->extent, 3, error);
    case TS_SHAPE_CAPSULE:
        TS_TRY(ts_check_finite("from", def->point, 3, error));
        TS_TRY(ts_check_finite("to", def->to, 3, error));
        return ts_check_positive("radius", &def->radius, 1, error);
    }
    return TS_FAIL(error, TS_BAD_INPUT, "`shape` must be one of the TS_SHAPE_ values");
}

ts_status ts_scene_add_collider(ts_scene *scene, const ts_collider_def *def, ts_error *error) {
    ts_collider collider;
    ts_collider_def *ours = &collider.def;
    ts_collider_defaults(ours, sizeof *ours);
    TS_TRY(ts_sized_take_def(ours, sizeof *ours, def, error));
    TS_TRY(check_shape(ours, error));
    TS_TRY(ts_check_not_negative("friction", ours->friction, error));
    TS_TRY(ts_take_name(scene, ours->name, "collider", scene->collider_count, &collider.name, error));

    ts_vec point = ts_vec_at(ours->point, 0), normal = ts_vec_at(ours->normal, 0);
    double middle[3];
    ts_vec_put(middle, 0,
               ours->shape == TS_SHAPE_CAPSULE ? ts_scale(ts_add(point, ts_vec_at(ours->to, 0)), 0.5) : point);
    TS_TRY(ts_take_motion(scene, ours->motion, ours->motion_count, ours->pivot ? ours->pivot : middle, &collider.motion,
                          error));
    ts_vec_put(ours->normal, 0, ts_scale(normal, 1 / ts_length(normal)));
    ours->name = NULL;
    ours->motion = NULL;
    ours->motion_count = 0;
    ours->pivot = NULL;
    TS_RESERVE(&scene->pool, scene->colliders, scene->collider_capacity, scene->collider_count + 1, error);
    scene->colliders[scene->collider_count++] = collider;
    return TS_OK;
}
