/* Vectors, turns and wrenches, in double precision where the device has it. As in lanes.h, each fma is spelled out, so
 * that every kernel with the joints' phase rounds alike. */
#include "kernels/common/joint_state.h"
#include "kernels/common/wide.h"

typedef wide_scalar scalar;
#ifdef WIDE_IS_DOUBLE
typedef double3 wide3;
typedef double4 wide4;
typedef double8 wide8;
#define to_wide3 convert_double3
#else
typedef float3 wide3;
typedef float4 wide4;
typedef float8 wide8;
#define to_wide3 convert_float3
#endif

#if defined ON_NVIDIA && defined WIDE_IS_DOUBLE
/* NVIDIA's own routines branch for rare values, so several cannot overlap. These take a guess of 20 bits through one
 * step of third order. For 0 they give no number. */
INLINE scalar wide_inverse(scalar x) {
    scalar guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const scalar error = fma(-x, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);
}

INLINE scalar wide_inverse_root(scalar x) {
    scalar guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const scalar error = fma(-x * guess, guess, 1.0);
    return fma(guess * error, fma(error, 0.375, 0.5), guess);
}
#else
#define wide_inverse(x) (1 / (scalar)(x))
#define wide_inverse_root(x) (1 / sqrt(x))
#endif

INLINE wide3 inverses_of(wide3 a) {
    return (wide3)(wide_inverse(a.x), wide_inverse(a.y), wide_inverse(a.z));
}

#define load_wide3(floats) to_wide3(vload3(0, floats))

INLINE scalar joined(ts_split number) {
    return (scalar)number.high + number.low;
}

INLINE ts_split split_of(scalar number) {
    return (ts_split){(float)number, (float)(number - (float)number)};
}

INLINE wide3 joined3(global const ts_split *numbers) {
    return (wide3)(joined(numbers[0]), joined(numbers[1]), joined(numbers[2]));
}

INLINE void store_split3(wide3 vector, global ts_split *numbers) {
    numbers[0] = split_of(vector.x);
    numbers[1] = split_of(vector.y);
    numbers[2] = split_of(vector.z);
}

/* a * b + c, axis by axis. Either factor may be a number. */
#define product_plus(a, b, c) fused_on_axes((wide3)(a), (wide3)(b), c)

INLINE wide3 fused_on_axes(wide3 a, wide3 b, wide3 c) {
    return fma(a.xyzz, b.xyzz, c.xyzz).xyz;
}

INLINE scalar dotted(wide3 a, wide3 b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

/* a x b + c */
INLINE wide3 crossed_plus(wide3 a, wide3 b, wide3 c) {
    return product_plus(a.yzx, b.zxy, product_plus(-a.zxy, b.yzx, c));
}

INLINE wide3 crossed(wide3 a, wide3 b) {
    return product_plus(a.yzx, b.zxy, -(a.zxy * b.yzx));
}

/* It is finite even for a vector of 0. */
INLINE scalar per_size_of(wide3 a) {
    return wide_inverse_root(dotted(a, a) + (scalar)1e-36f);
}

typedef struct {
    wide3 x, y, z; /* its rows */
} Matrix;

INLINE Matrix load_matrix(global const float *floats) {
    return (Matrix){load_wide3(floats), load_wide3(floats + 3), load_wide3(floats + 6)};
}

INLINE wide3 matrix_times(Matrix matrix, wide3 a) {
    return (wide3)(dotted(matrix.x, a), dotted(matrix.y, a), dotted(matrix.z, a));
}

INLINE wide3 transpose_times(Matrix matrix, wide3 a) {
    return product_plus(matrix.x, a.x, product_plus(matrix.y, a.y, matrix.z * a.z));
}

/* A tensor of a body at time 0, turned with it, times a vector. */
INLINE wide3 turned_times(Matrix tensor, Matrix rotation, wide3 a) {
    return matrix_times(rotation, matrix_times(tensor, transpose_times(rotation, a)));
}

/* Of a unit quaternion. */
INLINE Matrix rotation_of(wide4 turn) {
    const wide3 twice = 2 * turn.xyz, squares = twice * turn.xyz, diagonal = 1 - (squares.yzx + squares.zxy);
    const wide3 beside = twice.yzx * turn.zxy;
    const wide3 more = product_plus(twice, turn.w, beside), less = product_plus(twice, -turn.w, beside);
    return (Matrix){(wide3)(diagonal.x, less.z, more.y), (wide3)(more.z, diagonal.y, less.x),
                    (wide3)(less.y, more.x, diagonal.z)};
}

/* For a turn about `angles` by their length: the axis times the tangent of half that. Its series is cut where a step's
 * turn cannot tell. */
INLINE wide3 half_tangent_of(wide3 angles) {
    return angles * fma(dotted(angles, angles), (scalar)1 / 24, (scalar)0.5f);
}

/* A vector as a frame sees it that has turned about `angles`. */
INLINE wide3 seen_after(wide3 angles, wide3 a) {
    const wide3 tangent = half_tangent_of(angles), once = crossed(tangent, a);
    return product_plus(crossed_plus(tangent, once, -once), 2 * wide_inverse(1 + dotted(tangent, tangent)), a);
}

/* After a further turn about `angles` in its own frame. */
INLINE wide4 turned_on(wide4 turn, wide3 angles) {
    const wide3 tangent = half_tangent_of(angles);
    const wide4 next = (wide4)(crossed_plus(turn.xyz, tangent, product_plus(tangent, turn.w, turn.xyz)),
                               turn.w - dotted(tangent, turn.xyz));
    return next * wide_inverse_root(fma(next.w, next.w, dotted(next.xyz, next.xyz)));
}

/* An impulse and its moment, or a velocity and a spin. */
typedef struct {
    wide3 linear, angular;
} Screw;

#define NO_SCREW ((Screw){(wide3)0, (wide3)0})

/* With an impulse more, which acts at `arm`. */
INLINE Screw screw_with(Screw sum, wide3 arm, wide3 impulse) {
    return (Screw){sum.linear + impulse, crossed_plus(arm, impulse, sum.angular)};
}

/* a * factor + b */
INLINE Screw screw_plus(Screw a, scalar factor, Screw b) {
    return (Screw){product_plus(a.linear, factor, b.linear), product_plus(a.angular, factor, b.angular)};
}

INLINE Screw screw_times(Screw a, scalar factor) {
    return (Screw){a.linear * factor, a.angular * factor};
}

INLINE wide3 velocity_at(Screw motion, wide3 arm) {
    return crossed_plus(motion.angular, arm, motion.linear);
}
