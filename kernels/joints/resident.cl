/* `resident` in its GPU shape, with joints, on a device whose work-groups can wait for each other. Behind the patches'
 * work-groups comes one for each island. It prepares a step while the patches sum their springs, so they wait only for
 * its rounds. */
#define BY_MAIL
#include "kernels/step/resident.h"

#include "kernels/joints/solve.h"

PATCH_KERNEL void jointed_steps(BUFFER_PARAMETERS, ts_launch launch, local uint4 *memory, DAMPING_PARAMETERS,
                                global uint4 *halo_buffer, JOINT_PARAMETERS, global ts_node_mail *mail,
                                uint patch_count) {
    local Board board;
    if (answers_roll_call(results, launch, halo_buffer))
        return;
    if (get_group_id(0) < patch_count) {
        const ts_patch patch = patches[get_group_id(0)];
        const View view = VIEW(patch.world, patch.body);
        take_segments(&view, &patch, springs, halos, results, launch, memory, blocks, members, fits, halo_buffer, mail);
        return;
    }
    const uint number = get_group_id(0) - patch_count, world = islands[number].world;
    View view = WHOLE_VIEW;
    view.world += world;
    if (passes_halt_on(results, world, launch) || !has_own_precision(&view) || get_local_id(0) >= ITEMS)
        return;
    if (ITEM == 0)
        board.has_stalled = false;
    all_meet();
    ROLLED for (uint index = launch.segment; index < end_of_segments(&view, launch); index++) {
        const Span span = span_in(&view, index, launch);
        ROLLED for (uint taken = 0; taken < span.count; taken++) {
            Island island = ISLAND(number, span.first + taken, false, &board);
            island.mail = mail;
            island.tag = first_tag_of(launch, span) + taken;
            solve_island(&island);
#ifndef WORK_IN_LOCAL
            all_meet();
#endif
        }
        if (span.count && !damps_in_launch(&view, launch))
            break;
    }
    if (ITEM == 0 && board.has_stalled)
        halt(results, world, launch, TS_HALT_STALL);
}
