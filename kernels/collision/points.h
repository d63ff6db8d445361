/* The buffers that every contact kernel takes, and where a point is. */
#include "kernels/step/integrate.h"

#include "kernels/collision/contact.h"

/* Of the nominal thickness, beyond the true one. */
#define ANCHOR_REACH 0.25f /* a pair that parts further loses its anchor */
#define SAFE_REACH 0.3f    /* the same, with room for rounding */

#define CONTACT_PARAMETERS                                                                                             \
    BUFFER_PARAMETERS, global const ts_contact_world *restrict contact_worlds, global const ts_owner *restrict owners, \
        global const ts_point *restrict points, global float4 *arrays, global float *reach,                            \
        global ts_contact_pair *pairs, global ts_contact_counters *counters, ts_contact_sizes counts

typedef struct {
    View view; /* of no body yet */
    global uint *halts;
    global const ts_contact_world *worlds;
    global const ts_owner *owners;
    global const ts_point *points;
    global float4 *arrays;
    global float *reach; /* a point's path and its next period; below 0 while its world stands still */
    global ts_contact_pair *pairs;
    global ts_contact_counters *counters;
    ts_contact_sizes counts;
} Surfaces;

#define SURFACES                                                                                                       \
    { WHOLE_VIEW, results, contact_worlds, owners, points, arrays, reach, pairs, counters, counts }

#define OF_POINT(all, array, point) (all)->arrays[(array) * (all)->counts.points + (point)]

/* With KEEPS_CACHE, the barriers of a pass leave stale lines in the L1 cache. So all that another work-group may have
 * written in the pass or the one before is read with these, which go past it. */
INLINE uint fresh_word(global const void *place) {
#ifdef KEEPS_CACHE
    uint word;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(place));
    return word;
#else
    return *(global const uint *)place;
#endif
}

INLINE float4 fresh_cell(global const void *place) {
#ifdef KEEPS_CACHE
    float x, y, z, w;
    asm volatile("ld.relaxed.gpu.global.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
                 : "l"(place));
    return (float4)(x, y, z, w);
#else
    return *(global const float4 *)place;
#endif
}

#define FRESH(all, array, point) fresh_cell(&OF_POINT(all, array, point))

INLINE global const ts_owner *owner_of(const Surfaces *all, uint point) {
    return all->owners + all->points[point].owner;
}

INLINE global ts_contact_news *news_of(const Surfaces *all, uint world) {
    return (global ts_contact_news *)(all->counters + 1) + world;
}

/* A look at a word that others may be changing, to spare an atomic that would change nothing. That races, which is
 * harmless where it was tried. Elsewhere it gives `unknown`. */
INLINE uint racy_word(global const void *place, uint unknown) {
#ifdef ON_NVIDIA
    return *(global const uint *)place;
#else
    return unknown;
#endif
}

/* Thousands may have the same to say, so they look first. */
INLINE uint known_trouble(const Surfaces *all, uint world) {
    return racy_word(&news_of(all, world)->trouble, 0);
}

INLINE void report(const Surfaces *all, uint world, uint known, uint trouble) {
    if (trouble & ~known)
        atomic_or(&news_of(all, world)->trouble, trouble);
    if (trouble & ~known & TS_CONTACT_FAILED)
        atomic_or(&all->counters->has_failure, 1);
}

/* The list of pairs is about to be whole again. */
INLINE void end_pause(const Surfaces *all) {
    if (get_global_id(0) == 0)
        all->counters->paused = all->counters->spent = 0;
    for (uint i = get_global_id(0); i < 2 * all->counts.worlds; i += get_global_size(0))
        all->halts[i] &= ~TS_HALT_PAUSE;
}

/* Whether a search for pairs was queued ahead in vain. */
INLINE bool is_needless(const Surfaces *all, uint occasion) {
    return occasion == TS_LIST_IF_AWAITED && all->counters->standing != TS_AWAITS_LIST;
}

/* Whether the host or a search must act before any pass. */
INLINE bool is_held_up(const Surfaces *all) {
    return all->counters->paused | all->counters->has_stalled | (all->counters->pairs > all->counts.capacity);
}

INLINE View view_of(const Surfaces *all, global const ts_owner *owner) {
    return view_at(all->view, owner->world, owner->body);
}

INLINE global ts_meeting *meetings_of(const Surfaces *all) {
    return (global ts_meeting *)news_of(all, all->counts.worlds);
}

INLINE uint corner_of(uint4 face, uint corner) {
    return corner == 1 ? face.y : corner == 2 ? face.z : face.x;
}

INLINE float length3(float3 a) {
    return sqrt(inner3(a, a));
}

INLINE float3 offset_between(float4 from, float4 to, float word_length) {
    return convert_float4(as_int4(as_uint4(to) - as_uint4(from))).xyz * word_length;
}

/* Integer sums do not depend on their order. A work-item that is alone needs no atomics. */
INLINE uint add_to(global uint *sum, uint amount) {
#ifndef ON_GPU
    if (get_global_size(0) == 1) {
        *sum += amount;
        return *sum - amount;
    }
#endif
    return atomic_add(sum, amount);
}

INLINE void add_wide(global uint *words, float amount) {
    ulong count = as_ulong((long)clamp(amount + copysign(0.5f, amount), -0x1p62f, 0x1p62f));
#ifdef ON_NVIDIA
    add_long(words, count);
#else
    if (count == 0)
        return;
    uint low = (uint)count, before = add_to(words, low), high = (uint)(count >> 32) + (before + low < before);
    if (high)
        add_to(words + 1, high);
#endif
}

typedef struct {
    long3 position; /* in the body's finest lengths */
    float3 velocity;
} Place;

/* With `is_taken`, the state is that after the step, and the place is where the step began. */
INLINE Place place_of(const View *view, global const ts_owner *owner, global const ts_point *point, uint vertex,
                      uint step_index, bool is_taken) {
    if (vertex != TS_NO_INDEX) {
        uint side = side_before(view->world, step_index + is_taken);
        float3 velocity = as_float4(*in_array(view, TS_ARRAY_VELOCITY, side, vertex)).xyz;
        ulong3 position =
            join_position(*in_array(view, TS_ARRAY_WORD, side, vertex), *in_array(view, TS_ARRAY_ENDS, 0, vertex));
        return (Place){as_long3(is_taken ? position - stride_of(view, view->world->step, velocity) : position),
                       velocity};
    }
    const Step step = step_of(view->world, step_index);
    global const ts_kinematic_pose *pose = view->poses + owner->pose;
    const float3 change = (float3)(point->free[0], point->free[1], point->free[2]);
    const float3 own = times_plus3(change, step.start, (float3)(point->rest[0], point->rest[1], point->rest[2]));
    float position[3], velocity[3];
    UNROLLED for (uint axis = 0; axis < 3; axis++) {
        float4 row = pose_row(pose, &step, axis);
        position[axis] = (inner3(row.xyz, own) + row.w) / finest_length(view);
        velocity[axis] = fma(inner3(row.xyz, change), step.shares_per_second, pose_velocity(pose, &step, axis, own));
    }
    return (Place){convert_long3((float3)(position[0], position[1], position[2])),
                   (float3)(velocity[0], velocity[1], velocity[2])};
}

INLINE float4 word_at(global const ts_owner *owner, long3 position) {
    return as_float4(convert_uint4(as_ulong4(position.xyzz >> owner->shift)) + vload3(0, owner->origin_word).xyzz);
}
