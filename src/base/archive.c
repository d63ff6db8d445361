#include "base/archive.h"

#include <string.h>
#include <zlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are written in the host's byte order");

enum { VERSION = 1 };
static const char signature[16] = {'t', 'e', 't', 's', 'p', 'r', 'i', 'n', 'g', ' ', 's', 't', 'a', 't', 'e', '\n'};

typedef struct heading {
    char tag[4];
    uint32_t index;
    uint64_t size;
} heading;

static ts_status make_room(ts_archive *archive, size_t count) {
    TS_RESERVE(&archive->pool, archive->bytes, archive->capacity, archive->size + count, NULL);
    return TS_OK;
}

static void append(ts_archive *archive, const void *bytes, size_t count) {
    if (archive->status == TS_OK)
        archive->status = make_room(archive, count);
    if (archive->status != TS_OK)
        return;
    memcpy(archive->bytes + archive->size, bytes, count);
    archive->size += count;
}

static void end_section(ts_archive *archive) {
    if (archive->is_reading) {
        ts_archive_require(archive, archive->at == archive->section);
    } else if (archive->at && archive->status == TS_OK) {
        uint64_t size = archive->size - archive->at - sizeof(heading);
        memcpy(archive->bytes + archive->at + offsetof(heading, size), &size, sizeof size);
    }
}

void ts_archive_release(ts_archive *archive) {
    ts_pool_release(&archive->pool);
    *archive = (ts_archive){0};
}

void ts_archive_start(ts_archive *archive) {
    *archive = (ts_archive){.pool = archive->pool, .bytes = archive->bytes, .capacity = archive->capacity};
    append(archive, signature, sizeof signature);
    append(archive, &(uint32_t){VERSION}, sizeof(uint32_t));
}

ts_status ts_archive_seal(ts_archive *archive, ts_error *error) {
    end_section(archive);
    uint32_t checksum = (uint32_t)crc32_z(0, archive->bytes, archive->size);
    append(archive, &checksum, sizeof checksum);
    return ts_archive_status(archive, error);
}

ts_status ts_archive_open(ts_archive *archive, ts_error *error) {
    uint32_t version, checksum;
    if (archive->size < sizeof signature + sizeof version + sizeof checksum ||
        memcmp(archive->bytes, signature, sizeof signature) != 0)
        return TS_FAIL(error, TS_BAD_INPUT, "it is damaged, or not a checkpoint of tetspring");
    archive->size -= sizeof checksum;
    memcpy(&version, archive->bytes + sizeof signature, sizeof version);
    memcpy(&checksum, archive->bytes + archive->size, sizeof checksum);
    if (checksum != crc32_z(0, archive->bytes, archive->size))
        return TS_FAIL(error, TS_BAD_INPUT, "it is damaged: its checksum does not match");
    if (version > VERSION)
        return TS_FAIL(error, TS_BAD_INPUT, "it has format version %u, and this tetspring reads up to %d", version,
                       VERSION);
    archive->is_reading = true;
    archive->at = archive->section = sizeof signature + sizeof version;
    return TS_OK;
}

ts_status ts_archive_close(ts_archive *archive, ts_error *error) {
    end_section(archive);
    ts_archive_require(archive, archive->at == archive->size);
    return ts_archive_status(archive, error);
}

bool ts_archive_optional(ts_archive *archive, const char tag[4], size_t index, bool is_wanted) {
    heading wanted = {{tag[0], tag[1], tag[2], tag[3]}, (uint32_t)index, 0}, found;
    end_section(archive);
    if (!archive->is_reading) {
        archive->at = is_wanted ? archive->size : 0;
        append(archive, &wanted, is_wanted ? sizeof wanted : 0);
        return is_wanted;
    }
    if (archive->status != TS_OK || archive->size - archive->at < sizeof found)
        return false;
    memcpy(&found, archive->bytes + archive->at, sizeof found);
    if (memcmp(found.tag, tag, sizeof found.tag) != 0 || found.index != index ||
        !ts_archive_require(archive, found.size <= archive->size - archive->at - sizeof found))
        return false;
    archive->at += sizeof found;
    archive->section = archive->at + found.size;
    return true;
}

void ts_archive_section(ts_archive *archive, const char tag[4], size_t index) {
    ts_archive_require(archive, ts_archive_optional(archive, tag, index, true));
}

void ts_archive_bytes(ts_archive *archive, void *bytes, size_t count) {
    if (!archive->is_reading) {
        append(archive, bytes, count);
    } else if (ts_archive_require(archive, count <= archive->section - archive->at)) {
        memcpy(bytes, archive->bytes + archive->at, count);
        archive->at += count;
    }
}

void ts_archive_flag(ts_archive *archive, bool *flag) {
    uint8_t byte = *flag;
    TS_ARCHIVE(archive, byte);
    *flag = byte != 0;
}

void ts_archive_text(ts_archive *archive, const char **text) {
    if (!archive->is_reading) {
        append(archive, *text, strlen(*text) + 1);
        return;
    }
    const char *start = (const char *)archive->bytes + archive->at;
    bool is_whole = ts_archive_require(archive, memchr(start, 0, archive->section - archive->at) != NULL);
    *text = is_whole ? start : "";
    archive->at += is_whole ? strlen(start) + 1 : 0;
}

bool ts_archive_require(ts_archive *archive, bool holds) {
    if (!holds && archive->is_reading && archive->status == TS_OK)
        archive->status = TS_BAD_INPUT;
    return archive->status == TS_OK;
}

ts_status ts_archive_status(const ts_archive *archive, ts_error *error) {
    if (archive->status == TS_NO_MEMORY)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while taking a checkpoint");
    if (archive->status != TS_OK)
        return TS_FAIL(error, archive->status, "it is damaged near byte %zu, or comes from a newer tetspring",
                       archive->at);
    return TS_OK;
}
