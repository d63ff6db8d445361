/* The forms that `resident` takes for large patches give the bits of the plainest path. */
#include "collision/parts.h"
#include "solver/waiting.h"

#include <string.h>

#define FLAT "self_collision: false, velocity: [0.3, -1, 0]"

enum { STEPS = 41, TRIES = 20 };

/* With a patch for each compute unit, all its work-groups run at once, unless the machine is busy. PoCL 3.1 misses a
 * stall that only some work-items see, so on a CPU these cases are left to scripts/test-intel. */
static ts_device *honest_device(void) {
    ts_device *device = waiting_device();
    device->for_tests.skips_roll_call = !device->info.is_gpu;
    if (device->is_pocl || device->info.compute_units < 2)
        skip();
    return device;
}

/* It spins into the floor. */
static const ts_scene *sheet_of(uint32_t vertices, const char *kernels, const char *more) {
    const int cells = (int)sqrt(vertices) - 1;
    return scene_of(
        "solver: {kernels: %s, precision: single}\ncolliders: [{plane: {point: [0, -0.001, 0], normal: [0, 1, "
        "0]}}]\nbodies:\n- {sheet: {size: [%g, %g], cells: [%d, %d]}, spin: [30, 90, 0], %s}",
        kernels, 0.01 * cells, 0.01 * cells, cells, cells, more);
}

/* The CPU shape has the same bits, with no shelf, no waits and no dealing. */
static ts_sim *plain_run(const ts_scene *scene, uint32_t steps) {
    ts_sim *sim = start_on(scene, (step_path){.shape = TS_PATCH_CPU});
    run_steps(sim, steps);
    return sim;
}

static ts_sim *unstalled_run(ts_device *device, const ts_scene *scene, uint32_t patch_vertices, uint32_t group) {
    ts_sim_def def = sim_def(&scene, 1, (step_path){.shape = TS_PATCH_GPU, .patch_vertices = patch_vertices});
    def.work_group = group;
    for (int tries = 0;; tries++) {
        assert_below(tries, TRIES);
        ts_sim *sim = start_def(device, def);
        run_steps(sim, STEPS);
        if (!sim->engine.has_stalled)
            return sim;
    }
}

static void check_same(ts_sim *sim, ts_sim *expected) {
    assert_int_equal(read_hash(sim, 0), read_hash(expected, 0));
    assert_true(ts_length(read_collider_force(expected, 0)) > 0);
    assert_vec_near(read_collider_force(sim, 0), read_collider_force(expected, 0), 0);
}

static void vertices_on_a_shelf(void **state) {
    (void)state;
    enum { PATCH = 100 };
    const char *const bodies[] = {FLAT, FLAT ", material: {viscosity: 0.001}"};
    ts_device *device = honest_device();
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const uint32_t vertices = PATCH * device->info.compute_units;
        ts_sim *sim = unstalled_run(device, sheet_of(vertices, "resident", bodies[i]), PATCH, 32);
        assert_true(sim->engine.has_shelf);
        check_same(sim, plain_run(sheet_of(vertices, "fused", bodies[i]), STEPS));
    }
}

static void a_stall_beside_a_shelf_is_noticed(void **state) {
    (void)state;
    /* The steps share their launch with the damping, which waits for every patch. */
    enum { PATCH = 40, FEW_STEPS = 6 };
    const char *const fast = "self_collision: false, velocity: [0.3, -9, 0]";
    ts_device *device = honest_device();
    device->for_tests.skips_roll_call = true;
    const uint32_t vertices = too_many_vertices(device, PATCH);
    ts_sim *sim = start_in_patches(device, sheet_of(vertices, "auto", fast), PATCH);
    assert_true(sim->engine.has_shelf);
    run_steps(sim, FEW_STEPS);
    assert_true(sim->engine.has_stalled);
    check_same(sim, plain_run(sheet_of(vertices, "fused", fast), FEW_STEPS));
}

/* Lists that are short-lived and too small, so that searches are queued ahead and some must be repeated. */
static void contact_in_larger_groups(void **state) {
    (void)state;
    ts_device *device = honest_device();
    device->group_units = device->info.compute_units;
    const uint32_t vertices = 600 * device->group_units;
    const char *const falling = "rotate: [0, 0, 80], velocity: [0, -9, 0]";
    const ts_scene *scene = sheet_of(vertices, "resident", falling);
    ts_sim *sim = NULL, *expected = start_on(sheet_of(vertices, "fused", falling), (step_path){0});
    run_frames(expected, 1);
    for (int tries = 0; !sim || sim->engine.has_stalled; tries++) {
        assert_below(tries, TRIES);
        sim = start_in_patches(device, scene, 0);
        assert_true(sim->engine.path.joins_contact && sim->engine.path.group > TS_JOINED_GROUP);
        sim->contact->foresight = 8;
        sim->contact->counts.capacity = 256;
        run_frames(sim, 1);
    }
    assert_true(sim->contact->counts.capacity > 256 && sim->contact->report->resumed && sim->contact->saved_count);
    check_same(sim, expected);
}

static void forces_while_the_halo_is_on_its_way(void **state) {
    (void)state;
    ts_device *device = honest_device();
    if (!device->is_nvidia)
        skip();
    for (uint32_t owned = 130; owned <= 520; owned += 370) {
        const uint32_t vertices = owned * device->group_units;
        ts_sim *sim = unstalled_run(device, sheet_of(vertices, "resident", FLAT), 0, 0);
        assert_non_null(strstr(sim->engine.step_options, "OVERLAPS_HALO"));
        assert_true(sim->store.layouts->patches->inner_records > 0);
        check_same(sim, plain_run(sheet_of(vertices, "fused", FLAT), STEPS));
    }
}

static const ts_scene *block_of(uint32_t vertices, const char *kernels) {
    const int cells = (int)cbrt(vertices);
    return scene_of(
        "solver: {kernels: %s, precision: single}\ncolliders: [{plane: {point: [0, 0, 0], normal: [0, 1, 0]}}]\n"
        "bodies: [{box: {size: [0.2, 0.2, 0.2], cells: [%d, %d, %d]}, spin: [30, 90, 0], element: smoothed}]",
        kernels, cells, cells, cells);
}

static void stars_that_are_dealt_to_warps(void **state) {
    (void)state;
    const char *const kernels[] = {"resident", "fused"};
    ts_device *device = honest_device();
    if (!device->is_nvidia)
        skip();
    const uint32_t vertices = 200 * device->group_units;
    ts_sim *expected = plain_run(block_of(vertices, "fused"), STEPS);
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        ts_sim *sim = unstalled_run(device, block_of(vertices, kernels[i]), 0, 0);
        assert_non_null(strstr(sim->engine.step_options, "DEALS_CHUNKS"));
        check_same(sim, expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {staged_test(vertices_on_a_shelf), staged_test(a_stall_beside_a_shelf_is_noticed),
                                       staged_test(contact_in_larger_groups),
                                       staged_test(forces_while_the_halo_is_on_its_way),
                                       staged_test(stars_that_are_dealt_to_warps)};
    return run_staged_tests(tests);
}
