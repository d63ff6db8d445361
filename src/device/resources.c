/* Buffers and kernels, and the sets that own them. */
#include "device/device.h"
#include "kernels/common/records.h"

#include <string.h>

enum { SMALLEST_BUFFER = 16 }; /* OpenCL has no empty buffers */

struct ts_resource {
    cl_mem buffer;
    cl_kernel kernel;
    size_t bytes; /* of the device's memory */
    void *pinned; /* where the buffer is mapped, or NULL */
};

void ts_resources_release(ts_resources *resources) {
    for (const struct ts_resource *item = resources->items; item != resources->items + resources->count; item++)
        if (item->pinned)
            clEnqueueUnmapMemObject(resources->device->queue, item->buffer, item->pinned, 0, NULL, NULL);
    if (resources->count > 0) {
        clFinish(resources->device->queue);
        resources->device->allocated_bytes -= resources->bytes;
    }
    for (size_t i = 0; i < resources->count; i++) {
        if (resources->items[i].buffer)
            clReleaseMemObject(resources->items[i].buffer);
        else
            clReleaseKernel(resources->items[i].kernel);
    }
    ts_pool_release(&resources->pool);
    *resources = (ts_resources){.device = resources->device};
}

/* Drivers allocate lazily, and fail later with a code that says little, or not at all until the system kills us. */
static ts_status check_room(const ts_device *device, size_t bytes, ts_error *error) {
    if (bytes > device->info.memory_bytes - device->allocated_bytes)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "too big for the device: at least %.1f MB of device memory is needed, and %s has %.1f MB; use a "
                       "coarser mesh, fewer worlds or another device",
                       ((double)device->allocated_bytes + (double)bytes) / 1e6, device->info.name,
                       (double)device->info.memory_bytes / 1e6);
    if (bytes > device->largest_buffer)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "too big for the device: %.1f MB of device memory is needed in one buffer, and %s allows %.1f "
                       "MB; use a coarser mesh, fewer worlds or another device",
                       (double)bytes / 1e6, device->info.name, (double)device->largest_buffer / 1e6);
    return TS_OK;
}

ts_status ts_buffer_create(ts_resources *resources, size_t bytes, const void *contents, cl_mem *buffer,
                           ts_error *error) {
    ts_device *device = resources->device;
    size_t size = bytes > 0 ? bytes : SMALLEST_BUFFER;
    TS_TRY(check_room(device, size, error));
    TS_RESERVE(&resources->pool, resources->items, resources->capacity, resources->count + 1, error);
    cl_int code;
    *buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &code);
    TS_TRY(ts_cl_check(code, "making a buffer", error));
    resources->items[resources->count++] = (struct ts_resource){.buffer = *buffer, .bytes = size};
    resources->bytes += size;
    device->allocated_bytes += size;
    if (contents && bytes > 0)
        return ts_buffer_write(device, *buffer, 0, bytes, contents, error);
    return ts_buffer_zero(device, *buffer, size, error);
}

void ts_buffer_release(ts_resources *resources, cl_mem buffer) {
    for (struct ts_resource *item = resources->items; buffer && item != resources->items + resources->count; item++) {
        if (item->buffer != buffer)
            continue;
        clReleaseMemObject(buffer);
        resources->bytes -= item->bytes;
        resources->device->allocated_bytes -= item->bytes;
        *item = resources->items[--resources->count];
        return;
    }
}

ts_status ts_pinned_create(ts_resources *resources, size_t bytes, void **memory, ts_error *error) {
    const ts_device *device = resources->device;
    const size_t size = bytes > 0 ? bytes : SMALLEST_BUFFER;
    TS_RESERVE(&resources->pool, resources->items, resources->capacity, resources->count + 1, error);
    cl_int code;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    TS_TRY(ts_cl_check(code, "pinning memory", error));
    *memory =
        clEnqueueMapBuffer(device->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    resources->items[resources->count++] = (struct ts_resource){.buffer = buffer, .pinned = *memory};
    TS_TRY(ts_cl_check(code, "pinning memory", error));
    memset(*memory, 0, size);
    return TS_OK;
}

ts_status ts_buffer_read(ts_device *device, cl_mem buffer, size_t offset, size_t bytes, void *into, ts_error *error) {
    if (bytes == 0)
        return TS_OK;
    return ts_cl_check(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, offset, bytes, into, 0, NULL, NULL),
                       "reading a buffer", error);
}

ts_status ts_buffer_write(ts_device *device, cl_mem buffer, size_t offset, size_t bytes, const void *from,
                          ts_error *error) {
    if (bytes == 0)
        return TS_OK;
    return ts_cl_check(clEnqueueWriteBuffer(device->queue, buffer, CL_TRUE, offset, bytes, from, 0, NULL, NULL),
                       "writing a buffer", error);
}

ts_status ts_buffer_copy(ts_device *device, cl_mem from, cl_mem into, size_t bytes, ts_error *error) {
    if (bytes == 0)
        return TS_OK;
    return ts_cl_check(clEnqueueCopyBuffer(device->queue, from, into, 0, 0, bytes, 0, NULL, NULL), "copying a buffer",
                       error);
}

ts_status ts_buffer_zero(ts_device *device, cl_mem buffer, size_t bytes, ts_error *error) {
    if (bytes == 0)
        return TS_OK;
    static const cl_uint zero = 0;
    size_t pattern = bytes % sizeof zero == 0 ? sizeof zero : 1;
    return ts_cl_check(clEnqueueFillBuffer(device->queue, buffer, &zero, pattern, 0, bytes, 0, NULL, NULL),
                       "zeroing a buffer", error);
}

ts_status ts_kernel_create(ts_resources *resources, cl_program program, const char *name, cl_kernel *kernel,
                           ts_error *error) {
    TS_RESERVE(&resources->pool, resources->items, resources->capacity, resources->count + 1, error);
    cl_int code;
    *kernel = clCreateKernel(program, name, &code);
    TS_TRY_AT(ts_cl_check(code, "making a kernel", error), error, "kernel %s", name);
    resources->items[resources->count++] = (struct ts_resource){.kernel = *kernel};
    return TS_OK;
}

static ts_status check_kernel(cl_int code, cl_kernel kernel, const char *what, ts_error *error) {
    if (code == CL_SUCCESS)
        return TS_OK;
    char name[128] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    TS_TRY_AT(ts_cl_check(code, what, error), error, "kernel %s", name);
    return TS_OK;
}

static ts_status query_kernel(ts_device *device, cl_kernel kernel, cl_kernel_work_group_info property, size_t size,
                              void *value, ts_error *error) {
    return check_kernel(clGetKernelWorkGroupInfo(kernel, device->id, property, size, value, NULL), kernel,
                        "asking for its limits", error);
}

ts_status ts_kernel_get_limits(ts_device *device, cl_kernel kernel, ts_kernel_limits *limits, ts_error *error) {
    TS_TRY(query_kernel(device, kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &limits->max_work_group, error));
    TS_TRY(query_kernel(device, kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t),
                        &limits->preferred_multiple, error));
    TS_TRY(query_kernel(device, kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &limits->local_bytes, error));
    if (limits->max_work_group > device->info.max_work_group)
        limits->max_work_group = device->info.max_work_group;
    return TS_OK;
}

/* NVIDIA answers 256 for every kernel, and runs one that is within its registers at any size. */
size_t ts_kernel_group(const ts_device *device, cl_kernel kernel, size_t wanted) {
    size_t most = wanted, group = 1;
    if (wanted > 1 && !device->is_nvidia)
        clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    if (wanted <= most)
        return wanted;
    while (2 * group <= most)
        group *= 2;
    return group;
}

ts_status ts_kernel_set(cl_kernel kernel, cl_uint first, const ts_argument *arguments, size_t count, ts_error *error) {
    for (cl_uint i = 0; i < count; i++)
        TS_TRY_AT(check_kernel(clSetKernelArg(kernel, first + i, arguments[i].size, arguments[i].value), kernel,
                               "setting it", error),
                  error, "argument %u", first + i);
    return TS_OK;
}

ts_status ts_kernel_launch(ts_device *device, cl_kernel kernel, size_t groups, size_t group_size, ts_error *error) {
    if (groups == 0)
        return TS_OK;
    const size_t group = ts_kernel_group(device, kernel, group_size), items = groups * group;
    cl_event *event = device->watch_launch ? device->watch_launch(device->watcher, kernel) : NULL;
    /* A device that stands in for a smaller one refuses what that one would. */
    cl_int code = group_size > device->info.max_work_group
                      ? CL_INVALID_WORK_GROUP_SIZE
                      : clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &items, &group, 0, NULL, event);
    return check_kernel(code, kernel, "launching it", error);
}

ts_status ts_kernel_launch_items(ts_device *device, cl_kernel kernel, size_t count, ts_error *error) {
    const size_t group = ts_kernel_group(device, kernel, TS_GROUP);
    return ts_kernel_launch(device, kernel, (count + group - 1) / group, group, error);
}
