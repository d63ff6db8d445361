#include "output/writer.h"

#include "output/checkpoint.h"
#include "output/columns.h"
#include "output/log.h"

#include <locale.h>
#include <string.h>

/* A part's head is laid out for the whole run, unless that is too long to be meant. */
enum { MOST_FRAMES_AHEAD = 1 << 20 };

static void leave_locale(const locale_t *callers) {
    freelocale(uselocale(*callers));
}

/* Numbers have a decimal point until the end of the scope. glibc's C locale is static, so this cannot fail. */
#define IN_C_LOCALE                                                                                                    \
    __attribute__((cleanup(leave_locale), unused)) const locale_t callers_ =                                           \
        uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))

static ts_status add_reel(ts_writer *writer, const ts_scene *scene, const ts_format *format, size_t body,
                          const char *name, ts_error *error) {
    ts_reel *reel = &writer->reels[writer->reel_count++];
    *reel = (ts_reel){.format = format,
                      .folder = writer->folder,
                      .scene = scene,
                      .fields = writer->contents.fields,
                      .body = body,
                      .name = name,
                      .mesh = ts_shown_mesh(scene, body)};
    if (format->series_extension)
        ts_growing_name(&reel->series, writer->folder, name, format->series_extension);
    return format->prepare ? format->prepare(reel, &writer->pool, error) : TS_OK;
}

ts_status ts_writer_prepare(ts_writer *writer, const ts_folder *folder, ts_sim *sim, ts_contents contents,
                            ts_error *error) {
    IN_C_LOCALE;
    const ts_scene *scene = ts_sim_scene(sim, 0);
    size_t body_count = ts_scene_body_count(scene);
    *writer = (ts_writer){.folder = folder, .contents = contents, .frame.reading_count = ts_columns_count(scene)};
    if (contents.formats)
        TS_TRY(ts_poses_prepare(&writer->poses, sim, contents.fields, error));
    writer->frame.poses = writer->poses.shown;
    TS_NEW(&writer->pool, writer->frame.readings, writer->frame.reading_count, error);
    TS_NEW(&writer->pool, writer->reels, (size_t)__builtin_popcount(contents.formats) * body_count + 1, error);
    for (size_t i = 0; ts_format_at(i); i++)
        for (size_t body = 0; contents.formats >> i & 1 && body < body_count; body++)
            TS_TRY(add_reel(writer, scene, ts_format_at(i), body, ts_scene_body_name(scene, body), error));
    return add_reel(writer, scene, &ts_log_format, 0, TS_LOG_STEM, error);
}

/* Hands the head of a series of so many frames to `use`. */
static ts_status with_head(ts_reel *reel, uint64_t frames, ts_status (*use)(ts_growing *, ts_bytes, ts_error *),
                           ts_error *error) {
    IN_C_LOCALE;
    TS_SCRATCH(scratch);
    ts_bytes head;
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

ts_status ts_writer_begin(ts_writer *writer, ts_error *error) {
    IN_C_LOCALE;
    uint64_t ahead = writer->contents.frames <= MOST_FRAMES_AHEAD ? writer->contents.frames : 0;
    for (ts_reel *reel = writer->reels; reel != writer->reels + writer->reel_count; reel++) {
        if (reel->format->has_base)
            TS_TRY(ts_write_base(reel, error));
        if (reel->format->series_extension)
            TS_TRY(with_head(reel, ahead, ts_growing_begin, error));
    }
    return TS_OK;
}

static bool name_frame(const ts_writer *writer, const ts_reel *reel, char name[NAME_MAX + 1]) {
    name[0] = '\0';
    if (reel->format->frame_extension)
        ts_frame_name(name, reel->name, writer->frames, reel->format->frame_extension);
    return name[0];
}

static ts_status write_frame(ts_writer *writer, ts_error *error) {
    IN_C_LOCALE;
    TS_TRY(ts_checkpoint_write(writer, error));
    if (writer->contents.formats)
        TS_TRY(ts_poses_fetch(&writer->poses, error));
    for (ts_reel *reel = writer->reels; reel != writer->reels + writer->reel_count; reel++) {
        char name[NAME_MAX + 1];
        name_frame(writer, reel, name);
        TS_TRY(reel->format->write(reel, name, &writer->frame, error));
    }
    return TS_OK;
}

static void *work(void *context) {
    ts_writer *writer = context;
    writer->status = write_frame(writer, &writer->error);
    for (ts_reel *reel = writer->reels; reel != writer->reels + writer->reel_count; reel++) {
        char name[NAME_MAX + 1];
        if (writer->status == TS_OK)
            reel->series.kept = reel->series.written;
        else if (name_frame(writer, reel, name))
            ts_folder_remove(writer->folder, name, NULL);
    }
    writer->frames += writer->status == TS_OK;
    return NULL;
}

ts_status ts_writer_wait(ts_writer *writer, ts_error *error) {
    if (writer->is_running)
        pthread_join(writer->thread, NULL);
    writer->is_running = false;
    return writer->status == TS_OK ? TS_OK : TS_FAIL(error, writer->status, "%s", writer->error.message);
}

ts_status ts_writer_add(ts_writer *writer, ts_sim *sim, ts_error *error) {
    TS_TRY(ts_columns_read(sim, 0, writer->frame.readings, error));
    TS_TRY(ts_check_not_diverged(writer->frame.readings, writer->frame.reading_count, "a reading for the log", error));
    if (writer->contents.formats)
        TS_TRY(ts_poses_take(&writer->poses, error));
    int cause = pthread_create(&writer->thread, NULL, work, writer);
    writer->is_running = !cause;
    return cause ? TS_FAIL(error, TS_NO_MEMORY, "cannot start a thread to write a frame: %s", strerror(cause)) : TS_OK;
}

ts_status ts_writer_end(ts_writer *writer, ts_error *error) {
    ts_status first = ts_writer_wait(writer, error);
    for (size_t i = 0; i < writer->reel_count; i++) {
        if (!writer->reels[i].series.is_open)
            continue;
        ts_status status = with_head(&writer->reels[i], writer->frames, ts_growing_end, first == TS_OK ? error : NULL);
        first = first == TS_OK ? status : first;
    }
    ts_poses_release(&writer->poses);
    ts_archive_release(&writer->checkpoint);
    ts_pool_release(&writer->pool);
    return first;
}
