/* What the files of the joints share. */
#ifndef TS_JOINTS_PARTS_H
#define TS_JOINTS_PARTS_H

#include "joints/joints.h"
#include "kernels/joints/records.h"
#include "state/joints.h"

/* A table that grows. */
#define TS_TABLE(type)                                                                                                 \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

#define TS_APPEND(pool, table, item, error)                                                                            \
    do {                                                                                                               \
        TS_RESERVE(pool, (table).items, (table).capacity, (table).count + 1, error);                                   \
        (table).items[(table).count] = (item);                                                                         \
        (table).count++;                                                                                               \
    } while (0)

enum { TS_JOINT_PARAMETERS = 16 };

struct ts_joints {
    ts_store *store;
    TS_TABLE(ts_island) islands;
    TS_TABLE(ts_rigid) rigids;
    TS_TABLE(ts_rigid_vertex) shapes;
    TS_TABLE(ts_node) nodes;
    TS_TABLE(ts_site) sites;
    TS_TABLE(ts_tie) ties;
    TS_TABLE(ts_link) links;
    TS_TABLE(ts_lane) lanes;
    TS_TABLE(uint32_t) entries;
    ts_chain *chains; /* for each body */
    size_t touch_count;
    size_t *first_word;   /* of each world, and one more */
    float *sent, *result; /* the state of all worlds, before the interval and after it */
    struct {
        cl_mem rigids, links, state;
        cl_mem parameters[TS_JOINT_PARAMETERS];
        cl_mem chains, mail; /* of `resident`, in its CPU shape and in its GPU shape */
    } buffers;
    cl_kernel kernel; /* of the phase by itself; or NULL */
    size_t group;
    bool is_alone; /* one work-item takes an island */
};

/* tables.c. Fills in the tables, but for what may change between intervals. */
ts_status ts_joints_tabulate(ts_joints *joints, ts_error *error);

/* cavity.c. The faces of a pressure, with a lid on any opening, and the volume that they enclose at time 0. */
ts_status ts_close_cavity(const ts_actuator *pressure, const ts_mesh *mesh, ts_pool *pool, ts_mesh *closed,
                          double *volume, ts_error *error);

/* shapes.c. One for each vertex of a rigid body that is not embedded. */
ts_status ts_shape_rigid(const ts_layout *layout, ts_rigid_vertex *shapes, ts_error *error);

static inline void ts_narrow(ts_vec vector, float *into) {
    into[0] = (float)vector.x;
    into[1] = (float)vector.y;
    into[2] = (float)vector.z;
}

#endif
