/* Gives any bytes to the scene loader. It must refuse them with the file's name, or give a scene.
 *
 * A scene may rightly ask for a huge mesh, another file or TetGen. So the linker puts the functions below in the place
 * of those, and they give small meshes. */
#include "fuzz.h"
#include "tetspring.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
ts_status __real_ts_mesh_box(const double size[3], const uint32_t cells[3], ts_mesh **mesh, ts_error *error);
ts_status __real_ts_mesh_sheet(const double size[2], const uint32_t cells[2], ts_mesh **mesh, ts_error *error);

ts_status __wrap_ts_mesh_box(const double size[3], const uint32_t cells[3], ts_mesh **mesh, ts_error *error) {
    return __real_ts_mesh_box(size, (const uint32_t[]){cells[0] % 3, cells[1] % 2 + 1, 1}, mesh, error);
}

ts_status __wrap_ts_mesh_sheet(const double size[2], const uint32_t cells[2], ts_mesh **mesh, ts_error *error) {
    return __real_ts_mesh_sheet(size, (const uint32_t[]){cells[0] % 3 + 1, cells[1] % 3}, mesh, error);
}

ts_status __wrap_ts_mesh_read(const char *path, ts_mesh **mesh, ts_error *error) {
    return (strstr(path, ".obj") ? __real_ts_mesh_sheet : __real_ts_mesh_box)((const double[]){0.1, 0.1, 0.1},
                                                                              (const uint32_t[]){2, 1, 1}, mesh, error);
}

ts_status __wrap_ts_mesh_fill(const ts_mesh *surface, const ts_fill_def *def, ts_mesh **solid, ts_error *error) {
    (void)surface, (void)def;
    return __wrap_ts_mesh_read("", solid, error);
}
/* NOLINTEND(bugprone-reserved-identifier) */

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ts_scene *scene;
    ts_error error;
    save("input.yaml", bytes, size);
    ts_status status = ts_scene_read("input.yaml", NULL, 0, &scene, &error);
    require(status == TS_OK ? ts_scene_body_count(scene) > 0
                            : status == TS_BAD_INPUT && strstr(error.message, "input.yaml"));
    ts_scene_destroy(scene);
    return 0;
}
