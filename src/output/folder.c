#include "output/folder.h"

#include "base/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* An open NAME.part. The first failure stays in `cause`, and later calls do nothing. */
typedef struct part {
    const ts_folder *folder;
    const char *final_name;
    char name[NAME_MAX + sizeof TS_PART];
    int descriptor;
    int cause;
} part;

static int make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool is_there = mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!is_there)
            return errno;
    }
    return 0;
}

ts_status ts_folder_open(const char *path, ts_folder *folder, ts_error *error) {
    *folder = (ts_folder){.path = path, .descriptor = -1};
    if (!path || !path[0])
        return TS_FAIL(error, TS_BAD_INPUT, "a run needs a folder for its output");
    TS_SCRATCH(scratch);
    char *with_slash;
    TS_TRY(ts_pool_print(&scratch, &with_slash, error, "%s/", path));
    int cause = make_folders(with_slash);
    if (!cause && (folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        cause = errno;
    if (cause)
        return TS_FAIL(error, cause == ENOTDIR ? TS_BAD_INPUT : TS_WRITE_FAILED,
                       "%s: cannot be the output folder: %s. Choose another", path, strerror(cause));
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return TS_FAIL(error, TS_BAD_INPUT, "%s: another run is writing there: wait for it, or choose another folder",
                       path);
    return TS_OK;
}

void ts_folder_close(ts_folder *folder) {
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    folder->descriptor = -1;
}

ts_status ts_folder_remove(const ts_folder *folder, const char *name, ts_error *error) {
    if (unlinkat(folder->descriptor, name, 0) != 0 && errno != ENOENT)
        return TS_FAIL(error, TS_WRITE_FAILED, "%s/%s: cannot be removed: %s", folder->path, name, strerror(errno));
    return TS_OK;
}

static part open_part(const ts_folder *folder, const char *name, bool is_new) {
    part file = {.folder = folder, .final_name = name};
    snprintf(file.name, sizeof file.name, "%s" TS_PART, name);
    file.descriptor = openat(folder->descriptor, file.name,
                             O_WRONLY | O_CLOEXEC | O_NOFOLLOW | (is_new ? O_CREAT | O_EXCL : 0), 0666);
    file.cause = file.descriptor < 0 ? errno : 0;
    return file;
}

static void put(part *file, size_t offset, ts_bytes bytes) {
    for (size_t done = 0; !file->cause && done < bytes.count;) {
        ssize_t written =
            pwrite(file->descriptor, (const char *)bytes.start + done, bytes.count - done, (off_t)(offset + done));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            file->cause = errno;
    }
}

static ts_status report(const part *file, ts_error *error) {
    if (!file->cause)
        return TS_OK;
    bool is_full = file->cause == ENOSPC || file->cause == EDQUOT || file->cause == EFBIG;
    return TS_FAIL(error, TS_WRITE_FAILED, "%s/%s: cannot be written: %s%s", file->folder->path, file->final_name,
                   strerror(file->cause),
                   is_full ? ". The disk is full or a size limit was reached: free some space, or write fewer frames"
                           : "");
}

static void close_part(part *file) {
    if (file->descriptor >= 0 && close(file->descriptor) != 0 && !file->cause)
        file->cause = errno;
}

static void discard_if_failed(const part *file) {
    if (file->cause && file->descriptor >= 0)
        unlinkat(file->folder->descriptor, file->name, 0);
}

static ts_status publish(part *file, ts_error *error) {
    close_part(file);
    int folder = file->folder->descriptor;
    if (!file->cause && renameat(folder, file->name, folder, file->final_name) != 0)
        file->cause = errno;
    discard_if_failed(file);
    return report(file, error);
}

ts_status ts_folder_write(const ts_folder *folder, const char *name, const ts_bytes *pieces, size_t piece_count,
                          ts_error *error) {
    part file = open_part(folder, name, true);
    for (size_t i = 0, offset = 0; i < piece_count; offset += pieces[i++].count)
        put(&file, offset, pieces[i]);
    return publish(&file, error);
}

/* The tail is written every time, so that the disk still has room for it at the end. */
static void extend(part *out, ts_growing *file, const char *text) {
    size_t length = strlen(text);
    put(out, file->size, (ts_bytes){text, length});
    if (file->tail)
        put(out, file->size + length, (ts_bytes){file->tail, strlen(file->tail)});
    file->size += length;
}

ts_status ts_growing_begin(const ts_folder *folder, ts_growing *file, const char *text, size_t room, ts_error *error) {
    part out = open_part(folder, file->name, true);
    extend(&out, file, text);
    if (room && !out.cause)
        fallocate(out.descriptor, FALLOC_FL_KEEP_SIZE, (off_t)file->size, (off_t)room);
    close_part(&out);
    discard_if_failed(&out);
    file->kept = file->size;
    file->exists = !out.cause;
    return report(&out, error);
}

ts_status ts_growing_append(const ts_folder *folder, ts_growing *file, const char *text, ts_error *error) {
    part out = open_part(folder, file->name, false);
    extend(&out, file, text);
    close_part(&out);
    return report(&out, error);
}

ts_status ts_growing_end(const ts_folder *folder, ts_growing *file, ts_error *error) {
    if (!file->exists)
        return TS_OK;
    part out = open_part(folder, file->name, false);
    file->size = file->kept;
    extend(&out, file, "");
    if (!out.cause && ftruncate(out.descriptor, (off_t)(file->size + (file->tail ? strlen(file->tail) : 0))) != 0)
        out.cause = errno;
    file->exists = false;
    return publish(&out, error);
}
