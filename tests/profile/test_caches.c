/* The model on access patterns whose answer is known. */
#include "profile/trace.h"
#include "support/check.h"

#include <stdlib.h>

enum { KIB = 1024, WARP = 32 };

static const ts_machine gpu = {.is_gpu = true,
                               .units = 1,
                               .warp = WARP,
                               .line = 128,
                               .sector = 32,
                               .l1_bytes = 32 * KIB,
                               .shared_bytes = 256 * KIB,
                               .local_bytes = 24 * KIB,
                               .local_takes_l1 = true,
                               .unit_items = 1024};
static const ts_machine cpu = {.units = 1,
                               .warp = 8,
                               .line = 64,
                               .sector = 64,
                               .l1_bytes = 8 * KIB,
                               .l2_bytes = 64 * KIB,
                               .shared_bytes = 256 * KIB};

/* Each warp goes `rounds` times through `items` items, `stride` apart. */
typedef struct {
    uint32_t items, item_bytes, stride, rounds;
    ts_access access;
    bool is_local, is_private; /* the second: each warp has an array of its own */
    uint32_t groups, warps, local_bytes, launches;
    bool loops;
} sweep;

static void write_sweep(ts_trace *trace, const void *context, size_t group, uint32_t item) {
    const sweep *pattern = context;
    uint32_t width = trace->caches->machine->warp, items[TS_MOST_LANES];
    (void)group;
    for (uint32_t first = 0; first < pattern->rounds * pattern->items; first += width) {
        for (uint32_t lane = 0; lane < width; lane++)
            items[lane] = (first + lane) % pattern->items * pattern->stride;
        if (pattern->is_local)
            ts_trace_local(trace, 0, pattern->item_bytes, items, width, pattern->access);
        else
            ts_trace_items(trace, ts_array_address(pattern->is_private ? item : 0), pattern->item_bytes, items, width,
                           pattern->access);
    }
}

/* The counts of the last launch. */
static ts_counts play(const ts_machine *machine, sweep pattern) {
    TS_SCRATCH(scratch);
    ts_caches caches;
    ts_counts counts = {0};
    const ts_stream stream = {pattern.groups ? pattern.groups : 1,
                              machine->warp * (pattern.warps ? pattern.warps : 1),
                              pattern.local_bytes,
                              pattern.loops,
                              write_sweep,
                              &pattern};
    assert_int_equal(ts_caches_make(machine, &scratch, &caches, NULL), TS_OK);
    for (uint32_t launch = 0; launch == 0 || launch < pattern.launches; launch++)
        assert_int_equal(ts_trace_launch(&caches, &stream, &counts, NULL), TS_OK);
    return counts;
}

static double l1_hits(ts_counts counts) {
    return counts.of[TS_L1_HITS] / counts.of[TS_L1_LOOKUPS];
}

static sweep reading(uint32_t bytes, uint32_t rounds) {
    return (sweep){.items = bytes / 4, .item_bytes = 4, .stride = 1, .rounds = rounds};
}

static void a_stride_sets_the_sectors_of_a_request(void **state) {
    (void)state;
    static const uint32_t cases[][3] = {{4, 0, 1}, {4, 1, 4}, {4, 2, 8}, {4, 8, 32}, {4, 2048, 32}, {16, 1, 16}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ts_counts counts =
            play(&gpu, (sweep){.items = 320, .item_bytes = cases[i][0], .stride = cases[i][1], .rounds = 1});
        assert_near(counts.of[TS_REQUESTS], 10, 0);
        assert_near(counts.of[TS_REQUEST_SECTORS], 10 * cases[i][2], 0);
    }
}

static void a_stream_never_hits_on_a_gpu_and_mostly_does_on_a_cpu(void **state) {
    (void)state;
    ts_counts counts = play(&gpu, reading(512 * KIB, 1));
    assert_near(l1_hits(counts), 0, 0);
    assert_near(counts.of[TS_MOVED_BYTES], 512 * KIB, 0);
    assert_near(counts.of[TS_MEMORY_BYTES], 512 * KIB, 0);
    assert_near(l1_hits(play(&cpu, reading(512 * KIB, 1))), 15.0 / 16, 0);
}

static void what_fits_hits_and_what_does_not_falls_to_the_next_cache(void **state) {
    (void)state;
    assert_near(l1_hits(play(&gpu, reading(32 * KIB, 4))), 0.75, 0);
    ts_counts counts = play(&gpu, reading(36 * KIB, 4));
    assert_near(l1_hits(counts), 0, 0);
    assert_near(counts.of[TS_SHARED_HITS] / counts.of[TS_SHARED_LOOKUPS], 0.75, 0);
    assert_near(counts.of[TS_MEMORY_BYTES], 36 * KIB, 0);
    assert_near(play(&cpu, reading(64 * KIB, 4)).of[TS_MOVED_BYTES], 64 * KIB, 0);
    assert_near(play(&cpu, reading(128 * KIB, 4)).of[TS_MOVED_BYTES], 4 * 128 * KIB, 0);
}

static void a_lone_sector_takes_the_room_of_a_line(void **state) {
    (void)state;
    assert_near(l1_hits(play(&gpu, (sweep){.items = 256, .item_bytes = 4, .stride = 32, .rounds = 2})), 0.5, 0);
    assert_near(l1_hits(play(&gpu, (sweep){.items = 512, .item_bytes = 4, .stride = 32, .rounds = 2})), 0, 0);
}

static void random_reads_hit_as_often_as_the_cache_covers_the_array(void **state) {
    (void)state;
    TS_SCRATCH(scratch);
    ts_caches caches;
    assert_int_equal(ts_caches_make(&cpu, &scratch, &caches, NULL), TS_OK);
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 100000; i++)
        ts_caches_touch(&caches, 0, (uint64_t)(erand48(seed) * 4 * (double)cpu.l1_bytes / cpu.line), TS_READ);
    assert_near(l1_hits(caches.counts), 0.25, 0.01);
}

static void warps_share_their_unit_and_no_more(void **state) {
    (void)state;
    sweep pattern = reading(16 * KIB, 2);
    pattern.warps = 4;
    assert_near(l1_hits(play(&gpu, pattern)), 7.0 / 8, 0);
    pattern.is_private = true;
    assert_near(l1_hits(play(&gpu, pattern)), 0, 0);

    ts_machine two = gpu;
    two.units = 2;
    pattern = reading(16 * KIB, 1);
    pattern.groups = 2;
    assert_near(l1_hits(play(&gpu, pattern)), 0.5, 0);
    assert_near(l1_hits(play(&two, pattern)), 0, 0);
    assert_near(play(&two, pattern).of[TS_MEMORY_BYTES], 16 * KIB, 0);
}

static void a_gpu_forgets_its_l1_between_launches_but_not_within_one(void **state) {
    (void)state;
    sweep pattern = reading(4 * KIB, 1);
    pattern.launches = 2;
    assert_near(l1_hits(play(&gpu, pattern)), 0, 0);
    assert_near(play(&gpu, pattern).of[TS_MEMORY_BYTES], 0, 0);
    assert_near(l1_hits(play(&cpu, pattern)), 1, 0);
    pattern.loops = true;
    assert_near(l1_hits(play(&gpu, pattern)), 1, 0);
}

static void a_gpu_writes_through_and_a_cpu_fetches_then_writes_back(void **state) {
    (void)state;
    sweep pattern = reading(4 * KIB, 3);
    pattern.access = TS_WRITE;
    assert_near(play(&gpu, pattern).of[TS_MOVED_BYTES], 3 * 4 * KIB, 0);
    assert_near(play(&gpu, pattern).of[TS_MEMORY_BYTES], 4 * KIB, 0);
    assert_near(play(&cpu, pattern).of[TS_MOVED_BYTES], 2 * 4 * KIB, 0);
    assert_near(play(&cpu, pattern).of[TS_MEMORY_BYTES], 2 * 4 * KIB, 0);
}

static void local_memory_takes_room_from_l1_and_limits_occupancy(void **state) {
    (void)state;
    sweep pattern = reading(16 * KIB, 2);
    pattern.local_bytes = 24 * KIB;
    assert_near(l1_hits(play(&gpu, pattern)), 0, 0);
    assert_near(ts_stream_occupancy(&gpu, &(ts_stream){.groups = 9, .group_size = 256}), 1, 0);
    assert_near(ts_stream_occupancy(&gpu, &(ts_stream){.groups = 9, .group_size = 256, .local_bytes = 10 * KIB}), 0.5,
                0);
    assert_near(ts_stream_occupancy(&gpu, &(ts_stream){.groups = 1, .group_size = 256}), 0.25, 0);
}

static void lanes_in_one_bank_take_turns(void **state) {
    (void)state;
    static const uint32_t cases[][4] = {{4, 1, TS_READ, 1},   {4, 2, TS_READ, 2}, {4, 3, TS_READ, 1},
                                        {4, 32, TS_READ, 32}, {4, 0, TS_READ, 1}, {4, 0, TS_WRITE, 32},
                                        {16, 1, TS_READ, 4},  {16, 2, TS_READ, 8}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sweep pattern = {.items = WARP,
                         .item_bytes = cases[i][0],
                         .stride = cases[i][1],
                         .rounds = 1,
                         .access = cases[i][2],
                         .is_local = true};
        assert_near(play(&gpu, pattern).of[TS_PIPE_BYTES], 128 * cases[i][3], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stride_sets_the_sectors_of_a_request),
        cmocka_unit_test(a_stream_never_hits_on_a_gpu_and_mostly_does_on_a_cpu),
        cmocka_unit_test(what_fits_hits_and_what_does_not_falls_to_the_next_cache),
        cmocka_unit_test(a_lone_sector_takes_the_room_of_a_line),
        cmocka_unit_test(random_reads_hit_as_often_as_the_cache_covers_the_array),
        cmocka_unit_test(warps_share_their_unit_and_no_more),
        cmocka_unit_test(a_gpu_forgets_its_l1_between_launches_but_not_within_one),
        cmocka_unit_test(a_gpu_writes_through_and_a_cpu_fetches_then_writes_back),
        cmocka_unit_test(local_memory_takes_room_from_l1_and_limits_occupancy),
        cmocka_unit_test(lanes_in_one_bank_take_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
