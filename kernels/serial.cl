/* `fused` and `resident` in their CPU shape: one work-item walks a whole patch, LANES springs at a time, with plain
 * sums in place of atomics. A launch can take many steps when no patch has a halo. */
#include "forces.h"
#include "integrate.h"

/* Four vectors hold the xyzw of LANES vertices, either vertex after vertex or component after component. */
#if LANES == 16
#define ROWS(table, at, n) (bits)(table[at[4 * n]], table[at[4 * n + 1]], table[at[4 * n + 2]], table[at[4 * n + 3]])
#define ZIP_LOW(a, b)                                                                                                  \
    (bits)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7)
#define ZIP_HIGH(a, b)                                                                                                 \
    (bits)(a.s8, b.s8, a.s9, b.s9, a.sa, b.sa, a.sb, b.sb, a.sc, b.sc, a.sd, b.sd, a.se, b.se, a.sf, b.sf)
#else
#define ROWS(table, at, n) (bits)(table[at[2 * n]], table[at[2 * n + 1]])
#define ZIP_LOW(a, b) (bits)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3)
#define ZIP_HIGH(a, b) (bits)(a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7)
#endif

typedef union {
    bits all;
    uint lane[LANES];
} Places;

INLINE bits_vec fetch(local const uint4 *table, const uint *at, bits *w) {
    bits a = ROWS(table, at, 0), b = ROWS(table, at, 1), c = ROWS(table, at, 2), d = ROWS(table, at, 3);
    bits xz_low = (bits)(a.even, b.even), yw_low = (bits)(a.odd, b.odd);
    bits xz_high = (bits)(c.even, d.even), yw_high = (bits)(c.odd, d.odd);
    *w = (bits)(yw_low.odd, yw_high.odd);
    return (bits_vec){(bits)(xz_low.even, xz_high.even), (bits)(yw_low.even, yw_high.even),
                      (bits)(xz_low.odd, xz_high.odd)};
}

INLINE void deposit(local uint4 *sums, const uint *at, bits_vec force) {
    bits xz_low = ZIP_LOW(force.x, force.z), xz_high = ZIP_HIGH(force.x, force.z);
    bits yy_low = ZIP_LOW(force.y, force.y), yy_high = ZIP_HIGH(force.y, force.y);
    union {
        bits all[4];
        uint4 lane[LANES];
    } rows = {
        {ZIP_LOW(xz_low, yy_low), ZIP_HIGH(xz_low, yy_low), ZIP_LOW(xz_high, yy_high), ZIP_HIGH(xz_high, yy_high)}};
    UNROLLED for (uint lane = 0; lane < LANES; lane++) sums[at[lane]] += rows.lane[lane];
}

/* The springs that pad the last chunk have all their corners at one place, and so no force. */
INLINE whole sum_kind(const Material *material, uint kind, const ts_patch *patch, global const uint *restrict springs,
                      local const uint4 *words, local const uint4 *velocities, local uint4 *sums) {
    whole over = 0;
    for (uint index = 0; index < patch->spring_count[kind]; index += LANES) {
        Spring spring;
        bits corner[4], scale;
        Places places[4];
        bits_vec force[4];
        read_spring(material, kind, springs + ts_spring_word(material->features, kind, patch->first_word[kind], index),
                    &spring, corner);
        UNROLLED for (uint i = 0; i < 4; i++) {
            if (i >= ts_corner_count(kind))
                continue;
            places[i].all = corner[i];
            spring.word[i] = fetch(words, places[i].lane, &scale);
            spring.scale[i] = as_whole(scale);
            if (kind == TS_EDGES && material->features & TS_HAS_VISCOSITY) {
                bits_vec velocity = fetch(velocities, places[i].lane, &scale);
                spring.velocity[i] = (vec){as_real(velocity.x), as_real(velocity.y), as_real(velocity.z)};
            }
        }
        over |= spring_forces(material, kind, &spring, force);
        UNROLLED for (uint i = 0; i < 4; i++) {
            if (i < ts_corner_count(kind))
                deposit(sums, places[i].lane, force[i]);
        }
    }
    return over;
}

kernel void serial_steps(BUFFER_PARAMETERS, ts_launch launch, local uint4 *words, local uint4 *velocities,
                         local uint4 *sums) {
    ts_patch patch = patches[get_group_id(0)];
    const View view = VIEW(patch.world, patch.body);
    const Span span = span_of(worlds, results, patch.world, launch);
    const Material material = material_of(view.features & ~TS_HAS_WIDE_CORNERS, view.world, view.body);
    for (uint taken = 0; taken < span.count; taken++) {
        const uint side = side_before(view.world, span.first + taken);
        for (uint place = 0; place < patch.owned + patch.halo_count; place++) {
            uint index = vertex_in(&patch, halos, place);
            words[place] = *in_plane(&view, TS_PLANE_WORD + side, index);
            if (view.features & TS_HAS_VISCOSITY)
                velocities[place] = *in_plane(&view, TS_PLANE_VELOCITY + side, index);
            sums[place] = 0;
        }
        whole over = sum_kind(&material, TS_EDGES, &patch, springs, words, velocities, sums);
        over |= sum_kind(&material, TS_TRIANGLES, &patch, springs, words, velocities, sums);
        over |= sum_kind(&material, TS_TETS, &patch, springs, words, velocities, sums);
        over |= sum_kind(&material, TS_HINGES, &patch, springs, words, velocities, sums);
        if (any(over)) {
            halt(results, patch.world, launch, TS_HALT_OVERFLOW);
            return;
        }
        const Step step = step_of(view.world, span.first + taken);
        for (uint place = 0; place < patch.owned; place++) {
            uint index = patch.first_vertex + place;
            Vertex vertex;
            load_vertex(&view, side, index, &vertex);
            advance_vertex(&view, &step, index, sums[place].xyz, &vertex);
            store_vertex(&view, side ^ 1, index, &vertex);
        }
    }
}
