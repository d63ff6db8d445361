/* Bending: a hinge spring between each two triangles that share an edge. */
#include "model/build.h"

#include <string.h>

void ts_hinge_gradients(const ts_vec position[4], ts_vec gradient[4]) {
    ts_vec axis = ts_sub(position[2], position[3]);
    gradient[2] = gradient[3] = (ts_vec){0};
    for (int wing = 0; wing < 2; wing++) {
        ts_vec arm = ts_sub(position[wing], position[3]);
        ts_vec normal = wing ? ts_cross(arm, axis) : ts_cross(axis, arm);
        double along = ts_dot(arm, axis) / ts_dot(axis, axis);
        gradient[wing] = ts_scale(normal, ts_length(axis) / ts_dot(normal, normal));
        gradient[2] = ts_sub(gradient[2], ts_scale(gradient[wing], along));
        gradient[3] = ts_sub(gradient[3], ts_scale(gradient[wing], 1 - along));
    }
}

static double hinge_angle(const ts_vec position[4]) {
    ts_vec axis = ts_sub(position[2], position[3]), second_arm = ts_sub(position[1], position[3]);
    ts_vec normal = ts_cross(axis, ts_sub(position[0], position[3]));
    return atan2(ts_length(axis) * ts_dot(normal, second_arm), ts_dot(normal, ts_cross(second_arm, axis)));
}

static double bending_modulus(const ts_material_def *material) {
    if (material->bending >= 0)
        return material->bending;
    return material->young * pow(material->thickness, 3) / (12 * (1 - material->poisson * material->poisson));
}

/* The two triangles give way in series. One that is held at all its corners does not, which makes a true clamp. */
static double compliance(const ts_body_model *model, size_t triangle) {
    const ts_mesh *mesh = model->body->mesh;
    const uint32_t *corners = mesh->triangles + 3 * triangle;
    if ((model->held_axes[corners[0]] & model->held_axes[corners[1]] & model->held_axes[corners[2]]) == TS_AXIS_ALL)
        return 0;
    ts_vec at[3];
    ts_corner_positions(mesh, corners, 3, at);
    double modulus = bending_modulus(ts_material_of(model->body, triangle));
    return modulus > 0 ? ts_triangle_area(at[0], at[1], at[2]) / modulus : INFINITY;
}

/* A side is 3 * triangle + which of its edges. */
static void add_hinge(ts_body_model *model, const uint32_t axis[2], size_t side, size_t other_side) {
    const ts_mesh *mesh = model->body->mesh;
    uint32_t corners[4] = {mesh->triangles[side - side % 3 + (side + 2) % 3],
                           mesh->triangles[other_side - other_side % 3 + (other_side + 2) % 3], axis[0], axis[1]};
    double give = compliance(model, side / 3) + compliance(model, other_side / 3);
    if (give == 0 || isinf(give) || corners[0] == corners[1])
        return;
    ts_vec at[4], gradient[4];
    ts_corner_positions(mesh, corners, 4, at);
    ts_hinge_gradients(at, gradient);
    double stiffness = ts_dot(ts_sub(at[2], at[3]), ts_sub(at[2], at[3])) / give;
    ts_springs *hinges = &model->springs[TS_HINGES];
    size_t index = hinges->count++;
    memcpy(hinges->corners + 4 * index, corners, sizeof corners);
    hinges->constants[TS_CONSTANTS * index] = (float)stiffness;
    hinges->constants[TS_CONSTANTS * index + 1] = (float)hinge_angle(at);
    hinges->usual_force[index] =
        (float)(stiffness * (ts_length(gradient[0]) + ts_length(gradient[1]) + ts_length(gradient[2])));
    model->energy_scale += stiffness;
}

ts_status ts_build_hinges(ts_body_model *model, const ts_edges *edges, ts_error *error) {
    size_t sides = 3 * model->body->mesh->triangle_count;
    if (sides == 0)
        return TS_OK;
    TS_SCRATCH(scratch);
    size_t *last_side; /* plus 1. Where more than two triangles meet, each is hinged to the one before */
    TS_NEW(&scratch, last_side, edges->count, error);
    TS_TRY(ts_springs_allocate(model, TS_HINGES, sides - edges->count, error));
    model->springs[TS_HINGES].count = 0;
    for (size_t side = 0; side < sides; side++) {
        size_t edge = edges->of_element[side];
        if (last_side[edge])
            add_hinge(model, edges->vertices + 2 * edge, last_side[edge] - 1, side);
        last_side[edge] = side + 1;
    }
    return TS_OK;
}
