/* VTK's XML unstructured grid with raw appended arrays, and the PVD collection that gives each frame its time.
 *
 * The arrays are appended in the reverse of their order in the XML. meshio rewrites each offset as it walks the data
 * and then looks for the first array that has the next offset; in this order it cannot take a rewritten one for it. */
#include "output/format.h"

#include <string.h>

enum { TYPES, OFFSETS, CONNECTIVITY, POSITIONS, VELOCITIES, ARRAY_COUNT };
enum { VTK_TRIANGLE = 5, VTK_TETRA = 10 };

/* What every frame of a body shares. */
typedef struct grid {
    char *header;
    ts_bytes arrays[ARRAY_COUNT];
} grid;

static ts_status describe(grid *shared, size_t vertex_count, size_t cell_count, ts_pool *pool, ts_error *error) {
    size_t starts[ARRAY_COUNT] = {0};
    for (int i = 1; i < ARRAY_COUNT; i++)
        starts[i] = starts[i - 1] + sizeof(uint64_t) + shared->arrays[i - 1].count;
    return ts_pool_print(
        pool, &shared->header, error,
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"%s\" header_type=\"UInt64\">\n"
        "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%zu\" NumberOfCells=\"%zu\">\n<PointData Vectors=\"velocity\">\n"
        "<DataArray type=\"Float64\" Name=\"velocity\" NumberOfComponents=\"3\" format=\"appended\" offset=\"%zu\"/>\n"
        "</PointData>\n<Points>\n"
        "<DataArray type=\"Float64\" Name=\"Points\" NumberOfComponents=\"3\" format=\"appended\" offset=\"%zu\"/>\n"
        "</Points>\n<Cells>\n"
        "<DataArray type=\"Int32\" Name=\"connectivity\" format=\"appended\" offset=\"%zu\"/>\n"
        "<DataArray type=\"Int32\" Name=\"offsets\" format=\"appended\" offset=\"%zu\"/>\n"
        "<DataArray type=\"UInt8\" Name=\"types\" format=\"appended\" offset=\"%zu\"/>\n"
        "</Cells>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_",
        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian", vertex_count, cell_count,
        starts[VELOCITIES], starts[POSITIONS], starts[CONNECTIVITY], starts[OFFSETS], starts[TYPES]);
}

static ts_status begin(ts_track *track, ts_pool *pool, ts_error *error) {
    const ts_mesh *mesh = track->mesh;
    size_t cell_count = ts_mesh_element_count(mesh), corner_count = ts_mesh_corner_count(mesh);
    if (corner_count * cell_count > INT32_MAX || mesh->vertex_count > INT32_MAX)
        return TS_FAIL(error, TS_BAD_INPUT, "%s is too large for the 32-bit indices of a VTU frame", track->name);
    grid *shared;
    uint8_t *types;
    int32_t *ends;
    TS_NEW(pool, shared, 1, error);
    TS_NEW(pool, types, cell_count, error);
    TS_NEW(pool, ends, cell_count, error);
    memset(types, mesh->tet_count ? VTK_TETRA : VTK_TRIANGLE, cell_count);
    for (size_t i = 0; i < cell_count; i++)
        ends[i] = (int32_t)(corner_count * (i + 1));
    shared->arrays[TYPES] = (ts_bytes){types, cell_count};
    shared->arrays[OFFSETS] = (ts_bytes){ends, cell_count * sizeof *ends};
    shared->arrays[CONNECTIVITY] = (ts_bytes){ts_mesh_elements(mesh), corner_count * cell_count * sizeof(uint32_t)};
    shared->arrays[POSITIONS].count = shared->arrays[VELOCITIES].count = 3 * mesh->vertex_count * sizeof(double);
    track->prepared = shared;
    TS_TRY(describe(shared, mesh->vertex_count, cell_count, pool, error));
    track->series.tail = "</Collection>\n</VTKFile>\n";
    return ts_growing_begin(
        track->folder, &track->series,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n", 0,
        error);
}

static ts_status list_frame(ts_track *track, const char *frame_name, double time, ts_error *error) {
    static const char special[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    char escaped[NAME_MAX * sizeof "&quot;"], *end = escaped, *row;
    for (const char *letter = frame_name; *letter; letter++) {
        const char *found = strchr(special, *letter);
        if (found)
            end = stpcpy(end, entities[found - special]);
        else
            *end++ = *letter;
    }
    *end = '\0';
    TS_SCRATCH(scratch);
    TS_TRY(ts_pool_print(&scratch, &row, error, "<DataSet timestep=\"%.15g\" file=\"%s\"/>\n", time, escaped));
    return ts_growing_append(track->folder, &track->series, row, error);
}

static ts_status write_frame(ts_track *track, const char *frame_name, double time, ts_pose pose, ts_error *error) {
    static const char footer[] = "\n</AppendedData>\n</VTKFile>\n";
    grid frame = *(const grid *)track->prepared;
    frame.arrays[POSITIONS].start = pose.positions;
    frame.arrays[VELOCITIES].start = pose.velocities;
    uint64_t sizes[ARRAY_COUNT];
    ts_bytes pieces[2 * ARRAY_COUNT + 2] = {{frame.header, strlen(frame.header)}};
    size_t count = 1;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        sizes[i] = frame.arrays[i].count;
        pieces[count++] = (ts_bytes){&sizes[i], sizeof sizes[i]};
        pieces[count++] = frame.arrays[i];
    }
    pieces[count++] = (ts_bytes){footer, strlen(footer)};
    TS_TRY(ts_folder_write(track->folder, frame_name, pieces, count, error));
    return list_frame(track, frame_name, time, error);
}

const ts_format ts_vtu_format = {"vtu", "vtu", "pvd", begin, write_frame};
