#include "base/pool.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Stands before each allocation. No block points at its pool, so a pool can be moved by assignment. */
typedef struct ts_pool_block {
    alignas(max_align_t) struct ts_pool_block *next;
    struct ts_pool_block *previous;
} block;

static void *attach(ts_pool *pool, block *added) {
    *added = (block){.next = pool->first};
    if (pool->first)
        pool->first->previous = added;
    pool->first = added;
    return added + 1;
}

static block *detach(ts_pool *pool, void *memory) {
    if (!memory)
        return NULL;
    block *removed = (block *)memory - 1;
    *(removed->previous ? &removed->previous->next : &pool->first) = removed->next;
    if (removed->next)
        removed->next->previous = removed->previous;
    return removed;
}

static bool fits(size_t count, size_t size) {
    return size == 0 || count <= (PTRDIFF_MAX - sizeof(block)) / size;
}

static void *refuse(size_t count, size_t size, ts_error *error) {
    ts_error_write(error, "out of memory: could not allocate %.1f MB", (double)count * (double)size / 1e6);
    return NULL;
}

void *ts_pool_allocate(ts_pool *pool, size_t count, size_t size, ts_error *error) {
    block *added = fits(count, size) ? calloc(1, sizeof(block) + count * size) : NULL;
    return added ? attach(pool, added) : refuse(count, size, error);
}

void *ts_pool_resize(ts_pool *pool, void *memory, size_t count, size_t size, ts_error *error) {
    if (!fits(count, size))
        return refuse(count, size, error);
    block *old = detach(pool, memory);
    block *moved = realloc(old, sizeof(block) + count * size);
    if (moved)
        return attach(pool, moved);
    if (old)
        attach(pool, old);
    return refuse(count, size, error);
}

void ts_pool_free(ts_pool *pool, void *memory) {
    free(detach(pool, memory));
}

void ts_pool_release(ts_pool *pool) {
    block *next = pool->first;
    pool->first = NULL; /* first, since the pool may itself lie in one of its blocks */
    while (next) {
        block *freed = next;
        next = freed->next;
        free(freed);
    }
}

ts_status ts_pool_print(ts_pool *pool, char **text, ts_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    TS_NEW(pool, *text, size, error);
    va_start(arguments, format);
    vsnprintf(*text, size, format, arguments);
    va_end(arguments);
    return TS_OK;
}
