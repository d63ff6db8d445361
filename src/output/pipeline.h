/* Threads that finish numbered items behind the thread that adds them. Item n lives in slot n % slots.
 *
 *   ... committed | being drafted, or waiting for their turn | offered | added | free slots ...
 *
 * Items are drafted side by side, and then committed in their order. Waking a thread costs about as much as a small
 * item does, so items that come fast are offered to the threads a batch at a time.
 *
 * A milestone is work that needs every earlier item committed, and that later items need not wait for.
 *
 * The first failure, in the items' order, stops the pipeline: the items before it stay committed, and no later one is.
 */
#ifndef TS_OUTPUT_PIPELINE_H
#define TS_OUTPUT_PIPELINE_H

#include "base/error.h"

typedef struct ts_pipeline ts_pipeline;

typedef struct ts_pipeline_def {
    size_t slots;
    size_t batch;   /* at most `slots` */
    uint64_t first; /* the number of the first item */
    void *context;
    ts_status (*draft)(void *context, uint64_t item, ts_error *error);
    /* All or none. Calls never overlap. */
    ts_status (*commit)(void *context, uint64_t first, size_t count, ts_error *error);
    /* Must be quick, since commits wait for it. `pass_milestone` follows, and they do not wait for that. */
    void (*reach_milestone)(void *context);
    ts_status (*pass_milestone)(void *context, ts_error *error);
} ts_pipeline_def;

/* One thread makes all these calls. Those that give a status give the pipeline's failure, once it is known. */
ts_status ts_pipeline_create(const ts_pipeline_def *def, ts_pipeline **pipeline, ts_error *error);
/* Waits until the next item's slot is free. */
ts_status ts_pipeline_reserve(ts_pipeline *pipeline, ts_error *error);
/* Adds the reserved item, whose slot the caller has filled. */
void ts_pipeline_add(ts_pipeline *pipeline);
/* Waits until all that was added is committed. Returns false if a failure came first. */
bool ts_pipeline_drain(ts_pipeline *pipeline);
/* Whether a milestone has been set and not yet passed. */
bool ts_pipeline_has_milestone(ts_pipeline *pipeline);
ts_status ts_pipeline_wait_for_milestone(ts_pipeline *pipeline, ts_error *error);
/* After the items that have been added. There can be one at a time. */
void ts_pipeline_set_milestone(ts_pipeline *pipeline);
/* Finishes all that was added, ends the threads and frees the pipeline. */
ts_status ts_pipeline_end(ts_pipeline *pipeline, ts_error *error);

#endif
