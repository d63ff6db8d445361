/* A bar of 0.2 x 0.02 x 0.02 m, hung, stretched and rung, against the formulas of elasticity. */
#include "support/readings.h"
#include "support/shapes.h"

static const double length = 0.2, width = 0.02;

static const ts_mesh *bar_mesh(uint32_t cells_thick) {
    return box_mesh(VEC(length, width, width), 10 * cells_thick, cells_thick, cells_thick);
}

/* Along x, from a pin at x = 0. */
static ts_scene *pinned_bar(scene_setup setup, uint32_t cells_thick, ts_material_def material) {
    ts_scene *scene = new_scene(setup);
    add_body(scene, bar_mesh(cells_thick), material, (placement){0});
    add_pin(scene, slab(0, 0), TS_AXIS_ALL);
    return scene;
}

static void check_hanging(uint32_t cells_thick, double step, ts_material_def material, double seconds) {
    ts_scene_def settings;
    ts_scene_defaults(&settings, sizeof settings);
    ts_vec_put(settings.gravity, 0, VEC(GRAVITY, 0, 0));
    settings.step = step;
    ts_scene *scene;
    assert_ok(ts_scene_create(&settings, &scene, &test_error));
    add_body(keep_scene(scene), bar_mesh(cells_thick), material, (placement){0});
    add_pin(scene, slab(0, 0), TS_AXIS_ALL);
    ts_sim *sim = start(scene);
    advance(sim, seconds);
    run_frames(sim, 1);
    assert_within(mean_displacement_at(read_state(sim), length).x, 0.1962e-3, 0.01);
    assert_vec_near(read_pin_force(sim, 0), VEC(-0.7848, 0, 0), 0.001 * 0.7848);
}

static void hanging_bar_with_default_damping(void **state) {
    (void)state;
    ts_material_def material = data_sheet(1e6, 0);
    material.damping = 5;
    check_hanging(2, 0, material, 4);
}

static void hanging_bar_at_any_resolution_and_step(void **state) {
    (void)state;
    const double steps[] = {0, 2e-5, 5e-6};
    ts_material_def material = data_sheet(1e6, 0);
    material.damping = 400;
    for (uint32_t cells = 1; cells <= 4; cells *= 2)
        for (size_t s = 0; s < COUNT_OF(steps); s++)
            check_hanging(cells, steps[s], material, 0.05);
}

typedef struct stretch_result {
    double force, lateral_strain;
} stretch_result;

/* Both ends are held along x alone, and so are free to slide. */
static stretch_result pull(ts_scene *scene, double ratio) {
    ts_mesh_info box = mesh_info(ts_scene_body_mesh(scene, 0));
    double span = box.upper[0];
    add_pin(scene, slab(0, 0), TS_AXIS_X);
    add_moving_pin(scene, slab(span, span), TS_AXIS_X, (ts_motion_key){0.1, .translate = {(ratio - 1) * span, 0, 0}});
    ts_sim *sim = start(scene);
    run_frames(sim, 15);
    double force = read_pin_force(sim, 1).x;
    assert_vec_near(read_pin_force(sim, 0), VEC(-force, 0, 0), 0.001 * fabs(force));

    body_state bar = read_state(sim);
    double spread = 0, rest_spread = 0;
    for (size_t i = 0; i < bar.count; i++) {
        double side = bar.rest[i].y == box.upper[1] ? 1 : -(double)(bar.rest[i].y == 0);
        spread += side * (bar.position[i].y - bar.rest[i].y);
        rest_spread += side * bar.rest[i].y;
    }
    return (stretch_result){force, spread / rest_spread};
}

static ts_material_def settling(double young, double poisson) {
    ts_material_def material = data_sheet(young, poisson);
    material.drag = 400;
    return material;
}

static ts_scene *weightless_scene(const ts_mesh *mesh, ts_material_def material) {
    ts_scene *scene = new_scene((scene_setup){.weightless = true});
    add_body(scene, mesh, material, (placement){0});
    return scene;
}

static void small_stretch_on_any_mesh(void **state) {
    (void)state;
    const ts_mesh *meshes[] = {bar_mesh(1), bar_mesh(4), roughened(bar_mesh(3), 0.0015),
                               box_mesh(VEC(length, width, width), 3, 2, 5)};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        stretch_result found = pull(weightless_scene(meshes[i], settling(1e6, 0.3)), 1.001);
        assert_within(found.force, 0.400, 0.005);
        assert_within(found.lateral_strain, -0.0003, 0.02);
    }
}

static double nominal_stress(const ts_mesh *mesh, double ratio) {
    return pull(weightless_scene(mesh, settling(1e6, 0.3)), ratio).force / (width * width);
}

static void large_stretch(void **state) {
    (void)state;
    assert_within(nominal_stress(cube_mesh(width, 3), 0.7) / 1e6, -0.3811, 0.01);
    assert_within(nominal_stress(bar_mesh(2), 1.2) / 1e6, 0.1766, 0.01);
    assert_within(nominal_stress(bar_mesh(2), 1.5) / 1e6, 0.3832, 0.01);
}

static void regions_act_in_series(void **state) {
    (void)state;
    ts_scene *scene = weightless_scene(bar_mesh(2), settling(1e6, 0));
    add_region(scene, slab(length / 2, length), settling(3e6, 0));
    assert_within(pull(scene, 1.001).force, 0.001 * width * width * 2 / (1 / 1e6 + 1 / 3e6), 0.005);
}

static void fixed_free_bar_rings(void **state) {
    (void)state;
    ts_sim *sim = start(pinned_bar((scene_setup){.fps = 1000, .weightless = true}, 4, data_sheet(1e6, 0)));
    body_state bar = read_state(sim);
    for (size_t i = 0; i < bar.count; i++)
        bar.velocity[i].x = 0.01 * sin(M_PI / 2 * bar.rest[i].x / length);
    write_state(sim, bar);
    double centre[130];
    for (size_t i = 0; i < COUNT_OF(centre); i++) {
        run_frames(sim, 1);
        centre[i] = read_centre(sim).x;
    }
    assert_within(measure_ringing(centre, COUNT_OF(centre), 1e-3).frequency, 39.53, 0.01);
}

/* Let go under its weight, it swings about its sag at its first frequency. */
static void cantilever(void **state) {
    (void)state;
    ts_sim *sim = start(pinned_bar((scene_setup){.fps = 2000}, 8, data_sheet(1e8, 0.3)));
    double tip[110], centre[110];
    for (size_t i = 0; i < COUNT_OF(tip); i++) {
        run_frames(sim, 1);
        tip[i] = mean_displacement_at(read_state(sim), length).y;
        centre[i] = read_centre(sim).y;
    }
    assert_within(measure_ringing(tip, COUNT_OF(tip), 5e-4).mean, -0.589e-3, 0.05);
    assert_within(measure_ringing(centre, COUNT_OF(centre), 5e-4).frequency, 25.5, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(hanging_bar_with_default_damping),
        staged_test(hanging_bar_at_any_resolution_and_step),
        staged_test(small_stretch_on_any_mesh),
        staged_test(large_stretch),
        staged_test(regions_act_in_series),
        staged_test(fixed_free_bar_rings),
        staged_test(cantilever),
    };
    return run_staged_tests(tests);
}
