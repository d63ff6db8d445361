/* The OpenCL runtime: one device, one in-order queue, and the buffers and kernels made on it. No physics. */
#ifndef TS_DEVICE_DEVICE_H
#define TS_DEVICE_DEVICE_H

#include "base/pool.h"

#include <CL/cl.h>

enum { TS_LEAST_NVIDIA_DRIVER = 545 }; /* that `can_trade_halos` */

struct ts_program {
    uint64_t key; /* a hash of its text and options */
    cl_program program;
};

struct ts_device {
    ts_pool pool;
    ts_device_info info; /* with the definition's limits applied */
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    bool is_nvidia;
    bool can_wait; /* it has the loads and stores with which work-groups wait for each other: NVIDIA, from Volta on */
    bool can_trade_halos; /* it also has those of 128 bits, which came with CUDA 12.3 */
    bool is_pocl;
    bool has_double;
    uint32_t group_units; /* compute units, counting as one those that share the work of a work-group */
    struct {
        bool are_optional; /* there is another way, so one that failed in an earlier run is not tried again */
        uint32_t failed;   /* so far, in this run */
    } builds;
    struct {
        bool waits_portably;  /* work-groups wait for each other in plain OpenCL C, which is sound only on a CPU */
        bool skips_roll_call; /* nothing checks beforehand that all work-groups run at once */
        bool skips_self_test;
    } for_tests;
    uint64_t identity;        /* a hash of the device and its driver */
    uint64_t largest_buffer;  /* bytes */
    uint64_t allocated_bytes; /* by all live ts_resources */
    struct ts_program *programs;
    size_t program_count, program_capacity;
    /* While a profile is taken: gives the place for each launch's event, or NULL. */
    cl_event *(*watch_launch)(void *watcher, cl_kernel kernel);
    void *watcher;
    ts_device *next_open; /* in the process's list */
};

/* What a ts_pool is to host memory: it owns buffers and kernels, and releases them together. */
typedef struct ts_resources {
    ts_device *device;
    uint64_t bytes; /* in its buffers */
    ts_pool pool;
    struct ts_resource *items;
    size_t count, capacity;
} ts_resources;

/* Waits for the queue first. The set can be used again afterwards. */
void ts_resources_release(ts_resources *resources);

/* A set that is released when it goes out of scope. */
#define TS_SCRATCH_RESOURCES(name, on)                                                                                 \
    __attribute__((cleanup(ts_resources_release))) ts_resources name = {.device = (on)}

/* Fails in a child that was forked after OpenCL was used. So does ts_cl_check, whatever its code. */
ts_status ts_device_check_process(ts_error *error);
/* Turns an OpenCL error into TS_DEVICE_FAILED with its name; `what` is like "reading a buffer". */
ts_status ts_cl_check(cl_int code, const char *what, ts_error *error);

/* Holds `contents`, or zeros if that is NULL. A size of 0 still gives a buffer. */
ts_status ts_buffer_create(ts_resources *resources, size_t bytes, const void *contents, cl_mem *buffer,
                           ts_error *error);
/* Releases one buffer early, once the queue is done with it. Accepts NULL. */
void ts_buffer_release(ts_resources *resources, cl_mem buffer);
/* Zeroed host memory that the device reads and writes directly, which makes a transfer several times as fast. */
ts_status ts_pinned_create(ts_resources *resources, size_t bytes, void **memory, ts_error *error);
/* Reading and writing wait for the transfer; copying and zeroing are only queued. All accept 0 bytes. */
ts_status ts_buffer_read(ts_device *device, cl_mem buffer, size_t offset, size_t bytes, void *into, ts_error *error);
ts_status ts_buffer_write(ts_device *device, cl_mem buffer, size_t offset, size_t bytes, const void *from,
                          ts_error *error);
ts_status ts_buffer_copy(ts_device *device, cl_mem from, cl_mem into, size_t bytes, ts_error *error);
ts_status ts_buffer_zero(ts_device *device, cl_mem buffer, size_t bytes, ts_error *error);

/* Builds kernels/FILE, with the files that it includes, as OpenCL C 1.2. `options` is like "-DA=1 -DB".
 * A program is built once for each device handle, and its binary is cached on disk. The device owns it. */
ts_status ts_program_get(ts_device *device, const char *file, const char *options, cl_program *program,
                         ts_error *error);
/* The same for text of the caller's own, which may include kernel files. `name` is for messages. */
ts_status ts_program_from_text(ts_device *device, const char *name, const char *text, const char *options,
                               cl_program *program, ts_error *error);
ts_status ts_kernel_create(ts_resources *resources, cl_program program, const char *name, cl_kernel *kernel,
                           ts_error *error);

typedef struct ts_kernel_limits {
    size_t max_work_group; /* for this kernel, within the device's limit */
    size_t preferred_multiple;
    uint64_t local_bytes;
} ts_kernel_limits;

ts_status ts_kernel_get_limits(ts_device *device, cl_kernel kernel, ts_kernel_limits *limits, ts_error *error);

/* `wanted` if the kernel can run in work-groups of that size, or else the largest power of two that it can. */
size_t ts_kernel_group(const ts_device *device, cl_kernel kernel, size_t wanted);
/* A hash of the text and options of the kernel's program. */
uint64_t ts_kernel_key(const ts_device *device, cl_kernel kernel);

/* A kernel argument: {bytes, pointer}, or {bytes, NULL} for local memory. */
typedef struct ts_argument {
    size_t size;
    const void *value;
} ts_argument;

#define TS_ARG(variable) ((ts_argument){sizeof(__typeof__(variable)), &(variable)})

ts_status ts_kernel_set(cl_kernel kernel, cl_uint first, const ts_argument *arguments, size_t count, ts_error *error);
/* Sets arguments from `first` on: TS_KERNEL_SET(kernel, 0, error, TS_ARG(a), TS_ARG(b)). */
#define TS_KERNEL_SET(kernel, first, error, ...)                                                                       \
    ts_kernel_set(kernel, first, (const ts_argument[]){__VA_ARGS__},                                                   \
                  sizeof((const ts_argument[]){__VA_ARGS__}) / sizeof(ts_argument), error)

/* Queues `groups` work-groups of ts_kernel_group(`group_size`) items. So a kernel must share out its group's work among
 * however many it gets, unless its caller has asked ts_kernel_group. No groups is no launch. */
ts_status ts_kernel_launch(ts_device *device, cl_kernel kernel, size_t groups, size_t group_size, ts_error *error);
/* Queues at least `count` work-items, for a kernel whose items each work alone. */
ts_status ts_kernel_launch_items(ts_device *device, cl_kernel kernel, size_t count, ts_error *error);
ts_status ts_device_finish(ts_device *device, ts_error *error);

/* Small per-device records on disk, in the same cache as programs. A cache that cannot be used is simply a miss. */
bool ts_cache_load(const ts_device *device, const char *kind, uint64_t key, ts_pool *pool, void **bytes, size_t *size);
void ts_cache_store(const ts_device *device, const char *kind, uint64_t key, const void *bytes, size_t size);

#endif
