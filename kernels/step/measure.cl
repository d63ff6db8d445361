/* The phase that ends an interval: one launch leaves all that the host learns of it in the results. */
#include "kernels/step/blocks.h"
#include "kernels/step/energies.h"
#include "kernels/step/pool.h"

#define FARTHEST 0x1p61f /* of a coordinate */

enum { READING_ROW = TS_READING_LANES + 1 };

/* Moves what a vertex's pins, loads and colliders gave it to their reaction sums, as if halfway through the interval.
 */
INLINE void collect(const View *view, uint index, const Vertex *vertex, local ulong *pool) {
    const float3 at =
        times_plus3(vertex->velocity, -0.5f * view->world->step * (float)view->world->steps, metres_of(view, vertex));
    UNROLLED for (uint slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (!(vertex->live >> slot & 1))
            continue;
        pool_touch(view, index, at, &vertex->touches[slot], pool);
    }
    if (!vertex->attachment)
        return;
    global ts_attachment *attachment = attachment_of(view, vertex);
    for (uint axis = 0; axis < 3; axis++) {
        const int pose = max(attachment->pose[axis], TS_SOFT_POSE - attachment->pose[axis]);
        if (pose >= 0)
            add_to_reaction(view, pose, at, (uint4)(0, 1, 2, 3) == axis ? (float4)attachment->impulse[axis] : 0);
        attachment->impulse[axis] = 0;
    }
    add_to_reaction(view, view->body->load_reaction, at, (float4)(0, 0, 0, attachment->work));
    attachment->work = 0;
}

INLINE void add_three(wide *sums, wide_vec added, wide factor) {
    sums[0] = fma(added.x, factor, sums[0]);
    sums[1] = fma(added.y, factor, sums[1]);
    sums[2] = fma(added.z, factor, sums[2]);
}

INLINE void add_members(const View *view, const Members *of, wide *sums) {
    const wide used = to_wide(of->is_used & 1), mass = used / to_wide(as_real(of->velocity[3]));
    const wide_vec position = offset_of(view, of, 0), velocity = widen(vec_in(of->velocity));
    const wide_vec midstep = wide_times_plus(velocity, -0.5f * view->world->step, position);
    bits rows[4];
    sums[TS_SUM_MASS] += mass;
    add_three(sums + TS_SUM_MOMENT, position, mass);
    add_three(sums + TS_SUM_MOMENTUM, velocity, mass);
    add_three(sums + TS_SUM_ANGULAR, wide_cross(position, velocity), mass);
    sums[TS_SUM_KINETIC] += wide_inner(velocity, velocity) * mass * (wide_scalar)0.5f;
    sums[TS_SUM_POTENTIAL] -= wide_inner(widen(spread(vload3(0, view->world->gravity))), midstep) * mass;
    if (has_array(view, TS_ARRAY_EXTERNAL_FORCE)) {
        gather_rows(in_array(view, TS_ARRAY_EXTERNAL_FORCE, 0, 0), of->vertex, rows);
        sums[TS_SUM_POTENTIAL] -= wide_inner(widen(vec_in(rows)), midstep) * used;
    }
    if (has_array(view, TS_ARRAY_WORK)) {
        gather_rows(in_array(view, TS_ARRAY_WORK, 0, 0), of->vertex, rows);
        sums[TS_SUM_WORK] += to_wide(as_real(rows[0])) * used;
    }
    const vec near = narrow(position);
    sums[TS_SUM_TOO_FAR] +=
        to_wide(mask_of(max(fabs(near.x), max(fabs(near.y), fabs(near.z))) > FARTHEST * finest_length(view)) & 1);
}

INLINE void measure_blocks(const View *view, uint body_vertex, BLOCK_PARAMETERS, global float2 *readings,
                           local wide_scalar *memory) {
    const uint side = side_before(view->world, view->world->steps);
    EACH_BLOCK(view, number) {
        const ts_block block = blocks[view->body->blocks + number];
        EACH_LANE(lane, TS_READING_LANES) {
            wide sums[TS_BLOCK_SUMS] = {0};
            ROLLED for (uint first = lane; first < block.member_count; first += TS_READING_LANES) {
                Members of;
                load_members(view, &block, members, body_vertex, side, first, &of);
                add_members(view, &of, sums);
            }
            UNROLLED for (uint i = 0; i < TS_BLOCK_SUMS; i++) store_lanes(sums[i], memory + i * READING_ROW + lane);
        }
        group_barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ITEM(i, TS_BLOCK_SUMS) {
            const wide_scalar sum = sum_lanes(memory + i * READING_ROW, TS_READING_LANES, block.member_count);
            readings[(view->body->first_block + number) * TS_BLOCK_SUMS + i] =
                (float2)((float)sum, (float)(sum - (float)sum));
        }
        group_barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* `memory` holds the tile on a CPU, and then TS_PATCH_SUMS integers for each lane of each work-item, and one more. */
INLINE void measure_patch(const View *view, const ts_patch *patch, global const uint *restrict springs,
                          global const uint *restrict halos, global long *readings, local uint4 *memory) {
    const uint lanes = get_local_size(0) * LANE_COUNT;
    far sums[TS_PATCH_SUMS] = {0};
#ifdef LANES
    const Material material = material_of(view->features & ~TS_HAS_WIDE_CORNERS, view->world, view->body, view->levels);
    const uint side = side_before(view->world, view->world->steps);
    load_array(view, patch, halos, TS_ARRAY_WORD, side, memory);
    load_array(view, patch, halos, TS_ARRAY_VELOCITY, side, memory + patch->owned + patch->halo_count);
#else
    const Material material = material_of(view->features, view->world, view->body, view->levels);
#endif
#define MEASURE_TABLE(table, name, corners, sum, is_balanced, columns)                                                 \
    measure_table(view, &material, table, patch, springs, halos, memory, sums);
    TS_FUSED_TERMS(MEASURE_TABLE)
    TS_ELASTIC_TERMS(MEASURE_TABLE)
    measure_stars(view, &material, patch, springs, halos, memory, sums);
    local long *partial = (local long *)memory;
    group_barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint i = 0; i < TS_PATCH_SUMS; i++)
        store_lanes(sums[i], partial + i * (lanes + 1) + get_local_id(0) * LANE_COUNT);
    group_barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(i, TS_PATCH_SUMS) {
        long sum = 0;
        _Pragma("unroll 8") for (uint lane = 0; lane < lanes; lane++) sum += partial[i * (lanes + 1) + lane];
        readings[get_group_id(0) * TS_PATCH_SUMS + i] = sum;
    }
    group_barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void measure(BUFFER_PARAMETERS, BLOCK_PARAMETERS, local uint4 *memory) {
    const ts_patch patch = patches[get_group_id(0)];
    const View view = VIEW(patch.world, patch.body);
    if (!view.world->measured)
        return;
    open_pool(&view, (local ulong *)memory);
    EACH_ITEM(place, patch.owned) {
        const uint index = patch.first_vertex + place;
        if (in_array(&view, TS_ARRAY_ENDS, 0, index)->w == 0)
            continue;
        Vertex vertex;
        load_vertex(&view, side_before(view.world, view.world->steps), index, &vertex);
        collect(&view, index, &vertex, (local ulong *)memory);
    }
    close_pool(&view, (local ulong *)memory);
    measure_patch(&view, &patch, springs, halos, (global long *)(results + sizes.patch_sums), memory);
    measure_blocks(&view, patch.body_vertex, blocks, members, (global float2 *)(results + sizes.block_sums),
                   (local wide_scalar *)memory);
}
