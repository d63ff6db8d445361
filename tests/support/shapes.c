#include "support/shapes.h"

#include <string.h>

ts_mesh_info mesh_info(const ts_mesh *mesh) {
    ts_mesh_info info;
    assert_ok(ts_mesh_get_info(mesh, &info, sizeof info, &test_error));
    return info;
}

const ts_vec *mesh_points(const ts_mesh *mesh) {
    return (const ts_vec *)ts_mesh_positions(mesh);
}

static double scatter(uint64_t seed) {
    double wave = 43758.5453 * sin(12.9898 * (double)(seed + 1));
    return 2 * (wave - floor(wave)) - 1;
}

ts_vec noise(uint64_t seed, double size) {
    return ts_scale(VEC(scatter(3 * seed), scatter(3 * seed + 1), scatter(3 * seed + 2)), size);
}

static const ts_mesh *mesh_of(const ts_vec *points, size_t point_count, const uint32_t *tets, size_t tet_count,
                              const uint32_t *triangles, size_t triangle_count) {
    ts_mesh_def def;
    ts_mesh_defaults(&def, sizeof def);
    def.positions = (const double *)points;
    def.vertex_count = point_count;
    def.tets = tets;
    def.tet_count = tet_count;
    def.triangles = triangles;
    def.triangle_count = triangle_count;
    ts_mesh *mesh;
    assert_ok(ts_mesh_create(&def, &mesh, &test_error));
    return keep_mesh(mesh);
}

const ts_mesh *solid_of(const ts_vec *points, size_t point_count, const uint32_t *tets, size_t tet_count) {
    return mesh_of(points, point_count, tets, tet_count, NULL, 0);
}

const ts_mesh *cloth_of(const ts_vec *points, size_t point_count, const uint32_t *triangles, size_t triangle_count) {
    return mesh_of(points, point_count, NULL, 0, triangles, triangle_count);
}

const ts_mesh *box_mesh(ts_vec size, uint32_t cells_x, uint32_t cells_y, uint32_t cells_z) {
    ts_mesh *mesh;
    assert_ok(
        ts_mesh_box((double[]){size.x, size.y, size.z}, (uint32_t[]){cells_x, cells_y, cells_z}, &mesh, &test_error));
    return keep_mesh(mesh);
}

const ts_mesh *cube_mesh(double side, uint32_t cells) {
    return box_mesh(VEC(side, side, side), cells, cells, cells);
}

const ts_mesh *sheet_mesh(double size_x, double size_z, uint32_t cells_x, uint32_t cells_z) {
    ts_mesh *mesh;
    assert_ok(ts_mesh_sheet((double[]){size_x, size_z}, (uint32_t[]){cells_x, cells_z}, &mesh, &test_error));
    return keep_mesh(mesh);
}

static const ts_vec corners[] = {{0, 0, 0}, {0.1, 0.01, 0}, {0.02, 0.09, 0.01}, {0.03, 0.02, 0.11}};

const ts_mesh *one_tet(void) {
    return solid_of(corners, 4, (uint32_t[]){0, 1, 2, 3}, 1);
}

const ts_mesh *one_triangle(void) {
    return cloth_of(corners, 3, (uint32_t[]){0, 1, 2}, 1);
}

static const ts_mesh *with_points(const ts_mesh *mesh, const ts_vec *points) {
    ts_mesh_info info = mesh_info(mesh);
    return mesh_of(points, info.vertices, ts_mesh_tets(mesh), info.tets, ts_mesh_triangles(mesh), info.triangles);
}

/* The corners are rounded only in part, since the tets there would be flat on a true sphere. */
const ts_mesh *ball_mesh(double radius, uint32_t cells) {
    const ts_mesh *cube = cube_mesh(2, cells);
    size_t count = mesh_info(cube).vertices;
    ts_vec *points = stage_allocate(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        ts_vec point = ts_sub(mesh_points(cube)[i], VEC(1, 1, 1));
        double shell = fmax(fabs(point.x), fmax(fabs(point.y), fabs(point.z)));
        double shrink = shell > 1e-9 ? pow(shell / ts_length(point), 0.85) : 1;
        points[i] = ts_scale(point, radius * shrink);
    }
    return with_points(cube, points);
}

const ts_mesh *star_mesh(uint32_t segments, uint32_t rings) {
    enum { CENTRE, NORTH, SOUTH, FIRST };
    const double radius = 0.1;
    size_t count = FIRST + (size_t)segments * rings, tet_count = 0;
    ts_vec *points = stage_allocate(count, sizeof *points);
    uint32_t(*tets)[4] = stage_allocate(2 * count, sizeof *tets);
    points[NORTH].y = radius;
    points[SOUTH].y = -radius;
    for (uint32_t ring = 0; ring < rings; ring++) {
        double polar = acos(1 - 2 * (ring + 0.5) / rings);
        for (uint32_t segment = 0; segment < segments; segment++) {
            double around = 2 * M_PI * segment / segments;
            uint32_t here = FIRST + ring * segments + segment, next = here - segment + (segment + 1) % segments;
            uint32_t above = ring == 0 ? NORTH : here - segments, below = ring + 1 == rings ? SOUTH : next + segments;
            points[here] = ts_scale(VEC(sin(polar) * cos(around), cos(polar), sin(polar) * sin(around)), radius);
            memcpy(tets[tet_count++], (uint32_t[]){CENTRE, here, next, above}, sizeof *tets);
            memcpy(tets[tet_count++], (uint32_t[]){CENTRE, next, here, below}, sizeof *tets);
        }
    }
    return solid_of(points, count, tets[0], tet_count);
}

const ts_mesh *roughened(const ts_mesh *mesh, double distance) {
    ts_mesh_info info = mesh_info(mesh);
    double *moved = stage_allocate(3 * info.vertices, sizeof *moved);
    for (size_t i = 0; i < 3 * info.vertices; i++) {
        double value = ts_mesh_positions(mesh)[i];
        bool on_face = value == info.lower[i % 3] || value == info.upper[i % 3];
        moved[i] = on_face ? value : value + distance * scatter(i);
    }
    return with_points(mesh, (const ts_vec *)moved);
}

const ts_mesh *wavy(const ts_mesh *sheet, double height, double wavelength) {
    size_t count = mesh_info(sheet).vertices;
    ts_vec *points = stage_allocate(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        points[i] = mesh_points(sheet)[i];
        points[i].y = height * sin(2 * M_PI * points[i].x / wavelength) * cos(2 * M_PI * points[i].z / wavelength);
    }
    return with_points(sheet, points);
}

const ts_mesh *doubled(const ts_mesh *solid, ts_vec offset) {
    ts_mesh_info info = mesh_info(solid);
    ts_vec *points = stage_allocate(2 * info.vertices, sizeof *points);
    uint32_t *tets = stage_allocate(8 * info.tets, sizeof *tets);
    for (size_t i = 0; i < info.vertices; i++) {
        points[i] = mesh_points(solid)[i];
        points[info.vertices + i] = ts_add(points[i], offset);
    }
    for (size_t i = 0; i < 4 * info.tets; i++) {
        tets[i] = ts_mesh_tets(solid)[i];
        tets[4 * info.tets + i] = tets[i] + (uint32_t)info.vertices;
    }
    return solid_of(points, 2 * info.vertices, tets, 2 * info.tets);
}
