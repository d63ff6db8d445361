/* Pins that hold, move and turn, and loads that vary. */
#include "support/readings.h"
#include "support/shapes.h"

/* 1 kg, from x = 0 to 0.1. */
static ts_scene *cube_scene(scene_setup setup, double damping, placement place) {
    ts_scene *scene = new_scene(setup);
    ts_material_def material = data_sheet(1e6, 0.3);
    material.damping = damping;
    add_body(scene, cube_mesh(0.1, 2), material, place);
    return scene;
}

static void add_driven_face(ts_scene *scene, const ts_motion_key *keys, size_t count, const double *pivot) {
    ts_pin_def pin;
    ts_pin_defaults(&pin, sizeof pin);
    pin.select = slab(0, 0);
    pin.motion = keys;
    pin.motion_count = count;
    pin.pivot = pivot;
    assert_ok(ts_scene_add_pin(scene, 0, &pin, &test_error));
}

static void pin_follows_its_keys(void **state) {
    (void)state;
    const ts_motion_key keys[] = {
        {.time = 0.2}, {0.405, .translate = {0.041, 0, 0}}, {0.605, .translate = {0.041, 0.02, -0.04}}};
    const struct {
        double time;
        ts_vec place;
    } stops[] = {{0.1, {0, 0, 0}}, {0.3, {0.02, 0, 0}}, {0.5, {0.041, 0.0095, -0.019}}, {1.5, {0.041, 0.02, -0.04}}};
    ts_scene *scene = cube_scene((scene_setup){0}, 50, (placement){0});
    add_driven_face(scene, keys, COUNT_OF(keys), NULL);
    ts_sim *sim = start(scene);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        advance(sim, stops[i].time - read_world(sim).time);
        assert_vec_near(mean_displacement_at(read_state(sim), 0), stops[i].place, 1e-6);
    }
    assert_below(top_speed(read_state(sim)), 1e-4);
}

static void pin_force_accounts_for_momentum(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0}, 0, (placement){0});
    add_moving_pin(scene, slab(0, 0), TS_AXIS_ALL, (ts_motion_key){0.11, .translate = {0.02, 0.01, 0}});
    ts_sim *sim = start(scene);
    for (size_t frame = 0; frame < 12; frame++) {
        ts_vec before = read_momentum(sim);
        run_frames(sim, 1);
        ts_vec expected = ts_add(ts_scale(ts_sub(read_momentum(sim), before), 60), VEC(0, GRAVITY, 0));
        assert_vec_near(read_pin_force(sim, 0), expected, 0.002 * GRAVITY);
    }
}

static void damping_does_not_resist_a_carried_body(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0}, 100, (placement){0});
    add_moving_pin(scene, slab(0, 0), TS_AXIS_ALL, (ts_motion_key){10, .translate = {0, 0, 10}});
    ts_sim *sim = start(scene);
    run_frames(sim, 30);
    assert_vec_near(read_pin_force(sim, 0), VEC(0, GRAVITY, 0), 0.001 * GRAVITY);
}

/* Damping against the air would twist the far end back by some 0.3 mm. */
static void pin_makes_three_turns(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){.weightless = true}, 100, (placement){0});
    add_moving_pin(scene, slab(0, 0), TS_AXIS_ALL, (ts_motion_key){6, .rotate = {1080, 0, 0}});
    ts_sim *sim = start(scene);
    for (int quarter = 1; quarter <= 11; quarter++) {
        advance(sim, 0.5);
        double cosine = cos(quarter * M_PI / 2), sine = sin(quarter * M_PI / 2);
        body_state cube = read_state(sim);
        for (size_t i = 0; i < cube.count; i++) {
            ts_vec arm = ts_sub(cube.rest[i], VEC(0, 0.05, 0.05));
            ts_vec turned = VEC(arm.x, 0.05 + cosine * arm.y - sine * arm.z, 0.05 + sine * arm.y + cosine * arm.z);
            assert_vec_near(cube.position[i], turned, arm.x == 0 ? 1e-6 : 1e-5);
        }
    }
}

/* A quarter turn about x and then one about y take (x, y, z) to (y, -z, -x). */
static void pin_turns_about_its_pivot_x_first(void **state) {
    (void)state;
    const double pivot[] = {-0.1, 0.2, 0};
    const ts_motion_key keys[] = {{.time = 0}, {1, .translate = {0, 0, 0.3}, .rotate = {90, 90, 0}}};
    ts_scene *scene = cube_scene((scene_setup){.weightless = true}, 50, (placement){0});
    add_driven_face(scene, keys, COUNT_OF(keys), pivot);
    ts_sim *sim = start(scene);
    advance(sim, 1.5);
    body_state cube = read_state(sim);
    for (size_t i = 0; i < cube.count; i++) {
        ts_vec arm = ts_sub(cube.rest[i], ts_vec_at(pivot, 0));
        assert_vec_near(cube.position[i], ts_add(VEC(arm.y, -arm.z, 0.3 - arm.x), ts_vec_at(pivot, 0)), 1e-5);
    }
}

static void free_axes_keep_their_flight_and_spin(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0}, 20, (placement){.velocity = {0, 0, 1}, .spin = {200, 0, 0}});
    add_pin(scene, slab(0, 0), TS_AXIS_X);
    ts_sim *sim = start(scene);
    double spin = read_body(sim).angular_momentum[0];
    advance(sim, 1);
    assert_near(mean_displacement_at(read_state(sim), 0).x, 0, 1e-7);
    assert_vec_near(read_momentum(sim), VEC(0, -GRAVITY, 1), 1e-3);
    assert_within(read_body(sim).angular_momentum[0], spin, 1e-3);
    assert_vec_near(read_pin_force(sim, 0), VEC(0, 0, 0), 1e-3);
}

static void body_hung_by_a_corner_comes_to_rest(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0}, 5, (placement){.spin = {0, 300, 0}});
    add_pin(scene, one_vertex(0), TS_AXIS_ALL);
    ts_sim *sim = start(scene);
    advance(sim, 6);
    assert_below(top_speed(read_state(sim)), 1e-3);
    assert_vec_near(read_centre(sim), VEC(0, -0.05 * sqrt(3), 0), 0.003);
}

static void load_is_shared_out_equally(void **state) {
    (void)state;
    ts_scene *scene = new_scene((scene_setup){.weightless = true});
    add_body(scene, one_tet(), data_sheet(1e5, 0.4), (placement){0});
    add_load(scene, NULL, VEC(0.1, 0, 0));
    ts_sim *sim = start(scene);
    advance(sim, 1);
    body_state tet = read_state(sim);
    for (size_t i = 0; i < tet.count; i++)
        assert_vec_near(tet.velocity[i], VEC(0.1 / read_body(sim).mass, 0, 0), 1e-4);
}

static void varying_load_gives_its_impulse(void **state) {
    (void)state;
    const ts_vector_key curve[] = {{0.25, {1, 0, 0}}, {0.5, {3, 0, 0}}, {0.755, {0, 0, 2}}};
    ts_scene *scene = cube_scene((scene_setup){.weightless = true}, 5, (placement){0});
    ts_load_def load;
    ts_load_defaults(&load, sizeof load);
    load.curve = curve;
    load.curve_count = COUNT_OF(curve);
    assert_ok(ts_scene_add_load(scene, 0, &load, &test_error));
    ts_sim *sim = start(scene);
    advance(sim, 0.25);
    assert_vec_near(read_momentum(sim), VEC(0.25, 0, 0), 1e-3);
    advance(sim, 0.25);
    assert_vec_near(read_momentum(sim), VEC(0.75, 0, 0), 1e-3);
    advance(sim, 0.5);
    assert_vec_near(read_momentum(sim), VEC(0.75 + 0.255 * 1.5, 0, 0.255 + 0.245 * 2), 2e-3);
}

/* Two of the loads share the far face, and one of them also acts on the held vertices. */
static void pin_bears_all_loads(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0}, 100, (placement){0});
    add_pin(scene, slab(0, 0), TS_AXIS_ALL);
    add_load(scene, slab(0.1, 0.1), VEC(20, 0, 5));
    add_load(scene, NULL, VEC(0, -3, 4));
    ts_sim *sim = start(scene);
    run_frames(sim, 30);
    assert_vec_near(read_pin_force(sim, 0), VEC(-20, GRAVITY + 3, -9), 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(pin_follows_its_keys),
        staged_test(pin_force_accounts_for_momentum),
        staged_test(damping_does_not_resist_a_carried_body),
        staged_test(pin_makes_three_turns),
        staged_test(pin_turns_about_its_pivot_x_first),
        staged_test(free_axes_keep_their_flight_and_spin),
        staged_test(body_hung_by_a_corner_comes_to_rest),
        staged_test(load_is_shared_out_equally),
        staged_test(varying_load_gives_its_impulse),
        staged_test(pin_bears_all_loads),
    };
    return run_staged_tests(tests);
}
