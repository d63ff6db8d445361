/* Medit, as text (.mesh) or binary (.meshb). A section is a keyword, a count and its records, each of which ends with
 * a reference number. In binary a keyword is a code, followed by the place of the next one. */
#include "mesh/read/formats.h"

enum { DIMENSION = 3, VERTICES = 4, END = 54, MOST_NODES = 27 };

typedef struct keyword {
    const char *name;
    int64_t code;
    ts_cell_shape shape;
    size_t nodes;
} keyword;

static const keyword keywords[] = {
    {.name = "Dimension", .code = DIMENSION},
    {.name = "Vertices", .code = VERTICES},
    {.name = "End", .code = END},
    {"Edges", 5, TS_CELL_LINE, 2},
    {"Triangles", 6, TS_CELL_TRIANGLE, 3},
    {"Quadrilaterals", 7, TS_CELL_QUAD, 4},
    {"Tetrahedra", 8, TS_CELL_TET, 4},
    {"Prisms", 9, TS_CELL_WEDGE, 6},
    {"Pentahedra", 9, TS_CELL_WEDGE, 6},
    {"Hexahedra", 10, TS_CELL_HEX, 8},
    {"TrianglesP2", 24, TS_CELL_TRIANGLE, 6},
    {"QuadrilateralsQ2", 27, TS_CELL_QUAD, 9},
    {"TetrahedraP2", 30, TS_CELL_TET, 10},
    {"HexahedraQ2", 33, TS_CELL_HEX, MOST_NODES},
    {"Pyramids", 49, TS_CELL_PYRAMID, 5},
    {0},
};

typedef struct reader {
    ts_draft *draft;
    ts_scanner *scanner;
    int64_t dimension;
    ts_number_type real_type, integer_type;
} reader;

static ts_status read_record(const reader *in, const keyword *section) {
    ts_draft *draft = in->draft;
    int64_t reference;
    if (section->code == VERTICES) {
        TS_TRY(ts_read_vertex(draft, in->scanner, in->real_type, (size_t)in->dimension));
        TS_TRY(ts_scan_integer(in->scanner, in->integer_type, &reference));
        return ts_draft_tag_vertex(draft, draft->mesh->vertex_count - 1, reference);
    }
    uint32_t nodes[MOST_NODES];
    size_t limit = draft->mesh->vertex_count ? draft->mesh->vertex_count : TS_MOST_ITEMS; /* they may come later */
    for (size_t i = 0; i < section->nodes; i++)
        TS_TRY(ts_scan_vertex(in->scanner, in->integer_type, 1, limit, &nodes[i]));
    TS_TRY(ts_scan_integer(in->scanner, in->integer_type, &reference));
    TS_TRY(ts_draft_add_cell(draft, section->shape, nodes, section->nodes));
    return ts_draft_tag_cell(draft, draft->cell_count - 1, reference);
}

static ts_status read_section(reader *in, const keyword *section) {
    if (section->code == DIMENSION) {
        TS_TRY(ts_scan_integer(in->scanner, TS_INT32, &in->dimension));
        return in->dimension == 2 || in->dimension == 3
                   ? TS_OK
                   : TS_SCAN_FAIL(in->scanner, "Dimension is not 2 or 3: correct it");
    }
    size_t count;
    TS_TRY(ts_scan_count(in->scanner, in->integer_type, &count));
    for (size_t record = 0; record < count; record++)
        TS_TRY(read_record(in, section));
    return TS_OK;
}

static ts_status read_text(reader *in) {
    ts_scanner *scanner = in->scanner;
    scanner->has_comments = true;
    ts_word word = ts_scan_word(scanner);
    if (!ts_word_is(word, "MeshVersionFormatted"))
        return TS_SCAN_EXPECTED(scanner, "the MeshVersionFormatted that starts a Medit file", word);
    for (bool is_skipping = true; (word = ts_scan_word(scanner)).length;) {
        const keyword *section = keywords;
        while (section->name && !ts_word_is(word, section->name))
            section++;
        if (section->code == END)
            break;
        if (!is_skipping && word.text[0] <= '9')
            return TS_SCAN_EXPECTED(scanner, "a keyword after as many records as were counted", word);
        is_skipping = !section->name;
        if (section->name)
            TS_TRY(read_section(in, section));
    }
    return TS_OK;
}

/* Version 2 widens the reals, 3 the places and 4 the integers. */
static ts_status read_binary(reader *in) {
    ts_scanner *scanner = in->scanner;
    int64_t version, code, next;
    scanner->is_binary = scanner->names_bytes = true;
    scanner->is_big_endian = scanner->at[0] == 0;
    TS_TRY(ts_scan_skip(scanner, TS_INT32, 1));
    TS_TRY(ts_scan_integer(scanner, TS_INT32, &version));
    if (version < 1 || version > 4)
        return TS_SCAN_FAIL(scanner, "this is not binary Medit of version 1 to 4: export the mesh again");
    in->real_type = version < 2 ? TS_FLOAT32 : TS_FLOAT64;
    in->integer_type = version < 4 ? TS_INT32 : TS_INT64;
    while (scanner->at < scanner->end) {
        TS_TRY(ts_scan_integer(scanner, TS_INT32, &code));
        if (code == END)
            break;
        TS_TRY(ts_scan_integer(scanner, version < 3 ? TS_UINT32 : TS_INT64, &next));
        const keyword *section = keywords;
        while (section->name && section->code != code)
            section++;
        if (section->name)
            TS_TRY(read_section(in, section));
        if (next == 0)
            break;
        if (next < scanner->at - scanner->begin || next > scanner->end - scanner->begin)
            return TS_SCAN_FAIL(
                scanner, "the next section is not where the file says: it is cut off or damaged, so export it again");
        scanner->at = scanner->begin + next;
    }
    return TS_OK;
}

ts_status ts_parse_medit(ts_scanner *scanner, void *draft) {
    reader in = {.draft = draft, .scanner = scanner, .dimension = 3};
    bool is_binary = scanner->at < scanner->end && (scanner->at[0] == 0 || scanner->at[0] == 1); /* the number 1 */
    return is_binary ? read_binary(&in) : read_text(&in);
}
