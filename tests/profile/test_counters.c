/* The sources of counters, as far as they go without the hardware. */
#include "profile/counters.h"
#include "support/check.h"

#include <linux/perf_event.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef TS_CUPTI_FOLDER
#include "profile/cupti.h"
#endif

enum { PAGES = 2000 };

/* A driver's worker: it exists before counting starts. */
static void *touch_pages(void *turns) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    pthread_barrier_wait(turns);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    pthread_barrier_wait(turns);
    munmap(memory, PAGES * page);
    return NULL;
}

/* Page faults stand in for lookups, since the kernel counts them on any processor. None of them goes to a disk. */
static void perf_counts_the_threads_that_already_run(void **state) {
    (void)state;
    const ts_perf_cache caches[] = {
        {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_MAX + 100, PERF_COUNT_SW_MAX + 100, TS_SHARED_LOOKUPS, TS_SHARED_HITS},
        {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MAJ, TS_L1_LOOKUPS, TS_L1_HITS}};
    static ts_pool pool;
    ts_counters counters;
    ts_error error = {""};
    assert_int_equal(ts_perf_open(caches, 1, &pool, &counters, &error), TS_DEVICE_FAILED);
    assert_true(strlen(error.message) > 0);
    if (ts_perf_open(caches, 2, &pool, &counters, &error) != TS_OK) {
        print_message("%s\n", error.message);
        skip();
    }
    assert_int_equal(counters.passes, 1);
    pthread_t worker;
    pthread_barrier_t turns;
    pthread_barrier_init(&turns, NULL, 2);
    assert_int_equal(pthread_create(&worker, NULL, touch_pages, &turns), 0);
    ts_counts counts = ts_unknown_counts();
    assert_int_equal(counters.start(counters.self, 0, NULL), TS_OK);
    pthread_barrier_wait(&turns);
    pthread_barrier_wait(&turns);
    assert_int_equal(counters.stop(counters.self, 0, &counts, NULL), TS_OK);
    pthread_join(worker, NULL);
    counters.close(counters.self);
    ts_pool_release(&pool);
    /* A sanitizer's shadow memory adds an eighth. */
    assert_in_range(counts.of[TS_L1_LOOKUPS], PAGES, 1.25 * PAGES);
    assert_in_range(counts.of[TS_L1_HITS], PAGES, counts.of[TS_L1_LOOKUPS]);
    assert_true(isnan(counts.of[TS_SHARED_LOOKUPS]));
}

static void another_vendors_gpu_says_why_it_has_none(void **state) {
    (void)state;
    TS_SCRATCH(scratch);
    ts_counters counters;
    ts_error error;
    assert_int_equal(ts_counters_open(&(ts_device){.info.is_gpu = true}, &scratch, &counters, &error),
                     TS_DEVICE_FAILED);
    assert_non_null(strstr(error.message, "NVIDIA"));
}

/* CUPTI knows each chip's metrics without seeing one. */
static void every_metric_has_a_pass_on_nvidias_chips(void **state) {
    (void)state;
#ifdef TS_CUPTI_FOLDER
    static const char *const chips[] = {"GA102", "AD102", "GH100", "GB202"};
    for (size_t chip = 0; chip < sizeof chips / sizeof *chips; chip++) {
        TS_SCRATCH(scratch);
        ts_schedule schedule = {.pool = &scratch, .chip = chips[chip]};
        assert_int_equal(ts_cupti_load(&schedule.library, NULL), TS_OK);
        assert_int_equal(ts_schedule_make(&schedule, NULL), TS_OK);
        int times[TS_COUNTS] = {0};
        for (const ts_pass *pass = schedule.passes; pass != schedule.passes + schedule.pass_count; pass++)
            for (size_t i = 0; i < pass->count; i++)
                times[pass->metrics[i]->count]++;
        ts_schedule_release(&schedule);
        for (int count = 0; count < TS_COUNTS; count++)
            assert_int_equal(times[count], count <= TS_MEMORY_BYTES || count >= TS_ALU_SECONDS);
    }
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perf_counts_the_threads_that_already_run),
        cmocka_unit_test(another_vendors_gpu_says_why_it_has_none),
        cmocka_unit_test(every_metric_has_a_pass_on_nvidias_chips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
