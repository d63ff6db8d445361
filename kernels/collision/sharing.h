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
#define FIRST_ITEM                                                                                                     \
    (((uint)get_local_id(0) / RUN * (uint)get_num_groups(0) + (uint)get_group_id(0)) * RUN +                           \
     (uint)get_local_id(0) % RUN)
#define FOR_SHARE_OF(index, count)                                                                                     \
    for (uint index = FIRST_ITEM, end = (count); index < end; index += get_global_size(0))
#else
#define FOR_SHARE_OF(index, count)                                                                                     \
    for (uint run = (count) / (uint)get_global_size(0) + 1, index = run * (uint)get_global_id(0),                      \
              end = min(index + run, (count));                                                                         \
         index < end; index++)
#endif

#ifdef JOINED
#ifdef PORTABLE_WAITS
#include "kernels/step/portable_waits.h"
#define MOST_BARRIER_POLLS MOST_POLLS
#else
#define MOST_BARRIER_POLLS 200000
#endif

/* The counters as a barrier left them. */
typedef struct {
    uint spent, pushes, arrivals, has_stalled;
} Seen;

/* Comes before the first barrier. */
INLINE void begin_arrivals(global const ts_contact_counters *counters, local Seen *seen) {
    if (get_local_id(0) == 0)
        seen->arrivals = counters->arrivals;
}

/* The first work-group adds what brings the count to a multiple of 2^31, so its top bit flips when all have come. The
 * wait is bounded: OpenCL does not promise that work-groups run at once. Returns whether they did. */
INLINE bool all_arrive(global ts_contact_counters *counters, local Seen *seen) {
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        const uint before = seen->arrivals, added = get_group_id(0) ? 1 : 0x80000001U - (uint)get_num_groups(0);
        uint polls = 0, spent, pairs, pushes, arrivals;
#ifdef PORTABLE_WAITS
        count_arrival(&counters->arrivals, added);
        do
            arrivals = read_arrivals(&counters->arrivals);
        while (!((arrivals ^ before) >> 31) && ++polls < MOST_BARRIER_POLLS);
        spent = counters->spent;
        pushes = counters->pushes;
#else
        asm volatile("red.add.release.gpu.global.u32 [%0], %1;" ::"l"(&counters->arrivals), "r"(added) : "memory");
        do
            asm volatile("ld.acquire.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(spent), "=r"(pairs), "=r"(pushes), "=r"(arrivals)
                         : "l"(counters)
                         : "memory");
        while (!((arrivals ^ before) >> 31) && ++polls < MOST_BARRIER_POLLS);
#endif
        *seen = (Seen){spent, pushes, arrivals, polls == MOST_BARRIER_POLLS};
        if (polls == MOST_BARRIER_POLLS)
            atomic_or(&counters->has_stalled, 1);
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    return !seen->has_stalled;
}
#endif
