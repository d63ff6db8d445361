/* What the solver's tests share: the list of step paths, the comparison with the reference, and one busy scene. */
#ifndef TS_TESTS_TRIALS_H
#define TS_TESTS_TRIALS_H

#include "support/reference.h"

/* Every path, order and shape, and several patch sizes. Those of `resident` come last, since they need bodies that fit
 * one patch: the first ANY_SIZE_PATHS take any mesh. */
enum { ANY_SIZE_PATHS = 11, ALL_PATHS = 13 };
extern const step_path step_paths[ALL_PATHS];

/* Bodies in one scene, each starting from the state that it is in. */
typedef struct trial {
    reference_body *bodies[8]; /* up to the first NULL */
    double step;
    size_t steps;
    ts_device *device; /* NULL (the shared one) */
} trial;

/* Each path agrees with the reference after one step and after all of them, and all give the same bits. */
void check_paths(trial setup, const step_path *paths, size_t path_count);

/* Solids and cloth of at most 125 vertices each, with every kind of spring, damping, pin, load and collider. The first
 * body meets the floor at `speed`. */
ts_scene *busy_scene(scene_setup setup, uint32_t cells, double speed);

/* `gather` rounds each spring's forces by themselves, and the other paths each bundle's. */
bool round_alike(step_path a, step_path b);

#endif
