#include "base/sized.h"
#include "output/summary.h"
#include "output/writer.h"

void ts_run_defaults(ts_run_def *def, size_t size) {
    const ts_run_def defaults = {.formats = "vtu"};
    ts_sized_give_def(def, size, &defaults, sizeof defaults);
}

/* The first frame at or past the duration. A product that is whole but for rounding counts as whole. */
static uint64_t last_frame_of(const ts_scene *scene) {
    ts_scene_def settings;
    ts_scene_get_settings(scene, &settings, sizeof settings);
    return (uint64_t)ceil(settings.duration * settings.fps * (1 - 1e-12));
}

static ts_status simulate(ts_sim *sim, const ts_run_def *def, uint64_t last_frame, ts_writer *writer, ts_error *error) {
    for (ts_status moved = TS_OK;;) {
        ts_world_info world;
        TS_TRY(ts_sim_get_world(sim, 0, &world, sizeof world, error));
        if (world.status != TS_OK && moved == TS_OK)
            return TS_FAIL(error, world.status, "the world diverged before the run began");
        TS_TRY(world.status);
        TS_TRY(ts_writer_add(writer, sim, error));
        if (def->progress)
            def->progress(def->context, world.frame, last_frame);
        if (world.frame >= last_frame)
            return TS_OK;
        moved = ts_sim_next_frame(sim, error);
        if (moved != TS_DIVERGED) /* which may be another world's doing */
            TS_TRY(moved);
    }
}

static ts_status run_in(const ts_folder *folder, ts_sim *sim, const ts_run_def *def, ts_format_set formats,
                        ts_error *error) {
    const ts_scene *scene = ts_sim_scene(sim, 0);
    const uint64_t last_frame = last_frame_of(scene);
    ts_summary summary;
    ts_writer writer = {0};
    ts_status status = ts_summary_begin(&summary, folder, sim, formats, last_frame + 1, def->force, error);
    if (status == TS_OK)
        status = ts_writer_begin(&writer, folder, scene, formats, error);
    if (status == TS_OK)
        status = simulate(sim, def, last_frame, &writer, error);
    /* Lost output outranks whatever else ended the run. */
    ts_status ended = ts_writer_end(&writer, error);
    status = ended == TS_OK ? status : ended;
    bool has_failed = status != TS_OK && status != TS_INTERRUPTED;
    ended = ts_summary_end(&summary, folder, sim, writer.frames, status, error->message, has_failed ? NULL : error);
    return has_failed || ended == TS_OK ? status : ended;
}

ts_status ts_run(ts_sim *sim, const ts_run_def *def, ts_error *error) {
    ts_run_def ours;
    ts_format_set formats;
    ts_run_defaults(&ours, sizeof ours);
    TS_TRY(ts_sized_take_def(&ours, sizeof ours, def, error));
    TS_TRY(ts_formats_parse(ours.formats ? ours.formats : "vtu", &formats, error));
    ts_folder folder;
    ts_error cause = {""}; /* the summary wants it even if the caller does not */
    ts_status status = ts_folder_open(ours.directory, &folder, &cause);
    if (status == TS_OK)
        status = run_in(&folder, sim, &ours, formats, &cause);
    ts_folder_close(&folder);
    return status == TS_OK ? TS_OK : TS_FAIL(error, status, "%s", cause.message);
}
