/* The records of the joints, for host and kernels. solve.h explains the method. */
#ifndef TS_KERNELS_JOINTS_RECORDS_H
#define TS_KERNELS_JOINTS_RECORDS_H

#include "kernels/common/joint_state.h"

#define TS_NO_PART 0xffffffffU

/* Some items of a table. */
typedef struct ts_range {
    uint32_t first, count;
} ts_range;

/* Bodies that attachments join, or one by itself. It is the work of one work-group. */
typedef struct ts_island {
    uint32_t world;
    ts_range rigids, nodes, sites, ties, links, rigid_lanes, link_lanes;
    uint32_t fewest_rounds;
    uint32_t is_direct; /* its rigid bodies' own fits solve it exactly, unless one touches or a tied vertex is held */
    float tolerance;    /* m: a round that moves nothing further is the last */
} ts_island;

/* One for each body. It leads through the bodies of an island, from the first. */
typedef struct ts_chain {
    uint32_t island;  /* of a first body; TS_NO_PART if it has no joints */
    uint32_t next;    /* or TS_NO_PART */
    uint32_t follows; /* whether it is any but the first */
} ts_chain;

typedef struct ts_rigid {
    uint32_t body;
    ts_range vertices; /* in the state */
    uint32_t first_shape, first_touch, first_lane;
    ts_range entries;
    uint32_t shared_by; /* its sites that are solved, but for those of ties to soft bodies */
    uint32_t state;     /* its first word */
    uint32_t is_loaded; /* it may have pins, loads or drag */
    float mass, radius;
    float gyration[3][3], per_gyration[3][3]; /* its inertia over its mass, at time 0; and the inverse */
    ts_split origin[3];                       /* of its body */
} ts_rigid;

/* A vertex of a rigid body at time 0, and the paraboloid that its facets stand for. They come in the mesh's order, so
 * that sums over them round alike however patches order the state. */
typedef struct ts_rigid_vertex {
    uint32_t offset; /* in the state, from its body's first */
    float arm[3];    /* from the centre of mass */
    float bulge;     /* how far the paraboloid can reach beyond the vertex; 0 if it is a corner, or flat */
    float normal[3], tangent[3];
    float radius[2], reach[2]; /* along the tangent, and across it */
} ts_rigid_vertex;

/* A soft body's vertex that some site lies on. */
typedef struct ts_node {
    uint32_t body, vertex;
    ts_range entries; /* each is 4 times a site, plus its corner */
    float shared_by;  /* the sum of its weights in those that are solved */
    ts_split origin[3];
} ts_node;

enum { TS_SITE_FIXED, TS_SITE_SOFT, TS_SITE_RIGID };

/* A material point. */
typedef struct ts_site {
    uint32_t kind;
    uint32_t parts[4]; /* its nodes, then TS_NO_PART; or its rigid body */
    float weights[4];  /* of the nodes; or its arm at time 0; or where it is fixed */
    float height;      /* above a triangle */
    uint32_t partner;  /* of a rigid body's end of a tie to a soft one: the other site. Else TS_NO_PART */
    ts_range fan;      /* in a cavity: among the entries, the two other sites of each of its faces */
} ts_site;

/* It keeps two sites together: `site`, on the attachment's `from`, and the next. */
typedef struct ts_tie {
    uint32_t site, state;
} ts_tie;

enum { TS_LINK_TENSION, TS_LINK_PULL, TS_LINK_VOLUME };

/* One force on many sites: a tendon's tension, or a cavity's pressure. */
typedef struct ts_link {
    uint32_t kind;
    ts_range sites;
    uint32_t first_lane, state;
    float compliance;    /* m/N */
    float start, change; /* of the tension, or of what is taken in or added, over the interval */
    ts_split rest;       /* the length or the volume at time 0 */
} ts_link;

/* A sum over a rigid body or a link is taken in lanes, which are then added a bunch at a time. */
typedef struct ts_lane {
    uint32_t owner, number;
} ts_lane;

enum { TS_JOINT_LANES = 64, TS_LANE_BUNCH = 8 };

TS_SHARED uint32_t ts_lanes_for(uint32_t items) {
    return items < TS_JOINT_LANES ? (items + TS_LANE_BUNCH - 1) / TS_LANE_BUNCH * TS_LANE_BUNCH : TS_JOINT_LANES;
}

/* Bytes of working memory for each, which only the kernel reads. */
enum { TS_RIGID_WORK = 1152, TS_TOUCH_WORK = 112, TS_NODE_WORK = 152, TS_SITE_WORK = 200 };
enum { TS_LINK_WORK = 32, TS_LANE_WORK = 392 };

#endif
