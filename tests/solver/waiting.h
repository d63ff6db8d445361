/* Devices whose work-groups wait for each other: an NVIDIA GPU, or a CPU with kernels/step/portable_waits.h. */
#ifndef TS_TESTS_SOLVER_WAITING_H
#define TS_TESTS_SOLVER_WAITING_H

#include "control/sim.h"
#include "support/readings.h"

/* A compute unit of a CPU runs one work-group at a time, and one of NVIDIA's at most 32, or 4 that join contact. */
static inline ts_device *waiting_device(void) {
    ts_device *device = limited_device(0, 0, 0);
    if (!device->info.is_gpu)
        device->for_tests.waits_portably = device->can_wait = device->can_trade_halos = true;
    if (!device->can_trade_halos)
        skip();
    device->for_tests.skips_self_test = true;
    device->group_units = device->group_units < 4 ? 4 : device->group_units; /* with fewer, bodies are left whole */
    return device;
}

static inline uint32_t too_many_vertices(const ts_device *device, uint32_t patch_vertices) {
    return patch_vertices * device->group_units * (device->info.is_gpu ? 40 : 3);
}

static inline ts_sim *start_in_patches(ts_device *device, const ts_scene *scene, uint32_t patch_vertices) {
    ts_sim_def def = sim_def(&scene, 1, (step_path){.shape = TS_PATCH_GPU, .patch_vertices = patch_vertices});
    def.work_group = 32;
    return start_def(device, def);
}

#endif
