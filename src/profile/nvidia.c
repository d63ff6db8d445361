#include "profile/machine.h"

#include <dlfcn.h>

/* From cl_nv_device_attribute_query and CUdevice_attribute, so that no NVIDIA header is needed. */
enum { OPENCL_PCI_BUS = 0x4008, OPENCL_PCI_DOMAIN = 0x400A };
enum { PCI_BUS = 33, L2_BYTES = 38, UNIT_THREADS = 39, PCI_DOMAIN = 50, UNIT_SHARED_BYTES = 81 };

/* A unit's L1 cache and local memory are one store, of which about this much is always cache. */
enum { LEAST_L1 = 28 * 1024 };

static uint32_t attribute(const ts_cuda *cuda, int which) {
    int value = 0;
    cuda->get_attribute(&value, which, cuda->device);
    return (uint32_t)value;
}

ts_status ts_cuda_find(const ts_device *device, ts_cuda *cuda, ts_error *error) {
    int (*init)(unsigned flags), (*get_device)(int *device, int index);
    /* The driver has threads of its own, so it is never unloaded. */
    cuda->library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!cuda->library || !TS_LOOK_UP(init, cuda->library, "cuInit") ||
        !TS_LOOK_UP(get_device, cuda->library, "cuDeviceGet") ||
        !TS_LOOK_UP(cuda->get_attribute, cuda->library, "cuDeviceGetAttribute"))
        return TS_FAIL(error, TS_DEVICE_FAILED, "the CUDA driver did not load (%s)", dlerror());
    int code = init(0);
    if (code != 0)
        return TS_FAIL(error, TS_DEVICE_FAILED, "the CUDA driver did not start (error %d)", code);
    cl_uint bus = 0, domain = 0;
    clGetDeviceInfo(device->id, OPENCL_PCI_BUS, sizeof bus, &bus, NULL);
    bool has_domain = clGetDeviceInfo(device->id, OPENCL_PCI_DOMAIN, sizeof domain, &domain, NULL) == CL_SUCCESS;
    for (cuda->index = 0; get_device(&cuda->device, cuda->index) == 0; cuda->index++)
        if (attribute(cuda, PCI_BUS) == bus && (!has_domain || attribute(cuda, PCI_DOMAIN) == domain))
            return TS_OK;
    return TS_FAIL(error, TS_DEVICE_FAILED, "the CUDA driver does not list %s", device->info.name);
}

void ts_cuda_describe(const ts_cuda *cuda, ts_machine *machine) {
    machine->is_guessed = false;
    machine->line = 128;
    machine->sector = 32;
    machine->local_bytes = attribute(cuda, UNIT_SHARED_BYTES);
    machine->local_takes_l1 = true;
    machine->l1_bytes = machine->local_bytes + LEAST_L1;
    machine->shared_bytes = attribute(cuda, L2_BYTES);
    machine->unit_items = attribute(cuda, UNIT_THREADS);
}
