/* The phase that moves a vertex: symplectic Euler, with loads, pins and colliders.
 *
 *   kick        all forces change its velocity                  in lanes
 *   constrain   loads, pins and colliders, where it has any     one vertex at a time
 *   drift       it moves at the new velocity */
#include "kernels/step/air.h"
#include "kernels/step/colliders.h"

/* The steps of one world that a launch takes. */
typedef struct {
    uint first, count;
} Span;

/* A launch reads one of its world's two halt flags and writes the other, so all its work-items agree on what they saw.
 * Once a flag is up, the launches behind it only pass it on. */
INLINE void halt(global uint *results, uint world, ts_launch launch, uint reason) {
    atomic_or(results + 2 * world + (~launch.serial & 1), reason);
}

INLINE bool passes_halt_on(global uint *results, uint world, ts_launch launch) {
    const uint halted = results[2 * world + (launch.serial & 1)];
    if (halted && get_local_id(0) == 0)
        halt(results, world, launch, halted);
    return halted;
}

INLINE Span span_in(const View *view, uint segment, ts_launch launch) {
    const uint first = period_bound(view, segment, launch.period, false) + launch.offset;
    const uint end = period_bound(view, segment, launch.period, true);
    return (Span){first, first >= end ? 0 : min(end - first, launch.count)};
}

/* Worlds in single and in double precision each have their own program. */
INLINE bool has_own_precision(const View *view) {
    return !(view->features & TS_HAS_PRECISE) || view->world->is_precise == IS_PRECISE;
}

/* The phase of the joints moves rigid bodies. */
INLINE bool is_own(const View *view) {
    return has_own_precision(view) && !(view->features & TS_HAS_JOINTS && view->body->is_rigid);
}

/* For a launch within one period. */
INLINE Span span_of(const View *view, global uint *results, uint index, ts_launch launch) {
    const Span span = span_in(view, launch.segment, launch);
    return (Span){span.first, passes_halt_on(results, index, launch) || !is_own(view) ? 0 : span.count};
}

/* The segment after a launch's last. */
INLINE uint end_of_segments(const View *view, ts_launch launch) {
    return view->features & TS_HAS_DAMPING && launch.segments
               ? min(launch.segment + launch.segments, view->world->segments)
               : launch.segment + 1;
}

/* The half of the state that a step reads. */
INLINE uint side_before(global const ts_world_record *world, uint step) {
    return (world->side + step) & 1;
}

INLINE int3 held_axes(global const ts_attachment *attachment) {
    return vload3(0, attachment->pose) >= 0;
}

/* Gives the held axes their pins' velocity. Returns the change. */
INLINE float3 hold(const View *view, const Step *step, global const ts_attachment *attachment, Vertex *vertex) {
    float target[3];
    UNROLLED for (uint axis = 0; axis < 3; axis++) {
        int pose = attachment->pose[axis];
        target[axis] = pose < 0 ? 0 : pose_velocity(view->poses + pose, step, axis, vload3(0, attachment->arm[axis]));
    }
    int3 held = held_axes(attachment);
    float3 velocity = select(vertex->velocity, (float3)(target[0], target[1], target[2]), held);
    float3 change = (velocity - vertex->velocity) - select((float3)0, vertex->remainder, held);
    vertex->velocity = velocity;
    vertex->remainder = select(vertex->remainder, (float3)0, held);
    return change;
}

/* The springs of soft pins. Returns the change of velocity. */
INLINE float3 draw(const View *view, const Step *step, global const ts_attachment *attachment, float3 before,
                   Vertex *vertex) {
    const float3 at = metres_of(view, vertex);
    const float positions[3] = {at.x, at.y, at.z}, velocities[3] = {before.x, before.y, before.z};
    float changes[3];
    UNROLLED for (uint axis = 0; axis < 3; axis++) {
        const int pose = TS_SOFT_POSE - attachment->pose[axis];
        changes[axis] = 0;
        if (pose < 0)
            continue;
        const float3 spring = vload3(0, attachment->arm[axis]);
        const float squared = spring.z * vertex->inverse_mass;
        const float lag = fma(spring.y, step->start, spring.x - positions[axis]);
        const float slip = fma(spring.y, step->shares_per_second, -velocities[axis]);
        changes[axis] = fma(squared, lag, 2 * view->poses[pose].friction * sqrt(squared) * slip) * step->kick;
    }
    const float3 change = (float3)(changes[0], changes[1], changes[2]);
    change_velocity(vertex, change);
    return change;
}

/* What the kick needs of a vertex. */
typedef struct {
    bits_vec sums[TS_CHANNELS];
    bits scale;
    vec position; /* m, from the body's origin */
    vec velocity, remainder, external;
    real inverse_mass, drag;
} Particle;

INLINE vec sum_times(bits_vec sum, real unit) {
    return times((vec){to_real(as_whole(sum.x)), to_real(as_whole(sum.y)), to_real(as_whole(sum.z))}, unit);
}

/* Returns the force of the driven terms, for their work. That is no number if the step is too long for the air, and the
 * host then has the interval redone. */
INLINE vec kick(const View *view, const Step *step, Particle *particle) {
    global const ts_body_record *body = view->body;
    const real unit = as_real((254 + view->world->headroom - particle->scale) << 23);
    const float driven_unit = as_float((127 + view->world->headroom) << 23);
    whole overtakes = 0;
    vec force = sum_times(particle->sums[TS_ELASTIC], unit * body->modulus), driven = {0, 0, 0};
    if (ts_has_channel(view->features, TS_FINE))
        force =
            plus(force, times(sum_times(particle->sums[TS_FINE], 1.0f / (1 << TS_FINE_BITS)), unit * body->modulus));
    if (has_array(view, TS_ARRAY_EXTERNAL_FORCE))
        force = plus(force, particle->external);
    if (ts_has_channel(view->features, TS_DRIVEN))
        driven = sum_times(particle->sums[TS_DRIVEN], driven_unit * view->levels[body->first_level].start);
    if (ts_has_channel(view->features, TS_EXPOSED) && body->exposure > 0) {
        global const ts_air *air = (global const ts_air *)(view->levels + body->air);
        const vec area =
            sum_times(particle->sums[TS_EXPOSED], driven_unit * as_float((254 << 23) - as_uint(body->exposure)));
        const vec flow = minus(wind_at(air, particle->position, step->start), particle->velocity);
        driven = plus(driven, air_force(air, area, flow, step->length * particle->inverse_mass, &overtakes));
    }
    if (ts_is_driven(view->features))
        force = plus(force, driven);
    const vec gravity = {view->world->gravity[0], view->world->gravity[1], view->world->gravity[2]};
    const vec falling = times_plus(particle->velocity, -particle->drag, gravity);
    change_velocities(&particle->velocity, &particle->remainder,
                      times(times_plus(force, particle->inverse_mass, falling), step->kick));
    driven.x = overtakes ? (real)NAN : driven.x;
    return driven;
}

/* Adds the work of a force over one kick. */
INLINE real work_after(const Step *step, vec force, vec before, vec after, real work) {
    return fma(inner(force, plus(before, after)), (real)(0.5f * step->kick), work);
}

INLINE float3 load_on(const View *view, const Step *step, global const ts_attachment *attachment, uint vertex) {
    const float3 load = times_plus3(vload3(0, attachment->load_change), step->start, vload3(0, attachment->load));
    if (view->features & TS_HAS_JOINTS && has_array(view, TS_ARRAY_JOINT_FORCE) && !view->body->is_rigid)
        return load + as_float4(*in_array(view, TS_ARRAY_JOINT_FORCE, 0, vertex)).xyz;
    return load;
}

/* `before` is its velocity before the kick. */
INLINE void constrain_and_drift(const View *view, const Step *step, float3 before, Vertex *vertex) {
    const bool attached = view->features & TS_HAS_ATTACHMENTS && vertex->attachment;
    global ts_attachment *attachment = attached ? attachment_of(view, vertex) : view->attachments;
    float3 load = 0, held_change = 0;
    if (attached) {
        load = load_on(view, step, attachment, vertex->index);
        change_velocity(vertex, load * (vertex->inverse_mass * step->kick));
        held_change = hold(view, step, attachment, vertex);
        if (view->features & TS_HAS_SOFT_PINS)
            held_change += draw(view, step, attachment, before, vertex);
    }
    if (touch_slots(view) && !(attached && all(held_axes(attachment))))
        collide(view, step, attached ? held_axes(attachment) : (int3)0, vertex);
    if (attached) {
        if (vertex->live)
            held_change += hold(view, step, attachment, vertex);
        float3 impulse = held_change * (1 / vertex->inverse_mass);
        vstore3(vload3(0, attachment->impulse) + impulse, 0, attachment->impulse);
        attachment->work += 0.5f * inner3(times_plus3(load, step->kick, impulse), before + vertex->velocity);
    }
    vertex->position += stride_of(view, step->length, vertex->velocity);
}

#ifndef LANES
/* `sums` has one for each channel. */
INLINE void advance_vertex(const View *view, const Step *step, const uint3 *sums, Vertex *vertex) {
    const float3 before = vertex->velocity;
    Particle particle = {.scale = vertex->scale,
                         .position = spread(metres_of(view, vertex)),
                         .velocity = spread(before),
                         .remainder = spread(vertex->remainder),
                         .inverse_mass = vertex->inverse_mass,
                         .drag = vertex->drag};
    UNROLLED for (uint i = 0; i < TS_CHANNELS; i++) particle.sums[i] = (bits_vec){sums[i].x, sums[i].y, sums[i].z};
    if (has_array(view, TS_ARRAY_EXTERNAL_FORCE))
        particle.external = spread(as_float4(*in_array(view, TS_ARRAY_EXTERNAL_FORCE, 0, vertex->index)).xyz);
    const vec driven = kick(view, step, &particle);
    vertex->velocity = (float3)(particle.velocity.x, particle.velocity.y, particle.velocity.z);
    vertex->remainder = (float3)(particle.remainder.x, particle.remainder.y, particle.remainder.z);
    constrain_and_drift(view, step, before, vertex);
    if (ts_is_driven(view->features))
        vertex->work = work_after(step, driven, spread(before), spread(vertex->velocity), vertex->work);
}
#endif
