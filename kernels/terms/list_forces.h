/* From a list's corners to integer forces on them, by the rules of forces.h. A list is walked twice: to learn its
 * state, and to hand out its forces. Its hub takes minus the sum of the others'. */
#include "kernels/terms/teams.h"

/* Each path says where its corners and their sums are. */
typedef struct Corners Corners;
INLINE void read_corner(const Corners *corners, const Row *row, uint corner, Spring *spring);
INLINE void add_to_corner(const Corners *corners, uint table, const List *list, const Row *row, bits_vec force,
                          bits_vec fine);

/* A path may take so many rows at a time, so that their loads overlap. The second walk goes backwards, and so begins
 * with the bunch that it has. */
#ifndef BUNCH
#define BUNCH 1
#endif

typedef struct {
    uint first;
    Row rows[BUNCH];
} Bunch;

#define ROWS_FORWARDS(list, hub, bunch, row)                                                                           \
    ROLLED for ((bunch).first = 1; (bunch).first < (list)->length && load_bunch(list, hub, &(bunch));                  \
                (bunch).first += BUNCH)                                                                                \
        UNROLLED for (const Row *row = (bunch).rows; row != (bunch).rows + BUNCH; row++)
#define ROWS_BACKWARDS(list, hub, bunch, row)                                                                          \
    ROLLED while (go_back(list, hub, &(bunch)))                                                                        \
        UNROLLED for (const Row *row = (bunch).rows + BUNCH; row-- != (bunch).rows;)

INLINE bool load_bunch(const List *list, const Row *hub, Bunch *bunch) {
    UNROLLED for (uint i = 0; i < BUNCH; i++) bunch->rows[i] =
        row_ahead(list, bunch->first, i, hub->place << TS_ROW_PLACE_SHIFT);
    return true;
}

INLINE bool go_back(const List *list, const Row *hub, Bunch *bunch) {
    if (bunch->first == 1)
        return false;
    const bool is_loaded = BUNCH > 1 && bunch->first >= list->length;
    bunch->first -= BUNCH;
    return is_loaded || load_bunch(list, hub, bunch);
}

/* What a list has handed out so far. */
typedef struct {
    law_vec size;
#ifdef PRECISE
    law_vec balance;
#else
    bits_vec balance;
#endif
} Handout;

#ifdef PRECISE
INLINE void give_rounded(const Corners *corners, uint table, const List *list, const Row *row, law_vec force) {
    const wide_vec own = wide_times(force, to_wide(as_real((127 + row->shift) << 23)));
    bits_vec coarse, fine;
    split(own.x, &coarse.x, &fine.x);
    split(own.y, &coarse.y, &fine.y);
    split(own.z, &coarse.z, &fine.z);
    add_to_corner(corners, table, list, row, coarse, fine);
}
#else
INLINE void give_rounded(const Corners *corners, uint table, const List *list, const Row *row, bits_vec force) {
    add_to_corner(corners, table, list, row,
                  (bits_vec){force.x << row->shift, force.y << row->shift, force.z << row->shift}, force);
}
#endif

INLINE void give(const Corners *corners, uint table, const List *list, const Row *row, law_vec force, Handout *out) {
#ifdef PRECISE
    const law_vec own = force;
#else
    const bits_vec own = {as_bits(to_nearest(force.x)), as_bits(to_nearest(force.y)), as_bits(to_nearest(force.z))};
#endif
    out->size = (law_vec){out->size.x + fabs(force.x), out->size.y + fabs(force.y), out->size.z + fabs(force.z)};
    out->balance.x -= own.x;
    out->balance.y -= own.y;
    out->balance.z -= own.z;
    give_rounded(corners, table, list, row, own);
}

/* Arms are summed in words. A word's length is a power of two, so that rounds no differently. */
INLINE law_vec in_metres(const Material *material, law_vec words) {
    return (law_vec){words.x * material->word_length, words.y * material->word_length, words.z * material->word_length};
}

/* The result is negative in lanes that are over their limit. */
INLINE whole nodal_strain_force(const Material *material, const List *list, const Corners *corners) {
    const Row hub = row_of(list, 0);
    Bunch bunch;
    Spring ends;
    law_vec gradient[3] = {{0}}, stress[3];
    law_real constants[STAR_CONSTANTS];
    read_corner(corners, &hub, 1, &ends);
    ROWS_FORWARDS(list, &hub, bunch, row) {
        read_corner(corners, row, 0, &ends);
        add_arm(gradient, arm_of(&ends, 1, 0, 1), row->weights);
    }
    UNROLLED for (uint i = 0; i < 3; i++) gradient[i] = from_team(in_metres(material, gradient[i]));
    const whole coarsest = scale_of(TS_STARS, &ends, 1) - as_whole(hub.shift);
    star_constants(list, &hub, constants);
    nodal_strain_stress(gradient, constants, -to_law_real(as_real((coarsest - material->headroom) << 23)), stress);
    UNROLLED for (uint i = 0; i < 3; i++) stress[i] = own_part(stress[i]);
    Handout out = {{0}};
    ROWS_BACKWARDS(list, &hub, bunch, row) {
        give(corners, TS_STARS, list, row, times_weights(stress, row->weights), &out);
    }
    give_rounded(corners, TS_STARS, list, &hub, out.balance);
    return room_under(list->limit, own_axes(out.size));
}

INLINE law_real driven_gain(const Material *material) {
    return to_law_real(as_real((whole)((127 - material->headroom) << 23)));
}

INLINE law_vec along_arm(law_vec arm, law_real weight, law_vec sum) {
    return (law_vec){fma(arm.x, weight, sum.x), fma(arm.y, weight, sum.y), fma(arm.z, weight, sum.z)};
}

INLINE whole nodal_fibre_force(const Material *material, const List *list, const Corners *corners) {
    const Row hub = row_of(list, 0);
    Bunch bunch;
    const law_vec nothing = {0};
    Spring ends;
    law_vec fibre = nothing;
    read_corner(corners, &hub, 1, &ends);
    ROWS_FORWARDS(list, &hub, bunch, row) {
        read_corner(corners, row, 0, &ends);
        fibre = along_arm(arm_of(&ends, 1, 0, 1), row->weights.x, fibre);
    }
    fibre = from_team(in_metres(material, fibre));
    const law_vec pull = own_part(fibre_pull(material, fibre, list->constants, driven_gain(material)));
    Handout out = {{0}};
    ROWS_BACKWARDS(list, &hub, bunch, row) {
        give(corners, TS_NODAL_FIBRES, list, row, along_arm(pull, row->weights.x, nothing), &out);
    }
    give_rounded(corners, TS_NODAL_FIBRES, list, &hub, out.balance);
    return room_under(list->limit, own_axes(out.size));
}

INLINE whole list_forces(const Material *material, uint table, const Record *record, global const uint *first_word,
                         const Corners *corners) {
    const List list = decode_list(material->features, table, record, first_word);
#define APPLY_LIST_LAW(row, name, corner_count, sum, is_balanced, columns)                                             \
    if (table == row)                                                                                                  \
        return name##_force(material, &list, corners);
    TS_LIST_TERMS(APPLY_LIST_LAW)
    return 0;
}
