/* The public tet meshes that are too large, or need too short a step, to drop on a CPU in passing. */
#include "support/drop.h"

int main(void) {
    const struct CMUnitTest tests[] = {
        drop_test("gauss_arma_1.node"),   drop_test("polyfem_microstructure_P2.msh"), drop_test("vtkdata_post.vtk"),
        drop_test("gaia_bar16660.mesh"),  drop_test("polyfem_dinosaur.msh"),          drop_test("ipc_Armadillo13K.msh"),
        drop_test("cipc_skirt0.5mm.vtk"), drop_test("gaia_octopus_30K.1.node"),
    };
    return run_staged_tests(tests);
}
