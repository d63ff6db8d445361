/* A copy of a simulation, to time other paths on. It borrows the scenes and plans, and never writes to the original. */
#ifndef TS_SOLVER_TWIN_H
#define TS_SOLVER_TWIN_H

#include "solver/engine.h"

typedef struct ts_twin {
    const ts_sim *original;
    ts_sim sim;
    ts_scene first_scene;
    ts_live_state state; /* the original's */
} ts_twin;

/* Release it even if this fails. */
ts_status ts_twin_make(const ts_sim *original, ts_twin *twin, ts_error *error);
void ts_twin_release(ts_twin *twin);
/* Gives TS_BAD_INPUT when the path cannot take these bodies on this device. */
ts_status ts_twin_take_path(ts_twin *twin, ts_kernels kernels, ts_order order, ts_error *error);
/* Sets it to the original's state and time. */
ts_status ts_twin_rewind(ts_twin *twin, ts_error *error);

#endif
