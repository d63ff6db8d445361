/* Masses, and the constants of the edge, triangle and tet springs. docs/physics.md derives them. */
#include "model/build.h"

#include <string.h>

/* A tet flatter than this would set off the guard against squeezing by its rounding alone. */
#define SLIVER_FLATNESS 0.01

/* What an edge's elements give it. */
typedef struct {
    double stiffness; /* of the spring of no rest length */
    double by_hand, viscosity;
    double elements;
} edge_sum;

ts_status ts_springs_allocate(ts_body_model *model, uint32_t kind, size_t count, ts_error *error) {
    ts_springs *springs = &model->springs[kind];
    springs->count = count;
    TS_NEW(&model->pool, springs->corners, count * ts_corner_count(kind), error);
    TS_NEW(&model->pool, springs->constants, count * TS_CONSTANTS, error);
    TS_NEW(&model->pool, springs->usual_force, count, error);
    return TS_OK;
}

static void add_mass(ts_body_model *model, const ts_element *element) {
    double share = element->mass / element->corner_count;
    for (uint32_t i = 0; i < element->corner_count; i++) {
        uint32_t vertex = element->corners[i];
        model->mass[vertex] += share;
        model->damping[vertex] += share * element->material->damping;
        model->drag[vertex] += share * element->material->drag;
    }
    model->total_mass += element->mass;
}

static void add_to_edges(const ts_element *element, const uint32_t *edges, edge_sum *sums) {
    /* With these weights, dashpots in all directions resist shear as a fluid of that viscosity does. */
    double dashpot = (element->corner_count == 4 ? 15.0 / 6 : 8.0 / 3) * element->viscosity * element->size;
    for (uint32_t i = 0; i < element->edge_count; i++) {
        edge_sum *sum = &sums[edges[i]];
        sum->stiffness -= element->mu * element->size *
                          ts_dot(element->gradient[ts_edge_corners[i][0]], element->gradient[ts_edge_corners[i][1]]);
        sum->by_hand += element->material->young > 0 ? 0 : element->material->edge;
        sum->viscosity += dashpot;
        sum->elements++;
    }
}

static void set_size_spring(ts_body_model *model, size_t index, const ts_element *element) {
    bool solid = element->corner_count == 4;
    ts_springs *springs = &model->springs[solid ? TS_TETS : TS_TRIANGLES];
    memcpy(springs->corners + index * element->corner_count, element->corners,
           element->corner_count * sizeof(uint32_t));
    float *constants = springs->constants + TS_CONSTANTS * index;
    constants[0] = (float)((solid && element->flatness < SLIVER_FLATNESS ? -1 : 1) / element->size);
    constants[1] = (float)element->mu;
    constants[2] = (float)(element->lambda + element->mu);
    double reach = 0;
    for (uint32_t i = 0; i + 1 < element->corner_count; i++)
        reach += ts_length(element->gradient[i]) * element->size;
    springs->usual_force[index] = (float)(fmax(element->lambda / 2 + element->mu, 2 * element->mu) * reach);
    model->energy_scale += (element->lambda + 2 * element->mu) * element->size;
}

static ts_status set_edge_springs(ts_body_model *model, const ts_edges *edges, const edge_sum *sums, ts_error *error) {
    TS_TRY(ts_springs_allocate(model, TS_EDGES, edges->count, error));
    ts_springs *springs = &model->springs[TS_EDGES];
    memcpy(springs->corners, edges->vertices, 2 * edges->count * sizeof(uint32_t));
    long double rest_energy = 0;
    for (size_t i = 0; i < edges->count; i++) {
        ts_vec ends[2];
        ts_corner_positions(model->body->mesh, edges->vertices + 2 * i, 2, ends);
        double length = ts_length(ts_sub(ends[0], ends[1])), by_hand = sums[i].by_hand / sums[i].elements;
        float *constants = springs->constants + TS_CONSTANTS * i;
        constants[0] = (float)(sums[i].stiffness + by_hand);
        constants[1] = (float)(sums[i].viscosity / (length * length));
        constants[2] = (float)(by_hand * length);
        springs->usual_force[i] = (float)((2 * fabs(sums[i].stiffness) + by_hand) * length);
        rest_energy += (constants[0] * length / 2 - constants[2]) * length;
        model->energy_scale += by_hand * length * length;
        model->longest_edge = fmax(model->longest_edge, length);
        model->mean_edge += length / (double)edges->count;
    }
    model->rest_energy = (double)rest_energy;
    return TS_OK;
}

/* A face takes the larger constant of its two tets. */
static double face_constant(const ts_body *body, const uint32_t tets[2]) {
    double constant = 0;
    for (int side = 0; side < 2 && tets[side] != TS_NONE; side++) {
        const ts_material_def *material = ts_material_of(body, tets[side]);
        constant = fmax(constant, material->young > 0 ? 0 : material->area);
    }
    return constant;
}

static ts_status set_face_springs(ts_body_model *model, ts_error *error) {
    const ts_body *body = model->body;
    bool wanted = false;
    for (size_t i = 0; i < body->material_count; i++)
        wanted |= body->materials[i].young <= 0 && body->materials[i].area > 0;
    if (!wanted)
        return TS_OK;
    TS_SCRATCH(scratch);
    ts_faces faces;
    TS_TRY(ts_mesh_faces(body->mesh, &scratch, &faces, error));
    TS_TRY(ts_springs_allocate(model, TS_TRIANGLES, faces.count, error));
    ts_springs *springs = &model->springs[TS_TRIANGLES];
    memcpy(springs->corners, faces.vertices, 3 * faces.count * sizeof(uint32_t));
    for (size_t i = 0; i < faces.count; i++) {
        ts_vec at[3], gradient[3];
        ts_corner_positions(body->mesh, faces.vertices + 3 * i, 3, at);
        ts_area_gradients(at, gradient);
        double constant = face_constant(body, faces.tets + 2 * i), area = ts_triangle_area(at[0], at[1], at[2]);
        springs->constants[TS_CONSTANTS * i] = (float)(1 / area);
        springs->constants[TS_CONSTANTS * i + 2] = (float)constant;
        springs->usual_force[i] = (float)(constant * (ts_length(gradient[0]) + ts_length(gradient[1])));
        model->energy_scale += constant * area;
    }
    return TS_OK;
}

ts_status ts_build_springs(ts_body_model *model, const ts_edges *edges, ts_error *error) {
    const ts_mesh *mesh = model->body->mesh;
    TS_SCRATCH(scratch);
    edge_sum *sums;
    TS_NEW(&scratch, sums, edges->count, error);
    TS_NEW(&model->pool, model->mass, mesh->vertex_count, error);
    TS_NEW(&model->pool, model->damping, mesh->vertex_count, error);
    TS_NEW(&model->pool, model->drag, mesh->vertex_count, error);
    TS_TRY(ts_springs_allocate(model, mesh->tet_count ? TS_TETS : TS_TRIANGLES, ts_element_count(mesh), error));
    for (size_t i = 0; i < ts_element_count(mesh); i++) {
        ts_element element = ts_element_at(model->body, i);
        add_mass(model, &element);
        add_to_edges(&element, edges->of_element + i * element.edge_count, sums);
        set_size_spring(model, i, &element);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (model->piece[i] == TS_NONE)
            continue;
        model->simulated++;
        model->damping[i] /= model->mass[i];
        model->drag[i] /= model->mass[i];
        model->most_damping = fmax(model->most_damping, model->damping[i]);
    }
    TS_TRY(set_edge_springs(model, edges, sums, error));
    return mesh->tet_count ? set_face_springs(model, error) : TS_OK;
}
