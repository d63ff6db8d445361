/* The force of contact on each vertex. The device sums it for a stretch, and the host for the stretches that are kept.
 */
#include "solver/engine.h"
#include "solver/lookup.h"

ts_status ts_felt_begin(ts_sim *sim, ts_error *error) {
    ts_engine *engine = &sim->engine;
    size_t bytes = engine->sizes.plane * sizeof(cl_float4);
    if (engine->buffers.felt)
        return ts_buffer_zero(sim->device, engine->buffers.felt, bytes, error);
    bool is_wanted = false;
    for (size_t i = 0; i < sim->body_count; i++)
        is_wanted |= sim->bodies[i].felt != NULL;
    if (!is_wanted)
        return TS_OK;
    TS_TRY(ts_buffer_create(&engine->resources, bytes, NULL, &engine->buffers.felt, error));
    return ts_engine_bind(engine, error);
}

ts_status ts_felt_keep(const ts_sim *sim, const ts_world *world, ts_error *error) {
    for (const ts_sim_body *body = world->bodies; body != world->bodies + world->scene->body_count; body++) {
        if (!body->felt)
            continue;
        TS_SCRATCH(scratch);
        cl_float4 *cells;
        TS_NEW(&scratch, cells, body->model->simulated, error);
        TS_TRY(ts_buffer_read(sim->device, sim->engine.buffers.felt, body->first_vertex * sizeof *cells,
                              body->model->simulated * sizeof *cells, cells, error));
        for (size_t place = 0; place < body->model->simulated; place++)
            for (size_t axis = 0; axis < 3; axis++)
                body->felt[3 * (size_t)body->layout.vertex_at[place] + axis] += cells[place].s[axis];
    }
    return TS_OK;
}

ts_status ts_sim_get_contact_forces(ts_sim *sim, size_t world, size_t body_index, double *forces, ts_error *error) {
    ts_sim_body *body;
    TS_TRY(ts_find_body(sim, world, body_index, &body, error));
    size_t count = 3 * body->model->body->mesh->vertex_count;
    double seconds = body->world->progress.tallied_seconds;
    if (!body->felt)
        TS_NEW(&sim->pool, body->felt, count, error);
    for (size_t i = 0; i < count; i++)
        forces[i] = seconds > 0 ? body->felt[i] / seconds : 0;
    return TS_OK;
}
