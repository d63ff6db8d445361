#include "output/pipeline.h"

#include "base/clock.h"
#include "base/pool.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* With two, commits can go on beside a milestone. */
enum { LEAST_THREADS = 2, MOST_THREADS = 8 };
/* An item that comes this long after the last offer does not wait for its batch to fill. */
#define PATIENCE_SECONDS 0.01

typedef struct slot {
    bool is_drafted;
    ts_status status; /* of its draft */
    ts_error error;
} slot;

struct ts_pipeline {
    ts_pool pool;
    ts_pipeline_def def;

    /* The adding thread's own, so that it takes the lock only once for each batch. */
    pthread_t threads[MOST_THREADS];
    size_t thread_count;
    uint64_t added;
    uint64_t free_until; /* the items before this one are known to have a slot */
    double last_offer;   /* on the wall clock */

    /* The rest is under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_progressed;
    slot *slots;
    uint64_t committed, claimed, offered; /* each is the first item that is not yet so */
    bool is_committing, is_ending;
    enum { NO_MILESTONE, MILESTONE_AHEAD, MILESTONE_REACHED } milestone;
    uint64_t after_milestone; /* the first item after it */
    ts_status status;
    ts_error error;
};

static slot *slot_of(const ts_pipeline *self, uint64_t item) {
    return &self->slots[item % self->def.slots];
}

static void report(ts_pipeline *self, ts_status status, const ts_error *error) {
    if (self->status == TS_OK && status != TS_OK) {
        self->status = status;
        self->error = *error;
    }
    pthread_cond_signal(&self->has_progressed);
}

/* Each of the next three is called with the lock, and lets go of it while it works. */

static void draft_batch(ts_pipeline *self) {
    const uint64_t first = self->claimed;
    const uint64_t end = self->claimed =
        self->offered - first > self->def.batch ? first + self->def.batch : self->offered;
    pthread_mutex_unlock(&self->lock);
    for (uint64_t item = first; item < end; item++)
        slot_of(self, item)->status = self->def.draft(self->def.context, item, &slot_of(self, item)->error);
    pthread_mutex_lock(&self->lock);
    for (uint64_t item = first; item < end; item++)
        slot_of(self, item)->is_drafted = true;
}

static void commit_drafts(ts_pipeline *self) {
    const uint64_t first = self->committed;
    const uint64_t limit = self->milestone == MILESTONE_AHEAD ? self->after_milestone : self->claimed;
    uint64_t end = first;
    for (; end < limit && slot_of(self, end)->is_drafted && slot_of(self, end)->status == TS_OK; end++)
        slot_of(self, end)->is_drafted = false;
    if (end == first) {
        report(self, slot_of(self, first)->status, &slot_of(self, first)->error);
        return;
    }
    ts_error error;
    self->is_committing = true;
    pthread_mutex_unlock(&self->lock);
    ts_status status = self->def.commit(self->def.context, first, end - first, &error);
    pthread_mutex_lock(&self->lock);
    self->is_committing = false;
    self->committed = status == TS_OK ? end : first;
    report(self, status, &error);
}

static void pass_milestone(ts_pipeline *self) {
    ts_error error;
    self->milestone = MILESTONE_REACHED;
    self->def.reach_milestone(self->def.context);
    pthread_cond_signal(&self->has_work); /* drafts may have been waiting behind it */
    pthread_mutex_unlock(&self->lock);
    ts_status status = self->def.pass_milestone(self->def.context, &error);
    pthread_mutex_lock(&self->lock);
    self->milestone = NO_MILESTONE;
    report(self, status, &error);
}

/* Gives whether there was anything to do. Commits come before drafts, since they free slots. */
static bool do_next_task(ts_pipeline *self) {
    if (self->status != TS_OK)
        return false;
    if (self->milestone == MILESTONE_AHEAD && self->committed == self->after_milestone)
        pass_milestone(self);
    else if (!self->is_committing && slot_of(self, self->committed)->is_drafted)
        commit_drafts(self);
    else if (self->claimed < self->offered)
        draft_batch(self);
    else
        return false;
    return true;
}

/* A thread that has just done a task looks for the next, so the last one to end leaves nothing undone. */
static void *work(void *argument) {
    ts_pipeline *self = argument;
    pthread_mutex_lock(&self->lock);
    for (;;) {
        if (do_next_task(self))
            continue;
        if (self->is_ending)
            break;
        pthread_cond_wait(&self->has_work, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* One for each batch that the slots hold, but half the cores are left to the simulation and its driver. */
static size_t count_threads(const ts_pipeline_def *def) {
    const long spare_cores = sysconf(_SC_NPROCESSORS_ONLN) / 2;
    size_t count = LEAST_THREADS;
    while (count < MOST_THREADS && (long)count < spare_cores && count < def->slots / def->batch)
        count++;
    return count;
}

ts_status ts_pipeline_create(const ts_pipeline_def *def, ts_pipeline **pipeline, ts_error *error) {
    TS_SCRATCH(pool);
    ts_pipeline *self;
    slot *slots;
    TS_NEW(&pool, self, 1, error);
    TS_NEW(&pool, slots, def->slots, error);
    *self = (ts_pipeline){.def = *def,
                          .last_offer = -INFINITY,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_work = PTHREAD_COND_INITIALIZER,
                          .has_progressed = PTHREAD_COND_INITIALIZER,
                          .slots = slots};
    self->added = self->free_until = self->committed = self->claimed = self->offered = def->first;
    int cause = 0;
    for (size_t wanted = count_threads(def); self->thread_count < wanted && !cause; self->thread_count += !cause)
        cause = pthread_create(&self->threads[self->thread_count], NULL, work, self);
    if (!self->thread_count)
        return TS_FAIL(error, TS_NO_MEMORY, "cannot start a thread to write frames: %s", strerror(cause));
    self->pool = pool;
    pool = (ts_pool){0};
    *pipeline = self;
    return TS_OK;
}

/* Notes how far the threads have come. After a failure no slot counts as free, so the next reservation reports it. */
static ts_status unlock(ts_pipeline *self, ts_error *error) {
    ts_status status = self->status == TS_OK ? TS_OK : TS_FAIL(error, self->status, "%s", self->error.message);
    self->free_until = status == TS_OK ? self->committed + self->def.slots : 0;
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* Hands all the added items to the threads. It unlocks first, or the thread that it wakes would wait for the lock. */
static void offer_and_unlock(ts_pipeline *self) {
    self->offered = self->added;
    self->last_offer = ts_clock();
    unlock(self, NULL);
    pthread_cond_signal(&self->has_work);
}

/* Items that come slowly always ask the threads, so that a failure is reported at the next one. */
ts_status ts_pipeline_reserve(ts_pipeline *pipeline, ts_error *error) {
    if (pipeline->added < pipeline->free_until && ts_clock() - pipeline->last_offer < PATIENCE_SECONDS)
        return TS_OK;
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->status == TS_OK && pipeline->added >= pipeline->committed + pipeline->def.slots)
        pthread_cond_wait(&pipeline->has_progressed, &pipeline->lock);
    return unlock(pipeline, error);
}

void ts_pipeline_add(ts_pipeline *pipeline) {
    /* Only this thread changes `offered`, so it can read that without the lock. */
    const uint64_t waiting = ++pipeline->added - pipeline->offered;
    if (waiting < pipeline->def.batch && ts_clock() - pipeline->last_offer < PATIENCE_SECONDS)
        return;
    pthread_mutex_lock(&pipeline->lock);
    offer_and_unlock(pipeline);
}

bool ts_pipeline_drain(ts_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    offer_and_unlock(pipeline);
    pthread_cond_broadcast(&pipeline->has_work);
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->status == TS_OK && pipeline->committed < pipeline->added)
        pthread_cond_wait(&pipeline->has_progressed, &pipeline->lock);
    const bool is_drained = pipeline->committed == pipeline->added;
    unlock(pipeline, NULL);
    return is_drained;
}

bool ts_pipeline_has_milestone(ts_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    const bool has_one = pipeline->milestone != NO_MILESTONE;
    unlock(pipeline, NULL);
    return has_one;
}

ts_status ts_pipeline_wait_for_milestone(ts_pipeline *pipeline, ts_error *error) {
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->status == TS_OK && pipeline->milestone != NO_MILESTONE)
        pthread_cond_wait(&pipeline->has_progressed, &pipeline->lock);
    return unlock(pipeline, error);
}

void ts_pipeline_set_milestone(ts_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    pipeline->milestone = MILESTONE_AHEAD;
    pipeline->after_milestone = pipeline->added;
    offer_and_unlock(pipeline);
}

ts_status ts_pipeline_end(ts_pipeline *pipeline, ts_error *error) {
    pthread_mutex_lock(&pipeline->lock);
    pipeline->is_ending = true;
    offer_and_unlock(pipeline);
    pthread_cond_broadcast(&pipeline->has_work);
    for (size_t i = 0; i < pipeline->thread_count; i++)
        pthread_join(pipeline->threads[i], NULL);
    ts_status status = pipeline->status;
    if (status != TS_OK)
        ts_error_write(error, "%s", pipeline->error.message);
    pthread_cond_destroy(&pipeline->has_work);
    pthread_cond_destroy(&pipeline->has_progressed);
    pthread_mutex_destroy(&pipeline->lock);
    ts_pool_release(&pipeline->pool);
    return status;
}
