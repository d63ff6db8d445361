#include "collision/bvh.h"

#include "device/primitives.h"
#include "state/store.h"

enum { WIDEST_TOP_TIER = 4 * TS_BVH_FAN, MOST_FACES = 1 << 27 };

static uint32_t tier_above(uint32_t count) {
    return (count + TS_BVH_FAN - 1) / TS_BVH_FAN;
}

static ts_status make_kernels(ts_resources *resources, const ts_bvh_def *def, ts_bvh *bvh, ts_error *error) {
    cl_mem wanted = def->wanted;
    cl_program program;
    TS_TRY(ts_program_get(bvh->device, "collision/bvh.cl", "", &program, error));
    TS_TRY(ts_kernel_create(resources, program, "face_centres", &bvh->face_centres, error));
    TS_TRY(ts_kernel_create(resources, program, "world_keys", &bvh->world_keys, error));
    TS_TRY(ts_kernel_create(resources, program, "link_nodes", &bvh->link_nodes, error));
    TS_TRY(ts_kernel_create(resources, program, "measure_gaps", &bvh->measure_gaps, error));
    TS_TRY(ts_kernel_create(resources, program, "fit_leaves", &bvh->fit_leaves, error));
    TS_TRY(ts_kernel_create(resources, program, "fit_tier", &bvh->fit_tier, error));
    TS_TRY(ts_kernel_create(resources, program, "fit_inner", &bvh->fit_inner, error));
    TS_TRY(TS_KERNEL_SET(bvh->fit_leaves, 0, error, TS_ARG(wanted), TS_ARG(bvh->nodes), TS_ARG(bvh->count),
                         TS_ARG(bvh->faces), TS_ARG(bvh->points), TS_ARG(def->sweeps)));
    TS_TRY(TS_KERNEL_SET(bvh->fit_tier, 0, error, TS_ARG(wanted), TS_ARG(bvh->nodes)));
    return TS_KERNEL_SET(bvh->fit_inner, 0, error, TS_ARG(wanted), TS_ARG(bvh->nodes), TS_ARG(bvh->count),
                         TS_ARG(bvh->ranges), TS_ARG(bvh->tiers));
}

ts_status ts_bvh_create(ts_resources *resources, const ts_bvh_def *def, ts_bvh *bvh, ts_error *error) {
    uint32_t count = def->starts[def->world_count];
    if (count > MOST_FACES)
        return TS_FAIL(error, TS_DEVICE_FAILED, "the surfaces have %u triangles, and a tree takes at most %d", count,
                       MOST_FACES);
    *bvh =
        (ts_bvh){.device = resources->device, .count = count, .world_count = def->world_count, .points = def->points};
    size_t boxes = 2 * (size_t)count;
    for (uint32_t width = count; width > WIDEST_TOP_TIER; bvh->tiers++)
        boxes += width = tier_above(width);
    TS_TRY(ts_buffer_create(resources, count * sizeof(ts_face), def->faces, &bvh->faces, error));
    TS_TRY(ts_buffer_create(resources, (def->world_count + 1) * sizeof(uint32_t), def->starts, &bvh->starts, error));
    TS_TRY(ts_buffer_create(resources, boxes * sizeof(cl_float8), NULL, &bvh->nodes, error));
    TS_TRY(ts_buffer_create(resources, count * sizeof(cl_uint2), NULL, &bvh->ranges, error));
    return make_kernels(resources, def, bvh, error);
}

ts_status ts_bvh_build(const ts_bvh *bvh, ts_error *error) {
    ts_device *device = bvh->device;
    TS_SCRATCH_RESOURCES(scratch, device);
    cl_mem centres, codes, order, keys, places;
    cl_mem *const lists[] = {&codes, &order, &keys, &places};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        TS_TRY(ts_buffer_create(&scratch, bvh->count * sizeof(uint32_t), NULL, lists[i], error));
    TS_TRY(ts_buffer_create(&scratch, 3 * sizeof(float) * bvh->count, NULL, &centres, error));
    TS_TRY(TS_KERNEL_SET(bvh->face_centres, 0, error, TS_ARG(bvh->faces), TS_ARG(bvh->count), TS_ARG(bvh->points),
                         TS_ARG(centres)));
    TS_TRY(ts_kernel_launch_items(device, bvh->face_centres, bvh->count, error));
    TS_TRY(ts_morton_sort(device, centres, bvh->count, codes, order, error));
    TS_TRY(TS_KERNEL_SET(bvh->world_keys, 0, error, TS_ARG(order), TS_ARG(bvh->count), TS_ARG(bvh->starts),
                         TS_ARG(bvh->world_count), TS_ARG(keys), TS_ARG(places)));
    TS_TRY(ts_kernel_launch_items(device, bvh->world_keys, bvh->count, error));
    if (bvh->world_count > 1)
        TS_TRY(ts_radix_sort(device, keys, places, bvh->count, error));
    TS_TRY(TS_KERNEL_SET(bvh->link_nodes, 0, error, TS_ARG(order), TS_ARG(bvh->count), TS_ARG(bvh->starts),
                         TS_ARG(bvh->world_count), TS_ARG(codes), TS_ARG(places), TS_ARG(bvh->nodes),
                         TS_ARG(bvh->ranges)));
    return ts_kernel_launch_items(device, bvh->link_nodes, bvh->count, error);
}

ts_status ts_bvh_measure_spread(const ts_bvh *bvh, float *spread, ts_error *error) {
    TS_SCRATCH_RESOURCES(scratch, bvh->device);
    cl_mem gaps;
    TS_TRY(ts_buffer_create(&scratch, bvh->count * sizeof(float), NULL, &gaps, error));
    TS_TRY(TS_KERNEL_SET(bvh->measure_gaps, 0, error, TS_ARG(bvh->nodes), TS_ARG(bvh->count), TS_ARG(bvh->faces),
                         TS_ARG(bvh->points), TS_ARG(gaps)));
    TS_TRY(ts_kernel_launch_items(bvh->device, bvh->measure_gaps, bvh->count, error));
    return ts_reduce(bvh->device, TS_REDUCE_SUM, TS_VALUE_FLOAT, gaps, bvh->count, 1, spread, error);
}

ts_status ts_bvh_refit(const ts_bvh *bvh, ts_error *error) {
    TS_TRY(ts_kernel_launch_items(bvh->device, bvh->fit_leaves, bvh->count, error));
    for (uint32_t tier = 0, first = bvh->count, width = bvh->count; tier < bvh->tiers; tier++) {
        TS_TRY(TS_KERNEL_SET(bvh->fit_tier, 2, error, TS_ARG(first), TS_ARG(width)));
        first += width;
        width = tier_above(width);
        TS_TRY(ts_kernel_launch_items(bvh->device, bvh->fit_tier, width, error));
    }
    return ts_kernel_launch_items(bvh->device, bvh->fit_inner, bvh->count, error);
}
