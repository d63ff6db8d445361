#include "mesh/winding.h"

#include "mesh/topology.h"

typedef struct {
    const ts_mesh *surface;
    ts_edges edges;
    uint32_t *sides;     /* 2 for each edge: 1 + a side that runs along it, which is 3 * triangle + corner; or 0 */
    uint32_t *queue;     /* of one piece's triangles */
    signed char *facing; /* of each triangle: 0 until it is reached, then 1 to stay or -1 to turn */
} winder;

/* Gives whether the piece is closed. */
static bool wind_piece(winder *self, uint32_t first) {
    const uint32_t *triangles = self->surface->triangles;
    const double *positions = self->surface->positions;
    size_t count = 1;
    bool is_closed = true;
    double volume = 0;
    self->queue[0] = first;
    self->facing[first] = 1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t own = self->queue[i], *at = triangles + 3 * (size_t)own;
        volume += self->facing[own] * ts_tet_volume(ts_vec_at(positions, triangles[3 * (size_t)first]),
                                                    ts_vec_at(positions, at[0]), ts_vec_at(positions, at[1]),
                                                    ts_vec_at(positions, at[2]));
        for (uint32_t side = 3 * own; side < 3 * own + 3; side++) {
            const uint32_t *both = self->sides + 2 * (size_t)self->edges.of_element[side];
            uint32_t other = both[both[0] == side + 1] - 1;
            is_closed &= other != TS_NONE;
            if (other == TS_NONE || self->facing[other / 3])
                continue;
            self->facing[other / 3] =
                (signed char)(triangles[other] == triangles[side] ? -self->facing[own] : self->facing[own]);
            self->queue[count++] = other / 3;
        }
    }
    for (size_t i = 0; is_closed && volume < 0 && i < count; i++)
        self->facing[self->queue[i]] = (signed char)-self->facing[self->queue[i]];
    return is_closed;
}

ts_status ts_wind_triangles(const ts_mesh *surface, ts_pool *pool, ts_mesh *wound, bool *is_closed, ts_error *error) {
    *wound = (ts_mesh){.vertex_count = surface->vertex_count,
                       .positions = surface->positions,
                       .triangle_count = surface->triangle_count};
    TS_NEW(pool, wound->triangles, 3 * surface->triangle_count, error);
    TS_SCRATCH(scratch);
    winder self = {.surface = surface};
    TS_TRY(ts_mesh_edges(surface, &scratch, &self.edges, error));
    TS_NEW(&scratch, self.sides, 2 * self.edges.count, error);
    TS_NEW(&scratch, self.queue, surface->triangle_count, error);
    TS_NEW(&scratch, self.facing, surface->triangle_count, error);
    for (uint32_t side = 0; side < 3 * surface->triangle_count; side++) {
        uint32_t *both = self.sides + 2 * (size_t)self.edges.of_element[side];
        both[both[0] != 0] = side + 1;
    }
    *is_closed = true;
    for (uint32_t i = 0; i < surface->triangle_count; i++)
        if (!self.facing[i])
            *is_closed &= wind_piece(&self, i);
    for (size_t i = 0; i < 3 * surface->triangle_count; i++)
        wound->triangles[i] = surface->triangles[self.facing[i / 3] < 0 ? i / 3 * 3 + (3 - i % 3) % 3 : i];
    return TS_OK;
}
