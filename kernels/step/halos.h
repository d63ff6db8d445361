/* How the patches of `resident` wait for each other, on a device that lets them.
 *
 * They trade halos through global memory. There is no barrier over the whole device, and no flag beside the data: each
 * 16-byte halo message carries the number of its step, and a work-item reads its halo message until that number is
 * right. So a step costs one trip through the L2 cache. Two boxes a vertex are enough, since a patch cannot get two
 * steps ahead of a neighbour that it needs halo messages from.
 *
 * Every wait is bounded: OpenCL does not promise that work-groups run at once, and if they do not, the host goes back
 * to `fused`. */
#include "kernels/step/patch.h"

/* In double precision a position's extra bits take most of its message's tag, and a second message has all of that. */
#define TAG_MASK (IS_PRECISE ? (1U << TS_SCALE_BITS) - 1 : ~0U)

#ifdef PORTABLE_WAITS
#include "kernels/step/portable_waits.h"
#else
#define MOST_POLLS 50000

/* 128-bit accesses that are atomic and coherent across the device: NVIDIA, from Volta on. */
INLINE void post(global uint4 *box, uint4 message) {
    ulong2 halves = as_ulong2(message);
    asm volatile("{ .reg .b128 t; mov.b128 t, {%1, %2}; st.relaxed.gpu.global.b128 [%0], t; }" ::"l"(box),
                 "l"(halves.x), "l"(halves.y));
}

INLINE uint4 peek(global const uint4 *box) {
    ulong low, high;
    asm volatile("{ .reg .b128 t; ld.relaxed.gpu.global.b128 t, [%2]; mov.b128 {%0, %1}, t; }"
                 : "=l"(low), "=l"(high)
                 : "l"(box));
    return as_uint4((ulong2)(low, high));
}

/* Returns the count before. What the caller wrote is seen by whoever then reads the count. */
INLINE uint count_arrival(global uint4 *count, uint added) {
    uint before;
    asm volatile("atom.add.release.gpu.global.u32 %0, [%1], %2;" : "=r"(before) : "l"(count), "r"(added) : "memory");
    return before;
}

INLINE uint read_arrivals(global const uint4 *count) {
    uint now;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(count) : "memory");
    return now;
}
#endif

INLINE global uint4 *message_at(const View *view, global uint4 *halo_buffer, uint tag, uint vertex) {
    return halo_buffer + ts_halo_cells(view->features) * ((tag & 1) * view->stride + vertex);
}

INLINE void send(const View *view, global uint4 *halo_buffer, uint tag, uint index, const Vertex *vertex) {
    global uint4 *box = message_at(view, halo_buffer, tag, index);
    const uint4 word = word_of(view, vertex);
    post(box, (uint4)(word.xyz, (word.w & ~TAG_MASK) | (tag & TAG_MASK)));
    if (IS_PRECISE || view->features & TS_HAS_VISCOSITY)
        post(box + 1, (uint4)(as_uint3(vertex->velocity), tag));
}

/* Returns whether a halo message failed to come. The last work-items fetch first, as they have no vertex to advance. */
INLINE bool receive(const View *view, const ts_patch *patch, global const uint *restrict halos,
                    global uint4 *halo_buffer, uint tag, Tile tile) {
    const bool has_two = IS_PRECISE || view->features & TS_HAS_VISCOSITY;
    for (uint i = GROUP - 1 - get_local_id(0); i < patch->halo_count; i += GROUP) {
        global const uint4 *box = message_at(view, halo_buffer, tag, patch->body_vertex + halos[patch->first_halo + i]);
        uint scale = tile.words[patch->owned + i].w, polls = 0;
        uint4 word, velocity;
        do {
            if (++polls > MOST_POLLS)
                return true;
            word = peek(box);
            velocity = has_two ? peek(box + 1) : word;
        } while ((word.w ^ tag) & TAG_MASK || velocity.w != tag);
        put_corner(view->features, tile, patch->owned + i, (uint4)(word.xyz, (word.w & ~TAG_MASK) | (scale & TAG_MASK)),
                   as_float4(velocity));
    }
    return false;
}

/* A launch of no steps finds out whether all the work-groups run at once: each signs in and waits for the rest. */
INLINE bool all_present(global uint4 *halo_buffer) {
    atomic_inc((global uint *)halo_buffer);
    for (uint polls = 0; polls < MOST_POLLS / 25; polls++)
        if (peek(halo_buffer).x == get_num_groups(0))
            return true;
    return false;
}

/* A barrier over one body's patches, for one work-item of each. The first patch adds what brings the body's count to a
 * multiple of 2^31, so its top bit flips when all have come. The counts lie behind the boxes. Returns whether all came.
 */
INLINE bool meet_patches(const View *view, global uint4 *halo_buffer, uint body) {
    global uint4 *count = halo_buffer + 4 * view->stride + body;
    const uint added = get_group_id(0) == view->body->first_patch ? 0x80000001U - view->body->patch_count : 1;
    const uint before = count_arrival(count, added);
    uint now, polls = 0;
    do
        now = read_arrivals(count);
    while (!((now ^ before) >> 31) && ++polls < MOST_POLLS);
    return polls < MOST_POLLS;
}
