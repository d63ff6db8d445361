/* Reads the records that are lists of corners. kernels/common/tables.h has their layout. */
#include "kernels/terms/forces.h"

typedef struct {
    uint features;
    global const uint *rows;
    uint length;     /* the longest of the lanes */
    uint first_slot; /* `gather` */
    whole limit;
    law_real constants[TS_CONSTANTS];
} List;

typedef struct {
    global const uint *words;
    uint index;
    bits place, shift;
    law_vec weights;
} Row;

#ifdef LANES
#define first_lane(value) (value).s0
#else
#define first_lane(value) (value)
#endif

/* `first_word` is the table's. */
INLINE List decode_list(uint features, uint table, const Record *record, global const uint *first_word) {
    const uint constants = ts_corner_columns(features, table);
    const bits last = column_of(record, constants - 1);
    List list = {features, first_word + first_lane(column_of(record, 0)),
                 first_lane(last) & ((1 << TS_LIMIT_SHIFT) - 1), first_lane(column_of(record, 1)),
                 as_whole(last | ((1 << TS_LIMIT_SHIFT) - 1))};
    UNROLLED for (uint i = 0; i < TS_CONSTANTS; i++) list.constants[i] =
        to_law_real(as_real(column_of(record, constants + i)));
    return list;
}

/* Row `index + ahead`. One beyond the list's end is `instead` without weights, and changes no sum. */
INLINE Row row_ahead(const List *list, uint index, uint ahead, bits instead) {
    const size_t stride = TS_CHUNK * ts_row_columns(list->features);
    global const uint *words = list->rows + index * stride + ahead * stride;
    const bool is_wide = list->features & TS_HAS_WIDE_CORNERS;
    bits columns[1 + TS_ROW_WEIGHTS] = {instead};
    if (ahead == 0 || ahead < list->length - index)
        UNROLLED for (uint i = 0; i <= TS_ROW_WEIGHTS; i++) columns[i] = read_column(words, i);
    return (Row){
        words,
        index + ahead,
        is_wide ? columns[0] : (columns[0] & ((1 << TS_ROW_SCALE_SHIFT) - 1)) >> TS_ROW_PLACE_SHIFT,
        is_wide ? read_column(words, 1 + TS_ROW_WEIGHTS) : columns[0] >> TS_ROW_SCALE_SHIFT,
        {to_law_real(as_real(columns[1])), to_law_real(as_real(columns[2])), to_law_real(as_real(columns[3]))}};
}

INLINE Row row_of(const List *list, uint index) {
    return row_ahead(list, index, 0, 0);
}

INLINE void star_constants(const List *list, const Row *hub, law_real *constants) {
    UNROLLED for (uint i = 0; i < TS_CONSTANTS; i++) constants[i] = list->constants[i];
    constants[STAR_C20] = hub->weights.x;
    constants[STAR_C30] = hub->weights.y;
    constants[STAR_C01] = hub->weights.z;
}
