/* A patch in a work-group's local memory: what `fused` and `resident` share in their GPU shape. */
#include "forces.h"
#include "integrate.h"

typedef struct {
    local uint4 *words;       /* owned vertices, then the halo */
    local float4 *velocities; /* the same, where there are dashpots */
    local uint *sums;         /* xyz for each owned vertex */
} Tile;

#define TILE_PARAMETERS local uint4 *tile_words, local float4 *tile_velocities, local uint *tile_sums
#define TILE                                                                                                           \
    { tile_words, tile_velocities, tile_sums }

INLINE void load_tile(const View *view, const ts_patch *patch, global const uint *restrict halos, uint side,
                      Tile tile) {
    for (uint place = get_local_id(0); place < patch->owned + patch->halo_count; place += get_local_size(0)) {
        uint index = vertex_in(patch, halos, place);
        tile.words[place] = *in_plane(view, TS_PLANE_WORD + side, index);
        if (view->features & TS_HAS_VISCOSITY)
            tile.velocities[place] = as_float4(*in_plane(view, TS_PLANE_VELOCITY + side, index));
    }
    for (uint i = get_local_id(0); i < 3 * patch->owned; i += get_local_size(0))
        tile.sums[i] = 0;
}

INLINE int sum_kind(const Material *material, uint kind, const ts_patch *patch, global const uint *restrict springs,
                    Tile tile) {
    int over = 0;
    if (!(material->features & TS_HAS_KIND << kind))
        return over;
    for (uint index = get_local_id(0); index < patch->spring_count[kind]; index += get_local_size(0)) {
        Spring spring;
        uint place[4];
        bits_vec force[4];
        read_spring(material, kind, springs + ts_spring_word(material->features, kind, patch->first_word[kind], index),
                    &spring, place);
        UNROLLED for (uint i = 0; i < 4; i++) {
            if (i >= ts_corner_count(kind))
                continue;
            set_corner(&spring, i, tile.words[place[i]]);
            if (kind == TS_EDGES && material->features & TS_HAS_VISCOSITY)
                set_corner_velocity(&spring, i, tile.velocities[place[i]]);
        }
        over |= spring_forces(material, kind, &spring, force);
        UNROLLED for (uint i = 0; i < 4; i++) {
            if (i >= ts_corner_count(kind) || place[i] >= patch->owned)
                continue;
            atomic_add(tile.sums + 3 * place[i], force[i].x);
            atomic_add(tile.sums + 3 * place[i] + 1, force[i].y);
            atomic_add(tile.sums + 3 * place[i] + 2, force[i].z);
        }
    }
    return over;
}

/* Adds every spring's forces to the sums. Returns whether one was over its limit. */
INLINE int sum_springs(const Material *material, const ts_patch *patch, global const uint *restrict springs,
                       Tile tile) {
    int over = sum_kind(material, TS_EDGES, patch, springs, tile);
    over |= sum_kind(material, TS_TRIANGLES, patch, springs, tile);
    over |= sum_kind(material, TS_TETS, patch, springs, tile);
    return over | sum_kind(material, TS_HINGES, patch, springs, tile);
}
