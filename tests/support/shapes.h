/* Meshes for the tests. They live until the test ends. */
#ifndef TS_TESTS_SHAPES_H
#define TS_TESTS_SHAPES_H

#include "support/stage.h"

ts_mesh_info mesh_info(const ts_mesh *mesh);
const ts_vec *mesh_points(const ts_mesh *mesh);
/* Each coordinate lies between -size and size. The same seed gives the same vector. */
ts_vec noise(uint64_t seed, double size);

const ts_mesh *solid_of(const ts_vec *points, size_t point_count, const uint32_t *tets, size_t tet_count);
const ts_mesh *cloth_of(const ts_vec *points, size_t point_count, const uint32_t *triangles, size_t triangle_count);
const ts_mesh *box_mesh(ts_vec size, uint32_t cells_x, uint32_t cells_y, uint32_t cells_z);
const ts_mesh *cube_mesh(double side, uint32_t cells);
const ts_mesh *sheet_mesh(double size_x, double size_z, uint32_t cells_x, uint32_t cells_z);
/* Both are irregular and about 0.1 m across. */
const ts_mesh *one_tet(void);
const ts_mesh *one_triangle(void);
/* About the origin. */
const ts_mesh *ball_mesh(double radius, uint32_t cells);
/* A ball of radius 0.1 m whose 2 * segments * rings tets all share the vertex at its centre. */
const ts_mesh *star_mesh(uint32_t segments, uint32_t rings);

/* Moves each vertex at random, by up to `distance` along each axis, but never off a face of the bounding box. */
const ts_mesh *roughened(const ts_mesh *mesh, double distance);
/* Lifts a sheet into a wavy surface that is curved both ways. */
const ts_mesh *wavy(const ts_mesh *sheet, double height, double wavelength);
/* One solid of two separate pieces: the mesh, then a copy moved by `offset`. */
const ts_mesh *doubled(const ts_mesh *solid, ts_vec offset);

#endif
