/* tetspring's side of bench/contact/run. The answer is one line of JSON.
 *
 *   time   SCENE OVERRIDE...        runs it, and counts the crossings in every frame while the clock stands
 *   export FILE SCENE OVERRIDE...   writes the first body's mesh
 *   count  FILE SCENE OVERRIDE...   counts the crossings in FILE, which has that body's positions, frame after frame */
#include "base/clock.h"
#include "base/parallel.h"
#include "mesh/mesh.h"
#include "support/crossings.h"

#include <stdio.h>
#include <string.h>

enum { FRAMES_AT_ONCE = 16 };

typedef struct {
    const ts_mesh *mesh;
    double *frames;
    size_t waiting, counts[FRAMES_AT_ONCE], most;
} counter;

static double *frame_at(const counter *self, size_t index) {
    return self->frames + 3 * self->mesh->vertex_count * index;
}

static ts_status count_frame(void *context, size_t index, ts_error *error) {
    (void)error;
    counter *self = context;
    self->counts[index] = count_crossings(frame_at(self, index), self->mesh->triangles, self->mesh->triangle_count);
    return TS_OK;
}

static ts_status count_waiting(counter *self, ts_error *error) {
    TS_TRY(ts_parallel_for(self->waiting, count_frame, self, error));
    for (; self->waiting; self->waiting--)
        self->most = self->counts[self->waiting - 1] > self->most ? self->counts[self->waiting - 1] : self->most;
    return TS_OK;
}

static ts_status count_file(counter *self, const char *path, ts_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return TS_FAIL(error, TS_BAD_INPUT, "%s cannot be opened", path);
    ts_status status = TS_OK;
    while (status == TS_OK &&
           (self->waiting = fread(self->frames, 3 * sizeof(double) * self->mesh->vertex_count, FRAMES_AT_ONCE, file)))
        status = count_waiting(self, error);
    fclose(file);
    printf("{\"crossings\": %zu}\n", self->most);
    return status;
}

/* The first frame compiles kernels, and is left out of the time. */
static ts_status time_frames(counter *self, ts_sim *sim, ts_error *error) {
    ts_scene_def settings;
    ts_world_info first, world;
    ts_scene_get_settings(ts_sim_scene(sim, 0), &settings, sizeof settings);
    TS_TRY(ts_sim_next_frame(sim, error));
    TS_TRY(ts_sim_get_world(sim, 0, &first, sizeof first, error));
    double seconds = 0;
    for (world = first; world.time < settings.duration - 1e-9;) {
        double start = ts_clock();
        TS_TRY(ts_sim_next_frame(sim, error));
        seconds += ts_clock() - start;
        TS_TRY(ts_sim_get_world(sim, 0, &world, sizeof world, error));
        TS_TRY(ts_sim_get_state(sim, 0, 0, frame_at(self, self->waiting++), NULL, error));
        if (self->waiting == FRAMES_AT_ONCE)
            TS_TRY(count_waiting(self, error));
    }
    TS_TRY(count_waiting(self, error));
    printf("{\"pace\": %g, \"step_us\": %g, \"steps\": %llu, \"retries\": %llu, \"crossings\": %zu}\n",
           seconds / (world.time - first.time), 1e6 * seconds / (double)(world.steps - first.steps),
           (unsigned long long)world.steps, (unsigned long long)world.retries, self->most);
    return TS_OK;
}

static ts_status obey(const char *command, const char *path, const ts_scene *scene, ts_error *error) {
    TS_SCRATCH(scratch);
    counter self = {.mesh = ts_scene_body_mesh(scene, 0)};
    TS_NEW(&scratch, self.frames, 3 * self.mesh->vertex_count * FRAMES_AT_ONCE, error);
    if (strcmp(command, "export") == 0)
        return ts_mesh_write(self.mesh, path, error);
    if (strcmp(command, "count") == 0)
        return count_file(&self, path, error);
    ts_device *device;
    ts_sim *sim;
    ts_sim_def def;
    ts_sim_defaults(&def, sizeof def);
    def.scenes = &scene;
    def.world_count = 1;
    def.no_tuning = true;
    TS_TRY(ts_device_open(NULL, &device, error));
    ts_status status = ts_sim_create(device, &def, &sim, error);
    if (status == TS_OK)
        status = time_frames(&self, sim, error);
    ts_sim_destroy(sim);
    ts_device_destroy(device);
    return status;
}

int main(int count, char **words) {
    ts_error error = {"this program is for bench/contact/run; bench/contact/drape.c describes its commands"};
    ts_scene *scene = NULL;
    const int at = count > 1 && strcmp(words[1], "time") == 0 ? 2 : 3;
    ts_status status = count > at ? ts_scene_read(words[at], (const char *const *)words + at + 1,
                                                  (size_t)(count - at - 1), &scene, &error)
                                  : TS_BAD_INPUT;
    if (status == TS_OK)
        status = obey(words[1], words[2], scene, &error);
    if (status != TS_OK)
        fprintf(stderr, "%s\n", error.message);
    ts_scene_destroy(scene);
    return status != TS_OK;
}
