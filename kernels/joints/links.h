/* Tendons and cavities. Each has one force, which acts on its sites along the gradient of its length or volume.
 *
 * A tendon that is taken in is a spring, taken at the end of the step, so it is stable however stiff it is. A cavity
 * gets whatever pressure gives it its volume. */
#include "kernels/joints/sites.h"

/* Of what a link lacks, in each step: ties.h says why it is not all. */
#define FILLING_SHARE 0.2f
#define LEAST_PULLING_SHARE 0.01f

/* What a link's lanes add up: its length or volume, its mobility, and how fast it gains. */
enum { SUM_SIZE, SUM_MOBILITY, SUM_RATE };

/* A tendon that is soft beside the masses that it pulls can take it all. */
INLINE scalar closing_share(const Island *island, global const ts_link *link, scalar mobility) {
    const scalar give = link->compliance / (mobility * island->step.length * island->step.length + (scalar)1e-30f);
    return link->kind == TS_LINK_VOLUME ? FILLING_SHARE : clamp(give, (scalar)LEAST_PULLING_SHARE, (scalar)1);
}

/* Adds the site's part of the length. */
INLINE wide3 direction_along_tendon(const Island *island, ts_range sites, uint index, scalar *size) {
    const wide3 own = get(site_work(island, index)->position);
    const wide3 back = get(site_work(island, index - (index > sites.first))->position) - own;
    const wide3 ahead = get(site_work(island, index + (index + 1 < sites.first + sites.count))->position) - own;
    const wide3 onwards = ahead * per_size_of(ahead);
    *size += dotted(ahead, onwards);
    return product_plus(back, per_size_of(back), onwards);
}

/* Adds the site's part of the volume. */
INLINE wide3 direction_out_of_cavity(const Island *island, ts_range sites, uint index, scalar *size) {
    const wide3 own = get(site_work(island, index)->position);
    wide3 area = 0;
    FROM_ON(pair, island->sites[index].fan, 0, 2)
    area = crossed_plus(get(site_work(island, island->entries[pair])->position) - own,
                        get(site_work(island, island->entries[pair + 1])->position) - own, area);
    *size = fma(dotted(area, own - get(site_work(island, sites.first)->position)), (scalar)1 / 18, *size);
    return area * ((scalar)1 / 6);
}

INLINE scalar starting_force(const Island *island, global const ts_link *link) {
    return link->kind == TS_LINK_TENSION ? fma(link->change, island->step.start, link->start)
                                         : island->state[link->state];
}

INLINE void direct_link(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    global const ts_link *link = island->links + lane.owner;
    scalar size = 0;
    IN_LANE(site, lane, link->sites) {
        const wide3 direction = link->kind == TS_LINK_VOLUME ? direction_out_of_cavity(island, link->sites, site, &size)
                                                             : direction_along_tendon(island, link->sites, site, &size);
        put(site_work(island, site)->direction, direction);
        put(site_work(island, site)->force, direction * starting_force(island, link));
    }
    lane_work(island, index)->sums[SUM_SIZE].of[0] = size;
}

/* Once the rigid bodies are weighed. A site on one is given its mobility along the link. */
INLINE void weigh_link(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    global const ts_link *link = island->links + lane.owner;
    if (link->kind == TS_LINK_TENSION)
        return;
    scalar mobility = 0;
    IN_LANE(site, lane, link->sites) {
        WORK SiteWork *work = site_work(island, site);
        const wide3 direction = get(work->direction);
        const uint rigid = island->sites[site].parts[0];
        if (island->sites[site].kind == TS_SITE_RIGID)
            put(work->mobility,
                (wide3)(dotted(direction, response_to(island->work.rigids + rigid, get(work->arm), direction)) *
                        shares_of(island, rigid)));
        mobility += dotted(direction * direction, get(work->mobility));
    }
    lane_work(island, index)->sums[SUM_MOBILITY].of[0] = mobility;
}

INLINE scalar sum_over_link(const Island *island, global const ts_link *link, uint column) {
    return sum_lanes_of(island, link->first_lane, link->sites.count, column);
}

INLINE void begin_link(const Island *island, uint index) {
    global const ts_link *link = island->links + index;
    WORK LinkWork *work = island->work.links + index;
    if (link->kind == TS_LINK_TENSION)
        return;
    work->force = starting_force(island, link);
    work->gained =
        (sum_over_link(island, link, SUM_SIZE) - joined(link->rest)) * (link->kind == TS_LINK_VOLUME ? 1 : -1);
    work->mobility = sum_over_link(island, link, SUM_MOBILITY);
}

/* A round is these three, with a barrier after each. */
INLINE void measure_link(const Island *island, uint index) {
    const ts_lane lane = island->lanes[index];
    global const ts_link *link = island->links + lane.owner;
    if (link->kind == TS_LINK_TENSION)
        return;
    scalar rate = 0;
    IN_LANE(site, lane, link->sites)
    rate += dotted(get(site_work(island, site)->direction), site_velocity(island, site));
    lane_work(island, index)->sums[SUM_RATE].of[0] = rate;
}

INLINE void solve_link(const Island *island, uint index) {
    global const ts_link *link = island->links + index;
    if (link->kind == TS_LINK_TENSION)
        return;
    WORK LinkWork *work = island->work.links + index;
    const scalar closing = closing_share(island, link, work->mobility) * island->step.per_length;
    const scalar lack =
        link->start + (scalar)link->change * island->step.start - work->gained - link->compliance * work->force;
    const scalar error =
        (scalar)link->change * island->step.shares_per_second + closing * lack - sum_over_link(island, link, SUM_RATE);
    const scalar mobility = work->mobility * island->step.kick + link->compliance * closing;
    const scalar wanted = work->force + (mobility != 0 ? error / mobility : 0),
                 force = link->kind == TS_LINK_PULL ? max(wanted, (scalar)0) : wanted;
    work->change = force - work->force;
    work->force = force;
}

INLINE void spread_link(const Island *island, uint index, uint round) {
    const ts_lane lane = island->lanes[index];
    global const ts_link *link = island->links + lane.owner;
    if (link->kind == TS_LINK_TENSION)
        return;
    const LinkWork solved = island->work.links[lane.owner];
    IN_LANE(site, lane, link->sites) {
        WORK SiteWork *work = site_work(island, site);
        put(work->force, get(work->direction) * solved.force);
        note_change(island, round, get(work->direction) * get(work->mobility) * (solved.change * island->step.kick));
    }
}

INLINE void finish_link(const Island *island, uint index) {
    global const ts_link *link = island->links + index;
    island->state[link->state] =
        (float)(link->kind == TS_LINK_TENSION ? starting_force(island, link) : island->work.links[index].force);
}
