/* The nodes of an island. They come from the state, or with BY_MAIL from the patches that keep them in registers. */
#include "kernels/joints/island.h"
#include "kernels/step/nodes.h"

INLINE void start_node(const Island *island, const View *view, uint index, NodeStart start) {
    WORK NodeWork *work = node_work(island, index);
    put(work->position, joined3(island->nodes[index].origin) + wide_metres_of(view, start.position));
    put(work->mobility, to_wide3(start.mobility));
    put(work->applied, to_wide3(start.applied));
}

/* `stepped` is its velocity after the step. */
INLINE void free_node(const Island *island, uint index, float3 stepped) {
    WORK NodeWork *work = node_work(island, index);
    put(work->free, product_plus(get(work->mobility) * get(work->applied), -island->step.kick, to_wide3(stepped)));
}

INLINE wide3 force_on_node(const Island *island, uint index) {
    wide3 force = 0;
    const ts_range entries = island->nodes[index].entries;
    EACH_OF(i, entries) {
        const uint entry = island->entries[i];
        global const ts_site *site = island->sites + entry / 4;
        WORK const SiteWork *pulled = site_work(island, entry / 4);
        force = product_plus(get(pulled->force), site->weights[entry % 4], force);
        if (site->height != 0)
            force = product_plus(get(pulled->arm), -dotted(get(pulled->leans[entry % 4]), get(pulled->force)), force);
    }
    return force;
}

#ifdef BY_MAIL
INLINE void begin_node(const Island *island, uint index) {
    const View view = view_of_body(island, island->nodes[index].body);
    bool has_stalled = island->board->has_stalled;
    start_node(island, &view, index, await_start(island->mail + index, island->tag, &has_stalled));
    if (has_stalled)
        island->board->has_stalled = true;
}

INLINE void await_step(const Island *island, uint index) {
    bool has_stalled = island->board->has_stalled;
    free_node(island, index, await_vector(BOX(island->mail + index, velocity), island->tag, &has_stalled));
    if (has_stalled)
        island->board->has_stalled = true;
}

INLINE void finish_node(const Island *island, uint index) {
    const float3 force = convert_float3(force_on_node(island, index));
    post_vector(BOX(island->mail + index, force), island->tag, force);
}
#else
INLINE void begin_node(const Island *island, uint index) {
    const View view = view_of_body(island, island->nodes[index].body);
    WORK NodeWork *work = node_work(island, index);
    Vertex vertex;
    load_taken_back(island, &view, island->nodes[index].vertex, &vertex);
    float3 knock = 0;
    if (island->is_retake) {
        const wide3 kicked = get(work->mobility) * force_on_node(island, index);
        knock = vertex.velocity - convert_float3(product_plus(kicked, island->step.kick, get(work->free)));
    }
    put(work->knock, to_wide3(knock));
    start_node(island, &view, index, start_of_node(&view, &vertex));
    free_node(island, index, vertex.velocity);
}

#define await_step(island, index) (void)0

INLINE void finish_node(const Island *island, uint index) {
    const View view = view_of_body(island, island->nodes[index].body);
    const float3 force = convert_float3(force_on_node(island, index));
    Vertex vertex;
    load_taken_back(island, &view, island->nodes[index].vertex, &vertex);
    const float3 before = as_float4(*in_array(&view, TS_ARRAY_VELOCITY, island->side ^ 1, vertex.index)).xyz;
    const float3 unheld = retake_node(&view, &island->step, force, start_of_node(&view, &vertex), &vertex);
    store_vertex(&view, island->side, vertex.index, &vertex);
    book_node(&view, &island->step, force, unheld, before, convert_float3(get(node_work(island, index)->knock)),
              &vertex);
}
#endif

INLINE void move_node(const Island *island, uint index, uint round) {
    WORK NodeWork *work = node_work(island, index);
    const wide3 kicked = get(work->mobility) * force_on_node(island, index);
    if (round == 0)
        await_step(island, index);
    put(work->velocity, product_plus(kicked, island->step.kick, get(work->free)));
}
