#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void ts_error_write(ts_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void ts_error_prefix(ts_error *error, const char *format, ...) {
    if (!error)
        return;
    ts_error place, cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.message, sizeof place.message, format, arguments);
    va_end(arguments);
    ts_error_write(error, "%s: %s", place.message, cause.message);
}
