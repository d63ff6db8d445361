/* The one way to clean up: memory belongs to a pool, and releasing the pool frees all of it.
 * A handle has a pool for what it owns; a function declares TS_SCRATCH for what it borrows, and may return anywhere. */
#ifndef TS_BASE_POOL_H
#define TS_BASE_POOL_H

#include "base/error.h"

typedef struct ts_pool {
    struct ts_pool_block *first;
} ts_pool;

/* Zeroed memory, or NULL with a message. A count of 0 still gives a pointer. */
void *ts_pool_allocate(ts_pool *pool, size_t count, size_t size, ts_error *error);
/* Like realloc; `memory` may be NULL and what is added is not zeroed. On failure the old memory stays in the pool. */
void *ts_pool_resize(ts_pool *pool, void *memory, size_t count, size_t size, ts_error *error);
/* Frees one allocation early. Accepts NULL. */
void ts_pool_free(ts_pool *pool, void *memory);
void ts_pool_release(ts_pool *pool);
ts_status ts_pool_print(ts_pool *pool, char **text, ts_error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* A pool that is released when it goes out of scope. */
#define TS_SCRATCH(name) __attribute__((cleanup(ts_pool_release))) ts_pool name = {0}

/* These return TS_NO_MEMORY from the calling function when they fail. */
#define TS_NEW(pool, pointer, count, error)                                                                            \
    do {                                                                                                               \
        (pointer) = ts_pool_allocate(pool, count, sizeof(__typeof__(*(pointer))), error);                              \
        if (!(pointer))                                                                                                \
            return TS_NO_MEMORY;                                                                                       \
    } while (0)

/* Makes room for `count` items in a growing array whose size_t `capacity` starts at 0. */
#define TS_RESERVE(pool, pointer, capacity, count, error)                                                              \
    do {                                                                                                               \
        size_t wanted_ = (count);                                                                                      \
        if (wanted_ > (capacity)) {                                                                                    \
            wanted_ = wanted_ > 2 * (capacity) ? wanted_ : 2 * (capacity);                                             \
            void *grown_ = ts_pool_resize(pool, pointer, wanted_, sizeof(__typeof__(*(pointer))), error);              \
            if (!grown_)                                                                                               \
                return TS_NO_MEMORY;                                                                                   \
            (pointer) = grown_;                                                                                        \
            (capacity) = wanted_;                                                                                      \
        }                                                                                                              \
    } while (0)

#endif
