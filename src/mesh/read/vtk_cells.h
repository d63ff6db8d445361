/* What the legacy and XML formats of VTK share. Each finds its arrays, and these functions read them in step. */
#ifndef TS_MESH_READ_VTK_CELLS_H
#define TS_MESH_READ_VTK_CELLS_H

#include "mesh/read/formats.h"

/* Numbers that are yet to be read: from the file itself, or from memory that they were decoded to. */
typedef struct ts_vtk_array {
    ts_scanner data; /* data.at is NULL when the array is absent */
    ts_number_type type;
} ts_vtk_array;

enum { TS_VTK_POINTS = 2, TS_VTK_LINE = 4, TS_VTK_STRIP = 6, TS_VTK_POLYGON = 7 };

typedef struct ts_vtk_cells {
    size_t count;
    ts_vtk_array connectivity;
    ts_vtk_array ends;  /* of each cell in `connectivity`; when absent, each cell there starts with its length */
    ts_vtk_array types; /* when absent, all are of `type` */
    int64_t type;
} ts_vtk_cells;

/* How likely a one-component array is to hold region tags, from its name: 0 for not at all. */
int ts_vtk_tag_rank(ts_word name, ts_number_type type);
/* Makes `tags` absent unless its `count` values do look like tags. */
void ts_vtk_check_tags(ts_vtk_array *tags, int rank, size_t count);

/* A failure moves `file` to the place, if that is in the file. `tags` may be absent. */
ts_status ts_vtk_add_points(ts_draft *draft, ts_scanner *file, ts_vtk_array *points, size_t count, ts_vtk_array *tags);
/* The cells' indices count from `first_vertex`. */
ts_status ts_vtk_add_cells(ts_draft *draft, ts_scanner *file, ts_vtk_cells *cells, size_t first_vertex,
                           ts_vtk_array *tags);

#endif
