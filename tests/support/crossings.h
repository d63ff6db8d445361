/* An exact count of crossing triangles. It shares no code with the solver. */
#ifndef TS_TESTS_CROSSINGS_H
#define TS_TESTS_CROSSINGS_H

#include "tetspring.h"

/* Pairs of triangles of which one has an edge that passes through the other. `corners` has 3 indices for each.
 * Positions are rounded to 2^-34 m, and must lie within 16 m of the origin; the rest is integer arithmetic. */
size_t count_crossings(const double *positions, const uint32_t *corners, size_t triangle_count);
/* Among world 0's cloth, the outsides of its solids, and its mesh colliders. SIZE_MAX if it cannot be read. */
size_t world_crossings(ts_sim *sim);

#endif
