/* Contact at full size and length. */
#include "contact/watch.h"

static void an_example_never_crosses(void **state) {
    ts_scene_def settings;
    ts_sim *sim = start(scene_file(*state));
    ts_scene_get_settings(ts_sim_scene(sim, 0), &settings, sizeof settings);
    run_uncrossed(sim, settings.duration, true);
}

static void no_creep_in_a_minute(void **state) {
    holds_without_creep(*state != NULL, 60);
}

static void a_shirt_falls_in_a_heap(void **state) {
    (void)state;
    ts_sim *sim = start(scene_of("colliders: [" FLOOR
                                 "]\nbodies: [{mesh: '%s', scale: 0.07, rotate: [20, 0, 10], translate: [0, 0.1, 0]}]",
                                 public_mesh("diffcloth_tshirt1900.obj")));
    run_uncrossed(sim, 2, true);
    assert_below(read_centre(sim).y, 0.1);
}

static void cloth_drapes_over_spot(void **state) {
    (void)state;
    ts_sim *sim =
        start(scene_of("colliders: [{mesh: '%s', scale: 0.25, friction: 0.8}]\n"
                       "bodies: [{sheet: {size: [0.6, 0.6], cells: [40, 40]}, translate: [-0.3, 0.27, -0.27]}]",
                       public_mesh("gc_spot.ply")));
    run_uncrossed(sim, 2, true);
    assert_within(read_collider_force(sim, 0).y, read_body(sim).mass * GRAVITY, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_case("flag", an_example_never_crosses, "examples/flag.yaml"),
        staged_case("turning ball", an_example_never_crosses, "examples/turning_ball.yaml"),
        staged_case("wring", an_example_never_crosses, "examples/wring.yaml"),
        staged_case("bowl", an_example_never_crosses, "examples/bowl.yaml"),
        staged_case("gripper", an_example_never_crosses, "examples/gripper.yaml"),
        staged_case("a pinched block for a minute", no_creep_in_a_minute, NULL),
        staged_case("pinched cloth for a minute", no_creep_in_a_minute, "cloth"),
        staged_test(a_shirt_falls_in_a_heap),
        staged_test(cloth_drapes_over_spot),
    };
    return run_staged_tests(tests);
}
