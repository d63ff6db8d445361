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

INLINE void set_tie_force(const Island *island, uint site, uint partner, wide3 force) {
    put(site_work(island, site)->force, force);
    put(site_work(island, partner)->force, -force);
}

INLINE void begin_tie(const Island *island, uint index) {
    const uint site = island->ties[index].site;
    set_tie_force(island, site, site + 1, load_wide3(state_of_tie(island, index)->force));
}

/* How much faster than its partner a site should go. */
INLINE wide3 closing_velocity(const Island *island, uint site, uint partner, float share) {
    const wide3 gap = get(site_work(island, partner)->position) - get(site_work(island, site)->position);
    return gap * (scalar)(share * island->step.per_length);
}

/* Changes the force on a site by what its tie's mass needs to gain `lack`. */
INLINE void pull_site(const Island *island, uint site, uint partner, wide3 lack, uint round) {
    WORK const SiteWork *work = site_work(island, site);
    set_tie_force(island, site, partner,
                  product_plus(get(work->direction) * wide_inverse(island->step.kick), lack, get(work->force)));
    note_change(island, round, lack);
}

/* A tie between a rigid body and a soft one is solved with the rigid body: see rigid.h. */
INLINE bool is_of_rigid(const Island *island, uint site) {
    return island->sites[site].partner != TS_NO_PART || island->sites[site + 1].partner != TS_NO_PART;
}

/* The tie's mass is kept in its first site. */
INLINE void weigh_tie(const Island *island, uint index) {
    const uint site = island->ties[index].site;
    if (is_of_rigid(island, site))
        return;
    wide3 mobility = 0;
    ROLLED for (uint end = site; end < site + 2; end++) mobility += site_mobility(island, end);
    put(site_work(island, site)->direction, select((wide3)0, inverses_of(mobility), mobility > 0));
}

INLINE void solve_tie(const Island *island, uint index, uint round) {
    const uint site = island->ties[index].site;
    if (is_of_rigid(island, site))
        return;
    const bool is_rigid = island->sites[site].kind == TS_SITE_RIGID;
    const wide3 lack = site_velocity(island, site + 1) - site_velocity(island, site) +
                       closing_velocity(island, site, site + 1, is_rigid ? RIGID_CLOSING_SHARE : CLOSING_SHARE);
    pull_site(island, site, site + 1, select((wide3)0, lack, get(site_work(island, site)->direction) > 0), round);
}

INLINE void finish_tie(const Island *island, uint index) {
    global ts_tie_state *state = state_of_tie(island, index);
    const uint site = island->ties[index].site;
    const float3 force = convert_float3(get(site_work(island, site)->force));
    const float3 gap =
        convert_float3(get(site_work(island, site)->position) - get(site_work(island, site + 1)->position));
    state->opening = sqrt(inner3(gap, gap));
    const float3 unbooked = island->is_retake ? force - vload3(0, state->force) : force;
    vstore3(times_plus3(unbooked, island->step.kick, vload3(0, state->impulse)), 0, state->impulse);
    vstore3(force, 0, state->force);
}
