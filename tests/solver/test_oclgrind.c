/* Every kernel for a few steps on a few elements: small enough to run under Oclgrind's race check. */
#include "support/shapes.h"
#include "support/trials.h"

static const step_path paths[] = {
    {"gather", TS_KERNELS_GATHER, .order = TS_ORDER_MORTON},
    {"fused, GPU shape", TS_KERNELS_FUSED, .shape = TS_PATCH_GPU, .patch_vertices = 8},
    {"fused, CPU shape", TS_KERNELS_FUSED, .shape = TS_PATCH_CPU, .patch_vertices = 8},
    {"resident, GPU shape", TS_KERNELS_RESIDENT, .shape = TS_PATCH_GPU},
    {"resident, CPU shape", TS_KERNELS_RESIDENT, .shape = TS_PATCH_CPU},
};

static void paths_agree_with_the_reference(void **state) {
    (void)state;
    trial setup = {.step = 1e-4, .steps = 3};
    setup.bodies[0] = new_reference((reference_def){cube_mesh(0.1, 2), .material = data_sheet(1e5, 0.4)});
    shake_reference(setup.bodies[0], 0.005, 0.3);
    check_paths(setup, paths, COUNT_OF(paths));
}

/* Six steps are long enough for damping to act once. */
static void paths_agree_on_a_busy_scene(void **state) {
    (void)state;
    uint64_t hashes[COUNT_OF(paths)];
    for (size_t p = 0; p < COUNT_OF(paths); p++) {
        ts_sim *sim = start_on(busy_scene((scene_setup){.path = paths[p], .step = 2e-4}, 1, 1), paths[p]);
        run_steps(sim, 6);
        assert_above(read_collider_force(sim, 0).y, 0);
        assert_above(read_world(sim).elastic, 0);
        assert_within(read_body(sim).mass, 1.0, 1e-5);
        hashes[p] = read_hash(sim, 0);
    }
    /* `gather` has no bundles, and so rounds otherwise. */
    for (size_t p = 2; p < COUNT_OF(paths); p++)
        assert_int_equal(hashes[p], hashes[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {staged_test(paths_agree_with_the_reference),
                                       staged_test(paths_agree_on_a_busy_scene)};
    return run_staged_tests(tests);
}
