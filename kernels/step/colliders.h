/* The response of a vertex to the colliders.
 *
 * It works on velocities: a vertex may close its gap in this step and no more. So contact adds no stiffness, never
 * shortens the step, and cannot be tunnelled through.
 *
 * Friction is Coulomb's, with two memories. Each push adds to the touch's grip, and each step can spend about the mean
 * of what was added. So a sliding vertex loses just what Coulomb's law asks, but is deaf to ringing, which it would
 * otherwise feed as a bow does a string. And a vertex that slips a little in a lull is drawn back afterwards, or the
 * body would creep. */
#include "kernels/step/poses.h"

#define PUSH_OUT_RATE 10.0f    /* 1/s, for a vertex that starts deep inside */
#define MEAN_SHARE 0.02f       /* of the latest push, in the mean of a touch that is no longer new */
#define RESERVE_STEPS 4.0f     /* of grip, that are kept for lulls. Friction sets in this late */
#define SURPLUS_SHARE 0.01f    /* of the grip beyond the reserve, in each step */
#define DRAW_BACK_SHARE 0.004f /* of the slip, in each step */
#define TOUCH_RANGE 10.0f      /* slip limits: a vertex that gets this far spends the rest of its grip, and is free */
#define LEAST_MOBILITY 1e-3f   /* a vertex that is guided more nearly along a surface is hardly pushed */
#define GAP_NOISE 2.4e-7f      /* four roundings of a float */

/* The signed distance of a point in the frame of a collider that is no plane, and the outward normal there. */
INLINE float distance_to(global const ts_kinematic_pose *pose, float3 point, float3 *normal) {
    *normal = (float3)(0, 0, 1);
    float3 beyond = fabs(point) - vload3(0, pose->half_size), outside = max(beyond, (float3)0);
    float distance = sqrt(inner3(outside, outside));
    if (distance > 0) {
        *normal = outside / distance;
    } else {
        distance = max(beyond.x, max(beyond.y, beyond.z));
        *normal = distance == beyond.x ? (float3)(1, 0, 0) : distance == beyond.y ? (float3)(0, 1, 0) : *normal;
    }
    *normal = copysign(*normal, point);
    return distance - pose->radius;
}

/* The least speed away from the surface that a vertex may have. What a step or two pressed in is undone at once. A
 * vertex that is deeper than `shallow` started there, and leaves slowly. */
INLINE float least_parting(const Step *step, float gap, float noise, float shallow, float parting) {
    float depth = max(-gap - noise, 0.0f);
    float leaving = fma(depth, PUSH_OUT_RATE, depth < shallow ? max(-parting, 0.0f) : 0);
    return min((gap > noise ? -gap : depth) * step->per_length, leaving);
}

/* A touch has no word to spare for its grip, and its slip has digits to spare: each axis lends its lowest byte. */
INLINE float3 join_grip(float3 slip, float grip) {
    uint3 bytes = (uint3)(as_uint(grip) + 0x80) >> (uint3)(24, 16, 8) & 0xff;
    return as_float3(((as_uint3(slip) + 0x80) & ~0xffU) | bytes);
}

INLINE float3 split_grip(float3 joined, float *grip) {
    uint3 bytes = (as_uint3(joined) & 0xff) << (uint3)(24, 16, 8);
    *grip = as_float(bytes.x | bytes.y | bytes.z);
    return as_float3(as_uint3(joined) & ~0xffU);
}

/* Takes a step's gain of grip into the mean, and returns that. A new touch weighs all its steps alike, so its friction
 * is whole from the first. */
INLINE float follow_mean(const View *view, float gain, Touch *touch) {
    const uint mask = collider_mask(view), age = min((touch->mark >> TS_AGE_SHIFT) + 1, (uint)TS_FULL_AGE);
    const float before = as_float((touch->mark & ~mask) << (32 - TS_AGE_SHIFT) >> 1);
    const float mean = fma(gain - before, age < TS_FULL_AGE ? 1 / (float)age : MEAN_SHARE, before);
    touch->mark =
        age << TS_AGE_SHIFT | (((as_uint(mean) >> (31 - TS_AGE_SHIFT)) + mask / 2) & ~mask) | (touch->mark & mask);
    return mean;
}

/* The change of velocity that friction makes, up to `most`. Moves the slip on by a step. */
INLINE float3 friction_of(const Step *step, float3 sliding, float most, float slip_limit, float3 *slip) {
    float3 change = -times_plus3(*slip, DRAW_BACK_SHARE * step->per_length, sliding);
    float square = inner3(change, change);
    if (square > most * most)
        change *= most * inverse_root_of(square + 1e-36f);
    *slip = times_plus3(sliding + change, step->length, *slip);
    square = inner3(*slip, *slip);
    if (square > slip_limit * slip_limit)
        *slip *= slip_limit * inverse_root_of(square);
    return change;
}

/* The slot of the vertex's touch on a collider, or TS_MOST_TOUCHES. */
INLINE uint find_touch(const View *view, const Vertex *vertex, uint collider) {
    uint found = TS_MOST_TOUCHES;
    UNROLLED for (uint slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (slot < touch_slots(view) && vertex->live >> slot & 1 &&
            collider_of(view, &vertex->touches[slot]) == collider)
            found = slot;
    }
    return found;
}

/* Constant indices keep the touches in registers. A compiler would make a branch here into a choice of addresses. */
INLINE Touch take_touch(const View *view, Vertex *vertex, uint slot) {
    Touch touch = vertex->touches[0];
    UNROLLED for (uint other = 1; other < TS_MOST_TOUCHES; other++) {
        if (other >= touch_slots(view))
            continue;
        const float3 slip = vertex->touches[other].slip;
        const float4 given = vertex->touches[other].given;
        const uint mark = vertex->touches[other].mark;
        touch.mark = other == slot ? mark : touch.mark;
        touch.slip = other == slot ? slip : touch.slip;
        touch.given = other == slot ? given : touch.given;
    }
    vertex->live &= ~(1U << slot);
    return touch;
}

/* Returns false when every slot is taken. It has no branch for the same reason. */
INLINE bool keep_touch(const View *view, Vertex *vertex, Touch touch) {
    bool kept = false;
    UNROLLED for (uint slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (slot >= touch_slots(view))
            continue;
        const bool takes = !kept & !(vertex->live >> slot & 1);
#ifdef ON_NVIDIA /* where the choices below would spill registers */
        if (takes)
            vertex->touches[slot] = touch;
#else
        const Touch old = vertex->touches[slot];
        vertex->touches[slot].mark = takes ? touch.mark : old.mark;
        vertex->touches[slot].slip = takes ? touch.slip : old.slip;
        vertex->touches[slot].given = takes ? touch.given : old.given;
#endif
        vertex->live |= (uint)takes << slot;
        kept |= takes;
    }
    return kept;
}

/* A collider, as one vertex meets it. */
typedef struct {
    uint collider;
    float gap, noise, friction;
    float3 normal, velocity;
} Surface;

/* Most vertices touch nothing, and are too far from a still collider to get there in this step. */
INLINE bool is_clear(const View *view, const Step *step, float gap, const Vertex *vertex) {
    float reach = gap * step->per_length;
    return !vertex->live & (gap > view->slip_limit) & (reach * reach > inner3(vertex->velocity, vertex->velocity));
}

INLINE float gap_noise(float3 position, float3 origin, float3 normal) {
    return GAP_NOISE * inner3(fabs(position) + fabs(origin), fabs(normal));
}

/* A pin bears what a push has along the axes that it holds, so the push must be that much greater. */
INLINE void apply_normal_impulse(const View *view, const Step *step, const Surface *surface, int3 held,
                                 Vertex *vertex) {
    const float3 normal = surface->normal;
    float3 relative = vertex->velocity - surface->velocity;
    float parting = inner3(relative, normal);
    float least = least_parting(step, surface->gap, surface->noise, TOUCH_RANGE * view->slip_limit, parting);
    float push = max(least - parting, 0.0f);

    uint slot = find_touch(view, vertex, surface->collider);
    if (push == 0 && slot == TS_MOST_TOUCHES)
        return;
    if (view->features & TS_HAS_ATTACHMENTS && any(held)) {
        const float3 free = select(normal, (float3)0, held);
        const float mobility = inner3(free, free);
        push *= mobility / max(mobility * mobility, LEAST_MOBILITY * LEAST_MOBILITY);
        relative = times_plus3(free, push, relative);
        parting = inner3(relative, normal);
    }
    Touch touch = {(float3)0, surface->collider, (float4)0};
    if (slot < TS_MOST_TOUCHES)
        touch = take_touch(view, vertex, slot);
    bool leaves = push == 0 && surface->gap > TOUCH_RANGE * view->slip_limit;
    float grip;
    float3 slip = split_grip(touch.slip, &grip), sliding = times_plus3(normal, -parting, relative);
    slip = times_plus3(normal, -inner3(slip, normal), slip);
    grip = fma(surface->friction, push, grip);
    const float mean = follow_mean(view, surface->friction * push, &touch);
    const float most = leaves ? grip : min(fma(grip, SURPLUS_SHARE, mean * (1 - RESERVE_STEPS * SURPLUS_SHARE)), grip);
    float3 braking = friction_of(step, sliding, most, view->slip_limit, &slip);
    touch.slip = join_grip(slip, grip - most);

    /* Only what can add energy counts as work: the surface's motion, pushing out and drawing back. */
    float3 change = times_plus3(normal, push, braking);
    float work =
        fma(push, max(least, 0.0f), inner3(change, surface->velocity)) + max(inner3(braking, sliding + braking), 0.0f);
    vertex->velocity += change;
    touch.given += (float4)(change, work) * (1 / vertex->inverse_mass);
    if (leaves || !keep_touch(view, vertex, touch))
        book_touch(view, vertex->index, metres_of(view, vertex), &touch);
}

/* A vertex that glides towards a box's rim, level with a face or above it, stays outside as long as it stays above that
 * face. Taking the face in place of the rim hides the seam between two boxes that are flush. */
INLINE float glide_over_rim(global const ts_kinematic_pose *pose, float3 point, float3 motion, float slack, float gap,
                            float3 *normal) {
    const float3 beyond = fabs(point) - vload3(0, pose->half_size), outward = copysign((float3)1, point);
    const float3 after = select((float3)-INFINITY, fma(outward, motion, beyond), beyond >= -slack);
    const float best = max(after.x, max(after.y, after.z));
    const float plain = gap + inner3(*normal, motion);
    if (plain >= 0 || best <= plain)
        return gap;
    const float3 axis = best == after.x ? (float3)(1, 0, 0) : best == after.y ? (float3)(0, 1, 0) : (float3)(0, 0, 1);
    *normal = axis * outward;
    return inner3(axis, beyond);
}

/* A collider's pose at the start of a step. */
typedef struct {
    float4 x, y, z;
} Frame;

INLINE Frame frame_of(global const ts_kinematic_pose *pose, const Step *step) {
    return (Frame){pose_row(pose, step, 0), pose_row(pose, step, 1), pose_row(pose, step, 2)};
}

INLINE float3 origin_of(const Frame *frame) {
    return (float3)(frame->x.w, frame->y.w, frame->z.w);
}

INLINE float3 into_frame(const Frame *frame, float3 a) {
    return times_plus3(frame->x.xyz, a.x, times_plus3(frame->y.xyz, a.y, frame->z.xyz * a.z));
}

/* The collider as a point meets it that goes at `moving`. The last three are in the collider's own frame. */
INLINE Surface meet_surface(const View *view, const Step *step, uint index, const Frame *frame, float3 position,
                            float3 moving, float3 point, float gap, float3 own_normal) {
    global const ts_kinematic_pose *pose = view->poses + view->first_collider + index;
    const float3 velocity = (float3)(pose_velocity(pose, step, 0, point), pose_velocity(pose, step, 1, point),
                                     pose_velocity(pose, step, 2, point));
    if (!pose->is_plane && pose->radius == 0)
        gap = glide_over_rim(pose, point, into_frame(frame, (moving - velocity) * step->length),
                             view->slip_limit + gap_noise(position, origin_of(frame), (float3)1), gap, &own_normal);
    const float3 normal =
        (float3)(inner3(frame->x.xyz, own_normal), inner3(frame->y.xyz, own_normal), inner3(frame->z.xyz, own_normal));
    return (Surface){index, gap, gap_noise(position, origin_of(frame), normal), pose->friction, normal, velocity};
}

INLINE void collide_with(const View *view, const Step *step, uint index, float3 position, int3 held, Vertex *vertex) {
    global const ts_kinematic_pose *pose = view->poses + view->first_collider + index;
    const Frame frame = frame_of(pose, step);
    const float3 point = into_frame(&frame, position - origin_of(&frame));
    float3 normal = (float3)(0, 0, 1);
    const float gap = pose->is_plane ? point.z : distance_to(pose, point, &normal);
    if (!pose->moves && is_clear(view, step, gap, vertex))
        return;
    const Surface surface = meet_surface(view, step, index, &frame, position, vertex->velocity, point, gap, normal);
    apply_normal_impulse(view, step, &surface, held, vertex);
}

/* Most scenes start with a floor. Its short way has one branch, and no load that waits for another. */
INLINE void collide_with_floor(const View *view, const Step *step, float3 position, int3 held, Vertex *vertex) {
    global const ts_kinematic_pose *pose = view->poses + view->first_collider;
    float4 row_x = pose_term(pose, 0, 0), row_y = pose_term(pose, 0, 1), row_z = pose_term(pose, 0, 2);
    float3 origin = (float3)(row_x.w, row_y.w, row_z.w), normal = (float3)(row_x.z, row_y.z, row_z.z);
    const Surface surface = {
        0, inner3(normal, position - origin), gap_noise(position, origin, normal), pose->friction, normal, (float3)0};
    if (view->has_floor & !is_clear(view, step, surface.gap, vertex))
        apply_normal_impulse(view, step, &surface, held, vertex);
}

INLINE void collide(const View *view, const Step *step, int3 held, Vertex *vertex) {
    float3 position = metres_of(view, vertex);
    collide_with_floor(view, step, position, held, vertex);
    for (uint i = view->has_floor; view->features & TS_HAS_OBSTACLES && i < view->collider_count; i++)
        collide_with(view, step, i, position, held, vertex);
}
