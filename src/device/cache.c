/* A record is the file tetspring/KIND-HASH in the user's cache folder: its bytes, then their checksum. It is written
 * under another name and renamed, so programs that run at once see a whole record or none. */
#include "base/hash.h"
#include "device/device.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t record_hash(const ts_device *device, uint64_t key) {
    return ts_hash(device->identity, &key, sizeof key);
}

/* The XDG rules count a relative XDG_CACHE_HOME as unset. */
static bool record_path(const char *kind, uint64_t hash, char path[PATH_MAX]) {
    const char *cache = getenv("XDG_CACHE_HOME");
    bool is_set = cache && cache[0] == '/';
    const char *root = is_set ? cache : getenv("HOME");
    return root && root[0] == '/' &&
           snprintf(path, PATH_MAX, "%s%s/tetspring/%s-%016" PRIx64, root, is_set ? "" : "/.cache", kind, hash) <
               PATH_MAX;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool read_record(FILE *file, uint64_t hash, ts_pool *pool, void **bytes, size_t *size) {
    uint64_t checksum;
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0 || facts.st_size < (off_t)sizeof checksum)
        return false;
    size_t length = (size_t)facts.st_size - sizeof checksum;
    void *contents = ts_pool_allocate(pool, length, 1, NULL);
    if (!contents || fread(contents, 1, length, file) != length || fread(&checksum, sizeof checksum, 1, file) != 1 ||
        checksum != ts_hash(hash, contents, length)) {
        ts_pool_free(pool, contents);
        return false;
    }
    *bytes = contents;
    *size = length;
    return true;
}

bool ts_cache_load(const ts_device *device, const char *kind, uint64_t key, ts_pool *pool, void **bytes, size_t *size) {
    uint64_t hash = record_hash(device, key);
    char path[PATH_MAX];
    FILE *file = record_path(kind, hash, path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    bool is_whole = read_record(file, hash, pool, bytes, size);
    fclose(file);
    return is_whole;
}

void ts_cache_store(const ts_device *device, const char *kind, uint64_t key, const void *bytes, size_t size) {
    uint64_t hash = record_hash(device, key), checksum = ts_hash(hash, bytes, size);
    char path[PATH_MAX], part[PATH_MAX + sizeof ".XXXXXX"];
    if (!record_path(kind, hash, path))
        return;
    make_folders(path);
    snprintf(part, sizeof part, "%s.XXXXXX", path);
    int file = mkstemp(part);
    if (file < 0)
        return;
    bool is_whole = write(file, bytes, size) == (ssize_t)size &&
                    write(file, &checksum, sizeof checksum) == (ssize_t)sizeof checksum;
    if (close(file) != 0 || !is_whole || rename(part, path) != 0)
        unlink(part);
}
