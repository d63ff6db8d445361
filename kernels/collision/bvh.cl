/* Builds and refits a linear BVH (LBVH): a binary radix tree over the sorted Morton codes of the faces. A refit does
 * nothing while the word at `wanted`, if there is one, is 0.
 * Karras (2012), "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees". */
#include "kernels/collision/bvh.h"

#define SKIP_UNLESS(condition)                                                                                         \
    if (!(condition) || (wanted && !*wanted))                                                                          \
    return

kernel void face_centres(global const ts_face *faces, uint count, global const float4 *points, global float *centres) {
    uint index = get_global_id(0);
    if (index >= count)
        return;
    global const uint *corners = faces[index].corners;
    vstore3((points[corners[0]].xyz + points[corners[1]].xyz + points[corners[2]].xyz) / 3, index, centres);
}

TS_SHARED uint world_of(global const uint *starts, uint world_count, uint index) {
    uint low = 0, high = world_count;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (starts[middle] <= index)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The faces of all worlds were sorted together. A stable sort by these keys groups them by world, and `places` then
 * says where each leaf stood in Morton order. */
kernel void world_keys(global const uint *order, uint count, global const uint *starts, uint world_count,
                       global uint *keys, global uint *places) {
    uint index = get_global_id(0);
    if (index >= count)
        return;
    keys[index] = world_of(starts, world_count, order[index]);
    places[index] = index;
}

typedef struct {
    global const uint *codes, *places;
    int first, end; /* one world's leaves */
} Leaves;

/* The length of the common prefix of two leaves' codes. Their indices break ties between equal codes. */
TS_SHARED int shared_bits(const Leaves *leaves, int a, int b) {
    if (b < leaves->first || b >= leaves->end)
        return -1;
    return (int)clz(upsample(leaves->codes[leaves->places[a]] ^ leaves->codes[leaves->places[b]], (uint)(a ^ b)));
}

/* How far from `leaf`, going by `direction`, the leaves share more than `bits` with it. */
TS_SHARED int reach_of(const Leaves *leaves, int leaf, int direction, int bits) {
    int stride = 1, reach = 0;
    while (shared_bits(leaves, leaf, leaf + stride * direction) > bits)
        stride *= 2;
    for (stride /= 2; stride > 0; stride /= 2)
        if (shared_bits(leaves, leaf, leaf + (reach + stride) * direction) > bits)
            reach += stride;
    return reach;
}

/* The largest node that starts just after leaf `last`. */
TS_SHARED uint node_after(const Leaves *leaves, uint count, int last) {
    if (last + 1 >= leaves->end)
        return TS_BVH_END;
    bool is_inner = shared_bits(leaves, last + 1, last + 2) > shared_bits(leaves, last + 1, last);
    return last + 1 + (is_inner ? 0 : count);
}

/* Inner node n has leaf n at one end of its range, so each finds its range and its children by itself. */
kernel void link_nodes(global const uint *order, uint count, global const uint *starts, uint world_count,
                       global const uint *codes, global const uint *places, global uint8 *nodes, global uint2 *ranges) {
    int index = get_global_id(0);
    if (index >= (int)count)
        return;
    uint world = world_of(starts, world_count, index);
    const Leaves leaves = {codes, places, starts[world], starts[world + 1]};
    nodes[count + index] =
        (uint8)(0, 0, 0, TS_BVH_LEAF | order[places[index]], 0, 0, 0, node_after(&leaves, count, index));
    ranges[index] = (uint2)(index, index + 1);
    if (index + 1 == leaves.end)
        return;
    int direction = shared_bits(&leaves, index, index + 1) > shared_bits(&leaves, index, index - 1) ? 1 : -1;
    int other = index + direction * reach_of(&leaves, index, direction, shared_bits(&leaves, index, index - direction));
    int first = min(index, other), last = max(index, other);
    int split = first + reach_of(&leaves, first, 1, shared_bits(&leaves, first, last));
    nodes[index] = (uint8)(0, 0, 0, split + (split == first ? count : 0), 0, 0, 0, node_after(&leaves, count, last));
    ranges[index] = (uint2)(first, last + 1);
}

kernel void fit_leaves(global const uint *wanted, global Box *nodes, uint count, global const ts_face *faces,
                       global const float4 *points, global const float4 *sweeps) {
    uint index = get_global_id(0);
    SKIP_UNLESS(index < count);
    const Box leaf = nodes[count + index];
    nodes[count + index] =
        fitted_leaf(leaf, vload3(0, faces[as_uint(leaf.lower.w) - TS_BVH_LEAF].corners), points, sweeps);
}

/* The square of the way from each leaf to the next. Their sum is about the area that the runs of leaves cover. */
kernel void measure_gaps(global const Box *nodes, uint count, global const ts_face *faces, global const float4 *points,
                         global float *gaps) {
    const uint index = get_global_id(0);
    if (index >= count)
        return;
    const uint own = as_uint(nodes[count + index].lower.w),
               next = as_uint(nodes[count + min(index + 1, count - 1)].lower.w);
    const float3 gap =
        points[faces[next - TS_BVH_LEAF].corners[0]].xyz - points[faces[own - TS_BVH_LEAF].corners[0]].xyz;
    gaps[index] = dot(gap, gap);
}

/* Fits the next tier of runs from the one that has `count` boxes from `first` on. */
kernel void fit_tier(global const uint *wanted, global Box *nodes, uint first, uint count) {
    uint index = get_global_id(0), from = index * TS_BVH_FAN;
    SKIP_UNLESS(from < count);
    nodes[first + count + index] =
        joined_run(nodes[first + from], nodes + first, from + 1, min(from + TS_BVH_FAN, count));
}

kernel void fit_inner(global const uint *wanted, global Box *nodes, uint count, global const uint2 *ranges,
                      uint tiers) {
    uint index = get_global_id(0);
    SKIP_UNLESS(index < count);
    Box box = emptied(nodes[index]);
    uint from = ranges[index].x, to = ranges[index].y;
    for (uint first = count, tier = 0; from < to; tier++) {
        const uint whole_from = (from + TS_BVH_FAN - 1) / TS_BVH_FAN, whole_to = tier == tiers ? 0 : to / TS_BVH_FAN;
        const bool goes_up = whole_from < whole_to;
        box = joined_run(box, nodes + first, from, goes_up ? whole_from * TS_BVH_FAN : to);
        box = joined_run(box, nodes + first, goes_up ? whole_to * TS_BVH_FAN : to, to);
        from = whole_from;
        to = whole_to;
        first += count;
        count = (count + TS_BVH_FAN - 1) / TS_BVH_FAN;
    }
    nodes[index] = box;
}
