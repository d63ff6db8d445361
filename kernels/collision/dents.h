/* An animated body passes through itself, at an armpit or a knee, and no step is short enough for the cloth between.
 * So such a collider gives way: where cloth sinks too far into its thickness, the collider's points get an offset,
 * which fades once there is room again. */
#include "kernels/collision/thickness.h"

#define DENTED 0.5f /* of the thickness: the clearance that a dent keeps */
#define DENT_WAY_UNITS 1024.0f
#define HEALING_SPEED 0.05f /* m/s */
#define HEALING_RATE 25.0f  /* 1/s */

/* `way` is a unit vector. */
INLINE void ask_for_dent(const Surfaces *all, uint point, float depth, float3 way) {
    const uint3 units = as_uint3(convert_int3(way * DENT_WAY_UNITS));
    global uint *sums = (global uint *)&OF_POINT(all, TS_POINT_SUMS, point);
    atomic_max(request_of(all, point), as_uint(depth));
    add_to(sums, units.x);
    add_to(sums + 1, units.y);
    add_to(sums + 2, units.z);
}

/* The offset after so many seconds. It takes what the last pass asked for. */
INLINE float3 dented(const Surfaces *all, uint point, float3 offset, float request, float seconds) {
    if (!(request > 0))
        return offset * max(1 - (HEALING_SPEED / (length3(offset) + 1e-30f) + HEALING_RATE) * seconds, 0.0f);
    const float3 way = convert_float4(as_int4(FRESH(all, TS_POINT_SUMS, point))).xyz;
    OF_POINT(all, TS_POINT_SUMS, point) = 0;
    return times_plus3(way, request / max(length3(way), DENT_WAY_UNITS / 2), offset);
}
