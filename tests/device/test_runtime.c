#include "device/device.h"
#include "device/source.h"
#include "support/check.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char cache_folder[] = "/tmp/tetspring-cache-XXXXXX";
static const char *const adder = "kernel void add(global int *values) { values[get_global_id(0)] += AMOUNT; }";

static ts_device *open_device(ts_device_def def) {
    def.size = sizeof def;
    ts_device *device;
    assert_ok(ts_device_open(&def, &device, &test_error));
    return device;
}

/* Runs the text's kernel `add` on one 0. */
static int added(ts_device *device, const char *text, const char *options) {
    TS_SCRATCH_RESOURCES(resources, device);
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    int value;
    assert_ok(ts_program_from_text(device, "add.cl", text, options, &program, &test_error));
    assert_ok(ts_kernel_create(&resources, program, "add", &kernel, &test_error));
    assert_ok(ts_buffer_create(&resources, sizeof value, NULL, &buffer, &test_error));
    assert_ok(TS_KERNEL_SET(kernel, 0, &test_error, TS_ARG(buffer)));
    assert_ok(ts_kernel_launch(device, kernel, 0, 1, &test_error));
    assert_ok(ts_kernel_launch(device, kernel, 1, 1, &test_error));
    assert_ok(ts_buffer_read(device, buffer, 0, sizeof value, &value, &test_error));
    return value;
}

/* Counts the cached records whose names match, and cuts each to `length` bytes unless that is negative. */
static size_t visit_records(const char *pattern, off_t length) {
    char path[256];
    snprintf(path, sizeof path, "%s/tetspring/%s", cache_folder, pattern);
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count && length >= 0; i++)
        assert_int_equal(truncate(found.gl_pathv[i], length), 0);
    globfree(&found);
    return count;
}

static void one_device_is_the_default(void **state) {
    (void)state;
    size_t count, defaults = 0;
    ts_device_info info;
    assert_ok(ts_device_count(&count, &test_error));
    for (size_t i = 0; i < count; i++) {
        assert_ok(ts_device_describe(i, &info, sizeof info, &test_error));
        assert_true(info.name[0] && info.compute_units && info.memory_bytes && info.max_work_group);
        defaults += info.is_default;
    }
    assert_int_equal(defaults, 1);
    assert_fails(ts_device_describe(count, &info, sizeof info, &test_error), TS_BAD_INPUT, "no device");
}

static void a_bad_choice_is_explained(void **state) {
    (void)state;
    ts_device_def def;
    ts_device *device;
    ts_device_defaults(&def, sizeof def);
    def.choice = "fastest";
    assert_fails(ts_device_open(&def, &device, &test_error), TS_BAD_INPUT, "\"fastest\" is no device");
    def.choice = "999";
    assert_fails(ts_device_open(&def, &device, &test_error), TS_BAD_INPUT, "no device 999");
    assert_null(device);
}

static void buffers_hold_what_they_are_given(void **state) {
    (void)state;
    ts_device *device = open_device((ts_device_def){0});
    ts_resources resources = {.device = device};
    cl_mem first, second, empty;
    char text[8];
    assert_ok(ts_buffer_create(&resources, 7, "abcdefg", &first, &test_error));
    assert_ok(ts_buffer_create(&resources, 8, NULL, &second, &test_error));
    assert_ok(ts_buffer_create(&resources, 0, NULL, &empty, &test_error));
    assert_ok(ts_buffer_write(device, first, 4, 2, "XY", &test_error));
    assert_ok(ts_buffer_copy(device, first, second, 7, &test_error));
    assert_ok(ts_buffer_copy(device, first, empty, 0, &test_error));
    assert_ok(ts_buffer_zero(device, second, 3, &test_error));
    assert_ok(ts_buffer_read(device, second, 0, 8, text, &test_error));
    assert_memory_equal(text, "\0\0\0dXYg", 8);
    assert_fails(ts_buffer_read(device, first, 4, 8, text, &test_error), TS_DEVICE_FAILED, "CL_INVALID_VALUE");
    ts_resources_release(&resources);
    ts_device_destroy(device);
}

static void too_much_memory_is_refused_with_the_need_and_the_limit(void **state) {
    (void)state;
    ts_device *device = open_device((ts_device_def){.memory_limit = 3000000});
    ts_resources resources = {.device = device};
    cl_mem buffer;
    assert_ok(ts_buffer_create(&resources, 2000000, NULL, &buffer, &test_error));
    assert_fails(ts_buffer_create(&resources, 2000000, NULL, &buffer, &test_error), TS_DEVICE_FAILED,
                 "at least 4.0 MB");
    assert_non_null(strstr(test_error.message, "has 3.0 MB"));
    ts_resources_release(&resources);
    assert_ok(ts_buffer_create(&resources, 2000000, NULL, &buffer, &test_error));
    device->largest_buffer = 500000;
    assert_fails(ts_buffer_create(&resources, 600000, NULL, &buffer, &test_error), TS_DEVICE_FAILED, "allows 0.5 MB");
    ts_resources_release(&resources);
    ts_device_destroy(device);
}

static void a_work_group_limit_binds_kernels(void **state) {
    (void)state;
    ts_device *device = open_device((ts_device_def){.work_group_limit = 24});
    ts_resources resources = {.device = device};
    cl_program program;
    cl_kernel kernel;
    ts_kernel_limits limits;
    assert_ok(ts_program_from_text(device, "idle.cl", "kernel void idle(void) {}", "", &program, &test_error));
    assert_ok(ts_kernel_create(&resources, program, "idle", &kernel, &test_error));
    assert_ok(ts_kernel_get_limits(device, kernel, &limits, &test_error));
    assert_int_equal(limits.max_work_group, 24);
    assert_fails(ts_kernel_launch(device, kernel, 1, 25, &test_error), TS_DEVICE_FAILED, "kernel idle");
    ts_resources_release(&resources);
    ts_device_destroy(device);
}

static void includes_count_once_and_keep_their_line_numbers(void **state) {
    (void)state;
    const ts_source_file files[] = {{"a.h", "#include \"b.h\"\nint a(void) { return __LINE__; }"},
                                    {"b.h", "#include \"kernels/a.h\"\n\nint b(void) { return __LINE__; }\n"},
                                    {NULL, NULL}};
    const ts_source_file top = {"top.cl", "#if 0\n#include \"a.h\"\n#include <stdint.h>\n#endif\n"
                                          "int top(void) { return __LINE__; }\n"
                                          "#include \"a.h\"\n  # include \"b.h\" /* again */\n"
                                          "kernel void add(global int *value) {\n"
                                          "*value = 1000 * __LINE__ + 100 * top() + 10 * a() + b(); }\n"};
    TS_SCRATCH(scratch);
    char *text;
    assert_ok(ts_source_expand(files, &top, &scratch, &text, &test_error));
    ts_device *device = open_device((ts_device_def){0});
    assert_int_equal(added(device, text, ""), 9523);
    ts_device_destroy(device);
}

static void a_failed_build_gives_its_log(void **state) {
    (void)state;
    ts_device *device = open_device((ts_device_def){0});
    cl_program program;
    assert_fails(ts_program_from_text(device, "add.cl", adder, "", &program, &test_error), TS_DEVICE_FAILED, "AMOUNT");
    assert_fails(ts_program_get(device, "absent.cl", "", &program, &test_error), TS_DEVICE_FAILED, "absent.cl");
    ts_device_destroy(device);
}

static void binaries_are_cached_by_their_options_and_survive_damage(void **state) {
    (void)state;
    size_t before = visit_records("program-*", -1);
    for (int round = 0; round < 3; round++) {
        ts_device *device = open_device((ts_device_def){0});
        device->is_pocl = false;
        assert_int_equal(added(device, adder, "-DAMOUNT=3"), 3);
        assert_int_equal(added(device, adder, "-DAMOUNT=4"), 4);
        assert_int_equal(added(device, adder, "-DAMOUNT=3"), 3);
        assert_int_equal(device->program_count, 2);
        assert_int_equal(visit_records("program-*", round == 1 ? 100 : -1), before + 2);
        ts_device_destroy(device);
    }
}

static void records_belong_to_one_key_and_device(void **state) {
    (void)state;
    const ts_device device = {.identity = 1}, other = {.identity = 2};
    TS_SCRATCH(scratch);
    void *bytes;
    size_t size;
    ts_cache_store(&device, "note", 7, "some words", 10);
    assert_true(ts_cache_load(&device, "note", 7, &scratch, &bytes, &size));
    assert_int_equal(size, 10);
    assert_memory_equal(bytes, "some words", 10);
    assert_false(ts_cache_load(&device, "note", 8, &scratch, &bytes, &size));
    assert_false(ts_cache_load(&other, "note", 7, &scratch, &bytes, &size));
    assert_int_equal(visit_records("note-*", 12), 1);
    assert_false(ts_cache_load(&device, "note", 7, &scratch, &bytes, &size));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_device_is_the_default),
        cmocka_unit_test(a_bad_choice_is_explained),
        cmocka_unit_test(buffers_hold_what_they_are_given),
        cmocka_unit_test(too_much_memory_is_refused_with_the_need_and_the_limit),
        cmocka_unit_test(a_work_group_limit_binds_kernels),
        cmocka_unit_test(includes_count_once_and_keep_their_line_numbers),
        cmocka_unit_test(a_failed_build_gives_its_log),
        cmocka_unit_test(binaries_are_cached_by_their_options_and_survive_damage),
        cmocka_unit_test(records_belong_to_one_key_and_device),
    };
    if (!mkdtemp(cache_folder) || setenv("XDG_CACHE_HOME", cache_folder, 1) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(cache_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failures;
}
