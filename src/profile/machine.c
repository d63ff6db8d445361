#include "profile/machine.h"

#include <unistd.h>

enum { KIB = 1024, MIB = KIB * KIB, LARGEST_L1 = 128 * KIB };

static uint64_t or_guess(ts_machine *machine, long known, uint64_t guess) {
    machine->is_guessed |= known <= 0;
    return known > 0 ? (uint64_t)known : guess;
}

ts_machine ts_machine_of(const ts_device *device) {
    ts_machine machine = {.is_gpu = device->info.is_gpu, .units = device->info.compute_units};
    cl_uint line = 0;
    cl_ulong cache = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, sizeof line, &line, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof cache, &cache, NULL);
    machine.line = machine.sector = (uint32_t)or_guess(&machine, line >= 16 ? line : 0, 64);
    if (!machine.is_gpu) {
        cl_uint lanes = 0;
        clGetDeviceInfo(device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof lanes, &lanes, NULL);
        machine.warp = lanes >= 16 ? 16 : 8;
        machine.l1_bytes = or_guess(&machine, sysconf(_SC_LEVEL1_DCACHE_SIZE), 32 * KIB);
        machine.l2_bytes = or_guess(&machine, sysconf(_SC_LEVEL2_CACHE_SIZE), 512 * KIB);
        machine.shared_bytes = or_guess(&machine, cache > LARGEST_L1 ? (long)cache : 0, 8 * MIB);
        return machine;
    }
    /* OpenCL names one cache, and drivers differ on which. */
    machine.l1_bytes = or_guess(&machine, cache <= LARGEST_L1 ? (long)cache : 0, 32 * KIB);
    machine.shared_bytes = or_guess(&machine, cache > LARGEST_L1 ? (long)cache : 0, 4 * MIB);
    machine.local_bytes = device->info.local_memory_bytes;
    machine.warp = 32;
    machine.unit_items = 2048;
    ts_cuda cuda;
    if (device->is_nvidia && ts_cuda_find(device, &cuda, NULL) == TS_OK)
        ts_cuda_describe(&cuda, &machine);
    return machine;
}
