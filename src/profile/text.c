/* The report for a terminal. */
#include "profile/report.h"

#include <string.h>

enum { LABEL = 34, COLUMN = 17 };

static ts_words marked(ts_figure figure, ts_figure_kind kind) {
    if (!isfinite(figure.value))
        return ts_words_of("-  ");
    bool is_percent = ts_figure_names[kind].unit[0] == '%';
    ts_words number = is_percent ? ts_words_of("%.1f", figure.value) : ts_number(figure.value);
    return ts_words_of("%s %c", number.text, figure.is_counted ? 'c' : 'm');
}

/* A control character in a file's name must not reach the terminal. */
static void write_name(const char *name, FILE *out) {
    for (; *name; name++)
        fputc((unsigned char)*name < ' ' || *name == 127 ? '?' : *name, out);
}

static void write_head(const ts_profile *profile, FILE *out) {
    const ts_ceilings *most = &profile->ceilings;
    write_name(profile->title, out);
    fprintf(out, ": %s\n%s on %s\n", ts_describe_springs(profile).text, ts_rung_name(profile->own).text,
            profile->device.name);
    fprintf(out, "Measured ceilings: memory %s GB/s, shared cache %s GB/s, local memory %s GB/s, %s GFLOP/s\n\n",
            ts_number(1e-9 * most->memory).text, ts_number(1e-9 * most->shared).text,
            ts_number(1e-9 * most->local).text, ts_number(1e-9 * most->flops).text);
}

static void write_times(const ts_rung *rung, FILE *out) {
    fprintf(out, "%-24s %12s %8s %10s %11s %13s\n", "time in each step", "us", "share", "launches", "work-group",
            "local memory");
    for (const ts_cost *cost = rung->costs; cost != rung->costs + rung->cost_count; cost++) {
        fprintf(out, "%-24s %12.2f %7.1f%% %10.3g", cost->name, 1e6 * cost->seconds, ts_share_of(rung, cost->seconds),
                cost->launches);
        if (cost->is_step_kernel)
            fprintf(out, " %11zu %9.1f KiB", cost->group, (double)cost->local_bytes / 1024);
        fputc('\n', out);
    }
    fprintf(out, "%-24s %12.2f %7.1f%%\n\n", "between kernels", 1e6 * ts_idle_seconds(rung),
            ts_share_of(rung, ts_idle_seconds(rung)));
}

static void write_figures(const ts_profile *profile, const ts_rung *rung, FILE *out) {
    fprintf(out, "%-*s", LABEL, "c: counter, m: model");
    for (size_t i = 0; i < rung->cost_count && rung->costs[i].is_step_kernel; i++)
        fprintf(out, "%*s", COLUMN, rung->costs[i].name);
    fprintf(out, "%*s\n", COLUMN, "whole step");
    for (ts_figure_kind kind = 0; kind < TS_FIGURES; kind++) {
        const char *unit = ts_figure_names[kind].unit;
        ts_figure whole = ts_figure_of(profile, &rung->step, kind);
        if (!isfinite(whole.value))
            continue;
        fprintf(out, "%-*s", LABEL,
                ts_words_of("%s%s%s", ts_figure_label(profile, kind).text, *unit ? ", " : "", unit).text);
        for (size_t i = 0; i < rung->cost_count && rung->costs[i].is_step_kernel; i++)
            fprintf(out, "%*s", COLUMN, marked(ts_figure_of(profile, &rung->costs[i], kind), kind).text);
        fprintf(out, "%*s\n", COLUMN, marked(whole, kind).text);
    }
}

static void write_ladder(const ts_profile *profile, FILE *out) {
    static const struct {
        ts_figure_kind kind;
        const char *title;
    } columns[] = {{TS_FIGURE_CACHE_HIT, "L1 hits %"}, {TS_FIGURE_LOCAL_HIT, "local %"}, {TS_FIGURE_SECTORS, "sectors"},
                   {TS_FIGURE_MOVED, "MB moved"},      {TS_FIGURE_ALU, "ALU %"},         {TS_FIGURE_ISSUE, "issue %"}};
    bool has_issue = ts_figure_of(profile, &profile->own->step, TS_FIGURE_ISSUE).is_counted;
    size_t count = sizeof columns / sizeof *columns - (has_issue ? 0 : 1);
    const ts_rung *baseline = ts_baseline(profile);
    fprintf(out, "\n%-18s %9s %8s", "ladder (* in use)", "us a step", "speed-up");
    for (size_t i = 0; i < count; i++)
        fprintf(out, " %9s", columns[i].title);
    fputs("  limit\n", out);
    for (const ts_rung *rung = profile->rungs; rung != profile->rungs + profile->rung_count; rung++) {
        fprintf(out, "%-16s %c ", ts_rung_name(rung).text, rung == profile->own ? '*' : ' ');
        if (rung->refusal) {
            write_name(rung->refusal, out);
            fputc('\n', out);
            continue;
        }
        fprintf(out, "%9s %8s", ts_number(1e6 * rung->step.seconds).text,
                ts_number(baseline ? baseline->step.seconds / rung->step.seconds : NAN).text);
        for (size_t i = 0; i < count; i++)
            fprintf(out, " %9s", marked(ts_figure_of(profile, &rung->step, columns[i].kind), columns[i].kind).text);
        fprintf(out, "  %s\n", ts_limit_names[ts_limit_of(profile, rung)]);
    }
}

ts_status ts_write_text(const ts_profile *profile, FILE *out, ts_error *error) {
    (void)error;
    const ts_rung *own = profile->own;
    write_head(profile, out);
    write_times(own, out);
    write_figures(profile, own, out);
    if (profile->rung_count > 1)
        write_ladder(profile, out);
    fprintf(out, "\n%s\n%s\n\n", ts_describe_sources(profile).text, ts_describe_caches(&profile->machine).text);
    fprintf(out, "Launch overhead: %s us a step (%.3g launches at %s us for an empty one)\n",
            ts_number(1e6 * own->step.launches * profile->ceilings.launch).text, own->step.launches,
            ts_number(1e6 * profile->ceilings.launch).text);
    fprintf(out, "Whole step: %s us", ts_number(1e6 * own->step.seconds).text);
    if (profile->springs[TS_TETS])
        fprintf(out, ", %s million tets a second",
                ts_number(1e-6 * (double)profile->springs[TS_TETS] / own->step.seconds).text);
    fprintf(out, ", %s simulated seconds per wall second\n%s\n%s\n", ts_number(own->pace).text,
            ts_limit_sentence(profile, own).text, ts_remedy_sentence(profile).text);
    return TS_OK;
}
