/* The constants of the triangle and tet springs. docs/physics.md derives them. */
#include "base/parallel.h"
#include "model/build.h"
#include "model/stiffness.h"

#include <string.h>

/* A tet flatter than this would set off the guard against squeezing by its rounding alone. */
#define SLIVER_FLATNESS 0.01

typedef struct {
    const ts_body *body;
    ts_springs *springs;
    double *energy_scales; /* of each run */
} size_job;

ts_status ts_springs_allocate(ts_body_model *model, uint32_t kind, size_t count, uint32_t *corners, ts_error *error) {
    ts_springs *springs = &model->springs[kind];
    springs->count = count;
    springs->corners = corners;
    if (!corners)
        TS_NEW(&model->pool, springs->corners, count * ts_corner_count(kind), error);
    TS_NEW(&model->pool, springs->constants, count * TS_CONSTANTS, error);
    TS_NEW(&model->pool, springs->usual_force, count, error);
    return TS_OK;
}

static void set_size_spring(ts_springs *springs, size_t index, const ts_element *element) {
    bool is_sliver = element->corner_count == 4 && ts_element_flatness(element) < SLIVER_FLATNESS;
    float *constants = springs->constants + TS_CONSTANTS * index;
    constants[0] = (float)((is_sliver ? -1 : 1) / element->size);
    constants[1] = (float)element->mu;
    constants[2] = (float)(element->lambda + element->mu);
    double reach = 0;
    for (uint32_t i = 0; i + 1 < element->corner_count; i++)
        reach += ts_length(element->gradient[i]) * element->size;
    springs->usual_force[index] = (float)(fmax(element->lambda / 2 + element->mu, 2 * element->mu) * reach);
}

static ts_status set_size_springs(void *context, size_t run, ts_error *error) {
    (void)error;
    const size_job *job = context;
    double energy_scale = 0;
    for (size_t i = run * TS_RUN; i < ts_run_end(run, job->springs->count); i++) {
        ts_element element = ts_element_at(job->body, i);
        set_size_spring(job->springs, i, &element);
        energy_scale += (element.lambda + 2 * element.mu) * element.size;
    }
    job->energy_scales[run] = energy_scale;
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
    TS_TRY(ts_springs_allocate(model, TS_TRIANGLES, faces.count, NULL, error));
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
        float rows[3];
        ts_lone_spring_rows(constant / area, gradient, 3, rows);
        for (size_t corner = 0; corner < 3; corner++)
            model->stiffness_bound[faces.vertices[3 * i + corner]] += rows[corner];
    }
    return TS_OK;
}

ts_status ts_build_size_springs(ts_body_model *model, ts_error *error) {
    const ts_mesh *mesh = model->body->mesh;
    uint32_t kind = mesh->tet_count ? TS_TETS : TS_TRIANGLES;
    size_t count = ts_mesh_element_count(mesh);
    TS_SCRATCH(scratch);
    size_job job = {.body = model->body, .springs = &model->springs[kind]};
    TS_NEW(&scratch, job.energy_scales, ts_run_count(count), error);
    TS_TRY(ts_springs_allocate(model, kind, count, ts_mesh_elements(mesh), error));
    TS_TRY(ts_parallel_for(ts_run_count(count), set_size_springs, &job, error));
    for (size_t run = 0; run < ts_run_count(count); run++)
        model->energy_scale += job.energy_scales[run];
    return mesh->tet_count ? set_face_springs(model, error) : TS_OK;
}
