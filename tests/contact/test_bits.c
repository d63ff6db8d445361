/* A crumple gives the same bits, however and whenever its pairs were found. Also what decides when they are. */
#include "collision/parts.h"
#include "collision/period.h"
#include "contact/watch.h"
#include "control/sim.h"

enum { FRAMES = 20 };

static const ts_scene *crumple_in(const char *weather, const char *kernels) {
    return scene_of(
        "solver: {kernels: %s}\n%s\n"
        "colliders: [{mesh: meshes/bowl.obj, motion: [{time: 0}, {time: 1, rotate: [0, 90, 0]}]}]\nbodies:\n"
        "- {sheet: {size: [0.2, 0.1], cells: [12, 6]}, rotate: [0, 10, 80], translate: [0, 0.015, -0.05], velocity: "
        "[0, -1, 0]}\n"
        "- {box: {size: [0.03, 0.03, 0.03], cells: [2, 2, 2]}, translate: [0, 0.23, -0.01], velocity: [0, -1, 0]}",
        kernels, weather);
}

/* Heavy, so that it stays down. */
static const ts_scene *crumple(const char *kernels) {
    return crumple_in("gravity: [0, -60, 0]", kernels);
}

/* Friction must have had its part, though the cloth may be in the air at the end. */
static void run_crumple(ts_sim *sim) {
    uint32_t most_anchors = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        run_frames(sim, 1);
        most_anchors = sim->contact->saved_count > most_anchors ? sim->contact->saved_count : most_anchors;
    }
    assert_true(most_anchors > 20);
}

static ts_sim *usual_run(void) {
    ts_sim *sim = start(crumple("fused"));
    run_crumple(sim);
    return sim;
}

static void check_same(ts_sim *sim, size_t world, ts_sim *expected) {
    double force[3];
    assert_int_equal(read_hash(sim, world), read_hash(expected, 0));
    assert_ok(ts_sim_get_collider_force(sim, world, 0, force, &test_error));
    assert_vec_near(ts_vec_at(force, 0), read_collider_force(expected, 0), 0);
}

static void on_every_patch_path(void **state) {
    (void)state;
    const char *const winds[] = {"gravity: [0, -60, 0]", "wind: {velocity: [1, 0, 0], gusts: 0.3}"};
    const step_path paths[] = {{0}, {.shape = TS_PATCH_GPU, .patch_vertices = 30}, {.shape = TS_PATCH_CPU}, {0}};
    for (size_t wind = 0; wind < COUNT_OF(winds); wind++) {
        ts_sim *sims[COUNT_OF(paths)];
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            sims[i] = start_on(crumple_in(winds[wind], i >= 2 ? "resident" : "fused"), paths[i]);
            run_crumple(sims[i]);
            check_same(sims[i], 0, sims[0]);
            assert_int_equal(sims[i]->contact->steps != NULL, sims[i]->store.device->can_trade_halos && i == 3);
        }
    }
}

static void whenever_pairs_are_found(void **state) {
    (void)state;
    ts_sim *sim = start(crumple("auto"));
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        sim->contact->foresight = frame % 2 ? 1 : 500;
        run_frames(sim, 1);
    }
    check_same(sim, 0, usual_run());
}

/* With queues of one entry every extension fails, and the list is found anew. */
static void whether_lists_are_extended_or_not(void **state) {
    (void)state;
    ts_sim *extending = start(crumple("auto")), *failing = start(crumple("auto"));
    uint32_t renewed = 0;
    failing->contact->counts.queue = 1;
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        run_frames(extending, 1);
        renewed += extending->contact->report->renewed;
    }
    run_crumple(failing);
    assert_true(renewed > 0);
    check_same(failing, 0, extending);
}

/* Small lists overflow and grow. A new engine's points may be in another order. */
static void through_new_engines_and_full_tables(void **state) {
    (void)state;
    ts_sim *sim = start(crumple("auto"));
    bool have_pairs_grown = false, have_meetings_grown = false, have_points_moved = false;
    for (int frame = 0; frame < FRAMES; frame++) {
        sim->engine.has_stalled = frame % 2;
        sim->engine.def.patch_vertices = frame % 3 ? 0 : 30;
        const uint32_t place = sim->contact->places[40];
        assert_ok(ts_reassemble(sim, TS_KERNELS_AUTO, &test_error));
        have_points_moved |= sim->contact->places[40] != place;
        sim->contact->counts.meetings = 1;
        sim->contact->counts.capacity = 256;
        run_frames(sim, 1);
        have_pairs_grown |= sim->contact->counts.capacity > 256;
        have_meetings_grown |= sim->contact->counts.meetings > 1;
    }
    assert_true(have_pairs_grown && have_meetings_grown && have_points_moved);
    check_same(sim, 0, usual_run());
}

/* Each frame starts with no more room for pushes and anchors than its saved anchors take. */
static void with_too_little_room_for_touches(void **state) {
    (void)state;
    const char *const kernels[] = {"fused", "resident"};
    ts_sim *usual = usual_run();
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        ts_sim *sim = start(crumple(kernels[i]));
        int growths = 0;
        for (int frame = 0; frame < FRAMES; frame++) {
            const uint32_t room = sim->contact->counts.touches = sim->contact->saved_count + 1;
            sim->contact->foresight = frame % 2 ? 1 : 500;
            run_frames(sim, 1);
            growths += sim->contact->counts.touches > room;
        }
        assert_true(growths > FRAMES / 4);
        check_same(sim, 0, usual);
        assert_int_equal(sim->store.worlds->progress.retries, usual->store.worlds->progress.retries);
    }
}

/* A single step has fewer pushes than anchors, so the room runs out only when those are saved. */
static void with_too_little_room_to_save_anchors(void **state) {
    (void)state;
    ts_sim *tight = usual_run(), *roomy = usual_run();
    int growths = 0;
    for (int step = 0; step < 100; step++) {
        const uint32_t room = tight->contact->counts.touches = tight->contact->saved_count;
        run_steps(tight, 1);
        run_steps(roomy, 1);
        assert_int_equal(tight->contact->saved_count, roomy->contact->saved_count);
        growths += tight->contact->saved_count > room;
    }
    assert_true(growths > 0);
    check_same(tight, 0, roomy);
}

static void a_list_too_large_for_the_device_is_refused(void **state) {
    (void)state;
    const ts_scene *scene = crumple("auto");
    ts_sim *sim = start_def(limited_device(1 << 28, 0, 0), sim_def(&scene, 1, (step_path){0}));
    run_frames(sim, FRAMES / 2);
    assert_fails(ts_contact_hold_pairs(sim->contact, 1 << 22, &test_error), TS_DEVICE_FAILED,
                 "too many for the device");
    run_frames(sim, FRAMES / 2);
    check_same(sim, 0, usual_run());
}

static void beside_other_worlds(void **state) {
    (void)state;
    const ts_scene *scenes[] = {
        scene_of("bodies: [{box: {size: [1, 1, 1], cells: [1, 1, 1]}}]"), crumple("auto"),
        scene_of(
            "colliders: [{mesh: meshes/bowl.obj}]\n"
            "bodies: [{sheet: {size: [0.05, 0.05], cells: [8, 8]}, translate: [0, 0.03, 0], velocity: [0, -9, 0]}]")};
    ts_sim *sim = start_def(shared_device(), sim_def(scenes, COUNT_OF(scenes), (step_path){0}));
    run_frames(sim, FRAMES);
    check_same(sim, 1, usual_run());
}

/* The time of a step is in the benchmark. Here: a flat sheet of any size has no pairs to look at. */
static void a_flat_sheet_has_no_pairs(void **state) {
    (void)state;
    for (int cells = 32; cells <= 128; cells *= 2) {
        ts_sim *sim =
            start(scene_of("bodies: [{sheet: {size: [1, 1], cells: [%d, %d]}, velocity: [3, 0, 0]}]", cells, cells));
        sim->contact->counts.capacity = 256;
        run_steps(sim, 3);
        assert_int_equal(sim->contact->counts.capacity, 256);
        assert_int_equal(sim->contact->report->pairs, 0);
    }
}

/* The leaves of two sheets start mixed. Were they left so, half of the gaps between leaves would be as wide as the
 * sheets are apart. */
static void a_bvh_that_has_decayed_is_rebuilt(void **state) {
    (void)state;
    ts_sim *sim =
        start(scene_of("gravity: [0, 0, 0]\nbodies:\n"
                       "- {sheet: {size: [0.2, 0.2], cells: [8, 8]}, velocity: [1, 0, 0]}\n"
                       "- {sheet: {size: [0.2, 0.2], cells: [8, 8]}, velocity: [-1, 0, 0], translate: [0, 0.008, 0]}"));
    float early, late;
    run_frames(sim, 20);
    assert_ok(ts_bvh_measure_spread(&sim->contact->bvh, &early, &test_error));
    run_frames(sim, 50);
    assert_ok(ts_bvh_measure_spread(&sim->contact->bvh, &late, &test_error));
    assert_true(late < early / 2);
}

static void the_period_follows_the_trouble(void **state) {
    (void)state;
    const uint32_t busy = TS_CONTACT_BUSY, tight = busy | TS_CONTACT_TIGHT, hurried = tight | TS_CONTACT_HURRIED;
    const uint32_t cases[][3] = {{3, 0, 6}, {1, busy, 1}, {2, busy, 3}, {6, busy, 8}, {6, tight, 6}, {6, hurried, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ts_world world = {0};
        ts_follow_contact(&world, &(ts_world_record){.period = (uint16_t)cases[i][0]}, cases[i][1]);
        assert_int_equal(world.progress.period, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {staged_test(on_every_patch_path),
                                       staged_test(whenever_pairs_are_found),
                                       staged_test(whether_lists_are_extended_or_not),
                                       staged_test(through_new_engines_and_full_tables),
                                       staged_test(with_too_little_room_for_touches),
                                       staged_test(with_too_little_room_to_save_anchors),
                                       staged_test(a_list_too_large_for_the_device_is_refused),
                                       staged_test(beside_other_worlds),
                                       staged_test(a_flat_sheet_has_no_pairs),
                                       staged_test(a_bvh_that_has_decayed_is_rebuilt),
                                       staged_test(the_period_follows_the_trouble)};
    return run_staged_tests(tests);
}
