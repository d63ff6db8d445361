/* PNG files. One appears under its name only when it is whole. */
#ifndef TS_VIEWER_PICTURES_H
#define TS_VIEWER_PICTURES_H

#include "viewer/common.h"

typedef struct picture {
    int width, height;
    uint8_t *pixels; /* RGB, from the bottom row up */
} picture;

/* Finds out before anything is simulated whether the pictures can be written, and makes the recording's folder. */
ts_status pictures_prepare(const view_options *options, ts_error *error);
ts_status picture_write(const picture *own, const char *path, ts_error *error);
/* Frame 0 replaces an earlier recording. */
ts_status picture_record(const picture *own, const char *folder, uint64_t frame, ts_error *error);

#endif
