/* The records that both the host and the kernels read. Every field is four bytes, so both lay them out alike. */
#ifndef TS_KERNELS_COMMON_RECORDS_H
#define TS_KERNELS_COMMON_RECORDS_H

#include "kernels/common/arrays.h"
#include "kernels/common/tables.h"

/* ---- Patches ---- */

/* A run of one body's vertices. In `fused` and `resident` it has every spring that touches them, and a halo of the
 * other corners; in `gather` it is only a share of the work. */
typedef struct TS_ALIGNED ts_patch {
    uint32_t world, body;
    uint32_t first_vertex, owned;
    uint32_t first_halo; /* `gather`: its first row in the table of slots */
    uint32_t halo_count;
    uint32_t body_vertex;           /* the body's first. Its tables are shared, and count from there */
    uint32_t body_slot, first_slot; /* `gather`: the body's place in the temp buffer, and its own from there */
    uint32_t first_word[TS_TABLES];
    uint32_t spring_count[TS_TABLES];
    uint32_t inner_records; /* so many at the start of ts_heaviest_table touch no halo */
} ts_patch;

/* `gather`: where a spring leaves its force on a corner. */
TS_SHARED uint32_t ts_temp_slot(const ts_patch *patch, uint32_t kind, uint32_t spring, uint32_t corner) {
    uint32_t slot = patch->first_slot + corner * patch->spring_count[kind] + spring;
    for (uint32_t earlier = 0; earlier < kind; earlier++)
        slot += ts_corner_count(earlier) * patch->spring_count[earlier];
    return slot;
}

/* ---- Vertices: arrays.h has their state ---- */

/* The bits of a touch's mark that have its collider, in a world with so many. */
TS_SHARED uint32_t ts_collider_mask(uint32_t colliders) {
    uint32_t mask = 15;
    while (mask + 1 < colliders)
        mask += mask + 1;
    return mask;
}

/* The pins and loads of one vertex. A hard pin that follows has the interval's displacement as its arm. A soft pin has
 * TS_SOFT_POSE less its pose, and in place of an arm: its place on that axis, how the interval changes that, and N/m.
 */
enum { TS_SOFT_POSE = -2 };

typedef struct ts_attachment {
    int32_t pose[3];               /* the pin that holds each axis, or -1 */
    float arm[3][3];               /* from that pin's pivot, at rest */
    float load[3], load_change[3]; /* N at the start of the interval, and its change by the end */
    float impulse[3], work;        /* since the start of the interval */
    uint32_t node;                 /* 1 + its index, if joints act on the vertex; or 0 */
} ts_attachment;

/* ---- Bodies and worlds ---- */

/* A pin or a collider as one body sees it in one interval. Each collider is a plane or a rounded box. */
typedef struct TS_ALIGNED ts_kinematic_pose {
    float cubic[4][3][4]; /* from its own frame to the body's: a cubic in the share of the interval gone by */
    float half_size[3], radius;
    float friction;    /* for a soft pin, its share of the critical damping */
    uint32_t is_plane; /* z = 0, facing +z */
    uint32_t moves;
    uint32_t padding;
} ts_kinematic_pose;

/* A body's parameters, and where its tables are. */
typedef struct TS_ALIGNED ts_body_record {
    float word_length;            /* m: a power of two */
    float modulus;                /* the unit of its springs' constants: Pa, or N/m for cloth */
    float viscosity, bending;     /* the units of its dashpots and hinges, over the modulus */
    float moduli[2][2];           /* preload and modulus of triangles, then of tets, unless there are regions */
    float slip_limit;             /* m: how far a vertex can slip and still be drawn back by friction */
    float damping, mass;          /* the unit of its members' damping, 1/s; kg */
    float exposure;               /* the power of two that its sails' areas are summed times; 0 if it has none */
    float per_impulse, per_work;  /* units of a reaction sum in 1 N s and in 1 J */
    float per_energy, per_volume; /* of a patch's sums, in 1 J for each unit of the modulus, and in 1 m^3 */
    uint32_t first_collider, collider_count; /* kinematic poses */
    uint32_t load_reaction;
    uint32_t first_level, air; /* in the levels */
    uint32_t first_patch, patch_count;
    uint32_t blocks, block_count; /* in the shared table of blocks */
    uint32_t first_block;         /* for the sums over them */
    uint32_t is_rigid;            /* the phase of the joints moves it, and the step's kernels do not */
    float per_torque;             /* units of a reaction sum in 1 N m s */
} ts_body_record;

/* An actuator's pressure or tension at the start of the interval, and its change by the end. A body's levels are scaled
 * to suit its force sums, and come after one whose `start` is their unit. */
typedef struct ts_level {
    float start, change;
} ts_level;

enum { TS_EDDIES = 3 };

/* The air as one body sees it in one interval. It lies among the levels. */
typedef struct ts_air {
    float velocity[3], drag; /* kg/m^3: half the density times the coefficient */
    float change[3], lift;
    struct {
        float wave[3], phase; /* turns a metre, turns */
        float sway[3], turn;  /* m/s; turns by the end */
    } eddies[TS_EDDIES];
} ts_air;

enum { TS_KEEP, TS_SAVE, TS_RESTORE };

/* One interval of one world: whole steps, cut into segments with damping after each. With contact between surfaces, a
 * segment is whole periods, with a pass of contact after each. Without it, a segment is one period. */
typedef struct TS_ALIGNED ts_world_record {
    float step, steps_per_second;
    float first_kick; /* s: the mean of this step and the one before the interval */
    float share_per_step;
    float gravity[3];
    uint32_t steps; /* 0 for a world that stands still */
    uint32_t segments, seed;
    uint32_t side;     /* the half of the state that the interval starts from */
    int32_t headroom;  /* bits taken off every force scale */
    uint32_t snapshot; /* TS_KEEP, TS_SAVE or TS_RESTORE */
    uint16_t damped, measured;
    uint16_t is_precise; /* another program takes its steps */
    uint16_t period;     /* steps, at most; 0 without contact */
    uint32_t periods;    /* in the interval */
} ts_world_record;

#ifdef __OPENCL_VERSION__
#define TS_GLOBAL global
#else
#define TS_GLOBAL
#endif

/* Where a segment starts among `count` steps or periods. Segments vary in length, or a mode whose period divides them
 * would never be damped. */
TS_SHARED uint32_t ts_segment_start(TS_GLOBAL const ts_world_record *world, uint32_t count, uint32_t segment) {
    if (segment == 0 || segment >= world->segments)
        return segment ? count : 0;
    uint32_t scatter = (segment + world->seed) * 2654435769U >> 24;
    return (count * (segment * 512 + scatter - 128)) / (world->segments * 512);
}

TS_SHARED uint32_t ts_periods_in(TS_GLOBAL const ts_world_record *world, uint32_t segment) {
    return world->period
               ? ts_segment_start(world, world->periods, segment + 1) - ts_segment_start(world, world->periods, segment)
               : (uint32_t)(segment < world->segments);
}

/* The first step of one of a segment's periods, or after its last one the next segment's first. */
TS_SHARED uint32_t ts_period_start(TS_GLOBAL const ts_world_record *world, uint32_t segment, uint32_t period) {
    if (!world->period)
        return ts_segment_start(world, world->steps, segment + (period > 0));
    const uint32_t index = ts_segment_start(world, world->periods, segment) + period,
                   end = ts_segment_start(world, world->periods, segment + 1);
    return (index < end ? index : end) * world->steps / world->periods;
}

/* One launch takes up to `count` steps of a segment's period, after its first `offset`. Or it takes so many whole
 * `segments` from that one on, each with its damping. */
typedef struct ts_launch {
    uint32_t segment, period, offset, count, segments;
    uint32_t serial;    /* counts launches */
    uint32_t first_tag; /* `resident`: above every tag used so far */
} ts_launch;

/* Vertices of one piece, in an order that no layout changes, so that sums over them always round alike. */
typedef struct TS_ALIGNED ts_block {
    uint32_t first_member, member_count;
    uint32_t piece_first_block, piece_block_count; /* counted from the body's first */
    uint32_t tethered;                             /* some vertex of the piece is held on all axes */
    float held_weight; /* of a held axis in the fit of the rigid motion, over the body's mass */
    uint32_t centre;   /* the place of the piece's first vertex */
    uint32_t padding;
} ts_block;

typedef struct ts_member {
    uint32_t place;
    float damping; /* in the body's unit */
} ts_member;

/* ---- What comes back after an interval ---- */

enum { TS_HALT_OVERFLOW = 1, TS_HALT_STALL = 2, TS_HALT_CONTACT = 4, TS_HALT_PAUSE = 8 };
enum { TS_FINE_BITS = 20 };                        /* of the channel TS_FINE, below the unit of TS_ELASTIC */
enum { TS_GROUP = 64 };                            /* work-items that every device allows */
enum { TS_FIT_SUMS = 27 };                         /* that damping takes over a block */
enum { TS_FIT_LANES = 32, TS_READING_LANES = 64 }; /* partial sums over a block, for damping and for readings */

enum { TS_FIT_BYTES = 256 };                                    /* of global memory, for each block */
enum { TS_FIT_SCALARS = TS_FIT_SUMS * (TS_FIT_LANES + 2) + 6 }; /* of local memory */

/* Impulse xyz, work, and the impulse's moment about the body's origin, each a 64-bit sum as its low and high word.
 * There is one for each kinematic pose. */
enum { TS_REACTION_WORK = 3, TS_REACTION_MOMENT, TS_REACTION_SUMS = TS_REACTION_MOMENT + 3 };

typedef struct ts_reaction_sum {
    uint32_t words[TS_REACTION_SUMS][2];
} ts_reaction_sum;

/* 64-bit sums over a patch's springs. */
enum {
    TS_SUM_ELASTIC,
    TS_SUM_ELASTIC_MIDSTEP,
    TS_SUM_SWING,
    TS_SUM_VOLUME,
    TS_SUM_INVERTED,
    TS_SUM_TOO_LONG,
    TS_SUM_TOO_BIG,
    TS_PATCH_SUMS
};

/* Sums over a block's vertices, each as two floats. */
enum {
    TS_SUM_MASS,
    TS_SUM_MOMENT,
    TS_SUM_MOMENTUM = TS_SUM_MOMENT + 3,
    TS_SUM_ANGULAR = TS_SUM_MOMENTUM + 3,
    TS_SUM_KINETIC = TS_SUM_ANGULAR + 3,
    TS_SUM_POTENTIAL, /* of gravity and external forces, at mid-step */
    TS_SUM_WORK,      /* of damping and the driven terms */
    TS_SUM_TOO_FAR,
    TS_BLOCK_SUMS
};

/* Some of a body's vertices, in the mesh's order, on their way to or from the host. */
typedef struct ts_transfer {
    uint32_t first_place, count; /* in the table of places */
    uint32_t first_vertex, side; /* the body's, in the state */
    uint32_t first_staged;       /* vertices before these in the staging buffer */
} ts_transfer;

enum { TS_DOWNLOAD, TS_UPLOAD, TS_UPLOAD_PARAMETERS };

typedef struct ts_sizes {
    uint32_t features;
    uint32_t stride;           /* cells from one copy of an array to the next */
    uint32_t first[TS_ARRAYS]; /* each array's first cell in the state; 0 for one that nothing has asked for */
    /* Words into the results, which start with two halt flags for each world. */
    uint32_t reactions, patch_sums, block_sums;
} ts_sizes;

#endif
