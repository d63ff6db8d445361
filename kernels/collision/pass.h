/* A pass of contact, after a period of steps. One launch takes any run of its phases, if its work-items can wait for
 * each other: a lone one can, and with JOINED so can work-groups that all run at once. Otherwise each phase is a
 * launch. */
#include "kernels/collision/apply.h"
#include "kernels/collision/extension.h"

/* Step kernels do nothing while a world has a halt flag up. */
INLINE void pause_worlds(const Surfaces *all, ts_pass pass) {
    if (get_global_id(0) == 0 && !all->counters->paused) {
        all->counters->paused = 1 + pass.period;
        all->counters->paused_segment = pass.segment;
    }
    FOR_SHARE_OF(flag, 2 * all->counts.worlds) all->halts[flag] |= TS_HALT_PAUSE;
}

INLINE bool has_failed(const Surfaces *all, uint world) {
    return news_of(all, world)->trouble & TS_CONTACT_FAILED && !all->worlds[world].is_tolerant;
}

INLINE void halt_failed_worlds(const Surfaces *all) {
    FOR_SHARE_OF(flag, 2 * all->counts.worlds) {
        if (has_failed(all, flag / 2))
            all->halts[flag] |= TS_HALT_CONTACT;
    }
}

INLINE void list_push(const Surfaces *all, global ts_push *pushes, const ts_push *push) {
    pushes[add_to(&all->counters->pushes, 1) & ~TS_UNLISTED_PUSH] = *push;
}
