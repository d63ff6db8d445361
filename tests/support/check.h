/* cmocka, and the assertions that all tests share. Tests run in the project's root. */
#ifndef TS_TESTS_CHECK_H
#define TS_TESTS_CHECK_H

#include "tetspring.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* For the calls inside assert_ok and assert_fails. */
extern ts_error test_error;

#define assert_ok(call) check_status(call, TS_OK, NULL, #call, __FILE__, __LINE__)
/* The call gives `status`, and its message contains `words`. */
#define assert_fails(call, status, words) check_status(call, status, words, #call, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, #value, __FILE__, __LINE__)
/* Within `share` of the expected value: 0.01 is 1%. */
#define assert_within(value, expected, share)                                                                          \
    check_near(value, expected, (share)*__builtin_fabs((double)(expected)), #value, __FILE__, __LINE__)

void check_status(ts_status status, ts_status expected, const char *words, const char *call, const char *file,
                  int line);
void check_near(double value, double expected, double tolerance, const char *what, const char *file, int line);

/* The path of a public mesh, good until the next call. Skips the test when the folder of public meshes is absent.
 * That folder is TETSPRING_MESHES, or ../shared/meshes. */
const char *public_mesh(const char *name);

#endif
