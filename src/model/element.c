/* The rest shape and the moduli of one tet or triangle. */
#include "model/build.h"

size_t ts_element_count(const ts_mesh *mesh) {
    return mesh->tet_count ? mesh->tet_count : mesh->triangle_count;
}

void ts_area_gradients(const ts_vec position[3], ts_vec gradient[3]) {
    ts_vec normal = ts_cross(ts_sub(position[1], position[0]), ts_sub(position[2], position[0]));
    normal = ts_scale(normal, 0.5 / ts_length(normal));
    for (int i = 0; i < 3; i++)
        gradient[i] = ts_cross(normal, ts_sub(position[(i + 2) % 3], position[(i + 1) % 3]));
}

static void shape_tet(ts_element *element) {
    const ts_vec *at = element->position;
    element->size = ts_tet_volume(at[0], at[1], at[2], at[3]);
    for (int i = 0; i < 4; i++) {
        const uint8_t *face = ts_face_corners[i];
        ts_vec outward = ts_cross(ts_sub(at[face[1]], at[face[0]]), ts_sub(at[face[2]], at[face[0]]));
        element->gradient[i] = ts_scale(outward, -1 / (6 * element->size));
    }
}

static void shape_triangle(ts_element *element) {
    const ts_vec *at = element->position;
    ts_vec normal = ts_cross(ts_sub(at[1], at[0]), ts_sub(at[2], at[0]));
    element->size = ts_length(normal) / 2;
    element->normal = ts_scale(normal, 0.5 / element->size);
    ts_area_gradients(at, element->gradient);
    for (int i = 0; i < 3; i++)
        element->gradient[i] = ts_scale(element->gradient[i], 1 / element->size);
}

static double flatness(const ts_element *element) {
    double steepest = 0, longest = 0;
    for (uint32_t i = 0; i < element->corner_count; i++) {
        double square = ts_dot(element->gradient[i], element->gradient[i]);
        steepest = square > steepest ? square : steepest;
    }
    for (uint32_t i = 0; i < element->edge_count; i++) {
        ts_vec edge = ts_sub(element->position[ts_edge_corners[i][0]], element->position[ts_edge_corners[i][1]]);
        longest = ts_dot(edge, edge) > longest ? ts_dot(edge, edge) : longest;
    }
    return 1 / sqrt(steepest * longest);
}

ts_element ts_element_at(const ts_body *body, size_t index) {
    const ts_mesh *mesh = body->mesh;
    const ts_material_def *material = ts_material_of(body, index);
    bool solid = mesh->tet_count > 0;
    ts_element element = {.corner_count = solid ? 4 : 3,
                          .edge_count = solid ? 6 : 3,
                          .corners = solid ? mesh->tets + 4 * index : mesh->triangles + 3 * index,
                          .material = material};
    ts_corner_positions(mesh, element.corners, element.corner_count, element.position);
    (solid ? shape_tet : shape_triangle)(&element);
    element.flatness = flatness(&element);

    double depth = solid ? 1 : material->thickness, young = material->young * depth, poisson = material->poisson;
    if (young > 0) {
        element.mu = young / (2 * (1 + poisson));
        element.lambda = young * poisson / ((1 + poisson) * (solid ? 1 - 2 * poisson : 1 - poisson));
    } else {
        element.lambda = solid ? material->volume : material->area;
    }
    element.mass = material->density * depth * element.size;
    element.viscosity = material->viscosity * depth;
    return element;
}
