/* Damping between the segments of one launch. With TRADES_HALOS, halos.h comes first. */
#include "kernels/step/damping.h"

INLINE bool damps_in_launch(const View *view, ts_launch launch) {
    return view->features & TS_HAS_DAMPING && launch.segments && view->world->damped;
}

/* After it, each of the body's patches sees what the others wrote before it. */
INLINE bool wait_for_body(const View *view, global uint4 *halo_buffer, uint body, bool has_stalled) {
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#ifdef TRADES_HALOS
    has_stalled = has_stalled || (get_local_id(0) == 0 && !meet_patches(view, halo_buffer, body));
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#endif
    return has_stalled;
}

/* Works on the state in global memory. Returns whether this work-item has stalled by then. */
INLINE bool damp_in_launch(const View *view, const ts_patch *patch, DAMPING_PARAMETERS, uint index, bool goes_on,
                           local uint4 *memory, global uint4 *halo_buffer, bool has_stalled) {
    const Segment segment = segment_of(view, patch->body_vertex, blocks, members, fits, index);
    has_stalled = wait_for_body(view, halo_buffer, patch->body, has_stalled);
    if (segment.decay == 0)
        return has_stalled;
    fit_blocks(view, &segment, (local wide_scalar *)memory);
    if (HAS_HALOS && view->body->block_count > 1)
        has_stalled = wait_for_body(view, halo_buffer, patch->body, has_stalled);
    barrier(CLK_GLOBAL_MEM_FENCE);
    damp_blocks(view, &segment, (local wide_scalar *)memory);
    return goes_on ? wait_for_body(view, halo_buffer, patch->body, has_stalled) : has_stalled;
}
