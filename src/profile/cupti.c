/* NVIDIA's counters. Its profilers do not see OpenCL kernels, but PM sampling reads the whole device at intervals and
 * so sees everything. The samples are added up, which makes the idle time around the work count for nothing. */
#ifdef TS_CUPTI_FOLDER
#include "profile/cupti.h"

#include <time.h>

/* A sample takes about 0.2 ms, and a few idle ones stand on each side of the work. */
enum { SAMPLE_CYCLES = 300000, MOST_SAMPLES = 512, MARGIN_NANOSECONDS = 1000000, HARDWARE_BYTES = 32 << 20 };

typedef struct {
    ts_cuda cuda;
    ts_schedule schedule;
    bool has_context, is_running;
    CUpti_PmSampling_Object *sampler;
    uint8_t *samples;
    size_t sample_bytes;
} cupti;

static ts_status call(const cupti *source, const char *function, void *parameters, ts_error *error) {
    return ts_cupti_call(source->schedule.library, function, parameters, error);
}

static void wait_margin(void) {
    nanosleep(&(struct timespec){.tv_nsec = MARGIN_NANOSECONDS}, NULL);
}

static void disable(cupti *source) {
    TS_PARAMETERS(PmSampling_Stop, halt, .pPmSamplingObject = source->sampler);
    TS_PARAMETERS(PmSampling_Disable, end, .pPmSamplingObject = source->sampler);
    if (source->is_running)
        call(source, "cuptiPmSamplingStop", &halt, NULL);
    if (source->sampler)
        call(source, "cuptiPmSamplingDisable", &end, NULL);
    ts_pool_free(source->schedule.pool, source->samples);
    source->is_running = false;
    source->sampler = NULL;
    source->samples = NULL;
}

static ts_status start(void *self, size_t index, ts_error *error) {
    cupti *source = self;
    ts_pass *pass = &source->schedule.passes[index];
    disable(source);
    TS_PARAMETERS(PmSampling_Enable, enable, .deviceIndex = (size_t)source->cuda.index);
    TS_TRY(call(source, "cuptiPmSamplingEnable", &enable, error));
    source->sampler = enable.pPmSamplingObject;
    TS_PARAMETERS(PmSampling_SetConfig, set, .pPmSamplingObject = source->sampler, .pConfig = pass->configuration,
                  .configSize = pass->configuration_size, .hardwareBufferSize = HARDWARE_BYTES,
                  .samplingInterval = SAMPLE_CYCLES, .triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL);
    TS_TRY(call(source, "cuptiPmSamplingSetConfig", &set, error));
    TS_PARAMETERS(PmSampling_GetCounterDataSize, size, .pPmSamplingObject = source->sampler,
                  .pMetricNames = pass->names, .numMetrics = pass->count, .maxSamples = MOST_SAMPLES);
    TS_TRY(call(source, "cuptiPmSamplingGetCounterDataSize", &size, error));
    source->sample_bytes = size.counterDataSize;
    TS_NEW(source->schedule.pool, source->samples, source->sample_bytes, error);
    TS_PARAMETERS(PmSampling_CounterDataImage_Initialize, clear, .pPmSamplingObject = source->sampler,
                  .counterDataSize = source->sample_bytes, .pCounterData = source->samples);
    TS_TRY(call(source, "cuptiPmSamplingCounterDataImageInitialize", &clear, error));
    TS_PARAMETERS(PmSampling_Start, begin, .pPmSamplingObject = source->sampler);
    TS_TRY(call(source, "cuptiPmSamplingStart", &begin, error));
    source->is_running = true;
    wait_margin();
    return TS_OK;
}

static ts_status add_sample(const cupti *source, ts_pass *pass, size_t sample, ts_counts *counts, ts_error *error) {
    double values[TS_MOST_METRICS];
    TS_PARAMETERS(PmSampling_CounterData_GetSampleInfo, times, .pPmSamplingObject = source->sampler,
                  .pCounterDataImage = source->samples, .counterDataImageSize = source->sample_bytes,
                  .sampleIndex = sample);
    TS_TRY(call(source, "cuptiPmSamplingCounterDataGetSampleInfo", &times, error));
    TS_PARAMETERS(Profiler_Host_EvaluateToGpuValues, evaluate, .pHostObject = pass->host,
                  .pCounterDataImage = source->samples, .counterDataImageSize = source->sample_bytes,
                  .rangeIndex = sample, .ppMetricNames = pass->names, .numMetrics = pass->count,
                  .pMetricValues = values);
    TS_TRY(call(source, "cuptiProfilerHostEvaluateToGpuValues", &evaluate, error));
    double seconds = 1e-9 * (double)(times.endTimestamp - times.startTimestamp), last = 0;
    for (size_t i = 0; i < pass->count; i++) {
        const ts_metric *metric = pass->metrics[i];
        double whole = metric->kind == TS_METRIC_PERCENT_OF_PEAK ? seconds : last;
        last = metric->kind == TS_METRIC_SUM ? values[i] : whole > 0 ? values[i] / 100 * whole : 0;
        counts->of[metric->count] += metric->worth * last;
    }
    return TS_OK;
}

static ts_status stop(void *self, size_t index, ts_counts *counts, ts_error *error) {
    cupti *source = self;
    ts_pass *pass = &source->schedule.passes[index];
    wait_margin();
    TS_PARAMETERS(PmSampling_Stop, halt, .pPmSamplingObject = source->sampler);
    source->is_running = false;
    TS_TRY(call(source, "cuptiPmSamplingStop", &halt, error));
    TS_PARAMETERS(PmSampling_DecodeData, decode, .pPmSamplingObject = source->sampler,
                  .pCounterDataImage = source->samples, .counterDataImageSize = source->sample_bytes);
    TS_TRY(call(source, "cuptiPmSamplingDecodeData", &decode, error));
    TS_PARAMETERS(PmSampling_GetCounterDataInfo, taken, .pCounterDataImage = source->samples,
                  .counterDataImageSize = source->sample_bytes);
    TS_TRY(call(source, "cuptiPmSamplingGetCounterDataInfo", &taken, error));
    if (decode.overflow || taken.numCompletedSamples >= MOST_SAMPLES || taken.numCompletedSamples < 2)
        return TS_FAIL(error, TS_DEVICE_FAILED, "CUPTI lost samples (it kept %zu)", taken.numCompletedSamples);
    for (size_t i = 0; i < pass->count; i++)
        counts->of[pass->metrics[i]->count] = 0;
    /* The first has no start. */
    for (size_t sample = 1; sample < taken.numCompletedSamples; sample++)
        TS_TRY(add_sample(source, pass, sample, counts, error));
    disable(source);
    return TS_OK;
}

static void close_source(void *self) {
    cupti *source = self;
    int (*pop)(void **context), (*release)(int device);
    void *context;
    disable(source);
    ts_schedule_release(&source->schedule);
    if (source->has_context && TS_LOOK_UP(pop, source->cuda.library, "cuCtxPopCurrent_v2") &&
        TS_LOOK_UP(release, source->cuda.library, "cuDevicePrimaryCtxRelease_v2")) {
        pop(&context);
        release(source->cuda.device);
    }
}

/* CUPTI samples a device only once it has a CUDA context. */
static ts_status make_context(cupti *source, ts_error *error) {
    int (*retain)(void **context, int device), (*push)(void *context);
    void *context;
    source->has_context = TS_LOOK_UP(retain, source->cuda.library, "cuDevicePrimaryCtxRetain") &&
                          TS_LOOK_UP(push, source->cuda.library, "cuCtxPushCurrent_v2") &&
                          retain(&context, source->cuda.device) == 0 && push(context) == 0;
    return source->has_context ? TS_OK : TS_FAIL(error, TS_DEVICE_FAILED, "the CUDA driver made no context for CUPTI");
}

static ts_status open_source(cupti *source, const ts_device *device, ts_error *error) {
    TS_TRY(ts_cuda_find(device, &source->cuda, error));
    TS_TRY(ts_cupti_load(&source->schedule.library, error));
    TS_TRY(make_context(source, error));
    TS_PARAMETERS(Profiler_Initialize, begin, .pPriv = NULL);
    TS_TRY(call(source, "cuptiProfilerInitialize", &begin, error));
    TS_PARAMETERS(Device_GetChipName, chip, .deviceIndex = (size_t)source->cuda.index);
    TS_TRY(call(source, "cuptiDeviceGetChipName", &chip, error));
    TS_PARAMETERS(PmSampling_GetCounterAvailability, available, .deviceIndex = (size_t)source->cuda.index);
    TS_TRY(call(source, "cuptiPmSamplingGetCounterAvailability", &available, error));
    TS_NEW(source->schedule.pool, available.pCounterAvailabilityImage, available.counterAvailabilityImageSize, error);
    TS_TRY(call(source, "cuptiPmSamplingGetCounterAvailability", &available, error));
    source->schedule.chip = chip.pChipName;
    source->schedule.availability = available.pCounterAvailabilityImage;
    return ts_schedule_make(&source->schedule, error);
}

ts_status ts_cupti_open(const ts_device *device, ts_pool *pool, ts_counters *counters, ts_error *error) {
    cupti *source;
    TS_NEW(pool, source, 1, error);
    source->schedule.pool = pool;
    ts_status status = open_source(source, device, error);
    *counters = (ts_counters){"CUPTI PM sampling", source->schedule.pass_count, source, start, stop, close_source};
    if (status != TS_OK)
        close_source(source);
    return status;
}
#else
#include "profile/counters.h"

ts_status ts_cupti_open(const ts_device *device, ts_pool *pool, ts_counters *counters, ts_error *error) {
    (void)device, (void)pool, (void)counters;
    return TS_FAIL(error, TS_DEVICE_FAILED,
                   "tetspring was built without CUPTI: install the CUDA toolkit, 12.6 or later, and build it again");
}
#endif
