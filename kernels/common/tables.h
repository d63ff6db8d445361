/* The tables of springs, as both the host and the kernels read them.
 *
 * `gather` has a table for each kind of spring. A patch also has bundles: springs on the same few vertices, in one
 * record. They share the loading of their corners, the rounding of their forces and the adding to the sums, which
 * together cost more than the force laws do.
 *
 *        0        A tet pair is two tets on a common face, and that face's edges.   0      A fold is an edge,
 *      / | \      A part that another bundle has is left out by constants of 0.    / \     its hinge, and the pull
 *     2--3--4                                                                     3---2    of both its triangles
 *      \ | /                                                                       \ /     along it. So three folds
 *        1                                                                          1      share a triangle. */
#ifndef TS_KERNELS_COMMON_TABLES_H
#define TS_KERNELS_COMMON_TABLES_H

#include "kernels/common/terms.h"

#ifdef __OPENCL_VERSION__
typedef ushort uint16_t;
typedef uint uint32_t;
typedef int int32_t;
#define TS_SHARED static inline __attribute__((always_inline))
#define TS_ALIGNED __attribute__((aligned(16))) /* so that four fields come in one load */
#else
#include <stdint.h>
#define TS_SHARED static inline
#define TS_ALIGNED
#endif

enum { TS_MOST_CORNERS = 6, TS_MOST_PARTS = 5, TS_CONSTANTS = 3, TS_MOST_COLUMNS = 17 };

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone): each row adds a case to one expression */
#define TS_CORNERS_OF(row, name, corners, sum, is_balanced, constants) table == row ? corners:
#define TS_CHANNEL_OF(row, name, corners, channel, is_balanced, constants) table == row ? channel:
#define TS_BALANCE_OF(row, name, corners, channel, is_balanced, constants) table == row ? is_balanced:
#define TS_CONSTANTS_OF(row, name, corners, channel, is_balanced, constants) kind == row ? (constants):
#define TS_BIT_IN_CHANNEL(row, name, corners, own, is_balanced, constants)                                             \
    (own == channel ? (uint32_t)TS_HAS_KIND << row : 0U) |

TS_SHARED uint32_t ts_corner_count(uint32_t table) {
    return TS_TERMS(TS_CORNERS_OF) 0;
}

TS_SHARED int ts_is_list(uint32_t table) {
    return ts_corner_count(table) == 0;
}

TS_SHARED uint32_t ts_channel_of(uint32_t table) {
    return TS_TERMS(TS_CHANNEL_OF) 0;
}

TS_SHARED int ts_is_balanced(uint32_t table) {
    return TS_TERMS(TS_BALANCE_OF) 0;
}

TS_SHARED uint32_t ts_constant_columns(uint32_t features, uint32_t kind) {
    return TS_TERMS(TS_CONSTANTS_OF) 0;
}

/* The room that a spring has on the host. In a kernel, the constants of one that has more than TS_CONSTANTS run on
 * into the room of the parts that it lacks. */
TS_SHARED uint32_t ts_constant_stride(uint32_t kind) {
    return ts_constant_columns(~0U, kind) > TS_CONSTANTS ? ts_constant_columns(~0U, kind) : TS_CONSTANTS;
}

/* The features of the terms that are summed in a channel. */
TS_SHARED uint32_t ts_channel_features(uint32_t channel) {
    return TS_TERMS(TS_BIT_IN_CHANNEL)(channel == TS_FINE ? TS_HAS_FINE_SUMS : 0U);
}
/* NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone) */

TS_SHARED int ts_has_channel(uint32_t features, uint32_t channel) {
    return channel == TS_ELASTIC || features & ts_channel_features(channel);
}

/* Of the channels that there are, how many come before this one. TS_CHANNELS gives their number. */
TS_SHARED uint32_t ts_channels_before(uint32_t features, uint32_t channel) {
    return (uint32_t)(channel > TS_ELASTIC) + (uint32_t)(channel > TS_DRIVEN && ts_has_channel(features, TS_DRIVEN)) +
           (uint32_t)(channel > TS_EXPOSED && ts_has_channel(features, TS_EXPOSED)) +
           (uint32_t)(channel > TS_FINE && ts_has_channel(features, TS_FINE));
}

/* The first that a work-group takes. */
TS_SHARED uint32_t ts_heaviest_table(uint32_t features) {
#define TS_TABLE_IF_PRESENT(table, name, corners, sum, is_balanced, constants)                                         \
    features &(uint32_t)TS_HAS_KIND << (table) ? (uint32_t)(table):
    return TS_HEAVIEST_FIRST(TS_TABLE_IF_PRESENT)(uint32_t) TS_TABLES;
}

/* Of a vertex's box for halo messages. The closer the boxes lie, the more of them a trip to the L2 cache carries. */
TS_SHARED uint32_t ts_halo_cells(uint32_t features) {
    return features & (TS_HAS_PRECISE | TS_HAS_VISCOSITY) ? 2 : 1;
}

TS_SHARED int ts_is_driven(uint32_t features) {
    return ts_has_channel(features, TS_DRIVEN) || ts_has_channel(features, TS_EXPOSED);
}

TS_SHARED uint32_t ts_part_count(uint32_t table) {
    return table == TS_TET_PAIRS ? 5 : table == TS_FOLDS ? 4 : 1;
}

TS_SHARED uint32_t ts_part_kind(uint32_t table, uint32_t part) {
    if (table < TS_KINDS)
        return table;
    return part < 2                         ? (table == TS_TET_PAIRS ? TS_TETS : TS_TRIANGLES)
           : part == 3 && table == TS_FOLDS ? TS_HINGES
                                            : TS_EDGES;
}

/* Which of the record's corners is a part's. Each hexadecimal digit is one, the first on the right. */
TS_SHARED uint32_t ts_part_corner(uint32_t table, uint32_t part, uint32_t corner) {
    uint32_t of_pair = part == 0 ? 0x4320 : part == 1 ? 0x4231 : part == 2 ? 0x32 : part == 3 ? 0x42 : 0x43;
    uint32_t of_fold = part == 0 ? 0x302 : part == 1 ? 0x321 : part == 2 ? 0x32 : 0x3210;
    return (table == TS_TET_PAIRS ? of_pair : table == TS_FOLDS ? of_fold : 0x543210) >> 4 * corner & 15;
}

/* Whether the corner is an end of one of the record's edges, so that a dashpot reads its velocity. */
TS_SHARED int ts_ends_edge(uint32_t table, uint32_t corner) {
    return corner < ts_corner_count(table) &&
           (table == TS_EDGES || table == TS_WEAVES || (table >= TS_KINDS && corner >= 2));
}

/* Records are stored in chunks of 32, column after column, so that a warp or a vector reads whole lines:
 *
 *   patch tables   one to three words of corners,  constants...    corners are places in the patch, of 11 bits each
 *   gather tables  a word for each corner, and one,  constants...     corners are places in the body
 *
 * The last word before the constants has the record's limit where a float has its exponent. */
enum { TS_CHUNK = 32, TS_CORNER_BITS = 11, TS_MOST_PATCH_VERTICES = 1 << TS_CORNER_BITS, TS_LIMIT_SHIFT = 23 };

TS_SHARED uint32_t ts_corner_columns(uint32_t features, uint32_t table) {
    if (ts_is_list(table))
        return features & TS_HAS_WIDE_CORNERS ? 3 : 2;
    return features & TS_HAS_WIDE_CORNERS ? 1 + ts_corner_count(table)
           : table == TS_EDGES            ? 1
           : ts_corner_count(table) > 5   ? 3
                                          : 2;
}

/* The column of a part's first constant. */
TS_SHARED uint32_t ts_part_column(uint32_t features, uint32_t table, uint32_t part) {
    uint32_t column = ts_corner_columns(features, table);
    column += part > 0 ? ts_constant_columns(features, ts_part_kind(table, 0)) : 0;
    column += part > 1 ? ts_constant_columns(features, ts_part_kind(table, 1)) : 0;
    column += part > 2 ? ts_constant_columns(features, ts_part_kind(table, 2)) : 0;
    column += part > 3 ? ts_constant_columns(features, ts_part_kind(table, 3)) : 0;
    return column + (part > 4 ? ts_constant_columns(features, ts_part_kind(table, 4)) : 0);
}

TS_SHARED uint32_t ts_columns(uint32_t features, uint32_t table) {
    return ts_part_column(features, table, ts_part_count(table));
}

/* The first word of a record; its other columns follow at steps of TS_CHUNK. */
TS_SHARED uint32_t ts_spring_word(uint32_t features, uint32_t table, uint32_t first_word, uint32_t record) {
    return first_word + record / TS_CHUNK * (TS_CHUNK * ts_columns(features, table)) + record % TS_CHUNK;
}

/* A list has a row for each of its corners, the first of which is its hub. The rows of a chunk lie behind the table's
 * records, column after column too. Its lists come longest first, and the shorter ones are padded with their hub.
 *
 *   record   its first row, from the table's start;  in `gather` its first slot;  limit and length;  constants...
 *   row      corner;  three weights;  in `gather` the shift
 *
 * A corner's shift is its scale less the coarsest of the list. In a patch it shares a word with 16 times the place. */
enum { TS_ROW_WEIGHTS = 3, TS_ROW_PLACE_SHIFT = 4, TS_ROW_SCALE_SHIFT = 16 };

enum { TS_TEAM = 3, TS_TEAMS_PER_CHUNK = TS_CHUNK / TS_TEAM }; /* see kernels/terms/teams.h */

TS_SHARED uint32_t ts_row_columns(uint32_t features) {
    return 1 + TS_ROW_WEIGHTS + (features & TS_HAS_WIDE_CORNERS ? 1 : 0);
}

/* A corner's place, from the first, second and last of a patch's columns of corners. The third corner lies across the
 * first two. */
#define TS_PLACE_IN(low, high, last, corner)                                                                           \
    (((corner) < 2    ? (low) >> (corner) % 2 * TS_CORNER_BITS                                                         \
      : (corner) == 2 ? (low) >> 2 * TS_CORNER_BITS | (high) << (32 - 2 * TS_CORNER_BITS)                              \
      : (corner) == 5 ? (last)                                                                                         \
                      : (high) >> ((corner)*TS_CORNER_BITS & 31)) &                                                    \
     (TS_MOST_PATCH_VERTICES - 1))

#endif
