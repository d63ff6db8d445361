/* Work-groups that wait for others which have not started: the waits run out, and `fused` takes over with the same
 * bits and a warning. An NVIDIA GPU stalls in its own PTX, and a CPU in kernels/step/portable_waits.h. */
#include "collision/parts.h"
#include "solver/waiting.h"

#include <string.h>

enum { STEPS = 6, PATCH = 16 };

static const ts_scene *sheet_of(uint32_t vertices, const char *kernels, bool has_contact) {
    const int cells = (int)ceil(sqrt(vertices));
    return scene_of("solver: {kernels: %s, precision: single}\nbodies:\n- {sheet: {size: [%g, %g], cells: [%d, %d]}, "
                    "spin: [90, 900, 0], "
                    "self_collision: %s}",
                    kernels, 0.02 * cells, 0.02 * cells, cells, cells, has_contact ? "true" : "false");
}

static void check_fused_takes_over(ts_sim *sim, const ts_scene *fused) {
    ts_sim *expected = start(fused);
    ts_sim_info info;
    assert_null(ts_sim_warning(sim, 0));
    run_steps(sim, STEPS);
    run_steps(expected, STEPS);
    ts_sim_get_info(sim, &info, sizeof info);
    assert_true(sim->engine.has_stalled);
    assert_string_equal(info.kernels, "fused");
    assert_string_equal(info.reason, "the device did not run all work-groups at once");
    assert_non_null(strstr(ts_sim_warning(sim, 0), "`fused` took over"));
    assert_int_equal(read_world(sim).steps, STEPS);
    assert_int_equal(read_hash(sim, 0), read_hash(expected, 0));
}

static void the_roll_call_finds_too_many_patches(void **state) {
    (void)state;
    ts_device *device = waiting_device();
    ts_sim_info info;
    ts_sim_get_info(start_in_patches(device, sheet_of(too_many_vertices(device, PATCH), "auto", false), PATCH), &info,
                    sizeof info);
    assert_string_equal(info.kernels, "fused");
    assert_non_null(strstr(info.reason, "patches at once"));
}

static void halos_that_never_come(void **state) {
    (void)state;
    ts_device *device = waiting_device();
    const uint32_t vertices = too_many_vertices(device, PATCH);
    device->for_tests.skips_roll_call = true;
    ts_sim *sim = start_in_patches(device, sheet_of(vertices, "auto", false), PATCH);
    assert_true(sim->engine.path.trades_halos);
    check_fused_takes_over(sim, sheet_of(vertices, "fused", false));
}

/* It is told of twice its compute units, since each body takes one from the patches. */
static ts_device *device_for_islands(void) {
    ts_device *device = waiting_device();
    if (!device->info.is_gpu && !device->is_pocl) /* Intel's runtime does not get through this kernel in ten minutes */
        skip();
    device->group_units *= 2;
    device->for_tests.skips_roll_call = true;
    return device;
}

static const ts_scene *finger_of(const char *kernels, int cells) {
    return scene_of(
        "solver: {kernels: %s, precision: single}\nbodies:\n"
        "- {name: finger, box: {size: [0.1, 0.02, 0.02], cells: [%d, 1, 1]}, spin: [90, 900, 0], collide: false,\n"
        "   element: linear,\n"
        "   tendons: [{path: [[0, 0.004, 0.01], [0.1, 0.004, 0.01]], pull: 0.01, stiffness: 100}]}\n"
        "- {name: tip, rigid: true, box: {size: [0.02, 0.02, 0.02], cells: [1, 1, 1]}, translate: [0.1, 0, 0]}\n"
        "attachments: [{from: finger, select: {box: [[0.099999, -1, -1], [1, 1, 1]]}, to: tip}]",
        kernels, cells);
}

/* On a CPU, one patch and the island take a core each. A busy machine stalls them, so they get several tries. */
static void an_island_answers_its_nodes(void **state) {
    (void)state;
    ts_device *device = device_for_islands();
    ts_sim *expected = start(finger_of("fused", 4)), *sim = NULL;
    run_steps(expected, STEPS);
    for (int tries = 0; !sim || sim->engine.has_stalled; tries++) {
        assert_below(tries, 20);
        sim = start_in_patches(device, finger_of("resident", 4), 32);
        assert_true(sim->engine.path.trades_halos);
        run_steps(sim, STEPS);
    }
    assert_int_equal(read_hash(sim, 0), read_hash(expected, 0));
}

static void an_island_that_never_starts(void **state) {
    (void)state;
    ts_device *device = device_for_islands();
    const int cells = (int)too_many_vertices(device, PATCH) / 8;
    check_fused_takes_over(start_in_patches(device, finger_of("auto", cells), PATCH), finger_of("fused", cells));
}

/* The library never launches more such groups than there are compute units, so it is told of more than there are. */
static ts_device *overstated_device(void) {
    ts_device *device = waiting_device();
    device->group_units *= 8;
    return device;
}

static void a_barrier_between_steps_with_contact(void **state) {
    (void)state;
    ts_device *device = overstated_device();
    if (device->is_pocl) /* 3.1 runs this kernel wrongly, so scripts/test-intel has the case */
        skip();
    const uint32_t vertices = PATCH * device->group_units;
    ts_sim *sim = start_in_patches(device, sheet_of(vertices, "auto", true), 0);
    assert_true(sim->engine.path.joins_contact);
    check_fused_takes_over(sim, sheet_of(vertices, "fused", true));
}

static void a_barrier_within_a_pass_of_contact(void **state) {
    (void)state;
    ts_device *device = overstated_device();
    const ts_scene *scene = sheet_of(TS_JOINED_GROUP * device->group_units * 5 / 8, "fused", true);
    ts_sim *sim = start_in_patches(device, scene, 0);
    assert_true(sim->contact->is_joined);
    check_fused_takes_over(sim, scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(the_roll_call_finds_too_many_patches), staged_test(halos_that_never_come),
        staged_test(an_island_answers_its_nodes),          staged_test(an_island_that_never_starts),
        staged_test(a_barrier_between_steps_with_contact), staged_test(a_barrier_within_a_pass_of_contact)};
    return run_staged_tests(tests);
}
