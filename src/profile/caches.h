/* A simulator of a device's caches: each unit's own, then the one that they share. All are set-associative and evict
 * the line that was used longest ago. A GPU writes through its L1 and forgets it between launches; a CPU fetches what
 * it writes, and writes it back later. */
#ifndef TS_PROFILE_CACHES_H
#define TS_PROFILE_CACHES_H

#include "profile/counts.h"
#include "profile/machine.h"

typedef enum ts_access { TS_READ = 0, TS_WRITE = 1, TS_PAST_L1 = 2 /* a flag */ } ts_access;

typedef struct ts_cache_level {
    uint64_t *lines; /* of each set of each unit, the newest first: a tag, then the dirty and the present sectors */
    uint32_t sets, most_sets;
} ts_cache_level;

typedef struct ts_caches {
    const ts_machine *machine;
    ts_cache_level levels[3];
    uint32_t level_count;
    uint32_t sector_bits; /* of a sector's number, those that count within its line */
    ts_counts counts;
} ts_caches;

ts_status ts_caches_make(const ts_machine *machine, ts_pool *pool, ts_caches *caches, ts_error *error);
/* A launch begins, whose work-groups hold this much local memory on each unit. */
void ts_caches_launch(ts_caches *caches, uint64_t local_bytes);
/* `sector` is an address over the size of a sector. */
void ts_caches_touch(ts_caches *caches, uint32_t unit, uint64_t sector, ts_access access);

#endif
