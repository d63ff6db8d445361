#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

ts_status ts_notes_add(ts_notes *notes, ts_pool *pool, ts_error *error, const char *format, ...) {
    ts_error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i], note.message) == 0)
            return TS_OK;
    TS_RESERVE(pool, notes->items, notes->capacity, notes->count + 1, error);
    TS_TRY(ts_pool_print(pool, &notes->items[notes->count], error, "%s", note.message));
    notes->count++;
    return TS_OK;
}

const char *ts_notes_get(const ts_notes *notes, size_t index) {
    return index < notes->count ? notes->items[index] : NULL;
}
