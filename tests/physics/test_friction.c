/* Coulomb friction: a flat block of 1 MPa on a plane with a coefficient of 0.5. */
#include "support/readings.h"
#include "support/shapes.h"

static const double mass = 0.2;

static ts_scene *block_scene(placement place) {
    ts_scene *scene = new_scene((scene_setup){0});
    ts_material_def material = data_sheet(1e6, 0.3);
    material.damping = 5;
    add_body(scene, box_mesh(VEC(0.1, 0.02, 0.1), 5, 2, 5), material, place);
    return scene;
}

/* After the first second. The slope faces a direction that is no axis of the scene. */
static ts_sim *on_slope(double degrees, ts_vec *downhill) {
    ts_vec rotate = {degrees, 25, 0};
    ts_scene *scene = block_scene((placement){.rotate = rotate});
    add_plane(scene, VEC(0, 0, 0), ts_mat_apply(ts_rotation(rotate), VEC(0, 1, 0)), 0.5);
    *downhill = ts_mat_apply(ts_rotation(rotate), VEC(0, 0, 1));
    ts_sim *sim = start(scene);
    advance(sim, 1);
    return sim;
}

static void holds_at_26_degrees(void **state) {
    (void)state;
    ts_vec downhill;
    ts_sim *sim = on_slope(26, &downhill);
    ts_vec from = read_centre(sim);
    advance(sim, 2);
    assert_vec_near(read_centre(sim), from, 2 * 1e-6);
    assert_vec_near(read_collider_force(sim, 0), VEC(0, mass * GRAVITY, 0), 0.005 * mass * GRAVITY);
}

static double acceleration_on(double degrees) {
    ts_vec downhill;
    ts_sim *sim = on_slope(degrees, &downhill);
    ts_vec before = read_momentum(sim);
    advance(sim, 1);
    return ts_dot(ts_sub(read_momentum(sim), before), downhill) / mass;
}

static void slides_at_27_degrees(void **state) {
    (void)state;
    double angle = 27 * TS_RADIANS_PER_DEGREE;
    assert_within(acceleration_on(27), GRAVITY * (sin(angle) - 0.5 * cos(angle)), 0.1);
}

static void accelerates_at_30_degrees(void **state) {
    (void)state;
    assert_within(acceleration_on(30), 0.657, 0.01);
}

static void skids_to_a_stop_in_a_straight_line(void **state) {
    (void)state;
    const ts_vec velocity = {1.2, 0, 1.6};
    ts_scene *scene = block_scene((placement){.velocity = velocity});
    add_floor(scene);
    ts_sim *sim = start(scene);
    ts_vec from = read_centre(sim);
    advance(sim, 1);
    double distance = 2 * 2 / (2 * 0.5 * GRAVITY);
    assert_vec_near(ts_sub(read_centre(sim), from), ts_scale(velocity, distance / 2), 0.02 * distance);
}

/* Soft and coarse, so that the whole skid takes only 100 to 400 steps. The last has many colliders before its floor. */
static void skids_as_far_at_a_long_step(void **state) {
    (void)state;
    const struct {
        double size, young, friction, speed;
        uint32_t cells;
        int far_colliders;
    } blocks[] = {
        {0.1, 2e4, 0.3, 1, 4, 0}, {0.1, 2e4, 0.3, 1, 2, 0}, {1, 1e6, 0.5, 3, 8, 0}, {0.1, 1e5, 0.3, 1, 4, 40}};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        const uint32_t cells = blocks[i].cells;
        ts_scene *scene = new_scene((scene_setup){0});
        add_body(scene, box_mesh(ts_scale(VEC(1, 0.5, 1), blocks[i].size), cells, cells / 2, cells),
                 data_sheet(blocks[i].young, 0.3), (placement){.velocity = {blocks[i].speed, 0, 0}});
        for (int below = blocks[i].far_colliders; below >= 0; below--)
            add_plane(scene, VEC(0, -below, 0), VEC(0, 1, 0), blocks[i].friction);
        ts_sim *sim = start(scene);
        const double from = read_centre(sim).x;
        advance(sim, 1.5);
        assert_within(read_centre(sim).x - from, blocks[i].speed * blocks[i].speed / (2 * blocks[i].friction * GRAVITY),
                      0.04);
    }
}

static void glides_without_friction(void **state) {
    (void)state;
    ts_scene *scene = block_scene((placement){.velocity = {1, 0, 0}});
    add_plane(scene, VEC(0, 0, 0), VEC(0, 1, 0), 0);
    ts_sim *sim = start(scene);
    advance(sim, 1);
    assert_within(read_momentum(sim).x, mass, 1e-4);
}

static void turntable_carries_the_block_round(void **state) {
    (void)state;
    ts_scene *scene = block_scene((placement){.translate = {0.15, 0, -0.05}});
    ts_collider_def table = collider_at(TS_SHAPE_PLANE, VEC(0, 0, 0));
    table.motion = (ts_motion_key[]){{.time = 0}, {3, .rotate = {0, 90, 0}}};
    table.motion_count = 2;
    add_collider(scene, table);
    ts_sim *sim = start(scene);
    advance(sim, 3.5);
    /* What it slips at the sudden start, it makes up at the sudden stop. */
    assert_vec_near(read_centre(sim), VEC(0, 0.01, -0.2), 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        staged_test(holds_at_26_degrees),         staged_test(slides_at_27_degrees),
        staged_test(accelerates_at_30_degrees),   staged_test(skids_to_a_stop_in_a_straight_line),
        staged_test(glides_without_friction),     staged_test(turntable_carries_the_block_round),
        staged_test(skids_as_far_at_a_long_step),
    };
    return run_staged_tests(tests);
}
