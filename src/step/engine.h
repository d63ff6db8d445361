/* The kernels that step the worlds of a store, and their launches. */
#ifndef TS_STEP_ENGINE_H
#define TS_STEP_ENGINE_H

#include "state/store.h"
#include "step/schedule.h"

/* How a simulation is stepped. None of it changes a result. */
typedef struct ts_path {
    ts_kernels kernels;
    ts_order order;
    bool is_serial;        /* the CPU shape */
    bool trades_halos;     /* `resident` with bodies of several patches */
    bool joins_contact;    /* `resident` with contact inside the launch: no compute unit has two patches */
    uint32_t owned;        /* vertices in a patch, on average */
    uint32_t group;        /* work-items */
    uint32_t group_limit;  /* that its kernel was found to have, below the device's; or 0 */
    bool avoids_registers; /* `resident` leaves its vertices in memory, since the driver loses them in registers */
    bool avoids_shelf;     /* the same, since the device failed to run it with them in local memory */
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

enum { TS_MOST_STEP_KERNELS = 2 * (TS_KINDS + 1) }; /* of `gather`, in both precisions */

typedef struct ts_step_kernel {
    const char *name;
    cl_kernel kernel;
    size_t group, local_bytes;
    size_t further_groups; /* behind those of the patches */
} ts_step_kernel;

/* Work-items, in a kernel whose work-groups wait for each other. One that takes steps has more where its patches need
 * them, and each then has fewer registers. */
enum { TS_JOINED_GROUP = 512, TS_LARGEST_JOINED_GROUP = 768 };

/* What contact between surfaces adds to an interval. */
typedef struct ts_contact_phases {
    struct ts_contact *contact; /* or NULL */
    ts_status (*begin)(struct ts_contact *contact, ts_error *error);
    /* The periods of a segment from `first` up to `end`, each with its pass. */
    ts_status (*take_periods)(struct ts_contact *contact, uint32_t segment, uint32_t first, uint32_t end,
                              ts_error *error);
    /* All the segments in one launch, on a path that joins contact. */
    ts_status (*take_interval)(struct ts_contact *contact, uint32_t segments, ts_error *error);
    ts_status (*end)(struct ts_contact *contact, bool is_complete, ts_error *error);
} ts_contact_phases;

/* What joints add to an interval. */
typedef struct ts_joint_phase {
    struct ts_joints *joints; /* or NULL */
    ts_status (*begin)(struct ts_joints *joints, ts_error *error);
    /* After the step of a launch. With a `count` of 0 it follows the pass of contact that ends that period. */
    ts_status (*take)(struct ts_joints *joints, ts_launch launch, ts_error *error);
    ts_status (*end)(struct ts_joints *joints, ts_error *error);
    /* The kernel of `resident` that has this phase inside it, with the joints' arguments from `first` on. */
    ts_status (*make_steps)(struct ts_joints *joints, const char *options, cl_uint first, struct ts_step_kernel *step,
                            ts_error *error);
    size_t local_bytes; /* if that kernel keeps their working memory there; else 0 */
} ts_joint_phase;

typedef struct ts_engine {
    ts_store *store;
    ts_sim_def def;
    uint32_t preferred_multiple;    /* of work-items */
    bool has_stalled;               /* work-groups failed to wait for each other */
    ts_error reason;                /* why no faster path was taken, or empty */
    const struct ts_engine *tested; /* in a self-test, the engine whose programs this one runs; or NULL */

    /* The rest is made anew for each path. */
    ts_path path;
    ts_cut cut;
    size_t tile_bytes; /* of local memory, for the largest patch */
    bool has_shelf;    /* which then holds its vertices too: kernels/step/shelf.h */
    ts_contact_phases phases;
    ts_joint_phase joint_phase;
    char *step_options;   /* of the step's own program */
    uint32_t group_limit; /* of the step's kernel, if that is less than the path's group; or 0 */
    bool failed_self_test;
    ts_step_kernel step_kernels[TS_MOST_STEP_KERNELS];
    size_t step_kernel_count;
    cl_kernel copy_snapshot, fit_rigid_motion, apply_damping, measure;
    size_t damping_group, measure_group;
    uint32_t serial, next_tag;
    uint64_t steps_taken; /* those that were redone too */
    double build_seconds;
    double seconds_per_step; /* of wall time; it only sizes launches */
} ts_engine;

/* lay_out.c. Gives TS_BAD_INPUT when the path cannot take these bodies on this device. */
ts_status ts_engine_lay_out(ts_engine *engine, ts_path path, ts_error *error);
/* All that do not depend on the path. */
uint32_t ts_engine_features(const ts_engine *engine);
bool ts_engine_has_contact(const ts_engine *engine);
bool ts_engine_has_joints(const ts_engine *engine);

/* sizes.c */
/* Whether one work-item walks a whole patch. */
bool ts_takes_cpu_shape(const ts_engine *engine);
/* Whether the bodies would be cut into patches that trade halos, but for the age of the driver. */
bool ts_wants_newer_driver(const ts_engine *engine);
/* Whether `resident` may be faster than `fused`, and whether contact may run inside it. Each gives TS_BAD_INPUT and the
 * reason if not. That is empty where nothing is lost. */
ts_status ts_may_be_resident(const ts_engine *engine, ts_error *error);
ts_status ts_may_join_contact(const ts_engine *engine, ts_error *error);
/* `fused` or `resident`, with all of `kind` but its shape and sizes. It is sized by rule and then trimmed. Gives
 * TS_BAD_INPUT when it plainly cannot take the bodies. */
ts_status ts_path_propose(const ts_engine *engine, ts_path kind, ts_trim trim, ts_path *path, ts_error *error);
ts_patch_limits ts_path_limits(const ts_engine *engine, const ts_path *path, uint32_t features);
/* Whether a patch begins on its forces while its halo is on the way. */
bool ts_overlaps_halo(const ts_engine *engine, const ts_path *path);
/* Of local memory, where a patch in its GPU shape leaves its halo's forces and keeps its tally. */
size_t ts_spare_sum_bytes(uint32_t features);
ts_path ts_gather_path(const ts_engine *engine);
/* Whether work-groups can wait for each other. */
bool ts_can_join_groups(const ts_engine *engine);

/* kernels.c */
/* Gives TS_BAD_INPUT, and sets `group_limit`, if the step's kernel cannot run in the path's work-groups. */
ts_status ts_engine_make_kernels(ts_engine *engine, ts_error *error);
/* Whether each work-item of `resident` keeps a vertex in its registers. */
bool ts_keeps_vertices_in_registers(const ts_engine *engine);
/* DAMPING_PARAMETERS of kernels/step/damping.h, from argument `first` on. */
ts_status ts_bind_damping(const ts_store *store, cl_kernel kernel, cl_uint first, ts_error *error);
/* Of local memory, for a kernel that keeps a patch there. */
size_t ts_step_local_bytes(const ts_engine *engine);
/* Whether the engine has a program for this precision. */
bool ts_has_world_in(const ts_store *store, bool double_precision);
/* A GPU gets a program for these features. On a CPU compiling costs more than that saves, and all programs must treat
 * tiny numbers alike. */
ts_status ts_add_device_options(const ts_device *device, uint32_t features, ts_pool *pool, char **options,
                                ts_error *error);
/* For a program that takes steps. NVIDIA heeds it only in a kernel that does not state the size of its work-groups. */
ts_status ts_limit_registers(const ts_engine *engine, ts_pool *pool, char **options, ts_error *error);
/* For a program whose work-groups wait for each other. */
const char *ts_wait_options(const ts_device *device);
/* For a program that takes steps: how its work-items share out the records. See kernels/step/shares.h. */
const char *ts_share_options(const ts_engine *engine);

/* levels.c. For a world's next interval, from `start` to `end` in seconds. */
void ts_levels_update(ts_store *store, const ts_world *world, double start, double end);

/* launch.c. Each sends the world records first. */
ts_status ts_launch_interval(ts_engine *engine, ts_error *error);
ts_status ts_launch_restore(ts_engine *engine, ts_error *error);
/* Queues one launch of step kernel `index`. */
ts_status ts_launch_kernel(ts_engine *engine, size_t index, ts_launch launch, ts_error *error);
/* Queues the phase of the joints, if there are any. */
ts_status ts_launch_joints(const ts_engine *engine, ts_launch launch, ts_error *error);
/* Queues the steps of one period of every world. */
ts_status ts_launch_period(ts_engine *engine, uint32_t segment, uint32_t period, ts_error *error);

#endif
