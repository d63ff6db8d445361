/* A source of hardware counters. It counts for the whole device, and may need the work repeated in several passes.
 * To add a vendor, write one more `open` function and name it in ts_counters_open. */
#ifndef TS_PROFILE_COUNTERS_H
#define TS_PROFILE_COUNTERS_H

#include "profile/counts.h"
#include "profile/machine.h"

typedef struct ts_counters {
    const char *name;
    size_t passes;
    void *self; /* from the pool that `open` was given */
    ts_status (*start)(void *self, size_t pass, ts_error *error);
    /* Sets the counts that the pass gives to their totals since `start`, and leaves the others. */
    ts_status (*stop)(void *self, size_t pass, ts_counts *counts, ts_error *error);
    void (*close)(void *self);
} ts_counters;

/* When one of these fails, the message says why there are no counters, and there is nothing to close. */
ts_status ts_counters_open(const ts_device *device, ts_pool *pool, ts_counters *counters, ts_error *error);
ts_status ts_cupti_open(const ts_device *device, ts_pool *pool, ts_counters *counters, ts_error *error);

/* A cache as two events of perf_event_open, and the counts that they give. */
typedef struct ts_perf_cache {
    uint32_t type;
    uint64_t lookup_event, miss_event;
    ts_count lookups, hits;
} ts_perf_cache;

/* Counts all of this process's threads, one cache a pass. Caches that the processor cannot count are left out. */
ts_status ts_perf_open(const ts_perf_cache *caches, size_t cache_count, ts_pool *pool, ts_counters *counters,
                       ts_error *error);

#endif
