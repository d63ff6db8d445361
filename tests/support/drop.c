#include "support/drop.h"

#include "support/readings.h"
#include "support/shapes.h"

const ts_scene *public_drop_scene(const char *name) {
    ts_mesh *mesh;
    assert_ok(ts_mesh_read(public_mesh(name), &mesh, &test_error));
    ts_mesh_info info = mesh_info(keep_mesh(mesh));
    ts_vec size = ts_sub(ts_vec_at(info.upper, 0), ts_vec_at(info.lower, 0));
    double scale = 0.3 / fmax(size.x, fmax(size.y, size.z));
    ts_material_def material = data_sheet(1e5, 0.4);
    material.damping = 5;
    ts_scene *scene = new_scene((scene_setup){0});
    add_body(scene, mesh, material, (placement){scale, .translate = {0, 1 - scale * info.lower[1], 0}});
    add_floor(scene);
    return scene;
}

/* It runs for 1.5 s, and on for up to 4 s while the step has yet to lengthen. */
void survives_a_drop(void **state) {
    ts_sim *sim = start(public_drop_scene(*state));
    ts_body_info before = read_body(sim);
    ts_world_info world = read_world(sim);
    double first_step = world.step, weight = before.mass * GRAVITY;
    bool lengthened = false;
    while (world.time < 1.5 || (!lengthened && world.time < 4)) {
        run_frames(sim, 6);
        world = read_world(sim);
        lengthened = world.step > world.shortest_step || world.shortest_step >= first_step;
        double released = weight * (before.centre[1] - read_centre(sim).y);
        assert_below(world.kinetic + world.elastic, released + 0.01 * weight);
    }
    print_message("step: %.1f us at first, %.1f at the shortest, %.1f at %.1f s; %d steps, %d retries\n",
                  first_step * 1e6, world.shortest_step * 1e6, world.step * 1e6, world.time, (int)world.steps,
                  (int)world.retries);
    assert_true(lengthened);
    const ts_mesh *mesh = ts_scene_body_mesh(ts_sim_scene(sim, 0), 0);
    body_state body = read_state(sim);
    for (size_t i = 4 * mesh_info(mesh).tets; i-- > 0;)
        assert_above(body.position[ts_mesh_tets(mesh)[i]].y, -1e-5);
    assert_within(read_body(sim).volume, before.volume, 0.05);
}
