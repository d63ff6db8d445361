/* The formats of surfaces: OBJ and OFF as text, PLY and STL in binary. */
#include "mesh/topology.h"
#include "mesh/write/formats.h"

#include <endian.h>
#include <string.h>

ts_status ts_mesh_as_faces(const ts_mesh *mesh, ts_pool *pool, ts_mesh *faces, ts_error *error) {
    ts_boundary boundary;
    TS_TRY(ts_mesh_boundary(mesh, pool, &boundary, error));
    *faces = boundary.faces;
    faces->polygons = mesh->polygons;
    if (!mesh->tet_count)
        return TS_OK;
    faces->polygons = (ts_polygons){.count = faces->triangle_count, .vertices = faces->triangles};
    TS_NEW(pool, faces->polygons.starts, faces->triangle_count + 1, error);
    for (uint32_t face = 0; face <= faces->triangle_count; face++)
        faces->polygons.starts[face] = 3 * face;
    return TS_OK;
}

static ts_status faces_of(const ts_mesh *mesh, ts_pool *pool, ts_polygons *polygons, ts_error *error) {
    ts_mesh faces;
    TS_TRY(ts_mesh_as_faces(mesh, pool, &faces, error));
    *polygons = faces.polygons;
    return TS_OK;
}

/* Readers want a UV at every corner of a face, or at none. */
static bool has_uvs(const ts_polygons *faces, size_t face) {
    for (size_t corner = faces->starts[face]; faces->uv_of_corner && corner < faces->starts[face + 1]; corner++)
        if (faces->uv_of_corner[corner] == TS_NONE)
            return false;
    return faces->uv_of_corner != NULL;
}

static void print_obj_face(FILE *file, const ts_polygons *faces, size_t face) {
    bool with_uvs = has_uvs(faces, face);
    fputc('f', file);
    for (size_t corner = faces->starts[face]; corner < faces->starts[face + 1]; corner++) {
        fprintf(file, " %u", faces->vertices[corner] + 1);
        if (with_uvs)
            fprintf(file, "/%u", faces->uv_of_corner[corner] + 1);
    }
    fputc('\n', file);
}

void ts_print_obj_vertices(FILE *file, const ts_mesh *mesh, const double *positions) {
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        fputs("v ", file);
        ts_print_position(file, mesh, positions, vertex);
        fputc('\n', file);
    }
}

ts_status ts_print_obj_faces(FILE *file, const ts_mesh *mesh, bool as_one_object, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_polygons faces;
    TS_TRY(faces_of(mesh, &scratch, &faces, error));
    for (size_t uv = 0; uv < faces.uv_count; uv++)
        fprintf(file, "vt %.15g %.15g\n", faces.uvs[2 * uv], faces.uvs[2 * uv + 1]);
    for (size_t face = 0, label = 0; face <= faces.count; face++) {
        for (; label < faces.label_count && faces.labels[label].first_polygon <= face; label++) {
            const char *keyword = faces.labels[label].keyword;
            fprintf(file, "%s %s\n", as_one_object && keyword[0] == 'o' ? "g" : keyword, faces.labels[label].text);
        }
        if (face < faces.count)
            print_obj_face(file, &faces, face);
    }
    return TS_OK;
}

ts_status ts_print_obj(FILE *file, const ts_mesh *mesh, const double *positions, ts_error *error) {
    ts_print_obj_vertices(file, mesh, positions);
    return ts_print_obj_faces(file, mesh, false, error);
}

ts_status ts_print_off(FILE *file, const ts_mesh *mesh, const double *positions, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_polygons faces;
    TS_TRY(faces_of(mesh, &scratch, &faces, error));
    fprintf(file, "OFF\n%zu %zu 0\n", mesh->vertex_count, faces.count);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        ts_print_position(file, mesh, positions, vertex);
        fputc('\n', file);
    }
    for (size_t face = 0; face < faces.count; face++) {
        fprintf(file, "%u", faces.starts[face + 1] - faces.starts[face]);
        for (size_t corner = faces.starts[face]; corner < faces.starts[face + 1]; corner++)
            fprintf(file, " %u", faces.vertices[corner]);
        fputc('\n', file);
    }
    return TS_OK;
}

/* The low bytes of a number, the lowest first. */
static void put_bytes(FILE *file, uint64_t bits, size_t count) {
    fwrite(&(uint64_t){htole64(bits)}, count, 1, file);
}

static void put_double(FILE *file, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_bytes(file, bits, sizeof bits);
}

static void put_float(FILE *file, double value) {
    uint32_t bits;
    memcpy(&bits, &(float){(float)value}, sizeof bits);
    put_bytes(file, bits, sizeof bits);
}

static void put_uv(FILE *file, const ts_polygons *faces, uint32_t uv) {
    for (size_t i = 0; i < 2; i++)
        put_float(file, uv == TS_NONE ? 0 : faces->uvs[2 * (size_t)uv + i]);
}

/* More programs read a UV with each vertex than a list with each face. NULL if some vertex has two, or there are none.
 */
static ts_status find_vertex_uvs(const ts_mesh *mesh, ts_pool *pool, uint32_t **uv_of_vertex, ts_error *error) {
    const ts_polygons *faces = &mesh->polygons;
    uint32_t *found;
    *uv_of_vertex = NULL;
    if (!faces->uv_of_corner)
        return TS_OK;
    TS_NEW(pool, found, mesh->vertex_count, error);
    memset(found, 0xff, mesh->vertex_count * sizeof *found);
    for (size_t corner = 0; corner < faces->starts[faces->count]; corner++) {
        size_t uv = faces->uv_of_corner[corner], other = found[faces->vertices[corner]];
        if (uv == TS_NONE || (other != TS_NONE && (faces->uvs[2 * uv] != faces->uvs[2 * other] ||
                                                   faces->uvs[2 * uv + 1] != faces->uvs[2 * other + 1])))
            return TS_OK;
        found[faces->vertices[corner]] = (uint32_t)uv;
    }
    *uv_of_vertex = found;
    return TS_OK;
}

static void put_ply_face(FILE *file, const ts_polygons *faces, size_t face, size_t count_size, bool lists_uvs) {
    size_t first = faces->starts[face], count = faces->starts[face + 1] - first;
    put_bytes(file, count, count_size);
    for (size_t corner = first; corner < first + count; corner++)
        put_bytes(file, faces->vertices[corner], 4);
    if (!lists_uvs)
        return;
    count = has_uvs(faces, face) ? count : 0;
    put_bytes(file, 2 * count, count_size);
    for (size_t corner = first; corner < first + count; corner++)
        put_uv(file, faces, faces->uv_of_corner[corner]);
}

ts_status ts_print_ply(FILE *file, const ts_mesh *mesh, const double *positions, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_polygons faces;
    uint32_t *uv_of_vertex;
    TS_TRY(faces_of(mesh, &scratch, &faces, error));
    TS_TRY(find_vertex_uvs(mesh, &scratch, &uv_of_vertex, error));
    bool lists_uvs = faces.uv_of_corner && !uv_of_vertex, is_wide = false;
    for (size_t face = 0; face < faces.count; face++)
        is_wide |= faces.starts[face + 1] - faces.starts[face] > UINT8_MAX / 2;
    fprintf(file,
            "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
            "property double x\nproperty double y\nproperty double z\n%s"
            "element face %zu\nproperty list %s int vertex_indices\n",
            mesh->vertex_count, uv_of_vertex ? "property float s\nproperty float t\n" : "", faces.count,
            is_wide ? "uint" : "uchar");
    if (lists_uvs)
        fprintf(file, "property list %s float texcoord\n", is_wide ? "uint" : "uchar");
    fputs("end_header\n", file);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (size_t axis = 0; axis < 3; axis++)
            put_double(file, positions[3 * vertex + axis]);
        if (uv_of_vertex)
            put_uv(file, &faces, uv_of_vertex[vertex]);
    }
    for (size_t face = 0; face < faces.count; face++)
        put_ply_face(file, &faces, face, is_wide ? 4 : 1, lists_uvs);
    return TS_OK;
}

static void put_vector(FILE *file, ts_vec vector) {
    put_float(file, vector.x);
    put_float(file, vector.y);
    put_float(file, vector.z);
}

ts_status ts_print_stl(FILE *file, const ts_mesh *mesh, const double *positions, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_boundary boundary;
    TS_TRY(ts_mesh_boundary(mesh, &scratch, &boundary, error));
    fprintf(file, "%-80s", "tetspring");
    put_bytes(file, boundary.faces.triangle_count, 4);
    for (size_t face = 0; face < boundary.faces.triangle_count; face++) {
        ts_vec corners[3];
        for (size_t i = 0; i < 3; i++)
            corners[i] = ts_vec_at(positions, boundary.faces.triangles[3 * face + i]);
        ts_vec normal = ts_cross(ts_sub(corners[1], corners[0]), ts_sub(corners[2], corners[0]));
        put_vector(file, ts_length(normal) > 0 ? ts_scale(normal, 1 / ts_length(normal)) : normal);
        for (size_t i = 0; i < 3; i++)
            put_vector(file, corners[i]);
        put_bytes(file, 0, 2);
    }
    return TS_OK;
}
