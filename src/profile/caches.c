#include "profile/caches.h"

#include <string.h>

enum { WAYS = 8, DIRTY_SHIFT = 4, TAG_SHIFT = 8 };

typedef struct {
    bool was_present, was_dirty;
} lookup;

static uint32_t sets_in(const ts_machine *machine, uint64_t bytes) {
    uint64_t sets = bytes / machine->line / WAYS;
    return sets ? (uint32_t)sets : 1;
}

static ts_status add_level(ts_caches *caches, uint64_t bytes, size_t copies, ts_pool *pool, ts_error *error) {
    ts_cache_level *level = &caches->levels[caches->level_count++];
    level->sets = level->most_sets = sets_in(caches->machine, bytes);
    TS_NEW(pool, level->lines, copies * level->sets * WAYS, error);
    return TS_OK;
}

ts_status ts_caches_make(const ts_machine *machine, ts_pool *pool, ts_caches *caches, ts_error *error) {
    *caches = (ts_caches){.machine = machine, .sector_bits = (uint32_t)ilogb((double)machine->line / machine->sector)};
    TS_TRY(add_level(caches, machine->l1_bytes, machine->units, pool, error));
    if (machine->l2_bytes)
        TS_TRY(add_level(caches, machine->l2_bytes, machine->units, pool, error));
    return add_level(caches, machine->shared_bytes, 1, pool, error);
}

void ts_caches_launch(ts_caches *caches, uint64_t local_bytes) {
    const ts_machine *machine = caches->machine;
    ts_cache_level *first = &caches->levels[0];
    if (machine->is_gpu)
        memset(first->lines, 0, sizeof *first->lines * machine->units * first->most_sets * WAYS);
    if (machine->local_takes_l1)
        first->sets = sets_in(machine, machine->l1_bytes - local_bytes);
}

/* Leaves the sector present and its line the newest. */
static lookup look_up(const ts_caches *caches, const ts_cache_level *level, size_t copy, uint64_t sector, bool writes) {
    uint64_t line = sector >> caches->sector_bits, tag = line + 1;
    uint64_t bit = UINT64_C(1) << (sector - (line << caches->sector_bits));
    uint64_t *set = level->lines + (copy * level->most_sets + line % level->sets) * WAYS;
    uint64_t found = set[0];
    for (size_t way = 1; way < WAYS && found >> TAG_SHIFT != tag; way++) {
        uint64_t older = set[way];
        set[way] = found;
        found = older;
    }
    found = found >> TAG_SHIFT == tag ? found : tag << TAG_SHIFT;
    set[0] = found | bit | (writes ? bit << DIRTY_SHIFT : 0);
    return (lookup){(found & bit) != 0, (found & bit << DIRTY_SHIFT) != 0};
}

/* A sector is charged for its write-back when it turns dirty, which over many steps comes to the same. */
static void pass_down(ts_caches *caches, uint32_t depth, uint32_t unit, uint64_t sector, bool writes) {
    const ts_machine *machine = caches->machine;
    double *count = caches->counts.of;
    if (depth == caches->level_count) {
        count[TS_MEMORY_BYTES] += machine->sector;
        return;
    }
    bool is_shared = depth + 1 == caches->level_count;
    lookup found = look_up(caches, &caches->levels[depth], is_shared ? 0 : unit, sector, writes);
    bool fetches = !found.was_present && !(writes && (machine->is_gpu || depth > 0));
    if (depth == 0) {
        count[TS_L1_LOOKUPS]++;
        count[TS_L1_HITS] += found.was_present;
    } else if (is_shared) {
        count[TS_SHARED_LOOKUPS]++;
        count[TS_SHARED_HITS] += !fetches;
        count[TS_MOVED_BYTES] += machine->sector;
    }
    if (fetches)
        pass_down(caches, depth + 1, unit, sector, false);
    if (writes && (!found.was_dirty || (machine->is_gpu && depth == 0)))
        pass_down(caches, depth + 1, unit, sector, true);
}

void ts_caches_touch(ts_caches *caches, uint32_t unit, uint64_t sector, ts_access access) {
    bool skips = access & TS_PAST_L1;
    caches->counts.of[TS_L1_LOOKUPS] += skips;
    pass_down(caches, skips, unit, sector, access & TS_WRITE);
}
