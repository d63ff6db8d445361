/* What the files of contact share. */
#ifndef TS_COLLISION_PARTS_H
#define TS_COLLISION_PARTS_H

#include "collision/bvh.h"
#include "collision/contact.h"

/* The first after those that every kernel takes, and after those of a kernel that can extend the list of pairs. */
enum { TS_CONTACT_ARGUMENT = TS_STORE_ARGUMENTS + 8, TS_PASS_ARGUMENT = TS_CONTACT_ARGUMENT + 10 };

typedef enum ts_contact_kernel {
    TS_TAKE_PASS,
    TS_EXTEND_LIST,
    TS_FORESEE_PATHS,
    TS_PREPARE_SEARCH,
    TS_FIND_SOLE_OWNERS,
    TS_FIND_PAIRS,
    TS_END_INTERVAL,
    TS_AMEND_INTERVAL,
    TS_INSPECT_FACES,
    TS_EASE_POINTS,
    TS_CONTACT_KERNELS
} ts_contact_kernel;

/* One world's share of the tables, which ends where the next one's starts. */
typedef struct ts_contact_share {
    uint32_t first_point, first_owner;
    double longest_edge; /* of its colliders */
    uint32_t mended;     /* points, by the last inspection at a start */
    double mended_depth; /* m: the farthest of them */
    double deforming;    /* m: the most that an animation moves a collider's point in the interval */
} ts_contact_share;

/* A collider that deforms. */
typedef struct ts_deformer {
    uint32_t world, collider;
    uint32_t first_point, point_count;
    uint32_t *point_of; /* 1 + the point of each of its mesh's vertices, or 0 */
} ts_deformer;

/* The buffers that grow with the pairs that are near. */
typedef struct ts_pair_list {
    ts_resources resources;
    cl_mem pairs, slots; /* the list, and its hash table */
} ts_pair_list;

/* Those that grow with the pairs that touch, which are far fewer. */
typedef struct ts_touch_lists {
    ts_resources resources;
    cl_mem pushes;
    cl_mem saved, carried; /* anchors: those that the interval started with, and those for the next list */
    cl_mem anchor_slots;   /* a hash table */
} ts_touch_lists;

struct ts_contact {
    ts_engine *engine;
    ts_store *store;
    ts_contact_sizes counts;
    ts_contact_share *shares; /* for each world, and one more */
    ts_contact_world *worlds;
    ts_owner *owners;
    uint32_t *sources; /* of each owner, its body in the world, or the number of bodies + its collider */
    ts_point *points;
    uint32_t *places; /* of the points, by the numbers that their meshes alone give them, whatever the layout */
    ts_deformer *deformers;
    size_t deformer_count, deformer_capacity;
    struct {
        cl_mem worlds, owners, points, arrays, reach, spheres, sweeps, sole_owners, renewed, renewals, queues, counters;
    } buffers;
    ts_pair_list list;
    ts_touch_lists touches;
    ts_bvh bvh;
    cl_kernel kernels[TS_CONTACT_KERNELS];
    bool is_joined;   /* work-groups can wait for each other */
    uint32_t finders; /* the work-items of a group that searches together; or 0 if each is by itself */
    cl_kernel steps;  /* takes steps and their passes in one launch; or NULL */

    ts_contact_counters *report; /* as last read; the worlds' news and the meetings follow it */
    uint32_t saved_count;        /* anchors */
    uint32_t finds_on_bvh;       /* since it was checked, or UINT32_MAX before it is built */
    float built_spread;
    double foresight;       /* steps that a list should last */
    uint32_t planned_lists; /* for the rest of the interval, when the horizon was chosen */
    uint32_t overflows;     /* of the report's, those that the horizon has learnt from */
    uint32_t passes_on_list, passes_to_horizon;
    uint32_t passes_since_pause, patience; /* the passes after which the host looks for a pause */
    cl_float4 *found;                      /* what the last inspection at a start found, for each point */
};

/* surfaces.c. Fills in the host's tables, and gives the faces with each world's first. */
ts_status ts_contact_tabulate(ts_contact *contact, ts_pool *pool, ts_pool *scratch, ts_face **faces, uint32_t **starts,
                              ts_error *error);
/* A collider's first point at the start of the interval, from the origin of its world's first body. */
ts_vec ts_lever_of(const ts_contact *contact, const ts_owner *collider);
/* Brings the worlds and owners up to date for the intervals that were planned. */
void ts_contact_update(ts_contact *contact);

/* deform.c. Sends where the points of colliders that deform start and end the intervals that were planned. */
ts_status ts_contact_deform(ts_contact *contact, ts_error *error);

/* create.c */
ts_status ts_contact_bind(const ts_contact *contact, ts_error *error);
/* With the arguments that follow the common ones. */
ts_status ts_contact_launch(ts_contact *contact, ts_contact_kernel kernel, size_t items, const ts_argument *arguments,
                            size_t count, ts_error *error);

#define TS_CONTACT_LAUNCH(contact, kernel, items, error, ...)                                                          \
    ts_contact_launch(contact, kernel, items, (const ts_argument[]){__VA_ARGS__},                                      \
                      sizeof((const ts_argument[]){__VA_ARGS__}) / sizeof(ts_argument), error)

/* lists.c */
ts_status ts_contact_make_lists(ts_contact *contact, ts_error *error);
/* A list that grows for so many loses its pairs. */
ts_status ts_contact_hold_pairs(ts_contact *contact, uint32_t count, ts_error *error);
/* Lists that grow for so many lose all but the saved anchors. */
ts_status ts_contact_hold_touches(ts_contact *contact, uint32_t count, ts_error *error);
/* Makes more room for what found none in the last interval. */
ts_status ts_contact_relieve_crowding(ts_contact *contact, ts_error *error);

/* passes.c */
/* Of a kernel whose work-items share out the lists. */
ts_status ts_contact_launch_sharing(ts_contact *contact, ts_contact_kernel kernel, ts_error *error);
ts_status ts_contact_begin(ts_contact *contact, ts_error *error);
ts_status ts_contact_take_periods(ts_contact *contact, uint32_t segment, uint32_t first, uint32_t end, ts_error *error);
ts_status ts_contact_end(ts_contact *contact, bool is_complete, ts_error *error);
/* Queues the pass at the end of the interval, from this phase on, and all that follows it. They do nothing while a
 * pause lasts. Then reads the whole report. */
ts_status ts_contact_try_end(ts_contact *contact, uint32_t phase, ts_error *error);

/* inspect.c */
/* Looks for surfaces that cross or all but touch, in the worlds that ask for it, and then begins the list again. */
ts_status ts_contact_inspect(ts_contact *contact, ts_error *error);
/* Says what it found at a world's start. */
ts_status ts_contact_tell_of_start(ts_contact *contact, ts_world *world, ts_error *error);

/* resident.c */

/* Makes `steps` where it can run. */
ts_status ts_contact_join_steps(ts_contact *contact, ts_error *error);
ts_status ts_contact_take_interval(ts_contact *contact, uint32_t segments, ts_error *error);

/* broad_phase.c */
/* Places the points, and boxes the path that is foreseen for each, for an inspection's walks through the BVH. */
ts_status ts_contact_foresee(ts_contact *contact, ts_error *error);
/* Queues the beginning of a list, on an occasion that is a TS_LIST_. That ends a pause. */
ts_status ts_contact_begin_list(ts_contact *contact, uint32_t occasion, ts_error *error);
/* Queues the search that fills it. The pairs get the anchors of the list before, or at a start the saved ones. */
ts_status ts_contact_queue_search(ts_contact *contact, uint32_t occasion, ts_error *error);
/* Both, with a new horizon, for the pass that has paused. */
ts_status ts_contact_queue_list(ts_contact *contact, ts_pass pass, ts_error *error);
/* Once the counters have been read. If the list lacks pairs, it grows and they are found again. */
ts_status ts_contact_complete_list(ts_contact *contact, bool is_start, ts_error *error);
/* Ends the pause of a pass, by extending the list where that can be done. */
ts_status ts_contact_mend_list(ts_contact *contact, ts_pass pass, ts_error *error);
ts_status ts_contact_read_counters(ts_contact *contact, ts_error *error);

/* horizon.c */
/* For a list that begins at this pass. */
void ts_contact_choose_horizon(ts_contact *contact, ts_pass pass);
/* Learns from the list that has just ended. */
void ts_contact_review_horizon(ts_contact *contact);

static inline size_t ts_report_bytes(const ts_contact_sizes *counts) {
    return ts_report_words(*counts) * sizeof(uint32_t);
}

static inline size_t ts_array_offset(const ts_contact *contact, uint32_t array) {
    return (size_t)array * contact->counts.points * sizeof(cl_float4);
}

#endif
