/* Row-sum bounds on a body's stiffness and viscosity at rest.
 *
 * The stiffness matrix is assembled as a 3 x 3 block for each edge, since much cancels between neighbouring elements.
 * A vertex's bound is the sum of the norms of the blocks in its row, so diag(bound) - K is positive semi-definite. */
#ifndef TS_MODEL_STIFFNESS_H
#define TS_MODEL_STIFFNESS_H

#include "base/vector.h"

/* sum += a b' */
static inline void ts_add_outer(ts_mat *sum, ts_vec a, ts_vec b) {
    sum->row[0] = ts_add(sum->row[0], ts_scale(b, a.x));
    sum->row[1] = ts_add(sum->row[1], ts_scale(b, a.y));
    sum->row[2] = ts_add(sum->row[2], ts_scale(b, a.z));
}

/* The largest singular value, or up to 0.1% more. */
double ts_block_norm(const ts_mat *block);
/* What a spring with energy k q^2 / 2 that is left out of the blocks adds to the bounds of its corners. */
void ts_lone_spring_rows(double stiffness, const ts_vec *gradient, size_t corners, float *rows);

#endif
