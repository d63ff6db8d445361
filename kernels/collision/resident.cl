/* A whole interval in one launch: its steps, its passes of contact and its damping. It needs JOINED, at most one patch
 * for each work-group, and at most one vertex for each work-item, which keeps it in registers.
 *
 * Within a period the patches trade halos, as in step/resident.cl. A pass has barriers across the device, and is bound
 * by latency. A barrier has less of that than a launch, but empties the L1 cache, so that each load which depends on
 * another is a trip to L2. So local memory remembers where a work-item's data lie. */
#define GROUP JOINED
#define IS_RESIDENT true
#define HAS_HALOS true
#define TRADES_HALOS
#include "kernels/step/halos.h"

#include "kernels/collision/pass.h"
#include "kernels/step/resident_damping.h"

enum { SECTOR = 32, MOST_WARMED = 64 };

/* What a work-group looks up once. */
typedef struct {
    ts_patch patch;
    uint first_collider, collider_count, has_floor;
    float slip_limit, word_length;
    uint owner;         /* of any of its points */
    uint periods;       /* the most that any world has in the segment */
    uint points[GROUP]; /* of each work-item's vertex, or TS_NO_INDEX */
    uint4 pairs[GROUP]; /* the points of each work-item's first pair */
    Seen seen;
    volatile uint sink;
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
    barrier(CLK_LOCAL_MEM_FENCE);
    if (point != TS_NO_INDEX)
        atomic_max(&memo->owner, all->points[point].owner);
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE uint most_periods(const Surfaces *all, uint segment, local Memo *memo) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        memo->periods = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < all->counts.worlds)
        atomic_max(&memo->periods, ts_periods_in(all->view.world + get_local_id(0), segment));
    barrier(CLK_LOCAL_MEM_FENCE);
    return memo->periods;
}

/* The last work-items each load a sector of the records that the patch's body reads, so that the others find them in
 * L1. The result is for `keep_alive`. */
INLINE uint warm_records(const Surfaces *all, const View *view, local const Memo *memo) {
    const uint sector = GROUP - 1 - get_local_id(0), offset = sector < 8 ? sector % 2 * SECTOR : (sector - 8) * SECTOR;
    global const void *record = sector < 2   ? (global const void *)view->world
                                : sector < 4 ? (global const void *)view->body
                                : sector < 6 ? (global const void *)(all->worlds + memo->patch.world)
                                : sector < 8 ? (global const void *)(all->owners + memo->owner)
                                             : (global const void *)(view->poses + view->first_collider);
    uint word = 0;
#ifdef ON_NVIDIA
    if (sector < min(8 + view->collider_count * (uint)sizeof(ts_kinematic_pose) / SECTOR, (uint)MOST_WARMED))
        asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(word) : "l"((global const char *)record + offset));
#endif
    return word;
}

/* The assembler drops a load whose value is not used. */
INLINE void keep_alive(uint word, local Memo *memo) {
    if (word == TS_NO_INDEX - 1)
        memo->sink = word;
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
    load_share(view->features, &patch, springs, get_local_id(0), &share);
    ROLLED for (; progress->step < end; progress->step++, progress->tag++) {
        if (item < patch.owned) {
            send(view, halo_buffer, progress->tag, vertex->index, vertex);
            put_corner(view->features, tile, item, word_of(view, vertex), velocity_of(vertex));
            clear_sums(view->features, tile, item);
        }
#ifdef PORTABLE_WAITS /* a CPU runs work-items in turn, so all must send before any waits */
        barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        progress->has_stalled = progress->has_stalled || receive(view, &patch, halos, halo_buffer, progress->tag, tile);
        const Step step = step_of(view->world, progress->step);
        barrier(CLK_LOCAL_MEM_FENCE);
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
    const uint warmed = warm_records(all, &view, memo), first = progress->step;
    const uint end = progress->is_stepping ? ts_period_start(view.world, pass.segment, pass.period + 1) : first;
    take_steps(all, &view, springs, halos, launch, end, memo, memory, halo_buffer, progress, vertex);
    keep_alive(warmed, memo);
    const uint point = memo->points[get_local_id(0)];
    if (point != TS_NO_INDEX && first == end)
        all->reach[point] = -INFINITY;
    else if (point != TS_NO_INDEX)
        follow_point(all, &view, all->owners + memo->owner, point, pass, moment_after(first, end), trail_of(all, point),
                     (Place){as_long3(vertex->position - stride_of(&view, view.world->step, vertex->velocity)),
                             vertex->velocity});
}

/* A work-item's first pair goes last. Returns whether that one pushes: its push stays in registers. */
INLINE bool touch_pairs(const Surfaces *all, global ts_push *pushes, uint pair_count, local const Memo *memo,
                        ts_push *push) {
    const uint stride = get_global_size(0);
    bool has_push = false;
    ROLLED for (uint round = FIRST_ITEM < pair_count ? (pair_count - 1 - FIRST_ITEM) / stride + 1 : 0; round-- > 0;) {
        global ts_contact_pair *pair = all->pairs + FIRST_ITEM + round * stride;
        has_push = touch_pair(all, pair, round ? points_of(pair) : memo->pairs[get_local_id(0)], true, push);
        if (has_push && round)
            list_push(all, pushes, push);
    }
    if (has_push)
        atomic_or(&all->counters->pushes, TS_UNLISTED_PUSH);
    return has_push;
}

INLINE void share_pushes(const Surfaces *all, global const ts_push *pushes, uint listed, bool has_push, ts_push push) {
    ROLLED for (uint index = FIRST_ITEM; has_push || index < listed; has_push = false) {
        if (!has_push) {
            push = pushes[index];
            index += get_global_size(0);
        }
        share_push(all, push);
    }
}

/* The phases after the first. Returns false after a stall. */
INLINE bool finish_pass(const Surfaces *all, global ts_push *pushes, uint pair_count, ts_launch launch,
                        local Memo *memo, Progress *progress, Vertex *vertex) {
    ts_push push;
    const bool has_push = touch_pairs(all, pushes, pair_count, memo, &push);
    if (!all_arrive(all->counters, &memo->seen))
        return false;
    const uint point = memo->points[get_local_id(0)], listed = memo->seen.pushes;
    const uint weight = listed && point != TS_NO_INDEX ? weight_on(all, point) : 0;
    if (listed) {
        share_pushes(all, pushes, listed & ~TS_UNLISTED_PUSH, has_push, push);
        if (!all_arrive(all->counters, &memo->seen))
            return false;
    }
    const View view = view_in(all, memo);
    const uint warmed = warm_records(all, &view, memo);
    const bool fails = has_failed(all, memo->patch.world);
    if (weight)
        retake_step(all, &view, point, progress->step - 1, side_before(view.world, progress->step), vertex);
    keep_alive(warmed, memo);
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
    const uint item = get_local_id(0), periods = most_periods(all, pass->segment, memo);
    global const ts_world_record *world = all->view.world + memo->patch.world;
    const uint pair_count = all->counters->pairs;
    if (FIRST_ITEM < pair_count)
        memo->pairs[item] = points_of(all->pairs + FIRST_ITEM);
    Vertex vertex;
    {
        const ts_patch patch = memo->patch;
        progress->step = ts_period_start(world, pass->segment, pass->period + (pass->first_phase != TS_PHASE_WATCH));
        load_vertex(&all->view, side_before(world, progress->step),
                    patch.first_vertex + (item < patch.owned ? item : 0), &vertex);
        if (patch.owned)
            load_tile(&all->view, &patch, halos, side_before(world, progress->step),
                      tile_of(all->view.features, &patch, memory));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    bool goes_on = true;
    ROLLED for (; goes_on && pass->period < periods; pass->period += goes_on, pass->first_phase = TS_PHASE_WATCH) {
        if (pass->first_phase == TS_PHASE_WATCH) {
            step_and_watch(all, springs, halos, launch, *pass, memo, memory, halo_buffer, progress, &vertex);
            FOR_SHARE_OF(index, collider_count) watch_point(all, collider_points[index], *pass);
            if (get_global_id(0) == 0)
                all->counters->pushes = 0;
            goes_on = all_arrive(all->counters, &memo->seen) && !memo->seen.spent;
        }
        goes_on = goes_on && finish_pass(all, pushes, pair_count, launch, memo, progress, &vertex);
    }
    if (item < memo->patch.owned)
        store_vertex(&all->view, side_before(world, progress->step), vertex.index, &vertex);
    return goes_on;
}

/* `point_of` has each vertex's point, or TS_NO_INDEX, and after an array of those the points of colliders. A pass that
 * paused is taken up again at TS_PHASE_TOUCH. */
__attribute__((reqd_work_group_size(JOINED, 1, 1))) kernel void
contact_steps(CONTACT_PARAMETERS, EXTENSION_PARAMETERS, global ts_push *pushes, ts_pass pass, ts_launch launch,
              uint patch_count, global const uint *restrict point_of, uint collider_points, local uint4 *memory,
              DAMPING_PARAMETERS, global uint4 *halo_buffer) {
    const Surfaces all = SURFACES;
    const Extension with = EXTENSION;
    local Memo memo;
    Progress progress = {.tag = launch.first_tag};
    const ts_patch patch = patches[min((uint)get_group_id(0), patch_count - 1)];
    progress.is_stepping = !passes_halt_on(results, patch.world, launch) && get_group_id(0) < patch_count;
    if (counters->pairs > counts.capacity)
        return;
    fill_memo(&all, patch, get_group_id(0) < patch_count, point_of, &memo);
    ROLLED while (pass.segment < launch.segments) {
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
        if (view.features & TS_HAS_DAMPING && progress.is_stepping && view.world->damped)
            progress.has_stalled =
                damp_in_launch(&view, &own, blocks, members, fits, pass.segment, pass.segment + 1 < launch.segments,
                               memory, halo_buffer, progress.has_stalled);
        pass = (ts_pass){pass.kind, pass.segment + 1, 0, TS_PHASE_WATCH};
    }
    if (progress.has_stalled)
        atomic_or(&counters->has_stalled, 1);
}
