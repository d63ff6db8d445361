/* Files that appear under their names only when whole. Until then each is NAME.part. */
#ifndef TS_OUTPUT_FOLDER_H
#define TS_OUTPUT_FOLDER_H

#include "base/error.h"

#include <limits.h>

#define TS_PART ".part"

typedef struct ts_folder {
    const char *path;
    int descriptor;
} ts_folder;

typedef struct ts_bytes {
    const void *start;
    size_t count;
} ts_bytes;

/* A file that grows with each frame. However the run ends, it is cut back to what was kept and closed by its tail. */
typedef struct ts_growing {
    char name[NAME_MAX + 1];
    const char *tail;
    size_t size, kept; /* bytes, without the tail */
    bool exists;
} ts_growing;

/* Makes the folder and its parents if need be, and locks it against other runs. Close it even if this fails. */
ts_status ts_folder_open(const char *path, ts_folder *folder, ts_error *error);
void ts_folder_close(ts_folder *folder);
ts_status ts_folder_write(const ts_folder *folder, const char *name, const ts_bytes *pieces, size_t piece_count,
                          ts_error *error);
/* A file that is not there counts as removed. */
ts_status ts_folder_remove(const ts_folder *folder, const char *name, ts_error *error);

/* Creates the part with its first text, which is kept. `room` more bytes are set aside on the disk if it allows. */
ts_status ts_growing_begin(const ts_folder *folder, ts_growing *file, const char *text, size_t room, ts_error *error);
ts_status ts_growing_append(const ts_folder *folder, ts_growing *file, const char *text, ts_error *error);
/* Gives the file its name, or removes the part if that fails. Does nothing if it was never begun. */
ts_status ts_growing_end(const ts_folder *folder, ts_growing *file, ts_error *error);

#endif
