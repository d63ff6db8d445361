/* Runs a kernel with a race, then opens the device again and ends well. tests/under-oclgrind must fail it. */
#include "device/device.h"

static ts_status race(ts_device *device) {
    TS_SCRATCH_RESOURCES(resources, device);
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    TS_TRY(ts_program_from_text(device, "race.cl", "kernel void race(global int *one) { *one = get_global_id(0); }", "",
                                &program, NULL));
    TS_TRY(ts_kernel_create(&resources, program, "race", &kernel, NULL));
    TS_TRY(ts_buffer_create(&resources, sizeof(cl_int), NULL, &buffer, NULL));
    TS_TRY(TS_KERNEL_SET(kernel, 0, NULL, TS_ARG(buffer)));
    return ts_kernel_launch(device, kernel, 1, 2, NULL);
}

int main(void) {
    for (int round = 0; round < 2; round++) {
        ts_device *device;
        if (ts_device_open(NULL, &device, NULL) != TS_OK || (round == 0 && race(device) != TS_OK))
            return 2;
        ts_device_destroy(device);
    }
    return 0;
}
