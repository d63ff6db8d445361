/* What the joints of a world carry from step to step, as floats. The host keeps it between intervals. */
#ifndef TS_KERNELS_COMMON_JOINT_STATE_H
#define TS_KERNELS_COMMON_JOINT_STATE_H

#include "kernels/common/records.h"

/* A number of 48 bits. */
typedef struct ts_split {
    float high, low;
} ts_split;

typedef struct ts_rigid_state {
    ts_split centre[3]; /* m, from its body's origin */
    ts_split turn[4];   /* since time 0, as a quaternion: x, y, z, w */
    ts_split velocity[3];
    ts_split angular[3]; /* its angular momentum over its mass */
} ts_rigid_state;

/* The first two are on the attachment's `from`. */
typedef struct ts_tie_state {
    float force[3];
    float impulse[3]; /* since the start of the interval */
    float opening;    /* m */
} ts_tie_state;

/* Where `resident` has a node in a patch's registers: see kernels/step/node_mail.h. What goes each way has a sector of
 * the cache to itself. */
typedef struct ts_node_mail {
    uint32_t start[4][4], velocity[8], force[8];
} ts_node_mail;

#endif
