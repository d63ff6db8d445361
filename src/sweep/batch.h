/* Runs some variants as the worlds of one simulation. */
#ifndef TS_SWEEP_BATCH_H
#define TS_SWEEP_BATCH_H

#include "base/pool.h"

#include <jansson.h>

typedef struct ts_batch {
    ts_device *device;
    const ts_sweep_def *def;
    ts_sweep_info *info; /* gains the steps and their time */
} ts_batch;

/* Fills in each of `results` with `status`, and with `error` or else `readings`, `steps` and `state_hash`. What goes
 * wrong with one variant is its result, and no failure of the call. */
ts_status ts_batch_run(const ts_batch *batch, const ts_scene *const *scenes, json_t *const *results, size_t count,
                       ts_error *error);
void ts_result_fail(json_t *result, const char *status, const char *cause);

#endif
