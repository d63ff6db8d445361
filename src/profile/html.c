/* The report as one page, with no scripts and nothing to fetch. */
#include "base/json_text.h"
#include "device/source.h"
#include "profile/report.h"

extern const ts_source_file ts_page_files[];

/* Every text that is not the profile's own goes through this. */
static void write_text(const char *given, FILE *out) {
    json_auto_t *in_utf8 = ts_json_text(given);
    for (const char *text = json_string_value(in_utf8); text && *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? '?' : *text, out);
    }
}

static void write_element(const char *before, const char *text, const char *after, FILE *out) {
    fputs(before, out);
    write_text(text, out);
    fputs(after, out);
}

static ts_words with_unit(ts_figure figure, ts_figure_kind kind) {
    const char *unit = ts_figure_names[kind].unit;
    if (*unit == '%')
        return ts_words_of("%.1f%%", figure.value);
    return ts_words_of("%s%s%s", ts_number(figure.value).text, *unit ? " " : "", unit);
}

static void write_cell(const ts_profile *profile, const ts_cost *cost, ts_figure_kind kind, FILE *out) {
    ts_figure figure = ts_figure_of(profile, cost, kind);
    const char *source = ts_source_name(figure);
    if (isfinite(figure.value))
        fprintf(out, "<td>%s<span class=%s title=%s>%c</span>", with_unit(figure, kind).text, source, source, *source);
    else
        fputs("<td>&ndash;<span class=model></span>", out);
}

static void write_summary(const ts_profile *profile, FILE *out) {
    static const ts_figure_kind shown[] = {TS_FIGURE_CACHE_HIT, TS_FIGURE_LOCAL_HIT, TS_FIGURE_ALU};
    const ts_rung *own = profile->own;
    write_element("<p class=brand>tetspring profile</p>\n<h1>", profile->title, "</h1>\n", out);
    fprintf(out, "<p>%s &middot; %s on ", ts_describe_springs(profile).text, ts_rung_name(own).text);
    write_element("", profile->device.name, "</p>\n<div class=tiles>\n", out);
    fprintf(out, "<div class=tile><b>%s &micro;s</b>a step</div>\n", ts_number(1e6 * own->step.seconds).text);
    fprintf(out, "<div class=tile><b>%s</b>simulated s per wall s</div>\n", ts_number(own->pace).text);
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++) {
        ts_figure figure = ts_figure_of(profile, &own->step, shown[i]);
        if (isfinite(figure.value))
            fprintf(out, "<div class=tile><b>%s <span class=%s>%s</span></b>%s</div>\n",
                    with_unit(figure, shown[i]).text, ts_source_name(figure), ts_source_name(figure),
                    ts_figure_label(profile, shown[i]).text);
    }
    fprintf(out, "</div>\n<section class=verdict><h2>%s</h2><p>%s</p></section>\n",
            ts_limit_sentence(profile, own).text, ts_remedy_sentence(profile).text);
}

static ts_words colour_of(const ts_rung *rung, size_t kernel) {
    if (!rung->costs[kernel].is_step_kernel)
        return ts_words_of("other");
    return ts_words_of("k%zu", rung->kernels == TS_KERNELS_GATHER ? kernel + 1 : 0);
}

static void write_bar(const ts_rung *rung, double longest, FILE *out) {
    fprintf(out, "<td class=bar><div style=\"width:%.2f%%\">", 100 * rung->step.seconds / longest);
    for (size_t i = 0; i < rung->cost_count; i++)
        fprintf(out, "<i class=%s style=\"flex:%.3f\" title=\"%s: %s &micro;s\"></i>", colour_of(rung, i).text,
                ts_share_of(rung, rung->costs[i].seconds), rung->costs[i].name,
                ts_number(1e6 * rung->costs[i].seconds).text);
    fprintf(out, "<i class=idle style=\"flex:%.3f\"></i></div>", ts_share_of(rung, ts_idle_seconds(rung)));
}

static void write_legend(const ts_profile *profile, FILE *out) {
    const ts_rung *gather = ts_baseline(profile) ? ts_baseline(profile) : profile->own;
    fputs("<p class=legend>", out);
    for (size_t i = 0; gather->kernels == TS_KERNELS_GATHER && gather->costs[i].is_step_kernel; i++)
        fprintf(out, "<span><i class=%s></i>%s</span> ", colour_of(gather, i).text, gather->costs[i].name);
    if (profile->rung_count > 1 || gather->kernels != TS_KERNELS_GATHER)
        fputs("<span><i class=k0></i>all in one kernel</span> ", out);
    fputs("<span><i class=other></i>damping, snapshots, readings</span> <span><i class=idle></i>between "
          "kernels</span></p>\n",
          out);
}

static void write_ladder(const ts_profile *profile, FILE *out) {
    const ts_rung *end = profile->rungs + profile->rung_count, *baseline = ts_baseline(profile);
    double longest = 0;
    for (const ts_rung *rung = profile->rungs; rung != end; rung++)
        longest = rung->refusal ? longest : fmax(longest, rung->step.seconds);
    fputs("<section><h2>The ladder</h2><p>The wall time of one step on each path. The one in use is "
          "bold.</p>\n<table><tr>"
          "<th>path<th><th>&micro;s a step<th>speed-up<th>L1 hits<th>local hits<th>ALU use<th>limit\n",
          out);
    for (const ts_rung *rung = profile->rungs; rung != end; rung++) {
        fprintf(out, "<tr%s><td>%s", rung == profile->own ? " class=own" : "", ts_rung_name(rung).text);
        if (rung->refusal) {
            write_element("<td class=refusal colspan=7>", rung->refusal, "\n", out);
            continue;
        }
        write_bar(rung, longest, out);
        fprintf(out, "<td>%s<td>%s%s", ts_number(1e6 * rung->step.seconds).text,
                baseline ? ts_number(baseline->step.seconds / rung->step.seconds).text : "",
                baseline ? "&times;" : "&ndash;");
        write_cell(profile, &rung->step, TS_FIGURE_CACHE_HIT, out);
        write_cell(profile, &rung->step, TS_FIGURE_LOCAL_HIT, out);
        write_cell(profile, &rung->step, TS_FIGURE_ALU, out);
        fprintf(out, "<td>%s\n", ts_limit_names[ts_limit_of(profile, rung)]);
    }
    fputs("</table>\n", out);
    write_legend(profile, out);
    fputs("</section>\n", out);
}

static void write_pattern(const char *name, const ts_pattern *pattern, FILE *out) {
    fputs("<figure>", out);
    ts_draw_pattern(pattern, out);
    fprintf(out, "<figcaption><b>%s</b>median edge spans %u</figcaption></figure>\n", name, pattern->median_span);
}

static void write_patterns(const ts_profile *profile, FILE *out) {
    fputs("<section><h2>Adjacency, before and after reordering</h2><p>Each edge is a dot at the places of its two "
          "vertices in memory. Near the diagonal, neighbours share cache lines.</p>\n<div class=patterns>\n",
          out);
    write_pattern("as in the file", &profile->file_pattern, out);
    for (const ts_rung *rung = profile->rungs; rung != profile->rungs + profile->rung_count; rung++) {
        bool says_more =
            rung->order != TS_ORDER_FILE && (rung->kernels != TS_KERNELS_RESIDENT || profile->rung_count == 1);
        if (!rung->refusal && says_more)
            write_pattern(ts_rung_name(rung).text, &rung->pattern, out);
    }
    fputs("</div></section>\n", out);
}

static void write_kernels(const ts_profile *profile, const ts_rung *rung, FILE *out) {
    const ts_cost *columns[TS_MOST_STEP_KERNELS + 1];
    size_t count = 0;
    for (; count < TS_MOST_STEP_KERNELS && rung->costs[count].is_step_kernel; count++)
        columns[count] = &rung->costs[count];
    columns[count++] = &rung->step;
    fprintf(out, "<section><h2>Kernel by kernel: %s</h2>\n<table><tr><th>in one step", ts_rung_name(rung).text);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "<th>%s<span class=model></span>", i + 1 < count ? columns[i]->name : "whole step");
    fputs("\n<tr><td>time", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "<td>%s &micro;s<span class=model></span>", ts_number(1e6 * columns[i]->seconds).text);
    fputs("\n<tr><td>local memory of a work-group", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "<td>%s KiB<span class=model></span>", ts_number((double)columns[i]->local_bytes / 1024).text);
    for (ts_figure_kind kind = 0; kind < TS_FIGURES; kind++) {
        if (!isfinite(ts_figure_of(profile, &rung->step, kind).value))
            continue;
        fprintf(out, "\n<tr%s><td>%s", *ts_figure_names[kind].label == ' ' ? " class=part" : "",
                ts_figure_label(profile, kind).text);
        for (size_t i = 0; i < count; i++)
            write_cell(profile, columns[i], kind, out);
    }
    fputs("\n</table></section>\n", out);
}

ts_status ts_write_html(const ts_profile *profile, FILE *out, ts_error *error) {
    (void)error;
    fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n",
          out);
    write_element("<title>", profile->title, ": tetspring profile</title>\n", out);
    fprintf(out, "<style>\n%s</style>\n", ts_source_find(ts_page_files, "page.css")->text);
    write_summary(profile, out);
    write_ladder(profile, out);
    fputs("<section><h2>Roofline</h2><p>The roofs were measured on this device. Far below them, a step is held by "
          "launches, local memory or waiting.</p>\n",
          out);
    ts_draw_roofline(profile, out);
    fputs("</section>\n", out);
    write_patterns(profile, out);
    write_kernels(profile, profile->own, out);
    if (ts_baseline(profile) && ts_baseline(profile) != profile->own)
        write_kernels(profile, ts_baseline(profile), out);
    fputs("<footer><p>Times are measured. <span class=counter>c</span> marks a hardware counter and <span "
          "class=model>m</span> the model.</p>\n",
          out);
    write_element("<p>", ts_describe_sources(profile).text, "</p>\n", out);
    fprintf(out, "<p>%s</p>\n<p>An empty launch takes %s &micro;s, and a step has %.3g.</p></footer>\n</html>\n",
            ts_describe_caches(&profile->machine).text, ts_number(1e6 * profile->ceilings.launch).text,
            profile->own->step.launches);
    return TS_OK;
}
