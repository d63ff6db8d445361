/* `resident` in its GPU shape: many steps, and the damping between them, in one launch. A patch stays in local memory,
 * and with IN_REGISTERS each work-item keeps one vertex in registers, or with IN_LOCAL several on a shelf. A body that
 * is one patch needs nothing more, on any device. With TRADES_HALOS a body may be several, and with BY_MAIL joints may
 * act on it. */
#define IS_RESIDENT true
#if defined PRECISE && defined ON_GPU && !defined ON_NVIDIA
#undef IN_REGISTERS /* AMD's GPUs have too few for a vertex beside forces in double precision */
#define SHORT_OF_REGISTERS
#endif
#ifdef TRADES_HALOS
#define HAS_HALOS true
#include "kernels/step/halos.h"
#else
#define HAS_HALOS false
#endif
#ifdef BY_MAIL
#include "kernels/step/node_mail.h"
#endif
#include "kernels/common/joint_state.h"
#include "kernels/step/resident_damping.h"
#include "kernels/step/shares.h"
#include "kernels/step/shelf.h"

/* Contact takes the last step again, and reckons its work with the velocity before that, from the side that the steps
 * do not end on. On a CPU every step leaves it there, since PoCL 3.1 miscompiles a test for the last. */
INLINE void move_owned(const View *view, const Step *step, uint index, uint place, Tile tile, uint last_side,
                       bool is_last, Vertex *vertex) {
#ifndef ON_GPU
    is_last = true;
#endif
    if (view->features & TS_HAS_CONTACT && is_last)
        *in_array(view, TS_ARRAY_VELOCITY, last_side ^ 1, index) = as_uint4(velocity_of(vertex));
    advance_owned(view, step, place, tile, vertex);
}

INLINE void show_owned(const View *view, uint index, uint place, Tile tile, global uint4 *halo_buffer, uint tag,
                       const Vertex *vertex) {
#ifdef TRADES_HALOS
    send(view, halo_buffer, tag, index, vertex);
#endif
    put_owned(view, tile, place, vertex);
}

INLINE uint first_tag_of(ts_launch launch, Span span) {
    return launch.first_tag + (launch.segments ? span.first : 0);
}

/* Takes the patch from the state, and leaves it there again. Returns whether this work-item has stalled by then. */
INLINE bool take_steps(const View *view, const ts_patch *patch, global const uint *restrict springs,
                       global const uint *restrict halos, global uint *results, ts_launch launch, Span span,
                       local uint4 *memory, global uint4 *halo_buffer, global ts_node_mail *mail, bool has_stalled) {
    const Tile tile = tile_of(view->features, patch, memory);
    const uint item = get_local_id(0);
    const uint first_side = side_before(view->world, span.first), last_side = first_side ^ (span.count & 1);
    const Material material = material_of(view->features, view->world, view->body, view->levels);
    Share share;
    load_share(view->features, patch, springs, item, &share);
    load_tile(view, patch, halos, first_side, tile);
#ifdef IN_REGISTERS
    Vertex vertex;
    if (item < patch->owned)
        load_vertex(view, first_side, patch->first_vertex + item, &vertex);
#endif
#ifdef IN_LOCAL
    const Shelf shelf = shelf_of(view->features, patch, tile);
    for (uint place = item; place < patch->owned; place += GROUP)
        fill_shelf(view, first_side, patch->first_vertex + place, place, shelf);
#endif
#ifdef BY_MAIL
    const uint node = item < patch->owned && vertex.attachment ? attachment_of(view, &vertex)->node : 0;
    mail += node ? node - 1 : 0;
    NodeStart start = {(ulong3)0, (float3)0, (float3)0};
    uint3 fetched = 0;
    if (node) {
        start = start_of_node(view, &vertex);
        post_start(mail, first_tag_of(launch, span), start);
    }
#endif

    for (uint taken = 0; taken < span.count; taken++) {
        Step step = step_of(view->world, span.first + taken);
        const uint tag = first_tag_of(launch, span) + taken;
        const bool is_last = taken + 1 == span.count;
        /* The shift gives 0, but stops the compiler from keeping each table's place in registers for all steps. */
        if (!keeps_first_records(view->features))
            load_share(view->features, patch, springs, item + (taken >> 31), &share);
        clear_tally(view->features, tile);
        barrier(CLK_LOCAL_MEM_FENCE);
#ifdef OVERLAPS_HALO
        has_stalled = has_stalled || (taken && receive(view, patch, halos, halo_buffer, tag - 1, tile));
        report_halo(view->features, patch, tile);
#endif
        /* It halts at once: PoCL 3.1 loses a flag that only some work-items carry through these loops. */
        if (sum_springs(material, step.start, patch, springs, &share, tile))
            halt(results, patch->world, launch, TS_HALT_OVERFLOW);
        barrier(CLK_LOCAL_MEM_FENCE);
#ifdef SHORT_OF_REGISTERS /* so it is not kept through the springs */
        step = step_of(view->world, span.first + taken);
#endif
#ifdef BY_MAIL
        const float3 before = vertex.velocity;
        if (item < patch->owned)
            move_owned(view, &step, patch->first_vertex + item, item, tile, last_side, is_last, &vertex);
        const uint naught = fetched.x & fetched.y & fetched.z & taken >> 31; /* the use that they need */
        const Pull pull = ask_island(view, &step, node, mail, tag + naught, start, &vertex, &has_stalled);
        if (item < patch->owned)
            show_owned(view, patch->first_vertex + item, item, tile, halo_buffer, tag, &vertex);
        start = (NodeStart){vertex.position, start.mobility, pull.force};
        if (node && !is_last)
            post_start(mail, tag + 1, start);
        if (node) {
            book_node(view, &step, pull.force, pull.unheld, before, (float3)0, &vertex);
            fetched = fetch_booked(view, &vertex);
        }
#elif defined IN_REGISTERS
        if (item < patch->owned) {
            move_owned(view, &step, patch->first_vertex + item, item, tile, last_side, is_last, &vertex);
            show_owned(view, patch->first_vertex + item, item, tile, halo_buffer, tag, &vertex);
        }
#elif defined IN_LOCAL
        for (uint place = item; place < patch->owned; place += GROUP) {
            const uint index = patch->first_vertex + place;
            Vertex vertex;
            take_from_shelf(view, index, place, tile, shelf, &vertex);
            move_owned(view, &step, index, place, tile, last_side, is_last, &vertex);
            show_owned(view, index, place, tile, halo_buffer, tag, &vertex);
            put_on_shelf(view, index, place, shelf, &vertex);
        }
#else
        for (uint place = item; place < patch->owned; place += GROUP) {
            const uint index = patch->first_vertex + place;
            Vertex vertex;
            load_owned(view, taken ? last_side : first_side, index, place, tile, &vertex);
            move_owned(view, &step, index, place, tile, last_side, is_last, &vertex);
            show_owned(view, index, place, tile, halo_buffer, tag, &vertex);
            store_private(view, index, &vertex);
            if (is_last || !(view->features & TS_HAS_VISCOSITY))
                *in_array(view, TS_ARRAY_VELOCITY, last_side, index) = as_uint4(velocity_of(&vertex));
            if (is_last)
                *in_array(view, TS_ARRAY_WORD, last_side, index) = word_of(view, &vertex);
        }
#endif
#if defined TRADES_HALOS && !defined OVERLAPS_HALO
#ifdef PORTABLE_WAITS /* a CPU runs work-items in turn, so all must send before any waits */
        barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        /* After a stall this work-item waits no more, so the launch ends soon. */
        has_stalled = has_stalled || (!is_last && receive(view, patch, halos, halo_buffer, tag, tile));
#endif
    }
#ifdef IN_REGISTERS
    if (item < patch->owned)
        store_vertex(view, last_side, patch->first_vertex + item, &vertex);
#elif defined IN_LOCAL
    for (uint place = item; place < patch->owned; place += GROUP)
        empty_shelf(view, last_side, patch->first_vertex + place, place, tile, shelf);
#endif
    return has_stalled;
}

/* Whether the launch is only a roll call, which this answers. */
INLINE bool answers_roll_call(global uint *results, ts_launch launch, global uint4 *halo_buffer) {
#ifdef TRADES_HALOS
    if (launch.count == 0) {
        if (get_local_id(0) == 0 && !all_present(halo_buffer))
            halt(results, 0, launch, TS_HALT_STALL);
        barrier(CLK_LOCAL_MEM_FENCE);
        return true;
    }
#endif
    return false;
}

INLINE void take_segments(const View *view, const ts_patch *patch, global const uint *restrict springs,
                          global const uint *restrict halos, global uint *results, ts_launch launch,
                          local uint4 *memory, DAMPING_PARAMETERS, global uint4 *halo_buffer,
                          global ts_node_mail *mail) {
    if (passes_halt_on(results, patch->world, launch) || !is_own(view))
        return;
    bool has_stalled = false;
    ROLLED for (uint index = launch.segment; index < end_of_segments(view, launch); index++) {
        const Span span = span_in(view, index, launch);
        if (span.count == 0)
            continue;
        has_stalled =
            take_steps(view, patch, springs, halos, results, launch, span, memory, halo_buffer, mail, has_stalled);
        if (!damps_in_launch(view, launch))
            break;
        has_stalled = damp_in_launch(view, patch, blocks, members, fits, index,
                                     index + 1 < end_of_segments(view, launch), memory, halo_buffer, has_stalled);
    }
    if (has_stalled)
        halt(results, patch->world, launch, TS_HALT_STALL);
}
