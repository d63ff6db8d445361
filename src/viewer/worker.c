#include "viewer/worker.h"

static void *serve(void *context) {
    worker *own = context;
    for (;;) {
        if (sem_wait(&own->asked) != 0)
            continue;
        if (!own->task)
            return NULL;
        own->task(own->context);
        sem_post(&own->finished);
    }
}

ts_status worker_start(worker *own, ts_error *error) {
    sem_init(&own->asked, 0, 0);
    sem_init(&own->finished, 0, 0);
    int code = pthread_create(&own->thread, NULL, serve, own);
    if (code != 0)
        return FAIL(error, TS_NO_MEMORY, "cannot start a thread: %s", strerror(code));
    own->is_running = true;
    return TS_OK;
}

void worker_stop(worker *own) {
    if (!own->is_running)
        return;
    while (!worker_wait(own, 1))
        continue;
    worker_give(own, NULL, NULL);
    pthread_join(own->thread, NULL);
    own->is_running = false;
}

void worker_give(worker *own, void (*task)(void *context), void *context) {
    own->task = task;
    own->context = context;
    own->is_busy = true;
    sem_post(&own->asked);
}

bool worker_wait(worker *own, double seconds) {
    double end = wall_seconds() + seconds;
    const struct timespec deadline = {(time_t)end, (long)((end - floor(end)) * 1e9)};
    own->is_busy = own->is_busy && sem_clockwait(&own->finished, CLOCK_MONOTONIC, &deadline) != 0;
    return !own->is_busy;
}
