/* The laws of Yeoh and of Mooney and Rivlin, against those of an incompressible bar. */
#include "support/readings.h"
#include "support/shapes.h"

static const double side = 0.02;

typedef struct rubber {
    double c10, c20, c30, c01; /* Pa */
} rubber;

static const rubber yeoh = {1.1e5, 2e4, 500, 0}, mooney_rivlin = {1e5, 0, 0, 5e4};

static ts_material_def material_of(const rubber *law) {
    ts_material_def material = data_sheet(1e5, 0.499);
    material.drag = 2000;
    if (law->c01 > 0)
        material.mooney_rivlin[0] = law->c10;
    else
        ts_vec_put(material.yeoh, 0, VEC(law->c10, law->c20, law->c30));
    material.mooney_rivlin[1] = law->c01;
    return material;
}

static double nominal_stress(const rubber *law, double stretch) {
    const double excess = stretch * stretch + 2 / stretch - 3;
    return 2 * (stretch - 1 / (stretch * stretch)) *
           (law->c10 + 2 * law->c20 * excess + 3 * law->c30 * excess * excess + law->c01 / stretch);
}

static ts_sim *pulled_cube(ts_material_def material, double stretch) {
    ts_scene *scene = new_scene((scene_setup){.weightless = true});
    add_body(scene, roughened(cube_mesh(side, 3), 0.001), material, (placement){0});
    add_moving_pin(scene, slab(side, side), TS_AXIS_X,
                   (ts_motion_key){0.05, .translate = {(stretch - 1) * side, 0, 0}});
    add_pin(scene, slab(0, 0), TS_AXIS_X);
    return start(scene);
}

static void check_field(ts_sim *sim, ts_colouring field, double expected) {
    const size_t count = read_state(sim).count;
    double *values = stage_allocate(count, sizeof *values);
    assert_ok(ts_sim_get_field(sim, 0, 0, field, values, &test_error));
    for (size_t i = 0; i < count; i++)
        assert_within(values[i], expected, 0.01);
}

/* Under a pull along one axis, the von Mises stress is the true stress. */
static void force_and_fields_follow_the_law(void **state) {
    const double stretches[] = {0.8, 1.5, 3};
    for (const double *stretch = stretches; stretch != stretches + COUNT_OF(stretches); stretch++) {
        ts_sim *sim = pulled_cube(material_of(*state), *stretch);
        come_to_rest(sim);
        assert_within(read_pin_force(sim, 0).x / (side * side), nominal_stress(*state, *stretch), 0.01);
        check_field(sim, TS_COLOURING_STRAIN, fabs(*stretch - 1));
        check_field(sim, TS_COLOURING_STRESS, fabs(nominal_stress(*state, *stretch)) * *stretch);
    }
}

/* Nearer to a ratio of 0.5, the bulk modulus would set the step throughout. */
static void the_step_follows_the_stiffening(void **state) {
    (void)state;
    ts_material_def material = material_of(&yeoh);
    material.poisson = 0.45;
    ts_sim *sim = pulled_cube(material, 6), *resting = pulled_cube(material, 6);
    const double first = read_world(sim).step;
    run_frames(sim, 6);
    come_to_rest(resting);
    assert_within(read_pin_force(sim, 0).x, read_pin_force(resting, 0).x, 0.01);
    assert_below(read_world(sim).step, 0.75 * first);
}

static void a_new_modulus_scales_the_whole_law(void **state) {
    (void)state;
    ts_sim *sim = pulled_cube(material_of(&yeoh), 2);
    ts_material_def material;
    assert_ok(ts_sim_get_material(sim, 0, 0, &material, sizeof material, &test_error));
    material.young /= 3;
    assert_ok(ts_sim_set_material(sim, 0, 0, &material, &test_error));
    come_to_rest(sim);
    assert_within(read_pin_force(sim, 0).x / (side * side), nominal_stress(&yeoh, 2) / 3, 0.01);
    check_field(sim, TS_COLOURING_STRESS, nominal_stress(&yeoh, 2) * 2 / 3);
}

/* Two materials side by side have one strain, and each its own stress. */
static void each_region_shows_its_own_stress(void **state) {
    (void)state;
    ts_scene *scene = new_scene((scene_setup){.weightless = true});
    add_body(scene, cube_mesh(side, 2), material_of(&yeoh), (placement){0});
    add_region(scene, slab(side / 2, side), material_of(&mooney_rivlin));
    add_pin(scene, slab(0, 0), TS_AXIS_X);
    ts_sim *sim = start(scene);
    const body_state cube = read_state(sim);
    double *stresses = stage_allocate(cube.count, sizeof *stresses);
    for (size_t i = 0; i < cube.count; i++)
        cube.position[i] = VEC(cube.rest[i].x / M_SQRT2, 2 * cube.rest[i].y, cube.rest[i].z / M_SQRT2);
    write_state(sim, cube);
    assert_ok(ts_sim_get_field(sim, 0, 0, TS_COLOURING_STRESS, stresses, &test_error));
    for (size_t i = 0; i < cube.count; i++) {
        const double share = cube.rest[i].x / side;
        assert_within(stresses[i],
                      2 * ((1 - share) * nominal_stress(&yeoh, 2) + share * nominal_stress(&mooney_rivlin, 2)), 1e-4);
    }
}

static uint64_t hash_with(ts_element_kind element) {
    ts_scene *scene = new_scene((scene_setup){0});
    add_body(scene, cube_mesh(side, 2), data_sheet(1e5, 0.2), (placement){.element = element});
    add_pin(scene, slab(0, 0), TS_AXIS_ALL);
    ts_sim *sim = start(scene);
    run_frames(sim, 1);
    return read_hash(sim, 0);
}

static void a_solid_that_is_no_rubber_is_smoothed_too(void **state) {
    (void)state;
    assert_int_equal(hash_with(TS_ELEMENT_AUTO), hash_with(TS_ELEMENT_SMOOTHED));
    assert_int_not_equal(hash_with(TS_ELEMENT_AUTO), hash_with(TS_ELEMENT_LINEAR));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_case("Yeoh", force_and_fields_follow_the_law, &yeoh),
        staged_case("Mooney-Rivlin", force_and_fields_follow_the_law, &mooney_rivlin),
        staged_test(the_step_follows_the_stiffening),
        staged_test(a_new_modulus_scales_the_whole_law),
        staged_test(each_region_shows_its_own_stress),
        staged_test(a_solid_that_is_no_rubber_is_smoothed_too),
    };
    return run_staged_tests(tests);
}
