/* Cloth on thin things, on other cloth and on itself, and in the wind. */
#include "contact/watch.h"

static void the_count_of_crossings_is_exact(void **state) {
    (void)state;
    double points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0.2, 0.2, -1e-9, 0.2, 0.3, 1, 0.3, 0.2, 1};
    const uint32_t apart[] = {0, 1, 2, 3, 4, 5}, joined[] = {0, 1, 2, 0, 4, 5};
    assert_int_equal(count_crossings(points, apart, 2), 1);
    assert_int_equal(count_crossings(points, joined, 2), 0);
    points[11] = 1e-9;
    assert_int_equal(count_crossings(points, apart, 2), 0);
}

static void a_fast_sheet_stops_at_a_thin_plate(void **state) {
    ts_sim *sim = start(scene_of(
        "fps: 1000\ngravity: [0, 0, 0]\ncolliders: [%s]\n"
        "bodies: [{sheet: {size: [0.1, 0.1], cells: [8, 8]}, rotate: [10, 20, 5], translate: [-0.05, 0.05, -0.03],\n"
        "          velocity: [0, -8, 0], material: {preset: cotton, drag: 0, damping: 0}}]",
        (const char *)*state));
    double energy = total_energy(sim, false);
    for (int frame = 0; frame < 20; frame++) {
        assert_below(run_uncrossed(sim, 0.001, false), 1.001 * energy);
        assert_above(lowest_point(read_state(sim)), 0);
    }
    assert_above(read_momentum(sim).y, -0.01 * read_body(sim).mass);
}

static void coarse_cloth_hangs_on_a_thin_rod(void **state) {
    (void)state;
    ts_sim *sim = start(scene_of(
        "colliders: [{capsule: {from: [0, 0, -1], to: [0, 0, 1], radius: 0.002}}]\n"
        "bodies: [{sheet: {size: [0.45, 0.2], cells: [9, 4]}, translate: [-0.225, 0.02, 0], material: cotton}]"));
    run_uncrossed(sim, 4, true);
    assert_near(read_centre(sim).y, -0.09, 0.03);
    assert_within(read_collider_force(sim, 0).y, read_body(sim).mass * GRAVITY, 0.02);
}

/* Folds a line about its middle, round a half circle. Gives the place along the layers and the height between them. */
static void fold(double *along, double *height, double length, double radius) {
    double past = *along - (length - M_PI * radius) / 2, angle = fmin(fmax(past / radius, 0), M_PI),
           arm = radius - *height;
    *along = (length - M_PI * radius) / 2 + fmin(past, 0) - fmax(past - M_PI * radius, 0) + arm * sin(angle);
    *height = radius - arm * cos(angle);
}

static void a_sheet_folded_twice_comes_to_rest(void **state) {
    (void)state;
    ts_sim *sim = start(
        scene_of("colliders: [" FLOOR "]\nbodies: [{sheet: {size: [0.5, 0.5], cells: [25, 25]}, material: cotton}]"));
    body_state sheet = read_state(sim);
    for (ts_vec *at = sheet.position; at != sheet.position + sheet.count; at++) {
        fold(&at->x, &at->y, 0.5, 0.006);
        at->y -= 0.006;
        fold(&at->z, &at->y, 0.5, 0.025);
        at->y += 0.007;
    }
    write_state(sim, sheet);
    assert_int_equal(world_crossings(sim), 0);
    run_uncrossed(sim, 5, true);
    assert_at_rest(sim);
    assert_below(read_centre(sim).y, 0.015);
    assert_within(read_collider_force(sim, 0).y, read_body(sim).mass * GRAVITY, 0.01);
}

static void five_sheets_stack(void **state) {
    (void)state;
    ts_sim *sim = start(scene_of("colliders: [" FLOOR "]\nbodies:\n"
                                 "- {sheet: &s {size: [0.1, 0.1], cells: [6, 6]}, translate: [0, 0.01, 0]}\n"
                                 "- {sheet: *s, translate: [0.004, 0.02, 0.003], rotate: [0, 3, 0]}\n"
                                 "- {sheet: *s, translate: [0, 0.03, 0]}\n- {sheet: *s, translate: [0, 0.04, 0]}\n"
                                 "- {sheet: *s, translate: [0.002, 0.05, -0.003], rotate: [0, -4, 0]}\n"));
    run_uncrossed(sim, 0.5, true);
    assert_at_rest(sim);
    for (size_t i = 1; i < 5; i++)
        assert_near(read_body_of(sim, 0, i).centre[1] - read_body_of(sim, 0, i - 1).centre[1], 0.001, 0.0005);
    assert_within(read_body_force(sim, 3, 4).y, read_body_of(sim, 0, 4).mass * GRAVITY, 0.02);
}

static void a_sheet_crumples_in_a_bowl(void **state) {
    (void)state;
    ts_sim *sim = start(scene_of(
        "colliders: [{mesh: meshes/bowl.obj}]\n"
        "bodies: [{sheet: {size: [0.4, 0.16], cells: [25, 10]}, rotate: [0, 10, 85], translate: [0, 0.05, -0.08]}]"));
    run_uncrossed(sim, 1.5, true);
    assert_near(read_centre(sim).y, 0.03, 0.03);
    assert_within(read_collider_force(sim, 0).y, read_body(sim).mass * GRAVITY, 0.05);
}

static void pinched_cloth_does_not_creep(void **state) {
    (void)state;
    holds_without_creep(true, 1);
}

/* The pins bear all of the wind's force. */
static void wind_drags_and_lifts(void **state) {
    (void)state;
    const double pressure = 0.5 * 1.2 * 5 * 5 * 0.04;
    for (int degrees = 0; degrees <= 90; degrees += 30) {
        ts_sim *sim = start(
            scene_of("gravity: [0, 0, 0]\nwind: {velocity: [5, 0, 0], drag: 1.5, lift: 0.8}\nsolver: {step: 1.0e-5}\n"
                     "bodies: [{sheet: {size: [0.2, 0.2], cells: [3, 3]}, rotate: [0, 0, %d], pins: [{select: all}]}]",
                     -degrees));
        run_frames(sim, 1);
        double angle = degrees * TS_RADIANS_PER_DEGREE;
        assert_vec_near(read_pin_force(sim, 0),
                        VEC(-1.5 * pressure * sin(angle), -0.8 * pressure * sin(angle) * cos(angle), 0),
                        0.002 * pressure);
    }
}

static void a_scrap_follows_a_gale_and_no_more(void **state) {
    (void)state;
    ts_sim *sim =
        start(scene_of("gravity: [0, 0, 0]\nwind: {velocity: [0, 60, 0], density: 1000}\n"
                       "bodies: [{sheet: {size: [0.2, 0.2], cells: [3, 3]}, material: {preset: silk, drag: 0}}]"));
    run_frames(sim, 5);
    assert_within(top_speed(read_state(sim)), 60, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(the_count_of_crossings_is_exact),
        staged_case("a fast sheet stops at a thin box", a_fast_sheet_stops_at_a_thin_plate,
                    "{box: {centre: [0, -0.00005, 0], size: [1, 0.0001, 1]}}"),
        staged_case("a fast sheet stops at an open mesh", a_fast_sheet_stops_at_a_thin_plate,
                    "{mesh: tests/contact/plate.obj}"),
        staged_test(coarse_cloth_hangs_on_a_thin_rod),
        staged_test(a_sheet_folded_twice_comes_to_rest),
        staged_test(five_sheets_stack),
        staged_test(a_sheet_crumples_in_a_bowl),
        staged_test(pinched_cloth_does_not_creep),
        staged_test(wind_drags_and_lifts),
        staged_test(a_scrap_follows_a_gale_and_no_more),
    };
    return run_staged_tests(tests);
}
