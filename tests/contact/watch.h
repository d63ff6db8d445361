/* What the tests of contact share. */
#ifndef TS_TESTS_CONTACT_WATCH_H
#define TS_TESTS_CONTACT_WATCH_H

#include "support/crossings.h"
#include "support/readings.h"

#include <string.h>

#define FLOOR "{plane: {normal: [0, 1, 0]}}"

/* Kinetic, elastic, and of the usual gravity if `has_weight`. */
static inline double total_energy(ts_sim *sim, bool has_weight) {
    ts_world_info world = read_world(sim);
    double energy = world.kinetic + world.elastic;
    for (size_t i = 0; has_weight && i < ts_scene_body_count(ts_sim_scene(sim, 0)); i++)
        energy += GRAVITY * read_body_of(sim, 0, i).mass * read_body_of(sim, 0, i).centre[1];
    return energy;
}

static inline const char *warning_with(const ts_sim *sim, const char *words) {
    for (size_t i = 0; ts_sim_warning(sim, i); i++)
        if (strstr(ts_sim_warning(sim, i), words))
            return ts_sim_warning(sim, i);
    return NULL;
}

/* Looks at every frame, and gives the greatest energy in any. */
static inline double run_uncrossed(ts_sim *sim, double seconds, bool has_weight) {
    double most = -INFINITY, end = read_world(sim).time + seconds - 1e-9;
    while (read_world(sim).time < end) {
        run_frames(sim, 1);
        if (world_crossings(sim))
            fail_msg("%zu crossings after %g s", world_crossings(sim), read_world(sim).time);
        most = fmax(most, total_energy(sim, has_weight));
    }
    assert_null(warning_with(sim, "may cross"));
    ts_world_info world = read_world(sim);
    print_message("%d steps, %d retries, the shortest %.0f us\n", (int)world.steps, (int)world.retries,
                  1e6 * world.shortest_step);
    return most;
}

static inline double fastest_vertex(ts_sim *sim) {
    double fastest = 0;
    for (size_t i = 0; i < ts_scene_body_count(ts_sim_scene(sim, 0)); i++)
        fastest = fmax(fastest, top_speed(read_state_of(sim, 0, i)));
    return fastest;
}

/* Speeds would not do: contacts chatter by about what gravity adds in a step, while nothing goes anywhere. */
static inline void assert_at_rest(ts_sim *sim) {
    const size_t count = ts_scene_body_count(ts_sim_scene(sim, 0));
    body_state *before = stage_allocate(count, sizeof *before);
    for (size_t i = 0; i < count; i++)
        before[i] = read_state_of(sim, 0, i);
    run_uncrossed(sim, 0.5, false);
    for (size_t i = 0; i < count; i++)
        assert_below(largest_difference(read_state_of(sim, 0, i).position, before[i].position, before[i].count), 1e-4);
}

static inline ts_vec read_body_force(ts_sim *sim, size_t by, size_t on) {
    double force[3];
    assert_ok(ts_sim_get_body_force(sim, 0, by, on, force, &test_error));
    return ts_vec_at(force, 0);
}

/* Two pads pinch body 2, and a load then draws it along y with half of what their friction can hold. */
static inline void holds_without_creep(bool is_cloth, double seconds) {
    const double gap = is_cloth ? 0.001 : 0.011;
    ts_sim *sim = start(scene_of("gravity: [0, 0, 0]\nbodies:\n"
                                 "- {box: &pad {size: [0.01, 0.03, 0.03], cells: [1, 3, 3]}, translate: [%g, 0, 0], "
                                 "material: &soft {young: 2.0e4, viscosity: 5},\n"
                                 "   pins: [{select: {box: [[-1, -1, -1], [%g, 1, 1]]}, motion: [{time: 0}, {time: "
                                 "0.2, translate: [0.0012, 0, 0]}]}]}\n"
                                 "- {box: *pad, translate: [%g, 0, 0], material: *soft,\n"
                                 "   pins: [{select: {box: [[%g, -1, -1], [1, 1, 1]]}, motion: [{time: 0}, {time: 0.2, "
                                 "translate: [-0.0012, 0, 0]}]}]}\n"
                                 "- %s\n",
                                 -gap - 0.01, -gap - 0.009, gap, gap + 0.009,
                                 is_cloth ? "{sheet: {size: [0.05, 0.024], cells: [6, 3]}, rotate: [0, 0, 90], "
                                            "translate: [0, -0.01, 0.003], material: leather}"
                                          : "{box: {size: [0.02, 0.04, 0.024], cells: [2, 4, 3]}, translate: [-0.01, "
                                            "-0.005, 0.003], material: *soft}"));
    run_uncrossed(sim, 0.5, false);
    const double grip = read_body_force(sim, 0, 2).x, pull = 0.5 * 2 * 0.5 * grip;
    assert_above(grip, 0.1);
    assert_within(read_pin_force(sim, 0).x, grip, 0.01);
    const size_t count = read_state_of(sim, 0, 2).count;
    ts_vec *forces = stage_allocate(count, sizeof *forces);
    for (int stage = 1; stage <= 20; stage++) {
        for (size_t i = 0; i < count; i++)
            forces[i].y = pull * stage / 20 / (double)count;
        assert_ok(ts_sim_set_forces(sim, 0, 2, &forces->x, &test_error));
        run_frames(sim, 1);
    }
    run_frames(sim, 90);
    const double before = read_body_of(sim, 0, 2).centre[1];
    run_uncrossed(sim, seconds, false);
    print_message("%.3g N, %.3g um\n", grip, 1e6 * (read_body_of(sim, 0, 2).centre[1] - before));
    assert_near(read_body_of(sim, 0, 2).centre[1], before, 1e-6 + 1e-7 * seconds);
    assert_within(read_body_force(sim, 0, 2).y + read_body_force(sim, 1, 2).y, -pull, 0.01);
}

#endif
