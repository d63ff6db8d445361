/* From the sums that the device returns to a world's readings. */
#include "solver/engine.h"

#include <string.h>

static float per_unit(double usual, int bits) {
    return ldexpf(1, (int)fmax(-120, fmin(120, bits - ilogb(usual))));
}

ts_body_record ts_body_record_of(const ts_sim_body *body) {
    const ts_body_model *model = body->model;
    double speed = model->longest_edge / body->world->plan->step; /* more than any wave's */
    uint32_t first_collider = body->first_track + body->pin_count,
             colliders = (uint32_t)body->world->scene->collider_count;
    ts_body_record record = {.word_length = (float)body->word_length,
                             .slip_limit = (float)(TS_SLIP_LIMIT * model->mean_edge),
                             .per_impulse = per_unit(model->total_mass * speed, 42),
                             .per_work = per_unit(model->total_mass * speed * speed + model->energy_scale, 46),
                             .per_energy = per_unit(model->energy_scale, 42),
                             .per_volume = per_unit(pow(model->longest_edge, 3), 36),
                             .first_collider = first_collider,
                             .collider_count = colliders,
                             .load_tally = first_collider + colliders};
    for (int i = 0; i < 2; i++) {
        const ts_springs *springs = &model->springs[i ? TS_TETS : TS_TRIANGLES];
        if (springs->count)
            memcpy(record.moduli[i], springs->constants + 1, sizeof record.moduli[i]);
    }
    return record;
}

static int64_t integer_at(const ts_engine *engine, size_t first_word, size_t index) {
    int64_t value;
    memcpy(&value, engine->results + first_word + 2 * index, sizeof value);
    return value;
}

static double tally_at(const ts_engine *engine, size_t track, size_t entry) {
    return (double)integer_at(engine, engine->sizes.tallies, 4 * track + entry);
}

typedef struct {
    double springs[TS_PATCH_SUMS], vertices[TS_BLOCK_SUMS];
} body_sums;

static body_sums sum_body(const ts_engine *engine, const ts_sim_body *body) {
    body_sums sums = {0};
    for (size_t entry = 0; entry < TS_PATCH_SUMS; entry++) {
        __extension__ __int128 sum = 0;
        for (size_t i = body->first_patch; i < body->first_patch + body->layout.patch_count; i++)
            sum += integer_at(engine, engine->sizes.patch_sums, i * TS_PATCH_SUMS + entry);
        sums.springs[entry] = (double)sum;
    }
    for (size_t i = body->first_block; i < body->first_block + body->block_count; i++) {
        float parts[TS_BLOCK_SUMS][2];
        memcpy(parts, engine->results + engine->sizes.block_sums + i * 2 * TS_BLOCK_SUMS, sizeof parts);
        for (size_t entry = 0; entry < TS_BLOCK_SUMS; entry++)
            sums.vertices[entry] += (double)parts[entry][0] + parts[entry][1];
    }
    return sums;
}

ts_outcome ts_read_outcome(const ts_sim *sim, const ts_world *world) {
    const ts_engine *engine = &sim->engine;
    ts_outcome outcome = {.halt = ts_halt_of(engine, (size_t)(world - sim->worlds)), .is_finite = true};
    for (const ts_sim_body *body = world->bodies; body != world->bodies + world->scene->body_count; body++) {
        body_sums sums = sum_body(engine, body);
        const ts_body_record *record = &body->record;
        outcome.energy.kinetic += sums.vertices[TS_SUM_KINETIC];
        outcome.energy.elastic += sums.springs[TS_SUM_ELASTIC] / record->per_energy - body->model->rest_energy;
        outcome.energy.midstep_elastic +=
            sums.springs[TS_SUM_ELASTIC_MIDSTEP] / record->per_energy - body->model->rest_energy;
        outcome.energy.swing += sums.springs[TS_SUM_SWING] / record->per_energy;
        outcome.energy.midstep_potential += sums.vertices[TS_SUM_POTENTIAL];
        outcome.work += sums.vertices[TS_SUM_DAMPING_WORK];
        for (size_t track = body->first_track; track <= record->load_tally; track++)
            outcome.work += tally_at(engine, track, 3) / record->per_work;
        outcome.is_finite &= sums.springs[TS_SUM_TOO_BIG] == 0;
    }
    outcome.is_finite &= isfinite(outcome.energy.kinetic + outcome.energy.midstep_potential + outcome.work) != 0;
    return outcome;
}

static void keep_body(const ts_engine *engine, ts_sim_body *body) {
    body_sums sums = sum_body(engine, body);
    ts_vec centre = ts_scale(ts_vec_at(sums.vertices + TS_SUM_MOMENT, 0), 1 / sums.vertices[TS_SUM_MASS]);
    ts_vec momentum = ts_vec_at(sums.vertices + TS_SUM_MOMENTUM, 0);
    ts_body_info *readings = &body->readings;
    readings->mass = body->model->total_mass;
    ts_vec_put(readings->centre, 0, ts_add(body->origin, centre));
    ts_vec_put(readings->momentum, 0, momentum);
    ts_vec_put(readings->angular_momentum, 0,
               ts_sub(ts_vec_at(sums.vertices + TS_SUM_ANGULAR, 0), ts_cross(centre, momentum)));
    readings->volume = sums.springs[TS_SUM_VOLUME] / body->record.per_volume;
    readings->inverted = (uint64_t)sums.springs[TS_SUM_INVERTED];
    body->needs_coarser_words = sums.springs[TS_SUM_TOO_LONG] > 0 || sums.vertices[TS_SUM_TOO_FAR] > 0;
    for (size_t track = body->first_track; track < body->record.load_tally; track++) {
        ts_mover *mover = &body->world->movers[engine->track_movers[track]];
        ts_vec units = {tally_at(engine, track, 0), tally_at(engine, track, 1), tally_at(engine, track, 2)};
        mover->impulse = ts_add(mover->impulse, ts_scale(units, 1.0 / body->record.per_impulse));
    }
}

void ts_keep_outcome(const ts_sim *sim, ts_world *world, const ts_outcome *outcome) {
    world->energy = outcome->energy;
    world->is_measured = true;
    for (size_t i = 0; i < world->scene->body_count; i++)
        keep_body(&sim->engine, &world->bodies[i]);
}

ts_status ts_measure_worlds(ts_sim *sim, ts_error *error) {
    bool any = false;
    for (size_t i = 0; i < sim->world_count; i++)
        any |= !sim->worlds[i].is_measured;
    if (!any)
        return TS_OK;
    for (size_t i = 0; i < sim->world_count; i++) {
        sim->engine.world_records[i] = ts_still_record(&sim->worlds[i]);
        sim->engine.world_records[i].measured = !sim->worlds[i].is_measured;
    }
    TS_TRY(ts_launch_stretch(sim, error));
    for (ts_world *world = sim->worlds; world != sim->worlds + sim->world_count; world++) {
        if (world->is_measured)
            continue;
        ts_outcome outcome = ts_read_outcome(sim, world);
        ts_keep_outcome(sim, world, &outcome);
    }
    return TS_OK;
}
