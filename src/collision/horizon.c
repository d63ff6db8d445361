/* How far ahead a list of pairs is found. That changes no result, only how often it must be done.
 *
 * A near horizon makes for many searches. A far one makes for long paths, and so for many pairs, and for many points
 * that leave their paths. */
#include "collision/parts.h"

#include <math.h>

enum { SHORTEST_HORIZON = 2, LONGEST_FORESIGHT = 1024 };

/* A search for one face takes as long as a pass does over so many pairs that sleep. */
#define PAIRS_FOR_A_FACE 120.0
#define GPU_PAIRS_FOR_A_FACE 50.0
#define FACES_FOR_LAUNCHES 60000.0 /* a GPU's launches take as long as its search for so many */
/* Of each face in a list's life, at which extending it costs more than a new one. */
#define MOST_RENEWALS 0.6
#define MOST_GPU_RENEWALS 0.2

void ts_contact_choose_horizon(ts_contact *contact, ts_pass pass) {
    const ts_store *store = contact->store;
    double period = 1, left = 0, mean_period = 1;
    for (const ts_world_record *world = store->world_records; world != store->world_records + store->world_count;
         world++) {
        if (!world->period)
            continue;
        const double steps_left =
            pass.kind == TS_PASS_END ? 0 : world->steps - ts_period_start(world, pass.segment, pass.period);
        left = fmax(left, steps_left / world->period);
        if (world->period >= period)
            mean_period = (double)world->steps / world->periods;
        period = fmax(period, world->period);
    }
    /* The lists share the rest of the interval evenly. One too many costs less than one too few. */
    const double lists = fmax(round(left / fmax(contact->foresight / period, SHORTEST_HORIZON) + 0.2), 1);
    contact->planned_lists = (uint32_t)lists;
    contact->counts.horizon = (uint32_t)fmax(ceil((left + 1) / lists), SHORTEST_HORIZON);
    contact->passes_to_horizon = (uint32_t)(contact->counts.horizon * period / mean_period);
    contact->passes_on_list = 0;
}

void ts_contact_review_horizon(ts_contact *contact) {
    const ts_contact_counters *report = contact->report;
    const ts_contact_sizes *counts = &contact->counts;
    const bool is_gpu = contact->store->device->info.is_gpu;
    const double search = counts->faces + (is_gpu ? FACES_FOR_LAUNCHES : 0);
    const double burden = fmax(report->renewed / ((is_gpu ? MOST_GPU_RENEWALS : MOST_RENEWALS) * search),
                               (double)report->pairs * counts->horizon /
                                   (2 * (is_gpu ? GPU_PAIRS_FOR_A_FACE : PAIRS_FOR_A_FACE) * search));
    const bool has_overflowed = ts_extension_overflowed(report, *counts);
    const bool any_overflowed = has_overflowed || report->overflows > contact->overflows;
    contact->overflows = report->overflows + has_overflowed;
    if (burden > 1 || any_overflowed)
        contact->foresight = fmax(0.7 * contact->foresight, SHORTEST_HORIZON);
    else if (burden < 0.5 && (report->spent & TS_SPENT_HORIZON || contact->planned_lists > 1))
        contact->foresight = fmin(1.5 * contact->foresight, LONGEST_FORESIGHT);
}
