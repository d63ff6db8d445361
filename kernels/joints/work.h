/* The working memory of an island's records, which lasts from a step to its retake. All positions are those at the
 * start of the step.
 *
 * Neighbouring work-items take neighbouring nodes, sites and lanes. So on a GPU those lie in chunks, column after
 * column, and a warp reads whole lines. A record is then a pointer to its first number.
 *
 * A GPU reads what was just written to global memory from its L2 cache, and each phase reads what the one before wrote.
 * So `resident` has WORK_IN_LOCAL where it fits. There an odd number of columns keeps neighbours in different banks. */
#include "kernels/joints/inertia.h"
#include "kernels/joints/records.h"

#if defined ALONE || defined WORK_IN_LOCAL
#define CHUNK 1
#else
#define CHUNK TS_CHUNK
#endif
#ifdef WORK_IN_LOCAL
#define WORK local
#else
#define WORK global
#endif

typedef struct {
    scalar of[CHUNK];
} Column;

typedef struct {
    Column x, y, z;
} Columns;

#define IN_CHUNKS(type, chunks, index) ((WORK type *)((WORK scalar *)((chunks) + (index) / CHUNK) + (index) % CHUNK))

#define get(columns) ((wide3)((columns).x.of[0], (columns).y.of[0], (columns).z.of[0]))
#define put(columns, vector) put_vector(&(columns), vector)

INLINE void put_vector(WORK Columns *columns, wide3 vector) {
    columns->x.of[0] = vector.x;
    columns->y.of[0] = vector.y;
    columns->z.of[0] = vector.z;
}

typedef struct {
    Columns position;
    Columns free, velocity; /* without the joints' force, and with it */
    Columns mobility;       /* 1/kg; 0 along an axis that is held */
    Columns applied;        /* the force of the step before, which the vertex has had in this one too */
    Columns knock;          /* the change of its velocity in the pass of contact */
    Column padding;
} NodeWork;

typedef struct {
    Columns position, force;
    Columns arm;       /* from a rigid body's centre; or the normal of a triangle */
    Columns mobility;  /* of its share of a soft body's mass */
    Columns direction; /* of its link's force; or the mass of its tie */
    union {
        Columns leans[3]; /* how each corner of a triangle tilts its height */
        struct {          /* a rigid body's end of a tie to a soft one: */
            Columns lead; /* how much faster than its partner it should go */
            Columns wanted;
        };
    };
    Column padding;
} SiteWork;

/* What a rigid body's lanes add up before a step. The impulses of each round then take their first columns. */
enum { SUM_LOADS = 0, SUM_HELD = 6, SUM_TIED = 12, SUM_PINS = SUM_TIED + WEIGHT_SUMS };
enum { SUM_TOUCHES = SUM_PINS + WEIGHT_SUMS, LANE_SUMS, SUM_IMPULSES = LANE_SUMS };

typedef union {
    Column sums[LANE_SUMS];
    Columns vectors[LANE_SUMS / 3];
} LaneWork;

typedef struct {
    scalar force, mobility;
    scalar gained; /* the length taken in, or the volume added */
    scalar change; /* of the force, in the last round */
} LinkWork;

/* A vertex of a rigid body that may touch a collider in this step. */
typedef struct {
    float4 arm;      /* w: the friction */
    float4 normal;   /* w: the least speed at which they part */
    float4 velocity; /* of the collider */
    float4 slip;     /* at the start of the step. w: the speed at which the dashpot's force equals the push */
    float4 force, booked;
    uint place, collider;
    float mobilities[2]; /* along the normal, and across it */
} TouchWork;

typedef struct {
    wide4 turn, next_turn;
    Matrix rotation;
    wide3 centre, next_centre;
    wide3 spin; /* of the step before */
    Screw free; /* its momentum, were there no pins, joints and colliders */
    Screw motion;
    Screw booked;      /* of its pins' impulse */
    Screw reaction;    /* a motion, which at each pinned vertex is the impulse of its pin that is not booked yet */
    Mobility mobility; /* with its pins, and the soft sites that are tied to it */
    scalar sums[SUM_IMPULSES + 6];
    uint is_pinned, has_held_tie;
    uint near; /* a bit for each collider, modulo 32, that it could reach */
} RigidWork;

/* The tables. Nodes, sites and lanes are in chunks. */
typedef struct {
    WORK RigidWork *rigids;
    WORK NodeWork *nodes;
    WORK SiteWork *sites;
    WORK LaneWork *lanes;
    WORK LinkWork *links;
} Work;

#define FITS(type, bytes) typedef char type##_fits[sizeof(type) <= (bytes) ? 1 : -1]
FITS(NodeWork, CHUNK *TS_NODE_WORK);
FITS(SiteWork, CHUNK *TS_SITE_WORK);
FITS(LaneWork, CHUNK *TS_LANE_WORK);
FITS(LinkWork, TS_LINK_WORK);
FITS(TouchWork, TS_TOUCH_WORK);
FITS(RigidWork, TS_RIGID_WORK);
