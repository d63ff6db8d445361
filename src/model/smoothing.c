/* Splits a smoothed solid's stiffness between its tets and the stars around its vertices. docs/physics.md has the
 * blend.
 *
 * A sliver's own share would be thousands of times as stiff as its neighbours', and would drown their forces in its
 * rounding. So it keeps none. Each corner that has far larger tets gets a second star, a pool, with a part of the
 * sliver's share and a part of those tets'. The shares of every tet still add up, so uniform strain is still exact. */
#include "base/parallel.h"
#include "model/build.h"

#define KEPT_SHARE 0.35      /* of the shear modulus */
#define POOLED_FLATNESS 0.05 /* below which a tet may count as a sliver */
#define POOLED_VOLUME 0.125  /* of the largest tet at a corner, below which it does so there */

enum { EIGHTHS = 8 }; /* a tet that is no sliver gives one to each pool at its corners */

bool ts_asks_for_smoothing(const ts_body *body) {
    bool asks = body->element == TS_ELEMENT_SMOOTHED;
    for (const ts_material_def *own = body->materials; own != body->materials + body->material_count; own++)
        asks |= body->element == TS_ELEMENT_AUTO && own->young > 0;
    return asks && body->mesh->tet_count;
}

void ts_kept_lame_constants(const ts_material_def *material, double *mu, double *lambda) {
    ts_lame_constants(material, true, mu, lambda);
    *lambda = KEPT_SHARE * fmin(*lambda, *mu);
    *mu *= KEPT_SHARE;
}

double ts_pooled_share(const ts_build *build, size_t tet, uint32_t corner) {
    if (!build->sliver_corners || ts_material_of(&build->whole, tet)->young <= 0)
        return 0;
    const uint32_t corners = build->sliver_corners[tet];
    if (corners)
        return (corners >> corner & 1) / (double)__builtin_popcount(corners);
    return build->pools_slivers[build->whole.mesh->tets[4 * tet + corner]] / (double)EIGHTHS;
}

typedef struct {
    const ts_body *body;
    float *volumes, *flatnesses;
} shape_job;

static ts_status find_shapes(void *context, size_t run, ts_error *error) {
    (void)error;
    const shape_job *job = context;
    for (size_t i = run * TS_RUN; i < ts_run_end(run, job->body->mesh->tet_count); i++) {
        const ts_element element = ts_element_at(job->body, i);
        job->volumes[i] = (float)element.size;
        job->flatnesses[i] = element.material->young > 0 ? (float)ts_element_flatness(&element) : 1;
    }
    return TS_OK;
}

static ts_status find_slivers(ts_build *build, ts_error *error) {
    const ts_mesh *mesh = build->whole.mesh;
    TS_SCRATCH(scratch);
    shape_job job = {.body = &build->whole};
    float *largest;
    TS_NEW(&scratch, job.volumes, mesh->tet_count, error);
    TS_NEW(&scratch, job.flatnesses, mesh->tet_count, error);
    TS_NEW(&scratch, largest, mesh->vertex_count, error);
    TS_TRY(ts_parallel_for(ts_run_count(mesh->tet_count), find_shapes, &job, error));
    for (size_t i = 0; i < 4 * mesh->tet_count; i++)
        largest[mesh->tets[i]] = fmaxf(largest[mesh->tets[i]], job.volumes[i / 4]);
    for (size_t i = 0; i < 4 * mesh->tet_count; i++) {
        if (job.flatnesses[i / 4] >= POOLED_FLATNESS || job.volumes[i / 4] >= POOLED_VOLUME * largest[mesh->tets[i]])
            continue;
        if (!build->sliver_corners) {
            TS_NEW(build->scratch, build->sliver_corners, mesh->tet_count, error);
            TS_NEW(build->scratch, build->pools_slivers, mesh->vertex_count, error);
        }
        build->sliver_corners[i / 4] |= (uint8_t)(1 << i % 4);
        build->pools_slivers[mesh->tets[i]] = true;
    }
    return TS_OK;
}

static ts_material_def kept_material(ts_material_def material, double share) {
    double mu, lambda;
    if (material.young <= 0)
        return material;
    ts_kept_lame_constants(&material, &mu, &lambda);
    material.poisson = lambda / (2 * (lambda + mu));
    material.young = share * 2 * mu * (1 + material.poisson);
    return material;
}

/* With slivers, each material has a copy for each number of eighths that a tet may keep. */
static ts_status keep_shares(ts_build *build, ts_error *error) {
    const ts_body *whole = &build->whole;
    ts_body *kept = &build->body;
    const size_t copies = build->sliver_corners ? EIGHTHS + 1 : 1;
    kept->material_count *= copies;
    TS_NEW(build->scratch, kept->materials, kept->material_count, error);
    for (size_t i = 0; i < kept->material_count; i++)
        kept->materials[i] = kept_material(whole->materials[i / copies], 1 - (double)(i % copies) / EIGHTHS);
    if (!build->sliver_corners)
        return TS_OK;
    TS_NEW(build->scratch, kept->element_material, whole->mesh->tet_count, error);
    for (size_t i = 0; i < whole->mesh->tet_count; i++) {
        double pooled = 0;
        for (uint32_t corner = 0; corner < 4; corner++)
            pooled += ts_pooled_share(build, i, corner);
        kept->element_material[i] = (uint16_t)(copies * (size_t)(ts_material_of(whole, i) - whole->materials) +
                                               (size_t)lround(EIGHTHS * pooled));
    }
    return TS_OK;
}

ts_status ts_choose_smoothing(ts_build *build, ts_error *error) {
    build->body = build->whole;
    build->topology->is_smoothed = ts_asks_for_smoothing(&build->whole);
    if (!build->topology->is_smoothed)
        return TS_OK;
    TS_TRY(find_slivers(build, error));
    return keep_shares(build, error);
}
