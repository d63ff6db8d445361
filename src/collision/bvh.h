/* A bounding-volume hierarchy (BVH) over moving triangles, on the device, with a root for each world.
 *
 * Leaves are sorted by the Morton code of their centres, and an inner node splits its range of leaves where their codes
 * first differ. OpenCL gives no way for work-groups to hand boxes up a BVH within one launch, and a launch for each of
 * its levels would cost more than the work. So a refit boxes the leaves, then runs of 16, of 256 and so on, and each
 * inner node joins the few runs that make up its range. */
#ifndef TS_COLLISION_BVH_H
#define TS_COLLISION_BVH_H

#include "device/device.h"
#include "kernels/collision/bvh.h"

typedef struct ts_bvh_def {
    const ts_face *faces;
    const uint32_t *starts; /* world_count + 1: each world's first face */
    uint32_t world_count;
    cl_mem points; /* xyz and a radius */
    cl_mem sweeps; /* how much further each point reaches, along each axis; or NULL */
    cl_mem wanted; /* a refit does nothing while its first word is 0; or NULL */
} ts_bvh_def;

typedef struct ts_bvh {
    ts_device *device;
    uint32_t count, world_count, tiers;
    cl_mem faces, starts, points, nodes, ranges;
    cl_kernel face_centres, world_keys, link_nodes, measure_gaps, fit_leaves, fit_tier, fit_inner;
} ts_bvh;

ts_status ts_bvh_create(ts_resources *resources, const ts_bvh_def *def, ts_bvh *bvh, ts_error *error);
/* Gives the BVH the shape that suits the points as they are. It has no boxes until the next refit. */
ts_status ts_bvh_build(const ts_bvh *bvh, ts_error *error);
/* In m^2. It grows as leaves that were built side by side move apart, which slows a search. */
ts_status ts_bvh_measure_spread(const ts_bvh *bvh, float *spread, ts_error *error);
/* Only queued. */
ts_status ts_bvh_refit(const ts_bvh *bvh, ts_error *error);

#endif
