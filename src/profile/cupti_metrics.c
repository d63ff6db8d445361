/* Which of NVIDIA's metrics give which counts, and the passes that collect them. */
#ifdef TS_CUPTI_FOLDER
#include "profile/cupti.h"

#include <stdio.h>

#define OF_PEAK(name, count)                                                                                           \
    { name ".avg.pct_of_peak_sustained_elapsed", count, TS_METRIC_PERCENT_OF_PEAK, 1 }
#define L2_HITS(name)                                                                                                  \
    {                                                                                                                  \
        {"lts__t_sectors.sum", TS_SHARED_LOOKUPS, TS_METRIC_SUM, 1}, {                                                 \
            name, TS_SHARED_HITS, TS_METRIC_PERCENT_OF_LAST, 1                                                         \
        }                                                                                                              \
    }

/* The metrics of a row go in one pass. Of the rows for one count, the first that the chip has is used. */
static const ts_metric rows[][2] = {
    {{"l1tex__t_sectors.sum", TS_L1_LOOKUPS, TS_METRIC_SUM, 1},
     {"l1tex__t_sectors_lookup_hit.sum", TS_L1_HITS, TS_METRIC_SUM, 1}},
    L2_HITS("LTS.TriageCompute.lts__average_t_sector_hit_rate_realtime.pct"),
    L2_HITS("lts__average_t_sector_hit_rate_realtime.pct"),
    {{"lts__t_sectors_srcunit_tex.sum", TS_MOVED_BYTES, TS_METRIC_SUM, 32}},
    {{"dram__bytes.sum", TS_MEMORY_BYTES, TS_METRIC_SUM, 1}},
    {OF_PEAK("sm__pipe_fma_cycles_active", TS_ALU_SECONDS)},
    {OF_PEAK("sm__inst_executed_pipe_fma", TS_ALU_SECONDS)},
    {OF_PEAK("sm__inst_executed_realtime", TS_ISSUE_SECONDS)},
    {OF_PEAK("l1tex__data_pipe_lsu_wavefronts", TS_PIPE_SECONDS)},
    {OF_PEAK("sm__warps_active", TS_WARP_SECONDS)},
};

ts_status ts_cupti_load(void **library, ts_error *error) {
    char name[32], path[sizeof TS_CUPTI_FOLDER + sizeof name];
    snprintf(name, sizeof name, "libcupti.so.%d", CUDA_VERSION / 1000);
    snprintf(path, sizeof path, "%s/%s", TS_CUPTI_FOLDER, name);
    *library = dlopen(name, RTLD_NOW | RTLD_NODELETE);
    if (!*library)
        *library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    if (!*library)
        return TS_FAIL(error, TS_DEVICE_FAILED, "%s did not load: add the CUDA toolkit's CUPTI to LD_LIBRARY_PATH",
                       name);
    return TS_OK;
}

ts_status ts_cupti_call(void *library, const char *function, void *parameters, ts_error *error) {
    CUptiResult (*call)(void *), (*describe)(CUptiResult, const char **);
    if (!TS_LOOK_UP(call, library, function) || !TS_LOOK_UP(describe, library, "cuptiGetResultString"))
        return TS_FAIL(error, TS_DEVICE_FAILED, "this CUPTI has no %s: it takes CUDA 12.6 or later", function);
    CUptiResult result = call(parameters);
    if (result == CUPTI_SUCCESS)
        return TS_OK;
    if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "the driver keeps its counters for administrators: run as one, or load the nvidia module with "
                       "NVreg_RestrictProfilingToAdminUsers=0");
    const char *name = "an unknown error";
    describe(result, &name);
    return TS_FAIL(error, TS_DEVICE_FAILED, "%s gave %s", function, name);
}

static void release_pass(const ts_schedule *schedule, ts_pass *pass) {
    TS_PARAMETERS(Profiler_Host_Deinitialize, end, .pHostObject = pass->host);
    if (pass->host)
        ts_cupti_call(schedule->library, "cuptiProfilerHostDeinitialize", &end, NULL);
    ts_pool_free(schedule->pool, pass->configuration);
    *pass = (ts_pass){0};
}

static ts_status configure(const ts_schedule *schedule, ts_pass *pass, ts_error *error) {
    void *library = schedule->library;
    TS_PARAMETERS(Profiler_Host_Initialize, begin, .profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING,
                  .pChipName = schedule->chip, .pCounterAvailabilityImage = schedule->availability);
    TS_TRY(ts_cupti_call(library, "cuptiProfilerHostInitialize", &begin, error));
    pass->host = begin.pHostObject;
    TS_PARAMETERS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = pass->host, .ppMetricNames = pass->names,
                  .numMetrics = pass->count);
    TS_TRY(ts_cupti_call(library, "cuptiProfilerHostConfigAddMetrics", &add, error));
    TS_PARAMETERS(Profiler_Host_GetConfigImageSize, size, .pHostObject = pass->host);
    TS_TRY(ts_cupti_call(library, "cuptiProfilerHostGetConfigImageSize", &size, error));
    pass->configuration_size = size.configImageSize;
    TS_NEW(schedule->pool, pass->configuration, pass->configuration_size, error);
    TS_PARAMETERS(Profiler_Host_GetConfigImage, image, .pHostObject = pass->host,
                  .configImageSize = pass->configuration_size, .pConfigImage = pass->configuration);
    TS_TRY(ts_cupti_call(library, "cuptiProfilerHostGetConfigImage", &image, error));
    TS_PARAMETERS(Profiler_Host_GetNumOfPasses, needed, .configImageSize = pass->configuration_size,
                  .pConfigImage = pass->configuration);
    TS_TRY(ts_cupti_call(library, "cuptiProfilerHostGetNumOfPasses", &needed, error));
    return needed.numOfPasses == 1 ? TS_OK : TS_FAIL(error, TS_DEVICE_FAILED, "no metric fits one pass");
}

/* Adds a row to a pass if the chip can count it there. */
static bool join(const ts_schedule *schedule, ts_pass *pass, const ts_metric *row, ts_error *error) {
    ts_pass larger = *pass;
    larger.host = NULL;
    larger.configuration = NULL;
    for (size_t i = 0; i < 2 && row[i].name; i++) {
        larger.names[larger.count] = row[i].name;
        larger.metrics[larger.count++] = &row[i];
    }
    bool fits = configure(schedule, &larger, error) == TS_OK;
    release_pass(schedule, fits ? pass : &larger);
    if (fits)
        *pass = larger;
    return fits;
}

ts_status ts_schedule_make(ts_schedule *schedule, ts_error *error) {
    bool is_counted[TS_COUNTS] = {0};
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        bool *done = &is_counted[rows[row][0].count];
        for (size_t pass = 0; !*done && pass <= schedule->pass_count; pass++) {
            *done = join(schedule, &schedule->passes[pass], rows[row], error);
            schedule->pass_count += *done && pass == schedule->pass_count;
        }
    }
    return schedule->pass_count ? TS_OK : TS_DEVICE_FAILED;
}

void ts_schedule_release(ts_schedule *schedule) {
    while (schedule->pass_count > 0)
        release_pass(schedule, &schedule->passes[--schedule->pass_count]);
}
#endif
