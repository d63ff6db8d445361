#include "output/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const ts_format *const table[] = {&ts_vtu_format};

const ts_format *ts_format_at(size_t index) {
    return index < sizeof table / sizeof(const ts_format *) ? table[index] : NULL;
}

static ts_status add_format(const char *word, ts_format_set *formats, ts_error *error) {
    ts_error known = {""};
    for (size_t i = 0; ts_format_at(i); i++) {
        if (strcasecmp(word, table[i]->name) == 0) {
            *formats |= 1U << i;
            return TS_OK;
        }
        ts_error before = known;
        ts_error_write(&known, "%s%s, ", before.message, table[i]->name);
    }
    return TS_FAIL(error, TS_BAD_INPUT, "\"%s\" is not a format of frames in this version: use %sor none alone", word,
                   known.message);
}

ts_status ts_formats_parse(const char *list, ts_format_set *formats, ts_error *error) {
    *formats = 0;
    if (strcasecmp(list, "none") == 0)
        return TS_OK;
    TS_SCRATCH(scratch);
    char *rest;
    TS_TRY(ts_pool_print(&scratch, &rest, error, "%s", list));
    while (rest) {
        const char *word = strsep(&rest, ",");
        TS_TRY(add_format(word + strspn(word, " "), formats, error));
    }
    return TS_OK;
}

void ts_frame_name(char name[NAME_MAX + 1], const char *body, uint64_t frame, const char *extension) {
    snprintf(name, NAME_MAX + 1, "%s_%04" PRIu64 ".%s", body, frame, extension);
}

void ts_series_name(char name[NAME_MAX + 1], const char *body, const char *extension) {
    snprintf(name, NAME_MAX + 1, "%s.%s", body, extension);
}
