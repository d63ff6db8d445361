/* The table of state arrays. Allocation, snapshots, transfers and changes of layout are loops over it, so new state is
 * one more row. Each array has a cell of four 32-bit words for each vertex.
 *
 * A coordinate is a 64-bit integer, cut up as   | high: 20 | word: 32 | low: 12 |.   Force terms read only the word: it
 * wraps, yet the difference of two corners' words is exact, wherever the body has got to. */
#ifndef TS_KERNELS_COMMON_ARRAYS_H
#define TS_KERNELS_COMMON_ARRAYS_H

enum {
    TS_HALO = 1,       /* neighbours read it, so it has two copies, and steps alternate between them */
    TS_PER_TOUCH = 2,  /* it has a copy for each collider that a vertex can touch at once; only live ones count */
    TS_ROLLBACK = 4,   /* it is saved before an interval, and put back if that fails */
    TS_CHECKPOINT = 8, /* a world's future depends on it: it is saved, and carried to a new layout */
    TS_SUMMED = 16,    /* it is emptied before each interval */
    TS_ON_DEMAND = 32  /* it exists only once something asks for it */
};

/* clang-format off */
#define TS_STATE_ARRAYS(ROW)                                                                                           \
    /* xyz: the word.  w: the exponent of the scale that its forces are summed at */                                   \
    ROW(WORD,            TS_HALO | TS_ROLLBACK | TS_CHECKPOINT)                                                        \
    /* xyz: m/s.  w: 1 / mass */                                                                                       \
    ROW(VELOCITY,        TS_HALO | TS_ROLLBACK | TS_CHECKPOINT)                                                        \
    /* xyz: low << 20 | high.  w: a bit for each live touch, then 1 + its attachment */                                \
    ROW(ENDS,            TS_ROLLBACK | TS_CHECKPOINT)                                                                  \
    /* xyz: what rounding left of the velocity; on a rigid body, an impulse that it is yet to get.  w: drag */         \
    ROW(REMAINDER,       TS_ROLLBACK | TS_CHECKPOINT)                                                                  \
    /* xyz: the slip from a touch's static anchor; on a rigid body, its force.  w: its mark */                         \
    ROW(SLIP,            TS_PER_TOUCH | TS_ROLLBACK | TS_CHECKPOINT)                                                   \
    /* xyz: the impulse that a touch gave.  w: its work */                                                             \
    ROW(TOUCH_IMPULSE,   TS_PER_TOUCH | TS_SUMMED)                                                                     \
    /* x: the work of damping and the driven terms, J */                                                               \
    ROW(WORK,            TS_ON_DEMAND | TS_SUMMED)                                                                     \
    /* xyz: the caller's force, N */                                                                                   \
    ROW(EXTERNAL_FORCE,  TS_ON_DEMAND)                                                                                 \
    /* xyz: the impulse from all colliders and surfaces */                                                             \
    ROW(CONTACT_IMPULSE, TS_ON_DEMAND | TS_SUMMED)                                                                     \
    /* xyz: the force of attachments, tendons and filled cavities in the step before; on a rigid body, its slip */    \
    ROW(JOINT_FORCE,     TS_ON_DEMAND | TS_ROLLBACK | TS_CHECKPOINT)
/* clang-format on */

#define TS_ARRAY_NAME(name, flags) TS_ARRAY_##name,
enum { TS_STATE_ARRAYS(TS_ARRAY_NAME) TS_ARRAYS };

enum { TS_MOST_TOUCHES = 3, TS_LOW_BITS = 12 };

/* A touch's mark has its steps so far, the upper bits of the float with its mean gain of grip, and its collider:
 *
 *   | age: 5 | mean | collider: as many as ts_collider_mask has |                                         */
enum { TS_AGE_SHIFT = 27, TS_FULL_AGE = 31 };

/* Where forces are taken in double precision, the last part of a WORD cell also has the top of each low:
 *
 *   | TS_PRECISE_MARK | z: 7 | y: 7 | x: 7 | scale: 9 |                                                   */
enum { TS_SCALE_BITS = 9, TS_EXTRA_BITS = 7, TS_PRECISE_MARK = 1 << 30 };
#define TS_EXTRA_OF(coordinate, axis)                                                                                  \
    (((coordinate) >> (TS_LOW_BITS - TS_EXTRA_BITS) & ((1 << TS_EXTRA_BITS) - 1))                                      \
     << (TS_SCALE_BITS + (axis)*TS_EXTRA_BITS))
#define TS_WITHOUT_EXTRA(scale) ((scale) & (TS_PRECISE_MARK | ((1 << TS_SCALE_BITS) - 1)))

#endif
