#include "mesh/read/ids.h"

#include <inttypes.h>

typedef struct ts_id_slot {
    int64_t id;
    uint32_t place_after; /* 0 in an empty slot */
} slot;

static slot *slot_of(const ts_ids *ids, int64_t id) {
    for (uint64_t hash = (uint64_t)id * UINT64_C(0x9e3779b97f4a7c15) >> (__builtin_clzll(ids->slot_count) + 1);;
         hash++) {
        slot *found = &ids->slots[hash & (ids->slot_count - 1)];
        if (!found->place_after || found->id == id)
            return found;
    }
}

static ts_status grow_table(ts_ids *ids, ts_pool *pool, ts_error *error) {
    ts_ids old = *ids;
    for (ids->slot_count = 16; ids->slot_count <= 2 * ids->count;)
        ids->slot_count *= 2;
    TS_NEW(pool, ids->slots, ids->slot_count, error);
    for (size_t i = 0; i < (old.slots ? old.slot_count : old.count); i++) {
        slot moved = old.slots ? old.slots[i] : (slot){(int64_t)((uint64_t)old.first + i), (uint32_t)i + 1};
        if (moved.place_after)
            *slot_of(ids, moved.id) = moved;
    }
    ts_pool_free(pool, old.slots);
    return TS_OK;
}

ts_status ts_ids_add(ts_ids *ids, ts_pool *pool, int64_t id, ts_error *error) {
    if (!ids->count)
        ids->first = id;
    if (ids->slots || (uint64_t)id - (uint64_t)ids->first != ids->count) {
        if (!ids->slots || 2 * ids->count >= ids->slot_count)
            TS_TRY(grow_table(ids, pool, error));
        slot *found = slot_of(ids, id);
        if (found->place_after)
            return TS_FAIL(error, TS_BAD_INPUT, "id %" PRId64 " is given twice: number each node once", id);
        *found = (slot){id, (uint32_t)ids->count + 1};
    }
    ids->count++;
    return TS_OK;
}

uint32_t ts_ids_find(const ts_ids *ids, int64_t id) {
    if (ids->slots)
        return slot_of(ids, id)->place_after - 1;
    uint64_t place = (uint64_t)id - (uint64_t)ids->first;
    return place < ids->count ? (uint32_t)place : TS_NONE;
}

ts_status ts_ids_scan(const ts_ids *ids, ts_scanner *scanner, ts_number_type type, size_t count, uint32_t *nodes) {
    for (size_t i = 0; i < count; i++) {
        int64_t id;
        TS_TRY(ts_scan_integer(scanner, type, &id));
        nodes[i] = ts_ids_find(ids, id);
        if (nodes[i] == TS_NONE)
            return TS_SCAN_FAIL(scanner,
                                "an element uses node %" PRId64 ", which is not among the %zu nodes: correct the id",
                                id, ids->count);
    }
    return TS_OK;
}
