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
    return fresh_word(&news_of(all, world)->trouble) & TS_CONTACT_FAILED && !all->worlds[world].is_tolerant;
}

INLINE void halt_failed_worlds(const Surfaces *all) {
    FOR_SHARE_OF(flag, 2 * all->counts.worlds) {
        if (has_failed(all, flag / 2))
            all->halts[flag] |= TS_HALT_CONTACT;
    }
}

INLINE void list_push(const Surfaces *all, global ts_push *pushes, const ts_push *push) {
    const uint place = add_to(&all->counters->pushes, 1) & ~TS_UNLISTED_PUSH;
    if (place < all->counts.touches)
        pushes[place] = *push;
    else
        atomic_or(&all->counters->crowded, TS_CROWDED_TOUCHES);
}

/* From their counter. */
INLINE uint listed_pushes(const Surfaces *all, uint counter) {
    return min(counter & ~TS_UNLISTED_PUSH, all->counts.touches);
}

#ifdef JOINED
#define SCHEDULERS 4 /* of a compute unit, each for its own warps */

/* Queues those of the work-group's pairs that are awake, so that they can be shared out evenly. `nearby` has room for
 * the first JOINED of them. */
INLINE void sift_pairs(const Surfaces *all, uint count, local Seen *seen, local uint *nearby) {
    FOR_SHARE_WHERE(pair, count, is_awake(all, pair)) {
        const uint place = atomic_inc(&seen->queued);
        if (place < JOINED)
            nearby[place] = pair;
        else
            awake_pairs(all)[GROUP_ITEM(place)] = pair;
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}

/* Returns whether the work-item's last pair pushes. That push is not listed, but given in `push`. */
INLINE bool touch_pairs(const Surfaces *all, global ts_push *pushes, uint count, bool corrects, local Seen *seen,
                        local uint *nearby, ts_push *push) {
    sift_pairs(all, count, seen, nearby);
    /* A warp takes each branch that any of its lanes does, so a short queue is spread over several. */
    const uint queued = seen->queued, lanes = min(queued / SCHEDULERS + 1, (uint)RUN);
    const uint warp = (uint)get_local_id(0) / RUN, lane = (uint)get_local_id(0) % RUN;
    bool has_push = false;
    ROLLED for (uint place = lane < lanes ? warp * lanes + lane : queued; place < queued; place += JOINED) {
        has_push =
            touch_pair(all, place < JOINED ? nearby[place] : awake_pairs(all)[GROUP_ITEM(place)], corrects, push);
        if (has_push && place + JOINED < queued)
            list_push(all, pushes, push);
    }
    return has_push;
}
#endif
