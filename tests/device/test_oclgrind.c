/* Oclgrind compiles once for all group sizes, so this is also where many sizes are tried. */
#include "device/against_serial.h"

static void groups_of_many_sizes(void **state) {
    (void)state;
    const uint32_t sizes[] = {2, 3, 5, 12, 33};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        CHECK_LENGTHS(check_primitives, .work_group_limit = sizes[i], 8 * sizes[i] - 1, 8 * sizes[i] + 3);
}

static void nothing_to_do(void **state) {
    (void)state;
    CHECK_LENGTHS(check_primitives, .work_group_limit = 4, 0);
}

static void little_local_memory(void **state) {
    (void)state;
    CHECK_LENGTHS(check_sort, .local_memory_limit = 700, 200);
}

static void reductions_of_the_other_types(void **state) {
    (void)state;
    CHECK_LENGTHS(check_other_reductions, .work_group_limit = 64, 600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_of_many_sizes),
        cmocka_unit_test(nothing_to_do),
        cmocka_unit_test(little_local_memory),
        cmocka_unit_test(reductions_of_the_other_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
