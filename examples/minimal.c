/* Drops a cube of jelly on a floor, and prints its height and the floor's force.
 *
 *   cc minimal.c $(pkg-config --cflags --libs --static tetspring)
 */
#include <tetspring.h>

#include <stdio.h>
#include <stdlib.h>

static ts_error error;

static void check(ts_status status) {
    if (status != TS_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static ts_scene *make_scene(void) {
    ts_scene_def settings;
    ts_scene_defaults(&settings, sizeof settings);
    ts_scene *scene;
    check(ts_scene_create(&settings, &scene, &error));

    ts_mesh *cube;
    check(ts_mesh_box((double[]){0.1, 0.1, 0.1}, (uint32_t[]){6, 6, 6}, &cube, &error));
    ts_material_def jelly;
    check(ts_material_preset("jelly", &jelly, sizeof jelly, &error));
    ts_body_def body;
    ts_body_defaults(&body, sizeof body);
    body.mesh = cube;
    body.material = &jelly;
    body.translate[1] = 0.2;
    check(ts_scene_add_body(scene, &body, &error));
    ts_mesh_destroy(cube);

    ts_collider_def ground; /* by default, the plane y = 0 */
    ts_collider_defaults(&ground, sizeof ground);
    check(ts_scene_add_collider(scene, &ground, &error));
    return scene;
}

int main(void) {
    ts_scene *scene = make_scene();

    ts_device_def device_def;
    ts_device_defaults(&device_def, sizeof device_def);
    ts_device *device;
    check(ts_device_open(&device_def, &device, &error));

    ts_sim_def sim_def;
    ts_sim_defaults(&sim_def, sizeof sim_def);
    sim_def.scenes = (const ts_scene *[]){scene};
    sim_def.world_count = 1;
    ts_sim *sim;
    check(ts_sim_create(device, &sim_def, &sim, &error));

    for (int quarter = 1; quarter <= 12; quarter++) {
        ts_body_info cube;
        double force[3];
        check(ts_sim_advance(sim, 0.25, &error));
        check(ts_sim_get_body(sim, 0, 0, &cube, sizeof cube, &error));
        check(ts_sim_get_collider_force(sim, 0, 0, force, &error));
        printf("%.2f s: the centre is %.3f m up, the floor bears %.2f N\n", 0.25 * quarter, cube.centre[1], force[1]);
    }

    ts_sim_destroy(sim);
    ts_device_destroy(device);
    ts_scene_destroy(scene);
    return EXIT_SUCCESS;
}
