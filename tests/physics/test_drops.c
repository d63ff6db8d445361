/* The public tet meshes that a CPU drops in a second or two. test_drops_full.c has the others. */
#include "support/drop.h"

static void slivers_do_not_set_the_step(void **state) {
    (void)state;
    assert_above(plan_info(public_drop_scene("ipc_bunny.msh")).step, 120e-6);
    assert_above(plan_info(public_drop_scene("gaia_octopus_30K.1.node")).step, 25e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(slivers_do_not_set_the_step),
        drop_test("bullet_torus.vtk"),
        drop_test("chaste_heart_decimation.vtu"),
        drop_test("chaste_monodomain3d_0.vtu"),
        drop_test("chrono_beam.node"),
        drop_test("ipc_bunny.msh"),
        drop_test("mfem_nested_cubes.msh"),
        drop_test("polyfem_cube-denser.msh"),
        drop_test("sfepy_cut-cylinder.vtk"),
        drop_test("sfepy_elbow2.mesh"),
        drop_test("sfepy_octahedron.node"),
        drop_test("skfem_quadratic_sphere_tet.msh"),
        drop_test("vtkdata_Tetrahedron.vtu"),
        drop_test("vtkdata_tetra10_ascii.vtu"),
    };
    return run_staged_tests(tests);
}
