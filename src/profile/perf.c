/* A CPU's counters. The driver's workers are threads of this process that already run, so each is counted by itself. */
#include "profile/counters.h"

#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    ts_pool *pool;
    ts_perf_cache *caches;
    int *files; /* lookups, then misses, of each thread */
    size_t file_count, file_capacity;
} perf;

static void close_files(void *self) {
    perf *source = self;
    while (source->file_count > 0)
        close(source->files[--source->file_count]);
}

static ts_status explain(int code, ts_error *error) {
    if (code == EACCES || code == EPERM)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "perf_event_open is not permitted: set kernel.perf_event_paranoid to 2 or less, and in a "
                       "container allow the call");
    if (code == ENOENT || code == EOPNOTSUPP || code == ENODEV)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "the kernel offers no cache counters for this processor, as is usual in a virtual machine");
    return TS_FAIL(error, TS_DEVICE_FAILED, "perf_event_open failed: %s", strerror(code));
}

static ts_status open_thread(perf *source, const ts_perf_cache *cache, pid_t thread, ts_error *error) {
    TS_RESERVE(source->pool, source->files, source->file_capacity, source->file_count + 2, error);
    int leader = -1;
    for (int i = 0; i < 2; i++) {
        struct perf_event_attr event = {.size = sizeof event,
                                        .type = cache->type,
                                        .config = i ? cache->miss_event : cache->lookup_event,
                                        .exclude_kernel = 1,
                                        .exclude_hv = 1};
        int file = (int)syscall(SYS_perf_event_open, &event, thread, -1, leader, PERF_FLAG_FD_CLOEXEC);
        if (file < 0 && i == 1)
            close(source->files[--source->file_count]);
        if (file < 0)
            return errno == ESRCH ? TS_OK : explain(errno, error);
        leader = source->files[source->file_count++] = file;
    }
    return TS_OK;
}

static ts_status start(void *self, size_t pass, ts_error *error) {
    perf *source = self;
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return TS_FAIL(error, TS_DEVICE_FAILED, "cannot list /proc/self/task: %s", strerror(errno));
    ts_status status = TS_OK;
    for (const struct dirent *entry; status == TS_OK && (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            status = open_thread(source, &source->caches[pass], (pid_t)strtol(entry->d_name, NULL, 10), error);
    closedir(threads);
    if (status != TS_OK)
        close_files(source);
    return status;
}

static ts_status stop(void *self, size_t pass, ts_counts *counts, ts_error *error) {
    perf *source = self;
    double totals[2] = {0};
    for (size_t i = 0; i < source->file_count; i++) {
        uint64_t value;
        totals[i % 2] += read(source->files[i], &value, sizeof value) == sizeof value ? (double)value : NAN;
    }
    close_files(source);
    if (!(totals[0] > 0 && totals[1] >= 0))
        return TS_FAIL(error, TS_DEVICE_FAILED, "the processor's counters counted nothing");
    counts->of[source->caches[pass].lookups] = totals[0];
    counts->of[source->caches[pass].hits] = fmax(totals[0] - totals[1], 0);
    return TS_OK;
}

ts_status ts_perf_open(const ts_perf_cache *caches, size_t cache_count, ts_pool *pool, ts_counters *counters,
                       ts_error *error) {
    perf *source;
    TS_NEW(pool, source, 1, error);
    TS_NEW(pool, source->caches, cache_count, error);
    source->pool = pool;
    *counters = (ts_counters){"perf_event_open", 0, source, start, stop, close_files};
    for (size_t i = 0; i < cache_count; i++) {
        source->caches[counters->passes] = caches[i];
        counters->passes += start(source, counters->passes, error) == TS_OK;
        close_files(source);
    }
    return counters->passes ? TS_OK : TS_DEVICE_FAILED;
}
