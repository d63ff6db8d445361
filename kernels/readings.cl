/* What the host learns at the end of a stretch. Springs are summed as integers and vertices over fixed blocks, so no
 * reading depends on the layout: retries are decided on them. */
#include "blocks.h"
#include "forces.h"

#define LONGEST_ARM 0x1p29f /* words; at 2^31 the difference of two would wrap */
#define LARGEST_SUM 0x1p55f /* for one work-item, so that a group's cannot wrap */
#define FARTHEST (1L << 61)

TS_DEFINE_GROUP_REDUCE(group_sum_long, long, TS_SUM)

/* The signed volume of a tet, or the area of a triangle. */
INLINE wide size_of(uint kind, const wide3 *arm) {
    wide3 normal = wide_cross(arm[1], arm[0]);
    return kind == TS_TETS ? wide_dot(normal, arm[2]) / 6 : sqrt(wide_dot(normal, normal)) / 2;
}

INLINE wide guard_energy(wide growth) {
    wide squeeze = max((wide)(GUARD_START - 1) - growth, (wide)0), depth = min(squeeze, (wide)GUARD_DEPTH);
    return GUARD_MODULUS * depth * depth * (squeeze - depth * 2 / 3);
}

INLINE wide energy_of(uint kind, const wide3 *arm, const float *constants) {
    if (kind == TS_EDGES) {
        wide square = wide_dot(arm[0], arm[0]);
        return constants[0] * square / 2 - (constants[2] != 0 ? constants[2] * sqrt(square) : 0);
    }
    if (kind == TS_HINGES) {
        vec narrow[3];
        UNROLLED for (uint i = 0; i < 3; i++) narrow[i] = (vec){arm[i].x, arm[i].y, arm[i].z};
        wide bend = bend_of(hinge_shape(narrow), constants[1]);
        return constants[0] * bend * bend / 2;
    }
    wide per_rest = fabs(constants[0]), growth = size_of(kind, arm) * per_rest - 1;
    wide guard = kind == TS_TETS && constants[0] > 0 ? guard_energy(growth) : 0;
    return (constants[2] * growth * growth / 2 + constants[1] * (guard - growth)) / per_rest;
}

INLINE void add_count(long *sums, uint entry, wide units) {
    bool fits = fabs(units) + fabs((wide)sums[entry]) < LARGEST_SUM;
    sums[entry] += fits ? (long)(units + (units < 0 ? -0.5f : 0.5f)) : 0;
    sums[TS_SUM_TOO_BIG] |= !fits;
}

/* Of a spring's copies, the one in the patch that owns its first corner counts. */
INLINE void measure_kind(const View *view, uint kind, const ts_patch *patch, global const uint *springs,
                         global const uint *halos, long *sums) {
    const Material material = material_of(view->features, view->world, view->body);
    const uint side = side_before(view->world, view->world->steps), last = ts_corner_count(kind) - 1;
    const bool in_patch = !(view->features & TS_HAS_WIDE_CORNERS);
    for (uint index = get_local_id(0); index < (view->world->measured ? patch->spring_count[kind] : 0);
         index += TS_GROUP) {
        Spring spring;
        uint corner[4];
        read_spring(&material, kind, springs + ts_spring_word(view->features, kind, patch->first_word[kind], index),
                    &spring, corner);
        if (in_patch && corner[0] >= patch->owned)
            continue;
        ulong3 position[4];
        float3 velocity[4];
        UNROLLED for (uint i = 0; i < 4; i++) {
            if (i > last)
                continue;
            uint vertex = in_patch ? vertex_in(patch, halos, corner[i]) : corner[i];
            position[i] = position_at(view, side, vertex);
            velocity[i] = as_float4(*in_plane(view, TS_PLANE_VELOCITY + side, vertex)).xyz;
        }
        wide3 arm[3], midstep[3];
        UNROLLED for (uint i = 0; i < 3; i++) {
            if (i >= last)
                continue;
            arm[i] = in_metres(view, position[i] - position[last]);
            midstep[i] = arm[i] - to_wide3(velocity[i] - velocity[last]) * (wide)(view->world->step / 2);
        }
        add_count(sums, TS_SUM_ELASTIC, energy_of(kind, arm, spring.constants) * view->body->per_energy);
        add_count(sums, TS_SUM_ELASTIC_MIDSTEP, energy_of(kind, midstep, spring.constants) * view->body->per_energy);
        if (kind == TS_EDGES) {
            wide longest = LONGEST_ARM * view->body->word_length;
            sums[TS_SUM_TOO_LONG] |= wide_dot(arm[0], arm[0]) > longest * longest;
        } else if (kind == TS_TETS) {
            add_count(sums, TS_SUM_VOLUME, size_of(kind, arm) * view->body->per_volume);
            sums[TS_SUM_INVERTED] += size_of(kind, arm) <= 0;
        }
    }
}

kernel void measure_springs(BUFFER_PARAMETERS) {
    local long scratch[TS_GROUP];
    const ts_patch patch = patches[get_group_id(0)];
    const View view = VIEW(patch.world, patch.body);
    long sums[TS_PATCH_SUMS] = {0};
    measure_kind(&view, TS_EDGES, &patch, springs, halos, sums);
    measure_kind(&view, TS_TRIANGLES, &patch, springs, halos, sums);
    measure_kind(&view, TS_TETS, &patch, springs, halos, sums);
    measure_kind(&view, TS_HINGES, &patch, springs, halos, sums);
    for (uint i = 0; i < TS_PATCH_SUMS; i++) {
        long sum = group_sum_long(sums[i], scratch);
        if (get_local_id(0) == 0)
            ((global long *)(results + sizes.patch_sums))[get_group_id(0) * TS_PATCH_SUMS + i] = sum;
    }
}

/* Moves what a vertex's pins, loads and colliders gave it to their tallies. */
INLINE void collect(const View *view, uint index, const Vertex *vertex) {
    UNROLLED for (uint slot = 0; slot < TS_MOST_TOUCHES; slot++) {
        if (!(vertex->live >> slot & 1))
            continue;
        tally_touch(view, &vertex->touches[slot]);
        *in_plane(view, TS_PLANE_TOUCH + 2 * slot + 1, index) = 0;
    }
    if (!vertex->attachment)
        return;
    global ts_attachment *attachment = view->attachments + vertex->attachment - 1;
    for (uint axis = 0; axis < 3; axis++) {
        if (attachment->track[axis] >= 0)
            add_to_tally(view, attachment->track[axis], axis, attachment->impulse[axis]);
        attachment->impulse[axis] = 0;
    }
    add_to_tally(view, view->body->load_tally, 3, attachment->work);
    attachment->work = 0;
}

INLINE void add_three(wide *sums, wide3 added) {
    sums[0] += added.x;
    sums[1] += added.y;
    sums[2] += added.z;
}

kernel void measure_vertices(BUFFER_PARAMETERS, BLOCK_PARAMETERS) {
    local wide scratch[TS_GROUP];
    const ts_block block = blocks[get_group_id(0)];
    const View view = VIEW(block.world, block.body);
    wide sums[TS_BLOCK_SUMS] = {0};
    for (uint i = get_local_id(0); i < (view.world->measured ? block.member_count : 0); i += TS_GROUP) {
        uint index = members[block.first_member + i].vertex;
        Vertex vertex;
        load_vertex(&view, side_before(view.world, view.world->steps), index, &vertex);
        collect(&view, index, &vertex);
        wide mass = 1 / (wide)vertex.inverse_mass;
        wide3 position = in_metres(&view, vertex.position), velocity = to_wide3(vertex.velocity);
        wide3 pull =
            to_wide3(vload3(0, view.world->gravity)) * mass + to_wide3(external ? external[index].xyz : (float3)0);
        sums[TS_SUM_MASS] += mass;
        add_three(sums + TS_SUM_MOMENT, position * mass);
        add_three(sums + TS_SUM_MOMENTUM, velocity * mass);
        add_three(sums + TS_SUM_ANGULAR, wide_cross(position, velocity) * mass);
        sums[TS_SUM_KINETIC] += wide_dot(velocity, velocity) * mass / 2;
        sums[TS_SUM_POTENTIAL] -= wide_dot(pull, position - velocity * (wide)(view.world->step / 2));
        sums[TS_SUM_TOO_FAR] += any(vertex.position + FARTHEST > (ulong3)(2 * FARTHEST));
    }
    if (get_local_id(0) == 0) {
        sums[TS_SUM_DAMPING_WORK] = damping_work[get_group_id(0)];
        damping_work[get_group_id(0)] = 0;
    }
    for (uint i = 0; i < TS_BLOCK_SUMS; i++) {
        wide sum = group_sum_wide(sums[i], scratch);
        if (get_local_id(0) == 0)
            ((global float2 *)(results + sizes.block_sums))[get_group_id(0) * TS_BLOCK_SUMS + i] =
                (float2)((float)sum, (float)(sum - (float)sum));
    }
}
