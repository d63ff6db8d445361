/* A tie gives its two sites the same velocity, and closes a little of any gap between them.
 *
 * What the rounds leave undone, the next steps go on with. That is stable as long as a step's rounds resolve a greater
 * share of an error than the step closes of a gap, so gaps close slowly. */
#include "kernels/joints/sites.h"

#define CLOSING_SHARE 0.01f
#define RIGID_CLOSING_SHARE 5e-4f /* between rigid bodies, whose rounds gain little where a joint is narrow */

INLINE global ts_tie_state *state_of_tie(const Island *island, uint index) {
    return (global ts_tie_state *)(island->state + island->ties[index].state);
}

/* On its first site. */
INLINE void set_tie_force(const Island *island, uint site, wide3 force) {
    island->site_work[site].force = force;
    island->site_work[site + 1].force = -force;
}

/* How much faster than it should the first site goes. */
INLINE wide3 tie_error(const Island *island, uint site) {
    const bool is_rigid = island->sites[site].kind == TS_SITE_RIGID && island->sites[site + 1].kind == TS_SITE_RIGID;
    const wide3 gap = island->site_work[site].position - island->site_work[site + 1].position;
    return site_velocity(island, site) - site_velocity(island, site + 1) +
           gap * (scalar)((is_rigid ? RIGID_CLOSING_SHARE : CLOSING_SHARE) * island->step.per_length);
}

/* A tie between a rigid body and a soft one is solved with the rigid body: see rigid.h. */
INLINE bool is_of_rigid(const Island *island, uint site) {
    return island->sites[site].tie != TS_NO_PART || island->sites[site + 1].tie != TS_NO_PART;
}

/* The tie's mass is kept in its first site. */
INLINE void weigh_tie(const Island *island, uint index) {
    const uint site = island->ties[index].site;
    if (is_of_rigid(island, site))
        return;
    const wide3 mobility = site_mobility(island, site) + site_mobility(island, site + 1);
    island->site_work[site].direction = select((wide3)0, 1 / mobility, mobility > 0);
}

INLINE void solve_tie(const Island *island, uint index, uint round) {
    const uint site = island->ties[index].site;
    if (is_of_rigid(island, site))
        return;
    const wide3 mass = island->site_work[site].direction, error = select((wide3)0, tie_error(island, site), mass > 0);
    set_tie_force(island, site, island->site_work[site].force - mass * error * (1 / (scalar)island->step.kick));
    note_change(island, round, error);
}

INLINE void finish_tie(const Island *island, uint index) {
    global ts_tie_state *state = state_of_tie(island, index);
    global const SiteWork *sites = island->site_work + island->ties[index].site;
    const float3 force = convert_float3(sites->force);
    state->opening = (float)size_of(sites[0].position - sites[1].position);
    const float3 unbooked = island->is_retake ? force - vload3(0, state->force) : force;
    vstore3(times_plus3(unbooked, island->step.kick, vload3(0, state->impulse)), 0, state->impulse);
    vstore3(force, 0, state->force);
}
