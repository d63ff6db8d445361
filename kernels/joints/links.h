/* Tendons and cavities. Each has one force, which acts on its sites along the gradient of its length or volume.
 *
 * A tendon that is taken in is a spring, taken at the end of the step, so it is stable however stiff it is. A cavity
 * gets whatever pressure gives it its volume. */
#include "kernels/joints/sites.h"

/* Of what a link lacks, in each step: ties.h says why it is not all. */
#define FILLING_SHARE 0.2f
#define LEAST_PULLING_SHARE 0.01f

/* A tendon that is soft beside the masses that it pulls can take it all. */
INLINE scalar closing_share(const Island *island, global const ts_link *link, scalar mobility) {
    const scalar give = link->compliance / (mobility * island->step.length * island->step.length + (scalar)1e-30f);
    return link->kind == TS_LINK_VOLUME ? FILLING_SHARE : clamp(give, (scalar)LEAST_PULLING_SHARE, (scalar)1);
}

/* Returns the site's part of the length. */
INLINE scalar direct_along_tendon(const Island *island, ts_range sites, uint index) {
    global SiteWork *work = island->site_work + index;
    const wide3 back = index > sites.first ? work[-1].position - work->position : (wide3)0;
    const wide3 ahead = index + 1 < sites.first + sites.count ? work[1].position - work->position : (wide3)0;
    work->direction = unit_of(back) + unit_of(ahead);
    return size_of(ahead);
}

/* Returns the site's part of the volume. */
INLINE scalar direct_out_of_cavity(const Island *island, ts_range sites, uint index) {
    const ts_range fan = island->sites[index].fan;
    global SiteWork *all = island->site_work;
    const wide3 own = all[index].position;
    wide3 area = 0;
    for (global const uint *pair = island->entries + fan.first; pair < island->entries + fan.first + fan.count;
         pair += 2)
        area += cross(all[pair[0]].position - own, all[pair[1]].position - own);
    all[index].direction = area / 6;
    return dot(area, own - all[sites.first].position) / 18;
}

/* Of a site on a rigid body, along a unit vector. */
INLINE scalar mobility_along(const Island *island, uint site, wide3 direction) {
    const uint rigid = island->sites[site].parts[0];
    const wide3 arm = island->site_work[site].arm;
    const Screw motion = matrix_times(island->rigid_work[rigid].mobility, screw_at(arm, direction));
    return dot(direction, velocity_at(motion, arm)) * shares_of(island, rigid);
}

INLINE void spread_link_force(const Island *island, uint index, scalar force) {
    SHARE_OF(site, island->links[index].sites)
    island->site_work[site].force = island->site_work[site].direction * force;
    if (ITEM == 0)
        island->link_work[index].force = force;
}

INLINE void begin_link(const Island *island, uint index) {
    global const ts_link *link = island->links + index;
    if (link->kind == TS_LINK_TENSION) {
        SHARE_OF(site, link->sites) direct_along_tendon(island, link->sites, site);
        spread_link_force(island, index, fma(link->change, island->step.start, link->start));
        return;
    }
    scalar totals[2];
    EACH_LANE_OF(lane, link->sites.count) {
        scalar sums[2] = {0, 0};
        IN_LANE(i, lane, link->sites.count) {
            const uint site = link->sites.first + i;
            sums[0] += link->kind == TS_LINK_VOLUME ? direct_out_of_cavity(island, link->sites, site)
                                                    : direct_along_tendon(island, link->sites, site);
            const wide3 direction = island->site_work[site].direction;
            if (island->sites[site].kind == TS_SITE_RIGID)
                island->site_work[site].mobility = mobility_along(island, site, direction);
            sums[1] += dot(direction * direction, island->site_work[site].mobility);
        }
        put_lane(island, lane, 2, sums);
    }
    add_lanes(island, link->sites.count, 2, totals);
    if (ITEM == 0) {
        island->link_work[index].gained = (totals[0] - joined(link->rest)) * (link->kind == TS_LINK_VOLUME ? 1 : -1);
        island->link_work[index].mobility = totals[1];
    }
    spread_link_force(island, index, island->state[link->state]);
}

INLINE void solve_link(const Island *island, uint index, uint round) {
    global const ts_link *link = island->links + index;
    if (link->kind == TS_LINK_TENSION)
        return;
    const LinkWork work = island->link_work[index];
    const uint count = link->sites.count;
    scalar rate;
    EACH_LANE_OF(lane, count) {
        scalar sum = 0;
        IN_LANE(i, lane, count)
        sum += dot(island->site_work[link->sites.first + i].direction, site_velocity(island, link->sites.first + i));
        put_lane(island, lane, 1, &sum);
    }
    add_lanes(island, count, 1, &rate);
    const scalar closing = closing_share(island, link, work.mobility) * island->step.per_length;
    const scalar lack =
        link->start + (scalar)link->change * island->step.start - work.gained - link->compliance * work.force;
    const scalar error = (scalar)link->change * island->step.shares_per_second + closing * lack - rate;
    const scalar mobility = work.mobility * island->step.kick + link->compliance * closing;
    if (mobility == 0)
        return;
    const scalar wanted = work.force + error / mobility,
                 force = link->kind == TS_LINK_PULL ? max(wanted, (scalar)0) : wanted;
    spread_link_force(island, index, force);
    SHARE_OF(site, link->sites)
    note_change(island, round,
                island->site_work[site].direction * island->site_work[site].mobility *
                    ((force - work.force) * island->step.kick));
}
