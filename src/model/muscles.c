/* A muscle adds the energy s mu V |F a|^2 / 2 to its elements, for a fibre direction a and a tension s. That is a
 * spring on each edge, with k = -s mu V (g_i . a) (g_j . a). */
#include "model/build.h"

/* From the balance of a free element that is stretched by `kept` along its fibres, and evenly across them. */
double ts_muscle_tension(const ts_scene *scene, const ts_actuator *muscle, double contraction) {
    const ts_element element = ts_element_at(&scene->bodies[muscle->body], muscle->members[0]);
    const double kept = 1 - contraction, mu = element.mu, bulk = element.lambda + mu;
    if (element.corner_count == 4)
        return fmax(1 - mu * (1 / kept - 1) / bulk, 0.5) / (kept * kept * kept) - 1;
    double across = (mu + bulk) / (mu / kept + bulk * kept);
    return across * across / (kept * kept) - 1;
}

static ts_status add_fibres(const ts_scene *scene, uint32_t index, ts_body_model *model, size_t *capacity,
                            ts_error *error) {
    const ts_actuator *muscle = &scene->actuators[index];
    TS_RESERVE(&model->pool, model->fibres, *capacity, model->fibre_count + 6 * muscle->count, error);
    for (size_t i = 0; i < muscle->count; i++) {
        const ts_element element = ts_element_at(model->body, muscle->members[i]);
        if (element.mu <= 0)
            return TS_FAIL(error, TS_BAD_INPUT, "muscle '%s' needs a material with `young`, not springs by hand",
                           muscle->name);
        for (uint32_t edge = 0; edge < element.edge_count; edge++) {
            const uint8_t *ends = ts_edge_corners[edge];
            double stiffness = -element.mu * element.size * ts_dot(element.gradient[ends[0]], muscle->direction) *
                               ts_dot(element.gradient[ends[1]], muscle->direction);
            if (stiffness != 0)
                model->fibres[model->fibre_count++] =
                    (ts_fibre){{element.corners[ends[0]], element.corners[ends[1]]}, index, (float)stiffness};
        }
    }
    return TS_OK;
}

/* The step is safe for the curve's strongest contraction. It adapts if a caller asks for more. */
static void stiffen(const ts_scene *scene, const ts_actuator *muscle, ts_body_model *model, size_t first) {
    double tension = 0;
    for (size_t i = 0; i < muscle->curve.key_count; i++)
        tension = fmax(tension, ts_muscle_tension(scene, muscle, muscle->curve.keys[i].value[0]));
    for (const ts_fibre *fibre = model->fibres + first; fibre != model->fibres + model->fibre_count; fibre++)
        for (int end = 0; end < 2; end++)
            model->stiffness_bound[fibre->ends[end]] += 2 * tension * fmax(fibre->stiffness, 0);
}

ts_status ts_build_muscles(const ts_scene *scene, ts_body_model *model, ts_error *error) {
    size_t capacity = 0;
    for (uint32_t i = 0; i < scene->actuator_count; i++) {
        const ts_actuator *muscle = &scene->actuators[i];
        size_t first = model->fibre_count;
        if (!muscle->is_muscle || &scene->bodies[muscle->body] != model->body)
            continue;
        TS_TRY(add_fibres(scene, i, model, &capacity, error));
        stiffen(scene, muscle, model, first);
    }
    return TS_OK;
}
