/* Contact in launches of its own, between those of the steps. */
#include "kernels/collision/pass.h"

/* Returns whether the later phases have anything to do, which all work-items agree on. The local memory is for JOINED.
 */
INLINE bool take_phase(const Surfaces *all, global ts_push *pushes, ts_pass pass, uint phase, local Seen *seen,
                       local uint *nearby) {
    global ts_contact_counters *counters = all->counters;
    if (phase == TS_PHASE_WATCH) {
        if (is_held_up(all))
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
        ts_push push;
#ifdef JOINED
        if (touch_pairs(all, pushes, items, pass.kind == TS_PASS_STEP, seen, nearby, &push))
            list_push(all, pushes, &push);
#else
        FOR_SHARE_WHERE(index, items, is_awake(all, index)) {
            if (touch_pair(all, index, pass.kind == TS_PASS_STEP, &push))
                list_push(all, pushes, &push);
        }
#endif
        return true;
    }
    if (phase == TS_PHASE_SHARE && items) {
        FOR_SHARE_OF(index, listed_pushes(all, items)) share_push(all, pushes[index]);
        return true;
    }
    halt_failed_worlds(all);
    FOR_SHARE_WHERE(index, items ? all->counts.points : 0, may_be_pushed(all, index)) apply_point(all, index, pass);
    return false;
}

#ifdef JOINED
__attribute__((reqd_work_group_size(JOINED, 1, 1)))
#endif
kernel void
take_pass(CONTACT_PARAMETERS, EXTENSION_PARAMETERS, global ts_push *pushes, ts_pass pass) {
    const Surfaces all = SURFACES;
    local Seen seen;
#ifdef JOINED
    const Extension with = EXTENSION;
    local uint nearby[JOINED];
    begin_arrivals(counters, &seen);
#else
    local uint *nearby = 0;
#endif
    ROLLED for (uint phase = pass.first_phase;
                take_phase(&all, pushes, pass, phase, &seen, nearby) && phase < pass.last_phase; phase++) {
#ifdef JOINED
        if (!all_arrive(counters, &seen, true))
            return;
        if (phase == TS_PHASE_WATCH && seen.spent && !extend_jointly(&all, &with, &seen)) {
            if (!seen.has_stalled)
                pause_worlds(&all, pass);
            return;
        }
#endif
    }
}
