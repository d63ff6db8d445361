#include "sweep/files.h"

#include "output/log.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOURNAL_NAME "sweep.jsonl"
#define TABLE_NAME "sweep.csv"
#define JOURNAL_HEAD "{\"tetspring_sweep\":1}\n"

ts_status ts_journal_read(const ts_folder *folder, ts_pool *pool, char **lines, ts_error *error) {
    if (!ts_folder_has(folder, JOURNAL_NAME)) {
        if (ts_folder_has(folder, TABLE_NAME))
            return TS_FAIL(error, TS_BAD_INPUT,
                           "%s has a " TABLE_NAME " that no sweep wrote; move it, or choose another folder",
                           folder->path);
        TS_TRY(ts_folder_write(folder, JOURNAL_NAME, &(ts_bytes){JOURNAL_HEAD, strlen(JOURNAL_HEAD)}, 1, error));
    }
    ts_file file = ts_file_open(folder, JOURNAL_NAME, O_RDWR);
    char *text = ts_pool_allocate(pool, file.size + 1, 1, error);
    if (text)
        ts_file_get(&file, 0, text, file.size);
    const bool is_ours = text && strncmp(text, JOURNAL_HEAD, strlen(JOURNAL_HEAD)) == 0;
    if (is_ours) {
        strrchr(text, '\n')[1] = '\0';
        ts_file_cut(&file, strlen(text));
        *lines = text + strlen(JOURNAL_HEAD);
    }
    TS_TRY(ts_file_close(&file, error));
    if (!text)
        return TS_NO_MEMORY;
    return is_ours ? TS_OK
                   : TS_FAIL(error, TS_BAD_INPUT,
                             "%s has a " JOURNAL_NAME " that this version did not write; choose another folder",
                             folder->path);
}

ts_status ts_journal_append(const ts_folder *folder, const char *lines, ts_error *error) {
    ts_file file = ts_file_open(folder, JOURNAL_NAME, O_WRONLY);
    ts_file_put(&file, file.size, (ts_bytes){lines, strlen(lines)});
    ts_file_sync(&file);
    return ts_file_close(&file, error);
}

/* With a comma after it, unless it is the row's last. */
static ts_status put_text(FILE *out, const char *text, char after, ts_error *error) {
    TS_SCRATCH(scratch);
    char *cell;
    TS_TRY(ts_log_cell(text ? text : "", &scratch, &cell, error));
    fprintf(out, "%s%c", cell, after);
    return TS_OK;
}

static void put_number(FILE *out, const json_t *number) {
    if (number)
        json_dumpf(number, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    fputc(',', out);
}

static ts_status put_row(FILE *out, const ts_axes *axes, size_t variant, json_t *columns, const json_t *result,
                         ts_error *error) {
    const char *name;
    json_t *unused;
    fprintf(out, "%zu,", variant);
    for (size_t i = 0; i < axes->count; i++)
        TS_TRY(put_text(out, ts_axis_value(&axes->items[i], variant), ',', error));
    TS_TRY(put_text(out, json_string_value(json_object_get(result, "status")), ',', error));
    json_object_foreach(columns, name, unused)
        put_number(out, json_object_get(json_object_get(result, "readings"), name));
    put_number(out, json_object_get(result, "steps"));
    TS_TRY(put_text(out, json_string_value(json_object_get(result, "state_hash")), ',', error));
    return put_text(out, json_string_value(json_object_get(result, "error")), '\n', error);
}

/* Variants may differ in their readings, so the table has the columns of all. */
static ts_status put_table(FILE *out, const ts_axes *axes, json_t *const *results, ts_error *error) {
    json_auto_t *columns = json_object();
    const char *name;
    json_t *unused;
    for (size_t i = 0; i < axes->variants; i++)
        json_object_update_missing(columns, json_object_get(results[i], "readings"));
    fputs("variant,", out);
    for (size_t i = 0; i < axes->count; i++)
        TS_TRY(put_text(out, axes->items[i].key, ',', error));
    fputs("status,", out);
    json_object_foreach(columns, name, unused) TS_TRY(put_text(out, name, ',', error));
    fputs("steps,state_hash,error\n", out);
    for (size_t i = 0; i < axes->variants; i++)
        TS_TRY(put_row(out, axes, i, columns, results[i], error));
    return TS_OK;
}

ts_status ts_table_write(const ts_folder *folder, const ts_axes *axes, json_t *const *results, ts_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    ts_status status = out ? put_table(out, axes, results, error) : TS_OK;
    bool is_whole = out && !ferror(out);
    if ((out && fclose(out) != 0) || !is_whole)
        status = TS_FAIL(error, TS_NO_MEMORY, "out of memory while writing " TABLE_NAME);
    if (status == TS_OK)
        status = ts_folder_write(folder, TABLE_NAME, &(ts_bytes){text, size}, 1, error);
    free(text);
    return status;
}
