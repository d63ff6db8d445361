/* log.csv: its columns, and a row of readings for each frame. */
#ifndef TS_OUTPUT_LOG_H
#define TS_OUTPUT_LOG_H

#include "output/format.h"

#define TS_LOG_STEM "log"
#define TS_LOG_NAME TS_LOG_STEM ".csv"

extern const ts_format ts_log_format;

size_t ts_log_column_count(const ts_scene *scene);
/* The first frame at or past the duration. */
uint64_t ts_last_frame(const ts_scene *scene);
/* Any text as one cell, without a comma. */
ts_status ts_log_cell(const char *text, ts_pool *pool, char **cell, ts_error *error);
/* The line of the columns' names. */
ts_status ts_log_header(const ts_scene *scene, ts_pool *pool, ts_bytes *head, ts_error *error);
/* Reads a value for each column from the world with this index. The first is the time. */
ts_status ts_log_read(ts_sim *sim, size_t index, double *readings, ts_error *error);

#endif
