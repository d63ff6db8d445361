#include "solver/twin.h"

#include <string.h>

static ts_status copy_world(ts_twin *twin, size_t index, ts_error *error) {
    const ts_world *from = &twin->original->worlds[index];
    ts_world *world = &twin->sim.worlds[index];
    *world = (ts_world){.scene = index ? from->scene : &twin->first_scene,
                        .plan = from->plan,
                        .drives = from->drives,
                        .bodies = twin->sim.bodies + (from->bodies - twin->original->bodies),
                        .progress = from->progress};
    TS_NEW(&twin->sim.pool, world->movers, ts_mover_count(from), error);
    memcpy(world->movers, from->movers, ts_mover_count(from) * sizeof *world->movers);
    for (size_t i = 0; i < from->scene->body_count; i++) {
        const ts_sim_body *body = &from->bodies[i];
        world->bodies[i] = (ts_sim_body){.world = world,
                                         .model = body->model,
                                         .origin = body->origin,
                                         .word_length = body->word_length,
                                         .forces = body->forces};
        if (body->felt)
            TS_NEW(&twin->sim.pool, world->bodies[i].felt, 3 * body->model->body->mesh->vertex_count, error);
    }
    return TS_OK;
}

ts_status ts_twin_make(const ts_sim *original, ts_twin *twin, ts_error *error) {
    *twin = (ts_twin){
        .original = original,
        .sim = {.device = original->device, .def = original->def, .engine.resources.device = original->device},
        .first_scene = *original->worlds[0].scene};
    ts_sim *sim = &twin->sim;
    sim->def.no_tuning = true;
    sim->has_stalled = original->has_stalled;
    sim->preferred_multiple = original->preferred_multiple;
    TS_TRY(ts_state_keep(original, &sim->pool, &twin->state, error));
    TS_NEW(&sim->pool, sim->worlds, original->world_count, error);
    TS_NEW(&sim->pool, sim->bodies, original->body_count, error);
    sim->body_count = original->body_count;
    for (; sim->world_count < original->world_count; sim->world_count++)
        TS_TRY(copy_world(twin, sim->world_count, error));
    return TS_OK;
}

void ts_twin_release(ts_twin *twin) {
    ts_engine_release(&twin->sim);
    ts_pool_release(&twin->sim.pool);
}

ts_status ts_twin_take_path(ts_twin *twin, ts_kernels kernels, ts_order order, ts_error *error) {
    const ts_path *own = &twin->original->engine.path;
    if (kernels == own->kernels && order == own->order)
        return ts_engine_build(&twin->sim, *own, error);
    twin->first_scene.settings.order = order;
    return ts_engine_choose(&twin->sim, kernels, error);
}

ts_status ts_twin_rewind(ts_twin *twin, ts_error *error) {
    ts_sim *sim = &twin->sim;
    for (size_t i = 0; i < sim->world_count; i++)
        sim->worlds[i].progress = twin->original->worlds[i].progress;
    for (size_t i = 0; i < sim->body_count; i++) {
        sim->bodies[i].word_length = twin->original->bodies[i].word_length;
        sim->bodies[i].needs_coarser_words = twin->original->bodies[i].needs_coarser_words;
    }
    TS_TRY(ts_state_put_back(sim, &twin->state, error));
    return ts_measure_worlds(sim, error);
}
