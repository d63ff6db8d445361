/* The table of force terms, for host and kernels. Each has its laws in kernels/terms/NAME.h, and is built for a mesh by
 * src/terms/NAME.c. docs/architecture.md shows how to add one. */
#ifndef TS_KERNELS_COMMON_TERMS_H
#define TS_KERNELS_COMMON_TERMS_H

/* What a simulation contains. This picks the columns of its tables and the code of its kernels, never a result. */
enum {
    TS_HAS_KIND = 1,               /* shifted left by the table */
    TS_HAS_VISCOSITY = 1 << 16,    /* some edge or weave has a dashpot */
    TS_HAS_PRELOAD = 1 << 17,      /* some edge has a rest length */
    TS_HAS_REGIONS = 1 << 18,      /* moduli vary within some body, so each triangle and tet carries its own */
    TS_HAS_ATTACHMENTS = 1 << 19,  /* pins or loads */
    TS_HAS_WIDE_CORNERS = 1 << 20, /* the tables are those of `gather` */
    TS_HAS_BENDING = 1 << 21,      /* some fold has a hinge */
    TS_HAS_CURVES = 1 << 22,       /* some hinge or plate has a rest angle */
    TS_HAS_DAMPING = 1 << 23,
    TS_HAS_PRECISE = 1 << 24,   /* some world takes its forces in double precision: see kernels/terms/precision.h */
    TS_HAS_FINE_SUMS = 1 << 25, /* the same, but only the programs for such worlds see it */
    TS_HAS_CONTACT = 1 << 26,   /* between surfaces */
    TS_HAS_OBSTACLES = 1 << 27, /* colliders other than a floor: a first one that is a plane and stands still */
    TS_HAS_SOFT_PINS = 1 << 28,
    TS_HAS_JOINTS = 1 << 29,  /* see kernels/joints/solve.h */
    TS_TOUCH_SLOTS_SHIFT = 30 /* above the flags: how many colliders a vertex can stick to at once */
};

/* A vertex has a sum for each channel. */
enum {
    TS_ELASTIC, /* forces that have an energy, in units of the body's modulus */
    TS_DRIVEN,  /* forces that follow an actuator's level. Their work is summed at the vertices */
    TS_EXPOSED, /* the area that faces the wind */
    TS_FINE,    /* in double precision: what rounding left of TS_ELASTIC */
    TS_CHANNELS
};

/* A row is the term's table, its name, its corners, its channel, whether its forces add up to nothing, and the number
 * of constants in a record for given `features`. OpenCL C has no variadic macros, so each use names all six. */
/* clang-format off */
#define TS_ELASTIC_TERMS(ROW)                                                                                          \
    ROW(TS_EDGES,     edge,     2, TS_ELASTIC, 1, features & TS_HAS_PRELOAD ? 3 : features & TS_HAS_VISCOSITY ? 2 : 1) \
    ROW(TS_TRIANGLES, triangle, 3, TS_ELASTIC, 1, features & TS_HAS_REGIONS ? 3 : 1)                                   \
    ROW(TS_TETS,      tet,      4, TS_ELASTIC, 1, features & TS_HAS_REGIONS ? 3 : 1)                                   \
    ROW(TS_HINGES,    hinge,    4, TS_ELASTIC, 1, features & TS_HAS_CURVES ? 2 : 1)                                    \
    ROW(TS_PLATES,    plate,    6, TS_ELASTIC, 1, features & TS_HAS_CURVES ? 9 : 6)                                    \
    ROW(TS_WEAVES,    weave,    3, TS_ELASTIC, 1, 7)

#define TS_DRIVEN_TERMS(ROW)                                                                                           \
    ROW(TS_FIBRES,        muscle,   2, TS_DRIVEN,  1, 2)                                                               \
    ROW(TS_PRESSED_FACES, pressure, 3, TS_DRIVEN,  0, 1)                                                               \
    ROW(TS_SAILS,         wind,     3, TS_EXPOSED, 0, 0)

/* Each record of these is a list of any number of corners: see tables.h. */
#define TS_LIST_TERMS(ROW)                                                                                             \
    ROW(TS_STARS,        nodal_strain, 0, TS_ELASTIC, 1, 3)                                                            \
    ROW(TS_NODAL_FIBRES, nodal_fibre,  0, TS_DRIVEN,  1, 3)

/* Each is several of the terms above in one record, with their constants: see tables.h. */
#define TS_FUSED_TERMS(ROW)                                                                                            \
    ROW(TS_TET_PAIRS, tet_pair, 5, TS_ELASTIC, 1, 0)                                                                   \
    ROW(TS_FOLDS,     fold,     4, TS_ELASTIC, 1, 0)
/* clang-format on */

/* Below this share of its volume a tet gets an extra outward pressure, which grows for TS_GUARD_DEPTH more. */
#define TS_GUARD_START 0.7F
#define TS_GUARD_DEPTH 0.5F
#define TS_GUARD_MODULUS 60.0F /* times mu. At 20 a block between smooth plates folds, and its resistance falls */

/* A tet has (level / TS_GUARD_LEVELS)^2 of that. Below the full level its 1 / rest volume is negative, and its lowest
 * two bits have the level plus 1, which spares every record a column. Level 0 may also have 0 there, and so rounds
 * less. */
enum { TS_GUARD_LEVELS = 3 };

/* Of a step: how far ahead a weave takes its strains. That damps the fastest modes: see kernels/terms/weave.h. */
#define TS_WEAVE_LEAD 0.125F

#define TS_SINGLE_TERMS(ROW) TS_ELASTIC_TERMS(ROW) TS_DRIVEN_TERMS(ROW) TS_LIST_TERMS(ROW)
#define TS_TERMS(ROW) TS_SINGLE_TERMS(ROW) TS_FUSED_TERMS(ROW)
/* The order in which a work-group takes a patch's tables. They are spelled out, since not every compiler unrolls a loop
 * over them. */
#define TS_HEAVIEST_FIRST(ROW) TS_LIST_TERMS(ROW) TS_FUSED_TERMS(ROW) TS_ELASTIC_TERMS(ROW) TS_DRIVEN_TERMS(ROW)

#define TS_TABLE_OF(table, name, corners, sum, is_balanced, constants) table,
enum { TS_TERMS(TS_TABLE_OF) TS_TABLES, TS_KINDS = TS_TET_PAIRS /* the single terms */ };

#endif
