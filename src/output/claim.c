/* Whose files are these? Each name that the folder lists is held against a run's record, and no name is ever taken from
 * a record, so even a forged one cannot reach outside the folder. */
#include "output/log.h"
#include "output/summary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The names that a record stands for. */
typedef struct run_files {
    json_t *bodies; /* as the keys of an object, for quick look-up; NULL if there is no run */
    ts_format_set formats;
    uint64_t frames;
} run_files;

static run_files files_of(const json_t *record) {
    run_files files = {0};
    const char *version;
    json_t *bodies, *formats;
    json_int_t frames;
    if (json_unpack((json_t *)record, "{s:s, s:o, s:o, s:I}", "tetspring", &version, "bodies", &bodies, "formats",
                    &formats, "frames", &frames) != 0 ||
        frames < 0)
        return files;
    files.frames = (uint64_t)frames;
    files.bodies = json_object();
    for (size_t i = 0; i < json_array_size(bodies); i++)
        json_object_set_new(files.bodies, json_string_value(json_array_get(bodies, i)), json_true());
    for (size_t i = 0; i < json_array_size(formats); i++) {
        const char *name = json_string_value(json_array_get(formats, i));
        ts_format_set format;
        if (name && ts_formats_parse(name, &format, NULL) == TS_OK)
            files.formats |= format;
    }
    return files;
}

static run_files read_earlier(const ts_folder *folder, const char *name) {
    int descriptor = openat(folder->descriptor, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return (run_files){0};
    json_auto_t *record = json_loadfd(descriptor, 0, NULL);
    close(descriptor);
    return files_of(record);
}

/* Cuts the name at the last `mark`. Gives what follows if a body's name is left, or else NULL. */
static const char *split_body(const run_files *files, const char *name, char mark, char body[NAME_MAX + 1]) {
    const char *cut = strrchr(name, mark);
    if (!cut)
        return NULL;
    snprintf(body, NAME_MAX + 1, "%.*s", (int)(cut - name), name);
    return json_object_get(files->bodies, body) ? cut + 1 : NULL;
}

static bool is_of_format(const run_files *files, const ts_format *format, const char *name) {
    char body[NAME_MAX + 1], ours[NAME_MAX + 1];
    const char *extension = split_body(files, name, '.', body);
    if (extension && format->series_extension && strcmp(extension, format->series_extension) == 0)
        return true;
    const char *number = split_body(files, name, '_', body);
    if (!number || !format->frame_extension)
        return false;
    uint64_t frame = strtoull(number, NULL, 10);
    ts_frame_name(ours, body, frame, format->frame_extension);
    return frame < files->frames && strcmp(ours, name) == 0;
}

static bool holds(const run_files *files, const char *entry) {
    char name[NAME_MAX + 1];
    const char *ending = strrchr(entry, '.');
    bool is_part = ending && strcmp(ending, TS_PART) == 0;
    snprintf(name, sizeof name, "%.*s", is_part ? (int)(ending - entry) : NAME_MAX, entry);
    bool found = strcmp(name, TS_LOG_NAME) == 0 || strcmp(name, TS_SUMMARY_NAME) == 0;
    for (size_t i = 0; !found && ts_format_at(i); i++)
        found = (files->formats >> i & 1) && is_of_format(files, ts_format_at(i), name);
    return found && files->bodies;
}

static ts_status make_way(const ts_folder *folder, struct dirent **entries, int count, const run_files *earlier,
                          const run_files *next, ts_error *error) {
    for (int i = 0; i < count; i++)
        if (holds(next, entries[i]->d_name) && !holds(earlier, entries[i]->d_name))
            return TS_FAIL(error, TS_BAD_INPUT,
                           "%s/%s is in the way, and even --force keeps a file that no " TS_SUMMARY_NAME
                           " of an earlier run accounts for: move it, or choose another folder",
                           folder->path, entries[i]->d_name);
    if (!earlier->bodies)
        return TS_OK;
    /* The record goes last, so that it still accounts for whatever a failure leaves. */
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (holds(earlier, name) && strcmp(name, TS_SUMMARY_NAME) != 0 && strcmp(name, TS_SUMMARY_NAME TS_PART) != 0)
            TS_TRY(ts_folder_remove(folder, name, error));
    }
    TS_TRY(ts_folder_remove(folder, TS_SUMMARY_NAME TS_PART, error));
    return ts_folder_remove(folder, TS_SUMMARY_NAME, error);
}

static ts_status claim(const ts_folder *folder, const run_files *earlier, const run_files *next, bool force,
                       ts_error *error) {
    if (earlier->bodies && !force)
        return TS_FAIL(error, TS_BAD_INPUT,
                       "%s holds an earlier run: replace it with --force, or choose another folder", folder->path);
    struct dirent **entries;
    int count = scandirat(folder->descriptor, ".", &entries, NULL, NULL);
    if (count < 0)
        return TS_FAIL(error, TS_WRITE_FAILED, "%s: cannot be listed: %s", folder->path, strerror(errno));
    ts_status status = make_way(folder, entries, count, earlier, next, error);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return status;
}

ts_status ts_claim_folder(const ts_folder *folder, const json_t *record, bool force, ts_error *error) {
    bool has_ended = faccessat(folder->descriptor, TS_SUMMARY_NAME, F_OK, 0) == 0;
    run_files earlier = read_earlier(folder, has_ended ? TS_SUMMARY_NAME : TS_SUMMARY_NAME TS_PART);
    run_files next = files_of(record);
    ts_status status = claim(folder, &earlier, &next, force, error);
    json_decref(earlier.bodies);
    json_decref(next.bodies);
    return status;
}
