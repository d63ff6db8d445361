/* Where `resident` keeps a patch's vertices between steps, when they are too many for registers: in local memory,
 * behind the tile. That spares each step 80 bytes a vertex of trips to the L2 cache. */
#include "kernels/step/patch.h"

/* The cells that the tile lacks, of each owned vertex. */
typedef struct {
    local uint4 *ends;
    local float4 *remainders, *velocities; /* where there are dashpots, the velocities are the tile's */
} Shelf;

INLINE Shelf shelf_of(uint features, const ts_patch *patch, Tile tile) {
    const uint words = ts_channels_before(features, TS_CHANNELS) * tile.channel_words + sizeof(Tally) / sizeof(uint);
    local float4 *cells = (local float4 *)tile.sums + (words + 3) / 4;
    return (Shelf){(local uint4 *)cells, cells + patch->owned,
                   features & TS_HAS_VISCOSITY ? tile.velocities : cells + 2 * patch->owned};
}

INLINE void fill_shelf(const View *view, uint side, uint index, uint place, Shelf shelf) {
    const uint4 ends = *in_array(view, TS_ARRAY_ENDS, 0, index),
                remainder = *in_array(view, TS_ARRAY_REMAINDER, 0, index);
    if (!(view->features & TS_HAS_VISCOSITY))
        shelf.velocities[place] = as_float4(*in_array(view, TS_ARRAY_VELOCITY, side, index));
    shelf.ends[place] = ends;
    shelf.remainders[place] = as_float4(remainder);
}

INLINE void empty_shelf(const View *view, uint side, uint index, uint place, Tile tile, Shelf shelf) {
    *in_array(view, TS_ARRAY_WORD, side, index) = tile.words[place];
    *in_array(view, TS_ARRAY_VELOCITY, side, index) = as_uint4(shelf.velocities[place]);
    *in_array(view, TS_ARRAY_ENDS, 0, index) = shelf.ends[place];
    *in_array(view, TS_ARRAY_REMAINDER, 0, index) = as_uint4(shelf.remainders[place]);
}

INLINE void take_from_shelf(const View *view, uint index, uint place, Tile tile, Shelf shelf, Vertex *vertex) {
    unpack_vertex(view, index, tile.words[place], shelf.velocities[place], shelf.ends[place], shelf.remainders[place],
                  vertex);
}

INLINE void put_on_shelf(const View *view, uint index, uint place, Shelf shelf, const Vertex *vertex) {
    if (!(view->features & TS_HAS_VISCOSITY))
        shelf.velocities[place] = velocity_of(vertex);
    shelf.ends[place] = ends_of(vertex);
    shelf.remainders[place] = remainder_of(vertex);
    store_work_and_touches(view, index, vertex);
}
