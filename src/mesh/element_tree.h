/* A tree of bounding boxes over a mesh's tets or triangles. */
#ifndef TS_MESH_ELEMENT_TREE_H
#define TS_MESH_ELEMENT_TREE_H

#include "mesh/geometry.h"

enum { TS_TREE_DEPTH = 64 };

/* The middle element of a range splits it, and the bounds in that place are those of the whole range. */
typedef struct ts_element_tree {
    const ts_mesh *mesh;
    uint32_t *elements;
    ts_bounds *bounds;
} ts_element_tree;

typedef struct ts_tree_range {
    size_t begin, end;
} ts_tree_range;

/* Of an element with these corners, for a point. It is never below the distance between the two. */
typedef double ts_element_cost(const ts_vec *corners, ts_vec point);

ts_status ts_element_tree_build(const ts_mesh *mesh, ts_pool *pool, ts_element_tree *tree, ts_error *error);
/* The element of least cost. A good `guess` makes the search short. */
uint32_t ts_element_tree_cheapest(const ts_element_tree *tree, ts_element_cost *cost, ts_vec point, uint32_t guess);
/* The nearest point on a tree of triangles. `triangle` holds a guess, and gets the answer. */
ts_vec ts_element_tree_project(const ts_element_tree *tree, ts_vec point, uint32_t *triangle);

#endif
