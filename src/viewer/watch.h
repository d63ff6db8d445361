/* Notices that a file was saved, whether in place or by renaming another over it. */
#ifndef TS_VIEWER_WATCH_H
#define TS_VIEWER_WATCH_H

#include "viewer/common.h"

#include <sys/stat.h>

typedef struct watch {
    struct stat taken, seen;
    double last_look;
} watch;

/* Call it before reading the file, so that a save during the reading is noticed. */
void watch_take(watch *own, const char *path);
/* True once the file differs from the one that was taken, and has been the same for two looks. */
bool watch_has_news(watch *own, const char *path);

#endif
