#include "mesh/element_tree.h"

#include "mesh/nearest.h"

static ts_bounds bound_range(const ts_element_tree *tree, ts_tree_range range) {
    size_t middle = (range.begin + range.end) / 2;
    ts_vec corners[4];
    ts_bounds bounds = ts_bounds_of_points(corners, ts_element_corners(tree->mesh, tree->elements[middle], corners));
    if (range.begin < middle)
        bounds = ts_bounds_join(bounds, bound_range(tree, (ts_tree_range){range.begin, middle}));
    if (middle + 1 < range.end)
        bounds = ts_bounds_join(bounds, bound_range(tree, (ts_tree_range){middle + 1, range.end}));
    return tree->bounds[middle] = bounds;
}

ts_status ts_element_tree_build(const ts_mesh *mesh, ts_pool *pool, ts_element_tree *tree, ts_error *error) {
    TS_SCRATCH(scratch);
    size_t count = ts_mesh_element_count(mesh);
    double *centres;
    tree->mesh = mesh;
    TS_NEW(&scratch, centres, 3 * count, error);
    TS_NEW(pool, tree->elements, count, error);
    TS_NEW(pool, tree->bounds, count, error);
    for (uint32_t element = 0; element < count; element++) {
        tree->elements[element] = element;
        ts_vec_put(centres, element, ts_element_centre(mesh, element));
    }
    ts_vertex_tree order = {.positions = centres, .count = count, .vertices = tree->elements};
    TS_TRY(ts_vertex_tree_build(&order, &scratch, error));
    bound_range(tree, (ts_tree_range){0, count});
    return TS_OK;
}

static double beyond(double value, double lower, double upper) {
    return value < lower ? lower - value : value > upper ? value - upper : 0;
}

static double gap_squared(ts_bounds box, ts_vec point) {
    ts_vec gap = {beyond(point.x, box.lower.x, box.upper.x), beyond(point.y, box.lower.y, box.upper.y),
                  beyond(point.z, box.lower.z, box.upper.z)};
    return ts_dot(gap, gap);
}

typedef struct branch {
    ts_tree_range range;
    double gap_squared;
} branch;

static branch branch_of(const ts_element_tree *tree, size_t begin, size_t end, ts_vec point) {
    return (branch){{begin, end}, begin < end ? gap_squared(tree->bounds[(begin + end) / 2], point) : INFINITY};
}

uint32_t ts_element_tree_cheapest(const ts_element_tree *tree, ts_element_cost *cost, ts_vec point, uint32_t guess) {
    ts_vec corners[4];
    size_t corner_count = ts_element_corners(tree->mesh, guess, corners);
    double least = cost(corners, point);
    branch pending[TS_TREE_DEPTH] = {{{0, ts_mesh_element_count(tree->mesh)}, 0}};
    for (size_t depth = 1; depth > 0;) {
        branch next = pending[--depth];
        if (next.gap_squared >= least * least)
            continue;
        size_t middle = (next.range.begin + next.range.end) / 2;
        ts_element_corners(tree->mesh, tree->elements[middle], corners);
        bool may_win = gap_squared(ts_bounds_of_points(corners, corner_count), point) < least * least;
        double found = may_win ? cost(corners, point) : INFINITY;
        if (found < least) {
            least = found;
            guess = tree->elements[middle];
        }
        branch lower = branch_of(tree, next.range.begin, middle, point);
        branch upper = branch_of(tree, middle + 1, next.range.end, point);
        pending[depth++] = lower.gap_squared < upper.gap_squared ? upper : lower;
        pending[depth++] = lower.gap_squared < upper.gap_squared ? lower : upper;
    }
    return guess;
}

ts_vec ts_element_tree_project(const ts_element_tree *tree, ts_vec point, uint32_t *triangle) {
    ts_vec corners[4];
    *triangle = ts_element_tree_cheapest(tree, ts_distance_to_triangle, point, *triangle);
    ts_element_corners(tree->mesh, *triangle, corners);
    return ts_nearest_on_triangle(corners, point);
}
