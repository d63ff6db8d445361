/* The buffers that every kernel takes, and one vertex's state in them. arrays.h describes the arrays. */
#include "kernels/common/lanes.h"

/* A GPU gets a program for its features, to save registers. Elsewhere one program serves every scene. */
#ifdef FEATURES
#define given_features(sizes) FEATURES
#else
#define given_features(sizes) (sizes).features
#endif

#ifdef PRECISE
#define IS_PRECISE true
#define features_of(sizes) (given_features(sizes) | TS_HAS_FINE_SUMS)
#else
#define IS_PRECISE false
#define features_of(sizes) (given_features(sizes) & ~TS_HAS_FINE_SUMS)
#endif

#define BUFFER_PARAMETERS                                                                                              \
    global const ts_world_record *restrict worlds, global const ts_body_record *restrict bodies,                       \
        global const ts_patch *restrict patches, global const uint *restrict springs,                                  \
        global const uint *restrict halos, global uint4 *state, global ts_attachment *attachments,                     \
        global const ts_kinematic_pose *restrict poses, global const ts_level *restrict levels, global uint *results,  \
        ts_sizes sizes

/* The buffers as one body sees them. */
typedef struct {
    uint features, stride, first[TS_ARRAYS];
    global const ts_world_record *world;
    global const ts_body_record *body;
    global uint4 *state;
    global ts_attachment *attachments;
    global const ts_kinematic_pose *poses;

    global const ts_level *levels;
    global ts_reaction_sum *reactions;
    uint first_collider, collider_count;
    bool has_floor; /* the first collider is a still plane */
    float slip_limit, word_length;
} View;

/* Turns a view of the buffers' starts to one body. */
INLINE View view_at(View view, uint world, uint body) {
    view.world += world;
    view.body += body;
    view.first_collider = view.body->first_collider;
    view.collider_count = view.body->collider_count;
    view.slip_limit = view.body->slip_limit;
    view.word_length = view.body->word_length;
    view.has_floor =
        (view.collider_count > 0) & (view.poses[view.first_collider].is_plane > view.poses[view.first_collider].moves);
    return view;
}

#define FIRST_CELL(name, flags) sizes.first[TS_ARRAY_##name],
#define WHOLE_VIEW                                                                                                     \
    ((View){features_of(sizes),                                                                                        \
            sizes.stride,                                                                                              \
            {TS_STATE_ARRAYS(FIRST_CELL)},                                                                             \
            worlds,                                                                                                    \
            bodies,                                                                                                    \
            state,                                                                                                     \
            attachments,                                                                                               \
            poses,                                                                                                     \
            levels,                                                                                                    \
            (global ts_reaction_sum *)(results + sizes.reactions)})
#define VIEW(world, body) view_at(WHOLE_VIEW, world, body)

/* A vertex's contact with one collider. */
typedef struct {
    float3 slip;  /* from where it stuck */
    uint mark;    /* arrays.h has its parts */
    float4 given; /* impulse and work since the start of the interval */
} Touch;

typedef struct {
    ulong3 position;
    float3 velocity, remainder;
    float inverse_mass, drag;
    float work; /* of the driven terms */
    uint index, scale;
    uint live;       /* a bit for each touch */
    uint attachment; /* 1 + its index, or 0 */
    Touch touches[TS_MOST_TOUCHES];
} Vertex;

INLINE global ts_attachment *attachment_of(const View *view, const Vertex *vertex) {
    return view->attachments + vertex->attachment - 1;
}

/* `copy` is the side of an array with a halo, the slot of one for each touch, and else 0. */
INLINE global uint4 *in_array(const View *view, uint array, uint copy, uint vertex) {
    return view->state + ((array == TS_ARRAY_WORD ? 0 : view->first[array]) + copy * view->stride + vertex);
}

INLINE bool has_array(const View *view, uint array) {
    return array == TS_ARRAY_WORD || view->first[array];
}

/* The vertex at a place in a patch. */
INLINE uint vertex_in(const ts_patch *patch, global const uint *restrict halos, uint place) {
    return place < patch->owned ? patch->first_vertex + place
                                : patch->body_vertex + halos[patch->first_halo + place - patch->owned];
}

/* The first step of a segment's period, or with `is_end` the step after its last. */
INLINE uint period_bound(const View *view, uint segment, uint period, bool is_end) {
    return view->features & TS_HAS_CONTACT ? ts_period_start(view->world, segment, period + is_end)
                                           : ts_segment_start(view->world, view->world->steps, segment + is_end);
}

INLINE uint touch_slots(const View *view) {
    return view->features >> TS_TOUCH_SLOTS_SHIFT;
}

INLINE uint collider_mask(const View *view) {
    return ts_collider_mask(view->features & TS_HAS_OBSTACLES ? view->collider_count : 1);
}

INLINE uint collider_of(const View *view, const Touch *touch) {
    return touch->mark & collider_mask(view);
}

INLINE ulong3 join_position(uint4 word, uint4 ends) {
    ulong4 end_bits = convert_ulong4(ends << TS_LOW_BITS) << 32 | convert_ulong4(ends >> (32 - TS_LOW_BITS));
    return (end_bits | convert_ulong4(word) << TS_LOW_BITS).xyz;
}

INLINE ulong3 position_at(const View *view, uint side, uint index) {
    return join_position(*in_array(view, TS_ARRAY_WORD, side, index), *in_array(view, TS_ARRAY_ENDS, 0, index));
}

INLINE uint4 word_of(const View *view, const Vertex *vertex) {
    const uint3 low = convert_uint3(vertex->position);
    uint scale = vertex->scale;
    if (view->features & TS_HAS_PRECISE && scale & TS_PRECISE_MARK)
        scale = TS_WITHOUT_EXTRA(scale) | TS_EXTRA_OF(low.x, 0) | TS_EXTRA_OF(low.y, 1) | TS_EXTRA_OF(low.z, 2);
    return (uint4)(convert_uint4(vertex->position.xyzz >> TS_LOW_BITS).xyz, scale);
}

INLINE float4 velocity_of(const Vertex *vertex) {
    return (float4)(vertex->velocity, vertex->inverse_mass);
}

/* The length of a position's lowest bit. */
INLINE float finest_length(const View *view) {
    return view->word_length * (1.0f / (1 << TS_LOW_BITS));
}

/* From the body's origin. */
INLINE float3 metres_of(const View *view, const Vertex *vertex) {
    return convert_float4(as_long4(vertex->position.xyzz)).xyz * finest_length(view);
}

/* How many of those a step of this length adds for each m/s. */
INLINE float finest_per_speed(const View *view, float step) {
    return step * as_float((254 << 23) - as_uint(finest_length(view)));
}

/* What a step of this length adds to a position. */
INLINE ulong3 stride_of(const View *view, float step, float3 velocity) {
    return as_ulong3(to_nearest_long3(velocity * finest_per_speed(view, step)));
}

/* From the four cells that every vertex has. What only some have comes from the state. */
INLINE void unpack_vertex(const View *view, uint index, uint4 word, float4 velocity, uint4 ends, float4 remainder,
                          Vertex *vertex) {
    vertex->position = join_position(word, ends);
    vertex->index = index;
    vertex->scale = word.w;
    vertex->velocity = velocity.xyz;
    vertex->inverse_mass = velocity.w;
    vertex->remainder = remainder.xyz;
    vertex->drag = remainder.w;
    if (ts_is_driven(view->features))
        vertex->work = as_float(in_array(view, TS_ARRAY_WORK, 0, index)->x);
    vertex->live = ends.w & ((1 << TS_MOST_TOUCHES) - 1);
    vertex->attachment = ends.w >> TS_MOST_TOUCHES;
    UNROLLED for (uint slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (slot >= touch_slots(view) || !(vertex->live >> slot & 1))
            continue;
        uint4 slip = *in_array(view, TS_ARRAY_SLIP, slot, index);
        vertex->touches[slot] =
            (Touch){as_float4(slip).xyz, slip.w, as_float4(*in_array(view, TS_ARRAY_TOUCH_IMPULSE, slot, index))};
    }
}

/* Completes a vertex whose word and velocity the caller has at hand. */
INLINE void complete_vertex(const View *view, uint index, uint4 word, float4 velocity, Vertex *vertex) {
    unpack_vertex(view, index, word, velocity, *in_array(view, TS_ARRAY_ENDS, 0, index),
                  as_float4(*in_array(view, TS_ARRAY_REMAINDER, 0, index)), vertex);
}

INLINE void load_vertex(const View *view, uint side, uint index, Vertex *vertex) {
    complete_vertex(view, index, *in_array(view, TS_ARRAY_WORD, side, index),
                    as_float4(*in_array(view, TS_ARRAY_VELOCITY, side, index)), vertex);
}

INLINE uint4 ends_of(const Vertex *vertex) {
    ulong4 position = vertex->position.xyzz;
    uint3 ends = (convert_uint4(position >> (32 + TS_LOW_BITS)) | convert_uint4(position) << (32 - TS_LOW_BITS)).xyz;
    return (uint4)(ends, vertex->live | vertex->attachment << TS_MOST_TOUCHES);
}

INLINE float4 remainder_of(const Vertex *vertex) {
    return (float4)(vertex->remainder, vertex->drag);
}

/* What only some vertices have. */
INLINE void store_work_and_touches(const View *view, uint index, const Vertex *vertex) {
    if (ts_is_driven(view->features))
        in_array(view, TS_ARRAY_WORK, 0, index)->x = as_uint(vertex->work);
    UNROLLED for (uint slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (slot >= touch_slots(view) || !(vertex->live >> slot & 1))
            continue;
        const Touch *touch = &vertex->touches[slot];
        *in_array(view, TS_ARRAY_SLIP, slot, index) = (uint4)(as_uint3(touch->slip), touch->mark);
        *in_array(view, TS_ARRAY_TOUCH_IMPULSE, slot, index) = as_uint4(touch->given);
    }
}

/* The part that no other vertex reads. */
INLINE void store_private(const View *view, uint index, const Vertex *vertex) {
    *in_array(view, TS_ARRAY_ENDS, 0, index) = ends_of(vertex);
    *in_array(view, TS_ARRAY_REMAINDER, 0, index) = as_uint4(remainder_of(vertex));
    store_work_and_touches(view, index, vertex);
}

INLINE void store_shared(const View *view, uint side, uint index, const Vertex *vertex) {
    *in_array(view, TS_ARRAY_WORD, side, index) = word_of(view, vertex);
    *in_array(view, TS_ARRAY_VELOCITY, side, index) = as_uint4(velocity_of(vertex));
}

INLINE void store_vertex(const View *view, uint side, uint index, const Vertex *vertex) {
    store_shared(view, side, index, vertex);
    store_private(view, index, vertex);
}

/* A compensated sum carries what rounding loses, or small changes to a large velocity would vanish. Kahan 1965,
 * "Further remarks on reducing truncation errors". */
#define ADD_COMPENSATED(type, sum, remainder, change)                                                                  \
    do {                                                                                                               \
        const type before_ = (sum), carried_ = (change) + (remainder);                                                 \
        (sum) = before_ + carried_;                                                                                    \
        (remainder) = carried_ - ((sum)-before_);                                                                      \
    } while (0)

INLINE void change_velocity(Vertex *vertex, float3 change) {
    ADD_COMPENSATED(float3, vertex->velocity, vertex->remainder, change);
}

INLINE void change_velocities(vec *velocity, vec *remainder, vec change) {
    ADD_COMPENSATED(real, velocity->x, remainder->x, change.x);
    ADD_COMPENSATED(real, velocity->y, remainder->y, change.y);
    ADD_COMPENSATED(real, velocity->z, remainder->z, change.z);
}
