/* How many steps to take before the next picture, and what they cost. */
#ifndef TS_VIEWER_PACE_H
#define TS_VIEWER_PACE_H

#include "viewer/common.h"

typedef struct tally {
    double wall, simulated, stepping; /* s */
    double steps, frames;
} tally;

typedef struct pace {
    double speed; /* simulated seconds that are wanted for each real one */
    bool is_paused;
    double owed;       /* simulated seconds */
    double affordable; /* steps in one slice */
    double drawing_seconds;
    double last_asked, tally_started;
    tally running, shown;
} pace;

/* Whole steps, since a step that changes from slice to slice can pump energy in. */
uint64_t pace_steps_due(pace *own, double step);
void pace_count_slice(pace *own, uint64_t steps, double simulated, double seconds);
void pace_count_frame(pace *own, double seconds);
/* For when the cost of a step has changed. */
void pace_forget(pace *own);

#endif
