/* What a user should know of a mesh before a run: its pieces, holes and worst elements. */
#ifndef TS_MESH_QUALITY_H
#define TS_MESH_QUALITY_H

#include "mesh/mesh.h"

enum { TS_QUALITY_BINS = 10, TS_QUALITY_EXAMPLES = 8 };

typedef struct ts_located_edge {
    uint32_t vertices[2];
    ts_vec middle;
} ts_located_edge;

typedef struct ts_edge_faults {
    size_t count;
    ts_located_edge examples[TS_QUALITY_EXAMPLES]; /* the first of them */
} ts_edge_faults;

typedef struct ts_rated_element {
    uint32_t element;
    double quality;
    ts_vec centre;
} ts_rated_element;

/* Edges are those of a surface's triangles, or of a solid's boundary. */
typedef struct ts_quality {
    size_t components;                 /* pieces that share no vertex */
    ts_edge_faults open_edges;         /* of one triangle */
    ts_edge_faults non_manifold_edges; /* of three or more */
    size_t histogram[TS_QUALITY_BINS]; /* elements, in equal bins of quality from 0 to 1 */
    size_t worst_count;
    ts_rated_element worst[TS_QUALITY_EXAMPLES]; /* the worst first */
} ts_quality;

/* The least height over the longest edge, scaled so that a regular element has 1 and a flat one 0. */
double ts_element_quality(const ts_mesh *mesh, size_t element);
ts_status ts_mesh_quality(const ts_mesh *mesh, ts_quality *quality, ts_error *error);

#endif
