/* The stages that turn a body into its model. */
#ifndef TS_MODEL_BUILD_H
#define TS_MODEL_BUILD_H

#include "model/model.h"
#include "model/stars.h"

/* A tet or a triangle at rest. For cloth, moduli and viscosity are per unit area, the thickness taken in. */
typedef struct ts_element {
    uint32_t corner_count, edge_count;
    const uint32_t *corners;
    ts_vec position[4];
    ts_vec gradient[4]; /* of each corner's shape function: 1 / its height */
    ts_vec normal;      /* a triangle's; 0 for a tet */
    double size;        /* volume or area */
    const ts_material_def *material;
    double mu, lambda; /* by hand: 0, and the volume or area constant */
    double mass, viscosity;
} ts_element;

ts_element ts_element_at(const ts_body *body, size_t index);
/* Least height over longest edge. */
double ts_element_flatness(const ts_element *element);
/* The gradients of a triangle's area at its corners. */
void ts_area_gradients(const ts_vec position[3], ts_vec gradient[3]);

/* Springs that are given `corners` borrow them. */
ts_status ts_springs_allocate(ts_body_model *model, uint32_t kind, size_t count, uint32_t *corners, ts_error *error);
/* Masses, edge springs, and the bounds on the stiffness of edges and elements. The other stages add to the bounds. */
ts_status ts_build_vertices(ts_body_model *model, const ts_stars *stars, ts_error *error);
/* Triangle and tet springs. */
ts_status ts_build_size_springs(ts_body_model *model, ts_error *error);
ts_status ts_build_hinges(ts_body_model *model, const ts_stars *stars, ts_error *error);
ts_status ts_bundle_springs(ts_body_model *model, const ts_stars *stars, ts_error *error);
ts_status ts_choose_force_scales(ts_body_model *model, ts_error *error);
/* Sets the plan's step, shifting mass where that pays. */
ts_status ts_build_skins(ts_plan *plan, ts_error *error);
ts_status ts_build_muscles(const ts_scene *scene, ts_body_model *model, ts_error *error);
ts_status ts_choose_step(ts_plan *plan, ts_error *error);

static inline void ts_corner_positions(const ts_mesh *mesh, const uint32_t *corners, uint32_t count, ts_vec *position) {
    for (uint32_t i = 0; i < count; i++)
        position[i] = ts_vec_at(mesh->positions, corners[i]);
}

#endif
