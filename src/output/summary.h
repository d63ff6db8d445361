/* summary.json. It is also the record of which files in the folder are the run's: its bodies, formats and number of
 * frames give every name. So it is begun first, as a part that lists all that the run may write, and a run that was
 * killed can still be told from the user's own files. */
#ifndef TS_OUTPUT_SUMMARY_H
#define TS_OUTPUT_SUMMARY_H

#include "output/format.h"

#include <jansson.h>

#define TS_SUMMARY_NAME "summary.json"

typedef struct ts_summary {
    json_t *record;
    ts_growing file;
    double start, first_step;
} ts_summary;

/* Claims the folder for at most `frames` frames. End the summary even if this fails. */
ts_status ts_summary_begin(ts_summary *summary, const ts_folder *folder, ts_sim *sim, ts_format_set formats,
                           uint64_t frames, bool force, ts_error *error);
/* `cause` is the message that goes with a failed `outcome`. */
ts_status ts_summary_end(ts_summary *summary, const ts_folder *folder, ts_sim *sim, uint64_t frames, ts_status outcome,
                         const char *cause, ts_error *error);

/* Makes way for the files of `record`. Refuses, having changed nothing, if the folder holds an earlier run and `force`
 * is false, or if a file that no run wrote has a name that is needed. */
ts_status ts_claim_folder(const ts_folder *folder, const json_t *record, bool force, ts_error *error);

#endif
