/* What one step of a kernel does. Hardware counters and the model fill in the same counts, and counts add up over
 * kernels, so every figure is worked out from them in one way. */
#ifndef TS_PROFILE_COUNTS_H
#define TS_PROFILE_COUNTS_H

#include <math.h>
#include <stddef.h>

typedef enum ts_count {
    TS_L1_HITS, /* sectors */
    TS_L1_LOOKUPS,
    TS_SHARED_HITS, /* in the cache that all compute units share */
    TS_SHARED_LOOKUPS,
    TS_MOVED_BYTES,     /* between the compute units' own caches and the shared one */
    TS_MEMORY_BYTES,    /* between the shared cache and memory */
    TS_REQUESTS,        /* loads and stores of a whole warp */
    TS_REQUEST_SECTORS, /* the distinct ones of each */
    TS_FLOPS,
    TS_CORNER_READS, /* from local memory */
    TS_TILE_LOADS,   /* vertices brought into local memory for those */
    TS_PIPE_BYTES,   /* through the pipe of local memory, with what bank conflicts waste */
    /* How long the work would keep a part of the device busy at its peak rate. */
    TS_ALU_SECONDS,
    TS_ISSUE_SECONDS,
    TS_PIPE_SECONDS,
    TS_WARP_SECONDS, /* the places for warps */
    TS_COUNTS
} ts_count;

/* NaN stands for what is not known. */
typedef struct ts_counts {
    double of[TS_COUNTS];
} ts_counts;

static inline ts_counts ts_unknown_counts(void) {
    ts_counts counts;
    for (size_t i = 0; i < TS_COUNTS; i++)
        counts.of[i] = NAN;
    return counts;
}

#endif
