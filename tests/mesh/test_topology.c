/* The generators, and the connectivity that is derived from elements. */
#include "mesh/topology.h"
#include "support/check.h"

static ts_mesh *make_box(void) {
    ts_mesh *mesh;
    assert_ok(ts_mesh_box((double[]){3, 1, 2}, (uint32_t[]){3, 2, 4}, &mesh, &test_error));
    return mesh;
}

static ts_vec normal_of(const ts_mesh *mesh, const uint32_t *triangle) {
    ts_vec origin = ts_vec_at(mesh->positions, triangle[0]);
    return ts_cross(ts_sub(ts_vec_at(mesh->positions, triangle[1]), origin),
                    ts_sub(ts_vec_at(mesh->positions, triangle[2]), origin));
}

static void a_box_is_whole_and_numbered_along_x_first(void **state) {
    (void)state;
    ts_mesh *mesh = make_box();
    ts_mesh_info info;
    assert_ok(ts_mesh_get_info(mesh, &info, sizeof info, &test_error));
    assert_null(ts_mesh_warning(mesh, 0));
    assert_int_equal(info.vertices, 4 * 3 * 5);
    assert_int_equal(info.tets, 5 * 24);
    assert_within(info.volume, 6.0, 1e-12);
    assert_within(info.area, 22.0, 1e-12); /* cubes that disagreed on a diagonal would add inner faces */
    assert_memory_equal(info.upper, ((double[]){3, 1, 2}), sizeof info.upper);
    assert_memory_equal(&mesh->positions[3 * (size_t)(2 + 4 * 1 + 12 * 3)], ((double[]){2, 0.5, 1.5}), sizeof(ts_vec));
    ts_mesh_destroy(mesh);
}

static void a_sheet_faces_up(void **state) {
    (void)state;
    TS_SCRATCH(pool);
    ts_mesh *mesh;
    assert_ok(ts_mesh_sheet((double[]){2, 1}, (uint32_t[]){2, 2}, &mesh, &test_error));
    assert_int_equal(mesh->vertex_count, 9);
    assert_int_equal(mesh->triangle_count, 8);
    assert_memory_equal(&mesh->positions[15], ((double[]){2, 0, 0.5}), sizeof(ts_vec));
    for (const uint32_t *triangle = mesh->triangles; triangle < mesh->triangles + 24; triangle += 3)
        assert_near(normal_of(mesh, triangle).y, 0.5, 1e-15);
    ts_edges edges;
    assert_ok(ts_mesh_edges(mesh, &pool, &edges, &test_error));
    assert_int_equal(edges.count, 16);
    ts_mesh_destroy(mesh);
}

static void a_sheet_is_a_herringbone_along_its_length(void **state) {
    (void)state;
    for (size_t across = 0; across < 2; across++) {
        TS_SCRATCH(pool);
        uint32_t cells[2] = {5, 5};
        cells[across] = 3;
        ts_mesh *mesh;
        ts_edges edges;
        assert_ok(ts_mesh_sheet((double[]){cells[0], cells[1]}, cells, &mesh, &test_error));
        assert_ok(ts_mesh_edges(mesh, &pool, &edges, &test_error));
        size_t diagonals = 0;
        for (const uint32_t *ends = edges.vertices; ends < edges.vertices + 2 * edges.count; ends += 2) {
            ts_vec a = ts_vec_at(mesh->positions, ends[0]), b = ts_vec_at(mesh->positions, ends[1]);
            long slope = lround((b.x - a.x) * (b.z - a.z)), row = lround(across ? fmin(a.z, b.z) : fmin(a.x, b.x));
            assert_true(slope == 0 || slope == (row % 2 ? -1 : 1));
            diagonals += slope != 0;
        }
        assert_int_equal(diagonals, 15);
        ts_mesh_destroy(mesh);
    }
}

static void bad_lattices_are_refused(void **state) {
    (void)state;
    ts_mesh *mesh;
    assert_fails(ts_mesh_box((double[]){1, -1, 1}, (uint32_t[]){1, 1, 1}, &mesh, &test_error), TS_BAD_INPUT, "size -1");
    assert_fails(ts_mesh_sheet((double[]){1, 1}, (uint32_t[]){1, 0}, &mesh, &test_error), TS_BAD_INPUT, "0 cells");
    assert_fails(ts_mesh_box((double[]){1, 1, 1}, (uint32_t[]){65536, 65536, 1}, &mesh, &test_error), TS_BAD_INPUT,
                 "fewer cells");
}

static void edges_and_faces_satisfy_euler(void **state) {
    (void)state;
    TS_SCRATCH(pool);
    ts_mesh *mesh = make_box();
    ts_edges edges;
    ts_faces faces;
    assert_ok(ts_mesh_edges(mesh, &pool, &edges, &test_error));
    assert_ok(ts_mesh_faces(mesh, &pool, &faces, &test_error));
    assert_int_equal(faces.count, (4 * 120 + 4 * (6 + 8 + 12)) / 2);
    assert_int_equal(mesh->vertex_count + faces.count, edges.count + mesh->tet_count + 1);
    for (size_t edge = 1; edge < edges.count; edge++)
        assert_true(edges.vertices[2 * edge - 2] <= edges.vertices[2 * edge]);
    for (size_t slot = 0; slot < 6 * mesh->tet_count; slot++) {
        const uint32_t *tet = &mesh->tets[slot / 6 * 4], *ends = &edges.vertices[2 * (size_t)edges.of_element[slot]];
        uint32_t a = tet[ts_edge_corners[slot % 6][0]], b = tet[ts_edge_corners[slot % 6][1]];
        assert_int_equal(ends[0], a < b ? a : b);
        assert_int_equal(ends[1], a < b ? b : a);
    }
    double enclosed = 0;
    for (size_t face = 0; face < faces.count; face++)
        if (faces.tets[2 * face + 1] == TS_NONE)
            enclosed += ts_dot(normal_of(mesh, &faces.vertices[3 * face]),
                               ts_vec_at(mesh->positions, faces.vertices[3 * face]));
    assert_within(enclosed / 6, 6.0, 1e-12);
    ts_mesh_destroy(mesh);
}

static void one_edge_may_be_in_every_tet(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    static double positions[COUNT + 2][3] = {{0, 0, -1}, {0, 0, 1}};
    static uint32_t tets[COUNT][4];
    for (uint32_t i = 0; i < COUNT; i++) {
        ts_vec_put(positions[i + 2], 0, (ts_vec){cos(2 * M_PI * i / COUNT), sin(2 * M_PI * i / COUNT), 0});
        tets[i][1] = 1;
        tets[i][2] = 2 + i;
        tets[i][3] = 2 + (i + 1) % COUNT;
    }
    TS_SCRATCH(pool);
    ts_mesh *mesh;
    ts_mesh_def def = {sizeof def, (double *)positions, COUNT + 2, (uint32_t *)tets, COUNT, NULL, 0};
    ts_edges edges;
    ts_faces faces;
    assert_ok(ts_mesh_create(&def, &mesh, &test_error));
    assert_ok(ts_mesh_edges(mesh, &pool, &edges, &test_error));
    assert_ok(ts_mesh_faces(mesh, &pool, &faces, &test_error));
    assert_int_equal(edges.count, 3 * COUNT + 1);
    assert_int_equal(faces.count, 3 * COUNT);
    ts_mesh_destroy(mesh);
}

static void pieces_are_numbered_by_their_lowest_vertex(void **state) {
    (void)state;
    TS_SCRATCH(pool);
    double positions[] = {9, 9, 9, 0, 0, 0, 5, 0, 0, 1, 0, 0, 6, 0, 0, 0, 1, 0, 5, 1, 0};
    ts_mesh_def def = {sizeof def, positions, 7, NULL, 0, (uint32_t[]){6, 4, 2, 5, 3, 1}, 2};
    ts_mesh *mesh;
    uint32_t *pieces;
    size_t count;
    assert_ok(ts_mesh_create(&def, &mesh, &test_error));
    assert_ok(ts_mesh_pieces(mesh, &pool, &pieces, &count, &test_error));
    assert_int_equal(count, 2);
    assert_memory_equal(pieces, ((uint32_t[]){TS_NONE, 0, 1, 0, 1, 0, 1}), 7 * sizeof *pieces);
    ts_mesh_destroy(mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_whole_and_numbered_along_x_first),
        cmocka_unit_test(a_sheet_faces_up),
        cmocka_unit_test(a_sheet_is_a_herringbone_along_its_length),
        cmocka_unit_test(bad_lattices_are_refused),
        cmocka_unit_test(edges_and_faces_satisfy_euler),
        cmocka_unit_test(one_edge_may_be_in_every_tet),
        cmocka_unit_test(pieces_are_numbered_by_their_lowest_vertex),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
