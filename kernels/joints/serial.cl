/* `resident` in its CPU shape, with joints. Each body is one patch. The work-group of an island's first body steps all
 * its bodies in turn and solves their joints, so it waits for no other. */
#define TAKES_WHOLE_BODIES
#include "kernels/joints/solve.h"
#include "kernels/step/serial.h"

#define EACH_BODY(body, first) for (uint body = (first); body != TS_NO_PART; body = chains[body].next)

kernel void island_steps(BUFFER_PARAMETERS, ts_launch launch, local uint4 *memory, DAMPING_PARAMETERS, JOINT_PARAMETERS,
                         global const ts_chain *chains) {
    local Board board;
    const uint world = patches[get_group_id(0)].world, first = patches[get_group_id(0)].body;
    const View lead = VIEW(world, first);
    if (passes_halt_on(results, world, launch) || chains[first].follows || !has_own_precision(&lead))
        return;
    for (uint index = launch.segment; index < end_of_segments(&lead, launch); index++) {
        const Span span = span_in(&lead, index, launch);
        for (uint step = span.first; step < span.first + span.count; step++) {
            EACH_BODY(body, first) {
                const View view = VIEW(world, body);
                const ts_patch patch = patches[view.body->first_patch];
                if (!view.body->is_rigid && !take_step(&view, &patch, springs, halos, step, memory)) {
                    halt(results, world, launch, TS_HALT_OVERFLOW);
                    return;
                }
            }
            if (chains[first].island == TS_NO_PART)
                continue;
            const Island island = ISLAND(chains[first].island, step, false, &board);
            solve_island(&island);
        }
        EACH_BODY(body, launch.segments ? first : TS_NO_PART) {
            const View view = VIEW(world, body);
            const ts_patch patch = patches[view.body->first_patch];
            damp_whole(&view, &patch, blocks, members, fits, index, memory);
        }
    }
}
