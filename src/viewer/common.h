/* What all parts of the viewer use. */
#ifndef TS_VIEWER_COMMON_H
#define TS_VIEWER_COMMON_H

#include "viewer/viewer.h"

#include <cglm/struct.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#define USUAL_GRAVITY 9.81

/* Into an array, cut short if need be. */
#define PRINT(array, ...) print_into(array, sizeof(array), __VA_ARGS__)
#define FAIL(error, status, ...) (PRINT((error)->message, __VA_ARGS__), (ts_status)(status))

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        ts_status tried_ = (call);                                                                                     \
        if (tried_ != TS_OK)                                                                                           \
            return tried_;                                                                                             \
    } while (0)

/* Zeroed. Returns from the calling function when it fails. */
#define NEW(pointer, count, error)                                                                                     \
    do {                                                                                                               \
        (pointer) = calloc((count) + 1, sizeof(__typeof__(*(pointer))));                                               \
        if (!(pointer))                                                                                                \
            return FAIL(error, TS_NO_MEMORY, "out of memory");                                                         \
    } while (0)

/* For a pointer that is freed when it goes out of scope. */
#define SCOPED __attribute__((cleanup(free_scoped)))

/* Declares `name` as the bytes of a file, with a NUL after them. */
#define EMBED(name, path)                                                                                              \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                            \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses) */

typedef struct box {
    vec3s lower, upper;
} box;

void free_scoped(void *pointer_to_pointer);
void print_into(char *text, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));
double wall_seconds(void);

typedef struct short_text {
    char text[32];
} short_text;

/* Three digits and a prefix, as in "12.5 kPa". */
short_text with_unit(double value, const char *unit);
/* As in "1,400,000". */
short_text with_commas(size_t count);
/* The least of 1, 2 and 5 times a power of ten that is no less than `value`. */
double round_number_above(double value);

static inline vec3s vec_of(const double xyz[3]) {
    return (vec3s){{(float)xyz[0], (float)xyz[1], (float)xyz[2]}};
}

static inline vec3s moved(vec3s from, vec3s direction, float distance) {
    return glms_vec3_add(from, glms_vec3_scale(direction, distance));
}

static inline box box_union(box a, box b) {
    return (box){glms_vec3_minv(a.lower, b.lower), glms_vec3_maxv(a.upper, b.upper)};
}

static inline vec3s box_centre(box a) {
    return glms_vec3_center(a.lower, a.upper);
}

static inline float box_diagonal(box a) {
    return glms_vec3_distance(a.lower, a.upper);
}

static inline vec3s box_corner(box a, int index) {
    return (vec3s){
        {index & 1 ? a.upper.x : a.lower.x, index & 2 ? a.upper.y : a.lower.y, index & 4 ? a.upper.z : a.lower.z}};
}

#define EMPTY_BOX ((box){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}})

#endif
