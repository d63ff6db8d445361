/* A dropped body of any preset comes to rest in a few seconds. */
#include "support/readings.h"
#include "support/shapes.h"

static void check_comes_to_rest(const char *preset, const ts_mesh *mesh) {
    ts_material_def material;
    assert_ok(ts_material_preset(preset, &material, sizeof material, &test_error));
    ts_scene *scene = new_scene((scene_setup){0});
    add_body(scene, mesh, material, (placement){.rotate = {-15, 0, 25}, .translate = {0, 0.3, 0}});
    add_floor(scene);
    ts_sim *sim = start(scene);
    run_frames(sim, 300);
    body_state body = read_state(sim);
    assert_below(top_speed(body), 1e-3);
    assert_near(lowest_point(body), 0, 1e-5);
    assert_int_equal(read_body(sim).inverted, 0);
    assert_within(read_collider_force(sim, 0).y, read_body(sim).mass * GRAVITY, 0.005);
}

static void solid(void **state) {
    check_comes_to_rest(*state, cube_mesh(0.1, 4));
}

static void cloth(void **state) {
    check_comes_to_rest(*state, sheet_mesh(0.3, 0.3, 10, 10));
}

#define preset_test(kind, name) staged_case(name, kind, name)

int main(void) {
    const struct CMUnitTest tests[] = {
        preset_test(solid, "jelly"),  preset_test(solid, "silicone"), preset_test(solid, "foam"),
        preset_test(solid, "rubber"), preset_test(cloth, "cotton"),   preset_test(cloth, "silk"),
        preset_test(cloth, "denim"),  preset_test(cloth, "leather"),
    };
    return run_staged_tests(tests);
}
