/* Names the part of the device that a step drives nearest to its ceiling, and what to do about it. */
#include "profile/report.h"

#define BUSY 40 /* percent: below it, more time goes to waiting than to any one part */
#define WORTH_CHANGING 1.1

const char *const ts_limit_names[TS_LIMITS] = {"memory", "local memory", "arithmetic", "launches"};

typedef struct {
    ts_limit limit;
    const char *what; /* goes before "N% of ..." */
    const char *of;
    ts_figure use;
} pressure;

static pressure highest_pressure(const ts_profile *profile, const ts_rung *rung) {
    const ts_cost *step = &rung->step;
    double launching = fmin(step->launches * profile->ceilings.launch / step->seconds, 1);
    const pressure all[] = {
        {TS_LIMIT_LAUNCHES, "as many empty launches take", "its time", {.value = 100 * launching}},
        {TS_LIMIT_MEMORY, "memory runs at", "its ceiling", ts_figure_of(profile, step, TS_FIGURE_MEMORY_USE)},
        {TS_LIMIT_MEMORY, "the shared cache runs at", "its ceiling", ts_figure_of(profile, step, TS_FIGURE_MOVED_USE)},
        {step->local_bytes ? TS_LIMIT_LOCAL : TS_LIMIT_MEMORY,
         step->local_bytes ? "the local-memory pipe runs at" : "the L1 cache's pipe runs at", "its ceiling",
         ts_figure_of(profile, step, TS_FIGURE_PIPE)},
        {TS_LIMIT_ARITHMETIC, "the ALUs run at", "their ceiling", ts_figure_of(profile, step, TS_FIGURE_ALU)},
        {TS_LIMIT_ARITHMETIC, "instructions fill", "the issue slots", ts_figure_of(profile, step, TS_FIGURE_ISSUE)},
    };
    pressure highest = all[0];
    for (size_t i = 1; i < sizeof all / sizeof *all; i++)
        if (all[i].use.value > highest.use.value)
            highest = all[i];
    return highest;
}

ts_limit ts_limit_of(const ts_profile *profile, const ts_rung *rung) {
    return highest_pressure(profile, rung).limit;
}

ts_words ts_limit_sentence(const ts_profile *profile, const ts_rung *rung) {
    pressure highest = highest_pressure(profile, rung);
    const char *rest = highest.use.value >= BUSY ? ""
                       : profile->machine.is_gpu
                           ? ", and the rest of the time goes to waiting for loads and barriers"
                           : ", and the rest of the time goes to integer work and to waiting for loads";
    return ts_words_of("The %s is %s: %s %.0f%% of %s (%s)%s.", *rest ? "nearest limit" : "limit",
                       ts_limit_names[highest.limit], highest.what, highest.use.value, highest.of,
                       highest.limit == TS_LIMIT_LAUNCHES ? "timed" : ts_source_name(highest.use), rest);
}

ts_words ts_remedy_sentence(const ts_profile *profile) {
    const ts_rung *own = profile->own, *best = own, *baseline = ts_baseline(profile);
    if (profile->rung_count == 1)
        return ts_words_of("--compare measures what each other path and vertex order would buy.");
    for (const ts_rung *rung = profile->rungs; rung != profile->rungs + profile->rung_count; rung++)
        if (!rung->refusal && rung->step.seconds < best->step.seconds)
            best = rung;
    const char *order = ts_order_name(best);
    if (own->step.seconds > WORTH_CHANGING * best->step.seconds)
        return ts_words_of("--set solver.kernels=%s%s%s made the step %.1f times as fast.", ts_kernels_name(best),
                           order ? " --set solver.order=" : "", order ? order : "",
                           own->step.seconds / best->step.seconds);
    if (!baseline || baseline == own)
        return ts_words_of("No other path is clearly faster.");
    return ts_words_of("No other path is clearly faster; this one is %.1f times as fast as gather in the file's order.",
                       baseline->step.seconds / own->step.seconds);
}
