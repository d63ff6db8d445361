/* Recursive coordinate bisection, by weight. */
#include "layout/tables.h"

static size_t longest_axis(const double *positions, const uint32_t *vertices, size_t count) {
    double sum[3] = {0}, squares[3] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            double offset = positions[3 * (size_t)vertices[i] + axis] - positions[3 * (size_t)vertices[0] + axis];
            sum[axis] += offset;
            squares[axis] += offset * offset;
        }
    }
    size_t widest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        squares[axis] -= sum[axis] * sum[axis] / (double)count;
        widest = squares[axis] > squares[widest] ? axis : widest;
    }
    return widest;
}

/* Ties go by number, so that a cut through a layer of a grid is a clean one. */
static bool is_before(const double *coordinates, uint32_t a, uint32_t b) {
    double at_a = coordinates[3 * (size_t)a], at_b = coordinates[3 * (size_t)b];
    return at_a < at_b || (at_a == at_b && a < b);
}

/* With no weights, each vertex has 1. */
static double weight_of(const float *weights, const uint32_t *vertices, size_t count) {
    if (!weights)
        return (double)count;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[vertices[i]];
    return sum;
}

/* Quickselect: moves to the front the lowest vertices that weigh about `wanted`, and returns their number. */
static size_t select_lowest(const double *coordinates, const float *weights, uint32_t *vertices, size_t count,
                            double wanted) {
    size_t low = 0;
    for (size_t high = count; high > low;) {
        size_t chosen = low + (size_t)((low * 31 + high) * UINT64_C(0x9e3779b97f4a7c15) >> 20) % (high - low),
               store = low;
        uint32_t pivot = vertices[chosen];
        vertices[chosen] = vertices[high - 1];
        for (size_t i = low; i + 1 < high; i++) {
            uint32_t vertex = vertices[i];
            vertices[i] = vertices[store];
            vertices[store] = vertex;
            store += is_before(coordinates, vertex, pivot);
        }
        vertices[high - 1] = vertices[store];
        vertices[store] = pivot;
        double below = weight_of(weights, vertices + low, store - low), own = weight_of(weights, &pivot, 1);
        if (below + own / 2 > wanted) {
            high = store;
        } else {
            wanted -= below + own;
            low = store + 1;
        }
    }
    return low;
}

void ts_bisect(const double *positions, const float *weights, uint32_t *vertex_at, uint32_t first, uint32_t count,
               ts_patch *patches, size_t parts, size_t most_owned) {
    if (parts == 1) {
        *patches = (ts_patch){.first_vertex = first, .owned = count};
        return;
    }
    uint32_t *vertices = vertex_at + first;
    size_t half = parts / 2, least = half, most = count - (parts - half);
    if (count <= most_owned * parts) {
        least = count > least + most_owned * (parts - half) ? count - most_owned * (parts - half) : least;
        most = most_owned * half < most ? most_owned * half : most;
    }
    const double *coordinates = positions + longest_axis(positions, vertices, count);
    size_t lower = select_lowest(coordinates, weights, vertices, count,
                                 weight_of(weights, vertices, count) * (double)half / (double)parts);
    uint32_t split = (uint32_t)(lower < least ? least : lower > most ? most : lower);
    if (split != lower)
        select_lowest(coordinates, NULL, vertices, count, split);
    ts_bisect(positions, weights, vertex_at, first, split, patches, half, most_owned);
    ts_bisect(positions, weights, vertex_at, first + split, count - split, patches + half, parts - half, most_owned);
}
