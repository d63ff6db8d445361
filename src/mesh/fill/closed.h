#ifndef TS_MESH_FILL_CLOSED_H
#define TS_MESH_FILL_CLOSED_H

#include "mesh/mesh.h"

/* A surface's triangles, each turned to face as most of its piece does. An open surface is refused with its holes. */
ts_status ts_closed_faces(const ts_mesh *surface, ts_pool *pool, ts_mesh *faces, ts_error *error);

#endif
