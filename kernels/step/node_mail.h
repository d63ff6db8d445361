/* The messages between a node in the registers of `resident` and its island's work-group. As with halos, each carries
 * the number of its step. One box for each is enough, since the two take turns. */
#include "kernels/common/joint_state.h"
#include "kernels/step/halos.h"
#include "kernels/step/nodes.h"

#define BOX(mail, name) ((global uint4 *)(mail)->name)

/* It goes ahead of the springs, so that the island can prepare meanwhile. */
INLINE void post_start(global ts_node_mail *mail, uint tag, NodeStart start) {
    post(BOX(mail, start[0]), (uint4)(convert_uint3(start.position), tag));
    post(BOX(mail, start[1]), (uint4)(convert_uint3(start.position >> 32), tag));
    post(BOX(mail, start[2]), (uint4)(as_uint3(start.mobility), tag));
    post(BOX(mail, start[3]), (uint4)(as_uint3(start.applied), tag));
}

/* Each wait sets `has_stalled` if it runs out, and is short once that is set. */
INLINE NodeStart await_start(global const ts_node_mail *mail, uint tag, bool *has_stalled) {
    uint4 of[4];
    bool is_whole;
    uint polls = *has_stalled ? MOST_POLLS : 0;
    do {
        UNROLLED for (uint i = 0; i < 4; i++) of[i] = peek(BOX(mail, start[i]));
        is_whole = (of[0].w == tag) & (of[1].w == tag) & (of[2].w == tag) & (of[3].w == tag);
    } while (!is_whole && ++polls < MOST_POLLS);
    *has_stalled |= !is_whole;
    return (NodeStart){upsample(of[1].xyz, of[0].xyz), as_float3(of[2].xyz), as_float3(of[3].xyz)};
}

INLINE void post_vector(global uint4 *box, uint tag, float3 vector) {
    post(box, (uint4)(as_uint3(vector), tag));
}

INLINE float3 await_vector(global const uint4 *box, uint tag, bool *has_stalled) {
    uint4 message;
    uint polls = *has_stalled ? MOST_POLLS : 0;
    do
        message = peek(box);
    while (message.w != tag && ++polls < MOST_POLLS);
    *has_stalled |= message.w != tag;
    return as_float3(message.xyz);
}

/* A store takes its line out of the L1 cache. This fetches again what `book_node` wrote, so that the next step does not
 * wait for it. The assembler drops a load whose value is not used, so the caller must use the result. */
INLINE uint3 fetch_booked(const View *view, const Vertex *vertex) {
    uint words[3] = {0};
#ifdef ON_NVIDIA
    global const void *const places[3] = {in_array(view, TS_ARRAY_JOINT_FORCE, 0, vertex->index),
                                          attachment_of(view, vertex)->impulse, &attachment_of(view, vertex)->work};
    UNROLLED for (uint i = 0; i < 3;
                  i++) asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(words[i]) : "l"(places[i]) : "memory");
#endif
    return (uint3)(words[0], words[1], words[2]);
}

typedef struct {
    float3 force, unheld; /* as book_node takes them */
} Pull;

/* All a patch's work-items call it after their step. One that has a node trades its velocity for the joints' force, and
 * takes the step again from `start`. */
INLINE Pull ask_island(const View *view, const Step *step, bool has_node, global ts_node_mail *mail, uint tag,
                       NodeStart start, Vertex *vertex, bool *has_stalled) {
    Pull pull = {(float3)0, (float3)0};
    if (has_node)
        post_vector(BOX(mail, velocity), tag, vertex->velocity);
#ifdef PORTABLE_WAITS /* a CPU runs work-items in turn, so all must send before any waits */
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    if (has_node) {
        pull.force = await_vector(BOX(mail, force), tag, has_stalled);
        pull.unheld = retake_node(view, step, pull.force, start, vertex);
    }
    return pull;
}
