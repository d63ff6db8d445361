/* Messages hold paths and names from files, which need not be UTF-8, and JSON must be.
 * This header needs nothing of the library, so the commands use it too. */
#ifndef TS_BASE_JSON_TEXT_H
#define TS_BASE_JSON_TEXT_H

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* In text that is not UTF-8, each byte beyond ASCII becomes a question mark. */
static inline json_t *ts_json_text(const char *text) {
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *letter = ascii; *letter; letter++)
        if ((unsigned char)*letter > 127)
            *letter = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

#endif
