/* TetGen's pair of files, which Triangle shares in two dimensions.
 *   .node: COUNT DIMENSION ATTRIBUTES MARKERS, then a line each: ID X Y Z ATTRIBUTE... MARKER
 *   .ele:  COUNT NODES ATTRIBUTES, then a line each: ID NODE... ATTRIBUTE..., the last of which is the region */
#include "mesh/read/formats.h"
#include "mesh/read/ids.h"

#include <string.h>

typedef struct reader {
    ts_draft *draft;
    ts_ids ids;
} reader;

/* What the header leaves out keeps its default. */
static ts_status read_header(ts_scanner *scanner, size_t *count, int64_t *options, size_t option_count) {
    scanner->by_line = scanner->has_comments = true;
    ts_scan_find_line(scanner);
    TS_TRY(ts_scan_count(scanner, TS_INT64, count));
    for (size_t i = 0; i < option_count && ts_scan_has_more(scanner); i++)
        TS_TRY(ts_scan_integer(scanner, TS_INT64, &options[i]));
    return TS_OK;
}

static ts_status start_record(ts_scanner *scanner, int64_t *id) {
    ts_scan_next_line(scanner);
    ts_scan_find_line(scanner);
    return ts_scan_integer(scanner, TS_INT64, id);
}

static ts_status check_end(ts_scanner *scanner, size_t count) {
    ts_scan_next_line(scanner);
    if (ts_scan_find_line(scanner) && *scanner->at >= '0' && *scanner->at <= '9')
        return TS_SCAN_FAIL(scanner, "the header counts %zu records, and more follow: correct the count", count);
    return TS_OK;
}

/* Reads the last of `columns` numbers, if the line has them and that one is whole. */
static ts_status read_tag(ts_scanner *scanner, int64_t columns, bool *has_tag, int64_t *tag) {
    double value = NAN;
    for (; columns > 0 && ts_scan_has_more(scanner); columns--)
        TS_TRY(ts_scan_real(scanner, TS_FLOAT64, &value));
    *has_tag = columns == 0 && fabs(value) <= INT32_MAX && value == floor(value);
    *tag = *has_tag ? (int64_t)value : 0;
    return TS_OK;
}

static ts_status parse_nodes(ts_scanner *scanner, void *state) {
    reader *in = state;
    size_t count;
    int64_t options[3] = {3, 0, 0}, id, marker;
    TS_TRY(read_header(scanner, &count, options, 3));
    if ((options[0] != 2 && options[0] != 3) || options[1] < 0 || options[1] > INT32_MAX)
        return TS_SCAN_FAIL(
            scanner, "this is no TetGen header: write the count of nodes, 3, and the counts of attributes and markers");
    for (size_t node = 0; node < count; node++) {
        bool has_marker;
        TS_TRY(start_record(scanner, &id));
        TS_TRY(ts_ids_add(&in->ids, in->draft->pool, id, scanner->error));
        TS_TRY(ts_read_vertex(in->draft, scanner, TS_FLOAT64, (size_t)options[0]));
        TS_TRY(read_tag(scanner, options[2] ? options[1] + 1 : 0, &has_marker, &marker));
        TS_TRY(ts_draft_tag_vertex(in->draft, node, marker));
    }
    return check_end(scanner, count);
}

static ts_status parse_elements(ts_scanner *scanner, void *state) {
    reader *in = state;
    size_t count;
    int64_t options[2] = {4, 0}, id, region;
    TS_TRY(read_header(scanner, &count, options, 2));
    size_t width = (size_t)options[0];
    if (width != 4 && width != 10 && width != 3 && width != 6)
        return TS_SCAN_FAIL(scanner, "this is no TetGen header: write the count of tets, then 4 or 10 for their nodes");
    for (size_t element = 0; element < count; element++) {
        uint32_t nodes[10];
        bool has_region;
        TS_TRY(start_record(scanner, &id));
        TS_TRY(ts_ids_scan(&in->ids, scanner, TS_INT64, width, nodes));
        TS_TRY(ts_draft_add_cell(in->draft, width % 3 ? TS_CELL_TET : TS_CELL_TRIANGLE, nodes, width));
        TS_TRY(read_tag(scanner, options[1], &has_region, &region));
        if (has_region)
            TS_TRY(ts_draft_tag_cell(in->draft, in->draft->cell_count - 1, region));
    }
    return check_end(scanner, count);
}

static bool names_nodes(const char *path) {
    return strchr("nN", strrchr(path, '.')[1]) != NULL;
}

ts_status ts_tetgen_partner(const char *path, ts_pool *pool, char **partner, ts_error *error) {
    const char *extension = strrchr(path, '.') + 1;
    bool is_upper = extension[1] < 'a';
    return ts_pool_print(pool, partner, error, "%.*s%s", (int)(extension - path), path,
                         names_nodes(path) ? (is_upper ? "ELE" : "ele") : (is_upper ? "NODE" : "node"));
}

ts_status ts_read_tetgen(ts_draft *draft, const char *path) {
    bool is_nodes = names_nodes(path);
    char *other;
    TS_TRY(ts_tetgen_partner(path, draft->pool, &other, draft->error));
    reader in = {.draft = draft};
    TS_TRY(ts_scan_file(is_nodes ? path : other, parse_nodes, &in, draft->error));
    return ts_scan_file(is_nodes ? other : path, parse_elements, &in, draft->error);
}
