/* How the work-items of a launch share out a list, and with JOINED how its work-groups wait for each other. */
#include "kernels/collision/points.h"

/* On a GPU, runs of neighbouring items are dealt to the work-groups in turn, so that a short list still uses every
 * compute unit. A CPU's work-items take one run each. */
#if defined ON_GPU || defined JOINED
#ifdef JOINED
#define RUN 32
#else
#define RUN min(32U, (uint)get_local_size(0))
#endif
#define GROUP_ITEM(number) (((number) / RUN * (uint)get_num_groups(0) + (uint)get_group_id(0)) * RUN + (number) % RUN)
#define FIRST_ITEM GROUP_ITEM((uint)get_local_id(0))
#define FOR_SHARE_OF(index, count)                                                                                     \
    for (uint index = FIRST_ITEM, end = (count); index < end; index += get_global_size(0))
#else
#define FOR_SHARE_OF(index, count)                                                                                     \
    for (uint run = (count) / (uint)get_global_size(0) + 1, index = run * (uint)get_global_id(0),                      \
              end = min(index + run, (count));                                                                         \
         index < end; index++)
#endif

/* For the few items that meet a condition. A work-item of a large scene has many, so it tests four at a time, and their
 * loads overlap. With KEEPS_CACHE lists are short, and each test beyond the end would go to the same line of L2. */
#if defined JOINED && !defined KEEPS_CACHE
#define ITEM_IN(first, round) ((first) + (round) * (uint)get_global_size(0))
#define TEST_ITEM(index, count, condition, round)                                                                      \
    index = ITEM_IN(first, round) < (count) ? ITEM_IN(first, round) : 0,                                               \
    chosen |= (uint)((condition) & (ITEM_IN(first, round) < (count))) << (round)
#define FOR_SHARE_WHERE(index, count, condition)                                                                       \
    for (uint first = FIRST_ITEM, chosen = 0, index; first < (count); first = ITEM_IN(first, 4))                       \
        for (TEST_ITEM(index, count, condition, 0), TEST_ITEM(index, count, condition, 1),                             \
             TEST_ITEM(index, count, condition, 2), TEST_ITEM(index, count, condition, 3);                             \
             index = ITEM_IN(first, 31 - clz(chosen & -chosen)), chosen; chosen &= chosen - 1)
#else
#define FOR_SHARE_WHERE(index, count, condition) FOR_SHARE_OF(index, count) if (condition)
#endif

/* The counters as a barrier left them. */
typedef struct {
    uint spent, has_failure, pushes, arrivals, has_stalled;
    uint queued; /* by the work-group itself, since then */
} Seen;

#ifdef JOINED
#ifdef PORTABLE_WAITS
#include "kernels/step/portable_waits.h"
#define MOST_BARRIER_POLLS MOST_POLLS
#else
#define MOST_BARRIER_POLLS 200000
#endif

/* Comes before the first barrier. */
INLINE void begin_arrivals(global const ts_contact_counters *counters, local Seen *seen) {
    if (get_local_id(0) == 0)
        *seen = (Seen){.arrivals = counters->arrivals};
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* The first four counters. To acquire what the others wrote empties the L1 cache. */
INLINE uint4 poll_counters(global ts_contact_counters *counters, bool acquires) {
#ifdef PORTABLE_WAITS
    const uint arrivals = read_arrivals(&counters->arrivals);
    return (uint4)(counters->spent, counters->has_failure, counters->pushes, arrivals);
#else
    uint x, y, z, w;
    if (acquires)
        asm volatile("ld.acquire.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "l"(counters)
                     : "memory");
    else
        asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "l"(counters)
                     : "memory");
    return (uint4)(x, y, z, w);
#endif
}

/* The first work-group adds what brings the count to a multiple of 2^31, so its top bit flips when all have come. The
 * wait is bounded: OpenCL does not promise that work-groups run at once. Returns whether they did.
 *
 * Unless it `acquires`, or finds the list stale, the others' writes must be read with `fresh_word` or `fresh_cell`. */
INLINE bool all_arrive(global ts_contact_counters *counters, local Seen *seen, bool acquires) {
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        const uint before = seen->arrivals, added = get_group_id(0) ? 1 : 0x80000001U - (uint)get_num_groups(0);
        uint polls = 0;
        uint4 now;
#ifdef PORTABLE_WAITS
        count_arrival(&counters->arrivals, added);
#else
        asm volatile("red.add.release.gpu.global.u32 [%0], %1;" ::"l"(&counters->arrivals), "r"(added) : "memory");
#endif
        do
            now = poll_counters(counters, acquires);
        while (!((now.w ^ before) >> 31) && ++polls < MOST_BARRIER_POLLS);
        if (!acquires && now.x)
            poll_counters(counters, true);
        *seen = (Seen){now.x, now.y, now.z, now.w, polls == MOST_BARRIER_POLLS};
        if (polls == MOST_BARRIER_POLLS)
            atomic_or(&counters->has_stalled, 1);
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    return !seen->has_stalled;
}
#endif
