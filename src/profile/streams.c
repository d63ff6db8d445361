/* All that the model knows of the kernels' form: the order of their loads and stores, and their arithmetic. It follows
 * kernels/step/gather.cl, shares.h and serial.cl. Contacts that are live, pins, loads and the shelf's place in local
 * memory are left out, and each warp has a fixed share of the records. */
#include "profile/streams.h"
#include "terms/terms.h"

enum { RECORDS, PATCHES, SPRINGS, HALOS, STATE, HALO_BUFFER, TEMP, FIRST_ENTRY, SLOTS }; /* arrays */
enum { CELL = sizeof(cl_uint4), WORD = sizeof(uint32_t), UNROLL = 4 };
enum { READ_HALF, WRITTEN_HALF };

/* Adds, multiplies and roots in the kernels, beside each term's own. An fma is two; integer work is none. */
enum { PRELOAD_FLOPS = 9, DASHPOT_FLOPS = 12, WING_FLOPS = 20, VERTEX_FLOPS = 34, COLLIDER_FLOPS = 28 };

typedef struct {
    ts_trace *trace;
    const ts_tables *tables;
    const ts_sim *sim;
    const ts_patch *patch;
    uint32_t features;
    uint32_t first, stride, width; /* it takes `width` things from `first`, then again every `stride` */
    uint32_t lanes, item[TS_MOST_LANES];
} warp;

/* Sets the lanes to the things from `first` on, of `count`. Returns false when none is left. */
static bool take(warp *self, uint32_t first, uint32_t count, uint32_t base) {
    for (self->lanes = 0; self->lanes < self->width && first + self->lanes < count; self->lanes++)
        self->item[self->lanes] = base + first + self->lanes;
    return self->lanes > 0;
}

#define EACH_TURN(self, at, count, base)                                                                               \
    for (uint32_t at = (self)->first; take(self, at, count, base); (at) += (self)->stride)

static void touch(const warp *self, uint32_t array, uint32_t bytes, const uint32_t *items, ts_access access) {
    ts_trace_items(self->trace, ts_array_address(array), bytes, items, self->lanes, access);
}

static void touch_array(const warp *self, uint32_t array, uint32_t side, const uint32_t *vertices, ts_access access) {
    ts_trace_items(self->trace,
                   ts_array_address(STATE) + (uint64_t)ts_first_cell(&self->sim->store, array, side) * CELL, CELL,
                   vertices, self->lanes, access);
}

/* Every lane reads the same record, and about half of its fields. */
static void read_record(const warp *self, uint32_t array, size_t index, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += 2 * CELL)
        ts_trace_run(self->trace, ts_array_address(array) + index * bytes + offset, CELL, TS_READ);
}

/* The arrays that springs read: words, and with dashpots velocities. */
static uint32_t arrays_of(const warp *self, uint32_t table, uint32_t corner) {
    return self->features & TS_HAS_VISCOSITY && ts_ends_edge(table, corner) ? 2 : 1;
}

static int flops_of(uint32_t features, uint32_t table) {
    int flops = 0,
        of_edge = (features & TS_HAS_PRELOAD ? PRELOAD_FLOPS : 0) + (features & TS_HAS_VISCOSITY ? DASHPOT_FLOPS : 0);
    for (uint32_t part = 0; part < ts_part_count(table); part++) {
        const uint32_t kind = ts_part_kind(table, part);
        if (table == TS_FOLDS && kind == TS_TRIANGLES)
            flops += WING_FLOPS;
        else if (kind != TS_HINGES || features & TS_HAS_BENDING)
            flops += ts_terms[kind]->flops + (kind == TS_EDGES ? of_edge : 0);
    }
    return flops;
}

static void read_springs(const warp *self, uint32_t table, bool is_kept, uint32_t (*corners)[TS_MOST_LANES]) {
    uint32_t features = self->features,
             first = ts_spring_word(features, table, self->patch->first_word[table], self->item[0]);
    const uint32_t *words = self->tables->springs + first;
    for (uint32_t column = 0; !is_kept && column < ts_columns(features, table); column++)
        ts_trace_run(self->trace, ts_array_address(SPRINGS) + ((uint64_t)first + column * TS_CHUNK) * WORD,
                     self->lanes * WORD, TS_READ);
    for (uint32_t corner = 0; corner < ts_corner_count(table); corner++)
        for (uint32_t lane = 0; lane < self->lanes; lane++)
            corners[corner][lane] =
                features & TS_HAS_WIDE_CORNERS
                    ? self->patch->body_vertex + words[corner * TS_CHUNK + lane]
                    : TS_PLACE_IN(words[lane], words[TS_CHUNK + lane],
                                  words[(ts_corner_columns(features, table) - 1) * TS_CHUNK + lane], corner);
    ts_trace_add(self->trace, TS_FLOPS, (double)self->lanes * flops_of(features, table));
}

/* The first `at_hand` of the arrays that springs read need no loading. */
static void advance_vertices(const warp *self, uint32_t at_hand, bool stays) {
    size_t colliders = self->tables->sim->store.bodies[self->patch->body].record->collider_count;
    for (uint32_t kept = at_hand; !stays && kept < TS_ARRAY_SLIP; kept++)
        touch_array(self, kept, READ_HALF, self->item, TS_READ);
    for (size_t collider = 0; collider < colliders; collider++)
        read_record(self, RECORDS, collider + 1, sizeof(ts_kinematic_pose));
    for (uint32_t kept = 0; !stays && kept < TS_ARRAY_SLIP; kept++)
        touch_array(self, kept, WRITTEN_HALF, self->item, TS_WRITE);
    ts_trace_add(self->trace, TS_FLOPS, self->lanes * (double)(VERTEX_FLOPS + colliders * COLLIDER_FLOPS));
}

/* Row `index` of the lanes' lists. Returns false after the last, which is the first lane's. */
static bool read_row(const warp *self, uint32_t table, uint32_t index, uint32_t *corners) {
    const uint32_t features = self->features, start = self->patch->first_word[table];
    const uint32_t *record = self->tables->springs + ts_spring_word(features, table, start, self->item[0]);
    if (index >= (record[(size_t)(ts_corner_columns(features, table) - 1) * TS_CHUNK] & ((1 << TS_LIMIT_SHIFT) - 1)))
        return false;
    const uint32_t first = start + record[0] + index * ts_row_columns(features) * TS_CHUNK;
    for (uint32_t column = 0; column < ts_row_columns(features); column++)
        ts_trace_run(self->trace, ts_array_address(SPRINGS) + ((uint64_t)first + column * TS_CHUNK) * WORD,
                     self->lanes * WORD, TS_READ);
    for (uint32_t lane = 0; lane < self->lanes; lane++) {
        const uint32_t word = self->tables->springs[first + lane];
        corners[lane] = features & TS_HAS_WIDE_CORNERS ? self->patch->body_vertex + word
                                                       : (word & ((1 << TS_ROW_SCALE_SHIFT) - 1)) >> TS_ROW_PLACE_SHIFT;
    }
    return true;
}

static void write_list_forces(const warp *self, uint32_t kind) {
    const uint32_t *first_slots = self->tables->springs + TS_CHUNK +
                                  ts_spring_word(self->features, kind, self->patch->first_word[kind], self->item[0]);
    uint32_t items[TS_MOST_LANES];
    for (uint32_t row = 0; read_row(self, kind, row, items); row++)
        touch_array(self, TS_ARRAY_WORD, READ_HALF, items, TS_READ);
    for (uint32_t row = 0; read_row(self, kind, row, items); row++) {
        for (uint32_t lane = 0; lane < self->lanes; lane++)
            items[lane] = self->patch->body_slot + first_slots[lane] + row;
        touch(self, TEMP, CELL, items, TS_WRITE);
    }
}

static void write_forces(warp *self, uint32_t kind) {
    uint32_t corners[TS_MOST_CORNERS][TS_MOST_LANES];
    EACH_TURN(self, at, self->patch->spring_count[kind], 0) {
        read_springs(self, kind, false, corners);
        if (ts_is_list(kind))
            write_list_forces(self, kind);
        for (uint32_t corner = 0; corner < ts_corner_count(kind); corner++)
            for (uint32_t array = 0; array < arrays_of(self, kind, corner); array++)
                touch_array(self, array, READ_HALF, corners[corner], TS_READ);
        for (uint32_t corner = 0; corner < ts_corner_count(kind); corner++)
            ts_trace_run(self->trace,
                         ts_array_address(TEMP) +
                             ((uint64_t)self->patch->body_slot + ts_temp_slot(self->patch, kind, at, corner)) * CELL,
                         self->lanes * CELL, TS_WRITE);
    }
}

/* Round `round` of the lanes' loops over their slots. Returns false when every loop has ended. */
static bool read_slots(const warp *self, uint32_t round, uint32_t array) {
    uint32_t items[TS_MOST_LANES], count = 0;
    for (uint32_t lane = 0; lane < self->lanes; lane++) {
        const uint32_t *row =
            self->tables->first_entry + self->patch->first_halo + (self->item[lane] - self->patch->first_vertex);
        if (row[0] + round < row[1])
            items[count++] =
                array == TEMP ? self->patch->body_slot + self->tables->slots[row[0] + round] : row[0] + round;
    }
    ts_trace_items(self->trace, ts_array_address(array), array == TEMP ? CELL : WORD, items, count, TS_READ);
    return count > 0;
}

static void gather_forces(warp *self) {
    EACH_TURN(self, at, self->patch->owned, self->patch->first_vertex) {
        for (int end = 0; end < 2; end++)
            touch(self, FIRST_ENTRY, WORD, self->item, TS_READ);
        for (uint32_t round = 0, more = true; more; round += UNROLL)
            for (uint32_t i = 0; i < 2 * UNROLL; i++)
                more = read_slots(self, round + i % UNROLL, i < UNROLL ? SLOTS : TEMP);
        advance_vertices(self, 0, false);
    }
}

/* Local memory holds words, then sums, then velocities. */
static void touch_tile(const warp *self, uint32_t array, const uint32_t *places, ts_access access) {
    ts_trace_local(self->trace, 2 * array * self->sim->store.most_vertices * CELL, CELL, places, self->lanes, access);
}

static void touch_sums(const warp *self, const uint32_t *places, ts_access access) {
    uint32_t offset = self->sim->store.most_vertices * CELL, words[TS_MOST_LANES], count = 0;
    if (self->sim->engine.path.is_serial) {
        ts_trace_local(self->trace, offset, CELL, places, self->lanes, access);
        return;
    }
    for (uint32_t lane = 0; lane < self->lanes; lane++)
        if (places[lane] < self->patch->owned)
            words[count++] = 3 * places[lane];
    for (uint32_t axis = 0; axis < 3; axis++)
        ts_trace_local(self->trace, offset + axis * WORD, WORD, words, count, access);
}

/* A patch that stays in local memory fetches only its halo, from the halo buffer. */
static void load_tile(warp *self, bool stays) {
    const ts_patch *patch = self->patch;
    uint32_t vertices[TS_MOST_LANES], skipped = stays ? patch->owned : 0;
    EACH_TURN(self, at, patch->owned + patch->halo_count - skipped, skipped) {
        uint32_t halo = 0, first_halo = patch->first_halo - patch->owned;
        for (uint32_t lane = 0; lane < self->lanes; lane++) {
            uint32_t place = self->item[lane];
            vertices[lane] = place < patch->owned ? patch->first_vertex + place
                                                  : patch->body_vertex + self->tables->halos[first_halo + place];
            halo += place >= patch->owned;
        }
        ts_trace_run(self->trace,
                     ts_array_address(HALOS) + (uint64_t)(first_halo + self->item[0] + self->lanes - halo) * WORD,
                     halo * WORD, TS_READ);
        for (uint32_t array = 0; array < arrays_of(self, TS_EDGES, 0); array++) {
            if (stays)
                touch(self, HALO_BUFFER, CELL * ts_halo_cells(self->features), vertices, TS_PAST_L1);
            else
                touch_array(self, array, READ_HALF, vertices, TS_READ);
            touch_tile(self, array, self->item, TS_WRITE);
        }
        touch_sums(self, self->item, TS_WRITE);
        ts_trace_add(self->trace, TS_TILE_LOADS, self->lanes);
    }
}

static void sum_lists(const warp *self, uint32_t kind) {
    uint32_t places[TS_MOST_LANES];
    for (uint32_t row = 0; read_row(self, kind, row, places); row++) {
        touch_tile(self, TS_ARRAY_WORD, places, TS_READ);
        ts_trace_add(self->trace, TS_CORNER_READS, self->lanes);
    }
    for (uint32_t row = 0; read_row(self, kind, row, places); row++) {
        if (self->sim->engine.path.is_serial)
            touch_sums(self, places, TS_READ);
        touch_sums(self, places, TS_WRITE);
    }
}

static void step_patch(warp *self) {
    const ts_path *path = &self->sim->engine.path;
    bool stays = path->kernels == TS_KERNELS_RESIDENT && !path->is_serial;
    uint32_t places[TS_MOST_CORNERS][TS_MOST_LANES];
    load_tile(self, stays);
    for (uint32_t kind = 0; kind < TS_TABLES; kind++) {
        EACH_TURN(self, at, self->patch->spring_count[kind], 0) {
            read_springs(self, kind, stays && at == self->first, places);
            if (ts_is_list(kind))
                sum_lists(self, kind);
            for (uint32_t corner = 0; corner < ts_corner_count(kind); corner++) {
                for (uint32_t array = 0; array < arrays_of(self, kind, corner); array++)
                    touch_tile(self, array, places[corner], TS_READ);
                if (path->is_serial)
                    touch_sums(self, places[corner], TS_READ);
                touch_sums(self, places[corner], TS_WRITE);
            }
            ts_trace_add(self->trace, TS_CORNER_READS, self->lanes * ts_corner_count(kind));
        }
    }
    EACH_TURN(self, at, self->patch->owned, 0) {
        touch_sums(self, self->item, TS_READ);
        take(self, at, self->patch->owned, self->patch->first_vertex);
        advance_vertices(self, path->is_serial ? 0 : arrays_of(self, TS_EDGES, 0),
                         stays && (self->sim->store.most_owned <= path->group || self->sim->engine.has_shelf));
        if (path->trades_halos)
            touch(self, HALO_BUFFER, CELL * ts_halo_cells(self->features), self->item, TS_WRITE | TS_PAST_L1);
    }
}

/* `gather` has a kernel for each kind that is present, and then one for the vertices, which gives TS_KINDS. */
static uint32_t kind_of_kernel(uint32_t features, size_t kernel) {
    uint32_t kind = 0;
    while (kind < TS_KINDS && !(features & (uint32_t)TS_HAS_KIND << kind && kernel-- == 0))
        kind++;
    return kind;
}

static void write_warp(ts_trace *trace, const void *context, size_t group, uint32_t item) {
    const ts_traced *traced = context;
    const ts_sim *sim = traced->tables->sim;
    const ts_path *path = &sim->engine.path;
    warp self;
    self.trace = trace, self.tables = traced->tables, self.sim = sim, self.patch = &traced->tables->patches[group];
    self.features = sim->store.sizes.features, self.first = item;
    self.width = trace->caches->machine->warp;
    self.stride = path->is_serial ? self.width : path->group;
    if (path->kernels != TS_KERNELS_RESIDENT && (item == 0 || trace->caches->machine->is_gpu)) {
        read_record(&self, PATCHES, group, sizeof(ts_patch));
        read_record(&self, RECORDS, 0, sizeof(ts_world_record) + sizeof(ts_body_record));
    }
    uint32_t kind = kind_of_kernel(self.features, traced->kernel);
    if (path->kernels != TS_KERNELS_GATHER)
        step_patch(&self);
    else if (kind < TS_KINDS)
        write_forces(&self, kind);
    else
        gather_forces(&self);
}

ts_stream ts_stream_of(const ts_traced *traced) {
    const ts_sim *sim = traced->tables->sim;
    const ts_step_kernel *kernel = &sim->engine.step_kernels[traced->kernel];
    return (ts_stream){sim->store.patch_count,
                       (uint32_t)kernel->group,
                       (uint32_t)kernel->local_bytes,
                       sim->engine.path.kernels == TS_KERNELS_RESIDENT,
                       write_warp,
                       traced};
}
