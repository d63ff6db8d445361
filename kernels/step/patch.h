/* A patch in a work-group's local memory: what `fused` and `resident` share in their GPU shape. Each
 * defines IS_RESIDENT and HAS_HALOS. */
#include "kernels/step/integrate.h"

#ifdef PRECISE
#undef LIST_TEAMS
#elif defined LIST_TEAMS
/* A vertex inside a box has 6 or 18 neighbours. With muscles, whose kernel is short of registers, 8 is faster. */
#define BUNCH (FEATURES & TS_HAS_KIND << TS_NODAL_FIBRES ? 8 : 9)
#elif defined KEEPS_CACHE /* with passes of contact between the steps, more rows miss the L1 cache */
#define BUNCH 5
#elif defined ON_NVIDIA || !defined ON_GPU /* AMD's GPUs have too few registers */
#define BUNCH 3
#endif
#include "kernels/terms/list_forces.h"

typedef struct {
    local uint4 *words;       /* owned vertices, then the halo */
    local float4 *velocities; /* the same, where there are dashpots */
    local uint *sums;         /* of each channel: xyz for each owned vertex, and for TS_CHUNK spare places */
    uint channel_words;
} Tile;

/* NVIDIA ignores a limit on registers in a kernel that states its size. */
#if defined GROUP && !defined ON_NVIDIA
#define PATCH_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#else
#define PATCH_KERNEL kernel
#endif
#ifndef GROUP
#define GROUP (uint) get_local_size(0)
#endif

INLINE Tile tile_of(uint features, const ts_patch *patch, local uint4 *memory) {
    const uint count = patch->owned + patch->halo_count;
    return (Tile){memory, (local float4 *)(memory + count),
                  (local uint *)(memory + (features & TS_HAS_VISCOSITY ? 2 * count : count)),
                  3 * (patch->owned + TS_CHUNK)};
}

INLINE local uint *sums_in(uint features, Tile tile, uint channel) {
    return tile.sums + ts_channels_before(features, channel) * tile.channel_words;
}

/* Counts that the warps of a group share in each step. They lie behind the sums. */
typedef struct {
    uint dealt;    /* chunks of records */
    uint received; /* warps that have put their part of the halo in the tile */
} Tally;

INLINE local Tally *tally_of(uint features, Tile tile) {
    return (local Tally *)sums_in(features, tile, TS_CHANNELS);
}

#define EACH_CHANNEL(features, channel)                                                                                \
    UNROLLED for (uint channel = 0; channel < TS_CHANNELS; channel++) if (ts_has_channel(features, channel))

INLINE void read_sums(uint features, Tile tile, uint place, uint3 *sums) {
    EACH_CHANNEL(features, channel) sums[channel] = vload3(place, sums_in(features, tile, channel));
}

INLINE void clear_sums(uint features, Tile tile, uint place) {
    EACH_CHANNEL(features, channel) vstore3((uint3)0, place, sums_in(features, tile, channel));
}

INLINE void put_corner(uint features, Tile tile, uint place, uint4 word, float4 velocity) {
    tile.words[place] = word;
    if (features & TS_HAS_VISCOSITY)
        tile.velocities[place] = velocity;
}

/* For the next step. */
INLINE void put_owned(const View *view, Tile tile, uint place, const Vertex *vertex) {
    clear_sums(view->features, tile, place);
    put_corner(view->features, tile, place, word_of(view, vertex), velocity_of(vertex));
}

INLINE void load_tile(const View *view, const ts_patch *patch, global const uint *restrict halos, uint side,
                      Tile tile) {
    const uint count = patch->owned + patch->halo_count;
    /* Two at a time, so that their trips to memory overlap. */
    for (uint first = get_local_id(0); first < count; first += 2 * GROUP) {
        const uint place[2] = {first, first + GROUP < count ? first + GROUP : first};
        uint4 word[2], velocity[2];
        UNROLLED for (uint i = 0; i < 2; i++) {
            uint index = vertex_in(patch, halos, place[i]);
            word[i] = *in_array(view, TS_ARRAY_WORD, side, index);
            if (view->features & TS_HAS_VISCOSITY)
                velocity[i] = *in_array(view, TS_ARRAY_VELOCITY, side, index);
        }
        UNROLLED for (uint i = 0; i < 2; i++) {
            tile.words[place[i]] = word[i];
            if (view->features & TS_HAS_VISCOSITY)
                tile.velocities[place[i]] = as_float4(velocity[i]);
        }
    }
    ROLLED for (uint i = get_local_id(0); i < 3 * patch->owned; i += GROUP) {
        EACH_CHANNEL(view->features, channel) sums_in(view->features, tile, channel)[i] = 0;
    }
}

INLINE void add_force(local uint *sums, bits_vec force) {
    atomic_add(sums, force.x);
    atomic_add(sums + 1, force.y);
    atomic_add(sums + 2, force.z);
}

struct Corners {
    uint features;
    uint owned; /* the places that take forces */
    uint spare;
    Tile tile;
};

INLINE uint spare_place(uint owned) {
    return owned + (uint)get_local_id(0) % TS_CHUNK;
}

INLINE void read_corner(const Corners *corners, const Row *row, uint corner, Spring *spring) {
    local const uint *word = (local const uint *)(corners->tile.words + row->place);
    set_corner(spring, corner, TEAM > 1 ? (uint4)(word[own_axis()], 0, 0, word[3]) : corners->tile.words[row->place]);
}

/* `resident` waits on latency, so it adds a halo's forces to a spare place rather than branch. */
INLINE void add_to_corner(const Corners *corners, uint table, const List *list, const Row *row, bits_vec force,
                          bits_vec fine) {
    if (!IS_RESIDENT && row->place >= corners->owned)
        return;
    const uint first = 3 * ((!HAS_HALOS && TEAM == 1) || row->place < corners->owned ? row->place : corners->spare);
    local uint *sums = sums_in(corners->features, corners->tile, ts_channel_of(table)) + first;
    if (TEAM > 1)
        atomic_add(sums + own_axis(), force.x);
    else
        add_force(sums, force);
    if (has_fine_part(table))
        add_force(sums_in(corners->features, corners->tile, TS_FINE) + first, fine);
}

INLINE int sum_spring(const Material *material, uint table, const Record *record, global const uint *first_word,
                      uint owned, Tile tile) {
    const Corners corners = {material->features, owned, spare_place(owned), tile};
    if (ts_is_list(table))
        return list_forces(material, table, record, first_word, &corners);
    Spring spring;
    uint place[TS_MOST_CORNERS];
    bits_vec force[TS_MOST_CORNERS], fine[TS_MOST_CORNERS];
    decode_spring(material, table, record, &spring, place);
    EACH_CORNER(i, ts_corner_count(table)) set_corner(&spring, i, tile.words[place[i]]);
    EACH_CORNER_IF(i, reads_velocity(material->features, table, i))
    set_corner_velocity(&spring, i, tile.velocities[place[i]]);
    int over = spring_forces(material, table, &spring, force, fine);
    EACH_CORNER_IF(i, i < ts_corner_count(table) && (IS_RESIDENT || place[i] < owned)) {
        const uint first = 3 * (IS_RESIDENT && HAS_HALOS ? min(place[i], corners.spare) : place[i]);
        add_force(sums_in(material->features, tile, ts_channel_of(table)) + first, force[i]);
        if (has_fine_part(table))
            add_force(sums_in(material->features, tile, TS_FINE) + first, fine[i]);
    }
    return over;
}

INLINE void advance_owned(const View *view, const Step *step, uint place, Tile tile, Vertex *vertex) {
    uint3 sums[TS_CHANNELS];
    read_sums(view->features, tile, place, sums);
    advance_vertex(view, step, sums, vertex);
}

/* An owned vertex, of which the tile has the part that springs read. */
INLINE void load_owned(const View *view, uint side, uint index, uint place, Tile tile, Vertex *vertex) {
    float4 velocity = view->features & TS_HAS_VISCOSITY ? tile.velocities[place]
                                                        : as_float4(*in_array(view, TS_ARRAY_VELOCITY, side, index));
    complete_vertex(view, index, tile.words[place], velocity, vertex);
}
