#include "mesh/geometry.h"

ts_vec ts_element_centre(const ts_mesh *mesh, size_t element) {
    ts_vec corners[4], sum = {0, 0, 0};
    size_t count = ts_element_corners(mesh, element, corners);
    for (size_t i = 0; i < count; i++)
        sum = ts_add(sum, corners[i]);
    return ts_scale(sum, 1 / (double)count);
}

ts_bounds ts_mesh_bounds(const ts_mesh *mesh) {
    ts_bounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t element = 0; element < ts_mesh_element_count(mesh); element++) {
        ts_vec corners[4];
        bounds = ts_bounds_join(bounds, ts_bounds_of_points(corners, ts_element_corners(mesh, element, corners)));
    }
    return bounds;
}

double ts_mesh_volume(const ts_mesh *mesh) {
    double volume = 0;
    for (size_t tet = 0; tet < mesh->tet_count; tet++) {
        ts_vec at[4];
        ts_element_corners(mesh, tet, at);
        volume += ts_tet_volume(at[0], at[1], at[2], at[3]);
    }
    return volume;
}

double ts_mesh_area(const ts_mesh *mesh) {
    double area = 0;
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        ts_vec at[4];
        ts_element_corners(mesh, triangle, at);
        area += ts_triangle_area(at[0], at[1], at[2]);
    }
    return area;
}

double ts_tet_quality(const ts_vec corners[4]) {
    double largest = 0; /* four times the square of a face's area */
    for (size_t face = 0; face < 4; face++) {
        const uint8_t *corner = ts_face_corners[face];
        ts_vec normal =
            ts_cross(ts_sub(corners[corner[1]], corners[corner[0]]), ts_sub(corners[corner[2]], corners[corner[0]]));
        largest = ts_dot(normal, normal) > largest ? ts_dot(normal, normal) : largest;
    }
    double volume = ts_tet_volume(corners[0], corners[1], corners[2], corners[3]);
    return largest > 0 ? 6 * volume / sqrt(largest) / sqrt(ts_longest_edge_squared(corners, 6) * 2 / 3) : 0;
}

double ts_triangle_quality(const ts_vec corners[3]) {
    return 2 * ts_triangle_area(corners[0], corners[1], corners[2]) / ts_longest_edge_squared(corners, 3) /
           sqrt(3.0 / 4);
}

static ts_vec nearest_on_edge(ts_vec from, ts_vec to, ts_vec point) {
    ts_vec along = ts_sub(to, from);
    double reach = ts_dot(ts_sub(point, from), along), length = ts_dot(along, along);
    return reach <= 0 ? from : reach >= length ? to : ts_add(from, ts_scale(along, reach / length));
}

ts_vec ts_nearest_on_triangle(const ts_vec corners[3], ts_vec point) {
    ts_vec normal = ts_cross(ts_sub(corners[1], corners[0]), ts_sub(corners[2], corners[0])), nearest = point;
    double least = INFINITY;
    for (size_t edge = 0; edge < 3; edge++) {
        ts_vec from = corners[edge], to = corners[(edge + 1) % 3];
        if (ts_dot(normal, ts_cross(ts_sub(to, from), ts_sub(point, from))) > 0)
            continue;
        ts_vec on_edge = nearest_on_edge(from, to, point), gap = ts_sub(on_edge, point);
        if (ts_dot(gap, gap) < least) {
            least = ts_dot(gap, gap);
            nearest = on_edge;
        }
    }
    if (least < INFINITY)
        return nearest;
    return ts_sub(point, ts_scale(normal, ts_dot(normal, ts_sub(point, corners[0])) / ts_dot(normal, normal)));
}

double ts_distance_to_triangle(const ts_vec *corners, ts_vec point) {
    return ts_length(ts_sub(ts_nearest_on_triangle(corners, point), point));
}
