/* A surface that rides on tets. */
#ifndef TS_MESH_SURFACE_H
#define TS_MESH_SURFACE_H

#include "mesh/mesh.h"

/* Gives the solid a copy of the surface, and a seat for each of its vertices. */
ts_status ts_seat_surface(ts_mesh *solid, const ts_mesh *surface, ts_error *error);
/* The vertex of the tets that has most say in where a vertex of the surface goes. */
uint32_t ts_mesh_carrier_of(const ts_mesh *solid, uint32_t surface_vertex);

/* The vertex that a user's index stands for. */
static inline uint32_t ts_mesh_vertex_meant(const ts_mesh *mesh, uint32_t index) {
    return mesh->is_filled ? ts_mesh_carrier_of(mesh, index) : index;
}

#endif
