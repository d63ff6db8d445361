/* From counts to figures, and from those to the three reports. */
#ifndef TS_PROFILE_REPORT_H
#define TS_PROFILE_REPORT_H

#include "profile/profile.h"

typedef enum ts_figure_kind {
    TS_FIGURE_CACHE_HIT,
    TS_FIGURE_SHARED_HIT,
    TS_FIGURE_LOCAL_HIT,
    TS_FIGURE_SECTORS,
    TS_FIGURE_MOVED,
    TS_FIGURE_MOVED_RATE,
    TS_FIGURE_MOVED_USE,
    TS_FIGURE_MEMORY,
    TS_FIGURE_MEMORY_RATE,
    TS_FIGURE_MEMORY_USE,
    TS_FIGURE_FLOP_RATE,
    TS_FIGURE_FLOP_USE,
    TS_FIGURE_ALU,
    TS_FIGURE_ISSUE,
    TS_FIGURE_PIPE,
    TS_FIGURE_OCCUPANCY,
    TS_FIGURES
} ts_figure_kind;

typedef struct ts_figure_name {
    const char *key, *unit_key; /* in JSON */
    const char *label, *unit;
} ts_figure_name;

extern const ts_figure_name ts_figure_names[TS_FIGURES];

typedef struct ts_figure {
    double value; /* the counters' if they give one, else the model's; NaN if neither does */
    bool is_counted;
    double modelled;
} ts_figure;

ts_figure ts_figure_of(const ts_profile *profile, const ts_cost *cost, ts_figure_kind kind);

static inline const char *ts_source_name(ts_figure figure) {
    return figure.is_counted ? "counter" : "model";
}

/* Short texts are returned by value. */
typedef struct ts_words {
    char text[640];
} ts_words;

ts_words ts_words_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Three digits or the whole part, and never an exponent. */
ts_words ts_number(double value);
ts_words ts_figure_label(const ts_profile *profile, ts_figure_kind kind);
const char *ts_kernels_name(const ts_rung *rung);
const char *ts_order_name(const ts_rung *rung); /* NULL but for `gather` */
ts_words ts_rung_name(const ts_rung *rung);
/* A kernel's share of the step, in percent. */
double ts_share_of(const ts_rung *rung, double seconds);
/* Wall time in a step that no kernel accounts for. */
double ts_idle_seconds(const ts_rung *rung);
/* What the speed-ups of the ladder are over: `gather` in the file's order. NULL without a ladder. */
const ts_rung *ts_baseline(const ts_profile *profile);
ts_words ts_describe_springs(const ts_profile *profile);
ts_words ts_describe_sources(const ts_profile *profile);
ts_words ts_describe_caches(const ts_machine *machine);

/* limit.c */
typedef enum ts_limit { TS_LIMIT_MEMORY, TS_LIMIT_LOCAL, TS_LIMIT_ARITHMETIC, TS_LIMIT_LAUNCHES, TS_LIMITS } ts_limit;

extern const char *const ts_limit_names[TS_LIMITS];

ts_limit ts_limit_of(const ts_profile *profile, const ts_rung *rung);
ts_words ts_limit_sentence(const ts_profile *profile, const ts_rung *rung);
/* What to try next. */
ts_words ts_remedy_sentence(const ts_profile *profile);

ts_status ts_write_text(const ts_profile *profile, FILE *out, ts_error *error);
ts_status ts_write_json(const ts_profile *profile, FILE *out, ts_error *error);
ts_status ts_write_html(const ts_profile *profile, FILE *out, ts_error *error);

/* charts.c: each writes one SVG element. */
void ts_draw_roofline(const ts_profile *profile, FILE *out);
void ts_draw_pattern(const ts_pattern *pattern, FILE *out);

#endif
