/* Joints with the other features: paths, batches, saving, materials and grabs. */
#include "joints/scenes.h"

enum { FRAMES = 4 };

static uint64_t hash_after(ts_sim *sim, size_t world) {
    run_frames(sim, FRAMES);
    return read_hash(sim, world);
}

static void the_bits_are_always_the_same(void **state) {
    (void)state;
    ts_sim *sim = start(little_robot("auto"));
    const uint64_t hash = hash_after(sim, 0);
    assert_above(centre_of(sim, 2).z, 0.032);
    assert_true(hash_after(start_on(little_robot("fused"), (step_path){.patch_vertices = 7}), 0) == hash);
    assert_true(hash_after(start_on(little_robot("fused"), (step_path){.shape = TS_PATCH_GPU}), 0) == hash);
    const ts_scene *scenes[] = {scene_of("bodies: [{" BAR "}]"), little_robot("auto"), stack_of_boxes(),
                                little_robot("auto")};
    ts_sim *batch = start_def(shared_device(), sim_def(scenes, COUNT_OF(scenes), (step_path){0}));
    assert_true(hash_after(batch, 1) == hash && read_hash(batch, 3) == hash);
    assert_ok(ts_batch_reset(batch, (const bool[]){false, true, false, false}, &test_error));
    assert_true(hash_after(batch, 1) == hash && read_hash(batch, 3) == hash_after(sim, 0));
}

/* Patches put a body's vertices in an order of their own. */
static void a_fine_rigid_body_has_the_same_bits_in_any_patches(void **state) {
    (void)state;
    const ts_scene *scene =
        scene_of("solver: {kernels: fused}\ncolliders: [" FLOOR "]\nbodies: [{rigid: true, material: {drag: 5},\n"
                 "  box: {size: [0.3, 0.1, 0.2], cells: [7, 3, 5]}, spin: [0, 90, 0], velocity: [1, 0, 0]}]");
    const uint64_t hash = hash_after(start(scene), 0);
    assert_true(hash_after(start_on(scene, (step_path){.patch_vertices = 7}), 0) == hash);
    assert_true(hash_after(start_on(scene, (step_path){.shape = TS_PATCH_GPU, .patch_vertices = 20}), 0) == hash);
}

/* Without contact, a launch takes whole segments with their damping. */
static void a_cpu_takes_joints_inside_the_launch(void **state) {
    (void)state;
    const char *const text =
        "solver: {kernels: %s}\nbodies:\n- {" BAR
        ", name: bar, collide: false, tendons: [{path: [[0, 0.004, 0.01], [0.2, 0.004, 0.01]], tension: 0.5}]}\n"
        "- {" BAR ", name: stranger, collide: false, translate: [0, 1, 0], spin: [0, 0, 90]}\n"
        "- {" BRICK(0.02, 0.02, 0.02) ", name: tip, translate: [0.2, 0, 0]}\n"
                                      "attachments: [{from: bar, " TIP ", to: tip}]";
    const step_path cpu = {.shape = TS_PATCH_CPU};
    ts_sim *usual = start_on(scene_of(text, "auto"), cpu);
    ts_sim_info info;
    ts_sim_get_info(usual, &info, sizeof info);
    assert_string_equal(info.kernels, "resident");
    assert_true(hash_after(usual, 0) == hash_after(start_on(scene_of(text, "fused"), cpu), 0));
}

static void gather_agrees(void **state) {
    (void)state;
    ts_sim *plain = start(little_robot("gather")), *usual = start(little_robot("auto"));
    run_frames(plain, 1);
    run_frames(usual, 1);
    assert_vec_near(centre_of(plain, 1), centre_of(usual, 1), 1e-5);
}

static void a_saved_world_goes_on_to_the_same_bits(void **state) {
    (void)state;
    const ts_scene *scene = little_robot("auto");
    size_t size;
    assert_ok(ts_scene_pack(scene, NULL, 0, &size, &test_error));
    void *packed = stage_allocate(size, 1);
    ts_scene *copy;
    assert_ok(ts_scene_pack(scene, packed, size, &size, &test_error));
    assert_ok(ts_scene_unpack(packed, size, &copy, &test_error));
    ts_sim *sim = start(scene), *other = start(keep_scene(copy));
    ts_saved *saved;
    advance(sim, 0.003);
    assert_ok(ts_sim_save(sim, &saved, &test_error));
    const void *bytes = ts_saved_bytes(saved, &size);
    assert_ok(ts_sim_restore(other, bytes, size, &test_error));
    ts_saved_destroy(saved);
    assert_vec_near(read_vector(ts_sim_get_pin_torque, other, 0), read_vector(ts_sim_get_pin_torque, sim, 0), 0);
    assert_vec_near(read_vector(ts_sim_get_attachment_force, other, 0),
                    read_vector(ts_sim_get_attachment_force, sim, 0), 0);
    assert_true(hash_after(sim, 0) == hash_after(other, 0));
}

static void a_rigid_body_takes_a_pose_and_a_density(void **state) {
    (void)state;
    ts_sim *sim = start(scene_of(WEIGHTLESS "bodies: [{" BRICK(0.3, 0.2, 0.1) ", velocity: [1, 0, 0]}]"));
    body_state brick = read_state(sim);
    for (size_t i = 0; i < brick.count; i++)
        brick.position[i] = ts_add(ts_mat_apply(ts_rotation(VEC(180, 0, 40)), brick.rest[i]), noise(i, 1e-5));
    write_state(sim, brick);
    assert_vec_near(ts_turned(turn_of(sim, 0), VEC(0, 1, 0)), ts_mat_apply(ts_rotation(VEC(180, 0, 40)), VEC(0, 1, 0)),
                    2e-4);
    const ts_material_def lighter = {sizeof lighter, .young = 1, .density = 500, .thickness = 1};
    assert_ok(ts_sim_set_material(sim, 0, 0, &lighter, &test_error));
    advance(sim, 0.1);
    assert_vec_near(read_momentum(sim), VEC(3, 0, 0), 1e-6);
    assert_vec_near(read_state(sim).position[3], ts_add(brick.position[3], VEC(0.1, 0, 0)), 5e-5);
}

static void a_rigid_body_can_be_grabbed(void **state) {
    (void)state;
    ts_variant *variant;
    ts_grab *grab;
    ts_hit hit;
    assert_ok(ts_variant_create(scene_of("bodies: [{" BRICK(0.1, 0.1, 0.1) "}]\ncolliders: [" FLOOR "]"), NULL,
                                &variant, &test_error));
    ts_sim *sim;
    const ts_scene *scene = ts_variant_scene(variant);
    const ts_sim_def def = sim_def(&scene, 1, (step_path){0});
    assert_ok(ts_sim_create(shared_device(), &def, &sim, &test_error));
    assert_ok(ts_sim_cast_rays(sim, 0, &(ts_ray){{0.01, 1, 0.02}, {0, -1, 0}}, 1, &hit, &test_error));
    assert_ok(ts_grab_create(sim, 0, &hit, &grab, &test_error));
    assert_ok(ts_grab_drag(grab, (const double[]){0, 0.4, 0}, 1, &test_error));
    const body_state brick = read_state(sim);
    double nearest = INFINITY;
    for (size_t i = 0; i < 3; i++)
        nearest = fmin(nearest, ts_length(ts_sub(brick.position[hit.vertices[i]],
                                                 ts_add(brick.rest[hit.vertices[i]], VEC(0, 0.4, 0)))));
    assert_below(nearest, 1e-3);
    ts_grab_destroy(grab);
    advance(sim, 2);
    assert_near(read_centre(sim).y, 0.05, 1e-4);
    ts_sim_destroy(sim);
    ts_variant_destroy(variant);
}

int main(void) {
    const struct CMUnitTest tests[] = {staged_test(the_bits_are_always_the_same),
                                       staged_test(a_fine_rigid_body_has_the_same_bits_in_any_patches),
                                       staged_test(a_cpu_takes_joints_inside_the_launch),
                                       staged_test(gather_agrees),
                                       staged_test(a_saved_world_goes_on_to_the_same_bits),
                                       staged_test(a_rigid_body_takes_a_pose_and_a_density),
                                       staged_test(a_rigid_body_can_be_grabbed)};
    return run_staged_tests(tests);
}
