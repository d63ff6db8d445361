/* Which work-item takes which of a patch's records. Sums are integers, so that changes no result.
 *
 * Each has a fixed share, unless DEALS_CHUNKS is set. With OVERLAPS_HALO no barrier waits for the halo: the patch's
 * first records do not touch it, and are taken while it is on its way. Both are for NVIDIA's GPUs. */
#include "kernels/step/patch.h"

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

INLINE void load_share(uint features, const ts_patch *patch, global const uint *restrict springs, uint item,
                       Share *share) {
    uint first = item;
#define LOAD_FIRST(table, name, corners, sum, is_balanced, columns)                                                    \
    first = load_first_record(features, table, patch, springs, first, share);
    TS_HEAVIEST_FIRST(LOAD_FIRST)
}

/* Comes before the barrier that begins a step's forces. */
INLINE void clear_tally(uint features, Tile tile) {
#if defined DEALS_CHUNKS || defined OVERLAPS_HALO
    if (get_local_id(0) == 0)
        *tally_of(features, tile) = (Tally){0, 0};
#endif
}

#if defined DEALS_CHUNKS || defined OVERLAPS_HALO
/* Waits for the rest of the warp. */
INLINE bool leads_warp(void) {
    asm volatile("bar.warp.sync -1;" ::: "memory");
    return get_local_id(0) % TS_CHUNK == 0;
}
#endif

#ifdef OVERLAPS_HALO
/* The last warps of a group receive the halo. */
INLINE uint receiving_warps(const ts_patch *patch) {
    return (min(patch->halo_count, (uint)GROUP) + TS_CHUNK - 1) / TS_CHUNK;
}

/* Each warp calls it once its part of the halo, if any, is in the tile. */
INLINE void report_halo(uint features, const ts_patch *patch, Tile tile) {
    if ((GROUP - 1 - get_local_id(0)) / TS_CHUNK >= receiving_warps(patch) || !leads_warp())
        return;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&tally_of(features, tile)->received);
}
#endif

/* Comes before each record. */
INLINE void await_halo(uint features, uint table, uint record, const ts_patch *patch, Tile tile, bool *has_halo) {
#ifdef OVERLAPS_HALO
    if (*has_halo || (table == ts_heaviest_table(features) && record < patch->inner_records))
        return;
    while (*(volatile local uint *)&tally_of(features, tile)->received < receiving_warps(patch))
        ;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    *has_halo = true;
#endif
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
                     const Share *share, Tile tile, bool *has_halo) {
    const uint features = material->features;
    if (!in_patches(features, table))
        return 0;
    if (is_for_teams(table)) {
        await_halo(features, table, 0, patch, tile, has_halo);
        return sum_lists_in_teams(material, table, patch, springs, share, tile);
    }
    int left = patch->spring_count[table] - share->first[table], over = 0;
    Record next = share->record[table];
#ifdef ONE_RECORD_EACH /* so the compiler can decode it once for all steps */
    if (left > 0) {
        await_halo(features, table, share->first[table], patch, tile, has_halo);
        over = sum_spring(material, table, &next, springs + patch->first_word[table], patch->owned, tile);
    }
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
        await_halo(features, table, patch->spring_count[table] - left, patch, tile, has_halo);
        over |= sum_spring(material, table, &record, springs + patch->first_word[table], patch->owned, tile);
    }
#endif
    return over;
}

#ifdef DEALS_CHUNKS
/* Lists differ in length, and one takes as long as several other records, so fixed shares leave most warps waiting for
 * a few. Here each warp takes the next chunk when it is done with its last. Their numbers run through all tables. */
typedef struct {
    uint chunk; /* the warp's */
    uint first; /* the table's */
} Hand;

INLINE uint next_chunk(uint features, Tile tile) {
    uint dealt = leads_warp() ? atomic_inc(&tally_of(features, tile)->dealt) : 0;
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(dealt));
    return GROUP / TS_CHUNK + dealt;
}

INLINE int sum_dealt_table(const Material *material, uint table, const ts_patch *patch,
                           global const uint *restrict springs, Hand *hand, Tile tile, bool *has_halo) {
    const uint features = material->features;
    if (!in_patches(features, table))
        return 0;
    const uint count = patch->spring_count[table], end = hand->first + (count + TS_CHUNK - 1) / TS_CHUNK;
    int over = 0;
    ROLLED for (; hand->chunk < end; hand->chunk = next_chunk(features, tile)) {
        const uint index = (hand->chunk - hand->first) * TS_CHUNK + get_local_id(0) % TS_CHUNK;
        if (index >= count)
            continue;
        Record record;
        load_record(table, record_at(features, table, patch, springs, index), &record);
        await_halo(features, table, index, patch, tile, has_halo);
        over |= sum_spring(material, table, &record, springs + patch->first_word[table], patch->owned, tile);
    }
    hand->first = end;
    return over;
}
#endif

/* The phase that adds every term's forces to the sums. `start` is the step's. Returns whether one was over its limit.
 */
INLINE bool sum_springs(Material material, float start, const ts_patch *patch, global const uint *restrict springs,
                        const Share *share, Tile tile) {
    int over = 0;
    material.share = start;
    bool has_halo = false;
#ifdef DEALS_CHUNKS
    Hand hand = {get_local_id(0) / TS_CHUNK, 0};
#define SUM_TABLE(table, name, corners, sum, is_balanced, columns)                                                     \
    over |= sum_dealt_table(&material, table, patch, springs, &hand, tile, &has_halo);
#else
#define SUM_TABLE(table, name, corners, sum, is_balanced, columns)                                                     \
    over |= sum_table(&material, table, patch, springs, share, tile, &has_halo);
#endif
    TS_HEAVIEST_FIRST(SUM_TABLE)
    return over < 0;
}
