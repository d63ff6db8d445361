#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MOST_WORKERS = 16 };

typedef struct {
    size_t count;
    ts_job *job;
    void *context;
    atomic_size_t next;
} queue;

typedef struct {
    queue *jobs;
    pthread_t thread;
    size_t failed_job;
    ts_status status;
    ts_error error;
} worker;

static void *work(void *argument) {
    worker *self = argument;
    queue *jobs = self->jobs;
    for (size_t index; self->status == TS_OK && (index = atomic_fetch_add(&jobs->next, 1)) < jobs->count;) {
        self->status = jobs->job(jobs->context, index, &self->error);
        self->failed_job = index;
    }
    return NULL;
}

ts_status ts_parallel_for(size_t count, ts_job *job, void *context, ts_error *error) {
    queue jobs = {count, job, context, 0};
    worker workers[MOST_WORKERS] = {{.jobs = &jobs}};
    long cores = count > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
    size_t started = 1;
    for (; started < MOST_WORKERS && started < count && (long)started < cores; started++) {
        workers[started].jobs = &jobs;
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
            break;
    }
    work(&workers[0]);
    const worker *failed = NULL;
    for (size_t i = 0; i < started; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        if (workers[i].status != TS_OK && (!failed || workers[i].failed_job < failed->failed_job))
            failed = &workers[i];
    }
    return failed ? TS_FAIL(error, failed->status, "%s", failed->error.message) : TS_OK;
}
