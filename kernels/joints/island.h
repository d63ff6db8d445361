/* An island as its work-group sees it, how the work-items share it, and sums over its lanes. */
#include "kernels/joints/work.h"
#include "kernels/step/integrate.h"

/* Work-items that write a field between the same barriers all write the same, so they need no atomics. */
typedef struct {
    uint moving_round; /* 1 + the last in which something moved by more than the tolerance */
    uint needs_rounds; /* though the island is direct */
    uint has_stalled;  /* a node's message has failed to come */
} Board;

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
    global const ts_lane *lanes;
    global const uint *entries;
    global float *state;
    global TouchWork *touch_work;
    Work work;
    local Board *board;
    global ts_node_mail *mail; /* these two only where the nodes are in other work-groups' registers */
    uint tag;
} Island;

#define JOINT_PARAMETERS                                                                                               \
    global const ts_island *restrict islands, global const ts_rigid *restrict rigids,                                  \
        global const ts_rigid_vertex *restrict shapes, global const ts_node *restrict nodes,                           \
        global const ts_site *restrict sites, global const ts_tie *restrict ties,                                      \
        global const ts_link *restrict links, global const ts_lane *restrict lanes,                                    \
        global const uint *restrict entries, global float *joint_state, global TouchWork *touch_work,                  \
        global RigidWork *rigid_work, global NodeWork *node_chunks, global SiteWork *site_chunks,                      \
        global LaneWork *lane_chunks, global LinkWork *link_work

#ifdef WORK_IN_LOCAL
/* One island's records lie in `memory`, table after table. Each pointer is to where its whole table would begin.
 * Steps take two tables of rigid bodies in turn, so that one can begin while the one before is placing their vertices.
 */
INLINE Work work_in(local uint4 *memory, ts_island own, uint step) {
    local RigidWork *rigids = (local RigidWork *)memory + (step & 1) * own.rigids.count;
    local LinkWork *links = (local LinkWork *)((local RigidWork *)memory + 2 * own.rigids.count);
    local NodeWork *nodes = (local NodeWork *)(links + own.links.count);
    local SiteWork *sites = (local SiteWork *)(nodes + own.nodes.count);
    local LaneWork *lanes = (local LaneWork *)(sites + own.sites.count);
    return (Work){rigids - own.rigids.first, nodes - own.nodes.first, sites - own.sites.first,
                  lanes - own.rigid_lanes.first, links - own.links.first};
}
#define WORK_OF(number, step) work_in(memory, islands[number], step)
#else
#define WORK_OF(number, step) ((Work){rigid_work, node_chunks, site_chunks, lane_chunks, link_work})
#endif

/* Island `number` after step `step` of its world, in a kernel with BUFFER_PARAMETERS and JOINT_PARAMETERS. */
#define ISLAND(number, step, is_retake, board)                                                                         \
    ((Island){WHOLE_VIEW, islands[number], step_of(worlds + islands[number].world, step),                              \
              side_before(worlds + islands[number].world, (step) + 1), is_retake, rigids, shapes, nodes, sites, ties,  \
              links, lanes, entries, joint_state, touch_work, WORK_OF(number, step), board})

INLINE WORK NodeWork *node_work(const Island *island, uint index) {
    return IN_CHUNKS(NodeWork, island->work.nodes, index);
}

INLINE WORK SiteWork *site_work(const Island *island, uint index) {
    return IN_CHUNKS(SiteWork, island->work.sites, index);
}

INLINE WORK LaneWork *lane_work(const Island *island, uint index) {
    return IN_CHUNKS(LaneWork, island->work.lanes, index);
}

#ifndef GROUP
#define GROUP get_local_size(0)
#endif

/* On a CPU one work-item does it all, and a barrier would only slow the compiler. */
#ifdef ALONE
#define ITEM 0U
#define ITEMS 1U
#define all_meet() (void)0
#else
#define ITEM (uint) get_local_id(0)
#define ITEMS (uint) GROUP
#define all_meet() barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#endif

/* One work-item takes all of a range, or its share. Shares begin with the first work-item, with the last or at
 * a quarter between, so that the jobs between the same barriers go to different warps, and run at once. */
#define EACH_OF(index, range) FROM_ON(index, range, 0, 1)
#define FRONT_SHARE(index, range) FROM_ON(index, range, ITEM, ITEMS)
#define BACK_SHARE(index, range) FROM_ON(index, range, ITEMS - 1 - ITEM, ITEMS)
#define QUARTER_SHARE(quarter, index, range) FROM_ON(index, range, (ITEM + ITEMS - (quarter)*ITEMS / 4) % ITEMS, ITEMS)
#define FROM_ON(index, range, offset, stride)                                                                          \
    ROLLED for (uint index = (range).first + (offset); index < (range).first + (range).count; index += (stride))

/* Item i of a sum goes to lane i modulo their number, and the lanes are added in a fixed order. So it rounds alike in a
 * work-group of any size. */
#define IN_LANE(index, lane, range) FROM_ON(index, range, (lane).number, TS_JOINT_LANES)

/* Over the lanes from `first` on that `count` items go to. */
INLINE scalar sum_lanes_of(const Island *island, uint first, uint count, uint column) {
    scalar sum = 0;
#ifdef WORK_IN_LOCAL
    _Pragma("unroll 4")
#else
    ROLLED
#endif
        for (uint lane = first; lane < first + ts_lanes_for(count); lane += TS_LANE_BUNCH) {
#if CHUNK == 1
        WORK const LaneWork *lanes = lane_work(island, lane);
        scalar each[TS_LANE_BUNCH];
        UNROLLED for (uint i = 0; i < TS_LANE_BUNCH; i++) each[i] = lanes[i].sums[column].of[0];
        const wide8 bunch = vload8(0, each);
#else
        const wide8 bunch = *(WORK const wide8 *)&lane_work(island, lane)->sums[column];
#endif
        const wide4 four = bunch.lo + bunch.hi;
        sum += (four.x + four.y) + (four.z + four.w);
    }
    return sum;
}

/* `change` is that of a velocity, in this round. */
INLINE void note_change(const Island *island, uint round, wide3 change) {
    const wide3 moved = change * island->step.length;
    if (!(dotted(moved, moved) <= (scalar)island->own.tolerance * island->own.tolerance))
        island->board->moving_round = round + 1;
}

INLINE View view_of_body(const Island *island, uint body) {
    return view_at(island->view, island->own.world, body);
}

INLINE wide3 wide_metres_of(const View *view, ulong3 position) {
    return to_wide3(as_long3(position)) * (scalar)finest_length(view);
}

/* A vertex that has taken the step, put back to where that began. */
INLINE void load_taken_back(const Island *island, const View *view, uint index, Vertex *vertex) {
    load_vertex(view, island->side, index, vertex);
    vertex->position -= stride_of(view, island->step.length, vertex->velocity);
}
