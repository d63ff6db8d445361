/* The device as the profile sees it: the shape of its caches, and the most that it was measured to do. */
#ifndef TS_PROFILE_MACHINE_H
#define TS_PROFILE_MACHINE_H

#include "device/device.h"

enum { TS_MOST_LANES = 64 };

typedef struct ts_machine {
    bool is_gpu;
    bool is_guessed; /* the driver does not tell all of these */
    uint32_t units;
    uint32_t warp;               /* work-items whose loads make one request; a vector on a CPU */
    uint32_t line, sector;       /* bytes: a cache finds room for a line, and fetches a sector */
    uint64_t l1_bytes, l2_bytes; /* of each unit; a GPU has no L2 of its own */
    uint64_t shared_bytes;       /* of the last cache */
    uint64_t local_bytes;        /* of each unit; 0 where local memory is ordinary memory */
    bool local_takes_l1;         /* they are one store */
    uint32_t unit_items;         /* work-items that a GPU's unit holds at once */
} ts_machine;

ts_machine ts_machine_of(const ts_device *device);

typedef struct ts_ceilings {
    double memory, shared, local; /* bytes a second */
    double flops;                 /* a second */
    double launch;                /* s, for a kernel that does nothing */
} ts_ceilings;

ts_status ts_measure_ceilings(ts_device *device, const ts_machine *machine, ts_ceilings *ceilings, ts_error *error);

/* nvidia.c: the same card in the CUDA driver, which comes with NVIDIA's OpenCL and knows more about it. */
typedef struct ts_cuda {
    void *library;
    int index, device;
    int (*get_attribute)(int *value, int attribute, int device);
} ts_cuda;

ts_status ts_cuda_find(const ts_device *device, ts_cuda *cuda, ts_error *error);
void ts_cuda_describe(const ts_cuda *cuda, ts_machine *machine);

/* Gives a function of a library that was loaded at run time the type of the pointer that takes it. */
#define TS_LOOK_UP(pointer, library, name) ((pointer) = (__typeof__(pointer))dlsym(library, name))

#endif
