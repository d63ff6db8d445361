/* Row-sum bounds on a body's stiffness and viscosity at rest.
 *
 * The stiffness matrix is assembled as a 3 x 3 block for each edge, since much cancels between neighbouring elements.
 * A vertex's bound is the sum of the norms of the blocks in its row, so diag(bound) - K is positive semi-definite. */
#include "model/build.h"

typedef struct {
    float at[3][3];
} block;

/* block += factor * a b' */
static void add_outer(block *sum, double factor, ts_vec a, ts_vec b) {
    const double left[3] = {a.x * factor, a.y * factor, a.z * factor}, right[3] = {b.x, b.y, b.z};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->at[i][j] += (float)(left[i] * right[j]);
}

/* The largest singular value, from the closed form for the eigenvalues of the symmetric M'M. */
static double norm(const block *matrix) {
    ts_vec column[3];
    for (int j = 0; j < 3; j++)
        column[j] = (ts_vec){matrix->at[0][j], matrix->at[1][j], matrix->at[2][j]};
    double mean = (ts_dot(column[0], column[0]) + ts_dot(column[1], column[1]) + ts_dot(column[2], column[2])) / 3;
    ts_vec row[3] = {{ts_dot(column[0], column[0]) - mean, ts_dot(column[0], column[1]), ts_dot(column[0], column[2])},
                     {ts_dot(column[1], column[0]), ts_dot(column[1], column[1]) - mean, ts_dot(column[1], column[2])},
                     {ts_dot(column[2], column[0]), ts_dot(column[2], column[1]), ts_dot(column[2], column[2]) - mean}};
    double spread = sqrt((ts_dot(row[0], row[0]) + ts_dot(row[1], row[1]) + ts_dot(row[2], row[2])) / 6);
    if (spread <= 1e-9 * mean)
        return sqrt(mean);
    double cosine = ts_dot(row[0], ts_cross(row[1], row[2])) / (2 * spread * spread * spread);
    return sqrt(mean + 2 * spread * cos(acos(fmax(-1, fmin(1, cosine))) / 3));
}

static void add_element(const ts_element *element, const uint32_t *edges, block *blocks) {
    for (uint32_t i = 0; i < element->edge_count; i++) {
        const uint8_t *ends = ts_edge_corners[i];
        bool turned = element->corners[ends[0]] > element->corners[ends[1]];
        ts_vec a = element->gradient[ends[turned]], b = element->gradient[ends[!turned]];
        double shear = element->mu * element->size * ts_dot(a, b);
        block *sum = &blocks[edges[i]];
        add_outer(sum, element->lambda * element->size, a, b);
        add_outer(sum, element->mu * element->size, b, a);
        if (element->corner_count == 3)
            add_outer(sum, -shear, element->normal, element->normal);
        for (int axis = 0; axis < 3; axis++)
            sum->at[axis][axis] += (float)shear;
    }
}

/* For a spring with energy k q^2 / 2 that is left out of the blocks. */
static void add_unassembled(ts_body_model *model, const uint32_t *corners, uint32_t count, double stiffness,
                            const ts_vec *gradient) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += ts_length(gradient[i]);
    for (uint32_t i = 0; i < count; i++)
        model->stiffness_bound[corners[i]] += stiffness * ts_length(gradient[i]) * total;
}

static void add_faces_and_hinges(ts_body_model *model) {
    const ts_mesh *mesh = model->body->mesh;
    const ts_springs *faces = &model->springs[TS_TRIANGLES], *hinges = &model->springs[TS_HINGES];
    ts_vec at[4], gradient[4];
    for (size_t i = 0; mesh->tet_count && i < faces->count; i++) {
        const float *constants = faces->constants + TS_CONSTANTS * i;
        ts_corner_positions(mesh, faces->corners + 3 * i, 3, at);
        ts_area_gradients(at, gradient);
        add_unassembled(model, faces->corners + 3 * i, 3, (double)constants[2] * constants[0], gradient);
    }
    for (size_t i = 0; i < hinges->count; i++) {
        ts_corner_positions(mesh, hinges->corners + 4 * i, 4, at);
        ts_hinge_gradients(at, gradient);
        add_unassembled(model, hinges->corners + 4 * i, 4, hinges->constants[TS_CONSTANTS * i], gradient);
    }
}

ts_status ts_bound_stiffness(ts_body_model *model, const ts_edges *edges, ts_error *error) {
    const ts_mesh *mesh = model->body->mesh;
    TS_SCRATCH(scratch);
    block *of_edge, *of_vertex, *dashpots;
    TS_NEW(&scratch, of_edge, edges->count, error);
    TS_NEW(&scratch, of_vertex, mesh->vertex_count, error);
    TS_NEW(&scratch, dashpots, mesh->vertex_count, error);
    TS_NEW(&model->pool, model->stiffness_bound, mesh->vertex_count, error);
    TS_NEW(&model->pool, model->viscosity_bound, mesh->vertex_count, error);
    for (size_t i = 0; i < ts_element_count(mesh); i++) {
        ts_element element = ts_element_at(model->body, i);
        add_element(&element, edges->of_element + i * element.edge_count, of_edge);
    }
    for (size_t i = 0; i < edges->count; i++) {
        const uint32_t *ends = edges->vertices + 2 * i;
        const float *constants = model->springs[TS_EDGES].constants + TS_CONSTANTS * i;
        ts_vec edge = ts_sub(ts_vec_at(mesh->positions, ends[1]), ts_vec_at(mesh->positions, ends[0]));
        double length = ts_length(edge);
        edge = ts_scale(edge, 1 / length);
        if (constants[2] > 0)
            add_outer(&of_edge[i], -constants[2] / length, edge, edge);
        double size = norm(&of_edge[i]);
        for (int end = 0; end < 2; end++) {
            model->stiffness_bound[ends[end]] += size;
            if (constants[1] > 0)
                add_outer(&dashpots[ends[end]], constants[1], edge, edge);
            /* Moving a body whole takes no force, so each row adds up to nothing. */
            for (int j = 0; j < 9; j++)
                of_vertex[ends[end]].at[j / 3][j % 3] -=
                    end ? of_edge[i].at[j % 3][j / 3] : of_edge[i].at[j / 3][j % 3];
        }
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        model->stiffness_bound[i] += norm(&of_vertex[i]);
        model->viscosity_bound[i] = 2 * norm(&dashpots[i]) + model->drag[i] * model->mass[i];
    }
    add_faces_and_hinges(model);
    return TS_OK;
}
