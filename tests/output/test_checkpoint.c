/* A resumed run is the unbroken run, and a checkpoint that does not belong is refused. */
#include "output/folders.h"

#include <zlib.h>

static const step_path usual = {0};

static files unbroken(const ts_scene *scene, step_path way, const char *formats) {
    path folder = fresh("unbroken");
    assert_ok(run_scene(scene, way, run_def(folder.text, formats, false), -1));
    return read_files(folder.text);
}

static void every_interruption_resumes_to_the_same_files(void **state) {
    const step_path *way = *state;
    const ts_scene *scene = busy_scene("duration=0.2", way->name);
    const files expected = unbroken(scene, *way, "vtu,npy");
    assert_null(strstr(find_file(expected, "summary.json")->bytes, "\"retries\": 0"));
    path folder = fresh("broken");
    int runs = 1;
    while (run_scene(scene, *way, run_def(folder.text, "vtu,npy", true), 1) == TS_INTERRUPTED)
        assert_in_range(++runs, 0, 200);
    assert_in_range(runs, 10, 200); /* more than the frames, so most of them end between two */
    assert_same_files(read_files(folder.text), expected);
    assert_ok(run_scene(scene, *way, run_def(folder.text, "vtu,npy", true), -1));
    assert_same_files(read_files(folder.text), expected);
}

static void a_checkpoint_knows_no_layout(void **state) {
    (void)state;
    const ts_scene *scene = busy_scene("duration=0.2", "solver.kernels=fused");
    const files expected = unbroken(scene, usual, "vtu");
    path folder = fresh("moved");
    assert_ok(run_scene(busy_scene("duration=0.05", NULL), usual, run_def(folder.text, "vtu", false), -1));
    assert_fails(run_scene(scene, (step_path){.patch_vertices = 5}, run_def(folder.text, "vtu", true), 2),
                 TS_INTERRUPTED, "interrupted");
    assert_ok(run_scene(scene, (step_path){.patch_vertices = 11}, run_def(folder.text, "vtu", true), -1));
    assert_same_files(read_files(folder.text), expected);
}

static void what_a_caller_set_is_saved(void **state) {
    (void)state;
    uint64_t hashes[2];
    for (int is_broken = 0; is_broken < 2; is_broken++) {
        ts_sim *sim = start(busy_scene(is_broken ? "duration=0.05" : "duration=0.1", NULL));
        const ts_vec forces[27] = {[26] = {1, 2, 3}};
        assert_ok(ts_sim_set_forces(sim, 0, 0, &forces->x, &test_error));
        assert_ok(ts_sim_move_pin(sim, 0, 0, &(ts_motion_key){.time = 1, .translate = {0.3}}, &test_error));
        path folder = fresh("set");
        ts_run_def def = run_def(folder.text, "none", true);
        assert_ok(ts_run(sim, &def, &test_error));
        if (is_broken)
            assert_ok(ts_run(sim = start(busy_scene("duration=0.1", NULL)), &def, &test_error));
        hashes[is_broken] = read_hash(sim, 0);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

static void assert_refused(const ts_scene *scene, const char *formats, files earlier, const char *words) {
    path folder = fresh("refused");
    write_files(folder.text, earlier);
    assert_fails(run_scene(scene, usual, run_def(folder.text, formats, true), -1), TS_BAD_INPUT, words);
    assert_same_files(read_files(folder.text), earlier);
}

static void another_scene_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"fps=41", "fps"},
        {"gravity=[0,-9.8,0]", "gravity"},
        {"solver.step=1e-4", "solver"},
        {"solver.mass_shift=0", "solver"},
        {"bodies.0.name=brick", "bodies"},
        {"bodies.0.scale=1.000001", "bodies"},
        {"bodies.0.spin=[0,1,0]", "bodies"},
        {"bodies.0.velocity=null", "bodies"},
        {"bodies.1.material.drag=1", "materials"},
        {"bodies.0.regions=[{select: all, material: foam}]", "materials"},
        {"bodies.1.pins.0.axes=xy", "pins"},
        {"bodies.1.pins.0.motion.1.time=0.07", "pins"},
        {"bodies.1.loads.0.select.vertices=[7]", "loads"},
        {"colliders.0.friction=0.4", "colliders"},
        {"colliders.2.motion=null", "colliders"},
        {"duration=0.025", "this duration has only 2"},
    };
    files earlier = unbroken(busy_scene("duration=0.05", NULL), usual, "npy");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(busy_scene("duration=0.1", cases[i][0]), "npy", earlier, cases[i][1]);
    assert_refused(busy_scene("duration=0.1", NULL), "vtu", earlier, "--format npy");
    *find_file(earlier, "checkpoint.bin") = (struct file){"checkpoint.old", "", 0};
    assert_refused(busy_scene("duration=0.1", "fps=41"), "npy", earlier, "no checkpoint");
    assert_refused(busy_scene("duration=0.025", NULL), "npy", earlier, "no checkpoint");
}

static void mend_checksum(struct file *file) {
    uint32_t checksum = (uint32_t)crc32_z(0, (const Bytef *)file->bytes, file->size - 4);
    memcpy(file->bytes + file->size - 4, &checksum, 4);
}

static void damage_is_refused(void **state) {
    (void)state;
    const ts_scene *scene = busy_scene("duration=0.05", NULL);
    files earlier = unbroken(scene, usual, "mdd");
    struct file *checkpoint = find_file(earlier, "checkpoint.bin");
    const size_t size = checkpoint->size;
    for (size_t at = 0; at < size; at += 97) {
        checkpoint->bytes[at] ^= 4;
        assert_refused(scene, "mdd", earlier, "damaged");
        checkpoint->bytes[at] ^= 4;
        checkpoint->size = at;
        assert_refused(scene, "mdd", earlier, "damaged");
        checkpoint->size = size;
    }
    for (const char *const *name = (const char *const[]){"log.csv", "sheet.mdd", NULL}; *name; name++) {
        struct file *series = find_file(earlier, *name);
        series->bytes[series->size - 3] ^= 1;
        assert_refused(scene, "mdd", earlier, *name);
        series->bytes[series->size - 3] ^= 1;
    }
    *(char *)memmem(checkpoint->bytes, size, "BODY", 4) = 'N';
    mend_checksum(checkpoint);
    assert_refused(scene, "mdd", earlier, "newer tetspring");
    checkpoint->bytes[16] = 2;
    mend_checksum(checkpoint);
    assert_refused(scene, "mdd", earlier, "format version 2");
}

/* The folder was written by version 0.1.0 and is never made again. Its block is in mid-slide, with 24 steps of grip
 * that it has yet to spend. So it ends up as fast as one that friction held from the start, but a little further on. */
static void format_1_still_opens(void **state) {
    (void)state;
    path folder = fresh("old");
    const files old = read_files("tests/output/format1");
    write_files(folder.text, old);
    ts_scene *scene, *as_released;
    assert_ok(ts_scene_read(joined(folder.text, "scene.yaml").text, NULL, 0, &scene, &test_error));
    assert_ok(ts_scene_read(joined(folder.text, "scene.yaml").text, (const char *[]){"bodies.0.element=linear"}, 1,
                            &as_released, &test_error));
    ts_sim *resumed = start(keep_scene(scene)), *straight = start(keep_scene(as_released));
    ts_run_def def = run_def(folder.text, "none", true);
    assert_ok(ts_run(resumed, &def, &test_error));
    const struct file *log = find_file(old, "log.csv");
    assert_memory_equal(find_file(read_files(folder.text), "log.csv")->bytes, log->bytes, log->size);
    run_frames(straight, read_world(resumed).frame);
    body_state got = read_state(resumed), expected = read_state(straight);
    assert_above(largest_difference(got.position, got.rest, got.count), 0.02);
    const double lead = read_centre(resumed).x - read_centre(straight).x, lost_speed = 1 - read_momentum(straight).x;
    assert_within(read_momentum(resumed).x, read_momentum(straight).x, 0.002);
    assert_above(lead, 0);
    assert_below(lead, 0.5 * 24 * 2e-4 * lost_speed);
    for (size_t i = 0; i < got.count; i++)
        got.position[i].x -= lead;
    assert_below(largest_difference(got.position, expected.position, got.count), 2e-4);
}

/* Its section of contact has fewer points than contact has now. The cloth lies on the block, and must stay there. */
static void format_1_opens_with_fewer_surfaces(void **state) {
    (void)state;
    path folder = fresh("old");
    write_files(folder.text, read_files("tests/output/format1_contact"));
    ts_scene *scene;
    assert_ok(ts_scene_read(joined(folder.text, "scene.yaml").text, (const char *[]){"duration=0.5"}, 1, &scene,
                            &test_error));
    ts_sim *sim = start(keep_scene(scene));
    ts_run_def def = run_def(folder.text, "none", true);
    assert_ok(ts_run(sim, &def, &test_error));
    assert_int_equal(read_world(sim).frame, 30);
    assert_int_equal(read_world(sim).tangled, 0);
    assert_near(read_body_of(sim, 0, 0).centre[1], 0.025, 1e-4);
    assert_near(read_body_of(sim, 0, 2).centre[1], 0.0505, 2e-4);
}

int main(void) {
    static const step_path ways[] = {{.name = "solver.kernels=auto"}, {.name = "solver.kernels=gather"}};
    const struct CMUnitTest tests[] = {
        staged_case("interruptions", every_interruption_resumes_to_the_same_files, &ways[0]),
        staged_case("interruptions of gather", every_interruption_resumes_to_the_same_files, &ways[1]),
        staged_test(a_checkpoint_knows_no_layout),
        staged_test(what_a_caller_set_is_saved),
        staged_test(another_scene_is_refused),
        staged_test(damage_is_refused),
        staged_test(format_1_still_opens),
        staged_test(format_1_opens_with_fewer_surfaces),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
