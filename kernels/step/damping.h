/* Damping, as one impulse after each segment of steps: each vertex's velocity is drawn towards the rigid motion of its
 * piece. That motion is the least-squares fit weighted by the impulses themselves, so they add up to no momentum and
 * no spin. Held axes weigh far more than the rest. On a tethered piece the free axes count as still, so that it comes
 * to rest even where its pins would let it swing. The idea is that of Mueller, Heidelberger, Hennix and Ratcliff 2007,
 * "Position Based Dynamics".
 *
 * The impulse acts in the middle of the last step, where the velocities belong, so it also moves a vertex by half a
 * step of its change. At the step's end it would feed any fast mode that keeps time with the segments. A vertex on a
 * collider is not moved, or it would end inside. */
#include "kernels/step/blocks.h"

/* Along axis a, the rigid motion at r is velocity[a] + r[c] spin[b] - r[b] spin[c], with a, b, c in cyclic order. Each
 * axis so adds to a 3 x 3 corner of the normal equations: 6 sums for the matrix and 3 for the right side. */
enum { AXIS_SUMS = TS_FIT_SUMS / 3 };

/* In local memory: a row of lanes for each sum, then the rigid motion, then the piece's sums. */
enum { FIT_ROW = TS_FIT_LANES + 1, FIT_MOTION = TS_FIT_SUMS * FIT_ROW };

/* In global memory a block has its sums, and at the end the point that they were taken about. */
enum { FIT_STRIDE = TS_FIT_BYTES / sizeof(wide_scalar) };

/* A small body waits on latency alone, so a lane loads so many members at once. */
#if defined ON_NVIDIA && defined ONE_RECORD_EACH && !defined PRECISE
#define FIT_BUNCH (GROUP <= 256 ? 6 : 1) /* larger groups have too few registers */
#else
#define FIT_BUNCH 1
#endif

/* A GPU gives each axis work-items of its own. A CPU's one would only load each member three times. */
#ifdef LANES
#define AXES_AT_ONCE 3
#else
#define AXES_AT_ONCE 1
#endif

#define DAMPING_PARAMETERS BLOCK_PARAMETERS, global wide_scalar *fits

/* A body at the end of a segment. */
typedef struct {
    global const ts_block *blocks; /* its own */
    global const ts_member *members;
    global wide_scalar *fits; /* its own: FIT_STRIDE for each block */
    uint body_vertex, side;
    float decay; /* the body's rate times the segment's seconds; 0 when there is nothing to do */
} Segment;

INLINE Segment segment_of(const View *view, uint body_vertex, DAMPING_PARAMETERS, uint segment) {
    global const ts_world_record *world = view->world;
    const uint first = period_bound(view, segment, 0, false);
    const uint end = period_bound(view, segment + 1, 0, false);
    return (Segment){blocks + view->body->blocks,
                     members,
                     fits + view->body->first_block * FIT_STRIDE,
                     body_vertex,
                     side_before(world, end),
                     (float)(end - first) * world->step * view->body->damping};
}

/* Close to 1 - exp(-decay). */
INLINE real share_removed(real decay) {
    return min(quotient(decay, fma(decay, (real)0.5f, (real)1)), (real)1);
}

INLINE whole are_held(const View *view, const Members *of, uint axis) {
    const bits attachment = of->ends[3] >> TS_MOST_TOUCHES;
    if (!(view->features & TS_HAS_ATTACHMENTS) || !any_lane(attachment != 0))
        return 0;
    uint numbers[LANE_COUNT];
    int held[LANE_COUNT];
    store_lanes(attachment, numbers);
    ROLLED for (uint lane = 0; lane < LANE_COUNT; lane++) held[lane] =
        -(numbers[lane] && view->attachments[numbers[lane] - 1].pose[axis] >= 0);
    return load_lanes(held);
}

/* Chooses without indexing, which would put the three in memory. */
#define ON_AXIS(axis, x, y, z) ((axis) == 0 ? (x) : (axis) == 1 ? (y) : (z))

INLINE wide_vec midstep_offset(const View *view, const Members *of, long3 centre) {
    return wide_times_plus(widen(vec_in(of->velocity)), -0.5f * view->world->step, offset_of(view, of, centre));
}

INLINE void add_axis(const View *view, const Segment *segment, const ts_block *block, long3 centre, uint axis,
                     const Members *of, wide *sums) {
    const whole held = are_held(view, of, axis);
    const real free_weight = quotient(share_removed(of->damping * segment->decay), as_real(of->velocity[3]));
    const wide weight =
        to_wide(of->is_used ? (held ? (real)(block->held_weight * view->body->mass) : free_weight) : (real)0);
    const real own = as_real(ON_AXIS(axis, of->velocity[0], of->velocity[1], of->velocity[2]));
    const wide velocity = to_wide(held | (whole)(block->tethered ? 0 : -1) ? own : (real)0);
    const wide_vec at = midstep_offset(view, of, centre);
    const wide row[3] = {1, ON_AXIS(axis, at.z, at.x, at.y), -ON_AXIS(axis, at.y, at.z, at.x)};
    UNROLLED for (uint i = 0; i < 3; i++) {
        UNROLLED for (uint j = 0; j < 3; j++) {
            if (j <= i)
                sums[i * (i + 1) / 2 + j] = fma(weight * row[i], row[j], sums[i * (i + 1) / 2 + j]);
        }
        sums[6 + i] = fma(weight * row[i], velocity, sums[6 + i]);
    }
}

INLINE global long3 *centre_of(const Segment *segment, uint number) {
    return (global long3 *)(segment->fits + (number + 1) * FIT_STRIDE) - 1;
}

/* The first phase: sums the normal equations over each block. */
INLINE void fit_blocks(const View *view, const Segment *segment, local wide_scalar *memory) {
    EACH_BLOCK(view, number) {
        const ts_block block = segment->blocks[number];
        const long3 centre = as_long3(position_at(view, segment->side, segment->body_vertex + block.centre));
        if (get_local_id(0) == 0)
            *centre_of(segment, number) = centre;
        EACH_LANE(item, 3 / AXES_AT_ONCE * TS_FIT_LANES) {
            const uint axis = AXES_AT_ONCE > 1 ? 0 : item / TS_FIT_LANES, lane = item % TS_FIT_LANES;
            wide sums[AXES_AT_ONCE * AXIS_SUMS] = {0};
            ROLLED for (uint first = lane; first < block.member_count; first += FIT_BUNCH * TS_FIT_LANES) {
                Members of[FIT_BUNCH];
                UNROLLED for (uint i = 0; i < FIT_BUNCH; i++)
                    load_members(view, &block, segment->members, segment->body_vertex, segment->side,
                                 first + i * TS_FIT_LANES, of + i);
                UNROLLED for (uint i = 0; i < FIT_BUNCH; i++) {
                    UNROLLED for (uint on = 0; on < AXES_AT_ONCE; on++)
                        add_axis(view, segment, &block, centre, axis + on, of + i, sums + on * AXIS_SUMS);
                }
            }
            UNROLLED for (uint i = 0; i < AXES_AT_ONCE * AXIS_SUMS; i++)
                store_lanes(sums[i], memory + (axis * AXIS_SUMS + i) * FIT_ROW + lane);
        }
        group_barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ITEM(i, TS_FIT_SUMS)
        segment->fits[number * FIT_STRIDE + i] = sum_lanes(memory + i * FIT_ROW, TS_FIT_LANES, TS_FIT_LANES);
        group_barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* Gaussian elimination on the normal equations. A motion that nothing determines comes out as 0. */
INLINE void solve_fit(local const wide_scalar *sums, local wide_scalar *motion) {
    wide_scalar matrix[6][7] = {{0}}, per_pivot[6], diagonal[6], solution[6];
    UNROLLED for (uint axis = 0; axis < 3; axis++) {
        const uint unknown[3] = {axis, 3 + (axis + 1) % 3, 3 + (axis + 2) % 3};
        UNROLLED for (uint i = 0; i < 3; i++) {
            UNROLLED for (uint j = 0; j < 3; j++) matrix[unknown[i]][unknown[j]] +=
                sums[axis * AXIS_SUMS + (j <= i ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i)];
            matrix[unknown[i]][6] += sums[axis * AXIS_SUMS + 6 + i];
        }
    }
    UNROLLED for (int i = 0; i < 6; i++) diagonal[i] = matrix[i][i];
    UNROLLED for (int i = 0; i < 6; i++) {
        per_pivot[i] = matrix[i][i] > 32 * WIDE_EPSILON * diagonal[i] ? 1 / matrix[i][i] : 0;
        UNROLLED for (int row = 1; row < 6; row++) {
            UNROLLED for (int column = 1; column < 7; column++) {
                if (row > i && column >= row)
                    matrix[row][column] -= matrix[i][row] * per_pivot[i] * matrix[i][column];
            }
        }
    }
    UNROLLED for (int i = 5; i >= 0; i--) {
        UNROLLED for (int column = 1; column < 6; column++) {
            if (column > i)
                matrix[i][6] -= matrix[i][column] * solution[column];
        }
        motion[i] = solution[i] = matrix[i][6] * per_pivot[i];
    }
}

/* Leaves the velocity and the spin of the block's piece at FIT_MOTION. */
INLINE void find_rigid_motion(const Segment *segment, const ts_block *block, local wide_scalar *memory) {
    const uint lanes = min(block->piece_block_count, (uint)TS_FIT_LANES);
    EACH_ITEM(item, lanes * TS_FIT_SUMS) {
        wide_scalar sum = 0;
        for (uint i = item / TS_FIT_SUMS; i < block->piece_block_count; i += TS_FIT_LANES)
            sum += segment->fits[(block->piece_first_block + i) * FIT_STRIDE + item % TS_FIT_SUMS];
        memory[item % TS_FIT_SUMS * FIT_ROW + item / TS_FIT_SUMS] = sum;
    }
    group_barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(i, TS_FIT_SUMS) memory[FIT_MOTION + 6 + i] = sum_lanes(memory + i * FIT_ROW, TS_FIT_LANES, lanes);
    group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        solve_fit(memory + FIT_MOTION + 6, memory + FIT_MOTION);
    group_barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void damp_members(const View *view, const Segment *segment, long3 centre, local const wide_scalar *motion,
                         uint count, Members *of) {
    bits remainder[4], work[4];
    gather_rows(in_array(view, TS_ARRAY_REMAINDER, 0, 0), of->vertex, remainder);
    gather_rows(in_array(view, TS_ARRAY_WORK, 0, 0), of->vertex, work);
    vec velocity = vec_in(of->velocity), carried = vec_in(remainder);
    const wide_vec turning = wide_cross((wide_vec){motion[3], motion[4], motion[5]}, midstep_offset(view, of, centre));
    const wide_vec ahead = wide_minus(widen(velocity), (wide_vec){motion[0], motion[1], motion[2]});
    const vec free = times(narrow(wide_minus(turning, ahead)), share_removed(of->damping * segment->decay));
    const vec change = {are_held(view, of, 0) ? (real)0 : free.x, are_held(view, of, 1) ? (real)0 : free.y,
                        are_held(view, of, 2) ? (real)0 : free.z};
    work[0] = as_bits(as_real(work[0]) +
                      quotient(inner(change, times_plus(change, 0.5f, velocity)), as_real(of->velocity[3])));
    change_velocities(&velocity, &carried, change);
    put_vec(of->velocity, velocity);
    put_vec(remainder, carried);
    const vec shift = times(change, (of->ends[3] & ((1 << TS_MOST_TOUCHES) - 1)) != 0 ? (real)0 : (real)1);
    const real changes[3] = {shift.x, shift.y, shift.z};
    UNROLLED for (uint axis = 0; axis < 3; axis++) cut_coordinate(
        coordinate_of(of, axis) + to_nearest_longs(changes[axis] * finest_per_speed(view, 0.5f * view->world->step)),
        &of->word[axis], &of->ends[axis]);
    if (view->features & TS_HAS_PRECISE && view->world->is_precise)
        of->word[3] = with_extra_bits(of->word[3], of->ends);
    scatter_rows(in_array(view, TS_ARRAY_WORD, segment->side, 0), of->vertex, count, of->word);
    scatter_rows(in_array(view, TS_ARRAY_ENDS, 0, 0), of->vertex, count, of->ends);
    scatter_rows(in_array(view, TS_ARRAY_VELOCITY, segment->side, 0), of->vertex, count, of->velocity);
    scatter_rows(in_array(view, TS_ARRAY_REMAINDER, 0, 0), of->vertex, count, remainder);
    scatter_rows(in_array(view, TS_ARRAY_WORK, 0, 0), of->vertex, count, work);
}

/* The second phase, once all the body's blocks are fitted. */
INLINE void damp_blocks(const View *view, const Segment *segment, local wide_scalar *memory) {
    EACH_BLOCK(view, number) {
        const ts_block block = segment->blocks[number];
        const long3 centre = *centre_of(segment, number);
        find_rigid_motion(segment, &block, memory);
        EACH_LANE(first, block.member_count) {
            Members of;
            load_members(view, &block, segment->members, segment->body_vertex, segment->side, first, &of);
            damp_members(view, segment, centre, memory + FIT_MOTION, block.member_count - first, &of);
        }
    }
}
