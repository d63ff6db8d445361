/* A whole interval in one launch: its steps, its passes of contact and its damping. It needs JOINED, at most one patch
 * for each work-group, and at most one vertex for each work-item, which keeps it in registers.
 *
 * Within a period the patches trade halos, as in step/resident.cl. A pass has barriers across the device, and is bound
 * by latency. So those leave the L1 cache as it is, and local memory remembers where a work-item's data lie. With
 * FEW_RECORDS, no table of a patch has more records than there are work-items. */
#define GROUP JOINED
#define IS_RESIDENT true
#define HAS_HALOS true
#define TRADES_HALOS
#ifndef PORTABLE_WAITS
#define KEEPS_CACHE
#endif
#include "kernels/step/halos.h"

#include "kernels/collision/pass.h"
#include "kernels/step/resident_damping.h"
#include "kernels/step/shares.h"

/* What a work-group looks up once. */
typedef struct {
    ts_patch patch;
    uint first_collider, collider_count, has_floor;
    float slip_limit, word_length;
    uint owner;         /* of any of its points */
    uint periods;       /* the most that any world has in the segment */
    uint period_end;    /* the step that the next period stops before */
    uint points[GROUP]; /* of each work-item's vertex, or TS_NO_INDEX */
    uint awake[GROUP];  /* pairs */
    Seen seen;
} Memo;

/* How far a work-item has got. All those of one world agree on the first three. */
typedef struct {
    uint step, tag; /* the next */
    bool is_stepping;
    bool has_stalled;
} Progress;

INLINE View view_in(const Surfaces *all, local const Memo *memo) {
    View view = all->view;
    view.world += memo->patch.world;
    view.body += memo->patch.body;
    view.first_collider = memo->first_collider;
    view.collider_count = memo->collider_count;
    view.has_floor = memo->has_floor;
    view.slip_limit = memo->slip_limit;
    view.word_length = memo->word_length;
    return view;
}

/* A work-group with no patch gets an empty one. */
INLINE void fill_memo(const Surfaces *all, ts_patch patch, bool has_patch, global const uint *restrict point_of,
                      local Memo *memo) {
    const uint item = get_local_id(0);
    const View view = view_at(all->view, patch.world, patch.body);
    patch.owned = has_patch ? patch.owned : 0;
    const uint point = item < patch.owned ? point_of[patch.first_vertex + item] : TS_NO_INDEX;
    memo->points[item] = point;
    if (item == 0) {
        memo->patch = patch;
        memo->first_collider = view.first_collider;
        memo->collider_count = view.collider_count;
        memo->has_floor = view.has_floor;
        memo->slip_limit = view.slip_limit;
        memo->word_length = view.word_length;
        memo->owner = 0;
    }
    begin_arrivals(all->counters, &memo->seen);
    if (point != TS_NO_INDEX)
        atomic_max(&memo->owner, all->points[point].owner);
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* One work-item that is mostly idle does these divisions for all. */
INLINE void plan_period(const Surfaces *all, uint segment, uint period, local Memo *memo) {
    if (get_local_id(0) == GROUP - 1)
        memo->period_end = ts_period_start(all->view.world + memo->patch.world, segment, period + 1);
}

INLINE void begin_segment(const Surfaces *all, global const uint *restrict halos, uint segment, local Memo *memo,
                          local uint4 *memory) {
    const ts_patch patch = memo->patch;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        memo->periods = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < all->counts.worlds)
        atomic_max(&memo->periods, ts_periods_in(all->view.world + get_local_id(0), segment));
    plan_period(all, segment, 0, memo);
    /* Each step brings its own positions, so this is for the scales, which both sides have. */
    if (patch.owned)
        load_tile(&all->view, &patch, halos, all->view.world[patch.world].side,
                  tile_of(all->view.features, &patch, memory));
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Takes the steps up to `end`. Each starts by trading halos, so it has what the pass before did. An overflow halts the
 * world only from the next launch on, and that interval is thrown away. */
INLINE void take_steps(const Surfaces *all, const View *view, global const uint *restrict springs,
                       global const uint *restrict halos, ts_launch launch, uint end, local const Memo *memo,
                       local uint4 *memory, global uint4 *halo_buffer, Progress *progress, Vertex *vertex) {
    const ts_patch patch = memo->patch;
    const uint item = get_local_id(0);
    const Tile tile = tile_of(view->features, &patch, memory);
    Share share;
#ifdef FEW_RECORDS
    load_share(view->features, &patch, springs, item, &share);
#endif
    ROLLED for (; progress->step < end; progress->step++, progress->tag++) {
        if (item < patch.owned) {
            send(view, halo_buffer, progress->tag, vertex->index, vertex);
            put_owned(view, tile, item, vertex);
        }
#ifndef FEW_RECORDS
        /* There are no registers to keep them in. The shift gives 0, but stops the compiler from trying. */
        load_share(view->features, &patch, springs, item + (progress->step >> 31), &share);
#endif
        clear_tally(view->features, tile);
#ifdef PORTABLE_WAITS /* a CPU runs work-items in turn, so all must send before any waits */
        barrier(CLK_GLOBAL_MEM_FENCE);
#elif defined OVERLAPS_HALO
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        progress->has_stalled = progress->has_stalled || receive(view, &patch, halos, halo_buffer, progress->tag, tile);
        const Step step = step_of(view->world, progress->step);
#ifdef OVERLAPS_HALO
        report_halo(view->features, &patch, tile);
#else
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        if (sum_springs(material_of(view->features, view->world, view->body, view->levels), step.start, &patch, springs,
                        &share, tile))
            halt(all->halts, patch.world, launch, TS_HALT_OVERFLOW);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= patch.owned)
            continue;
        if (progress->step + 1 == end) /* for a step that is taken again */
            *in_array(view, TS_ARRAY_VELOCITY, side_before(view->world, progress->step), vertex->index) =
                as_uint4(velocity_of(vertex));
        advance_owned(view, &step, item, tile, vertex);
    }
}

/* A period of the patch's world, and the first phase of its pass. */
INLINE void step_and_watch(const Surfaces *all, global const uint *restrict springs, global const uint *restrict halos,
                           ts_launch launch, ts_pass pass, local Memo *memo, local uint4 *memory,
                           global uint4 *halo_buffer, Progress *progress, Vertex *vertex) {
    const View view = view_in(all, memo);
    const uint first = progress->step;
    const uint end = progress->is_stepping ? memo->period_end : first;
    take_steps(all, &view, springs, halos, launch, end, memo, memory, halo_buffer, progress, vertex);
    const uint point = memo->points[get_local_id(0)];
    if (point != TS_NO_INDEX && first == end)
        all->reach[point] = -INFINITY;
    else if (point != TS_NO_INDEX)
        follow_point(all, &view, all->owners + memo->owner, point, pass, moment_after(first, end), trail_of(all, point),
                     (Place){as_long3(vertex->position - stride_of(&view, view.world->step, vertex->velocity)),
                             vertex->velocity});
}

INLINE ts_push fresh_push(global const ts_push *place) {
    union {
        float4 cells[sizeof(ts_push) / sizeof(float4)];
        ts_push push;
    } read;
    UNROLLED for (uint i = 0; i < sizeof read / sizeof(float4); i++) read.cells[i] =
        fresh_cell((global const float4 *)place + i);
    return read.push;
}

INLINE void share_pushes(const Surfaces *all, global const ts_push *pushes, uint listed, bool has_push, ts_push push) {
    ROLLED for (uint index = FIRST_ITEM; has_push || index < listed; has_push = false) {
        if (!has_push) {
            push = fresh_push(pushes + index);
            index += get_global_size(0);
        }
        share_push(all, push);
    }
}

/* The phases after the first. Returns false after a stall. */
INLINE bool finish_pass(const Surfaces *all, global ts_push *pushes, uint pair_count, ts_launch launch, ts_pass pass,
                        local Memo *memo, Progress *progress, Vertex *vertex) {
    ts_push push;
    const bool has_push = touch_pairs(all, pushes, pair_count, true, &memo->seen, memo->awake, &push);
    if (has_push)
        atomic_or(&all->counters->pushes, TS_UNLISTED_PUSH);
    plan_period(all, pass.segment, pass.period + 1, memo);
    if (!all_arrive(all->counters, &memo->seen, false))
        return false;
    const uint point = memo->points[get_local_id(0)], listed = memo->seen.pushes;
    const uint weight = listed && point != TS_NO_INDEX ? weight_on(all, point) : 0;
    if (listed) {
        share_pushes(all, pushes, listed_pushes(all, listed), has_push, push);
        if (!all_arrive(all->counters, &memo->seen, false))
            return false;
    }
    const View view = view_in(all, memo);
    const bool fails = memo->seen.has_failure && has_failed(all, memo->patch.world);
    if (weight)
        retake_step(all, &view, point, progress->step - 1, side_before(view.world, progress->step), vertex);
    if (fails && get_local_id(0) == 0)
        halt(all->halts, memo->patch.world, launch, TS_HALT_CONTACT);
    progress->is_stepping &= !fails;
    return true;
}

/* Takes the patch from the state, and leaves it there again. Returns false after a stall, or at a pass that finds the
 * list of pairs stale. */
INLINE bool take_segment(const Surfaces *all, global const uint *restrict springs, global const uint *restrict halos,
                         global ts_push *pushes, ts_launch launch, ts_pass *pass,
                         global const uint *restrict collider_points, uint collider_count, local Memo *memo,
                         local uint4 *memory, global uint4 *halo_buffer, Progress *progress) {
    const uint item = get_local_id(0), periods = memo->periods;
    global const ts_world_record *world = all->view.world + memo->patch.world;
    const uint pair_count = all->counters->pairs;
    Vertex vertex;
    progress->step = ts_period_start(world, pass->segment, pass->period + (pass->first_phase != TS_PHASE_WATCH));
    load_vertex(&all->view, side_before(world, progress->step),
                memo->patch.first_vertex + (item < memo->patch.owned ? item : 0), &vertex);
    bool goes_on = true;
    ROLLED for (; goes_on && pass->period < periods; pass->period += goes_on, pass->first_phase = TS_PHASE_WATCH) {
        if (pass->first_phase == TS_PHASE_WATCH) {
            step_and_watch(all, springs, halos, launch, *pass, memo, memory, halo_buffer, progress, &vertex);
            FOR_SHARE_OF(index, collider_count) watch_point(all, collider_points[index], *pass);
            if (get_global_id(0) == 0)
                all->counters->pushes = 0;
            goes_on = all_arrive(all->counters, &memo->seen, false) && !memo->seen.spent;
        }
        goes_on = goes_on && finish_pass(all, pushes, pair_count, launch, *pass, memo, progress, &vertex);
    }
    if (item < memo->patch.owned)
        store_vertex(&all->view, side_before(world, progress->step), vertex.index, &vertex);
    return goes_on;
}

/* `point_of` has each vertex's point, or TS_NO_INDEX, and after an array of those the points of colliders. It goes on
 * from the pass that the last launch paused at, if any, and leaves its `standing` in the counters. */
#if !defined ON_NVIDIA || JOINED == 512 /* for a larger size, NVIDIA may choose half the registers that it allows */
__attribute__((reqd_work_group_size(JOINED, 1, 1)))
#endif
kernel void
contact_steps(CONTACT_PARAMETERS, EXTENSION_PARAMETERS, global ts_push *pushes, ts_launch launch, uint patch_count,
              global const uint *restrict point_of, uint collider_points, local uint4 *memory, DAMPING_PARAMETERS,
              global uint4 *halo_buffer) {
    const Surfaces all = SURFACES;
    const Extension with = EXTENSION;
    local Memo memo;
    Progress progress = {.tag = launch.first_tag};
    const ts_patch patch = patches[min((uint)get_group_id(0), patch_count - 1)];
    progress.is_stepping = !passes_halt_on(results, patch.world, launch) && get_group_id(0) < patch_count;
    if (counters->standing == TS_IS_THROUGH || counters->has_stalled)
        return;
    if (counters->pairs > counts.capacity) {
        if (get_global_id(0) == 0)
            counters->standing = TS_LACKS_PAIRS;
        return;
    }
    const uint resumed = counters->resumed;
    ts_pass pass = {TS_PASS_STEP, resumed ? counters->paused_segment : 0, resumed ? resumed - 1 : 0,
                    resumed ? TS_PHASE_TOUCH : TS_PHASE_WATCH};
    fill_memo(&all, patch, get_group_id(0) < patch_count, point_of, &memo);
    ROLLED for (uint begun = TS_NO_INDEX; pass.segment < launch.segments;) {
        if (begun != pass.segment)
            begin_segment(&all, halos, begun = pass.segment, &memo, memory);
        if (!take_segment(&all, springs, halos, pushes, launch, &pass, point_of + sizes.stride, collider_points, &memo,
                          memory, halo_buffer, &progress)) {
            pass.first_phase = TS_PHASE_TOUCH;
            if (extend_jointly(&all, &with, &memo.seen))
                continue;
            if (!memo.seen.has_stalled)
                pause_worlds(&all, pass);
            break;
        }
        const View view = view_in(&all, &memo);
        const ts_patch own = memo.patch;
        if (progress.is_stepping && damps_in_launch(&view, launch))
            progress.has_stalled =
                damp_in_launch(&view, &own, blocks, members, fits, pass.segment, pass.segment + 1 < launch.segments,
                               memory, halo_buffer, progress.has_stalled);
        pass = (ts_pass){pass.kind, pass.segment + 1, 0, TS_PHASE_WATCH};
    }
    if (get_global_id(0) == 0)
        counters->standing = pass.segment < launch.segments ? TS_AWAITS_LIST : TS_IS_THROUGH;
    if (progress.has_stalled)
        atomic_or(&counters->has_stalled, 1);
}
