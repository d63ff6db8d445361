/* Carries the anchors of friction from one list of pairs to the next, and from one interval to the next. */
#include "kernels/collision/known.h"

/* The compact array spares most pairs a look. */
INLINE bool is_anchored(const Surfaces *all, uint pair) {
    return wakes_of(all)[pair] == 0 && all->pairs[pair].thickness < 0;
}

INLINE ts_anchor anchor_of(const Surfaces *all, uint pair) {
    ts_anchor anchor = {.padding = 0};
    vstore4(listed_points(all)[pair], 0, anchor.points);
    vstore3(vload3(0, all->pairs[pair].slip), 0, anchor.slip);
    return anchor;
}

/* Returns its place, which is beyond the room if it found none. */
INLINE uint list_anchor(const Surfaces *all, ts_anchor anchor, global ts_anchor *list, global uint *count) {
    const uint place = atomic_inc(count);
    if (place < all->counts.touches)
        list[place] = anchor;
    return place;
}

/* Hashes the saved anchors for an interval's first list. For a later one it hashes those of the list before, and copies
 * them from there, since the search overwrites it. */
INLINE void index_anchors(const Surfaces *all, global ts_anchor *anchors, uint saved_count, bool are_saved,
                          global uint *slots) {
    const uint count = are_saved ? saved_count : all->counters->outgoing;
    for (uint index = get_global_id(0); index < count; index += get_global_size(0)) {
        if (!are_saved && !is_anchored(all, index))
            continue;
        const uint place =
            are_saved ? index : list_anchor(all, anchor_of(all, index), anchors, &all->counters->carried);
        if (place < all->counts.touches)
            hash_pair(points_of_anchor(anchors + place), place, slots, anchor_slot_count(all));
        else
            atomic_or(&all->counters->crowded, TS_CROWDED_TOUCHES);
    }
}

INLINE bool moves_on(const Surfaces *all, uint point) {
    global const ts_world_record *world = all->view.world + owner_of(all, point)->world;
    return world->steps > 0 && world->snapshot != TS_RESTORE;
}

/* The anchors that the next interval starts with: the list's for the worlds that move on, and the saved ones for the
 * others. */
INLINE void save_anchors(const Surfaces *all, global const ts_anchor *saved, uint saved_count,
                         global ts_anchor *carried) {
    const uint pair_count = min(all->counters->pairs, all->counts.capacity);
    for (uint index = get_global_id(0); index < pair_count; index += get_global_size(0))
        if (is_anchored(all, index) && moves_on(all, listed_points(all)[index].w))
            list_anchor(all, anchor_of(all, index), carried, &all->counters->listed);
    for (uint index = get_global_id(0); index < saved_count; index += get_global_size(0))
        if (!moves_on(all, saved[index].points[3]))
            list_anchor(all, saved[index], carried, &all->counters->listed);
}
