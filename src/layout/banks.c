/* Orders a patch's springs against bank conflicts in local memory, which is what limits the fused kernel.
 *
 * Local memory has 32 banks of 4 bytes. A 16-byte load is served 8 work-items at a time, in one pass if their places
 * differ modulo 8. An atomic add is served 32 at a time, in one pass if their places differ modulo 32. In random order
 * each takes about three passes. So warps are filled greedily, with a bit set of the springs that clash with none taken
 * so far. Sums are integers, so the order changes no result. */
#include "layout/tables.h"

#include <string.h>

enum { WARP = 32, QUARTER = 8, WINDOW_WORDS = 32, WINDOW = 64 * WINDOW_WORDS };

typedef struct {
    uint64_t word[WINDOW_WORDS];
} spring_set;

typedef struct {
    const uint16_t (*corners)[TS_MOST_CORNERS];
    uint32_t corner_count, owned;
    uint32_t first, stride, count; /* the springs in the window */
    spring_set left;
    spring_set loads_from[TS_MOST_CORNERS][QUARTER], adds_to[TS_MOST_CORNERS][WARP]; /* by corner and bank */
} window;

static const uint16_t *corners_of(const window *springs, uint32_t member) {
    return springs->corners[springs->first + member * springs->stride];
}

static void remove_all(spring_set *from, const spring_set *removed) {
    for (int i = 0; i < WINDOW_WORDS; i++)
        from->word[i] &= ~removed->word[i];
}

static uint32_t first_in_all(const spring_set *a, const spring_set *b, const spring_set *c) {
    for (uint32_t i = 0; i < WINDOW_WORDS; i++) {
        uint64_t common = a->word[i] & b->word[i] & c->word[i];
        if (common)
            return 64 * i + (uint32_t)__builtin_ctzll(common);
    }
    return TS_NONE;
}

static void index_window(window *springs) {
    for (uint32_t member = 0; member < springs->count; member++) {
        uint64_t bit = UINT64_C(1) << member % 64;
        springs->left.word[member / 64] |= bit;
        for (uint32_t corner = 0; corner < springs->corner_count; corner++) {
            uint32_t place = corners_of(springs, member)[corner];
            springs->loads_from[corner][place % QUARTER].word[member / 64] |= bit;
            if (place < springs->owned)
                springs->adds_to[corner][place % WARP].word[member / 64] |= bit;
        }
    }
}

/* Where no spring is free of clashes, takes one that is free at as many corners as can be. */
static uint32_t choose(const window *springs, const spring_set *loads, const spring_set *adds_once,
                       const spring_set *adds_twice) {
    spring_set allowed = springs->left;
    for (uint32_t corner = 0; corner < springs->corner_count; corner++) {
        if (first_in_all(&allowed, &loads[corner], adds_twice) == TS_NONE)
            continue;
        for (int i = 0; i < WINDOW_WORDS; i++)
            allowed.word[i] &= loads[corner].word[i];
    }
    uint32_t member = first_in_all(&allowed, adds_once, adds_once);
    if (member == TS_NONE)
        member = first_in_all(&allowed, adds_twice, adds_twice);
    return member != TS_NONE ? member : first_in_all(&allowed, &allowed, &allowed);
}

static void order_window(window *springs, uint32_t start, uint32_t *order) {
    spring_set loads[TS_MOST_CORNERS], adds_once, adds_twice;
    uint8_t adds[TS_MOST_CORNERS][WARP];
    for (uint32_t taken = 0; taken < springs->count; taken++) {
        if (taken == 0 || (start + taken) % WARP == 0) {
            adds_once = adds_twice = springs->left;
            memset(adds, 0, sizeof adds);
        }
        for (uint32_t corner = 0; corner < springs->corner_count && (taken == 0 || (start + taken) % QUARTER == 0);
             corner++)
            loads[corner] = springs->left;
        uint32_t member = choose(springs, loads, &adds_once, &adds_twice);
        order[start + taken] = springs->first + member * springs->stride;
        springs->left.word[member / 64] &= ~(UINT64_C(1) << member % 64);
        for (uint32_t corner = 0; corner < springs->corner_count; corner++) {
            uint32_t place = corners_of(springs, member)[corner];
            remove_all(&loads[corner], &springs->loads_from[corner][place % QUARTER]);
            if (place < springs->owned)
                remove_all(adds[corner][place % WARP]++ ? &adds_twice : &adds_once,
                           &springs->adds_to[corner][place % WARP]);
        }
    }
}

void ts_spread_banks(const uint16_t (*corners)[TS_MOST_CORNERS], uint32_t corner_count, uint32_t count, uint32_t owned,
                     uint32_t *order) {
    /* Each window is a sample of the whole patch, as neighbouring springs share corners and would clash. */
    uint32_t windows = (count + WINDOW - 1) / WINDOW, start = 0;
    for (uint32_t first = 0; first < windows; first++) {
        window springs = {.corners = corners,
                          .corner_count = corner_count,
                          .owned = owned,
                          .first = first,
                          .stride = windows,
                          .count = (count - first + windows - 1) / windows};
        index_window(&springs);
        order_window(&springs, start, order);
        start += springs.count;
    }
}
