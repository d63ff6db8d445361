/* The text of the kernels, which the build embeds in the library. */
#ifndef TS_DEVICE_SOURCE_H
#define TS_DEVICE_SOURCE_H

#include "base/pool.h"

typedef struct ts_source_file {
    const char *name, *text;
} ts_source_file;

/* Everything in kernels/. Ends with a row of NULLs. */
extern const ts_source_file ts_kernel_files[];

/* NULL if `files` has none of that name. */
const ts_source_file *ts_source_find(const ts_source_file *files, const char *name);
/* The text of `file`, with each `#include "NAME"` or `#include "kernels/NAME"` of one of `files` written out. */
ts_status ts_source_expand(const ts_source_file *files, const ts_source_file *file, ts_pool *pool, char **text,
                           ts_error *error);

#endif
