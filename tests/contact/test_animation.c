/* Colliders that deform, the preroll, and gravity that varies. */
#include "contact/animated.h"

#define PATCH "bodies: [{sheet: {size: [0.06, 0.06], cells: [6, 6]}, translate: [0.02, 0.001, 0.02]}]\n"

static ts_vec stretching(ts_vec at, double time) {
    return VEC(at.x * (1 + time * time), at.y, at.z);
}

static ts_scene *table(double friction) {
    ts_scene *scene = scene_of("preroll: 0.1\n" PATCH);
    const ts_mesh *top = sheet_mesh(0.1, 0.1, 3, 3);
    add_animated(scene, top, playback_of(top, stretching, 13, 24, false), friction);
    return scene;
}

static void friction_carries_cloth_along(void **state) {
    (void)state;
    ts_sim *rough = start(table(1)), *smooth = start(table(0));
    run_uncrossed(rough, 0.5, false);
    run_uncrossed(smooth, 0.5, false);
    assert_near(read_centre(rough).x, 0.05 * 1.25, 0.003);
    assert_near(read_centre(smooth).x, 0.05, 0.001);
}

static ts_vec bulging(ts_vec at, double time) {
    return VEC(at.x, at.y + time * sin(at.x * M_PI / 0.1) * 0.1, at.z);
}

static ts_vec highest_of(ts_sim *sim) {
    ts_vec at[16], highest = {0};
    assert_ok(ts_sim_get_collider_positions(sim, 0, 0, &at->x, &test_error));
    for (size_t i = 0; i < COUNT_OF(at); i++)
        highest = at[i].y > highest.y ? at[i] : highest;
    return highest;
}

/* Its last pose is not its first, so a loop takes one more frame to get back. */
static void a_loop_closes(void **state) {
    (void)state;
    ts_scene *scene = scene_of(PATCH);
    const ts_mesh *top = sheet_mesh(0.1, 0.1, 3, 3);
    ts_playback_def playback = playback_of(top, bulging, 3, 10, true);
    playback.speed = 2;
    add_animated(scene, top, playback, 0.5);
    assert_true(ts_scene_collider_deforms(scene, 0));
    ts_sim *sim = start(scene);
    const double shares[] = {0.25, 0.5, 0.75, 1, 0.5, 0, 0.25};
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        advance(sim, 0.025);
        assert_near(highest_of(sim).y, shares[i] * 0.02 * sin(M_PI / 3), 1e-9);
        assert_int_equal(world_crossings(sim), 0);
    }
}

static ts_vec biting(ts_vec at, double time) {
    return VEC(at.x, at.y - 0.012 * sin(fmin(time / 0.4, 1) * M_PI), at.z);
}

/* The jaw goes 7 mm into the anvil, with the cloth between. */
static ts_scene *jaws(void) {
    ts_scene *scene = scene_of(PATCH);
    const ts_mesh *anvil = sheet_mesh(0.1, 0.1, 3, 3);
    ts_mesh *jaw;
    assert_ok(ts_mesh_box((const double[]){0.03, 0.02, 0.03}, (const uint32_t[]){2, 1, 2}, &jaw, &test_error));
    add_animated(scene, anvil, playback_of(anvil, stretching, 1, 24, false), 0.5);
    ts_playback_def playback = playback_of(keep_mesh(jaw), biting, 13, 30, false);
    ts_collider_def def = collider_at(TS_SHAPE_MESH, VEC(0, 0, 0));
    def.mesh = jaw;
    def.animation = &playback;
    ts_vec_put(def.translate, 0, VEC(0.034, 0.005, 0.036));
    add_collider(scene, def);
    ts_animation_destroy((ts_animation *)playback.animation);
    return scene;
}

static void pinched_cloth_comes_free(void **state) {
    (void)state;
    ts_sim *sim = start(jaws());
    const double step = read_world(sim).step;
    run_uncrossed(sim, 0.7, false);
    assert_below((double)read_world(sim).steps, 1.3 * 0.7 / step);
    assert_int_equal(read_world(sim).tangled, 0);
    assert_near(read_centre(sim).y, 0.0005, 0.0005);
}

/* The step is cut by the work that contact did, so every path must reckon that alike. */
static void every_path_reckons_the_same_work(void **state) {
    (void)state;
    ts_sim *usual = start(table(1)), *in_groups = start_on(table(1), (step_path){.shape = TS_PATCH_GPU});
    run_frames(usual, 8);
    run_frames(in_groups, 8);
    assert_int_equal(read_world(in_groups).steps, read_world(usual).steps);
    assert_int_equal(read_hash(in_groups, 0), read_hash(usual, 0));
}

static void the_bits_are_always_the_same(void **state) {
    (void)state;
    assert_same_bits_always(table(1), 4);
    assert_same_bits_always(jaws(), 8);
}

static void a_preroll_comes_before_time_0(void **state) {
    (void)state;
    ts_sim *sim = start(scene_of("preroll: 0.205\nbodies:\n"
                                 "- {sheet: &one {size: [0.1, 0.1], cells: [1, 1]}, material: {drag: 0}}\n"
                                 "- {sheet: *one, translate: [1, 0, 0], pins: [{motion: [{time: 0}, "
                                 "{time: 1, translate: [0, 1, 0]}]}]}"));
    assert_near(read_world(sim).time, 0, 0);
    assert_within(read_centre(sim).y, -GRAVITY * 0.205 * 0.205 / 2, 0.01);
    assert_near(read_body_of(sim, 0, 1).centre[1], 0, 1e-9);
    advance(sim, 0.1);
    assert_near(read_body_of(sim, 0, 1).centre[1], 0.1, 1e-6);
}

static void gravity_follows_its_keys(void **state) {
    (void)state;
    for (int fps = 2; fps < 100; fps *= 7) {
        ts_sim *sim = start(scene_of("fps: %d\ngravity: [[0, [0, 0, 0]], [0.5, [6, 0, 0]]]\n"
                                     "bodies: [{box: {size: [0.1, 0.1, 0.1], cells: [1, 1, 1]}}]",
                                     fps));
        advance(sim, 1);
        /* Symplectic Euler is ahead by half a step at its last speed. */
        assert_within(read_centre(sim).x - 0.05, 0.25 + 1.5 * 0.5 + 0.75 + 4.5 * read_world(sim).step / 2, 0.003);
        assert_int_equal(read_world(sim).retries, 0);
    }
}

static void wrong_animations_are_refused(void **state) {
    (void)state;
    ts_scene *scene = scene_of(PATCH);
    const ts_playback_def playback = playback_of(sheet_mesh(1, 1, 1, 1), bulging, 2, 1, false);
    ts_collider_def def = collider_at(TS_SHAPE_PLANE, VEC(0, 0, 0));
    def.animation = &playback;
    assert_fails(ts_scene_add_collider(scene, &def, &test_error), TS_BAD_INPUT, "deforms a mesh");
    def.shape = TS_SHAPE_MESH;
    def.mesh = sheet_mesh(1, 1, 2, 2);
    assert_fails(ts_scene_add_collider(scene, &def, &test_error), TS_BAD_INPUT, "4 vertices and the mesh has 9");
    ts_animation_destroy((ts_animation *)playback.animation);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(friction_carries_cloth_along), staged_test(a_loop_closes),
        staged_test(pinched_cloth_comes_free),     staged_test(every_path_reckons_the_same_work),
        staged_test(the_bits_are_always_the_same), staged_test(a_preroll_comes_before_time_0),
        staged_test(gravity_follows_its_keys),     staged_test(wrong_animations_are_refused),
    };
    return run_staged_tests(tests);
}
