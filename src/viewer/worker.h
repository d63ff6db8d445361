/* A thread that does one task at a time, so that the window never waits for the device or a file. */
#ifndef TS_VIEWER_WORKER_H
#define TS_VIEWER_WORKER_H

#include "viewer/common.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct worker {
    pthread_t thread;
    sem_t asked, finished;
    void (*task)(void *context);
    void *context;
    bool is_running, is_busy;
} worker;

ts_status worker_start(worker *own, ts_error *error);
/* Waits for the task at hand. */
void worker_stop(worker *own);
void worker_give(worker *own, void (*task)(void *context), void *context);
/* Whether it is idle within that time. What the task wrote can then be read. */
bool worker_wait(worker *own, double seconds);

#endif
