#include "cli/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t number_from(const char *variable, size_t otherwise) {
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : otherwise;
}

static ranks from_environment(void) {
    return (ranks){number_from("OMPI_COMM_WORLD_RANK", 0), number_from("OMPI_COMM_WORLD_SIZE", 1),
                   number_from("OMPI_COMM_WORLD_LOCAL_RANK", 0), NULL};
}

#ifdef TS_WITH_MPI
#include <limits.h>
#include <mpi.h>

/* MPI ends every rank when a call fails. */
ts_status ranks_join(ranks *team, ts_error *error) {
    (void)error;
    *team = from_environment();
    if (team->count > 1)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    return TS_OK;
}

const char *ranks_share(ranks *team, const char *own) {
    int lengths[team->count], starts[team->count], length = (int)strnlen(own, INT_MAX);
    size_t total = 0;
    MPI_Allgather(&length, 1, MPI_INT, lengths, 1, MPI_INT, MPI_COMM_WORLD);
    for (size_t i = 0; i < team->count; total += (size_t)lengths[i++])
        starts[i] = (int)total;
    free(team->shared);
    team->shared = total < INT_MAX ? calloc(total + 1, 1) : NULL;
    if (!team->shared) {
        fprintf(stderr, "tetspring: error: the ranks' results, %zu bytes, are too many to share\n", total);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Allgatherv(own, length, MPI_CHAR, team->shared, lengths, starts, MPI_CHAR, MPI_COMM_WORLD);
    return team->shared;
}

void ranks_leave(ranks *team, bool is_alone, int exit_status) {
    free(team->shared);
    if (team->count > 1 && is_alone)
        MPI_Abort(MPI_COMM_WORLD, exit_status);
    if (team->count > 1)
        MPI_Finalize();
}

#else

ts_status ranks_join(ranks *team, ts_error *error) {
    *team = from_environment();
    if (team->count <= 1)
        return TS_OK;
    snprintf(error->message, sizeof error->message,
             "tetspring was built without MPI: install libopenmpi-dev and build it again, or sweep without mpirun");
    return TS_BAD_INPUT;
}

const char *ranks_share(ranks *team, const char *own) {
    (void)team;
    return own;
}

void ranks_leave(ranks *team, bool is_alone, int exit_status) {
    (void)team, (void)is_alone, (void)exit_status;
}

#endif
