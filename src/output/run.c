#include "base/clock.h"
#include "base/sized.h"
#include "control/sim.h"
#include "output/checkpoint.h"
#include "output/claim.h"
#include "output/log.h"
#include "output/lost.h"
#include "output/mesh_check.h"

/* Left to itself, a run takes a checkpoint this often, or less often where that would cost more than this share.
 * It then never waits for the checkpoint before. */
#define USUAL_CHECKPOINT_SECONDS 1.0
#define MOST_CHECKPOINT_SHARE 0.02

typedef struct job {
    ts_sim *sim;
    ts_run_def def;
    ts_folder folder;
    ts_summary summary;
    ts_writer writer;
    uint64_t last_frame;
    double last_checkpoint; /* on the wall clock */
} job;

void ts_run_defaults(ts_run_def *def, size_t size) {
    const ts_run_def defaults = {.formats = "vtu"};
    ts_sized_give_def(def, size, &defaults, sizeof defaults);
}

static ts_status take_contents(job *run, ts_contents *contents, ts_error *error) {
    const ts_run_def *def = &run->def;
    TS_TRY(ts_formats_parse(def->formats ? def->formats : "vtu", &contents->formats, error));
    TS_TRY(ts_fields_parse(def->fields ? def->fields : "none", &contents->fields, error));
    if (contents->fields && !(contents->formats & 1))
        return TS_FAIL(error, TS_BAD_INPUT, "only VTU frames carry fields: add vtu to the formats");
    if (def->force && def->resume)
        return TS_FAIL(error, TS_BAD_INPUT, "--force replaces an earlier run and --resume goes on with it: give one");
    if (def->settle && def->resume)
        return TS_FAIL(error, TS_BAD_INPUT, "a state of rest has no checkpoint to resume from");
    if (isnan(def->checkpoint_interval))
        return TS_FAIL(error, TS_BAD_INPUT, "`checkpoint_interval` must be a number");
    TS_TRY(ts_check_finer(run->sim, def, error));
    run->last_frame = def->settle ? 0 : ts_last_frame(ts_sim_scene(run->sim, 0));
    run->def.checkpoint_interval = def->settle ? -1 : def->checkpoint_interval;
    contents->frames = run->last_frame + 1;
    contents->scene = ts_fingerprint_of(ts_sim_scene(run->sim, 0));
    return TS_OK;
}

/* They become the simulation's warnings, which the caller and the summary show. */
static ts_status warn_of_files(job *run, ts_error *error) {
    const ts_writer *writer = &run->writer;
    ts_store *store = &run->sim->store;
    for (size_t i = 0; i < writer->materials.warnings.count; i++)
        TS_TRY(ts_notes_add(&store->warnings, &store->pool, error, "%s", writer->materials.warnings.items[i]));
    return ts_note_lost_frames(writer->reels, writer->reel_count, writer->frames, &store->warnings, &store->pool,
                               error);
}

/* Those that deform have files of their own, which the summary must account for. */
static ts_status list_colliders(const job *run, ts_error *error) {
    const ts_scene *scene = ts_sim_scene(run->sim, 0);
    json_auto_t *names = json_array();
    bool has_failed = false;
    for (size_t i = 0; i < ts_scene_collider_count(scene); i++)
        if (ts_deforming_mesh(scene, i))
            has_failed |= json_array_append_new(names, json_string(ts_scene_collider_name(scene, i))) != 0;
    if (has_failed || (json_array_size(names) && json_object_set(run->summary.record, "colliders", names) != 0))
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    return TS_OK;
}

/* Whatever can be refused is refused before the first file changes. */
static ts_status begin(job *run, ts_contents contents, ts_error *error) {
    ts_claim claim = run->def.force ? TS_CLAIM_REPLACE : TS_CLAIM_NOTHING;
    if (run->def.resume)
        claim = ts_folder_has(&run->folder, TS_CHECKPOINT_NAME) ? TS_CLAIM_CONTINUE : TS_CLAIM_REPEAT;
    ts_world_info world;
    TS_TRY(ts_sim_get_world(run->sim, 0, &world, sizeof world, error));
    if (world.status != TS_OK && claim != TS_CLAIM_CONTINUE)
        return TS_FAIL(error, world.status, "the world diverged before the run began");
    TS_TRY(ts_summary_prepare(&run->summary, run->sim, &contents, error));
    TS_TRY(ts_writer_prepare(&run->writer, &run->folder, run->sim, contents, error));
    TS_TRY(ts_summary_list_materials(&run->summary, &run->writer.materials, error));
    TS_TRY(list_colliders(run, error));
    run->summary.settles = run->def.settle != NULL;
    run->writer.first_frame = world.frame;
    if (claim == TS_CLAIM_CONTINUE)
        TS_TRY(ts_checkpoint_read(&run->writer, error));
    TS_TRY(ts_claim_check(&run->folder, run->summary.record, claim, error));
    if (claim == TS_CLAIM_CONTINUE)
        TS_TRY(ts_checkpoint_restore(&run->writer, run->sim, error));
    TS_TRY(warn_of_files(run, error));
    TS_TRY(ts_claim_clear(&run->folder, claim, run->writer.frames, error));
    TS_TRY(ts_summary_begin(&run->summary, &run->folder, error));
    return ts_writer_begin(&run->writer, error);
}

static bool is_checkpoint_due(const job *run) {
    const double interval = run->def.checkpoint_interval, since = ts_clock() - run->last_checkpoint;
    if (interval < 0 || run->writer.frames == 0)
        return false;
    if (interval > 0)
        return since >= interval;
    return fmin(since, ts_clock() - run->summary.start) >= USUAL_CHECKPOINT_SECONDS &&
           !ts_pipeline_has_milestone(run->writer.pipeline) &&
           since >= run->writer.checkpoint_seconds / MOST_CHECKPOINT_SHARE;
}

static ts_status add_frame(job *run, ts_error *error) {
    if (is_checkpoint_due(run)) {
        TS_TRY(ts_writer_add_checkpoint(&run->writer, run->sim, error));
        run->last_checkpoint = ts_clock();
    }
    return ts_writer_add(&run->writer, run->sim, error);
}

static ts_status reach_frame(ts_sim *sim, uint64_t frame, ts_error *error) {
    for (;;) {
        ts_world_info world;
        TS_TRY(ts_sim_get_world(sim, 0, &world, sizeof world, error));
        if (world.status != TS_OK || world.frame >= frame)
            return world.status;
        ts_status moved = ts_sim_next_frame(sim, error);
        if (moved != TS_DIVERGED) /* which may be another world's doing */
            TS_TRY(moved);
    }
}

static ts_status simulate(job *run, ts_error *error) {
    const uint64_t first = run->writer.first_frame;
    for (uint64_t frame = first + run->writer.frames; frame <= run->last_frame || frame == first; frame++) {
        TS_TRY(reach_frame(run->sim, frame, error));
        TS_TRY(add_frame(run, error));
        if (run->def.progress)
            run->def.progress(run->def.context, frame, run->last_frame);
    }
    return TS_OK;
}

static ts_status check_mesh(job *run, const ts_settle_def *def, ts_error *error) {
    double largest;
    TS_TRY_AT(ts_sim_settle(run->def.finer, def, error), error, "frame 0 is at rest, but on the finer mesh");
    TS_TRY(ts_compare_meshes(run->sim, &run->def, &largest, error));
    if (json_object_set_new(run->summary.record, "mesh_error", json_real(largest)) != 0)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TS_SUMMARY_NAME);
    return TS_OK;
}

static ts_status settle(job *run, ts_error *error) {
    /* Asking for contact forces starts their keeping. */
    if (run->writer.contents.formats)
        TS_TRY(ts_poses_take(&run->writer.ring.slots->poses, error));
    ts_settle_def def;
    ts_settle_defaults(&def, sizeof def);
    TS_TRY(ts_sized_take_def(&def, sizeof def, run->def.settle, error));
    def.keep_last = true;
    ts_error cause;
    const ts_status status = ts_sim_settle(run->sim, &def, &cause);
    if (status == TS_OK || status == TS_DIVERGED)
        TS_TRY(add_frame(run, error));
    if (status == TS_OK)
        return run->def.finer ? check_mesh(run, &def, error) : TS_OK;
    return TS_FAIL(error, status, "%s%s", cause.message,
                   status == TS_DIVERGED ? ". Frame 0 has the last state, which is not at rest" : "");
}

/* Lost output outranks whatever else ended the run. */
static ts_status worse(ts_status earlier, ts_status later) {
    return later == TS_OK ? earlier : later;
}

static bool has_failed(ts_status status) {
    return status != TS_OK && status != TS_INTERRUPTED;
}

static ts_status run_in_folder(job *run, ts_contents contents, ts_error *error) {
    ts_status status = begin(run, contents, error);
    if (status == TS_OK) {
        status = run->def.settle ? settle(run, error) : simulate(run, error);
        if (!has_failed(status) && run->def.checkpoint_interval >= 0)
            status = worse(status, ts_writer_add_checkpoint(&run->writer, run->sim, error));
    }
    ts_summary_note_state(&run->summary, run->sim);
    status = worse(status, ts_writer_end(&run->writer, error));
    ts_status ended = ts_summary_end(&run->summary, &run->folder, run->sim, run->writer.frames, status, error->message,
                                     has_failed(status) ? NULL : error);
    return has_failed(status) ? status : worse(status, ended);
}

ts_status ts_run(ts_sim *sim, const ts_run_def *def, ts_error *error) {
    job run = {.sim = sim, .last_checkpoint = -INFINITY};
    ts_contents contents;
    ts_run_defaults(&run.def, sizeof run.def);
    TS_TRY(ts_sized_take_def(&run.def, sizeof run.def, def, error));
    TS_TRY(take_contents(&run, &contents, error));
    ts_error cause = {""}; /* the summary wants it even if the caller does not */
    ts_status status = ts_folder_open(run.def.directory, &run.folder, &cause);
    if (status == TS_OK)
        status = run_in_folder(&run, contents, &cause);
    ts_folder_close(&run.folder);
    return status == TS_OK ? TS_OK : TS_FAIL(error, status, "%s", cause.message);
}
