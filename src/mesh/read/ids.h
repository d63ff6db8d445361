/* From the ids that a file gives its items, with gaps or in any order, to their places in the file. */
#ifndef TS_MESH_READ_IDS_H
#define TS_MESH_READ_IDS_H

#include "mesh/mesh.h"
#include "mesh/read/scanner.h"

typedef struct ts_ids {
    size_t count;
    int64_t first;
    size_t slot_count; /* 0 as long as the ids count up by one, which needs no table */
    struct ts_id_slot *slots;
} ts_ids;

/* Gives the next place to an id. Refuses one that has a place. */
ts_status ts_ids_add(ts_ids *ids, ts_pool *pool, int64_t id, ts_error *error);
/* TS_NONE for an unknown id. */
uint32_t ts_ids_find(const ts_ids *ids, int64_t id);
/* Reads the ids of a cell's nodes. */
ts_status ts_ids_scan(const ts_ids *ids, ts_scanner *scanner, ts_number_type type, size_t count, uint32_t *nodes);

#endif
