#include "solver/contact/tree.h"

#include "device/primitives.h"

enum { WIDEST_TOP_TIER = 4 * TS_TREE_FAN, MOST_FACES = 1 << 28 };

static uint32_t tier_above(uint32_t count) {
    return (count + TS_TREE_FAN - 1) / TS_TREE_FAN;
}

static ts_status make_kernels(ts_resources *resources, const ts_tree_def *def, ts_tree *tree, ts_error *error) {
    cl_mem wanted = def->wanted;
    cl_program program;
    TS_TRY(ts_program_get(tree->device, "tree.cl", "", &program, error));
    TS_TRY(ts_kernel_create(resources, program, "face_centres", &tree->face_centres, error));
    TS_TRY(ts_kernel_create(resources, program, "world_keys", &tree->world_keys, error));
    TS_TRY(ts_kernel_create(resources, program, "link_nodes", &tree->link_nodes, error));
    TS_TRY(ts_kernel_create(resources, program, "fit_leaves", &tree->fit_leaves, error));
    TS_TRY(ts_kernel_create(resources, program, "fit_tier", &tree->fit_tier, error));
    TS_TRY(ts_kernel_create(resources, program, "fit_inner", &tree->fit_inner, error));
    TS_TRY(TS_KERNEL_SET(tree->fit_leaves, 0, error, TS_ARG(wanted), TS_ARG(tree->nodes), TS_ARG(tree->count),
                         TS_ARG(tree->faces), TS_ARG(tree->points), TS_ARG(def->sweeps)));
    TS_TRY(TS_KERNEL_SET(tree->fit_tier, 0, error, TS_ARG(wanted), TS_ARG(tree->nodes)));
    return TS_KERNEL_SET(tree->fit_inner, 0, error, TS_ARG(wanted), TS_ARG(tree->nodes), TS_ARG(tree->count),
                         TS_ARG(tree->ranges), TS_ARG(tree->tiers));
}

ts_status ts_tree_create(ts_resources *resources, const ts_tree_def *def, ts_tree *tree, ts_error *error) {
    uint32_t count = def->starts[def->world_count];
    if (count > MOST_FACES)
        return TS_FAIL(error, TS_DEVICE_FAILED, "the surfaces have %u triangles, and a tree takes at most %d", count,
                       MOST_FACES);
    *tree =
        (ts_tree){.device = resources->device, .count = count, .world_count = def->world_count, .points = def->points};
    size_t boxes = 2 * (size_t)count;
    for (uint32_t width = count; width > WIDEST_TOP_TIER; tree->tiers++)
        boxes += width = tier_above(width);
    TS_TRY(ts_buffer_create(resources, count * sizeof(ts_face), def->faces, &tree->faces, error));
    TS_TRY(ts_buffer_create(resources, (def->world_count + 1) * sizeof(uint32_t), def->starts, &tree->starts, error));
    TS_TRY(ts_buffer_create(resources, boxes * sizeof(cl_float8), NULL, &tree->nodes, error));
    TS_TRY(ts_buffer_create(resources, count * sizeof(cl_uint2), NULL, &tree->ranges, error));
    return make_kernels(resources, def, tree, error);
}

ts_status ts_tree_build(const ts_tree *tree, ts_error *error) {
    ts_device *device = tree->device;
    TS_SCRATCH_RESOURCES(scratch, device);
    cl_mem centres, codes, order, keys, places;
    cl_mem *const lists[] = {&codes, &order, &keys, &places};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        TS_TRY(ts_buffer_create(&scratch, tree->count * sizeof(uint32_t), NULL, lists[i], error));
    TS_TRY(ts_buffer_create(&scratch, 3 * sizeof(float) * tree->count, NULL, &centres, error));
    TS_TRY(TS_KERNEL_SET(tree->face_centres, 0, error, TS_ARG(tree->faces), TS_ARG(tree->count), TS_ARG(tree->points),
                         TS_ARG(centres)));
    TS_TRY(ts_launch_items(device, tree->face_centres, tree->count, error));
    TS_TRY(ts_morton_sort(device, centres, tree->count, codes, order, error));
    TS_TRY(TS_KERNEL_SET(tree->world_keys, 0, error, TS_ARG(order), TS_ARG(tree->count), TS_ARG(tree->starts),
                         TS_ARG(tree->world_count), TS_ARG(keys), TS_ARG(places)));
    TS_TRY(ts_launch_items(device, tree->world_keys, tree->count, error));
    if (tree->world_count > 1)
        TS_TRY(ts_radix_sort(device, keys, places, tree->count, error));
    TS_TRY(TS_KERNEL_SET(tree->link_nodes, 0, error, TS_ARG(order), TS_ARG(tree->count), TS_ARG(tree->starts),
                         TS_ARG(tree->world_count), TS_ARG(codes), TS_ARG(places), TS_ARG(tree->nodes),
                         TS_ARG(tree->ranges)));
    return ts_launch_items(device, tree->link_nodes, tree->count, error);
}

ts_status ts_tree_refit(const ts_tree *tree, ts_error *error) {
    TS_TRY(ts_launch_items(tree->device, tree->fit_leaves, tree->count, error));
    for (uint32_t tier = 0, first = tree->count, width = tree->count; tier < tree->tiers; tier++) {
        TS_TRY(TS_KERNEL_SET(tree->fit_tier, 2, error, TS_ARG(first), TS_ARG(width)));
        first += width;
        width = tier_above(width);
        TS_TRY(ts_launch_items(tree->device, tree->fit_tier, width, error));
    }
    return ts_launch_items(tree->device, tree->fit_inner, tree->count, error);
}
