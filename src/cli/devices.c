#include "cli/cli.h"

#include <stdio.h>

int devices_command(int argc, char **argv) {
    static const struct argp parser = {.doc = "Lists the OpenCL devices, with the index that --device takes, and marks "
                                              "the default."};
    argp_parse(&parser, argc, argv, 0, NULL, NULL);
    ts_error error;
    size_t count = 0;
    ts_status status = ts_device_count(&count, &error);
    for (size_t i = 0; status == TS_OK && i < count; i++) {
        ts_device_info info;
        status = ts_device_describe(i, &info, sizeof info, &error);
        if (status == TS_OK)
            printf("%zu  %s  %s%s\n   %s, driver %s; %u compute units, %.1f GiB\n", i, info.is_gpu ? "gpu" : "cpu",
                   info.name, info.is_default ? "  (default)" : "", info.platform, info.driver, info.compute_units,
                   (double)info.memory_bytes / (1 << 30));
    }
    return exit_status(status, &error);
}
