/* The worlds of a simulation, and the tables and state that they have on the device. */
#ifndef TS_STATE_STORE_H
#define TS_STATE_STORE_H

#include "device/device.h"
#include "state/world.h"

enum { TS_STORE_ARGUMENTS = 11 }; /* BUFFER_PARAMETERS of kernels/common/vertex.h */

typedef struct ts_store {
    ts_pool pool;
    ts_device *device;
    ts_world *worlds;
    size_t world_count;
    ts_world_body *bodies;
    size_t body_count;
    ts_notes warnings;
    uint32_t revision;   /* counts changes of material */
    uint32_t generation; /* counts builds: what refers to an earlier one's buffers or layouts is stale */

    /* The rest is made anew for each layout. */
    ts_pool table_pool;
    ts_resources resources;
    ts_layout *layouts; /* one for each topology */
    size_t layout_count;
    ts_sizes sizes;
    uint32_t patch_count, block_count, level_count, pose_count, attachment_count, result_words;
    uint32_t most_owned, most_vertices, most_records; /* in a patch; records of one table */
    uint32_t most_stars;
    size_t spring_count; /* copies included */
    struct {
        cl_mem worlds, bodies, patches, springs, halos, state, attachments, poses, levels, results;
        cl_mem snapshot, places, transfers, blocks, members, fits, halo_buffer, temp, first_entry, slots;
    } buffers;
    size_t snapshot_bytes, transfer_bytes; /* both grow: between intervals, the snapshot is the staging buffer */
    ts_transfer *transfers;                /* as the device has them */
    size_t transfer_count, transfer_capacity;
    cl_kernel copy_cells, copy_motion;
    cl_kernel *kernels; /* that take the buffers */
    size_t kernel_count, kernel_capacity;
    /* the host's copies */
    ts_world_record *world_records;
    ts_body_record *body_records;
    ts_level *levels;
    ts_kinematic_pose *poses;
    uint32_t *pose_movers;
    ts_attachment *attachments;
    size_t attachment_capacity;
    uint32_t *results;
    bool has_unmeasured; /* some world may not be measured */
    bool bodies_changed, poses_changed, attachments_changed;
} ts_store;

/* tables.c */
/* Gives the bodies empty layouts, one for each topology. */
ts_status ts_store_share_layouts(ts_store *store, ts_error *error);
/* Counts the bodies' patches and their sizes, once those are filled. */
void ts_store_count_patches(ts_store *store);
/* Joins the layouts into one set of tables on the device. */
ts_status ts_store_make_tables(ts_store *store, bool trades_halos, ts_error *error);

/* store.c */
/* Plans that share what they can with those of the worlds. So no two bodies of a store have topologies that are alike
 * and yet apart. A failure leaves no plan. */
ts_status ts_store_plan(const ts_store *store, const ts_scene *const *scenes, size_t count, ts_plan **plans,
                        ts_error *error);
/* Once the kinematic poses and attachments are numbered. */
ts_status ts_store_make_results(ts_store *store, ts_error *error);
/* Keeps the worlds. */
void ts_store_release_tables(ts_store *store);
/* A kernel that starts with BUFFER_PARAMETERS. */
ts_status ts_store_kernel(ts_store *store, const char *file, const char *options, const char *name, cl_kernel *kernel,
                          ts_error *error);
/* Gives those kernels the buffers, after one was made or replaced. */
ts_status ts_store_bind(const ts_store *store, ts_error *error);
/* Whether there is room for another: thousands of worlds would bury the reader. */
bool ts_store_takes_warning(const ts_store *store);
ts_status ts_store_warn_of_plan(ts_store *store, const ts_plan *plan, ts_error *error);
/* Gives those of the vertices that have none an attachment. Only before the results are made. */
ts_status ts_attach(ts_store *store, ts_world_body *body, const uint32_t *vertices, size_t count, ts_error *error);
/* Only queued: the host's copy must stay as it is until the interval's results are read. */
ts_status ts_send(ts_store *store, cl_mem buffer, const void *records, size_t bytes, ts_error *error);

/* arrays.c */
/* A bit for each array of kernels/common/arrays.h that has this flag. */
uint32_t ts_arrays_with(uint32_t flag);
/* The cells that a vertex has in an array, with a halo's two copies as one. */
uint32_t ts_array_width(const ts_store *store, uint32_t array);
/* Makes the arrays that have a bit in `arrays` exist, with those that always do. New ones hold zeros. */
ts_status ts_store_demand(ts_store *store, uint32_t arrays, ts_error *error);
bool ts_store_has(const ts_store *store, uint32_t array);
/* `side` counts only for an array with a halo. */
uint32_t ts_first_cell(const ts_store *store, uint32_t array, uint32_t side);
/* Replaces a buffer of `*size` bytes if it has fewer than `bytes`, and then loses its contents. */
ts_status ts_store_reserve(ts_store *store, cl_mem *buffer, size_t *size, size_t bytes, ts_error *error);

static inline bool ts_is_precise(const ts_store *store, const ts_world *world) {
    return world->plan->needs_double && store->device->has_double;
}

/* From the results that were read last. */
static inline uint32_t ts_halt_of(const ts_store *store, size_t world) {
    return store->results[2 * world] | store->results[2 * world + 1];
}

/* For a kernel whose work-items share out a loop. A CPU is faster with one that takes it all. */
static inline size_t ts_loop_group(const ts_device *device) {
    return !device->info.is_gpu                                  ? 1
           : device->info.max_work_group >= 2 * (size_t)TS_GROUP ? 2 * (size_t)TS_GROUP
                                                                 : TS_GROUP;
}

#endif
