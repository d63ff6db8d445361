#include "output/summary.h"

#include "base/clock.h"
#include "base/json_text.h"

#include <inttypes.h>
#include <stdio.h>

/* Bytes set aside at the start, so that a run that fills the disk can still say so. */
enum { ROOM = 32 << 10 };

static ts_status print_record(const json_t *record, ts_pool *pool, char **text, ts_error *error) {
    const size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(15);
    size_t length = json_dumpb(record, NULL, 0, flags);
    TS_NEW(pool, *text, length + sizeof "\n", error);
    if (!length || json_dumpb(record, *text, length, flags) != length)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    (*text)[length] = '\n';
    return TS_OK;
}

static json_t *make_record(const ts_scene *scene, ts_format_set formats, uint64_t frames) {
    json_t *bodies = json_array(), *names = json_array();
    for (size_t i = 0; i < ts_scene_body_count(scene); i++)
        json_array_append_new(bodies, json_string(ts_scene_body_name(scene, i)));
    for (size_t i = 0; ts_format_at(i); i++)
        if (formats >> i & 1)
            json_array_append_new(names, json_string(ts_format_at(i)->name));
    return json_pack("{s:s, s:s, s:o, s:o, s:I}", "status", "running", "tetspring", ts_version(), "bodies", bodies,
                     "formats", names, "frames", (json_int_t)frames);
}

ts_status ts_summary_begin(ts_summary *summary, const ts_folder *folder, ts_sim *sim, ts_format_set formats,
                           uint64_t frames, bool force, ts_error *error) {
    *summary = (ts_summary){.record = make_record(ts_sim_scene(sim, 0), formats, frames),
                            .file = {.name = TS_SUMMARY_NAME},
                            .start = ts_clock()};
    TS_SCRATCH(scratch);
    char *text;
    ts_world_info world;
    TS_TRY(ts_sim_get_world(sim, 0, &world, sizeof world, error));
    summary->first_step = world.step;
    TS_TRY(print_record(summary->record, &scratch, &text, error));
    TS_TRY(ts_claim_folder(folder, summary->record, force, error));
    return ts_growing_begin(folder, &summary->file, text, ROOM, error);
}

static const char *status_word(ts_status status) {
    if (status == TS_DIVERGED)
        return "diverged";
    if (status == TS_INTERRUPTED)
        return "interrupted";
    return status == TS_OK ? "ok" : "failed";
}

static json_t *list_warnings(const ts_sim *sim) {
    const ts_scene *scene = ts_sim_scene(sim, 0);
    json_t *warnings = json_array();
    for (size_t i = 0; ts_scene_warning(scene, i); i++)
        json_array_append_new(warnings, ts_json_text(ts_scene_warning(scene, i)));
    for (size_t i = 0; ts_sim_warning(sim, i); i++)
        json_array_append_new(warnings, ts_json_text(ts_sim_warning(sim, i)));
    return warnings;
}

/* What a failed device can no longer tell is null. */
static json_t *describe_end(const ts_summary *summary, ts_sim *sim, uint64_t frames, ts_status outcome,
                            const char *cause) {
    ts_sim_info info;
    ts_world_info world;
    uint64_t hash;
    char digits[17];
    ts_sim_get_info(sim, &info, sizeof info);
    bool has_world = ts_sim_get_world(sim, 0, &world, sizeof world, NULL) == TS_OK;
    bool has_hash = ts_sim_get_hash(sim, 0, &hash, NULL) == TS_OK;
    snprintf(digits, sizeof digits, "%016" PRIx64, has_hash ? hash : 0);
    return json_pack("{s:s, s:o*, s:o, s:s, s:I, s:o?, s:o?, s:f, s:o?, s:o?, s:o?, s:f, s:s?, s:o}", //
                     "status", status_word(outcome),                                                  //
                     "error", outcome == TS_OK ? NULL : ts_json_text(cause),                          //
                     "device", ts_json_text(info.device),                                             //
                     "kernels", info.kernels,                                                         //
                     "frames", (json_int_t)frames,                                                    //
                     "time", has_world ? json_real(world.time) : NULL,                                //
                     "step", has_world ? json_real(world.step) : NULL,                                //
                     "first_step", summary->first_step,                                               //
                     "shortest_step", has_world ? json_real(world.shortest_step) : NULL,              //
                     "steps", has_world ? json_integer((json_int_t)world.steps) : NULL,               //
                     "retries", has_world ? json_integer((json_int_t)world.retries) : NULL,           //
                     "wall_seconds", ts_clock() - summary->start,                                     //
                     "state_hash", has_hash ? digits : NULL,                                          //
                     "warnings", list_warnings(sim));
}

ts_status ts_summary_end(ts_summary *summary, const ts_folder *folder, ts_sim *sim, uint64_t frames, ts_status outcome,
                         const char *cause, ts_error *error) {
    json_auto_t *record = summary->record;
    summary->record = NULL;
    if (!summary->file.exists)
        return TS_OK;
    if (json_object_update_new(record, describe_end(summary, sim, frames, outcome, cause)) != 0)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    TS_SCRATCH(scratch);
    char *text;
    TS_TRY(print_record(record, &scratch, &text, error));
    /* As the tail of nothing, it goes over the part in place, and needs no more room on the disk. */
    summary->file.kept = 0;
    summary->file.tail = text;
    return ts_growing_end(folder, &summary->file, error);
}
