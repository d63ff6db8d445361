#include "viewer/common.h"

#include <stdarg.h>

void free_scoped(void *pointer_to_pointer) {
    void *pointer;
    memcpy((void *)&pointer, pointer_to_pointer, sizeof pointer);
    free(pointer);
}

void print_into(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
}

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

short_text with_unit(double value, const char *unit) {
    static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G"};
    double thousands = value > 0 ? fmin(fmax(floor(log10(value / 0.9995) / 3), -3), 3) : 0;
    short_text result;
    PRINT(result.text, "%.3g %s%s", value / pow(1000, thousands), prefixes[(int)thousands + 3], unit);
    return result;
}

short_text with_commas(size_t count) {
    short_text result = {""};
    char digits[24];
    PRINT(digits, "%zu", count);
    for (size_t i = 0, end = 0, length = strlen(digits); i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            result.text[end++] = ',';
        result.text[end++] = digits[i];
    }
    return result;
}

double round_number_above(double value) {
    double power = pow(10, floor(log10(value))), digit = value / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}
