/* summary.json. It is also the record of which files in the folder are the run's: its bodies, formats, materials and
 * number of frames give every name. So it is begun first, as a part that lists all that the run may write, and a run
 * that was killed can still be told from the user's own files. */
#ifndef TS_OUTPUT_SUMMARY_H
#define TS_OUTPUT_SUMMARY_H

#include "output/writer.h"

#include <jansson.h>

#define TS_SUMMARY_NAME "summary.json"

typedef struct ts_summary {
    json_t *record;
    size_t part_size; /* without its padding; 0 until it is begun */
    double start, first_step;
    bool settles;
    bool has_hash;
    uint64_t hash; /* of the last state */
} ts_summary;

/* Makes the record. End the summary even if this fails. */
ts_status ts_summary_prepare(ts_summary *summary, ts_sim *sim, const ts_contents *contents, ts_error *error);
ts_status ts_summary_list_materials(ts_summary *summary, const ts_materials *materials, ts_error *error);
ts_status ts_summary_begin(ts_summary *summary, const ts_folder *folder, ts_error *error);
/* Reads the state that the run ends with. That takes about as long as its last files do to be written. */
void ts_summary_note_state(ts_summary *summary, ts_sim *sim);
/* `cause` is the message that goes with a failed `outcome`. */
ts_status ts_summary_end(ts_summary *summary, const ts_folder *folder, ts_sim *sim, uint64_t frames, ts_status outcome,
                         const char *cause, ts_error *error);

#endif
