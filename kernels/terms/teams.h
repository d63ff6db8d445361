/* Teams of work-items, for patches with so few lists that a step would wait for one work-item to walk one.
 *
 * With LIST_TEAMS, three lanes of an NVIDIA warp share a list. Each takes one axis of its arms and forces, which it
 * keeps as x; the compiler drops the work on y and z. They trade their sums, and each applies the law. So the
 * arithmetic is that of a lone work-item, and so are the bits. */
#include "kernels/terms/lists.h"

#ifdef LIST_TEAMS
#define TEAM TS_TEAM
#define LISTS_PER_WARP TS_TEAMS_PER_CHUNK
#else
#define TEAM 1
#define LISTS_PER_WARP TS_CHUNK
#endif

/* The last two lanes of a warp repeat the last team's work. */
INLINE uint team_in_warp(uint item) {
    return min(item % TS_CHUNK / TEAM, (uint)LISTS_PER_WARP - 1);
}

INLINE uint own_axis(void) {
    return (uint)get_local_id(0) % TS_CHUNK % TEAM;
}

#ifdef LIST_TEAMS
/* The whole warp must call it. */
INLINE vec from_team(vec own) {
    float axes[TEAM];
    UNROLLED for (uint axis = 0; axis < TEAM; axis++) {
        asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;"
                     : "=f"(axes[axis])
                     : "f"(own.x), "r"(TEAM * team_in_warp(get_local_id(0)) + axis));
    }
    return (vec){axes[0], axes[1], axes[2]};
}

/* From a whole vector to the lane's own axis. */
INLINE vec own_part(vec a) {
    return (vec){own_axis() == 0 ? a.x : own_axis() == 1 ? a.y : a.z, 0, 0};
}

/* Drops what was reckoned for y and z. */
INLINE vec own_axes(vec own) {
    return (vec){own.x, 0, 0};
}
#else
#define own_axes(own) (own)
#define from_team(own) (own)
#define own_part(a) (a)
#endif
