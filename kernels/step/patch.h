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

/* One work-item's share of a patch's records. Each table starts at the warp where the one before ended, so that a
 * small patch has all its tables in flight at once. `resident` keeps the first record of each in registers. */
typedef struct {
    uint first[TS_TABLES];
    Record record[TS_TABLES];
} Share;

/* With many tables the first records take more registers than AMD's GPUs have, so none is loaded before its use. */
INLINE bool keeps_first_records(uint features) {
#if defined ON_GPU && !defined ON_NVIDIA && !defined ONE_RECORD_EACH
    return IS_RESIDENT && popcount(features & ((TS_HAS_KIND << TS_TABLES) - 1)) <= 4;
#else
    return IS_RESIDENT;
#endif
}

INLINE bool is_for_teams(uint table) {
    return TEAM > 1 && ts_is_list(table);
}

/* A team beyond the last list repeats that one's work. */
INLINE uint list_of_team(uint item, uint count) {
    return min(item / TS_CHUNK * LISTS_PER_WARP + team_in_warp(item), count - 1);
}

/* Gives the work-item's first record of the next table. */
INLINE uint load_first_record(uint features, uint table, const ts_patch *patch, global const uint *restrict springs,
                              uint first, Share *share) {
    if (!in_patches(features, table))
        return first;
    share->first[table] = first;
    const uint count = patch->spring_count[table], per_warp = is_for_teams(table) ? LISTS_PER_WARP : TS_CHUNK;
    const uint items = (count + per_warp - 1) / per_warp * TS_CHUNK;
    if (keeps_first_records(features) && first < (is_for_teams(table) ? items : count))
        load_record(
            table, record_at(features, table, patch, springs, is_for_teams(table) ? list_of_team(first, count) : first),
            &share->record[table]);
    return (first + GROUP - items % GROUP) % GROUP;
}

/* The heaviest first. The tables are spelled out, since not every compiler unrolls a loop over them. */
#define EACH_TABLE(ROW) TS_LIST_TERMS(ROW) TS_FUSED_TERMS(ROW) TS_ELASTIC_TERMS(ROW) TS_DRIVEN_TERMS(ROW)

INLINE void load_share(uint features, const ts_patch *patch, global const uint *restrict springs, uint item,
                       Share *share) {
    uint first = item;
#define LOAD_FIRST(table, name, corners, sum, is_balanced, columns)                                                    \
    first = load_first_record(features, table, patch, springs, first, share);
    EACH_TABLE(LOAD_FIRST)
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

/* Whole warps take part, since teams trade sums. Lanes that repeat another's work hand out no forces. */
INLINE int sum_lists_in_teams(const Material *material, uint table, const ts_patch *patch,
                              global const uint *restrict springs, const Share *share, Tile tile) {
    const uint count = patch->spring_count[table], lane = share->first[table] % TS_CHUNK;
    Record record = share->record[table];
    int over = 0;
    ROLLED for (uint item = share->first[table]; item / TS_CHUNK * LISTS_PER_WARP < count; item += GROUP) {
        const bool repeats = lane >= TEAM * LISTS_PER_WARP || item / TS_CHUNK * LISTS_PER_WARP + lane / TEAM >= count;
        const Corners corners = {material->features, repeats ? 0 : patch->owned, spare_place(patch->owned), tile};
        if (item >= GROUP || !keeps_first_records(material->features))
            load_record(table, record_at(material->features, table, patch, springs, list_of_team(item, count)),
                        &record);
        over |= list_forces(material, table, &record, springs + patch->first_word[table], &corners);
    }
    return over;
}

/* The result is negative if a record was over its limit. */
INLINE int sum_table(const Material *material, uint table, const ts_patch *patch, global const uint *restrict springs,
                     const Share *share, Tile tile) {
    const uint features = material->features;
    if (!in_patches(features, table))
        return 0;
    if (is_for_teams(table))
        return sum_lists_in_teams(material, table, patch, springs, share, tile);
    int left = patch->spring_count[table] - share->first[table], over = 0;
    Record next = share->record[table];
#ifdef ONE_RECORD_EACH /* so the compiler can decode it once for all steps */
    if (left > 0)
        over = sum_spring(material, table, &next, springs + patch->first_word[table], patch->owned, tile);
#else
    global const uint *ahead = record_at(features, table, patch, springs, share->first[table]);
    const bool loads_ahead = !IS_RESIDENT || keeps_first_records(features);
    if (!IS_RESIDENT && left > 0)
        load_record(table, ahead, &next);
    ROLLED for (; left > 0; left -= GROUP) {
        if (!loads_ahead)
            load_record(table, ahead, &next);
        const Record record = next;
        ahead += GROUP * ts_columns(features, table);
        if (loads_ahead && left > (int)GROUP)
            load_record(table, ahead, &next);
        over |= sum_spring(material, table, &record, springs + patch->first_word[table], patch->owned, tile);
    }
#endif
    return over;
}

/* The phase that adds every term's forces to the sums. `start` is the step's. Returns whether one was over its limit.
 */
INLINE bool sum_springs(Material material, float start, const ts_patch *patch, global const uint *restrict springs,
                        const Share *share, Tile tile) {
    int over = 0;
    material.share = start;
#define SUM_TABLE(table, name, corners, sum, is_balanced, columns)                                                     \
    over |= sum_table(&material, table, patch, springs, share, tile);
    EACH_TABLE(SUM_TABLE)
    return over < 0;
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
