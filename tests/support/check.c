#include "support/check.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ts_error test_error;

void check_status(ts_status status, ts_status expected, const char *words, const char *call, const char *file,
                  int line) {
    if (status == expected && (!words || strstr(test_error.message, words)))
        return;
    print_error("%s gave status %d \"%s\", not %d \"%s\"\n", call, status, status == TS_OK ? "" : test_error.message,
                expected, words ? words : "");
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *what, const char *file, int line) {
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not %.9g within %.3g\n", what, value, expected, tolerance);
    _fail(file, line);
}

const char *public_mesh(const char *name) {
    static char path[PATH_MAX];
    const char *folder = getenv("TETSPRING_MESHES");
    if (!folder)
        folder = "../shared/meshes";
    if (access(folder, R_OK) != 0)
        skip();
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}
