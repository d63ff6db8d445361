#ifndef TS_SOLVER_AIR_H
#define TS_SOLVER_AIR_H

#include "kernels/drives.h"
#include "solver/sim.h"

/* For the stretch from `start` to `end`, in seconds. The scene must have a wind. */
ts_air ts_air_at(const ts_sim_body *body, double start, double end);

#endif
