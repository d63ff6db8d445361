/* The reference judges the solver, so it is checked first: its forces against finite differences of its energies, and
 * its energies against textbook elasticity. */
#include "support/reference.h"
#include "support/shapes.h"

static double slope_of(double (*energy)(const reference_body *), const reference_body *body, double *value) {
    const double nudge = 1e-7;
    double kept = *value;
    *value = kept + nudge;
    double above = energy(body);
    *value = kept - nudge;
    double below = energy(body);
    *value = kept;
    return (above - below) / (2 * nudge);
}

static void check_forces(const ts_mesh *mesh, ts_material_def material, double distance) {
    reference_body *body = new_reference((reference_def){.mesh = mesh, .material = material});
    size_t count = body->state.count;
    assert_near(reference_elastic(body), 0, 1e-12);
    shake_reference(body, distance, 1);
    reference_forces(body);
    double *expected = stage_allocate(3 * count, sizeof *expected);
    for (size_t i = 0; i < 3 * count; i++)
        expected[i] = -slope_of(reference_elastic, body, (double *)body->state.position + i) -
                      slope_of(reference_dissipation, body, (double *)body->state.velocity + i);
    double largest = largest_difference(body->force, stage_allocate(count, sizeof(ts_vec)), count);
    assert_below(largest_difference(body->force, (ts_vec *)expected, count), 1e-6 * largest);
}

static void solid_forces_are_gradients(void **state) {
    (void)state;
    const ts_mesh *mesh = roughened(cube_mesh(0.1, 2), 0.01);
    check_forces(mesh, data_sheet(1e5, 0.4), 0.002);
    check_forces(mesh, data_sheet(1e5, 0.4), 0.04); /* far enough to invert tets, through both parts of the guard */
    check_forces(mesh, by_hand(100, 0, 0), 0.01);
    check_forces(mesh, by_hand(0, 100, 0), 0.01);
    check_forces(mesh, by_hand(0, 0, 1e4), 0.04);
}

static void cloth_forces_are_gradients(void **state) {
    (void)state;
    const ts_mesh *mesh = wavy(roughened(sheet_mesh(0.2, 0.2, 4, 4), 0.01), 0.03, 0.3);
    ts_material_def hinges = by_hand(0, 0, 0);
    hinges.bending = 0.01;
    check_forces(mesh, data_sheet(1e5, 0.3), 0.01);
    check_forces(mesh, by_hand(100, 50, 0), 0.01);
    check_forces(mesh, hinges, 0.01);
}

static void dashpot_forces_are_gradients(void **state) {
    (void)state;
    ts_material_def dashpots = by_hand(0, 0, 0);
    dashpots.viscosity = 10;
    check_forces(cube_mesh(0.1, 2), dashpots, 0.01);
    check_forces(sheet_mesh(0.2, 0.2, 4, 4), dashpots, 0.01);
}

static double energy_when_scaled(const ts_mesh *mesh, ts_material_def material, ts_vec factor) {
    reference_body *body = new_reference((reference_def){.mesh = mesh, .material = material});
    for (size_t i = 0; i < body->state.count; i++) {
        ts_vec rest = body->state.rest[i];
        body->state.position[i] = VEC(rest.x * factor.x, rest.y * factor.y, rest.z * factor.z);
    }
    return reference_elastic(body);
}

static void small_strain_follows_hooke(void **state) {
    (void)state;
    const double strain = 1e-4, young = 1e6, poisson = 0.3, density = young * strain * strain / 2;
    ts_material_def material = data_sheet(young, poisson);
    ts_vec uniaxial = VEC(1 + strain, 1 - poisson * strain, 1 - poisson * strain);
    assert_within(energy_when_scaled(roughened(cube_mesh(1, 2), 0.1), material, uniaxial), density, 1e-3);
    assert_within(energy_when_scaled(roughened(sheet_mesh(1, 1, 3, 3), 0.1), material, uniaxial),
                  density * material.thickness, 1e-3);
}

/* A cube of five tets has 12 sides, 6 diagonals, 12 outer and 4 inner faces. */
static void shared_edges_and_faces_count_once(void **state) {
    (void)state;
    const ts_mesh *cube = cube_mesh(1, 1);
    assert_within(energy_when_scaled(cube, by_hand(2, 0, 0), VEC(2, 2, 2)), 12.0 + 6 * 2, 1e-12);
    assert_within(energy_when_scaled(cube, by_hand(0, 2, 0), VEC(2, 2, 2)), 3 * 3 * (6 + 2 * sqrt(3)), 1e-12);
    assert_within(energy_when_scaled(cube, by_hand(0, 0, 2), VEC(2, 2, 2)), 7.0 * 7, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(solid_forces_are_gradients),        staged_test(cloth_forces_are_gradients),
        staged_test(dashpot_forces_are_gradients),      staged_test(small_strain_follows_hooke),
        staged_test(shared_edges_and_faces_count_once),
    };
    return run_staged_tests(tests);
}
