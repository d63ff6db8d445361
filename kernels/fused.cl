/* `fused` in its GPU shape: one launch a step, one work-group a patch. No force ever reaches global memory. */
#include "patch.h"

kernel void fused_step(BUFFER_PARAMETERS, ts_launch launch, TILE_PARAMETERS) {
    ts_patch patch = patches[get_group_id(0)];
    const View view = VIEW(patch.world, patch.body);
    const Tile tile = TILE;
    const Span span = span_of(worlds, results, patch.world, launch);
    if (span.count == 0)
        return;
    const uint side = side_before(view.world, span.first);
    load_tile(&view, &patch, halos, side, tile);
    barrier(CLK_LOCAL_MEM_FENCE);

    const Material material = material_of(view.features, view.world, view.body);
    if (sum_springs(&material, &patch, springs, tile))
        halt(results, patch.world, launch, TS_HALT_OVERFLOW);
    barrier(CLK_LOCAL_MEM_FENCE);

    const Step step = step_of(view.world, span.first);
    for (uint place = get_local_id(0); place < patch.owned; place += get_local_size(0)) {
        uint index = patch.first_vertex + place;
        Vertex vertex;
        float4 velocity = view.features & TS_HAS_VISCOSITY
                              ? tile.velocities[place]
                              : as_float4(*in_plane(&view, TS_PLANE_VELOCITY + side, index));
        complete_vertex(&view, index, tile.words[place], velocity, &vertex);
        advance_vertex(&view, &step, index, vload3(place, tile.sums), &vertex);
        store_vertex(&view, side ^ 1, index, &vertex);
    }
}
