/* The closest points of two features: a vertex and a triangle, or two edges. The four corners are relative to the
 * first.
 * Ericson (2005), "Real-Time Collision Detection". */
#include "kernels/collision/points.h"

/* The weights of the first feature's corners add up to 1, and those of the second's to -1. */
typedef struct {
    float4 weights;
    float3 apart; /* from the second feature to the first */
} Nearest;

INLINE float3 weighted(float4 weights, const float3 *corners) {
    return times_plus3(corners[0], weights.x,
                       times_plus3(corners[1], weights.y, times_plus3(corners[2], weights.z, corners[3] * weights.w)));
}

INLINE float within_one(float share) {
    return share > 0 ? (share < 1 ? share : 1) : 0;
}

/* The share of the way along an edge that is nearest to a point, which is given from the edge's start. */
INLINE float share_along(float3 edge, float3 point) {
    return within_one(inner3(edge, point) / inner3(edge, edge));
}

/* Lumelsky (1985), "On Fast Computation of Distance Between Line Segments". */
INLINE Nearest nearest_of_edges(const float3 *corner) {
    float3 first = corner[1], second = corner[3] - corner[2], normal = cross3(first, second);
    float square = inner3(normal, normal);
    bool are_parallel = square <= 1e-10f * inner3(first, first) * inner3(second, second);
    float s = are_parallel ? 0.5f : within_one(inner3(cross3(corner[2], second), normal) / square);
    float t = share_along(second, times_plus3(first, s, -corner[2]));
    float3 there = times_plus3(second, t, corner[2]);
    s = share_along(first, there);
    return (Nearest){(float4)(1 - s, s, t - 1, -t), times_plus3(first, s, -there)};
}

INLINE Nearest nearest_of_triangle(const float3 *corner) {
    float3 a = corner[1], ab = corner[2] - a, ac = corner[3] - a, normal = cross3(ab, ac);
    float per_square = 1 / inner3(normal, normal);
    float u = inner3(cross3(ac, a), normal) * per_square, v = inner3(cross3(a, ab), normal) * per_square;
    if (u >= 0 && v >= 0 && u + v <= 1)
        return (Nearest){(float4)(1, u + v - 1, -u, -v), normal * (-inner3(normal, a) * per_square)};
    float3 bc = corner[3] - corner[2];
    float s = share_along(ab, -a), t = share_along(ac, -a), r = share_along(bc, -corner[2]);
    Nearest best = {(float4)(1, s - 1, -s, 0), -times_plus3(ab, s, a)};
    Nearest other = {(float4)(1, t - 1, 0, -t), -times_plus3(ac, t, a)};
    if (inner3(other.apart, other.apart) < inner3(best.apart, best.apart))
        best = other;
    other = (Nearest){(float4)(1, 0, r - 1, -r), -times_plus3(bc, r, corner[2])};
    if (inner3(other.apart, other.apart) < inner3(best.apart, best.apart))
        best = other;
    return best;
}

INLINE Nearest nearest_of(bool are_edges, const float3 *corners) {
    if (are_edges)
        return nearest_of_edges(corners);
    return nearest_of_triangle(corners);
}

/* From their TS_POINT_WORD. Also gives each point's thickness. */
INLINE float4 corners_at(const float4 *words, float word_length, float3 *corners) {
    corners[0] = 0;
    UNROLLED for (uint i = 1; i < 4; i++) corners[i] = offset_between(words[0], words[i], word_length);
    return (float4)(words[0].w, words[1].w, words[2].w, words[3].w);
}

INLINE float4 load_corners(const Surfaces *all, uint array, uint4 points, float word_length, float3 *corners) {
    const float4 words[4] = {OF_POINT(all, array, points.x), OF_POINT(all, array, points.y),
                             OF_POINT(all, array, points.z), OF_POINT(all, array, points.w)};
    return corners_at(words, word_length, corners);
}

/* How far the first feature lies beyond the second along a unit direction. */
INLINE float lead_along(bool are_edges, const float3 *corners, float3 direction) {
    const float first = inner3(corners[0], direction), second = inner3(corners[1], direction),
                rest = max(inner3(corners[2], direction), inner3(corners[3], direction));
    return are_edges ? min(first, second) - rest : first - max(second, rest);
}
