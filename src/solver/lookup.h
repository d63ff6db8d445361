#ifndef TS_SOLVER_LOOKUP_H
#define TS_SOLVER_LOOKUP_H

#include "solver/sim.h"

static inline ts_status ts_find_world(ts_sim *sim, size_t index, ts_world **world, ts_error *error) {
    if (index >= sim->world_count)
        return TS_FAIL(error, TS_BAD_INPUT, "there is no world %zu: there are %zu, counted from 0", index,
                       sim->world_count);
    *world = &sim->worlds[index];
    return TS_OK;
}

#endif
