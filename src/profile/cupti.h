/* CUPTI, loaded at run time. It is a part of the CUDA toolkit, which the build may lack. */
#ifndef TS_PROFILE_CUPTI_H
#define TS_PROFILE_CUPTI_H

#include "profile/counters.h"

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <dlfcn.h>

/* Each of CUPTI's functions takes one struct, which starts with its size. */
#define TS_PARAMETERS(type, name, ...) CUpti_##type##_Params name = {CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__}

ts_status ts_cupti_load(void **library, ts_error *error);
ts_status ts_cupti_call(void *library, const char *function, void *parameters, ts_error *error);

enum { TS_MOST_METRICS = 12, TS_MOST_PASSES = 8 };

typedef struct ts_metric {
    const char *name;
    ts_count count;
    enum {
        TS_METRIC_SUM,
        TS_METRIC_PERCENT_OF_PEAK,
        TS_METRIC_PERCENT_OF_LAST /* of the metric before it */
    } kind;
    double worth;
} ts_metric;

/* Metrics that the chip can count at once. */
typedef struct ts_pass {
    const char *names[TS_MOST_METRICS];
    const ts_metric *metrics[TS_MOST_METRICS];
    size_t count;
    CUpti_Profiler_Host_Object *host;
    uint8_t *configuration;
    size_t configuration_size;
} ts_pass;

typedef struct ts_schedule {
    void *library;
    ts_pool *pool;
    const char *chip;
    const uint8_t *availability; /* or NULL */
    ts_pass passes[TS_MOST_PASSES];
    size_t pass_count;
} ts_schedule;

/* Packs the metrics that the chip has into few passes. It needs no device. Release it even if this fails. */
ts_status ts_schedule_make(ts_schedule *schedule, ts_error *error);
void ts_schedule_release(ts_schedule *schedule);

#endif
