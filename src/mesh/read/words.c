/* Lines and words. A line ends with LF, CRLF or CR, and every other control character is white space. */
#include "mesh/read/scanner.h"

#include <string.h>

static bool is_space(char letter) {
    return (unsigned char)letter <= ' ';
}

static bool is_line_end(char letter) {
    return letter == '\n' || letter == '\r';
}

static const char *line_end(const char *at, const char *end) {
    while (at < end && !is_line_end(*at))
        at++;
    return at;
}

static const char *after_line_end(const char *at, const char *end) {
    return at == end ? end : at + 1 + (*at == '\r' && at + 1 < end && at[1] == '\n');
}

/* Where the line goes on after the backslash at `at`, or NULL if more follows it on its own line. */
static const char *continuation(const char *at, const char *end) {
    for (at++; at < end && !is_line_end(*at); at++)
        if (!is_space(*at))
            return NULL;
    return after_line_end(at, end);
}

bool ts_scan_has_more(ts_scanner *scanner) {
    const char *at = scanner->at, *end = scanner->end, *next;
    while (at < end && !(scanner->by_line && is_line_end(*at))) {
        if (is_space(*at))
            at++;
        else if (*at == '#' && scanner->has_comments)
            at = line_end(at, end);
        else if (*at == '\\' && scanner->by_line && (next = continuation(at, end)) != NULL)
            at = next;
        else
            break;
    }
    scanner->at = at;
    return at < end && !is_space(*at);
}

void ts_scan_next_line(ts_scanner *scanner) {
    scanner->at = after_line_end(line_end(scanner->at, scanner->end), scanner->end);
}

bool ts_scan_find_line(ts_scanner *scanner) {
    while (!ts_scan_has_more(scanner) && scanner->at < scanner->end)
        scanner->at++;
    return scanner->at < scanner->end;
}

ts_word ts_scan_word(ts_scanner *scanner) {
    ts_scan_has_more(scanner);
    const char *start = scanner->at, *at = start;
    while (at < scanner->end && !is_space(*at))
        at++;
    scanner->at = at;
    return (ts_word){start, (size_t)(at - start)};
}

ts_word ts_scan_rest_of_line(ts_scanner *scanner) {
    const char *start = scanner->at, *stop = line_end(start, scanner->end);
    scanner->at = stop;
    while (start < stop && is_space(*start))
        start++;
    while (start < stop && is_space(stop[-1]))
        stop--;
    return (ts_word){start, (size_t)(stop - start)};
}

/* Not tolower, which follows the locale. */
static int lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool ts_word_is(ts_word word, const char *keyword) {
    size_t i = 0;
    while (i < word.length && keyword[i] && lower_case(word.text[i]) == lower_case(keyword[i]))
        i++;
    return i == word.length && !keyword[i];
}

bool ts_scan_accept(ts_scanner *scanner, const char *keyword) {
    const char *start = scanner->at;
    if (ts_word_is(ts_scan_word(scanner), keyword))
        return true;
    scanner->at = start;
    return false;
}

ts_status ts_scan_expect(ts_scanner *scanner, const char *keyword) {
    ts_word word = ts_scan_word(scanner);
    return ts_word_is(word, keyword) ? TS_OK : TS_SCAN_EXPECTED(scanner, keyword, word);
}

void ts_scan_explain(ts_scanner *scanner, const char *what, ts_word found) {
    char shown[41] = "";
    for (size_t i = 0; i < found.length && i + 1 < sizeof shown; i++)
        shown[i] = (char)(found.text[i] >= ' ' && found.text[i] <= '~' ? found.text[i] : '?');
    scanner->at = found.text;
    if (found.text == scanner->end)
        ts_error_write(scanner->error,
                       "expected %s, but the data ends: the file may be cut off, so copy or export it again", what);
    else if (!found.length)
        ts_error_write(scanner->error, "expected %s, but the line ends: complete it, or export the file again", what);
    else
        ts_error_write(scanner->error, "expected %s, but found \"%s\": %s", what, shown,
                       strchr(shown, ',') && strspn(shown, "+-.,0123456789eE") == strlen(shown)
                           ? "write numbers with a decimal point, and only spaces between them"
                           : "correct it, or export the file again");
}
