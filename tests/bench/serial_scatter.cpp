// The CUDA rival's interface and arithmetic, run in loops on the CPU.
#include "../../bench/rivals/scatter.cuh"

#include <algorithm>
#include <vector>

static Model loaded;
static std::vector<Vec> state[4];

const char *scatter_load(const Model *model, int, int) {
    loaded = *model;
    std::vector<Vec> *copy = state;
    for (Vec **array : {&loaded.positions, &loaded.velocities, &loaded.forces, &loaded.slips}) {
        copy->assign(*array, *array + loaded.vertex_count);
        *array = copy++->data();
    }
    return nullptr;
}

const char *scatter_advance(int steps) {
    for (int step = 0; step < steps; step++) {
        for (int spring = 0; spring <= spring_count(loaded); spring++) // a GPU has spare threads too
            any_spring(loaded, spring, [](Vec *sum, Vec force) { *sum = *sum + force; });
        for (int vertex = 0; vertex < loaded.vertex_count; vertex++)
            integrate(loaded, vertex);
    }
    return nullptr;
}

const char *scatter_read(Vec *positions) {
    std::copy_n(loaded.positions, loaded.vertex_count, positions);
    return nullptr;
}
