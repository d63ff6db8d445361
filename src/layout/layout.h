/* A body's vertices renumbered and its springs packed into the tables that the kernels read. */
#ifndef TS_LAYOUT_LAYOUT_H
#define TS_LAYOUT_LAYOUT_H

#include "model/topology.h"

/* All bodies of one topology share it. Places, words, halo entries and slots count from its own first. */
typedef struct ts_layout {
    ts_pool pool;
    const ts_topology *topology;
    uint32_t *vertex_at;           /* the mesh's vertex at each place */
    uint32_t *place_of;            /* and back; TS_NONE for an embedded vertex */
    const ts_force_scales *scales; /* the topology's, for these tables */
    ts_patch *patches;
    size_t patch_count;
    uint32_t *words;
    size_t word_count;
    uint32_t *halos;
    size_t halo_count;
    /* `gather`: the CSR table from each place to its slots in the temp buffer */
    uint32_t *first_entry, *slots;
    size_t slot_count;
    ts_block *blocks;
    size_t block_count;
    ts_member *members;
} ts_layout;

/* blocks.c. Once the vertices have their places. */
ts_status ts_layout_blocks(ts_layout *layout, bool is_gpu, bool has_double, ts_error *error);

typedef struct ts_patch_limits {
    uint32_t owned;       /* vertices, on average */
    uint32_t one_round;   /* if the average is no more than this, then no patch is; or 0 */
    uint32_t local_bytes; /* of which each vertex and each owned one take: */
    uint32_t vertex_bytes, owned_bytes;
    uint32_t balancing;   /* rounds of cutting again, to even out the patches' work */
    bool spread_banks;    /* order springs so that a warp's corners lie in different banks of local memory */
    bool has_inner_first; /* give each patch its `inner_records` */
} ts_patch_limits;

static inline size_t ts_patch_bytes(const ts_patch_limits *limits, const ts_patch *patch) {
    return ((size_t)patch->owned + patch->halo_count) * limits->vertex_bytes +
           (size_t)patch->owned * limits->owned_bytes;
}

/* Gives TS_BAD_INPUT when one vertex has more neighbours than any patch could hold. */
ts_status ts_layout_patches(const ts_topology *topology, uint32_t features, ts_patch_limits limits, ts_layout *layout,
                            ts_error *error);

/* `order` lists all the mesh's vertices. Springs follow their lowest corner, unless they keep the file's order or are
 * shuffled too. */
ts_status ts_layout_gather(const ts_topology *topology, uint32_t features, const uint32_t *order, ts_order kind,
                           ts_layout *layout, ts_error *error);

/* Orders: each writes `count` indices, or one for each of the mesh's vertices. */
void ts_order_file(uint32_t *order, size_t count);
void ts_order_shuffled(uint32_t *order, size_t count);
/* Reverse Cuthill-McKee, over the edges. Cuthill and McKee 1969, "Reducing the bandwidth of sparse symmetric
 * matrices". */
ts_status ts_order_rcm(const ts_topology *topology, uint32_t *order, ts_error *error);

#endif
