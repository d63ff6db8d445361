/* A simulation: worlds on the host, and the engine that holds and moves their state on the device.
 *
 * A world moves in stretches of whole steps, which end on frame times. Each is a transaction: the state is saved, the
 * steps run, and the readings decide whether it is kept, or put back and redone with a shorter step or more headroom.
 *
 *   advance.c   the loop over stretches      governor.c   keep or redo       stretch.c   their length and records
 *   engine.c    layouts, tables and buffers  paths.c      the step kernels   launch.c    one stretch on the device
 */
#ifndef TS_SOLVER_SIM_H
#define TS_SOLVER_SIM_H

#include "device/device.h"
#include "layout/layout.h"

#define TS_TICKS (UINT64_C(1) << 40) /* in a frame */

typedef struct ts_time {
    uint64_t frame, tick;
} ts_time;

/* A setting that is raised on failure and lowered again after enough calm stretches. */
typedef struct ts_caution {
    uint32_t level, calm, patience;
    bool on_trial; /* it was lowered last */
} ts_caution;

/* With the state of its vertices, all that a world's future depends on. It holds no pointers. */
typedef struct ts_progress {
    ts_time now;
    ts_status status;
    uint64_t steps, retries;
    ts_caution shortening; /* the step is over sqrt 2 to this power */
    ts_caution headroom;
    uint32_t failures; /* of the stretch at hand */
    double last_step, shortest_step;
    double surplus, peak_energy; /* J: gained of late beyond the work put in, and the most that was earned */
    double tallied_seconds;
    uint32_t inspection; /* TS_INSPECT_: what contact looks for before the next stretch */
    bool was_crushed;    /* contact gave way, and that was said */
} ts_progress;

/* A pin or a collider. */
typedef struct ts_mover {
    ts_motion motion;
    ts_motion_key own_keys[2]; /* once the caller has moved it */
    ts_vec impulse;            /* over tallied_seconds */
} ts_mover;

typedef struct ts_drive {
    ts_curve curve;
    ts_vector_key own_keys[2]; /* once the caller has driven it */
} ts_drive;

/* What body `by` gave to the earlier body `on`, over tallied_seconds. */
typedef struct ts_exchange {
    uint32_t on, by;
    ts_vec impulse;
} ts_exchange;

typedef struct ts_energy {
    double kinetic, elastic;
    double midstep_elastic, midstep_potential; /* at the time that the velocities belong to */
    double swing;                              /* how far the energy at that time is above what the steps conserve */
} ts_energy;

typedef struct ts_stretch {
    uint32_t steps; /* 0 when the world stands still */
    double step;
    ts_time end;
} ts_stretch;

typedef struct ts_world {
    const ts_scene *scene;
    ts_plan *plan;
    struct ts_sim_body *bodies;
    ts_mover *movers;       /* pins, then colliders */
    ts_drive *drives;       /* for each actuator */
    ts_exchange *exchanges; /* sorted */
    size_t exchange_count, exchange_capacity;
    ts_progress progress;
    uint32_t side;
    const char *failure; /* why it diverged */
    double residual;
    bool is_measured; /* `energy` and the bodies' readings are those of the present state */
    ts_energy energy;
    /* the call at hand */
    ts_time goal;
    uint64_t goal_steps;
    ts_stretch stretch;
} ts_world;

typedef struct ts_sim_body {
    ts_world *world;
    const ts_body_model *model;
    ts_vec origin;      /* of its integer positions */
    double word_length; /* m */
    ts_body_info readings;
    bool needs_coarser_words;
    double *forces; /* external, for each of the mesh's vertices; or NULL */
    double *felt;   /* the same for contact's impulses over tallied_seconds; NULL until they are asked for */
    /* its share of the engine */
    ts_layout layout;
    ts_body_record record;
    uint32_t first_vertex, first_patch, first_block, block_count;
    uint32_t first_track, pin_count; /* its pins, the world's colliders, and one more tally for its loads */
    uint32_t *attachment_of;         /* 1 + the attachment of each of the mesh's vertices; or NULL */
} ts_sim_body;

/* How a simulation is stepped. None of it changes a result. */
typedef struct ts_path {
    ts_kernels kernels;
    ts_order order;
    bool is_serial;     /* the CPU shape */
    bool uses_mailbox;  /* `resident` with bodies of several patches */
    bool joins_contact; /* `fused`: many steps and passes a launch, if no compute unit has two patches */
    uint32_t owned;     /* vertices in a patch, on average */
    uint32_t group;     /* work-items */
} ts_path;

/* A change to the sizes that the rules give, in quarters of them. */
typedef struct ts_trim {
    uint32_t patches, group;
} ts_trim;

#define TS_NO_TRIM ((ts_trim){4, 4})

typedef struct ts_tuning {
    ts_kernels kernels; /* what `trim` was found for, or TS_KERNELS_AUTO before any search */
    ts_trim trim;
    double stepped_seconds; /* of wall time */
} ts_tuning;

enum { TS_MOST_STEP_KERNELS = TS_KINDS + 1, TS_LAUNCH_ARGUMENT = 12 };

typedef struct ts_step_kernel {
    const char *name;
    cl_kernel kernel;
    size_t group, local_bytes;
} ts_step_kernel;

typedef struct ts_engine {
    ts_pool pool;
    ts_resources resources;
    uint32_t generation;          /* counts builds: what refers to an earlier one's buffers or layouts is stale */
    struct ts_surfaces *surfaces; /* made on first use */
    struct ts_contact *contact;   /* or NULL */
    struct ts_drives *drives;     /* or NULL */
    ts_path path;
    ts_sizes sizes;
    uint32_t patch_count, block_count, track_count, attachment_count, result_words;
    uint32_t most_owned, most_vertices, most_records; /* in a patch; records of one table */
    size_t tile_bytes;                                /* of local memory, for the largest patch */
    size_t spring_count;                              /* copies included */
    struct {
        cl_mem worlds, bodies, patches, springs, halos, state, attachments, tracks, external, results, felt;
        cl_mem snapshot, blocks, members, damping_work, fits, mailbox, temp, first_entry, slots;
    } buffers;
    /* the host's copies */
    ts_world_record *world_records;
    ts_track *tracks;
    uint32_t *track_movers;
    ts_attachment *attachments;
    size_t attachment_capacity;
    uint32_t *results;
    bool tracks_changed, attachments_changed;

    ts_step_kernel step_kernels[TS_MOST_STEP_KERNELS];
    size_t step_kernel_count;
    cl_kernel copy_snapshot, fit_rigid_motion, apply_damping, measure_springs, measure_vertices;
    uint32_t serial, next_tag;
    double build_seconds;
    double seconds_per_step; /* of wall time; it only sizes launches */
} ts_engine;

struct ts_sim {
    ts_pool pool;
    ts_device *device;
    ts_sim_def def;
    ts_world *worlds;
    size_t world_count;
    ts_sim_body *bodies;
    size_t body_count;
    ts_engine engine;
    uint32_t preferred_multiple; /* of work-items */
    ts_tuning tuning;
    bool was_interrupted;
    bool has_stalled;         /* work-groups failed to wait for each other */
    bool keeps_kernels_apart; /* contact has launches of its own, so that each kernel can be measured */
    ts_notes warnings;
};

static inline double ts_world_seconds(const ts_world *world, ts_time time) {
    return ((double)time.frame + (double)time.tick / (double)TS_TICKS) / world->scene->settings.fps;
}

static inline size_t ts_mover_count(const ts_world *world) {
    return world->scene->pin_count + world->scene->collider_count;
}

#endif
