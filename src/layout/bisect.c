/* Recursive coordinate bisection. */
#include "layout/tables.h"

typedef struct {
    const double *positions;
    uint32_t *vertices;
    size_t count, parts;
} cut;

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

/* Quickselect: moves the `rank` lowest vertices to the front. */
static void select_lowest(const double *coordinates, uint32_t *vertices, size_t count, size_t rank) {
    for (size_t low = 0, high = count; high - low > 1;) {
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
        if (store == rank)
            return;
        *(store < rank ? &low : &high) = store + (store < rank);
    }
}

static void bisect_runs(const cut *whole, size_t first, size_t end) {
    if (end - first < 2)
        return;
    size_t middle = (first + end) / 2, start = whole->count * first / whole->parts;
    size_t count = whole->count * end / whole->parts - start;
    uint32_t *vertices = whole->vertices + start;
    select_lowest(whole->positions + longest_axis(whole->positions, vertices, count), vertices, count,
                  whole->count * middle / whole->parts - start);
    bisect_runs(whole, first, middle);
    bisect_runs(whole, middle, end);
}

void ts_bisect(const double *positions, uint32_t *vertices, size_t count, size_t parts) {
    bisect_runs(&(cut){positions, vertices, count, parts}, 0, parts);
}
