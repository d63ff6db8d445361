#include "output/writer.h"

#include "output/checkpoint.h"
#include "output/columns.h"
#include "output/log.h"
#include "output/printing.h"

/* A part's head is laid out for the whole run, unless that is too long to be meant. */
enum { MOST_FRAMES_AHEAD = 1 << 20 };

static ts_status assemble_reel(const void *context, uint64_t frames, FILE *body, FILE *out, ts_error *error) {
    TS_IN_C_LOCALE;
    const ts_reel *reel = context;
    return reel->format->assemble(reel, frames, body, out, error);
}

static void recover_reel(const void *context, FILE *whole, ts_body_sink *sink) {
    const ts_reel *reel = context;
    reel->format->recover(reel, whole, sink);
}

static ts_status add_reel(ts_writer *writer, const ts_scene *scene, const ts_format *format, size_t pose,
                          const char *name, const ts_mesh *mesh, ts_error *error) {
    ts_reel *reel = &writer->reels[writer->reel_count++];
    *reel = (ts_reel){.format = format,
                      .folder = writer->folder,
                      .scene = scene,
                      .fields = writer->contents.fields,
                      .planned_frames = writer->contents.frames,
                      .body = pose,
                      .is_collider = pose >= ts_scene_body_count(scene),
                      .name = name,
                      .mesh = mesh,
                      .objects = &writer->objects,
                      .materials = &writer->materials};
    if (format->series_extension)
        ts_growing_name(&reel->series, writer->folder, name, format->series_extension);
    if (format->assemble)
        reel->series.assembler = (ts_assembler){reel, assemble_reel, recover_reel};
    if (format->has_base || format == &ts_obj_format)
        TS_TRY(ts_materials_add(&writer->materials, name, &reel->mesh, error));
    return format->prepare ? format->prepare(reel, &writer->pool, error) : TS_OK;
}

static ts_status add_scene_reel(ts_writer *writer, const ts_scene *scene, const ts_format *format, ts_error *error) {
    if (!writer->objects.count)
        TS_TRY(ts_objects_prepare(&writer->objects, scene, error));
    for (size_t i = 0; i < writer->objects.warnings.count; i++)
        TS_TRY(ts_notes_add(&writer->materials.warnings, &writer->materials.pool, error, "%s",
                            writer->objects.warnings.items[i]));
    return add_reel(writer, scene, format, 0, TS_SCENE_STEM, NULL, error);
}

static ts_status add_object_reels(ts_writer *writer, const ts_scene *scene, const ts_format *format, ts_error *error) {
    const size_t bodies = ts_scene_body_count(scene);
    for (size_t i = 0; i < bodies; i++)
        TS_TRY(add_reel(writer, scene, format, i, ts_scene_body_name(scene, i), ts_shown_mesh(scene, i), error));
    for (size_t i = 0; i < ts_scene_collider_count(scene); i++)
        if (ts_deforming_mesh(scene, i))
            TS_TRY(add_reel(writer, scene, format, bodies + i, ts_scene_collider_name(scene, i),
                            ts_deforming_mesh(scene, i), error));
    return TS_OK;
}

ts_status ts_writer_prepare(ts_writer *writer, const ts_folder *folder, ts_sim *sim, ts_contents contents,
                            ts_error *error) {
    TS_IN_C_LOCALE;
    const ts_scene *scene = ts_sim_scene(sim, 0);
    const size_t object_count = ts_scene_body_count(scene) + ts_scene_collider_count(scene);
    *writer = (ts_writer){.folder = folder, .contents = contents};
    TS_NEW(&writer->pool, writer->reels, (size_t)__builtin_popcount(contents.formats) * object_count + 1, error);
    for (size_t i = 0; ts_format_at(i); i++)
        if (contents.formats >> i & 1)
            TS_TRY(
                (ts_format_at(i)->assemble ? add_scene_reel : add_object_reels)(writer, scene, ts_format_at(i), error));
    TS_TRY(add_reel(writer, scene, &ts_log_format, 0, TS_LOG_STEM, NULL, error));
    return ts_ring_prepare(&writer->ring, sim, writer->reels, writer->reel_count, contents.frames, error);
}

/* Hands the head of a series of so many frames to `use`. */
static ts_status with_head(ts_reel *reel, uint64_t frames, ts_status (*use)(ts_growing *, ts_bytes, ts_error *),
                           ts_error *error) {
    TS_IN_C_LOCALE;
    TS_SCRATCH(scratch);
    ts_bytes head = {"", 0};
    if (reel->format->head)
        TS_TRY(reel->format->head(reel, frames, &scratch, &head, error));
    return use(&reel->series, head, error);
}

static ts_status note_head_size(ts_growing *series, ts_bytes head, ts_error *error) {
    (void)error;
    series->head_size = head.count;
    return TS_OK;
}

ts_status ts_writer_find_series(ts_writer *writer, ts_error *error) {
    for (ts_reel *reel = writer->reels; reel != writer->reels + writer->reel_count; reel++) {
        if (!reel->format->series_extension)
            continue;
        TS_TRY(with_head(reel, 0, note_head_size, error));
        TS_TRY(ts_growing_find(&reel->series, reel->format->measure_head, error));
    }
    return TS_OK;
}

static ts_status draft_frame(void *context, uint64_t frame, ts_error *error) {
    TS_IN_C_LOCALE;
    const ts_writer *writer = context;
    ts_ring_slot *slot = ts_ring_at(&writer->ring, frame);
    slot->frame.number = frame;
    if (writer->ring.has_poses)
        TS_TRY(ts_poses_fetch(&slot->poses, error));
    for (size_t i = 0; i < writer->reel_count; i++) {
        const ts_reel *reel = &writer->reels[i];
        if (reel->format->frame_extension)
            ts_frame_name(slot->portions[i].name, reel->name, frame, reel->format->frame_extension);
        TS_TRY(reel->format->draft(reel, &slot->frame, &slot->portions[i], error));
    }
    return TS_OK;
}

/* Every file has its name before any list mentions it. */
static ts_status publish_frames(ts_writer *writer, uint64_t first, size_t count, ts_error *error) {
    for (uint64_t frame = first; frame < first + count; frame++) {
        const ts_portion *portions = ts_ring_at(&writer->ring, frame)->portions;
        for (size_t i = 0; i < writer->reel_count; i++)
            if (writer->reels[i].format->frame_extension)
                TS_TRY(ts_folder_publish(writer->folder, portions[i].spare_name, portions[i].name, error));
    }
    for (size_t i = 0; i < writer->reel_count; i++) {
        if (!writer->reels[i].format->series_extension)
            continue;
        ts_piece pieces[TS_MOST_PIECES];
        for (size_t j = 0; j < count; j++)
            pieces[j] = ts_ring_at(&writer->ring, first + j)->portions[i].piece;
        TS_TRY(ts_growing_append(&writer->reels[i].series, pieces, count, error));
    }
    return TS_OK;
}

static ts_status commit_frames(void *context, uint64_t first, size_t count, ts_error *error) {
    ts_writer *writer = context;
    TS_TRY(publish_frames(writer, first, count, error));
    for (size_t i = 0; i < writer->reel_count; i++)
        writer->reels[i].series.kept = writer->reels[i].series.written;
    writer->committed = first + count;
    return TS_OK;
}

/* After a failure, removes the files of the frames that were not committed, under whichever name they have. */
static void discard_drafts(ts_writer *writer) {
    for (; writer->frames > writer->committed; writer->frames--) {
        for (size_t i = 0; i < writer->reel_count; i++) {
            const ts_reel *reel = &writer->reels[i];
            if (!reel->format->frame_extension)
                continue;
            char name[NAME_MAX + 1];
            ts_frame_name(name, reel->name, writer->frames - 1, reel->format->frame_extension);
            ts_folder_remove(writer->folder, name, NULL);
            ts_folder_remove(writer->folder, ts_ring_at(&writer->ring, writer->frames - 1)->portions[i].spare_name,
                             NULL);
        }
    }
}

static void complete_checkpoint(void *context) {
    ts_checkpoint_note_series(context);
}

static ts_status write_checkpoint(void *context, ts_error *error) {
    return ts_checkpoint_write(context, error);
}

ts_status ts_writer_begin(ts_writer *writer, ts_error *error) {
    TS_IN_C_LOCALE;
    TS_TRY(ts_materials_write(&writer->materials, writer->folder, error));
    uint64_t ahead = writer->contents.frames <= MOST_FRAMES_AHEAD ? writer->contents.frames : 0;
    for (ts_reel *reel = writer->reels; reel != writer->reels + writer->reel_count; reel++) {
        if (reel->format->has_base)
            TS_TRY(ts_write_base(reel, error));
        if (reel->format->series_extension)
            TS_TRY(with_head(reel, ahead, ts_growing_begin, error));
    }
    const ts_pipeline_def def = {.slots = writer->ring.count,
                                 .batch = writer->ring.batch,
                                 .first = writer->frames,
                                 .context = writer,
                                 .draft = draft_frame,
                                 .commit = commit_frames,
                                 .reach_milestone = complete_checkpoint,
                                 .pass_milestone = write_checkpoint};
    writer->committed = writer->frames;
    return ts_pipeline_create(&def, &writer->pipeline, error);
}

ts_status ts_writer_add(ts_writer *writer, ts_sim *sim, ts_error *error) {
    TS_TRY(ts_pipeline_reserve(writer->pipeline, error));
    ts_ring_slot *slot = ts_ring_at(&writer->ring, writer->frames);
    TS_TRY(ts_columns_read(sim, 0, slot->frame.readings, error));
    TS_TRY(ts_check_not_diverged(slot->frame.readings, slot->frame.reading_count, "a reading for the log", error));
    if (writer->ring.has_poses)
        TS_TRY(ts_poses_take(&slot->poses, error));
    ts_pipeline_add(writer->pipeline);
    writer->frames++;
    return TS_OK;
}

ts_status ts_writer_add_checkpoint(ts_writer *writer, ts_sim *sim, ts_error *error) {
    TS_TRY(ts_pipeline_wait_for_milestone(writer->pipeline, error));
    TS_TRY(ts_checkpoint_take(writer, sim, error));
    ts_pipeline_set_milestone(writer->pipeline);
    return TS_OK;
}

ts_status ts_writer_end(ts_writer *writer, ts_error *error) {
    ts_status first = TS_OK;
    if (writer->pipeline) {
        /* To free the ring takes about as long as the last checkpoint does to reach the disk. */
        if (ts_pipeline_drain(writer->pipeline))
            ts_ring_release(&writer->ring);
        first = ts_pipeline_end(writer->pipeline, error);
        discard_drafts(writer);
    }
    for (size_t i = 0; i < writer->reel_count; i++) {
        ts_reel *reel = &writer->reels[i];
        ts_error *cause = first == TS_OK ? error : NULL;
        if (!reel->series.is_open)
            continue;
        const ts_status status = reel->format->assemble ? ts_growing_assemble(&reel->series, writer->frames, cause)
                                                        : with_head(reel, writer->frames, ts_growing_end, cause);
        first = first == TS_OK ? status : first;
    }
    ts_objects_release(&writer->objects);
    ts_materials_release(&writer->materials);
    ts_ring_release(&writer->ring);
    ts_archive_release(&writer->checkpoint);
    ts_pool_release(&writer->pool);
    return first;
}
