#include "collision/period.h"

#include "kernels/collision/contact.h"

/* Surfaces at rest on each other fall freely between passes, which leaves them a speed of gravity times this. */
#define LONGEST_TOUCHING_PERIOD 4e-4 /* s */

enum { LONGEST_PERIOD = 16, QUIET_INTERVALS = 4 };

static uint32_t touching_period(const ts_world *world) {
    return world->plan->is_relaxed
               ? 1
               : (uint32_t)fmin(fmax(LONGEST_TOUCHING_PERIOD / world->interval.step, 1), LONGEST_PERIOD);
}

void ts_plan_periods(const ts_world *world, ts_world_record *record) {
    if (!world->plan->has_contact)
        return;
    const ts_progress *progress = &world->progress;
    const uint32_t most = progress->untouched < QUIET_INTERVALS ? touching_period(world) : LONGEST_PERIOD;
    const uint32_t period =
        (uint32_t)fmax(fmin(fmin(progress->period, most), (double)record->steps / record->segments), 1);
    record->periods = (record->steps + period - 1) / period;
    record->period = (uint16_t)((record->steps + record->periods - 1) / record->periods);
}

bool ts_must_not_touch(const ts_world *world, const ts_world_record *record) {
    return record->period > touching_period(world);
}

bool ts_follow_contact(ts_world *world, const ts_world_record *record, uint32_t trouble) {
    ts_progress *progress = &world->progress;
    const uint32_t period = record->period;
    progress->untouched =
        trouble & TS_CONTACT_TOUCHED ? 0 : progress->untouched + (progress->untouched < QUIET_INTERVALS);
    if (trouble & TS_CONTACT_HURRIED)
        progress->period = period * 2 / 3;
    else if (trouble & TS_CONTACT_TIGHT)
        progress->period = period;
    else if (trouble & TS_CONTACT_BUSY)
        progress->period = period + (period + 1) / 3;
    else if (progress->period < 2 * period)
        progress->period = 2 * period;
    return period == 1 && trouble & (TS_CONTACT_STRAINED | TS_CONTACT_FAILED);
}

bool ts_shorten_period(ts_world *world, const ts_world_record *record) {
    world->progress.period = ts_must_not_touch(world, record) ? touching_period(world) : record->period / 3U;
    world->progress.untouched = 0;
    return record->period > 1;
}
