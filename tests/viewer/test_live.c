/* Variants, replaced scenes and grabs. */
#include "support/readings.h"
#include "support/shapes.h"

#include <string.h>

static ts_variant *variants[8];
static size_t variant_count;
static ts_grab *grab;

static int clear(void **state) {
    ts_grab_destroy(grab);
    grab = NULL;
    int result = clear_stage(state);
    while (variant_count)
        ts_variant_destroy(variants[--variant_count]);
    return result;
}

static const ts_scene *vary(const ts_scene *base, ts_variant_def def) {
    def.size = sizeof def;
    assert_ok(ts_variant_create(base, &def, &variants[variant_count], &test_error));
    return ts_variant_scene(variants[variant_count++]);
}

static const ts_variant_def unchanged = {.stiffness = 1, .damping = -1};

static void replace(ts_sim *sim, const ts_scene *scene) {
    assert_ok(ts_sim_replace_scene(sim, 0, scene, &test_error));
}

static ts_scene *cube_on_floor(double young) {
    ts_scene *scene = new_scene((scene_setup){0});
    ts_material_def material = data_sheet(young, 0.4);
    material.damping = 10;
    add_body(scene, cube_mesh(0.1, 4), material, (placement){0});
    add_floor(scene);
    return scene;
}

/* It hangs from x = 0, along x. */
static ts_scene *hanging_bar(void) {
    ts_scene_def settings;
    ts_scene_defaults(&settings, sizeof settings);
    memcpy(settings.gravity, (double[]){GRAVITY, 0, 0}, sizeof settings.gravity);
    ts_scene *scene;
    assert_ok(ts_scene_create(&settings, &scene, &test_error));
    ts_material_def material = data_sheet(1e6, 0);
    material.damping = 200;
    add_body(keep_scene(scene), box_mesh(VEC(0.2, 0.02, 0.02), 10, 1, 1), material, (placement){0});
    add_pin(scene, slab(-1, 0.001), TS_AXIS_ALL);
    return scene;
}

static void take(ts_sim *sim, uint32_t vertex) {
    const ts_hit hit = {.found = true, .vertices = {0, vertex, 0}, .weights = {0.1, 0.7, 0.2}};
    assert_ok(ts_grab_create(sim, 0, &hit, &grab, &test_error));
}

static void drag(ts_vec offset, double seconds) {
    assert_ok(ts_grab_drag(grab, (double[]){offset.x, offset.y, offset.z}, seconds, &test_error));
}

static void let_go(void) {
    ts_grab_destroy(grab);
    grab = NULL;
}

enum { TOP_CORNER = 5 * 5 * 5 - 1 };

static void the_same_scene_gives_the_same_bits(void **state) {
    (void)state;
    const ts_scene *scene = cube_on_floor(1e5);
    ts_sim *unbroken = start(scene), *replaced = start(scene);
    run_frames(unbroken, 6);
    run_frames(replaced, 3);
    replace(replaced, vary(scene, unchanged));
    run_frames(replaced, 3);
    assert_int_equal(read_hash(replaced, 0), read_hash(unbroken, 0));
}

static void stretch_and_step_follow_stiffness_and_gravity(void **state) {
    (void)state;
    const ts_scene *scene = hanging_bar();
    ts_sim *sim = start(scene);
    advance(sim, 0.2);
    double step = read_world(sim).step;
    assert_within(mean_displacement_at(read_state(sim), 0.2).x, 0.1962e-3, 0.01);
    ts_scene_def settings;
    ts_scene_get_settings(scene, &settings, sizeof settings);
    settings.gravity[0] *= 2;
    settings.kernels = TS_KERNELS_GATHER;
    replace(sim, vary(scene, (ts_variant_def){.settings = &settings, .stiffness = 4, .damping = 300}));
    advance(sim, 0.1);
    assert_within(mean_displacement_at(read_state(sim), 0.2).x, 0.1962e-3 / 2, 0.01);
    assert_within(read_world(sim).step, step / 2, 0.02);
    assert_near(read_world(sim).time, 0.3, 1e-9);
    ts_sim_info info;
    ts_material_def material;
    ts_sim_get_info(sim, &info, sizeof info);
    assert_string_equal(info.kernels, "gather");
    assert_ok(ts_scene_get_material(ts_sim_scene(sim, 0), 0, &material, sizeof material, &test_error));
    assert_near(material.damping, 300, 0);
}

static void a_freed_pin_lets_go_and_a_tack_holds(void **state) {
    (void)state;
    const ts_scene *scene = hanging_bar();
    ts_variant_def def = unchanged;
    def.freed = (bool[]){true};
    ts_sim *sim = start(scene);
    replace(sim, vary(scene, def));
    advance(sim, 0.1);
    assert_within(read_centre(sim).x - 0.1, GRAVITY * 0.1 * 0.1 / 2, 0.01);
    ts_vec caught = read_state(sim).position[0];
    def.tacks = (ts_tack[]){{0, 0}, {0, 0}};
    def.tack_count = 2;
    replace(sim, vary(scene, def));
    advance(sim, 0.1);
    assert_vec_near(read_state(sim).position[0], caught, 1e-9);
    size_t body, count;
    assert_int_equal(ts_scene_pin_vertices(ts_sim_scene(sim, 0), 1, &body, &count)[0], 0);
    ts_scene_pin_vertices(ts_sim_scene(sim, 0), 2, &body, &count);
    assert_int_equal(count, 0);
}

static void a_refused_scene_leaves_the_old_one_running(void **state) {
    (void)state;
    ts_scene *scene = new_scene((scene_setup){0});
    add_body(scene, sheet_mesh(1, 1, 70, 70), data_sheet(1e4, 0.3), (placement){0});
    const step_path path = {.shape = TS_PATCH_CPU};
    ts_sim *unbroken = start_on(scene, path), *sim = start_on(scene, path);
    run_steps(unbroken, 4);
    run_steps(sim, 4);
    ts_scene_def settings;
    ts_scene_get_settings(scene, &settings, sizeof settings);
    settings.kernels = TS_KERNELS_RESIDENT;
    const ts_scene *too_big = vary(scene, (ts_variant_def){.settings = &settings, .stiffness = 9});
    assert_fails(ts_sim_replace_scene(sim, 0, too_big, &test_error), TS_BAD_INPUT, "resident");
    assert_fails(ts_sim_replace_scene(sim, 0, hanging_bar(), &test_error), TS_BAD_INPUT, "keep its mesh");
    assert_fails(ts_sim_replace_scene(sim, 0, cube_on_floor(1e5), &test_error), TS_BAD_INPUT, "0 colliders");
    run_steps(unbroken, 4);
    run_steps(sim, 4);
    assert_int_equal(read_hash(sim, 0), read_hash(unbroken, 0));
}

static void bad_variants_and_grabs_are_refused(void **state) {
    (void)state;
    const ts_scene *scene = cube_on_floor(1e5);
    ts_variant *variant;
    ts_variant_def def = {.size = sizeof def};
    assert_fails(ts_variant_create(scene, &def, &variant, &test_error), TS_BAD_INPUT, "`stiffness`");
    def = (ts_variant_def){.size = sizeof def, .stiffness = 1, .tacks = &(ts_tack){0, 125}, .tack_count = 1};
    assert_fails(ts_variant_create(scene, &def, &variant, &test_error), TS_BAD_INPUT, "no vertex 125");
    ts_sim *sim = start(scene);
    assert_fails(ts_grab_create(sim, 0, &(ts_hit){0}, &grab, &test_error), TS_BAD_INPUT, "hit no body");
    assert_fails(ts_grab_create(sim, 0, &(ts_hit){.found = true}, &grab, &test_error), TS_BAD_INPUT, "ts_variant");
}

static void a_grab_lifts_survives_a_new_scene_and_throws(void **state) {
    (void)state;
    const ts_scene *scene = cube_on_floor(1e5);
    ts_sim *sim = start(vary(scene, unchanged));
    ts_vec corner = read_state(sim).position[TOP_CORNER];
    take(sim, TOP_CORNER);
    drag(VEC(0, 0.1, 0), 0.2);
    replace(sim, vary(scene, (ts_variant_def){.stiffness = 2, .damping = 20}));
    drag(VEC(0, 0.3, 0), 1);
    assert_vec_near(read_state(sim).position[TOP_CORNER], ts_add(corner, VEC(0, 0.3, 0)), 1e-4);
    assert_above(lowest_point(read_state(sim)), 0.1);
    drag(VEC(5, 0.3, 0), 0.2);
    let_go();
    ts_vec thrown = read_momentum(sim);
    assert_above(thrown.x, 0.5);
    advance(sim, 0.05);
    assert_vec_near(read_momentum(sim), ts_add(thrown, VEC(0, -GRAVITY * 0.05, 0)), 0.005);
}

static void a_grab_stays_above_the_floor(void **state) {
    (void)state;
    ts_scene *scene = new_scene((scene_setup){0});
    add_body(scene, sheet_mesh(0.2, 0.2, 4, 4), data_sheet(1e5, 0.3), (placement){.translate = VEC(0, 0.05, 0)});
    add_floor(scene);
    ts_sim *sim = start(vary(scene, unchanged));
    take(sim, 12);
    drag(VEC(0.1, -1, 0), 0.3);
    assert_near(read_state(sim).position[12].y, 0, 1e-6);
}

/* The body is pinned, so nothing but the limits keeps the grab from going a kilometre. */
static void yank(const ts_mesh *mesh, double young, uint32_t vertex) {
    ts_scene *scene = new_scene((scene_setup){0});
    ts_material_def material = data_sheet(young, 0.4);
    material.damping = 20;
    add_body(scene, mesh, material, (placement){0});
    add_pin(scene, slab(-1, 0.001), TS_AXIS_ALL);
    ts_sim *sim = start(vary(scene, unchanged));
    take(sim, vertex);
    drag(VEC(1000, 0, 0), 0.5);
    body_state pulled = read_state(sim);
    assert_above(pulled.position[vertex].x, 0.11);
    assert_below(pulled.position[vertex].x, 0.5);
    for (uint64_t i = 0; i < 20; i++)
        drag(noise(i, 1000), 0.05);
    let_go();
    advance(sim, 1);
    assert_int_equal(read_body(sim).inverted, 0);
    assert_below(ts_length(read_state(sim).position[vertex]), 0.2);
}

static void a_grab_is_stable_however_hard_it_pulls(void **state) {
    (void)state;
    yank(cube_mesh(0.1, 4), 2e4, TOP_CORNER);
    yank(cube_mesh(0.1, 4), 1e7, TOP_CORNER);
    yank(sheet_mesh(0.1, 0.1, 8, 8), 1e6, 80);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_same_scene_gives_the_same_bits, clear),
        cmocka_unit_test_teardown(stretch_and_step_follow_stiffness_and_gravity, clear),
        cmocka_unit_test_teardown(a_freed_pin_lets_go_and_a_tack_holds, clear),
        cmocka_unit_test_teardown(a_refused_scene_leaves_the_old_one_running, clear),
        cmocka_unit_test_teardown(bad_variants_and_grabs_are_refused, clear),
        cmocka_unit_test_teardown(a_grab_lifts_survives_a_new_scene_and_throws, clear),
        cmocka_unit_test_teardown(a_grab_stays_above_the_floor, clear),
        cmocka_unit_test_teardown(a_grab_is_stable_however_hard_it_pulls, clear),
    };
    return run_staged_tests(tests);
}
