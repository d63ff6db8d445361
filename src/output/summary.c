#include "output/summary.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/json_text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

/* Spaces that pad the part and are given back at the end, so that a run that fills the disk can still say so. */
enum { ROOM = 32 << 10 };

static ts_status write_record(const json_t *record, const ts_folder *folder, const char *name, size_t padding,
                              size_t *size, ts_error *error) {
    const size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(15), length = json_dumpb(record, NULL, 0, flags);
    TS_SCRATCH(scratch);
    char *text;
    TS_NEW(&scratch, text, length + 1 + padding, error);
    if (!length || json_dumpb(record, text, length, flags) != length)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    text[length] = '\n';
    memset(text + length + 1, ' ', padding);
    TS_TRY(ts_folder_write(folder, name, &(ts_bytes){text, length + 1 + padding}, 1, error));
    *size = length + 1;
    return TS_OK;
}

static json_t *spell_hash(uint64_t hash) {
    return json_sprintf("%016" PRIx64, hash);
}

static json_t *list_set(uint32_t set, const char *(*name_at)(size_t)) {
    json_t *names = json_array();
    for (size_t i = 0; name_at(i); i++)
        if (set >> i & 1)
            json_array_append_new(names, json_string(name_at(i)));
    return names;
}

ts_status ts_summary_prepare(ts_summary *summary, ts_sim *sim, const ts_contents *contents, ts_error *error) {
    const ts_scene *scene = ts_sim_scene(sim, 0);
    json_t *bodies = json_array();
    for (size_t i = 0; i < ts_scene_body_count(scene); i++)
        json_array_append_new(bodies, json_string(ts_scene_body_name(scene, i)));
    uint64_t scene_hash = ts_hash(TS_HASH_START, contents->scene.hashes, sizeof contents->scene.hashes);
    *summary = (ts_summary){.record = json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:I}",                  //
                                                "status", "running",                                    //
                                                "tetspring", ts_version(),                              //
                                                "scene_hash", spell_hash(scene_hash),                   //
                                                "bodies", bodies,                                       //
                                                "formats", list_set(contents->formats, ts_format_name), //
                                                "fields", list_set(contents->fields, ts_field_name),    //
                                                "frames", (json_int_t)contents->frames)};
    if (!summary->record)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    ts_world_info world;
    TS_TRY(ts_sim_get_world(sim, 0, &world, sizeof world, error));
    summary->first_step = world.step;
    return TS_OK;
}

ts_status ts_summary_list_materials(ts_summary *summary, const ts_materials *materials, ts_error *error) {
    json_auto_t *names = json_array();
    for (size_t i = 0; i < materials->count; i++)
        json_array_append_new(names, json_string(materials->files[i].name));
    if (json_array_size(names) != materials->count ||
        (materials->count && json_object_set(summary->record, "materials", names) != 0))
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    return TS_OK;
}

/* While both are there, the whole one is right about the files. */
ts_status ts_summary_begin(ts_summary *summary, const ts_folder *folder, ts_error *error) {
    summary->start = ts_clock();
    TS_TRY(write_record(summary->record, folder, TS_SUMMARY_NAME TS_PART, ROOM, &summary->part_size, error));
    return ts_folder_remove(folder, TS_SUMMARY_NAME, error);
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

void ts_summary_note_state(ts_summary *summary, ts_sim *sim) {
    summary->has_hash = summary->part_size && ts_sim_get_hash(sim, 0, &summary->hash, NULL) == TS_OK;
}

/* What a failed device can no longer tell is null. */
static json_t *describe_end(const ts_summary *summary, ts_sim *sim, uint64_t frames, ts_status outcome,
                            const char *cause) {
    ts_sim_info info;
    ts_world_info world;
    ts_sim_get_info(sim, &info, sizeof info);
    bool has_world = ts_sim_get_world(sim, 0, &world, sizeof world, NULL) == TS_OK;
    return json_pack(
        "{s:s, s:o*, s:o, s:s, s:I, s:o?, s:o?, s:f, s:o?, s:o?, s:o?, s:o?, s:o?, s:f, s:o?, s:o*, s:o*, s:o}", //
        "status", status_word(outcome),                                                                          //
        "error", outcome == TS_OK ? NULL : ts_json_text(cause),                                                  //
        "device", ts_json_text(info.device),                                                                     //
        "kernels", info.kernels,                                                                                 //
        "frames", (json_int_t)frames,                                                                            //
        "time", has_world ? json_real(world.time) : NULL,                                                        //
        "step", has_world ? json_real(world.step) : NULL,                                                        //
        "first_step", summary->first_step,                                                                       //
        "shortest_step", has_world ? json_real(world.shortest_step) : NULL,                                      //
        "steps", has_world ? json_integer((json_int_t)world.steps) : NULL,                                       //
        "retries", has_world ? json_integer((json_int_t)world.retries) : NULL,                                   //
        "mended", has_world ? json_integer((json_int_t)world.mended) : NULL,                                     //
        "tangled", has_world ? json_integer((json_int_t)world.tangled) : NULL,                                   //
        "wall_seconds", ts_clock() - summary->start,                                                             //
        "state_hash", summary->has_hash ? spell_hash(summary->hash) : NULL,                                      //
        "residual", has_world && summary->settles ? json_real(world.residual) : NULL,                            //
        "at_rest", summary->settles ? json_boolean(outcome == TS_OK) : NULL,                                     //
        "warnings", list_warnings(sim));
}

ts_status ts_summary_end(ts_summary *summary, const ts_folder *folder, ts_sim *sim, uint64_t frames, ts_status outcome,
                         const char *cause, ts_error *error) {
    json_auto_t *record = summary->record;
    summary->record = NULL;
    if (!summary->part_size)
        return TS_OK;
    if (json_object_update_new(record, describe_end(summary, sim, frames, outcome, cause)) != 0)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    ts_file part = ts_file_open(folder, TS_SUMMARY_NAME TS_PART, O_WRONLY);
    ts_file_cut(&part, summary->part_size);
    ts_file_close(&part, NULL);
    TS_TRY(write_record(record, folder, TS_SUMMARY_NAME, 0, &(size_t){0}, error));
    return ts_folder_remove(folder, TS_SUMMARY_NAME TS_PART, error);
}
