/* One printer for each format. Call them in the C locale, and check the stream for errors afterwards. */
#ifndef TS_MESH_WRITE_FORMATS_H
#define TS_MESH_WRITE_FORMATS_H

#include "mesh/mesh.h"

#include <stdio.h>

/* Prints all the mesh's vertices, in their order, at `positions`. */
typedef ts_status ts_printer(FILE *file, const ts_mesh *mesh, const double *positions, ts_error *error);

/* A surface's faces as they came, or a solid's boundary. */
ts_printer ts_print_obj, ts_print_ply, ts_print_off, ts_print_stl;
/* Tets or triangles, each with the number of a group that holds it. */
ts_printer ts_print_gmsh, ts_print_medit, ts_print_vtk, ts_print_vtu, ts_print_tetgen_nodes, ts_print_tetgen_elements;

/* For printing many frames: a surface that prints as the mesh does, with a solid's boundary found only once. */
ts_status ts_mesh_as_faces(const ts_mesh *mesh, ts_pool *pool, ts_mesh *faces, ts_error *error);
/* The two halves of an OBJ file. Blender splits a mesh at each object, so `as_one_object` makes groups of them. */
void ts_print_obj_vertices(FILE *file, const ts_mesh *mesh, const double *positions);
ts_status ts_print_obj_faces(FILE *file, const ts_mesh *mesh, bool as_one_object, ts_error *error);

/* The mesh's own positions read back to the last bit. Others come from a simulation, and have fewer digits to keep. */
static inline void ts_print_position(FILE *file, const ts_mesh *mesh, const double *positions, size_t vertex) {
    int digits = positions == mesh->positions ? 17 : 9;
    ts_vec at = ts_vec_at(positions, vertex);
    fprintf(file, "%.*g %.*g %.*g", digits, at.x, digits, at.y, digits, at.z);
}

#endif
