/* Writes one frame on a thread of its own while the next is simulated. A frame is kept whole or not at all, so the log,
 * the frames and their lists always agree. */
#ifndef TS_OUTPUT_WRITER_H
#define TS_OUTPUT_WRITER_H

#include "output/format.h"

#include <pthread.h>

typedef struct ts_frame {
    double *readings; /* a row of the log */
    ts_pose *poses;   /* for each body */
} ts_frame;

/* Start from {0}. While the thread runs, it alone touches all but the spare frame. */
typedef struct ts_writer {
    ts_pool pool;
    const ts_folder *folder;
    ts_track *tracks;
    size_t track_count, column_count;
    ts_growing log;
    ts_frame busy, spare;
    uint64_t frames; /* that were written whole */
    pthread_t thread;
    bool is_running;
    ts_status status; /* the first failure */
    ts_error error;
} ts_writer;

ts_status ts_writer_begin(ts_writer *writer, const ts_folder *folder, const ts_scene *scene, ts_format_set formats,
                          ts_error *error);
/* Copies world 0 as the next frame. A failure to write shows in the next call. */
ts_status ts_writer_add(ts_writer *writer, ts_sim *sim, ts_error *error);
/* Waits, gives the growing files their names and frees the writer. Call it however the other two ended. */
ts_status ts_writer_end(ts_writer *writer, ts_error *error);

#endif
