/* The encodings of a VTU file's arrays: text, base64 or raw bytes, in place or appended, plain or deflated. */
#ifndef TS_MESH_READ_VTU_ARRAYS_H
#define TS_MESH_READ_VTU_ARRAYS_H

#include "mesh/read/vtk_cells.h"

typedef enum ts_vtu_format { TS_VTU_ASCII, TS_VTU_BINARY, TS_VTU_APPENDED } ts_vtu_format;
typedef enum ts_vtu_compressor { TS_VTU_PLAIN, TS_VTU_ZLIB, TS_VTU_OTHER } ts_vtu_compressor;

/* What the XML says of one array. */
typedef struct ts_vtu_array {
    const char *tag;  /* in the file; NULL when the array is absent */
    const char *text; /* where its own characters start; NULL if it has none */
    ts_vtu_format format;
    ts_number_type type;
    size_t offset; /* in the appended data */
    int tag_rank;
} ts_vtu_array;

typedef struct ts_vtu_decoder {
    ts_scanner *file;
    ts_number_type header_type;
    ts_vtu_compressor compressor;
    const char *appended; /* just past its underscore; NULL when there is none */
    bool is_appended_raw;
    size_t decoded; /* the numbers and encoded bytes of all arrays so far */
} ts_vtu_decoder;

/* Moves the file's scanner to the array's tag, and readies its numbers for reading. */
ts_status ts_vtu_decode(ts_vtu_decoder *decoder, const ts_vtu_array *source, ts_pool *pool, ts_vtk_array *array);

#endif
