/* Independent jobs spread over the host's cores. */
#ifndef TS_BASE_PARALLEL_H
#define TS_BASE_PARALLEL_H

#include "base/error.h"

typedef ts_status ts_job(void *context, size_t index, ts_error *error);

/* Runs jobs 0 to count - 1 and waits for them. Of those that fail, the lowest one's status and message come back. */
ts_status ts_parallel_for(size_t count, ts_job *job, void *context, ts_error *error);

#endif
