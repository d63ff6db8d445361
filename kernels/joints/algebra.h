/* Vectors, turns and wrenches, in double precision where the device has it. */
#include "kernels/common/joint_state.h"
#include "kernels/common/wide.h"

typedef wide_scalar scalar;
#ifdef WIDE_IS_DOUBLE
typedef double3 wide3;
typedef double4 wide4;
#define to_wide3 convert_double3
#else
typedef float3 wide3;
typedef float4 wide4;
#define to_wide3 convert_float3
#endif

#ifdef ON_GPU
#define wide_inverse_root rsqrt
#else
#define wide_inverse_root(x) (1 / sqrt(x))
#endif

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

INLINE scalar size_of(wide3 a) {
    return sqrt(dot(a, a));
}

INLINE wide3 unit_of(wide3 a) {
    return a * (1 / (size_of(a) + (scalar)1e-30f));
}

INLINE wide3 turned(wide4 turn, wide3 a) {
    return a + 2 * cross(turn.xyz, cross(turn.xyz, a) + turn.w * a);
}

INLINE wide3 turned_back(wide4 turn, wide3 a) {
    return turned((wide4)(-turn.xyz, turn.w), a);
}

/* After a further turn about `angles`, by their length. Its series is cut where a step's turn cannot tell. */
INLINE wide4 turned_on(wide4 turn, wide3 angles) {
    const wide3 tangent = angles * ((scalar)0.5f + dot(angles, angles) / 24);
    const wide4 next = (wide4)(turn.xyz + turn.w * tangent + cross(tangent, turn.xyz), turn.w - dot(tangent, turn.xyz));
    return next * wide_inverse_root(dot(next, next));
}

/* A tensor of a body at time 0, turned with it, times a vector. */
INLINE wide3 times_turned(global const float *tensor, wide4 turn, wide3 a) {
    const wide3 own = turned_back(turn, a);
    return turned(turn, (wide3)(dot(load_wide3(tensor), own), dot(load_wide3(tensor + 3), own),
                                dot(load_wide3(tensor + 6), own)));
}

/* An impulse and its moment, or a velocity and a spin. */
typedef struct {
    wide3 linear, angular;
} Screw;

INLINE Screw screw_at(wide3 arm, wide3 impulse) {
    return (Screw){impulse, cross(arm, impulse)};
}

INLINE Screw screw_sum(Screw a, Screw b) {
    return (Screw){a.linear + b.linear, a.angular + b.angular};
}

INLINE Screw screw_times(Screw a, scalar factor) {
    return (Screw){a.linear * factor, a.angular * factor};
}

INLINE wide3 velocity_at(Screw motion, wide3 arm) {
    return motion.linear + cross(motion.angular, arm);
}

INLINE Screw screw_in(const scalar *numbers) {
    return (Screw){vload3(0, numbers), vload3(1, numbers)};
}

INLINE void add_screw(Screw a, scalar *sums) {
    vstore3(vload3(0, sums) + a.linear, 0, sums);
    vstore3(vload3(1, sums) + a.angular, 1, sums);
}

INLINE Screw matrix_times(global const scalar *matrix, Screw a) {
    scalar rows[6];
    UNROLLED for (uint i = 0; i < 6; i++) rows[i] =
        dot(vload3(2 * i, matrix), a.linear) + dot(vload3(2 * i + 1, matrix), a.angular);
    return screw_in(rows);
}

/* In place, for a 6 x 6 matrix that is positive definite, by Gauss-Jordan elimination. */
INLINE void invert(scalar *matrix) {
    UNROLLED for (uint pivot = 0; pivot < 6; pivot++) {
        const scalar per_pivot = 1 / matrix[7 * pivot];
        matrix[7 * pivot] = 1;
        UNROLLED for (uint column = 0; column < 6; column++) matrix[6 * pivot + column] *= per_pivot;
        UNROLLED for (uint row = 0; row < 6; row++) {
            const scalar factor = matrix[6 * row + pivot];
            if (row == pivot)
                continue;
            matrix[6 * row + pivot] = 0;
            UNROLLED for (uint column = 0; column < 6; column++) matrix[6 * row + column] -=
                factor * matrix[6 * pivot + column];
        }
    }
}
