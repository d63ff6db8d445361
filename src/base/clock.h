#ifndef TS_BASE_CLOCK_H
#define TS_BASE_CLOCK_H

#include <time.h>

/* Wall seconds since some fixed moment. */
static inline double ts_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
