/* Profiles of real simulations. No test looks at how long anything takes. */
#include "profile/report.h"
#include "support/readings.h"
#include "support/shapes.h"

#include <jansson.h>
#include <string.h>

static const step_path fused = {.kernels = TS_KERNELS_FUSED, .patch_vertices = 40};
static const ts_ceilings round_ceilings = {.memory = 1e9, .shared = 1e10, .local = 1e11, .flops = 1e12, .launch = 1e-6};
static const ts_machine small_gpu = {.is_gpu = true,
                                     .units = 2,
                                     .warp = 32,
                                     .line = 128,
                                     .sector = 32,
                                     .l1_bytes = 16 << 10,
                                     .shared_bytes = 16 << 20,
                                     .local_bytes = 48 << 10,
                                     .unit_items = 512};

static ts_scene *cube_on_floor(uint32_t cells, step_path path) {
    ts_scene *scene = new_scene((scene_setup){.path = path});
    add_body(scene, cube_mesh(0.1, cells), data_sheet(1e4, 0.3),
             (placement){.velocity = VEC(0.1, -0.2, 0), .element = TS_ELEMENT_LINEAR});
    add_floor(scene);
    return scene;
}

static ts_sim *driven_cube(void) {
    ts_scene *scene = cube_on_floor(3, fused);
    add_moving_pin(scene, slab(-1, 0.001), TS_AXIS_X, (ts_motion_key){.time = 1, .translate = {0.05}});
    ts_sim *sim = start_on(scene, fused);
    double *forces = stage_allocate(3 * mesh_info(ts_scene_body_mesh(scene, 0)).vertices, sizeof *forces);
    forces[40] = 0.1;
    assert_ok(ts_sim_set_forces(sim, 0, 0, forces, &test_error));
    advance(sim, 0.04);
    return sim;
}

static void profiling_leaves_the_future_as_it_was(void **state) {
    (void)state;
    ts_sim *plain = driven_cube(), *watched = driven_cube();
    uint64_t memory = shared_device()->allocated_bytes;
    ts_profile *profile;
    assert_ok(ts_profile_create(watched, &(ts_profile_def){.size = sizeof(ts_profile_def), .compare = true}, &profile,
                                &test_error));
    assert_int_equal(profile->rung_count, TS_MOST_RUNGS);
    ts_profile_destroy(profile);
    assert_int_equal(shared_device()->allocated_bytes, memory);
    assert_vec_near(read_pin_force(watched, 0), read_pin_force(plain, 0), 0);
    run_frames(plain, 4);
    run_frames(watched, 4);
    assert_int_equal(read_hash(watched, 0), read_hash(plain, 0));
    assert_int_equal(read_world(watched).steps, read_world(plain).steps);
}

static void the_clone_does_what_the_original_would(void **state) {
    (void)state;
    ts_sim *sim = driven_cube();
    ts_clone clone;
    assert_ok(ts_clone_make(sim, &clone, &test_error));
    assert_ok(ts_clone_take_path(&clone, TS_KERNELS_FUSED, TS_ORDER_AUTO, &test_error));
    uint64_t hashes[2];
    for (int run = 0; run < 2; run++) {
        assert_ok(ts_clone_rewind(&clone, &test_error));
        run_steps(&clone.sim, 100);
        hashes[run] = read_hash(&clone.sim, 0);
    }
    ts_clone_release(&clone);
    run_steps(sim, 100);
    assert_int_equal(hashes[0], read_hash(sim, 0));
    assert_int_equal(hashes[1], hashes[0]);
}

static const ts_rung *modelled(const ts_sim *sim) {
    ts_rung *rung = stage_allocate(1, sizeof *rung);
    assert_ok(ts_model_rung(sim, &small_gpu, &round_ceilings, rung, &test_error));
    assert_ok(ts_pattern_of(sim, false, &rung->pattern, &test_error));
    return rung;
}

static const ts_rung *gathered(ts_order order) {
    step_path path = {.kernels = TS_KERNELS_GATHER, .order = order};
    return modelled(start_on(cube_on_floor(14, path), path));
}

static void reordering_cuts_the_traffic_of_every_kernel_and_no_arithmetic(void **state) {
    (void)state;
    const ts_rung *shuffled = gathered(TS_ORDER_SHUFFLED),
                  *ordered[] = {gathered(TS_ORDER_MORTON), gathered(TS_ORDER_RCM)};
    for (size_t i = 0; i < COUNT_OF(ordered); i++) {
        assert_below(4 * ordered[i]->pattern.median_span, shuffled->pattern.median_span);
        for (size_t kernel = 0; kernel < 3; kernel++) {
            const double *before = shuffled->costs[kernel].modelled.of, *after = ordered[i]->costs[kernel].modelled.of;
            /* The last kernel reads each force once, in any order. */
            assert_below(after[TS_MOVED_BYTES], (kernel < 2 ? 0.8 : 1) * before[TS_MOVED_BYTES]);
            assert_near(after[TS_FLOPS], before[TS_FLOPS], 0);
            assert_near(after[TS_MEMORY_BYTES], 0, 0);
        }
    }
}

static void the_model_visits_every_spring_of_every_patch(void **state) {
    (void)state;
    step_path whole = {.kernels = TS_KERNELS_FUSED, .patch_vertices = 1000};
    const ts_scene *scene = cube_on_floor(4, fused);
    ts_plan_info plan = plan_info(scene);
    const ts_sim *uncut = start_on(scene, whole);
    const ts_springs *records = uncut->store.bodies[0].topology->bundled;
    const double *one = modelled(uncut)->costs[0].modelled.of;
    assert_int_equal(2 * records[TS_TET_PAIRS].count + records[TS_TETS].count, plan.tets);
    assert_near(one[TS_CORNER_READS],
                (double)(2 * records[TS_EDGES].count + 4 * records[TS_TETS].count + 5 * records[TS_TET_PAIRS].count),
                0);
    assert_near(one[TS_TILE_LOADS], (double)plan.vertices, 0);

    const ts_sim *sim = start_on(scene, fused);
    const double *many = modelled(sim)->costs[0].modelled.of;
    assert_near(many[TS_TILE_LOADS], (double)(plan.vertices + sim->store.bodies[0].layout->halo_count), 0);
    assert_above(many[TS_FLOPS], one[TS_FLOPS]);

    step_path plain = {.kernels = TS_KERNELS_GATHER, .order = TS_ORDER_FILE};
    const ts_rung *gather = modelled(start_on(cube_on_floor(4, plain), plain));
    double flops = 0;
    for (size_t kernel = 0; kernel < TS_MOST_STEP_KERNELS; kernel++)
        flops += gather->costs[kernel].modelled.of[TS_FLOPS];
    /* A pair works through all three of its edges, even those that another record has. */
    const double edge_flops = gather->costs[0].modelled.of[TS_FLOPS] / (double)plan.edges;
    assert_near(flops + edge_flops * (double)(3 * records[TS_TET_PAIRS].count + records[TS_EDGES].count - plan.edges),
                one[TS_FLOPS], 0);
}

/* Counters that count launches: the first pass all of them, the second those of one kernel. One count is broken. */
typedef struct {
    ts_device *device;
    cl_kernel first;
    double all, of_first;
} launch_counter;

static cl_event *count_launch(void *self, cl_kernel kernel) {
    launch_counter *counter = self;
    counter->first = counter->first ? counter->first : kernel;
    counter->all++;
    counter->of_first += kernel == counter->first;
    return NULL;
}

static ts_status start_counting(void *self, size_t pass, ts_error *error) {
    (void)pass, (void)error;
    launch_counter *counter = self;
    *counter = (launch_counter){.device = counter->device};
    counter->device->watch_launch = count_launch;
    counter->device->watcher = counter;
    return TS_OK;
}

static ts_status stop_counting(void *self, size_t pass, ts_counts *counts, ts_error *error) {
    (void)error;
    launch_counter *counter = self;
    counter->device->watch_launch = NULL;
    counts->of[pass ? TS_L1_HITS : TS_L1_LOOKUPS] = pass ? counter->of_first : counter->all;
    counts->of[TS_SHARED_HITS] = -1;
    return TS_OK;
}

static void counters_see_one_kernel_at_a_time_and_count_for_one_step(void **state) {
    (void)state;
    step_path path = {.kernels = TS_KERNELS_GATHER, .order = TS_ORDER_FILE};
    launch_counter counter = {.device = shared_device()};
    const ts_counters counters = {"launches", 2, &counter, start_counting, stop_counting, NULL};
    ts_rung *rung = stage_allocate(1, sizeof *rung);
    ts_clone clone;
    assert_ok(ts_clone_make(start_on(cube_on_floor(2, path), path), &clone, &test_error));
    assert_ok(ts_clone_take_path(&clone, path.kernels, path.order, &test_error));
    assert_ok(ts_time_rung(&clone, rung, &test_error));
    assert_ok(ts_count_rung(&clone, &counters, rung, &test_error));
    ts_clone_release(&clone);
    assert_string_equal(rung->costs[2].name, "gather_forces");
    for (size_t kernel = 0; kernel < 3; kernel++) {
        assert_near(rung->costs[kernel].launches, 1, 1e-9);
        assert_near(rung->costs[kernel].counted.of[TS_L1_LOOKUPS], 1, 0);
        assert_near(rung->costs[kernel].counted.of[TS_L1_HITS], 1, 0);
        assert_true(isnan(rung->costs[kernel].counted.of[TS_ALU_SECONDS]));
        assert_true(isnan(rung->costs[kernel].counted.of[TS_SHARED_HITS]));
    }
}

/* A step of 1 ms in one launch, with a tenth of everything in the model. */
static ts_profile *made_up_profile(void) {
    ts_profile *profile = stage_allocate(1, sizeof *profile);
    *profile = (ts_profile){
        .title = "t", .machine = small_gpu, .ceilings = round_ceilings, .rung_count = 1, .own = profile->rungs};
    profile->rungs[0].kernels = TS_KERNELS_FUSED;
    profile->rungs[0].step = (ts_cost){.seconds = 1e-3,
                                       .launches = 1,
                                       .local_bytes = 1024,
                                       .counted = ts_unknown_counts(),
                                       .modelled = {{[TS_L1_HITS] = 1,
                                                     [TS_L1_LOOKUPS] = 10,
                                                     [TS_MEMORY_BYTES] = 1e5,
                                                     [TS_ALU_SECONDS] = 1e-4,
                                                     [TS_PIPE_SECONDS] = 1e-4}}};
    return profile;
}

static void a_modelled_figure_is_never_called_a_counter(void **state) {
    (void)state;
    ts_profile *profile = made_up_profile();
    double *counted = profile->rungs[0].step.counted.of;
    counted[TS_L1_HITS] = 3;
    assert_false(ts_figure_of(profile, &profile->own->step, TS_FIGURE_CACHE_HIT).is_counted);
    counted[TS_L1_LOOKUPS] = 4;
    const char *text;
    assert_ok(ts_profile_report(profile, TS_REPORT_JSON, &text, &test_error));
    json_t *report = json_loads(text, 0, NULL);
    json_t *hit = json_pack("{s:f, s:s, s:f}", "percent", 75.0, "source", "counter", "model", 10.0);
    json_t *alu = json_pack("{s:f, s:s}", "percent", 10.0, "source", "model");
    assert_true(json_equal(json_object_get(report, "cache_hit"), hit));
    assert_true(json_equal(json_object_get(report, "alu_utilisation"), alu));
    json_decref(json_pack("[o, o, o]", report, hit, alu));
    assert_ok(ts_profile_report(profile, TS_REPORT_TEXT, &text, &test_error));
    assert_true(strstr(text, "75.0 c") && strstr(text, "10.0 m") && !strstr(text, "10.0 c"));
    assert_fails(ts_profile_report(profile, (ts_report)7, &text, &test_error), TS_BAD_INPUT, "no kind of report");
    ts_pool_release(&profile->pool);
}

static void the_limit_is_what_runs_nearest_its_ceiling(void **state) {
    (void)state;
    static const struct {
        ts_count count;
        double value;
        const char *sentence;
    } cases[] = {
        {TS_MEMORY_BYTES, 8e5, "The limit is memory: memory runs at 80% of its ceiling (counter)."},
        {TS_MOVED_BYTES, 7e6, "The limit is memory: the shared cache runs at 70% of its ceiling (counter)."},
        {TS_PIPE_SECONDS, 6e-4,
         "The limit is local memory: the local-memory pipe runs at 60% of its ceiling (counter)."},
        {TS_ALU_SECONDS, 9e-4, "The limit is arithmetic: the ALUs run at 90% of their ceiling (counter)."},
        {TS_ISSUE_SECONDS, 2e-4,
         "The nearest limit is arithmetic: instructions fill 20% of the issue slots (counter), and"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ts_profile *profile = made_up_profile();
        profile->rungs[0].step.counted.of[cases[i].count] = cases[i].value;
        ts_words sentence = ts_limit_sentence(profile, profile->own);
        sentence.text[strlen(cases[i].sentence)] = '\0';
        assert_string_equal(sentence.text, cases[i].sentence);
    }
    ts_profile *profile = made_up_profile();
    profile->rungs[0].step.launches = 500;
    assert_int_equal(ts_limit_of(profile, profile->own), TS_LIMIT_LAUNCHES);
}

static bool always(void *context) {
    (void)context;
    return true;
}

static void a_profile_that_is_stopped_leaves_the_device_as_it_was(void **state) {
    (void)state;
    const ts_scene *scene = cube_on_floor(2, fused);
    ts_sim_def def = sim_def(&scene, 1, fused);
    def.should_stop = always;
    ts_device *device = shared_device();
    ts_sim *sim = start_def(device, def);
    const ts_device before = *device;
    ts_profile *profile;
    assert_fails(ts_profile_create(sim, NULL, &profile, &test_error), TS_INTERRUPTED, "interrupted");
    assert_null(profile);
    assert_true(device->queue == before.queue && !device->watch_launch &&
                device->allocated_bytes == before.allocated_bytes);
    assert_fails(ts_profile_create(NULL, NULL, &profile, &test_error), TS_BAD_INPUT, "needs a simulation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(profiling_leaves_the_future_as_it_was),
        staged_test(the_clone_does_what_the_original_would),
        staged_test(reordering_cuts_the_traffic_of_every_kernel_and_no_arithmetic),
        staged_test(the_model_visits_every_spring_of_every_patch),
        staged_test(counters_see_one_kernel_at_a_time_and_count_for_one_step),
        staged_test(a_modelled_figure_is_never_called_a_counter),
        staged_test(the_limit_is_what_runs_nearest_its_ceiling),
        staged_test(a_profile_that_is_stopped_leaves_the_device_as_it_was),
    };
    return run_staged_tests(tests);
}
