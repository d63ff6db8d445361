/* From a spring's corners to integer forces on them.
 *
 * Integer sums do not depend on their order, which gives the same bits on every run, path and patch size. Each vertex
 * sums at its own power-of-two scale. A spring rounds once, at the coarsest scale of its corners, and its last corner
 * takes minus the sum of the others, so no momentum is made. It also checks its own forces against its own limit; the
 * limits at a vertex add up to less than 2^31, so no sum can wrap unnoticed. model/force_scale.c chooses both. */
#include "springs.h"

typedef struct {
    bits_vec word[4];
    whole scale[4];  /* biased exponents, as in a float */
    vec velocity[2]; /* of an edge's ends, where there are dashpots */
    real constants[3];
    bits head; /* its top 8 bits are the greatest exponent that a scaled force may have */
} Spring;

typedef struct {
    uint features;
    float word_length;
    int headroom;
    float moduli[2][2];
} Material;

INLINE Material material_of(uint features, global const ts_world_record *world, global const ts_body_record *body) {
    return (Material){features,
                      body->word_length,
                      world->headroom,
                      {{body->moduli[0][0], body->moduli[0][1]}, {body->moduli[1][0], body->moduli[1][1]}}};
}

#ifdef LANES
#define read_column(record, column) (((global const bits *)(record))[(column) * (TS_CHUNK / LANES)])
#else
#define read_column(record, column) ((record)[(column)*TS_CHUNK])
#endif

/* A spring as its table has it. Loading is apart from decoding so that it can be done ahead. */
typedef struct {
    bits column[8];
} Record;

INLINE void load_record(uint features, uint kind, global const uint *restrict first_word, Record *record) {
    UNROLLED for (uint i = 0; i < 8; i++) {
        if (i < ts_columns(features, kind))
            record->column[i] = read_column(first_word, i);
    }
}

INLINE bits corner_in(uint features, const Record *record, uint corner) {
    if (features & TS_HAS_WIDE_CORNERS)
        return record->column[1 + corner];
    return record->column[corner / 2] >> (corner % 2 * TS_CORNER_BITS) & (TS_MOST_PATCH_VERTICES - 1);
}

/* Fills in all of a spring that is not its corners' state, and says where that is. */
INLINE void decode_spring(const Material *material, uint kind, const Record *record, Spring *spring, bits *corner) {
    const uint features = material->features;
    const bool has_moduli = kind == TS_TRIANGLES || kind == TS_TETS;
    spring->head = record->column[0];
    UNROLLED for (uint i = 0; i < 4; i++) {
        if (i < ts_corner_count(kind))
            corner[i] = corner_in(features, record, i);
    }
    UNROLLED for (uint i = 0; i < 3; i++) {
        if (i < ts_constant_columns(features, kind))
            spring->constants[i] = as_real(record->column[ts_corner_columns(features, kind) + i]);
        else
            spring->constants[i] = i > 0 && has_moduli ? material->moduli[kind == TS_TETS][i > 1] : 0;
    }
}

INLINE void read_spring(const Material *material, uint kind, global const uint *first_word, Spring *spring,
                        bits *corner) {
    Record record;
    load_record(material->features, kind, first_word, &record);
    decode_spring(material, kind, &record, spring, corner);
}

INLINE vec between(bits_vec from, bits_vec to, float word_length) {
    vec words = {to_real(as_whole(to.x - from.x)), to_real(as_whole(to.y - from.y)), to_real(as_whole(to.z - from.z))};
    return times(words, word_length);
}

/* Gives the force on each corner at that corner's scale. Returns non-zero in the lanes that are over their limit. */
INLINE whole spring_forces(const Material *material, uint kind, const Spring *spring, bits_vec *on_corner) {
    const uint last = ts_corner_count(kind) - 1;
    vec arm[3], force[3];
    whole coarsest = spring->scale[last];
    UNROLLED for (uint i = 0; i < 3; i++) {
        if (i >= last)
            continue;
        arm[i] = between(spring->word[last], spring->word[i], material->word_length);
        coarsest = min(coarsest, spring->scale[i]);
    }
    real gain = as_real((coarsest - material->headroom) << 23);
    if (kind == TS_EDGES)
        edge_spring(material->features, arm, minus(spring->velocity[0], spring->velocity[1]), spring->constants, gain,
                    force);
    else if (kind == TS_TRIANGLES)
        triangle_spring(arm, spring->constants, gain, force);
    else if (kind == TS_TETS)
        tet_spring(arm, spring->constants, gain, force);
    else
        hinge_spring(arm, spring->constants, gain, force);

    vec size = {fabs(force[0].x), fabs(force[0].y), fabs(force[0].z)};
    on_corner[last] = (bits_vec){0, 0, 0};
    UNROLLED for (uint i = 0; i < 3; i++) {
        if (i >= last)
            continue;
        if (i > 0)
            size = (vec){size.x + fabs(force[i].x), size.y + fabs(force[i].y), size.z + fabs(force[i].z)};
        on_corner[i] = (bits_vec){as_bits(to_nearest(force[i].x)), as_bits(to_nearest(force[i].y)),
                                  as_bits(to_nearest(force[i].z))};
        on_corner[last].x -= on_corner[i].x;
        on_corner[last].y -= on_corner[i].y;
        on_corner[last].z -= on_corner[i].z;
    }
    UNROLLED for (uint i = 0; i < 4; i++) {
        if (i > last)
            continue;
        bits shift = as_bits(spring->scale[i] - coarsest);
        on_corner[i] = (bits_vec){on_corner[i].x << shift, on_corner[i].y << shift, on_corner[i].z << shift};
    }
    /* Compared as integers, so that a NaN is over the limit too. */
    bits largest = max(as_bits(size.x), max(as_bits(size.y), as_bits(size.z)));
    return largest << 1 > (spring->head | 0xffffff);
}

#ifndef LANES
INLINE void set_corner(Spring *spring, uint corner, uint4 word) {
    spring->word[corner] = (bits_vec){word.x, word.y, word.z};
    spring->scale[corner] = word.w;
}

INLINE void set_corner_velocity(Spring *spring, uint corner, float4 velocity) {
    spring->velocity[corner] = (vec){velocity.x, velocity.y, velocity.z};
}
#endif
