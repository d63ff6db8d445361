/* Worlds side by side, their clocks, and the ways in which a simulation fails. */
#include "support/shapes.h"
#include "support/trials.h"

#include <string.h>

static const ts_scene *drop_scene(scene_setup setup, double young) {
    ts_scene *scene = new_scene(setup);
    ts_material_def material = data_sheet(young, 0.4);
    material.damping = 5;
    add_body(scene, cube_mesh(0.1, 3), material, (placement){.rotate = {0, 0, 10}, .translate = {0, 0.02, 0}});
    add_floor(scene);
    return scene;
}

/* Its step is some five times the limit. */
static const ts_scene *unstable_scene(step_path path) {
    return drop_scene((scene_setup){.path = path, .step = 2e-3}, 1e6);
}

static void check_as_if_alone(ts_sim *sim, size_t world, size_t frames) {
    ts_sim *alone = start(ts_sim_scene(sim, world));
    run_frames(alone, frames);
    ts_world_info found = read_world_of(sim, world), expected = read_world(alone);
    assert_int_equal(found.status, TS_OK);
    assert_int_equal(found.frame, frames);
    assert_int_equal(found.steps, expected.steps);
    assert_near(found.time, expected.time, 0);
    assert_int_equal(read_hash(sim, world), read_hash(alone, 0));
}

static void worlds_do_not_touch(void **state) {
    const step_path *path = *state;
    const ts_scene *scenes[] = {
        drop_scene((scene_setup){.path = *path}, 1e5),
        busy_scene((scene_setup){.path = *path}, 3, 12),
        drop_scene((scene_setup){.path = *path, .step = 1e-4}, 1e5),
        drop_scene((scene_setup){.path = *path, .fps = 100}, 2e6),
        drop_scene((scene_setup){.path = *path, .gravity = 3}, 1e4),
    };
    ts_sim *sim = start_def(shared_device(), sim_def(scenes, COUNT_OF(scenes), *path));
    run_frames(sim, 10);
    assert_below(read_world_of(sim, 3).step, read_world_of(sim, 0).step / 2);
    for (size_t world = 0; world < COUNT_OF(scenes); world++)
        check_as_if_alone(sim, world, 10);
}

static void one_of_ten_diverges(void **state) {
    const step_path *path = *state;
    enum { WORLDS = 10, UNSTABLE = 6, FRAMES = 20 };
    const ts_scene *scenes[WORLDS];
    for (size_t world = 0; world < WORLDS; world++)
        scenes[world] = world == UNSTABLE ? unstable_scene(*path)
                                          : drop_scene((scene_setup){.path = *path}, 3e4 * (double)(world + 1));
    ts_sim *sim = start_def(shared_device(), sim_def(scenes, WORLDS, *path));
    size_t failures = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        ts_status status = ts_sim_next_frame(sim, &test_error);
        if (status != TS_OK) {
            assert_fails(status, TS_DIVERGED, "world 6");
            failures++;
        }
    }
    assert_int_equal(failures, 1);
    assert_int_equal(read_world_of(sim, UNSTABLE).status, TS_DIVERGED);
    read_state_of(sim, UNSTABLE, 0);
    for (size_t world = 0; world < WORLDS; world++)
        if (world != UNSTABLE)
            check_as_if_alone(sim, world, FRAMES);
}

static void hundreds_of_worlds(void **state) {
    (void)state;
    const ts_scene *soft = drop_scene((scene_setup){0}, 1e5), *stiff = drop_scene((scene_setup){0}, 3e5), *scenes[301];
    for (size_t world = 0; world < COUNT_OF(scenes); world++)
        scenes[world] = world % 2 ? stiff : soft;
    ts_sim *sim = start_def(shared_device(), sim_def(scenes, COUNT_OF(scenes), (step_path){0}));
    run_frames(sim, 6);
    check_as_if_alone(sim, 0, 6);
    check_as_if_alone(sim, 1, 6);
    for (size_t world = 2; world < COUNT_OF(scenes); world++)
        assert_int_equal(read_hash(sim, world), read_hash(sim, world % 2));
}

static void unstable_step_diverges(void **state) {
    const step_path *path = *state;
    ts_sim *sim = start_on(unstable_scene(*path), *path);
    assert_fails(ts_sim_advance(sim, 1, &test_error), TS_DIVERGED, "body0");
    assert_non_null(strstr(test_error.message, "vertex"));
    assert_non_null(strstr(test_error.message, "step"));

    ts_world_info world = read_world(sim);
    assert_int_equal(world.status, TS_DIVERGED);
    assert_below(world.time, 1);
    /* A good state holds no more than the 0.3 J that the cube can gain by falling. */
    assert_below(world.kinetic + world.elastic, 0.3);
    assert_int_equal(read_body(sim).inverted, 0);
    read_state(sim);

    uint64_t hash = read_hash(sim, 0);
    ts_sim_next_frame(sim, NULL);
    assert_int_equal(read_hash(sim, 0), hash);
    assert_near(read_world(sim).time, world.time, 0);
}

static void steps_divide_frames(void **state) {
    (void)state;
    ts_sim *sim = start(drop_scene((scene_setup){.step = 3e-4, .fps = 50}, 1e5));
    const double step = 0.02 / 67;
    assert_within(read_world(sim).step, step, 1e-9);
    run_steps(sim, 5);
    assert_within(read_world(sim).time, 5 * step, 1e-9);
    assert_int_equal(read_world(sim).frame, 0);
    run_frames(sim, 2);
    assert_int_equal(read_world(sim).steps, 2 * 67);
    assert_within(read_world(sim).time, 0.04, 1e-12);
    advance(sim, 0.1);
    assert_int_equal(read_world(sim).frame, 7);
    assert_within(read_world(sim).time, 0.14, 1e-9);
}

static void mesh_too_big_for_the_device(void **state) {
    (void)state;
    const uint64_t limit = 1 << 20;
    ts_device *device = limited_device(limit, 0, 0);
    ts_scene *large = new_scene((scene_setup){0});
    add_body(large, cube_mesh(1, 24), data_sheet(1e5, 0.4), (placement){0});
    const ts_scene *scene = large;
    ts_sim_def def = sim_def(&scene, 1, (step_path){0});
    ts_sim *sim;
    assert_fails(ts_sim_create(device, &def, &sim, &test_error), TS_DEVICE_FAILED, "memory");

    /* The failure holds on to none of the device's memory. */
    scene = drop_scene((scene_setup){0}, 1e5);
    sim = start_def(device, def);
    run_frames(sim, 1);
    ts_sim_info info;
    ts_sim_get_info(sim, &info, sizeof info);
    assert_in_range(info.device_bytes, 1, limit);
}

static void resident_refuses_a_large_body_on_a_cpu(void **state) {
    (void)state;
    ts_device_info device;
    ts_device_get_info(shared_device(), &device, sizeof device);
    if (device.is_gpu)
        skip();
    const step_path path = {.kernels = TS_KERNELS_RESIDENT};
    ts_scene *scene = new_scene((scene_setup){.path = path});
    add_body(scene, cube_mesh(1, 24), data_sheet(1e5, 0.4), (placement){0});
    const ts_scene *scenes[] = {scene};
    ts_sim_def def = sim_def(scenes, 1, path);
    ts_sim *sim;
    assert_int_not_equal(ts_sim_create(shared_device(), &def, &sim, &test_error), TS_OK);
    assert_non_null(strstr(test_error.message, "resident"));
}

static const step_path gather = {.kernels = TS_KERNELS_GATHER}, resident = {.kernels = TS_KERNELS_RESIDENT};
static const step_path fused = {.kernels = TS_KERNELS_FUSED, .shape = TS_PATCH_GPU, .patch_vertices = 32};

#define on_each_path(function)                                                                                         \
    staged_case(#function ", gather", function, &gather), staged_case(#function ", fused", function, &fused),          \
        staged_case(#function ", resident", function, &resident)

int main(void) {
    const struct CMUnitTest tests[] = {
        on_each_path(worlds_do_not_touch),
        on_each_path(one_of_ten_diverges),
        on_each_path(unstable_step_diverges),
        staged_test(hundreds_of_worlds),
        staged_test(steps_divide_frames),
        staged_test(mesh_too_big_for_the_device),
        staged_test(resident_refuses_a_large_body_on_a_cpu),
    };
    return run_staged_tests(tests);
}
