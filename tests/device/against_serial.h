/* Each primitive beside plain serial code, on pseudo-random input of one length. */
#ifndef TS_TESTS_AGAINST_SERIAL_H
#define TS_TESTS_AGAINST_SERIAL_H

#include "base/hash.h"
#include "device/primitives.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint32_t noise(size_t index) {
    uint64_t once = ts_hash(TS_HASH_START, &index, sizeof index);
    return (uint32_t)(ts_hash(TS_HASH_START, &once, sizeof once) >> 32);
}

static void *room(ts_pool *pool, size_t count, size_t size) {
    void *memory = ts_pool_allocate(pool, count, size, NULL);
    if (!memory)
        abort();
    return memory;
}

static cl_mem upload(ts_resources *resources, const void *contents, size_t bytes) {
    cl_mem buffer;
    assert_ok(ts_buffer_create(resources, bytes, contents, &buffer, &test_error));
    return buffer;
}

/* The values are small whole numbers, times `unit`, so that every order of summing gives the same bits. */
#define DEFINE_CHECK_REDUCE(name, type, code, unit, least, greatest)                                                   \
    static void name(ts_device *device, uint32_t count) {                                                              \
        TS_SCRATCH(scratch);                                                                                           \
        TS_SCRATCH_RESOURCES(resources, device);                                                                       \
        type expected[3][2] = {{0, 0}, {greatest, greatest}, {least, least}}, result[2];                               \
        type(*rows)[2] = room(&scratch, count, sizeof *rows);                                                          \
        for (size_t i = 0; i < count; i++) {                                                                           \
            for (size_t column = 0; column < 2; column++) {                                                            \
                type value = (type)((int)(noise(2 * i + column) % 20001) - 10000) * (unit);                            \
                rows[i][column] = value;                                                                               \
                expected[0][column] += value;                                                                          \
                expected[1][column] = value < expected[1][column] ? value : expected[1][column];                       \
                expected[2][column] = value > expected[2][column] ? value : expected[2][column];                       \
            }                                                                                                          \
        }                                                                                                              \
        cl_mem buffer = upload(&resources, rows, count * sizeof *rows);                                                \
        for (ts_reduction reduction = TS_REDUCE_SUM; reduction <= TS_REDUCE_MAX; reduction++) {                        \
            assert_ok(ts_reduce(device, reduction, code, buffer, count, 2, result, &test_error));                      \
            assert_memory_equal(result, expected[reduction], sizeof result);                                           \
        }                                                                                                              \
    }

DEFINE_CHECK_REDUCE(check_reduce_uint, uint32_t, TS_VALUE_UINT, 1U, 0, UINT32_MAX)
DEFINE_CHECK_REDUCE(check_reduce_long, int64_t, TS_VALUE_LONG, INT64_C(10000000001), INT64_MIN, INT64_MAX)
DEFINE_CHECK_REDUCE(check_reduce_float, float, TS_VALUE_FLOAT, 0.25F, -INFINITY, INFINITY)
DEFINE_CHECK_REDUCE(check_reduce_double, double, TS_VALUE_DOUBLE, 1 + 0x1p-26, -INFINITY, INFINITY)

static void check_other_reductions(ts_device *device, uint32_t count) {
    check_reduce_uint(device, count);
    check_reduce_long(device, count);
    if (device->has_double)
        check_reduce_double(device, count);
}

static void check_scan(ts_device *device, uint32_t count) {
    TS_SCRATCH(scratch);
    TS_SCRATCH_RESOURCES(resources, device);
    uint32_t *values = room(&scratch, count, sizeof *values), total = 1, sum = 0;
    for (size_t i = 0; i < count; i++)
        values[i] = noise(i);
    cl_mem buffer = upload(&resources, values, count * sizeof *values);
    assert_ok(ts_scan(device, buffer, count, &total, &test_error));
    assert_ok(ts_buffer_read(device, buffer, 0, count * sizeof *values, values, &test_error));
    for (size_t i = 0; i < count; sum += noise(i++))
        assert_int_equal(values[i], sum);
    assert_int_equal(total, sum);
}

static int by_key_then_index(const void *first, const void *second, void *context) {
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second, *keys = context;
    return keys[a] != keys[b] ? (keys[a] > keys[b]) - (keys[a] < keys[b]) : (a > b) - (a < b);
}

static uint32_t *indices(ts_pool *pool, uint32_t count) {
    uint32_t *order = room(pool, count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    return order;
}

static void assert_stable_order(const uint32_t *order, uint32_t *keys, uint32_t count) {
    TS_SCRATCH(scratch);
    uint32_t *expected = indices(&scratch, count);
    qsort_r(expected, count, sizeof *expected, by_key_then_index, keys);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(order[i], expected[i]);
}

/* Keys come about three times each, and some equal the sort's own padding. */
static void check_sort(ts_device *device, uint32_t count) {
    TS_SCRATCH(scratch);
    TS_SCRATCH_RESOURCES(resources, device);
    size_t bytes = count * sizeof(uint32_t);
    uint32_t *keys = room(&scratch, bytes, 1), *sorted = room(&scratch, bytes, 1), *order = indices(&scratch, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = i % 11 == 0 ? UINT32_MAX : noise(noise(i) % (count / 3 + 1));
    cl_mem key_buffer = upload(&resources, keys, bytes), value_buffer = upload(&resources, order, bytes);
    assert_ok(ts_radix_sort(device, key_buffer, value_buffer, count, &test_error));
    assert_ok(ts_buffer_read(device, key_buffer, 0, bytes, sorted, &test_error));
    assert_ok(ts_buffer_read(device, value_buffer, 0, bytes, order, &test_error));
    assert_stable_order(order, keys, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(sorted[i], keys[order[i]]);
}

/* Points in the middles of millimetre cells, in a flat box so far away that floats would lose them. The second and
 * third points are its corners. */
static void check_morton(ts_device *device, uint32_t count) {
    const uint32_t cells[3] = {40, 1024, 300};
    TS_SCRATCH(scratch);
    double *positions = room(&scratch, count, 3 * sizeof *positions);
    uint32_t *codes = room(&scratch, count, sizeof *codes), *order = room(&scratch, count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t cell = i == 1 ? 0 : i == 2 ? cells[axis] - 1 : noise(3 * (i % 500) + axis) % cells[axis];
            positions[3 * i + axis] = 1e6 + 1e-3 * (cell + (i == 1 ? 0 : i == 2 && axis == 1 ? 1 : 0.5));
            for (uint32_t bit = 0; bit < 10; bit++)
                codes[i] |= (cell >> bit & 1) << (3 * bit + axis);
        }
    }
    assert_ok(ts_morton_order(device, positions, count, order, &test_error));
    assert_stable_order(order, codes, count);
}

static void check_primitives(ts_device *device, uint32_t count) {
    check_reduce_float(device, count);
    check_scan(device, count);
    check_sort(device, count);
    check_morton(device, count);
}

/* Runs `check` at each length, on a device with those limits. */
static void check_lengths(void (*check)(ts_device *, uint32_t), ts_device_def def, const uint32_t *lengths,
                          size_t count) {
    ts_device *device;
    def.size = sizeof def;
    assert_ok(ts_device_open(&def, &device, &test_error));
    for (size_t i = 0; i < count; i++)
        check(device, lengths[i]);
    assert_int_equal(device->allocated_bytes, 0);
    ts_device_destroy(device);
}

#define CHECK_LENGTHS(check, limit, ...)                                                                               \
    check_lengths(check, (ts_device_def){limit}, (const uint32_t[]){__VA_ARGS__},                                      \
                  sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

#endif
