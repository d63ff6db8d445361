#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { JSON = 0x200, HTML, COMPARE, NO_COUNTERS };

typedef struct job {
    input input;
    ts_device_def device_def;
    ts_profile_def profile_def;
    ts_report printed;
    const char *page_path;
    ts_scene *scene;
    ts_device *device;
    ts_sim *sim;
    ts_profile *profile;
} job;

static ts_status take_profile(job *work, ts_error *error) {
    ts_status status = input_read_scene(&work->input, &work->scene, error);
    for (size_t i = 0; status == TS_OK && ts_scene_warning(work->scene, i); i++)
        print_warning(ts_scene_warning(work->scene, i));
    if (status == TS_OK)
        status = ts_device_open(&work->device_def, &work->device, error);
    const ts_scene *scene = work->scene;
    ts_sim_def def;
    ts_sim_defaults(&def, sizeof def);
    def.scenes = &scene;
    def.world_count = 1;
    if (status == TS_OK)
        status = ts_sim_create(work->device, &def, &work->sim, error);
    for (size_t i = 0; status == TS_OK && ts_sim_warning(work->sim, i); i++)
        print_warning(ts_sim_warning(work->sim, i));
    work->profile_def.title = work->input.path;
    return status == TS_OK ? ts_profile_create(work->sim, &work->profile_def, &work->profile, error) : status;
}

static ts_status write_page(const job *work, ts_error *error) {
    const char *page;
    ts_status status = ts_profile_report(work->profile, TS_REPORT_HTML, &page, error);
    if (status != TS_OK)
        return status;
    FILE *file = fopen(work->page_path, "w");
    bool is_written = file && fputs(page, file) >= 0;
    if (file && fclose(file) == 0 && is_written)
        return TS_OK;
    snprintf(error->message, sizeof error->message, "cannot write %s: %s", work->page_path, strerror(errno));
    return TS_WRITE_FAILED;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    job *work = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &work->input;
        state->child_inputs[1] = &work->device_def;
        return 0;
    case JSON:
        work->printed = TS_REPORT_JSON;
        return 0;
    case HTML:
        work->page_path = argument;
        return 0;
    case COMPARE:
        work->profile_def.compare = true;
        return 0;
    case NO_COUNTERS:
        work->profile_def.counters = false;
        return 0;
    case ARGP_KEY_END:
        if (work->page_path &&
            (ts_mesh_is_known_format(work->page_path) || is_same_file(work->page_path, work->input.path)))
            argp_error(state, "--html takes the page to write, and \"%s\" is an input", work->page_path);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int profile_command(int argc, char **argv) {
    static const struct argp_option options[] = {
        {"compare", COMPARE, NULL, 0, "Also measure every other path and vertex order", 0},
        {"json", JSON, NULL, 0, "Print JSON", 0},
        {"html", HTML, "FILE", 0, "Also write a page with charts", 0},
        {"no-counters", NO_COUNTERS, NULL, 0, "Use the model even where there are hardware counters", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &input_parser}, {.argp = &device_parser}, {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .doc = "Times the step of a scene or a bare mesh, and reports its cache hits, its ALU use and what limits it.",
        .children = children};
    job work = {.printed = TS_REPORT_TEXT};
    ts_device_defaults(&work.device_def, sizeof work.device_def);
    ts_profile_defaults(&work.profile_def, sizeof work.profile_def);
    argp_parse(&parser, argc, argv, 0, NULL, &work);

    ts_error error;
    const char *report;
    ts_status status = take_profile(&work, &error);
    if (status == TS_OK && (status = ts_profile_report(work.profile, work.printed, &report, &error)) == TS_OK)
        fputs(report, stdout);
    if (status == TS_OK && work.page_path)
        status = write_page(&work, &error);
    ts_profile_destroy(work.profile);
    ts_sim_destroy(work.sim);
    ts_device_destroy(work.device);
    ts_scene_destroy(work.scene);
    input_free(&work.input);
    return exit_status(status, &error);
}
