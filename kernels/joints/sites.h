/* Sites: where they are, how fast they go, and how readily they give way. */
#include "kernels/joints/nodes.h"

/* The nodes of a soft site after its first. Places and velocities are taken from that one, since the weights add up to
 * 1 only as floats do. */
#define EACH_FURTHER_NODE(i, site) ROLLED for (uint i = 1; i < 4 && (site)->parts[i] != TS_NO_PART; i++)

/* A site above a triangle also turns with it, so its force has no moment that the corners lack. Returns its lift. */
INLINE wide3 raise_site(const Island *island, global const ts_site *site, WORK SiteWork *work) {
    wide3 corners[3];
    UNROLLED for (uint i = 0; i < 3; i++) corners[i] = get(node_work(island, site->parts[i])->position);
    const wide3 doubled = crossed(corners[1] - corners[0], corners[2] - corners[0]);
    const scalar per_size = per_size_of(doubled);
    const wide3 normal = doubled * per_size, lift = normal * (scalar)site->height;
    put(work->arm, normal);
    UNROLLED for (uint i = 0; i < 3; i++)
        put(work->leans[i], crossed(lift, corners[(i + 2) % 3] - corners[(i + 1) % 3]) * per_size);
    return lift;
}

INLINE wide3 mobility_by(const Island *island, global const ts_site *site, WORK const SiteWork *work, uint corner) {
    const float3 lean = site->height != 0 ? convert_float3(get(work->leans[corner % 3])) : (float3)0;
    const float weight = fabs(site->weights[corner]) + (site->height != 0 ? sqrt(inner3(lean, lean)) : 0);
    return get(node_work(island, site->parts[corner])->mobility) *
           (scalar)(weight * island->nodes[site->parts[corner]].shared_by);
}

INLINE void place_soft_site(const Island *island, uint index) {
    global const ts_site *site = island->sites + index;
    WORK SiteWork *work = site_work(island, index);
    if (site->kind != TS_SITE_SOFT)
        return;
    const wide3 first = get(node_work(island, site->parts[0])->position);
    wide3 offset = site->height != 0 ? raise_site(island, site, work) : (wide3)0;
    wide3 mobility = mobility_by(island, site, work, 0);
    EACH_FURTHER_NODE(i, site) {
        offset = product_plus(get(node_work(island, site->parts[i])->position) - first, site->weights[i], offset);
        mobility += mobility_by(island, site, work, i);
    }
    put(work->position, first + offset);
    put(work->mobility, mobility);
}

/* One that is fixed, or on a rigid body. */
INLINE void place_firm_site(const Island *island, uint index) {
    global const ts_site *site = island->sites + index;
    WORK SiteWork *work = site_work(island, index);
    if (site->kind == TS_SITE_SOFT)
        return;
    wide3 position = load_wide3(site->weights);
    if (site->kind == TS_SITE_RIGID) {
        WORK const RigidWork *rigid = island->work.rigids + site->parts[0];
        const wide3 arm = matrix_times(rigid->rotation, position);
        position = joined3(island->rigids[site->parts[0]].origin) + rigid->centre + arm;
        put(work->arm, arm);
    }
    put(work->position, position);
    put(work->mobility, (wide3)0);
}

/* A point of a body that spins goes on an arc, so over a step it also falls towards the axis. */
INLINE wide3 arc_velocity(const Island *island, WORK const RigidWork *rigid, wide3 arm) {
    return crossed(rigid->spin, crossed(rigid->spin, arm)) * (scalar)(0.5f * island->step.length);
}

INLINE wide3 soft_site_velocity(const Island *island, uint index) {
    global const ts_site *site = island->sites + index;
    WORK const SiteWork *work = site_work(island, index);
    const wide3 first = get(node_work(island, site->parts[0])->velocity);
    wide3 velocity = first;
    EACH_FURTHER_NODE(i, site) {
        const wide3 own = get(node_work(island, site->parts[i])->velocity) - first;
        velocity = product_plus(own, site->weights[i], velocity);
        if (site->height != 0)
            velocity = product_plus(get(work->leans[i]), -dotted(get(work->arm), own), velocity);
    }
    return velocity;
}

INLINE wide3 site_velocity(const Island *island, uint index) {
    global const ts_site *site = island->sites + index;
    if (site->kind != TS_SITE_RIGID)
        return site->kind == TS_SITE_SOFT ? soft_site_velocity(island, index) : (wide3)0;
    WORK const RigidWork *rigid = island->work.rigids + site->parts[0];
    const wide3 arm = get(site_work(island, index)->arm);
    return velocity_at(rigid->motion, arm) + arc_velocity(island, rigid, arm);
}

/* How the velocity of a point of a rigid body answers an impulse there. */
INLINE wide3 response_to(WORK const RigidWork *rigid, wide3 arm, wide3 impulse) {
    return velocity_at(motion_of(rigid->mobility, (Screw){impulse, crossed(arm, impulse)}), arm);
}

/* The same for any impulse. */
INLINE Matrix response_at(WORK const RigidWork *rigid, wide3 arm) {
    return (Matrix){response_to(rigid, arm, (wide3)(1, 0, 0)), response_to(rigid, arm, (wide3)(0, 1, 0)),
                    response_to(rigid, arm, (wide3)(0, 0, 1))};
}

/* Each of a rigid body's sites and touches has an equal share of its mass. */
INLINE scalar shares_of(const Island *island, uint rigid) {
    return island->rigids[rigid].shared_by + island->work.rigids[rigid].sums[SUM_TOUCHES] + (scalar)0.5f;
}

#define IMMOBILE 1e-5f /* of a free body's mobility: less is only the give of its pins */

/* No less than the change of its velocity for a unit of impulse, if every other site got one too. */
INLINE wide3 site_mobility(const Island *island, uint index) {
    global const ts_site *site = island->sites + index;
    if (site->kind != TS_SITE_RIGID)
        return get(site_work(island, index)->mobility);
    const Matrix response = response_at(island->work.rigids + site->parts[0], get(site_work(island, index)->arm));
    const scalar norm =
        sqrt(dotted(response.x, response.x) + dotted(response.y, response.y) + dotted(response.z, response.z));
    return norm * island->rigids[site->parts[0]].mass < IMMOBILE ? 0 : norm * shares_of(island, site->parts[0]);
}
