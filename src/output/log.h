/* log.csv: its columns, and a row of readings for each frame. */
#ifndef TS_OUTPUT_LOG_H
#define TS_OUTPUT_LOG_H

#include "base/pool.h"

#define TS_LOG_NAME "log.csv"

size_t ts_log_column_count(const ts_scene *scene);
ts_status ts_log_header(const ts_scene *scene, ts_pool *pool, char **text, ts_error *error);
/* Reads a value for each column from world 0. The first is the time. */
ts_status ts_log_read(ts_sim *sim, double *readings, ts_error *error);
/* To be called in the C locale. */
ts_status ts_log_row(const double *readings, size_t count, ts_pool *pool, char **text, ts_error *error);

#endif
