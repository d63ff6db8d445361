/* An island as its work-group sees it: its records, their working memory, and sums over them. */
#include "kernels/joints/algebra.h"
#include "kernels/joints/records.h"
#include "kernels/step/integrate.h"

/* All positions are those at the start of the step. */
typedef struct {
    wide3 position;
    wide3 free, velocity; /* without the joints' force, and with it */
    wide3 mobility;       /* 1/kg; 0 along an axis that is held */
    wide3 force;
    float3 knock; /* the change of its velocity in the pass of contact */
} NodeWork;

typedef struct {
    wide3 position, force;
    wide3 arm;       /* from a rigid body's centre; or the normal of a triangle */
    wide3 mobility;  /* of its share of a soft body's mass */
    wide3 direction; /* of its link's force; or the mass of its tie */
    float3 leans[3]; /* how each corner of a triangle tilts its height */
} SiteWork;

typedef struct {
    scalar force, mobility;
    scalar gained; /* the length taken in, or the volume added */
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
    wide4 turn;
    wide3 centre, spin; /* the spin of the step before */
    Screw free;         /* its momentum, were there no pins, joints and colliders */
    Screw held;         /* what its pins ask for, times their weight */
    Screw motion;
    Screw booked; /* of its pins' reaction */
    scalar
        mobility[36]; /* the inverse of its inertia, with that of its pins and of the soft sites that are tied to it */
    uint touch_count, is_pinned;
    uint lane_touches[TS_JOINT_LANES];
} RigidWork;

#define FITS(type, bytes) typedef char type##_fits[sizeof(type) <= (bytes) ? 1 : -1]
FITS(NodeWork, TS_NODE_WORK);
FITS(SiteWork, TS_SITE_WORK);
FITS(LinkWork, TS_LINK_WORK);
FITS(TouchWork, TS_TOUCH_WORK);
FITS(RigidWork, TS_RIGID_WORK);

enum { MOST_SUMS = 18 };

typedef struct {
    scalar partial[MOST_SUMS][TS_JOINT_LANES + 1], sums[MOST_SUMS];
    uint moving_round; /* 1 + the last in which something moved by more than the tolerance */
    uint needs_rounds; /* though the island is direct */
} Board;

FITS(Board, TS_JOINT_LOCAL_BYTES);

typedef struct {
    View view; /* of no body yet */
    ts_island own;
    Step step;
    uint side; /* that the step has written */
    bool is_retake;
    global const ts_rigid *rigids;
    global const ts_rigid_vertex *shapes;
    global const ts_node *nodes;
    global const ts_site *sites;
    global const ts_tie *ties;
    global const ts_link *links;
    global const uint *entries;
    global float *state;
    global RigidWork *rigid_work;
    global TouchWork *touch_work;
    global NodeWork *node_work;
    global SiteWork *site_work;
    global LinkWork *link_work;
    local Board *board;
} Island;

/* On a CPU one work-item does it all, and a barrier would only slow the compiler. */
#ifdef ALONE
#define ITEM 0U
#define ITEMS 1U
#define all_meet() (void)0
#else
#define ITEM (uint) get_local_id(0)
#define ITEMS (uint) get_local_size(0)
#define all_meet() barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#endif

/* Every work-item takes all of a range, or its share of it. Shares begin with the last work-item, since the first ones
 * have the lanes. */
#define EACH_OF(index, range) for (uint index = (range).first; index < (range).first + (range).count; index++)
#define SHARE_OF(index, range)                                                                                         \
    for (uint index = (range).first + ITEMS - 1 - ITEM; index < (range).first + (range).count; index += ITEMS)

/* Item i of a sum goes to lane i modulo their number, and the lanes are added in order. So it rounds alike in a
 * work-group of any size. */
#define EACH_LANE_OF(lane, count) for (uint lane = ITEM; lane < min((uint)(count), (uint)TS_JOINT_LANES); lane += ITEMS)
#define IN_LANE(index, lane, count) for (uint index = (lane); index < (count); index += TS_JOINT_LANES)

INLINE void put_lane(const Island *island, uint lane, uint width, const scalar *sums) {
    for (uint i = 0; i < width; i++)
        island->board->partial[i][lane] = sums[i];
}

/* Gives every work-item the sums over `count` items. */
INLINE void add_lanes(const Island *island, uint count, uint width, scalar *sums) {
    all_meet();
    for (uint i = ITEM; i < width; i += ITEMS) {
        scalar sum = 0;
        IN_BUNCHES for (uint lane = 0; lane < min(count, (uint)TS_JOINT_LANES); lane++) sum +=
            island->board->partial[i][lane];
        island->board->sums[i] = sum;
    }
    all_meet();
    for (uint i = 0; i < width; i++)
        sums[i] = island->board->sums[i];
}

INLINE void raise_to(local uint *flag, uint value) {
#ifdef ALONE
    *flag = value;
#else
    atomic_max(flag, value);
#endif
}

/* `change` is that of a velocity, in this round. */
INLINE void note_change(const Island *island, uint round, wide3 change) {
    const wide3 moved = change * island->step.length;
    if (!(dot(moved, moved) <= (scalar)island->own.tolerance * island->own.tolerance))
        raise_to(&island->board->moving_round, round + 1);
}

INLINE View view_of_body(const Island *island, uint body) {
    return view_at(island->view, island->own.world, body);
}

INLINE wide3 wide_metres_of(const View *view, const Vertex *vertex) {
    return to_wide3(as_long3(vertex->position)) * (scalar)finest_length(view);
}

/* A vertex that has taken the step, put back to where that began. */
INLINE void load_taken_back(const Island *island, const View *view, uint index, Vertex *vertex) {
    load_vertex(view, island->side, index, vertex);
    vertex->position -= stride_of(view, island->step.length, vertex->velocity);
}

INLINE global ts_attachment *attachment_of(const View *view, const Vertex *vertex) {
    return view->attachments + vertex->attachment - 1;
}
