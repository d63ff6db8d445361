/* Arithmetic on LANES springs at once: one on a GPU, a vector of them on a CPU. The force laws are written in these
 * types and so serve both. Nothing is contracted, and each fma is spelled out, so every path rounds alike. */
#pragma OPENCL FP_CONTRACT OFF

#include "kernels/common/records.h"

#define INLINE TS_SHARED
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1") /* to save registers */
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

#ifdef LANES
#define OF_LANES(name) PASTE(name, LANES)
#define LANE_COUNT LANES
#define load_lanes(from) OF_LANES(vload)(0, from)
#define store_lanes(value, into) OF_LANES(vstore)(value, 0, into)
#define any_lane any
#else
#define OF_LANES(name) name
#define LANE_COUNT 1
#define load_lanes(from) (*(from))
#define store_lanes(value, into) (*(into) = (value))
#define any_lane(condition) (condition)
#endif

/* Intel's CPU compiler would otherwise vectorise the lanes' code again, across work-items, which takes it minutes. */
#if defined LANES && defined cl_intel_vec_len_hint
#undef kernel
#define kernel __kernel __attribute__((intel_vec_len_hint(1)))
#endif

typedef OF_LANES(float) real;
typedef OF_LANES(int) whole;
typedef OF_LANES(uint) bits;
typedef OF_LANES(long) far;
#define to_far OF_LANES(convert_long)
#define to_bits OF_LANES(convert_uint)
#define to_real OF_LANES(convert_float)
#define as_real OF_LANES(as_float)
#define as_whole OF_LANES(as_int)
#define as_bits OF_LANES(as_uint)

/* All ones where a comparison holds: a vector gives that already, and a scalar 1. */
#define mask_of(condition) ((condition) ? (whole)-1 : (whole)0)

INLINE bits lane_numbers(void) {
    const uint numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_lanes(numbers);
}

/* Ties must go to even. Large forces tie often, and any bias in them is a torque that sets a body at rest turning. */
INLINE whole to_nearest(real value) {
#if LANES == 16 ? defined(__AVX512F__) : LANES == 8 && defined(__AVX__) /* the library takes a dozen instructions */
    whole rounded;
    __asm__("vcvtps2dq %1, %0" : "=v"(rounded) : "v"(value));
    return rounded;
#else
    return PASTE(OF_LANES(convert_int), _rte)(value);
#endif
}

/* A position's lowest bit is so fine that a CPU may take the quicker way. */
#ifdef ON_GPU
#define to_nearest_long3 convert_long3_rte
#define to_nearest_longs PASTE(OF_LANES(convert_long), _rte)
#else
#define to_nearest_long3(x) convert_long4((x).xyzz + as_float4((as_uint4((x).xyzz) & 0x80000000U) | 0x3effffff)).xyz
#define to_nearest_longs(x) OF_LANES(convert_long)((x) + as_real((as_bits(x) & 0x80000000U) | 0x3effffff))
#endif

typedef struct {
    real x, y, z;
} vec;

/* Unsigned, since positions and partial sums may wrap. */
typedef struct {
    bits x, y, z;
} bits_vec;

/* A symmetric matrix. */
typedef struct {
    vec diagonal, beside; /* xx, yy, zz and xy, yz, zx */
} Tensor;

/* The same vector in every lane. */
INLINE vec spread(float3 a) {
    return (vec){a.x, a.y, a.z};
}

INLINE vec plus(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE vec minus(vec a, vec b) {
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE vec times(vec a, real factor) {
    return (vec){a.x * factor, a.y * factor, a.z * factor};
}

/* a * factor + b */
INLINE vec times_plus(vec a, real factor, vec b) {
    return (vec){fma(a.x, factor, b.x), fma(a.y, factor, b.y), fma(a.z, factor, b.z)};
}

INLINE real inner(vec a, vec b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

INLINE vec cross_of(vec a, vec b) {
    return (vec){fma(a.y, b.z, -(a.z * b.y)), fma(a.z, b.x, -(a.x * b.z)), fma(a.x, b.y, -(a.y * b.x))};
}

/* For x in a float's normal range. NVIDIA's own functions spend four instructions on the rest. */
#ifdef ON_NVIDIA
#define ON_EACH_LANE(instruction, x)                                                                                   \
    UNROLLED for (uint i = 0; i < sizeof(real) / sizeof(float);                                                        \
                  i++) __asm__(instruction " %0, %0;" : "+f"(((float *)&(x))[i]))

INLINE real inverse_root(real x) {
    ON_EACH_LANE("rsqrt.approx.ftz.f32", x);
    return x;
}

INLINE real quotient(real dividend, real x) {
    ON_EACH_LANE("rcp.approx.ftz.f32", x);
    return dividend * x;
}

/* The same for one number, whatever the lanes. */
INLINE float inverse_root_of(float x) {
    __asm__("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
#else
#ifdef ON_GPU
#define inverse_root rsqrt
#else
#define inverse_root(x) (1 / sqrt(x)) /* Intel's `rsqrt` rounds a scalar and a vector differently */
#endif
#define inverse_root_of inverse_root
#define quotient(dividend, x) ((dividend) / (x))
#endif

/* Never quite 0, so that it can divide. */
INLINE real square_length(vec a) {
    return fma(a.x, a.x, fma(a.y, a.y, fma(a.z, a.z, (real)1e-36f)));
}

INLINE real inverse_length(vec a) {
    return inverse_root(square_length(a));
}

INLINE float inner3(float3 a, float3 b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

/* a * factor + b, in four lanes, which a CPU does as one instruction and three as two. */
INLINE float3 times_plus3(float3 a, float factor, float3 b) {
    return fma(a.xyzz, (float4)factor, b.xyzz).xyz;
}

INLINE float3 cross3(float3 a, float3 b) {
    return fma(a.yzxx, b.zxyy, -(a.zxyy * b.yzxx)).xyz;
}

INLINE float3 no_longer_than(float3 a, float most) {
    float square = inner3(a, a);
    return square > most * most ? a * (most / sqrt(square)) : a;
}

INLINE float3 across(float3 a, float3 normal) {
    return times_plus3(normal, -inner3(a, normal), a);
}
