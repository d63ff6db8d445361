#include "profile/report.h"

#define PERCENT(key, label)                                                                                            \
    { key, "percent", label, "%" }

const ts_figure_name ts_figure_names[TS_FIGURES] = {
    [TS_FIGURE_CACHE_HIT] = PERCENT("cache_hit", "L1 cache hits"),
    [TS_FIGURE_SHARED_HIT] = PERCENT("shared_cache_hit", "%s cache hits"),
    [TS_FIGURE_LOCAL_HIT] = PERCENT("local_hit", "local memory hits"),
    [TS_FIGURE_SECTORS] = {"sectors_per_request", "value", "sectors per request", ""},
    [TS_FIGURE_MOVED] = {"moved", "megabytes", "moved through %s", "MB"},
    [TS_FIGURE_MOVED_RATE] = {"moved_rate", "gigabytes_per_second", "  at", "GB/s"},
    [TS_FIGURE_MOVED_USE] = PERCENT("shared_cache_utilisation", "  of its ceiling"),
    [TS_FIGURE_MEMORY] = {"memory_moved", "megabytes", "moved through memory", "MB"},
    [TS_FIGURE_MEMORY_RATE] = {"memory_rate", "gigabytes_per_second", "  at", "GB/s"},
    [TS_FIGURE_MEMORY_USE] = PERCENT("memory_utilisation", "  of its ceiling"),
    [TS_FIGURE_FLOP_RATE] = {"flop_rate", "gigaflops", "arithmetic", "GFLOP/s"},
    [TS_FIGURE_FLOP_USE] = PERCENT("flop_utilisation", "  of its ceiling"),
    [TS_FIGURE_ALU] = PERCENT("alu_utilisation", "ALU use"),
    [TS_FIGURE_ISSUE] = PERCENT("issue_utilisation", "issue slots used"),
    [TS_FIGURE_PIPE] = PERCENT("local_pipe_utilisation", "local-memory pipe"),
    [TS_FIGURE_OCCUPANCY] = PERCENT("occupancy", "occupancy"),
};

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

static double work_out(const double *count, double seconds, const ts_ceilings *most, ts_figure_kind kind) {
    const double values[TS_FIGURES] = {
        [TS_FIGURE_CACHE_HIT] = 100 * ratio(count[TS_L1_HITS], count[TS_L1_LOOKUPS]),
        [TS_FIGURE_SHARED_HIT] = 100 * ratio(count[TS_SHARED_HITS], count[TS_SHARED_LOOKUPS]),
        [TS_FIGURE_LOCAL_HIT] = 100 - 100 * ratio(count[TS_TILE_LOADS], count[TS_CORNER_READS]),
        [TS_FIGURE_SECTORS] = ratio(count[TS_REQUEST_SECTORS], count[TS_REQUESTS]),
        [TS_FIGURE_MOVED] = 1e-6 * count[TS_MOVED_BYTES],
        [TS_FIGURE_MOVED_RATE] = 1e-9 * ratio(count[TS_MOVED_BYTES], seconds),
        [TS_FIGURE_MOVED_USE] = 100 * ratio(count[TS_MOVED_BYTES], seconds * most->shared),
        [TS_FIGURE_MEMORY] = 1e-6 * count[TS_MEMORY_BYTES],
        [TS_FIGURE_MEMORY_RATE] = 1e-9 * ratio(count[TS_MEMORY_BYTES], seconds),
        [TS_FIGURE_MEMORY_USE] = 100 * ratio(count[TS_MEMORY_BYTES], seconds * most->memory),
        [TS_FIGURE_FLOP_RATE] = 1e-9 * ratio(count[TS_FLOPS], seconds),
        [TS_FIGURE_FLOP_USE] = 100 * ratio(count[TS_FLOPS], seconds * most->flops),
        [TS_FIGURE_ALU] = 100 * ratio(count[TS_ALU_SECONDS], seconds),
        [TS_FIGURE_ISSUE] = 100 * ratio(count[TS_ISSUE_SECONDS], seconds),
        [TS_FIGURE_PIPE] = 100 * ratio(count[TS_PIPE_SECONDS], seconds),
        [TS_FIGURE_OCCUPANCY] = 100 * ratio(count[TS_WARP_SECONDS], seconds),
    };
    return values[kind];
}

/* A figure comes wholly from the counters or wholly from the model. */
ts_figure ts_figure_of(const ts_profile *profile, const ts_cost *cost, ts_figure_kind kind) {
    double counted = work_out(cost->counted.of, cost->seconds, &profile->ceilings, kind);
    double modelled = work_out(cost->modelled.of, cost->seconds, &profile->ceilings, kind);
    bool is_counted = isfinite(counted);
    return (ts_figure){is_counted ? counted : modelled, is_counted, modelled};
}

static double kernel_seconds(const ts_rung *rung) {
    double seconds = 0;
    for (size_t i = 0; i < rung->cost_count; i++)
        seconds += rung->costs[i].seconds;
    return seconds;
}

double ts_idle_seconds(const ts_rung *rung) {
    return fmax(0, rung->step.seconds - kernel_seconds(rung));
}

double ts_share_of(const ts_rung *rung, double seconds) {
    return 100 * seconds / (kernel_seconds(rung) + ts_idle_seconds(rung));
}

const ts_rung *ts_baseline(const ts_profile *profile) {
    for (const ts_rung *rung = profile->rungs; profile->rung_count > 1 && rung != profile->rungs + profile->rung_count;
         rung++)
        if (rung->order == TS_ORDER_FILE && !rung->refusal)
            return rung;
    return NULL;
}
