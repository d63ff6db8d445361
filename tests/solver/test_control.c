/* What a caller can read and change between steps. */
#include "support/shapes.h"
#include "support/trials.h"

static ts_scene *cube_scene(scene_setup setup) {
    ts_scene *scene = new_scene(setup);
    ts_material_def material = data_sheet(1e6, 0.3);
    material.damping = 50;
    add_body(scene, cube_mesh(0.1, 2), material, (placement){0});
    return scene;
}

static void check_readings(const ts_mesh *mesh, ts_material_def material) {
    reference_body *body = new_reference((reference_def){.mesh = mesh, .material = material});
    ts_scene *scene = new_scene((scene_setup){.unshifted = true});
    add_reference_body(scene, body);
    ts_sim *sim = start(scene);
    double at_rest = read_world(sim).elastic;
    shake_reference(body, 0.008, 1);
    write_state(sim, body->state);
    assert_near(at_rest, 0, 1e-6 * reference_elastic(body));
    assert_within(read_world(sim).elastic, reference_elastic(body), 1e-4);
    assert_within(read_world(sim).kinetic, reference_kinetic(body), 1e-5);

    double mass = 0;
    ts_vec moment = {0}, momentum = {0}, about_origin = {0};
    for (size_t i = 0; i < body->state.count; i++) {
        ts_vec own = ts_scale(body->state.velocity[i], body->mass[i]);
        mass += body->mass[i];
        moment = ts_add(moment, ts_scale(body->state.position[i], body->mass[i]));
        momentum = ts_add(momentum, own);
        about_origin = ts_add(about_origin, ts_cross(body->state.position[i], own));
    }
    ts_vec centre = ts_scale(moment, 1 / mass);
    ts_body_info info = read_body(sim);
    assert_within(info.mass, mass, 1e-6);
    assert_vec_near(read_centre(sim), centre, 1e-7);
    assert_vec_near(read_momentum(sim), momentum, 1e-6 * mass);
    assert_vec_near(ts_vec_at(info.angular_momentum, 0), ts_sub(about_origin, ts_cross(centre, momentum)), 1e-7 * mass);
}

static void readings_match_the_reference(void **state) {
    (void)state;
    ts_material_def cloth = data_sheet(1e5, 0.3);
    cloth.bending = 1e-3;
    check_readings(roughened(cube_mesh(0.1, 4), 0.004), data_sheet(1e5, 0.4));
    check_readings(roughened(cube_mesh(0.1, 4), 0.004), by_hand(800, 600, 5e4));
    check_readings(wavy(sheet_mesh(0.2, 0.2, 7, 5), 0.02, 0.2), cloth);
}

static void volume_is_signed(void **state) {
    (void)state;
    ts_sim *sim = start(cube_scene((scene_setup){0}));
    assert_within(read_body(sim).volume, 1e-3, 1e-6);
    body_state cube = read_state(sim);
    for (size_t i = 0; i < cube.count; i++)
        cube.position[i].x *= -0.5;
    write_state(sim, cube);
    assert_within(read_body(sim).volume, -0.5e-3, 1e-6);
    assert_int_equal(read_body(sim).inverted, 40);
}

static void state_is_set_in_parts(void **state) {
    (void)state;
    const ts_scene *scene = busy_scene((scene_setup){0}, 3, 0);
    const ts_scene *scenes[] = {scene, scene};
    ts_sim *sim = start_def(shared_device(), sim_def(scenes, 2, (step_path){0}));
    uint64_t untouched = read_hash(sim, 0);
    body_state other = read_state_of(sim, 1, 1), wanted = read_state_of(sim, 1, 0);
    for (size_t i = 0; i < wanted.count; i++) {
        wanted.position[i] = ts_add(wanted.position[i], ts_add(VEC(10, 5, -20), noise(i, 0.001)));
        wanted.velocity[i] = noise(i + 1000, 1);
    }
    write_state_of(sim, 1, 0, (body_state){.position = wanted.position});
    write_state_of(sim, 1, 0, (body_state){.velocity = wanted.velocity});
    body_state found = read_state_of(sim, 1, 0);
    assert_below(largest_difference(found.position, wanted.position, found.count), 1e-8);
    assert_below(largest_difference(found.velocity, wanted.velocity, found.count), 1e-7);
    assert_near(largest_difference(read_state_of(sim, 1, 1).position, other.position, other.count), 0, 0);
    assert_int_equal(read_hash(sim, 0), untouched);
}

static void unused_vertices_ride_along(void **state) {
    (void)state;
    const ts_vec points[] = {{0, 0, 0}, {0.5, 0.5, 0.5}, {0.1, 0, 0}, {0, 0.1, 0}, {0, 0, 0.1}};
    ts_scene *scene = new_scene((scene_setup){.weightless = true});
    add_body(scene, solid_of(points, 5, (uint32_t[]){0, 2, 3, 4}, 1), data_sheet(1e5, 0.4),
             (placement){.velocity = {1, 0, 0}});
    ts_sim *sim = start(scene);
    advance(sim, 0.5);
    body_state found = read_state(sim);
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        assert_vec_near(found.position[i], ts_add(points[i], VEC(0.5, 0, 0)), 1e-5);
        assert_vec_near(found.velocity[i], VEC(1, 0, 0), 1e-4);
    }
}

static void forces_act_until_removed(void **state) {
    (void)state;
    for (size_t p = 0; p < ALL_PATHS; p++) {
        reference_body *body = new_reference((reference_def){cube_mesh(0.1, 3), .material = data_sheet(1e5, 0.4)});
        ts_scene *scene = new_scene((scene_setup){step_paths[p], 1e-4, .weightless = true, .unshifted = true});
        add_reference_body(scene, body);
        ts_sim *sim = start_on(scene, step_paths[p]);
        const double sizes[] = {1, 3, 0};
        for (size_t turn = 0; turn < COUNT_OF(sizes); turn++) {
            for (size_t i = 0; i < body->state.count; i++)
                body->load[i] = noise(i + 100 * turn, sizes[turn]);
            assert_ok(ts_sim_set_forces(sim, 0, 0, sizes[turn] > 0 ? (double *)body->load : NULL, &test_error));
            run_steps(sim, 15);
            run_steps(sim, 15);
            reference_steps(body, VEC(0, 0, 0), read_world(sim).step, 30);
            assert_below(largest_difference(read_state(sim).velocity, body->state.velocity, body->state.count),
                         1e-3 * top_speed(body->state));
        }
    }
}

static void pin_moves_on_from_where_it_is(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0});
    add_moving_pin(scene, slab(0, 0), TS_AXIS_ALL, (ts_motion_key){1, .translate = {0.1, 0, 0}});
    ts_sim *sim = start(scene);
    advance(sim, 0.5);
    assert_ok(ts_sim_move_pin(sim, 0, 0, &(ts_motion_key){1, .translate = {0.05, 0.2, 0}}, &test_error));
    advance(sim, 0.25);
    assert_vec_near(mean_displacement_at(read_state(sim), 0), VEC(0.05, 0.1, 0), 1e-6);
    advance(sim, 0.75);
    assert_vec_near(mean_displacement_at(read_state(sim), 0), VEC(0.05, 0.2, 0), 1e-6);
    assert_vec_near(read_centre(sim), VEC(0.1, 0.25, 0.05), 1e-3);
}

static void collider_moves_on_from_where_it_is(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0});
    add_floor(scene);
    ts_sim *sim = start(scene);
    assert_ok(ts_sim_move_collider(sim, 0, 0, &(ts_motion_key){1, .translate = {0, 0.04, 0}}, &test_error));
    advance(sim, 0.5);
    assert_near(lowest_point(read_state(sim)), 0.02, 1e-5);
    assert_ok(ts_sim_move_collider(sim, 0, 0, &(ts_motion_key){1.5, .translate = {0, -0.02, 0}}, &test_error));
    advance(sim, 0.5);
    assert_near(lowest_point(read_state(sim)), 0, 1e-5);
    advance(sim, 1);
    assert_near(lowest_point(read_state(sim)), -0.02, 1e-5);
}

static void bad_arguments_change_nothing(void **state) {
    (void)state;
    ts_scene *scene = cube_scene((scene_setup){0});
    add_pin(scene, slab(0, 0), TS_AXIS_ALL);
    add_floor(scene);
    ts_sim *sim = start(scene), *untouched = start(scene);
    run_frames(sim, 6);
    body_state cube = read_state(sim);
    double force[3], *spoiled = (double *)cube.position;
    spoiled[40] = NAN;
    const ts_motion_key past = {0.05, .translate = {1, 0, 0}}, ahead = {1, .translate = {1, 0, 0}};
    assert_fails(ts_sim_set_state(sim, 0, 0, spoiled, NULL, &test_error), TS_BAD_INPUT, "finite");
    assert_fails(ts_sim_set_state(sim, 0, 0, NULL, spoiled, &test_error), TS_BAD_INPUT, "finite");
    assert_fails(ts_sim_set_forces(sim, 0, 0, spoiled, &test_error), TS_BAD_INPUT, "finite");
    assert_fails(ts_sim_get_state(sim, 1, 0, spoiled, NULL, &test_error), TS_BAD_INPUT, "world");
    assert_fails(ts_sim_get_state(sim, 0, 1, spoiled, NULL, &test_error), TS_BAD_INPUT, "body");
    assert_fails(ts_sim_get_pin_force(sim, 0, 1, force, &test_error), TS_BAD_INPUT, "pin");
    assert_fails(ts_sim_get_collider_force(sim, 0, 1, force, &test_error), TS_BAD_INPUT, "collider");
    assert_fails(ts_sim_move_pin(sim, 0, 1, &ahead, &test_error), TS_BAD_INPUT, "pin");
    assert_fails(ts_sim_move_collider(sim, 0, 1, &ahead, &test_error), TS_BAD_INPUT, "collider");
    assert_fails(ts_sim_move_pin(sim, 0, 0, &past, &test_error), TS_BAD_INPUT, "time");
    assert_fails(ts_sim_move_collider(sim, 0, 0, &past, &test_error), TS_BAD_INPUT, "time");
    assert_fails(ts_sim_advance(sim, -1, &test_error), TS_BAD_INPUT, NULL);
    assert_fails(ts_sim_advance(sim, NAN, &test_error), TS_BAD_INPUT, NULL);
    run_frames(sim, 1);
    run_frames(untouched, 7);
    assert_int_equal(read_hash(sim, 0), read_hash(untouched, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(readings_match_the_reference),
        staged_test(volume_is_signed),
        staged_test(state_is_set_in_parts),
        staged_test(unused_vertices_ride_along),
        staged_test(forces_act_until_removed),
        staged_test(pin_moves_on_from_where_it_is),
        staged_test(collider_moves_on_from_where_it_is),
        staged_test(bad_arguments_change_nothing),
    };
    return run_staged_tests(tests);
}
