/* A node is a soft body's vertex that joints act on. It takes each step with their force of the step before, so that
 * colliders and pins feel it, and then takes it again with the force that the joints' phase has found. */
#include "kernels/step/integrate.h"

INLINE float3 applied_force(const View *view, const Vertex *vertex) {
    return as_float4(*in_array(view, TS_ARRAY_JOINT_FORCE, 0, vertex->index)).xyz;
}

/* What the joints need to know of a node before the step. */
typedef struct {
    ulong3 position;
    float3 mobility, applied;
} NodeStart;

INLINE NodeStart start_of_node(const View *view, const Vertex *vertex) {
    return (NodeStart){vertex->position,
                       select((float3)vertex->inverse_mass, (float3)0, held_axes(attachment_of(view, vertex))),
                       applied_force(view, vertex)};
}

/* Returns the impulse that it got more. */
INLINE float3 retake_node(const View *view, const Step *step, float3 force, NodeStart start, Vertex *vertex) {
    const float3 unheld = select((force - start.applied) * step->kick, (float3)0, start.mobility == 0);
    change_velocity(vertex, unheld * vertex->inverse_mass);
    vertex->position = start.position + stride_of(view, step->length, vertex->velocity);
    return unheld;
}

/* After the retake, which gave `unheld`. A pin bears the rest. `before` is the velocity before the step, and `knock`
 * what contact has added since. */
INLINE void book_node(const View *view, const Step *step, float3 force, float3 unheld, float3 before, float3 knock,
                      const Vertex *vertex) {
    global ts_attachment *attachment = attachment_of(view, vertex);
    const float3 impulse = (force - applied_force(view, vertex)) * step->kick;
    /* The work of what acted before was reckoned with the velocity that it left. */
    const float3 earlier =
        times_plus3(load_on(view, step, attachment, vertex->index), step->kick * vertex->inverse_mass, knock);
    vstore3(vload3(0, attachment->impulse) + (unheld - impulse), 0, attachment->impulse);
    attachment->work += 0.5f * inner3(unheld, earlier + before + vertex->velocity);
    *in_array(view, TS_ARRAY_JOINT_FORCE, 0, vertex->index) = as_uint4((float4)(force, 0));
}
