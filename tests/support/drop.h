/* The drop that every public tet mesh must survive: scaled to 0.3 m, 100 kPa, nu 0.4, 1 m above a floor. */
#ifndef TS_TESTS_DROP_H
#define TS_TESTS_DROP_H

#include "support/stage.h"

#define drop_test(name) staged_case(name, survives_a_drop, name)

const ts_scene *public_drop_scene(const char *name);
void survives_a_drop(void **state);

#endif
