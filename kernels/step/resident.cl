/* `resident` in its GPU shape, one work-group a patch. */
#include "kernels/step/resident.h"

PATCH_KERNEL void resident_steps(BUFFER_PARAMETERS, ts_launch launch, local uint4 *memory, DAMPING_PARAMETERS,
                                 global uint4 *halo_buffer) {
    const ts_patch patch = patches[get_group_id(0)];
    const View view = VIEW(patch.world, patch.body);
    if (!answers_roll_call(results, launch, halo_buffer))
        take_segments(&view, &patch, springs, halos, results, launch, memory, blocks, members, fits, halo_buffer, 0);
}
