/* Every scene in examples/ stays finite for 10 s and is then at rest: none of them is still driven by that time. */
#include "support/readings.h"

#include <glob.h>
#include <stdlib.h>

static void comes_to_rest(void **state) {
    ts_scene *scene;
    assert_ok(ts_scene_read(*state, NULL, 0, &scene, &test_error));
    ts_sim *sim = start(keep_scene(scene));
    while (read_world(sim).time < 10)
        run_frames(sim, 30);
    for (size_t body = 0; body < ts_scene_body_count(scene); body++) {
        assert_below(top_speed(read_state_of(sim, 0, body)), 1e-3);
        assert_int_equal(read_body_of(sim, 0, body).inverted, 0);
    }
}

int main(void) {
    glob_t found;
    if (glob("examples/*.yaml", 0, NULL, &found) != 0)
        return EXIT_FAILURE;
    struct CMUnitTest tests[found.gl_pathc];
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest)staged_case(found.gl_pathv[i], comes_to_rest, found.gl_pathv[i]);
    int failures = run_staged_tests(tests);
    globfree(&found);
    return failures;
}
