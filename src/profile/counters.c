#include "profile/counters.h"

#include <linux/perf_event.h>

#define L1_READS(result) (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_READ << 8 | (result) << 16)

/* The kernel has no portable event for arithmetic, so that stays with the model. */
static const ts_perf_cache cpu_caches[] = {
    {PERF_TYPE_HW_CACHE, L1_READS(PERF_COUNT_HW_CACHE_RESULT_ACCESS), L1_READS(PERF_COUNT_HW_CACHE_RESULT_MISS),
     TS_L1_LOOKUPS, TS_L1_HITS},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, PERF_COUNT_HW_CACHE_MISSES, TS_SHARED_LOOKUPS, TS_SHARED_HITS},
};

ts_status ts_counters_open(const ts_device *device, ts_pool *pool, ts_counters *counters, ts_error *error) {
    if (device->is_nvidia)
        return ts_cupti_open(device, pool, counters, error);
    if (device->info.is_gpu)
        return TS_FAIL(error, TS_DEVICE_FAILED, "tetspring reads the counters of NVIDIA GPUs and of CPUs only");
    return ts_perf_open(cpu_caches, sizeof cpu_caches / sizeof *cpu_caches, pool, counters, error);
}
