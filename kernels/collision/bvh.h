/* The nodes of a bounding-volume hierarchy (BVH), and where its points come from. collision/bvh.h explains the BVH. */
#ifndef TS_KERNELS_COLLISION_BVH_H
#define TS_KERNELS_COLLISION_BVH_H

#include "kernels/common/records.h"

#define TS_BVH_END 0xffffffffU
#define TS_BVH_LEAF 0x80000000U /* as a first child: the other bits are a triangle */

enum { TS_BVH_FAN_BITS = 4, TS_BVH_FAN = 1 << TS_BVH_FAN_BITS };

typedef struct ts_face {
    uint32_t corners[3]; /* points */
    uint32_t owner;      /* a body, or a collider */
} ts_face;

/* Points are floats. To keep their precision, they are measured from an origin that follows their world's centre of
 * mass. */
typedef struct ts_body_frame {
    uint32_t origin[3][2]; /* in the body's integer positions: the low word, then the high */
    float finest_length;
    uint32_t side;
} ts_body_frame;

/* Of `count` leaves, a world has those from `first` up to `end`. Inner nodes come first, then the leaves. */
TS_SHARED uint32_t ts_bvh_root(uint32_t count, uint32_t first, uint32_t end) {
    return end == first ? TS_BVH_END : end == first + 1 ? count + first : first;
}

/* After the inner nodes come the leaves as tier 0, then the boxes of their runs, of runs of those, and so on. */
TS_SHARED uint32_t ts_bvh_tier_start(uint32_t count, uint32_t tier) {
    uint32_t start = count;
    for (; tier > 0; tier--, count = (count + TS_BVH_FAN - 1) / TS_BVH_FAN)
        start += count;
    return start;
}

#ifdef __OPENCL_VERSION__

/* In a node, lower.w is its first child and upper.w the node after its subtree, so a walk needs no stack. */
typedef struct {
    float4 lower, upper;
} Box;

TS_SHARED float3 point_in_frame(global const ts_body_frame *frame, ulong3 position) {
    ulong3 origin =
        (ulong3)(upsample(frame->origin[0][1], frame->origin[0][0]), upsample(frame->origin[1][1], frame->origin[1][0]),
                 upsample(frame->origin[2][1], frame->origin[2][0]));
    return convert_float3(as_long3(position - origin)) * frame->finest_length;
}

TS_SHARED Box box_around(Box a, Box b) {
    return (Box){(float4)(fmin(a.lower.xyz, b.lower.xyz), a.lower.w),
                 (float4)(fmax(a.upper.xyz, b.upper.xyz), a.upper.w)};
}

/* An empty box with the links of a node. */
TS_SHARED Box emptied(Box node) {
    return (Box){(float4)((float3)INFINITY, node.lower.w), (float4)((float3)-INFINITY, node.upper.w)};
}

/* A point's w is a radius. If there are `sweeps`, it also reaches that far each way along the axes. */
TS_SHARED Box fitted_leaf(Box leaf, uint3 corners, global const float4 *points, global const float4 *sweeps) {
    Box box = emptied(leaf);
    for (uint i = 0; i < 3; i++, corners = corners.yzx) {
        const float4 point = points[corners.x], reach = point.w + (sweeps ? sweeps[corners.x] : (float4)0);
        box = box_around(box, (Box){point - reach, point + reach});
    }
    return box;
}

/* Four boxes at a time, so that their loads overlap. */
TS_SHARED Box joined_run(Box box, global const Box *boxes, uint from, uint to) {
    for (; from < to; from += 4)
        box = box_around(box_around(box, box_around(boxes[from], boxes[min(from + 1, to - 1)])),
                         box_around(boxes[min(from + 2, to - 1)], boxes[min(from + 3, to - 1)]));
    return box;
}

/* One step of a stackless traversal: sets `node` to the next one to visit. Gives the triangle if `box` is a leaf that
 * the query overlaps, and else TS_BVH_END. */
TS_SHARED uint pass_node(Box box, bool is_met, uint *node) {
    const uint first = as_uint(box.lower.w);
    *node = is_met && first < TS_BVH_LEAF ? first : as_uint(box.upper.w);
    return is_met && first >= TS_BVH_LEAF ? first - TS_BVH_LEAF : TS_BVH_END;
}

#endif
#endif
