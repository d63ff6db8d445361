#include "device/against_serial.h"

static void the_widest_groups(void **state) {
    (void)state;
    CHECK_LENGTHS(check_primitives, .work_group_limit = 0, 0, 1, 2, 127, 1023, 1024, 1025, 2048, 70001);
    CHECK_LENGTHS(check_scan, .work_group_limit = 0, 1024 * 1024 + 1);
}

static void every_short_length_in_groups_of_seven(void **state) {
    (void)state;
    uint32_t lengths[120];
    for (uint32_t i = 0; i < 120; i++)
        lengths[i] = i < 118 ? i : 56 * 56 + i - 118;
    check_lengths(check_primitives, (ts_device_def){.work_group_limit = 7}, lengths, 120);
}

static void groups_of_one(void **state) {
    (void)state;
    CHECK_LENGTHS(check_primitives, .work_group_limit = 1, 0, 1, 8, 9, 64, 65, 5000);
}

static void reductions_of_the_other_types(void **state) {
    (void)state;
    CHECK_LENGTHS(check_other_reductions, .work_group_limit = 45, 0, 1, 44, 360, 361, 130000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_widest_groups),
        cmocka_unit_test(every_short_length_in_groups_of_seven),
        cmocka_unit_test(groups_of_one),
        cmocka_unit_test(reductions_of_the_other_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
