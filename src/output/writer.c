#include "output/writer.h"

#include "output/log.h"

#include <locale.h>
#include <string.h>

static ts_status make_frame(ts_writer *writer, const ts_scene *scene, bool has_poses, ts_frame *frame,
                            ts_error *error) {
    TS_NEW(&writer->pool, frame->readings, writer->column_count, error);
    TS_NEW(&writer->pool, frame->poses, ts_scene_body_count(scene), error);
    for (size_t i = 0; has_poses && i < ts_scene_body_count(scene); i++) {
        size_t count = 3 * ts_scene_body_mesh(scene, i)->vertex_count;
        TS_NEW(&writer->pool, frame->poses[i].positions, count, error);
        TS_NEW(&writer->pool, frame->poses[i].velocities, count, error);
    }
    return TS_OK;
}

static ts_status begin_tracks(ts_writer *writer, const ts_scene *scene, const ts_format *format, ts_error *error) {
    for (size_t body = 0; body < ts_scene_body_count(scene); body++) {
        ts_track *track = &writer->tracks[writer->track_count++];
        *track = (ts_track){.format = format,
                            .folder = writer->folder,
                            .body = body,
                            .name = ts_scene_body_name(scene, body),
                            .mesh = ts_scene_body_mesh(scene, body)};
        if (format->series_extension)
            ts_series_name(track->series.name, track->name, format->series_extension);
        TS_TRY(format->begin(track, &writer->pool, error));
    }
    return TS_OK;
}

ts_status ts_writer_begin(ts_writer *writer, const ts_folder *folder, const ts_scene *scene, ts_format_set formats,
                          ts_error *error) {
    *writer = (ts_writer){.folder = folder, .column_count = ts_log_column_count(scene), .log = {.name = TS_LOG_NAME}};
    TS_TRY(make_frame(writer, scene, formats, &writer->busy, error));
    TS_TRY(make_frame(writer, scene, formats, &writer->spare, error));
    TS_NEW(&writer->pool, writer->tracks, (size_t)__builtin_popcount(formats) * ts_scene_body_count(scene), error);
    char *header;
    TS_TRY(ts_log_header(scene, &writer->pool, &header, error));
    TS_TRY(ts_growing_begin(folder, &writer->log, header, 0, error));
    for (size_t i = 0; ts_format_at(i); i++)
        if (formats >> i & 1)
            TS_TRY(begin_tracks(writer, scene, ts_format_at(i), error));
    return TS_OK;
}

static bool name_frame(const ts_writer *writer, const ts_track *track, char name[NAME_MAX + 1]) {
    name[0] = '\0';
    if (track->format->frame_extension)
        ts_frame_name(name, track->name, writer->frames, track->format->frame_extension);
    return name[0];
}

static ts_status write_frame(ts_writer *writer, ts_error *error) {
    const ts_frame *frame = &writer->busy;
    for (size_t i = 0; i < writer->track_count; i++) {
        ts_track *track = &writer->tracks[i];
        char name[NAME_MAX + 1];
        name_frame(writer, track, name);
        TS_TRY(track->format->write(track, name, frame->readings[0], frame->poses[track->body], error));
    }
    TS_SCRATCH(scratch);
    char *row;
    TS_TRY(ts_log_row(frame->readings, writer->column_count, &scratch, &row, error));
    return ts_growing_append(writer->folder, &writer->log, row, error);
}

static void keep_frame(ts_writer *writer) {
    for (size_t i = 0; i < writer->track_count; i++)
        writer->tracks[i].series.kept = writer->tracks[i].series.size;
    writer->log.kept = writer->log.size;
    writer->frames++;
}

static void drop_frame(const ts_writer *writer) {
    char name[NAME_MAX + 1];
    for (size_t i = 0; i < writer->track_count; i++)
        if (name_frame(writer, &writer->tracks[i], name))
            ts_folder_remove(writer->folder, name, NULL);
}

static void *work(void *context) {
    ts_writer *writer = context;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        writer->status = TS_FAIL(&writer->error, TS_NO_MEMORY, "out of memory while writing a frame");
        return NULL;
    }
    locale_t callers = uselocale(plain);
    writer->status = write_frame(writer, &writer->error);
    uselocale(callers);
    freelocale(plain);
    if (writer->status == TS_OK)
        keep_frame(writer);
    else
        drop_frame(writer);
    return NULL;
}

static ts_status wait_for_frame(ts_writer *writer, ts_error *error) {
    if (writer->is_running)
        pthread_join(writer->thread, NULL);
    writer->is_running = false;
    return writer->status == TS_OK ? TS_OK : TS_FAIL(error, writer->status, "%s", writer->error.message);
}

static ts_status check_finite(const double *values, size_t count, const char *what, ts_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return TS_FAIL(error, TS_DIVERGED, "the run diverged: %s is no longer finite", what);
    return TS_OK;
}

static ts_status capture(ts_sim *sim, const ts_frame *frame, ts_error *error) {
    const ts_scene *scene = ts_sim_scene(sim, 0);
    for (size_t i = 0; i < ts_scene_body_count(scene) && frame->poses[i].positions; i++) {
        const ts_pose pose = frame->poses[i];
        size_t count = 3 * ts_scene_body_mesh(scene, i)->vertex_count;
        TS_TRY(ts_sim_get_state(sim, 0, i, pose.positions, pose.velocities, error));
        TS_TRY(check_finite(pose.positions, count, ts_scene_body_name(scene, i), error));
        TS_TRY(check_finite(pose.velocities, count, ts_scene_body_name(scene, i), error));
    }
    TS_TRY(ts_log_read(sim, frame->readings, error));
    return check_finite(frame->readings, ts_log_column_count(scene), "a reading for the log", error);
}

ts_status ts_writer_add(ts_writer *writer, ts_sim *sim, ts_error *error) {
    const ts_frame filled = writer->spare;
    TS_TRY(capture(sim, &filled, error));
    TS_TRY(wait_for_frame(writer, error));
    writer->spare = writer->busy;
    writer->busy = filled;
    int cause = pthread_create(&writer->thread, NULL, work, writer);
    writer->is_running = !cause;
    return cause ? TS_FAIL(error, TS_NO_MEMORY, "cannot start a thread to write a frame: %s", strerror(cause)) : TS_OK;
}

ts_status ts_writer_end(ts_writer *writer, ts_error *error) {
    ts_status first = wait_for_frame(writer, error);
    for (size_t i = 0; i <= writer->track_count; i++) {
        ts_growing *file = i < writer->track_count ? &writer->tracks[i].series : &writer->log;
        ts_status status = ts_growing_end(writer->folder, file, first == TS_OK ? error : NULL);
        first = first == TS_OK ? status : first;
    }
    ts_pool_release(&writer->pool);
    return first;
}
