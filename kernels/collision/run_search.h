/* A work-group's search for the faces that overlap one run of leaves.
 *
 * A walk through the binary tree is a hundred loads that wait for each other. The BVH's tiers of runs are a tree too,
 * with 16 children to a node and only a few levels. A group tests the children of several nodes at once, from a common
 * stack. */

enum {
    TIER_SHIFT = 28, /* of a stack's entry, above the index in that tier */
    NODES_AT_ONCE = FINDERS / TS_BVH_FAN,
    STACK_SIZE = 7 * FINDERS, /* for each tier, since a round takes the latest entries and adds at most FINDERS */
    ENOUGH_MEETINGS = 2 * FINDERS
};

/* One of the run's leaves. It meets those from `first` up to `end`, whose faces are at least `least_face`. */
typedef struct {
    Box box;
    uint face, skipped, first, end, least_face;
} Seeker;

typedef struct {
    Seeker leaves[TS_BVH_FAN], whole;
    uint stack[STACK_SIZE], stacked;
    uint next_top; /* the first node of the top tier that is yet to be tested */
    uint meetings[ENOUGH_MEETINGS + TS_BVH_FAN * FINDERS],
        met; /* a face, times the fan, plus the leaf that it overlaps */
} Search;

INLINE Seeker seeker_at(const Surfaces *all, FACE_PARAMETERS, global const uint *starts, uint leaf) {
    Walk walk;
    if (!begin_walk(all, nodes, faces, leaf, &walk) || !is_searched(all, walk.world))
        return (Seeker){{(float4)INFINITY, (float4)-INFINITY}, 0, TS_NO_INDEX, TS_NO_INDEX, 0, 0};
    return (Seeker){walk.box,
                    walk.index,
                    walk.skipped,
                    walk.meets_twice ? starts[walk.world] : leaf + 1,
                    starts[walk.world + 1],
                    walk.meets_twice ? walk.index + 1 : 0};
}

INLINE void begin_search(const Surfaces *all, FACE_PARAMETERS, global const uint *starts, uint tiers, bool is_needed,
                         local Search *search) {
    const uint item = get_local_id(0);
    if (item < TS_BVH_FAN)
        search->leaves[item] =
            seeker_at(all, FACE_ARGUMENTS, starts, is_needed ? (uint)get_group_id(0) * TS_BVH_FAN + item : TS_NO_INDEX);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
        Seeker whole = search->leaves[0];
        UNROLLED for (uint i = 1; i < TS_BVH_FAN; i++) {
            const Seeker own = search->leaves[i];
            whole.box = (Box){min(whole.box.lower, (float4)(own.box.lower.xyz, 0)),
                              max(whole.box.upper, (float4)(own.box.upper.xyz, 0))};
            whole.skipped = own.skipped == whole.skipped ? own.skipped : TS_NO_INDEX - 1;
            whole.first = min(whole.first, own.first);
            whole.end = max(whole.end, own.end);
        }
        search->whole = whole;
        search->stacked = 0;
        search->next_top = whole.first >> TS_BVH_FAN_BITS * tiers;
    }
}

/* Stacks a node that the run overlaps, or for a leaf queues its meetings. */
INLINE void test_node(const Surfaces *all, FACE_PARAMETERS, uint tier, uint index, local Search *search) {
    const uint shift = TS_BVH_FAN_BITS * tier;
    if (index < search->whole.first >> shift || index > (search->whole.end - 1) >> shift)
        return;
    const uint node = ts_bvh_tier_start(all->counts.faces, tier) + index, owner = sole_owners[node];
    const Box box = nodes[node];
    if (!boxes_meet(box, search->whole.box) || owner == search->whole.skipped)
        return;
    if (tier > 0) {
        search->stack[atomic_inc(&search->stacked)] = tier << TIER_SHIFT | index;
        return;
    }
    const uint face = as_uint(box.lower.w) - TS_BVH_LEAF;
    uint met = 0;
    UNROLLED for (uint i = 0; i < TS_BVH_FAN; i++) {
        local const Seeker *own = &search->leaves[i];
        met |= (uint)(boxes_meet(box, own->box) & (owner != own->skipped) & (index >= own->first) & (index < own->end) &
                      (face >= own->least_face))
               << i;
    }
    uint place = met ? atomic_add(&search->met, popcount(met)) : 0;
    EACH_BIT(leaf, met) search->meetings[place++] = face * TS_BVH_FAN + leaf;
}

/* Fills the queue of meetings anew. Returns how many it has: 0 when the search is over. */
INLINE uint search_on(const Surfaces *all, FACE_PARAMETERS, uint tiers, local Search *search) {
    const uint item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0)
        search->met = 0;
    for (;;) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint stacked = search->stacked, top = search->next_top, met = search->met, end = search->whole.end;
        const uint taken = min(stacked, (uint)NODES_AT_ONCE), slot = item / TS_BVH_FAN;
        const uint entry = slot < taken ? search->stack[stacked - 1 - slot] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (met >= ENOUGH_MEETINGS || (stacked == 0 && (end == 0 || top > (end - 1) >> TS_BVH_FAN_BITS * tiers)))
            return met;
        if (item == 0) {
            search->stacked = stacked - taken;
            search->next_top = stacked ? top : top + FINDERS;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (stacked == 0 || slot < taken)
            test_node(all, FACE_ARGUMENTS, stacked ? (entry >> TIER_SHIFT) - 1 : tiers,
                      stacked ? (entry & ((1 << TIER_SHIFT) - 1)) * TS_BVH_FAN + item % TS_BVH_FAN : top + item,
                      search);
    }
}
