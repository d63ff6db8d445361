/* Plays a launch through the simulated caches. Work-groups go to the units in turn. The warps that a GPU's unit holds
 * at once take turns, a request each; a CPU runs its vectors one after another, and loads scattered items singly. */
#ifndef TS_PROFILE_TRACE_H
#define TS_PROFILE_TRACE_H

#include "profile/caches.h"

typedef struct ts_trace {
    ts_caches *caches;
    uint32_t unit;
    ts_pool pool;
    bool has_failed;
    uint64_t *sectors; /* of the warps at hand, each with its access, and a mark where a request ends */
    size_t sector_count, sector_capacity;
} ts_trace;

/* A kernel as the model sees it. */
typedef struct ts_stream {
    size_t groups;
    uint32_t group_size, local_bytes;
    bool loops; /* a work-group does what `write_warp` says again and again, so its first time is not counted */
    /* Makes the requests of one warp, whose first work-item is `item`. */
    void (*write_warp)(ts_trace *trace, const void *context, size_t group, uint32_t item);
    const void *context;
} ts_stream;

ts_status ts_trace_launch(ts_caches *caches, const ts_stream *stream, ts_counts *counts, ts_error *error);
/* The share of the device's places for work-items that the launch can fill. */
double ts_stream_occupancy(const ts_machine *machine, const ts_stream *stream);

/* Where an array starts. Each number is a different one. */
static inline uint64_t ts_array_address(uint32_t array) {
    return (array + UINT64_C(1)) << 36 | array * UINT64_C(0x4b400);
}

/* One request for neighbouring bytes. */
void ts_trace_run(ts_trace *trace, uint64_t address, size_t bytes, ts_access access);
/* Each of `count` lanes takes one item of an array. An item lies within a sector. */
void ts_trace_items(ts_trace *trace, uint64_t array, uint32_t item_bytes, const uint32_t *items, uint32_t count,
                    ts_access access);
/* The same, at an offset into local memory. Lanes that read one item share it; lanes that write it take turns. */
void ts_trace_local(ts_trace *trace, uint32_t offset, uint32_t item_bytes, const uint32_t *items, uint32_t count,
                    ts_access access);

static inline void ts_trace_add(ts_trace *trace, ts_count count, double amount) {
    trace->caches->counts.of[count] += amount;
}

#endif
