/* The benchmark's scenes: a body, or several, landing on a floor. */
#ifndef TS_BENCH_STAGE_H
#define TS_BENCH_STAGE_H

#include "base/pool.h"

typedef struct stage_def {
    const char *mesh; /* a file, box:CELLS or sheet:CELLS */
    size_t bodies;
    bool is_drop; /* from 1 m, with the usual damping; otherwise the body starts on the floor, undamped and viscous */
    double step, fps;
    ts_kernels kernels;
    ts_order order;
} stage_def;

/* The caller destroys the scene, even after a failure. */
ts_status stage_create(const stage_def *def, ts_scene **scene, ts_error *error);
/* What each body's vertices start with, unless they are dropped: a gentle landing, and a squeeze that works every
 * spring. */
ts_status stage_velocities(const ts_scene *scene, ts_pool *pool, double **velocities, ts_error *error);

#endif
