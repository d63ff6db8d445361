/* `fused` in its GPU shape: one launch a step, one work-group a patch. No force ever reaches global memory. */
#define IS_RESIDENT false
#define HAS_HALOS true
#include "kernels/step/shares.h"

PATCH_KERNEL void fused_step(BUFFER_PARAMETERS, ts_launch launch, local uint4 *memory) {
    /* Every other launch runs backwards, and so starts on what the last one left in the cache. */
    const ts_patch patch = patches[launch.serial & 1 ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0)];
    const View view = VIEW(patch.world, patch.body);
    const Tile tile = tile_of(view.features, &patch, memory);
    Share share;
    load_share(view.features, &patch, springs, get_local_id(0), &share);
    const Span span = span_of(&view, results, patch.world, launch);
    if (span.count == 0)
        return;
    const uint side = side_before(view.world, span.first);
    const Material material = material_of(view.features, view.world, view.body, levels);
    const float start = step_of(view.world, span.first).start;
    load_tile(&view, &patch, halos, side, tile);
    clear_tally(view.features, tile);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (sum_springs(material, start, &patch, springs, &share, tile))
        halt(results, patch.world, launch, TS_HALT_OVERFLOW);
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Not before the springs, which need every register. */
    const Step step = step_of(view.world, span.first);
    for (uint place = get_local_id(0); place < patch.owned; place += GROUP) {
        Vertex vertex;
        load_owned(&view, side, patch.first_vertex + place, place, tile, &vertex);
        advance_owned(&view, &step, place, tile, &vertex);
        store_vertex(&view, side ^ 1, patch.first_vertex + place, &vertex);
    }
}
