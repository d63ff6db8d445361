/* The processes that mpirun started together. Without mpirun there is one. */
#ifndef TS_CLI_RANKS_H
#define TS_CLI_RANKS_H

#include "tetspring.h"

typedef struct ranks {
    size_t own, count;
    size_t local; /* the rank among those on this machine */
    char *shared;
} ranks;

ts_status ranks_join(ranks *team, ts_error *error);
/* As ts_sweep_def's `share`. */
const char *ranks_share(ranks *team, const char *own);
/* `is_alone` says that this rank failed where the others may be waiting for it; they are then ended too. */
void ranks_leave(ranks *team, bool is_alone, int exit_status);

#endif
