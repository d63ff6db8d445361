/* A mesh in memory, after cleaning. */
#ifndef TS_MESH_MESH_H
#define TS_MESH_MESH_H

#include "base/notes.h"
#include "base/vector.h"

/* A group of the mesh file. */
typedef struct ts_group {
    char *name; /* NULL if it has only a number */
    int64_t number;
    bool has_number;
    uint32_t *vertices; /* sorted; of all its cells, those of lower dimension too */
    size_t vertex_count;
    uint32_t *elements; /* sorted; the mesh's tets, or a surface's triangles */
    size_t element_count;
} ts_group;

/* An input vertex that no element uses, and that frames still show: a mid-edge node, a welded twin or a stray.
 * It moves by the mean displacement of its two carriers, which elements do use and which may be the same vertex. */
typedef struct ts_rider {
    uint32_t vertex;
    uint32_t carriers[2];
} ts_rider;

struct ts_mesh {
    ts_pool pool;
    size_t vertex_count;
    double *positions; /* the input's vertices, all of them, in its order */
    size_t tet_count;
    uint32_t *tets; /* each of positive volume */
    size_t triangle_count;
    uint32_t *triangles; /* only when there are no tets; each of positive area, with coincident vertices welded */
    size_t rider_count;
    ts_rider *riders; /* sorted by vertex: exactly the vertices that no element uses */
    size_t group_count;
    ts_group *groups;
    ts_notes warnings;
};

/* A copy with each position moved to `linear * position + offset`. A mirror keeps the tets positive. */
ts_status ts_mesh_place(const ts_mesh *mesh, ts_mat linear, ts_vec offset, ts_mesh **placed, ts_error *error);
/* Fills in the riders of full per-vertex arrays from their carriers. Either may be NULL. */
void ts_mesh_carry_riders(const ts_mesh *mesh, double *positions, double *velocities);

#endif
