/* The order of a pipeline's stages, and where it stops, for rings of every shape. */
#include "output/pipeline.h"
#include "support/check.h"

#include <sched.h>
#include <stdatomic.h>

enum { FIRST = 5, END = 200, MOST_SLOTS = 16, MILESTONE_EVERY = 7, NEVER = 1000 };

/* cmocka can fail only on the test's own thread, so the stages count what they find wrong. */
typedef struct record {
    size_t slots;
    uint64_t bad_draft, bad_commit, bad_milestone;
    uint64_t filled[MOST_SLOTS], drafted[MOST_SLOTS]; /* the item in each slot */
    uint64_t committed, milestone_set, milestone_reached, milestones_passed;
    atomic_int faults;
} record;

static ts_status draft(void *context, uint64_t item, ts_error *error) {
    record *seen = context;
    if (item % 3 == 0)
        sched_yield();
    seen->faults += seen->filled[item % seen->slots] != item;
    seen->drafted[item % seen->slots] = item;
    return item >= seen->bad_draft ? TS_FAIL(error, TS_DIVERGED, "draft %d", (int)item) : TS_OK;
}

static ts_status commit(void *context, uint64_t first, size_t count, ts_error *error) {
    record *seen = context;
    seen->faults += first != seen->committed;
    for (uint64_t item = first; item < first + count; item++)
        seen->faults += seen->drafted[item % seen->slots] != item;
    if (first + count > seen->bad_commit)
        return TS_FAIL(error, TS_WRITE_FAILED, "commit");
    seen->committed += count;
    return TS_OK;
}

static void reach_milestone(void *context) {
    record *seen = context;
    seen->milestone_reached = seen->committed;
}

static ts_status pass_milestone(void *context, ts_error *error) {
    record *seen = context;
    seen->faults += seen->milestone_reached != seen->milestone_set;
    seen->milestones_passed++;
    return seen->milestone_set == seen->bad_milestone ? TS_FAIL(error, TS_WRITE_FAILED, "milestone") : TS_OK;
}

static ts_status add_items(ts_pipeline *pipeline, record *seen) {
    for (uint64_t item = FIRST; item < END; item++) {
        if (item % MILESTONE_EVERY == 0) {
            TS_TRY(ts_pipeline_wait_for_milestone(pipeline, NULL));
            assert_false(ts_pipeline_has_milestone(pipeline));
            seen->milestone_set = item;
            ts_pipeline_set_milestone(pipeline);
        }
        TS_TRY(ts_pipeline_reserve(pipeline, NULL));
        seen->filled[item % seen->slots] = item;
        ts_pipeline_add(pipeline);
    }
    return TS_OK;
}

static ts_status run(record *seen, size_t batch) {
    const ts_pipeline_def def = {seen->slots, batch, FIRST, seen, draft, commit, reach_milestone, pass_milestone};
    ts_pipeline *pipeline;
    seen->committed = FIRST;
    assert_ok(ts_pipeline_create(&def, &pipeline, &test_error));
    const ts_status while_adding = add_items(pipeline, seen);
    if (seen->slots % 2) /* the others end with items still on their way */
        assert_int_equal(ts_pipeline_drain(pipeline) && seen->committed == END, while_adding == TS_OK);
    const ts_status status = ts_pipeline_end(pipeline, &test_error);
    assert_int_equal(while_adding, status); /* every failure here comes more than a ring before the end */
    assert_int_equal(seen->faults, 0);
    return status;
}

static void items_commit_in_order_up_to_the_first_failure(void **state) {
    (void)state;
    for (size_t slots = 1; slots <= MOST_SLOTS; slots++) {
        for (size_t batch = 1; batch <= slots; batch *= 2) {
            record sound = {slots, NEVER, NEVER, .bad_milestone = NEVER};
            assert_ok(run(&sound, batch));
            assert_int_equal(sound.committed, END);
            assert_int_equal(sound.milestones_passed, END / MILESTONE_EVERY);

            record undrafted = {slots, 100, NEVER, .bad_milestone = NEVER};
            assert_fails(run(&undrafted, batch), TS_DIVERGED, "draft 100");
            assert_int_equal(undrafted.committed, 100);

            record uncommitted = {slots, NEVER, 100, .bad_milestone = NEVER};
            assert_fails(run(&uncommitted, batch), TS_WRITE_FAILED, "commit");
            assert_in_range(uncommitted.committed, 98, 100); /* the milestone at 98 ends a commit */

            record unpassed = {slots, NEVER, NEVER, .bad_milestone = 98};
            assert_fails(run(&unpassed, batch), TS_WRITE_FAILED, "milestone");
            assert_in_range(unpassed.committed, 98, 98 + MILESTONE_EVERY);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(items_commit_in_order_up_to_the_first_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
