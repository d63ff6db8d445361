/* A pass of contact, after a step. One launch takes any run of its phases, if its work-items can wait for each other:
 * a lone one can, and with JOINED so can work-groups that all run at once. Otherwise each phase is a launch. */
#include "contact_law.h"

/* On a GPU, runs of neighbouring items are dealt to the work-groups in turn, so that a short list still uses every
 * compute unit. A CPU's work-items take one run each. */
#ifdef ON_GPU
#define RUN 32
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
#define MOST_POLLS 200000

/* The first work-group adds what brings the count to a multiple of 2^31, so its top bit flips when all have come. The
 * wait is bounded: OpenCL does not promise that work-groups run at once. Returns whether they did. */
INLINE bool all_arrive(global ts_contact_counters *counters, local uint *stalled) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_num_groups(0) == 1)
        return true;
    if (get_local_id(0) == 0) {
        uint before, now, polls = 0, added = get_group_id(0) ? 1 : 0x80000001U - (uint)get_num_groups(0);
        asm volatile("atom.add.release.gpu.global.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(&counters->arrivals), "r"(added)
                     : "memory");
        do
            asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(&counters->arrivals) : "memory");
        while (!((now ^ before) >> 31) && ++polls < MOST_POLLS);
        *stalled = polls == MOST_POLLS;
        if (*stalled)
            atomic_or(&counters->has_stalled, 1);
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    return !*stalled;
}
#endif

/* Step kernels do nothing while a world has a halt flag up. */
INLINE void pause_worlds(const Surfaces *all, ts_pass pass) {
    if (get_global_id(0) == 0 && !all->counters->paused)
        all->counters->paused = 1 + pass.offset;
    FOR_SHARE_OF(flag, 2 * all->counts.worlds) all->halts[flag] |= TS_HALT_PAUSE;
}

INLINE void halt_failed_worlds(const Surfaces *all) {
    FOR_SHARE_OF(flag, 2 * all->counts.worlds) {
        if (news_of(all, flag / 2)->trouble & TS_CONTACT_FAILED && !all->worlds[flag / 2].is_tolerant)
            all->halts[flag] |= TS_HALT_CONTACT;
    }
}

/* Returns whether the later phases have anything to do, which all work-items agree on. */
INLINE bool take_phase(const Surfaces *all, global ts_push *pushes, ts_pass pass, uint phase) {
    global ts_contact_counters *counters = all->counters;
    if (phase == TS_PHASE_WATCH) {
        if (counters->paused | counters->has_stalled)
            return false;
        if (get_global_id(0) == 0)
            counters->pushes = 0;
        FOR_SHARE_OF(index, all->counts.points) watch_point(all, index, pass);
        return true;
    }
    const uint spent = counters->spent, items = phase == TS_PHASE_TOUCH ? counters->pairs : counters->pushes;
    if (spent) {
        if (phase == TS_PHASE_TOUCH)
            pause_worlds(all, pass);
        return false;
    }
    if (phase == TS_PHASE_TOUCH) {
        FOR_SHARE_OF(index, items)
        touch_pair(all, all->pairs + index, pass.kind == TS_PASS_STEP ? pushes : 0);
        return true;
    }
    if (phase == TS_PHASE_SHARE && items) {
        FOR_SHARE_OF(index, items) share_push(all, pushes, index);
        return true;
    }
    halt_failed_worlds(all);
    FOR_SHARE_OF(index, items ? all->counts.points : 0) apply_point(all, index, pass);
    return false;
}

#ifdef JOINED
__attribute__((reqd_work_group_size(JOINED, 1, 1)))
#endif
kernel void
take_pass(CONTACT_PARAMETERS, global ts_push *pushes, ts_pass pass) {
    const Surfaces all = SURFACES;
#ifdef JOINED
    local uint stalled;
#endif
    ROLLED for (uint phase = pass.first_phase; take_phase(&all, pushes, pass, phase) && phase < pass.last_phase;
                phase++) {
#ifdef JOINED
        if (!all_arrive(counters, &stalled))
            return;
#endif
    }
}
