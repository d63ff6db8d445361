/* The records of contact between surfaces, for host and kernels. collision/contact.h explains the method. */
#ifndef TS_KERNELS_COLLISION_CONTACT_H
#define TS_KERNELS_COLLISION_CONTACT_H

#include "kernels/collision/bvh.h"
#include "kernels/common/owners.h"

#define TS_NO_INDEX 0xffffffffU

/* A body or a collider that has a surface. */
typedef struct TS_ALIGNED ts_owner {
    uint32_t world, body; /* for a collider, its world's first body, in whose frame it moves */
    uint32_t pose;        /* of a collider */
    uint32_t flags;
    float
        thickness; /* m: the nominal one, which scales the tolerances. kernels/collision/thickness.h has the true one */
    float radius;  /* m. A sphere, capsule or box is a point, an edge or a smaller box with a radius */
    float friction;
    float size;      /* m: a body meets the colliders whose size is below its own */
    float origin[3]; /* m: the body's, from the first body's */
    float facing;    /* 1 or -1 if the normals of its faces point out or in; 0 if it has no inside */
    uint32_t shift;  /* bits from the body's positions to its world's words */
    uint32_t origin_word[3];
    uint32_t first_point;
    uint32_t lever_word[3];  /* of a collider: a place near it, which the moments of its contact are taken about */
    uint32_t attachments[4]; /* a bit for each that it is part of, modulo their number */
} ts_owner;

/* A vertex of a surface. A body's points are in the order of its vertices in the state. */
typedef struct TS_ALIGNED ts_point {
    float rest[3]; /* in the body's frame, or the collider's own at the start of the interval */
    uint32_t owner;
    uint32_t vertex;    /* in the state; TS_NO_INDEX on a collider */
    float inverse_mass; /* 0 where contact cannot move it */
    float spacing;      /* m: about the length of its edges */
    float per_impulse;  /* the units of its sums in 1 kg m */
    float free[3];   /* 1 along each axis that no pin holds, else 0. On a collider: what the interval adds to `rest` */
    float thickness; /* m, at rest; negative if it has no cushion, and 0 on a collider */
} ts_point;

/* Each vertex and edge is owned by just one of its faces, so that no feature pair is tested twice. A face's `owner` has
 * a bit for each, below the owner's index, and one for lying at an attachment.
 * Curtis, Tamstorf and Manocha (2008), "Fast Collision Detection for Deformable Models using
 * Representative-Triangles". */
enum { TS_HAS_CORNER = 1, TS_HAS_SIDE = 8, TS_HAS_INSIDE = 64, TS_IS_ATTACHED = 128, TS_OWNER_SHIFT = 8 };

/* Arrays of 16 bytes a point. Motion is in metres a period. */
enum {
    TS_POINT_WORD,    /* xyz: where it was before the step, in wrapping integers.  w: its thickness, negative on a
                         collider, 0 while tangled */
    TS_POINT_AIM,     /* xyz: its motion in the next period, were there no contact.  w: its path since the list began */
    TS_POINT_MOVED,   /* xyz: its motion since the pass before.  w: the half of the state that has its vertex, plus half
                         the share of a period that that took */
    TS_POINT_DRIFT,   /* xyz: its predicted motion.  w: its margin */
    TS_POINT_STRAYED, /* xyz: its offset from the predicted path.  w: periods since the list began */
    TS_POINT_SUMS, /* integers. xyz: the change of its motion.  w: the weight of its contacts. On a collider: the way of
                      its dent */
    TS_POINT_GIVEN, /* w: work since the start of the interval */
    TS_POINT_FOUND, /* integers, from an inspection. xyz: the way out, or x: its share, y: whom it is tangled with */
    TS_POINT_EASE,  /* xyz: an offset that fades.  w: its share of the thickness, which grows; 0 while tangled */
    TS_POINT_SAVED_EASE,
    TS_POINT_CUSHION, /* x: m added to its thickness.  y: what its pairs ask for.  z: x as saved.  w: its thickness when
                         its path was predicted */
    TS_POINT_PLANNED, /* while the list is extended: TS_POINT_WORD, had it kept to its path */
    TS_POINT_GIST,    /* what each pass needs of its ts_point, in a third of the bytes: see collision/watch.h */
    TS_POINT_HISTORY, /* x: periods since the list began, when its path did.  y: steps in each of them, or 0 before
                         its first path.  z: m a step, by which it has lately strayed */
    TS_POINT_ARRAYS
};

/* Two features that may touch: a vertex and a triangle, or two edges. */
#define TS_EDGE_PAIR 0x80000000U /* in the first point */

typedef struct TS_ALIGNED ts_contact_pair {
    float slip[3];   /* m, from where it stuck */
    float thickness; /* m: the nominal one; negative while the pair is anchored */
    float radius, friction;
    float word_length;
    float most; /* m: its thickness is never more */
    uint32_t world;
    uint32_t meeting;  /* its entry, with TS_REVERSED; or TS_NO_INDEX within a body */
    uint32_t may_dent; /* it is cloth against a collider that deforms */
    uint32_t padding;
} ts_contact_pair;

/* Behind a list of pairs lie the arrays of collision/sleep.h, with their points. Each pair has so many bytes there. */
enum { TS_SLEEP_BYTES = 24 };

/* What outlives a list, of a pair that friction holds. */
typedef struct TS_ALIGNED ts_anchor {
    uint32_t points[4];
    float slip[3];
    uint32_t padding;
} ts_anchor;

#define TS_REVERSED 0x80000000U /* its first feature is the later owner's */

/* A pair that pushes in this step. */
typedef struct TS_ALIGNED ts_push {
    uint32_t points[4];
    float weights[4];
    float mobilities[4]; /* 1/kg, along the push */
    float change[3];     /* of the relative motion, that would resolve the contact */
    float urgency;
    uint32_t world, meeting;
    uint32_t padding[2];
} ts_push;

enum { TS_INSPECT_START, TS_INSPECT_NOTHING, TS_INSPECT_TANGLES, TS_INSPECT_FAILURE };
enum { TS_FIND_NOTHING, TS_FIND_WAYS, TS_FIND_CROSSINGS, TS_FIND_SHARES }; /* the stages of an inspection */

typedef struct TS_ALIGNED ts_contact_world {
    float drift[3]; /* of its centre of mass, in a period */
    float word_length;
    float per_impulse, per_work; /* reaction sum units */
    uint32_t root;               /* of its BVH */
    uint32_t first_owner;
    uint32_t is_tolerant; /* the step cannot be shortened, so a failure of contact does not halt it */
    uint32_t inspection;
    float thickest;
    float collider_speed;    /* m a step: the most of any point of a mesh collider; negative if it has none */
    uint32_t must_not_touch; /* its period is too long for that */
    float shortening;        /* the usual step over the one in use */
    uint32_t has_collider;   /* with a surface */
    float shrinking;         /* the share of a needless cushion that a step takes away */
} ts_contact_world;

/* The phases that extend a list: one for the points, one for the leaves, one for each tier from the top down to the
 * leaves, one for the faces that meet and one for their features. */
enum { TS_EXTEND_POINTS, TS_EXTEND_LEAVES, TS_EXTEND_DESCEND, TS_MOST_EXTENSION_PHASES = 14 };

/* What an extension searches for: the renewed leaves that one world has in one run of the BVH. Its index is the sum of
 * the run's and the world's. */
typedef struct TS_ALIGNED ts_renewal {
    float lower[3];
    uint32_t leaves; /* a bit for each */
    float upper[3];
    uint32_t skipped; /* the owner of the whole run, if that does not meet itself */
    uint32_t run;
    uint32_t first, last; /* of the world's leaves */
    uint32_t padding;
} ts_renewal;

TS_SHARED uint32_t ts_extension_phases(uint32_t tiers) {
    return TS_EXTEND_DESCEND + tiers + 3;
}

/* The buffer that the host reads back holds the counters, then a ts_contact_news for each world, then the
 * ts_meetings. */
typedef struct ts_contact_counters {
    uint32_t spent;       /* TS_SPENT_ */
    uint32_t has_failure; /* in some world's news */
    uint32_t pushes;
    uint32_t arrivals; /* at the barrier between work-groups, which reads these four at once */
    uint32_t pairs;    /* that were found; maybe more than there is room for */
    uint32_t paused;   /* 1 + the period of the pass that found the list of pairs stale, or 0 */
    uint32_t paused_segment;
    uint32_t resumed;  /* `paused`, as it was when the list began */
    uint32_t standing; /* of an interval whose steps and passes share launches */
    uint32_t outgoing; /* pairs in the list before, whose anchors are yet to be carried over */
    uint32_t most_pairs,
        overflows;      /* of the interval's earlier lists: the longest, and those that an extension filled */
    uint32_t crossings; /* between faces, that an inspection could part */
    uint32_t carried;   /* anchors, for the next list; maybe more than there is room for */
    uint32_t listed;    /* the same for the next interval */
    uint32_t has_stalled;
    uint32_t crowded;                          /* TS_CROWDED_ */
    uint32_t is_sorted;                        /* by the host, in its copy */
    uint32_t hashed;                           /* pairs that are in the list's hash table */
    uint32_t renewed;                          /* faces that were searched for again since the list began */
    uint32_t queued[TS_MOST_EXTENSION_PHASES]; /* for each phase of the last extension */
} ts_contact_counters;

#define TS_UNLISTED_PUSH 0x80000000U /* in `pushes`: some work-item holds a push that is not in the list */

/* How the last such launch ended. It tells those that were queued behind it whether they are needed. */
enum { TS_NOT_BEGUN, TS_AWAITS_LIST, TS_LACKS_PAIRS, TS_IS_THROUGH };
/* When a list is found. The first two place the points, and the first also begins the interval. */
enum { TS_LIST_AT_START, TS_LIST_AFTER_INSPECTION, TS_LIST_NOW, TS_LIST_IF_AWAITED };
enum { TS_SPENT_MARGIN = 1, TS_SPENT_HORIZON = 2 };
/* What found no room. The interval is then redone with more. */
enum { TS_CROWDED_MEETINGS = 1, TS_CROWDED_TOUCHES = 2 };
enum {
    TS_CONTACT_TOUCHED = 1,   /* some pair pushed */
    TS_CONTACT_BUSY = 2,      /* the period should grow by only about a third */
    TS_CONTACT_TIGHT = 4,     /* it should get no longer */
    TS_CONTACT_HURRIED = 8,   /* it should be shorter */
    TS_CONTACT_STRAINED = 16, /* the step should get no longer */
    TS_CONTACT_FAILED = 32
};

typedef struct ts_contact_news {
    uint32_t trouble; /* TS_CONTACT_ */
    uint32_t tangled; /* points */
    uint32_t work[2];
} ts_contact_news;

/* The impulse that one owner has put on an earlier one: an entry of a hash table. Two owners may have several. */
typedef struct ts_meeting {
    uint32_t key; /* 1 + lane + lanes * (the later one's place in its world + most_owners * the earlier one), or 0 */
    uint32_t padding;
    uint32_t impulse[3][2];
    uint32_t moment[3][2]; /* of a collider's, with levers of 2^TS_LEVER_BITS words as the unit */
} ts_meeting;

enum { TS_LEVER_BITS = 27 };

typedef struct ts_contact_sizes {
    uint32_t points, faces, worlds;
    uint32_t most_owners; /* in one world */
    uint32_t lanes, meetings;
    uint32_t capacity;    /* of the list of pairs */
    uint32_t touches;     /* the capacity of each list of pushes or anchors */
    uint32_t horizon;     /* periods that the pairs were found for */
    uint32_t tiers;       /* of the BVH's runs, that are searched */
    uint32_t queue;       /* entries in each queue of an extension */
    float wide_margin;    /* of its spacing, for a point of a body that does not meet itself */
    float renewing_share; /* of its margin: in an extension, a point that has used more gets a new path */
} ts_contact_sizes;

TS_SHARED uint32_t ts_renewal_count(ts_contact_sizes counts) {
    return counts.faces / TS_BVH_FAN + counts.worlds;
}

TS_SHARED uint32_t ts_report_words(ts_contact_sizes counts) {
    return (uint32_t)((sizeof(ts_contact_counters) + counts.worlds * sizeof(ts_contact_news) +
                       counts.meetings * sizeof(ts_meeting)) /
                      sizeof(uint32_t));
}

TS_SHARED bool ts_extension_overflowed(TS_GLOBAL const ts_contact_counters *counters, ts_contact_sizes counts) {
    return counters->queued[ts_extension_phases(counts.tiers) - 1] > counts.queue || counters->pairs > counts.capacity;
}

/* The work after one period. Each phase must end on the whole device before the next begins. */
enum { TS_PHASE_WATCH, TS_PHASE_TOUCH, TS_PHASE_SHARE, TS_PHASE_APPLY, TS_PHASES };
/* Besides those after a period, a pass may look at the end of an interval, or only place the points at its start. */
enum { TS_PASS_STEP, TS_PASS_END, TS_PASS_PLACE };

typedef struct ts_pass {
    uint32_t kind, segment, period;
    uint32_t first_phase, last_phase;
} ts_pass;

#endif
