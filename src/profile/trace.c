#include "profile/trace.h"

enum { ACCESS_MASK = 3, ENDS_REQUEST = 4, SECTOR_SHIFT = 3 };
enum { PIPE_BYTES = 128, BANKS = 32, MOST_UNIT_GROUPS = 32, FIRST_LOCAL_ARRAY = 64 };

typedef struct {
    size_t next, end;
} cursor;

static ts_status make_room(ts_trace *trace, size_t added) {
    TS_RESERVE(&trace->pool, trace->sectors, trace->sector_capacity, trace->sector_count + added, NULL);
    return TS_OK;
}

/* A GPU's request waits for its warp's turn. A CPU's caller makes the accesses itself. */
static void request(ts_trace *trace, const uint64_t *sectors, uint32_t count, ts_access access) {
    const ts_machine *machine = trace->caches->machine;
    ts_trace_add(trace, TS_REQUESTS, count > 0);
    ts_trace_add(trace, TS_REQUEST_SECTORS, count);
    if (!machine->is_gpu)
        return;
    ts_trace_add(trace, TS_PIPE_BYTES, ceil((double)count * machine->sector / PIPE_BYTES) * PIPE_BYTES);
    trace->has_failed |= make_room(trace, count) != TS_OK;
    for (uint32_t i = 0; i < count && !trace->has_failed; i++)
        trace->sectors[trace->sector_count++] =
            sectors[i] << SECTOR_SHIFT | access | (i + 1 == count ? ENDS_REQUEST : 0);
}

static uint64_t sector_at(const ts_trace *trace, uint64_t address) {
    return address >> __builtin_ctz(trace->caches->machine->sector);
}

void ts_trace_run(ts_trace *trace, uint64_t address, size_t bytes, ts_access access) {
    uint64_t sectors[TS_MOST_LANES];
    uint32_t count = 0;
    for (uint64_t sector = sector_at(trace, address);
         bytes && sector <= sector_at(trace, address + bytes - 1) && count < TS_MOST_LANES; sector++)
        sectors[count++] = sector;
    for (uint32_t i = 0; i < count && !trace->caches->machine->is_gpu; i++)
        ts_caches_touch(trace->caches, trace->unit, sectors[i], access);
    request(trace, sectors, count, access);
}

void ts_trace_items(ts_trace *trace, uint64_t array, uint32_t item_bytes, const uint32_t *items, uint32_t count,
                    ts_access access) {
    uint64_t sectors[TS_MOST_LANES], seen[4] = {0}; /* by their lowest bits, to spare most searches */
    uint32_t distinct = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        uint64_t sector = sector_at(trace, array + (uint64_t)items[lane] * item_bytes);
        if (!trace->caches->machine->is_gpu)
            ts_caches_touch(trace->caches, trace->unit, sector, access);
        uint32_t unsearched = seen[sector / 64 % 4] >> sector % 64 & 1 ? distinct : 0;
        while (unsearched > 0 && sectors[unsearched - 1] != sector)
            unsearched--;
        if (unsearched == 0)
            sectors[distinct++] = sector;
        seen[sector / 64 % 4] |= UINT64_C(1) << sector % 64;
    }
    request(trace, sectors, distinct, access);
}

/* The turns that lanes take at the banks, when the pipe serves them together. */
static uint32_t bank_turns(const uint32_t *items, uint32_t count, uint32_t banks, bool may_share) {
    uint32_t waiting[BANKS] = {0}, turns = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        uint32_t earlier = may_share ? 0 : lane, *queue = &waiting[items[lane] % banks];
        while (earlier < lane && items[earlier] != items[lane])
            earlier++;
        *queue += earlier == lane;
        turns = *queue > turns ? *queue : turns;
    }
    return turns;
}

void ts_trace_local(ts_trace *trace, uint32_t offset, uint32_t item_bytes, const uint32_t *items, uint32_t count,
                    ts_access access) {
    if (!trace->caches->machine->local_bytes) {
        ts_trace_add(trace, TS_PIPE_BYTES, count * item_bytes);
        ts_trace_items(trace, ts_array_address(FIRST_LOCAL_ARRAY + trace->unit) + offset, item_bytes, items, count,
                       access);
        return;
    }
    uint32_t together = PIPE_BYTES / item_bytes;
    for (uint32_t lane = 0; lane < count; lane += together)
        ts_trace_add(trace, TS_PIPE_BYTES,
                     PIPE_BYTES * bank_turns(items + lane, count - lane < together ? count - lane : together, together,
                                             access == TS_READ));
}

static uint32_t groups_at_once(const ts_machine *machine, const ts_stream *stream) {
    if (!machine->is_gpu)
        return 1;
    double by_local = stream->local_bytes ? (double)machine->local_bytes / stream->local_bytes : INFINITY;
    return (uint32_t)fmax(1, fmin(fmin((double)machine->unit_items / stream->group_size, by_local), MOST_UNIT_GROUPS));
}

double ts_stream_occupancy(const ts_machine *machine, const ts_stream *stream) {
    double groups = fmin((double)stream->groups / machine->units, groups_at_once(machine, stream));
    return machine->is_gpu ? fmin(groups * stream->group_size / machine->unit_items, 1) : groups;
}

static void take_turns(ts_trace *trace, cursor *warps, size_t count) {
    while (count > 0) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            cursor warp = warps[i];
            for (uint64_t entry = 0; warp.next < warp.end && !(entry & ENDS_REQUEST);) {
                entry = trace->sectors[warp.next++];
                ts_caches_touch(trace->caches, trace->unit, entry >> SECTOR_SHIFT, entry & ACCESS_MASK);
            }
            if (warp.next < warp.end)
                warps[left++] = warp;
        }
        count = left;
    }
}

/* Runs the work-groups that one unit holds at once. */
static void run_unit(ts_trace *trace, const ts_stream *stream, size_t first, size_t end, cursor *warps) {
    const ts_machine *machine = trace->caches->machine;
    size_t count = 0;
    trace->sector_count = 0;
    for (size_t group = first; group < end && group < stream->groups; group += machine->units) {
        for (uint32_t item = 0; item < stream->group_size; item += machine->warp) {
            warps[count].next = trace->sector_count;
            stream->write_warp(trace, stream->context, group, item);
            warps[count++].end = trace->sector_count;
        }
    }
    take_turns(trace, warps, count);
}

ts_status ts_trace_launch(ts_caches *caches, const ts_stream *stream, ts_counts *counts, ts_error *error) {
    const ts_machine *machine = caches->machine;
    size_t at_once = groups_at_once(machine, stream), wave = at_once * machine->units;
    TS_SCRATCH(scratch);
    cursor *warps;
    TS_NEW(&scratch, warps, at_once * (stream->group_size / machine->warp + 1), error);
    ts_trace trace = {.caches = caches};
    caches->counts = (ts_counts){0};
    ts_caches_launch(caches, at_once * stream->local_bytes);
    for (size_t first = 0; first < stream->groups; first += wave) {
        for (trace.unit = 0; trace.unit < machine->units; trace.unit++) {
            ts_counts before = caches->counts;
            if (stream->loops)
                run_unit(&trace, stream, first + trace.unit, first + wave, warps);
            caches->counts = before;
            run_unit(&trace, stream, first + trace.unit, first + wave, warps);
        }
    }
    *counts = caches->counts;
    ts_pool_release(&trace.pool);
    return trace.has_failed ? TS_FAIL(error, TS_NO_MEMORY, "out of memory while modelling the caches") : TS_OK;
}
