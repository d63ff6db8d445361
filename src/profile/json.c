#include "base/json_text.h"
#include "profile/report.h"

static void put_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

static void put_figures(const ts_profile *profile, const ts_cost *cost, json_t *object) {
    for (ts_figure_kind kind = 0; kind < TS_FIGURES; kind++) {
        ts_figure figure = ts_figure_of(profile, cost, kind);
        if (!isfinite(figure.value))
            continue;
        json_t *entry =
            json_pack("{s:f, s:s}", ts_figure_names[kind].unit_key, figure.value, "source", ts_source_name(figure));
        if (figure.is_counted && isfinite(figure.modelled))
            put_number(entry, "model", figure.modelled);
        json_object_set_new(object, ts_figure_names[kind].key, entry);
    }
}

static json_t *describe_kernel(const ts_profile *profile, const ts_rung *rung, const ts_cost *cost) {
    json_t *object = json_pack("{s:s}", "name", cost->name);
    put_number(object, "us", 1e6 * cost->seconds);
    put_number(object, "share_percent", ts_share_of(rung, cost->seconds));
    put_number(object, "launches_per_step", cost->launches);
    if (cost->is_step_kernel)
        json_object_update_new(object, json_pack("{s:I, s:I}", "work_group", (json_int_t)cost->group, "local_bytes",
                                                 (json_int_t)cost->local_bytes));
    put_figures(profile, cost, object);
    return object;
}

static json_t *describe_rung(const ts_profile *profile, const ts_rung *rung) {
    json_t *object = json_pack("{s:s, s:s?}", "kernels", ts_kernels_name(rung), "order", ts_order_name(rung));
    if (rung->refusal) {
        json_object_set_new(object, "refused", ts_json_text(rung->refusal));
        return object;
    }
    put_number(object, "step_us", 1e6 * rung->step.seconds);
    put_number(object, "tets_per_second", (double)profile->springs[TS_TETS] / rung->step.seconds);
    put_number(object, "simulated_per_wall_second", rung->pace);
    put_number(object, "launches_per_step", rung->step.launches);
    put_number(object, "launch_overhead_us", 1e6 * rung->step.launches * profile->ceilings.launch);
    put_number(object, "between_kernels_us", 1e6 * ts_idle_seconds(rung));
    put_figures(profile, &rung->step, object);
    json_t *kernels = json_array();
    for (size_t i = 0; i < rung->cost_count; i++)
        json_array_append_new(kernels, describe_kernel(profile, rung, &rung->costs[i]));
    json_object_update_new(object, json_pack("{s:I, s:I, s:s, s:s, s:o}",                               //
                                             "timed_steps", (json_int_t)rung->steps,                    //
                                             "median_edge_span", (json_int_t)rung->pattern.median_span, //
                                             "limit", ts_limit_names[ts_limit_of(profile, rung)],       //
                                             "verdict", ts_limit_sentence(profile, rung).text,          //
                                             "per_kernel", kernels));
    return object;
}

static json_t *describe_device(const ts_profile *profile) {
    const ts_ceilings *most = &profile->ceilings;
    const ts_machine *machine = &profile->machine;
    const char *why = profile->why_no_counters.message;
    return json_pack("{s:{s:f, s:f, s:f, s:f, s:f}, s:{s:I, s:I, s:I, s:I, s:I, s:b}, s:s?, s:o}", "ceilings", //
                     "memory_gigabytes_per_second", 1e-9 * most->memory,                                       //
                     "shared_cache_gigabytes_per_second", 1e-9 * most->shared,                                 //
                     "local_gigabytes_per_second", 1e-9 * most->local,                                         //
                     "gigaflops", 1e-9 * most->flops,                                                          //
                     "launch_us", 1e6 * most->launch,                                                          //
                     "caches", "line_bytes", (json_int_t)machine->line,                                        //
                     "sector_bytes", (json_int_t)machine->sector,                                              //
                     "l1_bytes", (json_int_t)machine->l1_bytes,                                                //
                     "own_l2_bytes", (json_int_t)machine->l2_bytes,                                            //
                     "shared_bytes", (json_int_t)machine->shared_bytes,                                        //
                     "guessed", machine->is_guessed,                                                           //
                     "counters", profile->counters,                                                            //
                     "why_no_counters", *why ? ts_json_text(why) : json_null());
}

ts_status ts_write_json(const ts_profile *profile, FILE *out, ts_error *error) {
    json_auto_t *report = json_pack("{s:o, s:o, s:I, s:I}", "input", ts_json_text(profile->title), "device",
                                    ts_json_text(profile->device.name), "vertices", (json_int_t)profile->vertices,
                                    "tets", (json_int_t)profile->springs[TS_TETS]);
    json_object_update_new(report, describe_rung(profile, profile->own));
    json_object_update_new(report, describe_device(profile));
    json_auto_t *ladder = json_array();
    for (size_t i = 0; i < profile->rung_count; i++)
        json_array_append_new(ladder, describe_rung(profile, &profile->rungs[i]));
    if (profile->rung_count > 1)
        json_object_set(report, "ladder", ladder);
    if (json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing JSON");
    fputc('\n', out);
    return TS_OK;
}
