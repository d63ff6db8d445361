/* Bending: a hinge spring between each two triangles that share an edge. */
#include "base/parallel.h"
#include "model/build.h"
#include "model/stiffness.h"

#include <string.h>

#define FLAT 1e-9 /* radians: what turning a flat sheet leaves, and far below what the kernels resolve */

typedef struct {
    ts_body_model *model;
    const ts_stars *stars;
    float (*rows)[4]; /* what each hinge adds to its corners' bounds */
} hinge_job;

static void hinge_gradients(const ts_vec position[4], ts_vec gradient[4]) {
    ts_vec axis = ts_sub(position[2], position[3]);
    gradient[2] = gradient[3] = (ts_vec){0};
    for (int side = 0; side < 2; side++) {
        ts_vec arm = ts_sub(position[side], position[3]);
        ts_vec normal = side ? ts_cross(arm, axis) : ts_cross(axis, arm);
        double along = ts_dot(arm, axis) / ts_dot(axis, axis);
        gradient[side] = ts_scale(normal, ts_length(axis) / ts_dot(normal, normal));
        gradient[2] = ts_sub(gradient[2], ts_scale(gradient[side], along));
        gradient[3] = ts_sub(gradient[3], ts_scale(gradient[side], 1 - along));
    }
}

static double hinge_angle(const ts_vec position[4]) {
    ts_vec axis = ts_sub(position[2], position[3]), second_arm = ts_sub(position[1], position[3]);
    ts_vec normal = ts_cross(axis, ts_sub(position[0], position[3]));
    double angle = atan2(ts_length(axis) * ts_dot(normal, second_arm), ts_dot(normal, ts_cross(second_arm, axis)));
    return fabs(angle) < FLAT ? 0 : angle;
}

static double bending_modulus(const ts_material_def *material) {
    if (material->bending >= 0)
        return material->bending;
    double cube = material->thickness * material->thickness * material->thickness;
    return material->young * cube / (12 * (1 - material->poisson * material->poisson));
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

/* A hinge that holds nothing is left with no stiffness. */
static void set_hinge(const hinge_job *job, size_t index, ts_wing first, ts_wing second, const uint32_t axis[2]) {
    double give = compliance(job->model, first.triangle) + compliance(job->model, second.triangle);
    if (give == 0 || isinf(give) || first.tip == second.tip)
        return;
    uint32_t corners[4] = {first.tip, second.tip, axis[0], axis[1]};
    ts_vec at[4], gradient[4];
    ts_corner_positions(job->model->body->mesh, corners, 4, at);
    hinge_gradients(at, gradient);
    double stiffness = ts_dot(ts_sub(at[2], at[3]), ts_sub(at[2], at[3])) / give;
    ts_springs *hinges = &job->model->springs[TS_HINGES];
    memcpy(hinges->corners + 4 * index, corners, sizeof corners);
    hinges->constants[TS_CONSTANTS * index] = (float)stiffness;
    hinges->constants[TS_CONSTANTS * index + 1] = (float)hinge_angle(at);
    hinges->usual_force[index] =
        (float)(stiffness * (ts_length(gradient[0]) + ts_length(gradient[1]) + ts_length(gradient[2])));
    ts_lone_spring_rows(stiffness, gradient, 4, job->rows[index]);
}

/* Where more than two triangles meet, each is hinged to the one before. Gives the next hinge's index. */
static size_t set_star_hinges(const hinge_job *job, uint32_t vertex, ts_ring *ring, ts_wing *last, size_t index) {
    const ts_stars *stars = job->stars;
    ts_ring_start(ring, stars, vertex);
    for (size_t spoke = stars->first[vertex]; spoke < stars->first[vertex + 1]; spoke++) {
        const uint32_t *corners = ts_spoke_corners(stars, spoke), own = stars->spokes[spoke] % 4;
        for (uint32_t turn = 1; turn <= 2; turn++) {
            uint32_t axis[2] = {vertex, corners[(own + turn) % 3]}, known = ring->count;
            if (axis[1] < vertex)
                continue;
            ts_wing next = {stars->spokes[spoke] / 4, corners[(own + 3 - turn) % 3]};
            uint32_t edge = ts_ring_number(ring, axis[1]);
            if (edge < known)
                set_hinge(job, index++, last[edge], next, axis);
            last[edge] = next;
        }
    }
    return index;
}

static ts_status set_hinges(void *context, size_t run_index, ts_error *error) {
    const hinge_job *job = context;
    const ts_vertex_run *run = &job->stars->runs[run_index];
    TS_SCRATCH(scratch);
    ts_ring ring;
    ts_wing *last;
    TS_TRY(ts_ring_create(job->stars, run, &scratch, &ring, error));
    TS_NEW(&scratch, last, ring.capacity, error);
    size_t index = run->first_hinge;
    for (uint32_t vertex = run->first; vertex < run->end; vertex++)
        index = set_star_hinges(job, vertex, &ring, last, index);
    return TS_OK;
}

static void keep_stiff_hinges(const hinge_job *job) {
    ts_body_model *model = job->model;
    ts_springs *hinges = &model->springs[TS_HINGES];
    size_t kept = 0;
    for (size_t i = 0; i < hinges->count; i++) {
        const float *constants = hinges->constants + TS_CONSTANTS * i;
        if (constants[0] == 0)
            continue;
        model->energy_scale += constants[0];
        for (size_t corner = 0; corner < 4; corner++)
            model->stiffness_bound[hinges->corners[4 * i + corner]] += job->rows[i][corner];
        memmove(hinges->corners + 4 * kept, hinges->corners + 4 * i, 4 * sizeof(uint32_t));
        memmove(hinges->constants + TS_CONSTANTS * kept, constants, TS_CONSTANTS * sizeof(float));
        hinges->usual_force[kept++] = hinges->usual_force[i];
    }
    hinges->count = kept;
}

ts_status ts_build_hinges(ts_body_model *model, const ts_stars *stars, ts_error *error) {
    if (stars->hinge_count == 0)
        return TS_OK;
    TS_SCRATCH(scratch);
    hinge_job job = {.model = model, .stars = stars};
    TS_NEW(&scratch, job.rows, stars->hinge_count, error);
    TS_TRY(ts_springs_allocate(model, TS_HINGES, stars->hinge_count, NULL, error));
    TS_TRY(ts_parallel_for(stars->run_count, set_hinges, &job, error));
    keep_stiff_hinges(&job);
    return TS_OK;
}
