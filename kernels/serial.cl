/* `fused` and `resident` in their CPU shape: one work-item walks a whole patch, LANES springs at a time, with plain
 * sums in place of atomics. A launch can take many steps when no patch has a halo. */
#include "forces.h"
#include "integrate.h"

/* A vector is LANES / 4 quads. Within each, interleaving single lanes and then pairs makes a 4 x 4 transpose. */
#if LANES == 16
#define EACH_QUAD(of) of(0), of(4), of(8), of(12)
#else
#define EACH_QUAD(of) of(0), of(4)
#endif
#define LOW_LANES(q) q, q + LANES, q + 1, q + 1 + LANES
#define HIGH_LANES(q) LOW_LANES(q + 2)
#define LOW_PAIRS(q) q, q + 1, q + LANES, q + 1 + LANES
#define HIGH_PAIRS(q) LOW_PAIRS(q + 2)
#ifdef __clang__
#define IN_EACH_QUAD(pick, a, b) __builtin_shufflevector(a, b, EACH_QUAD(pick))
#else
#define IN_EACH_QUAD(pick, a, b) shuffle2(a, b, (bits)(EACH_QUAD(pick)))
#endif

/* Keeps the compiler from merging one-cycle shuffles into slower ones. */
INLINE bits settled(bits value) {
#if LANES == 16 ? defined(__AVX512F__) : defined(__AVX__)
    __asm__("" : "+v"(value));
#endif
    return value;
}

INLINE void transpose(bits *rows) {
    bits low[2], high[2];
    UNROLLED for (uint i = 0; i < 2; i++) {
        bits a = settled(rows[2 * i]), b = settled(rows[2 * i + 1]);
        low[i] = settled(IN_EACH_QUAD(LOW_LANES, a, b));
        high[i] = settled(IN_EACH_QUAD(HIGH_LANES, a, b));
    }
    rows[0] = settled(IN_EACH_QUAD(LOW_PAIRS, low[0], low[1]));
    rows[1] = settled(IN_EACH_QUAD(HIGH_PAIRS, low[0], low[1]));
    rows[2] = settled(IN_EACH_QUAD(LOW_PAIRS, high[0], high[1]));
    rows[3] = settled(IN_EACH_QUAD(HIGH_PAIRS, high[0], high[1]));
}

/* The byte offset of each lane's corner. Volatile, since reading one from memory beats taking it out of a vector. */
typedef volatile union {
    bits all;
    uint lane[LANES];
} Offsets;

#define AT_LANE(index) (*(local uint4 *)((local char *)table + offsets->lane[index]))
#define AT_QUAD(q) AT_LANE(q + i)

INLINE void fetch(local const uint4 *table, const Offsets *offsets, bits *rows) {
    UNROLLED for (uint i = 0; i < 4; i++) rows[i] = (bits)(EACH_QUAD(AT_QUAD));
    transpose(rows);
}

INLINE void deposit(local uint4 *table, const Offsets *offsets, bits_vec force) {
    union {
        bits rows[4];
        uint4 quads[4][LANES / 4];
    } of = {{force.x, force.y, force.z, force.z}};
    transpose(of.rows);
    UNROLLED for (uint lane = 0; lane < LANES; lane++) AT_LANE(lane) += of.quads[lane % 4][lane / 4];
}

/* The records that pad the last chunk have all their corners at one place, and so no force. */
INLINE whole sum_table(const Material *material, uint table, const ts_patch *patch, global const uint *restrict springs,
                       local const uint4 *words, local const uint4 *velocities, local uint4 *sums) {
    whole over = 0;
    for (uint index = 0; index < patch->spring_count[table]; index += LANES) {
        Spring spring;
        bits corner[TS_MOST_CORNERS], rows[4];
        Offsets offsets[TS_MOST_CORNERS];
        bits_vec force[TS_MOST_CORNERS];
        read_spring(material, table,
                    springs + ts_spring_word(material->features, table, patch->first_word[table], index), &spring,
                    corner);
        EACH_CORNER(i, ts_corner_count(table)) offsets[i].all = corner[i] * (uint)sizeof(uint4);
        EACH_CORNER(i, ts_corner_count(table)) {
            fetch(words, &offsets[i], rows);
            spring.word[i] = (bits_vec){rows[0], rows[1], rows[2]};
            spring.scale[i] = as_whole(rows[3]);
            if (reads_velocity(material->features, table, i)) {
                fetch(velocities, &offsets[i], rows);
                spring.velocity[i] = (vec){as_real(rows[0]), as_real(rows[1]), as_real(rows[2])};
            }
        }
        over |= spring_forces(material, table, &spring, force);
        EACH_CORNER(i, ts_corner_count(table)) deposit(sums, &offsets[i], force[i]);
    }
    return over;
}

kernel void serial_steps(BUFFER_PARAMETERS, ts_launch launch, local uint4 *words) {
    ts_patch patch = patches[get_group_id(0)];
    const uint count = patch.owned + patch.halo_count;
    local uint4 *sums = words + count, *velocities = sums + count;
    const View view = VIEW(patch.world, patch.body);
    const Span span = span_of(worlds, results, patch.world, launch);
    const Material material = material_of(view.features & ~TS_HAS_WIDE_CORNERS, view.world, view.body);
    for (uint taken = 0; taken < span.count; taken++) {
        const uint side = side_before(view.world, span.first + taken);
        for (uint place = 0; place < count; place++) {
            uint index = vertex_in(&patch, halos, place);
            words[place] = *in_plane(&view, TS_PLANE_WORD + side, index);
            if (view.features & TS_HAS_VISCOSITY)
                velocities[place] = *in_plane(&view, TS_PLANE_VELOCITY + side, index);
            sums[place] = 0;
        }
        whole over = 0;
        EACH_PATCH_TABLE(table) over |= sum_table(&material, table, &patch, springs, words, velocities, sums);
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
