/* The parts of the solver that deal with the device. */
#ifndef TS_SOLVER_ENGINE_H
#define TS_SOLVER_ENGINE_H

#include "solver/sim.h"

/* engine.c. Lays the bodies out for a path and makes its buffers and kernels; the state is left to the caller. Gives
 * TS_BAD_INPUT when the path cannot take these bodies on this device. */
ts_status ts_engine_build(ts_sim *sim, ts_path path, ts_error *error);
void ts_engine_release(ts_sim *sim);
uint32_t ts_sim_features(const ts_sim *sim);
/* Contact or drives: a launch can then take only one step. */
bool ts_works_between_steps(const ts_sim *sim);

/* choose.c. Builds the engine on the path that the first scene asks for, or on the fastest. */
ts_status ts_engine_choose(ts_sim *sim, ts_kernels wanted, ts_error *error);
/* `fused` or `resident`, sized by rule and then trimmed. Gives TS_BAD_INPUT when it plainly cannot take the bodies. */
ts_status ts_path_propose(const ts_sim *sim, ts_kernels kernels, ts_trim trim, ts_path *path, ts_error *error);

/* tune.c */
/* What a search found for simulations like this one, now or in an earlier run. Returns false, and no trim, if none. */
bool ts_known_trim(const ts_sim *sim, ts_kernels kernels, ts_trim *trim);
/* Searches once the steps have taken so long that it costs little beside them. */
ts_status ts_tune_if_due(ts_sim *sim, ts_error *error);

/* paths.c */
/* For the programs that run between steps. */
static inline const char *ts_stretch_options(const ts_device *device) {
    return device->has_double ? "-DWIDE_IS_DOUBLE" : "";
}

enum { TS_SPARE_SUM_BYTES = 12 * TS_CHUNK }; /* of local memory, where a resident patch leaves its halo's forces */
ts_patch_limits ts_path_limits(const ts_sim *sim, const ts_path *path, uint32_t features);
ts_status ts_engine_make_kernels(ts_sim *sim, ts_error *error);
/* Gives every kernel the buffers that they share. */
ts_status ts_engine_bind(ts_engine *engine, ts_error *error);
ts_status ts_engine_bind_kernel(const ts_engine *engine, cl_kernel kernel, ts_error *error);

/* blocks.c */
ts_status ts_engine_make_blocks(ts_sim *sim, ts_error *error);

/* tracks.c */
ts_status ts_engine_make_tracks(ts_sim *sim, ts_error *error);
/* Gives those of the vertices that have none an attachment. Only while the tracks are being made. */
ts_status ts_attach(ts_engine *engine, ts_sim_body *body, const uint32_t *vertices, size_t count, ts_error *error);
/* Sets the world's tracks and loads for the stretch from `start` to `end`, in seconds. */
void ts_tracks_update(ts_engine *engine, const ts_world *world, double start, double end, uint32_t steps);

/* drives.c */
bool ts_has_drives(const ts_scene *scene);
ts_status ts_drives_of(const ts_scene *scene, ts_pool *pool, ts_drive **drives, ts_error *error);
ts_status ts_engine_make_drives(ts_sim *sim, ts_error *error);
ts_status ts_drives_bind(const ts_engine *engine, ts_error *error);
/* Sends the values for the stretches that were planned. */
ts_status ts_drives_begin(ts_sim *sim, ts_error *error);
ts_status ts_drives_launch(ts_sim *sim, ts_launch launch, ts_error *error);

/* felt.c. Contact's impulse on each vertex, for the bodies that keep it. */
ts_status ts_felt_begin(ts_sim *sim, ts_error *error);
ts_status ts_felt_keep(const ts_sim *sim, const ts_world *world, ts_error *error);

/* launch.c. Each sends the world records first. */
ts_status ts_launch_stretch(ts_sim *sim, ts_error *error);
ts_status ts_launch_restore(ts_sim *sim, ts_error *error);
/* Queues one launch of step kernel `index`. */
ts_status ts_launch_kernel(ts_sim *sim, size_t index, ts_launch launch, ts_error *error);

/* Queues the drives, and then all the step kernels. */
ts_status ts_launch_step(ts_sim *sim, ts_launch launch, ts_error *error);
/* Only queued: the host's copy must stay as it is until the stretch's results are read. */
ts_status ts_send(ts_sim *sim, cl_mem buffer, const void *records, size_t bytes, ts_error *error);

/* From the results that were read last. */
static inline uint32_t ts_halt_of(const ts_engine *engine, size_t world) {
    return engine->results[2 * world] | engine->results[2 * world + 1];
}

/* advance.c */
/* Moves each world until it has reached its `goal` or its `goal_steps`. */
ts_status ts_reach_goals(ts_sim *sim, ts_error *error);
/* Stops a world, and keeps the cause. */
ts_status ts_world_fail(ts_sim *sim, ts_world *world, const char *cause, ts_error *error);
/* Gives TS_DIVERGED with that cause. */
ts_status ts_report_failure(const ts_sim *sim, const ts_world *world, ts_error *error);

/* stretch.c */
/* The step in use, which divides a frame. */
double ts_world_step(const ts_world *world);
/* Plans the next stretch towards the world's goal; it has no steps once that is reached. */
void ts_plan_stretch(ts_sim *sim, ts_world *world);
/* The record of a world that takes no steps. */
ts_world_record ts_still_record(const ts_world *world);

/* readings.c */
typedef struct ts_outcome {
    uint32_t halt;
    bool is_finite;
    ts_energy energy;
    double work;      /* J, by pins, loads, colliders, contact and damping */
    bool is_strained; /* contact could not bear a longer step */
} ts_outcome;

/* Reads a world's part of the results. */
ts_outcome ts_read_outcome(const ts_sim *sim, const ts_world *world);
/* Makes them the world's readings, and adds the tallies to its movers. */
void ts_keep_outcome(const ts_sim *sim, ts_world *world, const ts_outcome *outcome);
/* Takes readings of each world whose state was set since its last. */
ts_status ts_measure_worlds(ts_sim *sim, ts_error *error);
ts_body_record ts_body_record_of(const ts_sim_body *body);

/* governor.c */
typedef enum ts_verdict { TS_VERDICT_KEEP, TS_VERDICT_REDO, TS_VERDICT_DIVERGED } ts_verdict;

/* Judges the stretch that a world has just taken, and sets its step and headroom for the next. */
ts_verdict ts_judge(ts_world *world, const ts_outcome *outcome, bool has_double);

/* state.c */
typedef struct ts_vertex_state {
    int64_t position[3];
    float velocity[3], remainder[3];
    uint32_t touch_count;
    struct {
        uint32_t collider;
        float slip[3];
    } touches[TS_MOST_TOUCHES];
} ts_vertex_state;

/* One for each of the mesh's vertices, in its order. They do not depend on the layout. */
ts_status ts_state_download(const ts_sim *sim, const ts_sim_body *body, ts_pool *pool, ts_vertex_state **vertices,
                            ts_error *error);
ts_status ts_state_upload(ts_sim *sim, ts_sim_body *body, const ts_vertex_state *vertices, ts_error *error);
/* Sets the positions of `vertices` from metres, and chooses the length of a word to suit them. */
void ts_state_place(ts_sim_body *body, const double *positions, ts_vertex_state *vertices);
/* Sets every body to its scene's start. */
ts_status ts_state_start(ts_sim *sim, ts_error *error);
/* Makes a body's words longer, when it has stretched or travelled too far for them. */
ts_status ts_state_coarsen(ts_sim *sim, ts_sim_body *body, ts_error *error);
ts_status ts_state_send_forces(ts_sim *sim, ts_sim_body *body, ts_error *error);

/* All of a simulation that is on the device alone, in a form that outlives its engine. */
typedef struct ts_live_state {
    ts_vertex_state **vertices;       /* of each body */
    struct ts_contact_state *contact; /* or NULL */
} ts_live_state;

ts_status ts_state_keep(const ts_sim *sim, ts_pool *pool, ts_live_state *state, ts_error *error);
ts_status ts_state_put_back(ts_sim *sim, const ts_live_state *state, ts_error *error);
/* Builds the engine anew, under the live state. */
ts_status ts_engine_rebuild(ts_sim *sim, ts_kernels wanted, ts_error *error);

#endif
