/* A scatter step: one thread for each spring adds to its corners' forces, then one thread for each vertex integrates.
 * The laws are those of kernels/terms. They also compile as plain C++, so that they can be checked with no GPU. */
#ifndef TS_BENCH_SCATTER_CUH
#define TS_BENCH_SCATTER_CUH

#include <math.h>

#ifdef __CUDACC__
#define SHARED __host__ __device__ __forceinline__
#else
#define SHARED inline
#endif

/* Aligned, so that each is one load. */
struct alignas(16) Vec {
    float x, y, z, w;
};

struct alignas(16) Quad {
    int a, b, c, d;
};

struct alignas(16) Edge {
    int a, b;
    float stiffness, dashpot;
};

struct alignas(16) Triangle {
    int a, b, c;
    float per_area;
};

struct alignas(8) Bend {
    float stiffness, rest_angle;
};

/* cuda_scatter.py has the same layout. */
struct Model {
    Vec *positions;  /* w: 1 / mass */
    Vec *velocities; /* w: the steps of its touch on the floor, or 0 */
    Vec *forces;
    Vec *slips; /* y: grip.  w: the mean gain of grip */
    const Edge *edges;
    const Triangle *triangles;
    const Quad *tets;
    const float *per_volume; /* negative for a tet with less than the full guard, which gets none here */
    const Quad *hinges;
    const Bend *bends;
    int vertex_count, edge_count, triangle_count, tet_count, hinge_count;
    float preload, modulus, step, gravity, friction, slip_limit;
};

/* These return NULL, or what went wrong. A step count is a multiple of `batch`. */
extern "C" {
const char *scatter_load(const Model *model, int wide_atomics, int batch);
const char *scatter_advance(int steps);
const char *scatter_read(Vec *positions);
}

SHARED Vec operator+(Vec a, Vec b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z, 0};
}

SHARED Vec operator-(Vec a, Vec b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z, 0};
}

SHARED Vec operator*(Vec a, float factor) {
    return {a.x * factor, a.y * factor, a.z * factor, 0};
}

SHARED float dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

SHARED Vec cross(Vec a, Vec b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x, 0};
}

/* Springs never write what they read, so a GPU may use its read-only path. */
SHARED Vec fetch(const Vec *from) {
#ifdef __CUDA_ARCH__
    float4 value = __ldg(reinterpret_cast<const float4 *>(from));
    return {value.x, value.y, value.z, value.w};
#else
    return *from;
#endif
}

template <class Add> SHARED void edge_spring(const Model &model, int index, Add add) {
    Edge edge = model.edges[index];
    Vec arm = fetch(model.positions + edge.a) - fetch(model.positions + edge.b);
    Vec speed = fetch(model.velocities + edge.a) - fetch(model.velocities + edge.b);
    Vec force = arm * (edge.stiffness + edge.dashpot * dot(arm, speed) / dot(arm, arm));
    add(model.forces + edge.a, force * -1);
    add(model.forces + edge.b, force);
}

template <class Add> SHARED void triangle_spring(const Model &model, int index, Add add) {
    Triangle triangle = model.triangles[index];
    Vec last = fetch(model.positions + triangle.c);
    Vec first = fetch(model.positions + triangle.a) - last, second = fetch(model.positions + triangle.b) - last;
    Vec normal = cross(first, second);
    float twice_area = sqrtf(dot(normal, normal));
    float tension = model.modulus * (0.5f * twice_area * triangle.per_area - 1) - model.preload;
    Vec pulled = normal * (0.5f * tension / twice_area);
    Vec on_first = cross(pulled, second), on_second = cross(first, pulled);
    add(model.forces + triangle.a, on_first);
    add(model.forces + triangle.b, on_second);
    add(model.forces + triangle.c, (on_first + on_second) * -1);
}

template <class Add> SHARED void tet_spring(const Model &model, int index, Add add) {
    Quad tet = model.tets[index];
    float per_volume = model.per_volume[index];
    Vec last = fetch(model.positions + tet.d), a = fetch(model.positions + tet.a) - last;
    Vec b = fetch(model.positions + tet.b) - last, c = fetch(model.positions + tet.c) - last;
    Vec face_a = cross(c, b), face_b = cross(a, c), face_c = cross(b, a);
    float ratio = dot(a, face_a) * fabsf(per_volume) * (1.0f / 6);
    float depth = per_volume > 0 ? fminf(fmaxf(0.7f - ratio, 0), 0.5f) : 0;
    float pressure = (model.preload * (1 + 60 * depth * depth) - model.modulus * (ratio - 1)) * (1.0f / 6);
    add(model.forces + tet.a, face_a * pressure);
    add(model.forces + tet.b, face_b * pressure);
    add(model.forces + tet.c, face_c * pressure);
    add(model.forces + tet.d, (face_a + face_b + face_c) * -pressure);
}

/* The corners are two wings, then the axis. */
template <class Add> SHARED void hinge_spring(const Model &model, int index, Add add) {
    const float turn = 6.2831853f;
    Quad hinge = model.hinges[index];
    Bend rest = model.bends[index];
    Vec last = fetch(model.positions + hinge.d), axis = fetch(model.positions + hinge.c) - last;
    Vec a = fetch(model.positions + hinge.a) - last, b = fetch(model.positions + hinge.b) - last;
    Vec normal_a = cross(axis, a), normal_b = cross(b, axis);
    float square = dot(axis, axis), length = sqrtf(square), collapsed = 1e-6f * square * square;
    float bend = atan2f(length * dot(normal_a, b), dot(normal_a, normal_b)) - rest.rest_angle;
    float moment = -rest.stiffness * (bend - turn * rintf(bend / turn)) * length;
    Vec on_a = normal_a * (moment / fmaxf(dot(normal_a, normal_a), collapsed));
    Vec on_b = normal_b * (moment / fmaxf(dot(normal_b, normal_b), collapsed));
    Vec on_c = (on_a * dot(a, axis) + on_b * dot(b, axis)) * (-1 / square);
    add(model.forces + hinge.a, on_a);
    add(model.forces + hinge.b, on_b);
    add(model.forces + hinge.c, on_c);
    add(model.forces + hinge.d, (on_a + on_b + on_c) * -1);
}

SHARED int spring_count(const Model &model) {
    return model.hinge_count + model.tet_count + model.triangle_count + model.edge_count;
}

/* All kinds share one launch, the slowest first. */
template <class Add> SHARED void any_spring(const Model &model, int index, Add add) {
    int tet = index - model.hinge_count, triangle = tet - model.tet_count, edge = triangle - model.triangle_count;
    if (tet < 0)
        hinge_spring(model, index, add);
    else if (triangle < 0)
        tet_spring(model, tet, add);
    else if (edge < 0)
        triangle_spring(model, triangle, add);
    else if (edge < model.edge_count)
        edge_spring(model, edge, add);
}

SHARED Vec at_most(Vec a, float length) {
    return dot(a, a) > length * length ? a * (length / sqrtf(dot(a, a))) : a;
}

/* Symplectic Euler, and a floor at y = 0 with the friction of kernels/step/colliders.h. It clears the force. */
SHARED void integrate(const Model &model, int index) {
    Vec position = model.positions[index], before = model.velocities[index];
    Vec velocity = before + model.forces[index] * (position.w * model.step);
    velocity.y += model.gravity * model.step;
    float push = fmaxf(-position.y / model.step - velocity.y, 0);
    velocity.y += push;
    if (push > 0 || before.w > 0) {
        bool leaves = push == 0 && position.y > 10 * model.slip_limit;
        Vec kept = model.slips[index], slip = {kept.x, 0, kept.z, 0}, sliding = {velocity.x, 0, velocity.z, 0};
        float age = fminf(before.w + 1, 31), gain = model.friction * push, grip = kept.y + gain;
        float mean = kept.w + (gain - kept.w) * (age < 31 ? 1 / age : 0.02f);
        float most = leaves ? grip : fminf(0.01f * grip + 0.96f * mean, grip);
        Vec rubbed = at_most(slip * (-0.004f / model.step) - sliding, most);
        slip = at_most(slip + (sliding + rubbed) * model.step, model.slip_limit);
        model.slips[index] = leaves ? Vec{} : Vec{slip.x, grip - most, slip.z, mean};
        velocity = velocity + rubbed;
        velocity.w = leaves ? 0 : age;
    }
    Vec moved = position + velocity * model.step;
    model.positions[index] = {moved.x, moved.y, moved.z, position.w};
    model.velocities[index] = velocity;
    model.forces[index] = {};
}

#endif
