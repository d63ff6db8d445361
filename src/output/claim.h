/* Makes way for a run's files, and removes none that the program did not write. */
#ifndef TS_OUTPUT_CLAIM_H
#define TS_OUTPUT_CLAIM_H

#include "output/summary.h"

/* What may become of an earlier run in the folder. */
typedef enum ts_claim {
    TS_CLAIM_NOTHING,
    TS_CLAIM_REPLACE,
    TS_CLAIM_REPEAT, /* it is replaced if the new run will write all its files again, just the same */
    TS_CLAIM_CONTINUE
} ts_claim;

/* Changes nothing. Refuses an earlier run that the claim does not cover, and a file that no run wrote and whose name
 * `record` needs. */
ts_status ts_claim_check(const ts_folder *folder, const json_t *record, ts_claim claim, ts_error *error);
/* Removes the earlier run. Of one that continues, it removes just the frames after the first `kept_frames`. */
ts_status ts_claim_clear(const ts_folder *folder, ts_claim claim, uint64_t kept_frames, ts_error *error);

#endif
