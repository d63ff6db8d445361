/* The facts are gathered once, as JSON, and printed either as that or as lines of text. */
#include "base/json_text.h"
#include "cli/cli.h"

#include <stdio.h>

enum { JSON = 0x200 };

typedef struct job {
    input input;
    bool wants_json;
    json_t *facts, *warnings;
    ts_mesh *mesh;
    ts_scene *scene;
    ts_plan *plan;
} job;

static ts_status describe_mesh(const ts_mesh *mesh, json_t *facts, ts_error *error) {
    ts_mesh_info info;
    ts_status status = ts_mesh_get_info(mesh, &info, sizeof info, error);
    if (status == TS_OK)
        json_object_update_new(facts, json_pack("{s:I, s:I, s:I, s:f, s:f, s:[f, f, f], s:[f, f, f]}", "vertices",
                                                (json_int_t)info.vertices, "tets", (json_int_t)info.tets, "triangles",
                                                (json_int_t)info.triangles, "volume", info.volume, "area", info.area,
                                                "lower", info.lower[0], info.lower[1], info.lower[2], "upper",
                                                info.upper[0], info.upper[1], info.upper[2]));
    return status;
}

static ts_status gather_mesh(job *info, ts_error *error) {
    ts_status status = ts_mesh_read(info->input.path, &info->mesh, error);
    if (status != TS_OK)
        return status;
    for (size_t i = 0; ts_mesh_warning(info->mesh, i); i++)
        json_array_append_new(info->warnings, ts_json_text(ts_mesh_warning(info->mesh, i)));
    return describe_mesh(info->mesh, info->facts, error);
}

static json_int_t total(const json_t *bodies, const char *key) {
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(bodies); i++)
        sum += json_integer_value(json_object_get(json_array_get(bodies, i), key));
    return sum;
}

static ts_status gather_scene(job *info, ts_error *error) {
    ts_status status = input_read_scene(&info->input, &info->scene, error);
    if (status == TS_OK)
        status = ts_plan_create(info->scene, &info->plan, error);
    json_auto_t *bodies = json_array();
    for (size_t i = 0; status == TS_OK && i < ts_scene_body_count(info->scene); i++) {
        json_t *body = json_pack("{s:s}", "name", ts_scene_body_name(info->scene, i));
        status = describe_mesh(ts_scene_body_mesh(info->scene, i), body, error);
        json_array_append_new(bodies, body);
    }
    if (status != TS_OK)
        return status;
    for (size_t i = 0; ts_scene_warning(info->scene, i); i++)
        json_array_append_new(info->warnings, ts_json_text(ts_scene_warning(info->scene, i)));
    for (size_t i = 0; ts_plan_warning(info->plan, i); i++)
        json_array_append_new(info->warnings, ts_json_text(ts_plan_warning(info->plan, i)));
    ts_plan_info plan;
    ts_scene_def settings;
    ts_plan_get_info(info->plan, &plan, sizeof plan);
    ts_scene_get_settings(info->scene, &settings, sizeof settings);
    json_object_update_new(info->facts,
                           json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:f, s:f, s:f, s:f, s:I, s:O}", //
                                     "vertices", total(bodies, "vertices"),                               //
                                     "tets", total(bodies, "tets"),                                       //
                                     "triangles", total(bodies, "triangles"),                             //
                                     "edges", (json_int_t)plan.edges,                                     //
                                     "hinges", (json_int_t)plan.hinges,                                   //
                                     "pins", (json_int_t)ts_scene_pin_count(info->scene),                 //
                                     "colliders", (json_int_t)ts_scene_collider_count(info->scene),       //
                                     "duration", settings.duration,                                       //
                                     "fps", settings.fps,                                                 //
                                     "step", plan.step,                                                   //
                                     "unshifted_step", plan.unshifted_step,                               //
                                     "device_bytes", (json_int_t)plan.device_bytes,                       //
                                     "bodies", bodies));
    return TS_OK;
}

static void print_fact(const char *key, const json_t *value, int indent) {
    printf("%*s%-*s", indent, "", 16 - indent, key);
    if (json_is_string(value))
        printf("%s", json_string_value(value));
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf("%.6g", json_real_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        printf("%s%.6g", i ? ", " : "", json_number_value(json_array_get(value, i)));
    if (strcmp(key, "device_bytes") == 0)
        printf(" (%.1f MB of memory)", json_number_value(value) / 1e6);
    puts(strstr(key, "step") || strcmp(key, "duration") == 0 ? " s" : "");
}

static void print_facts(json_t *facts, int indent) {
    for (void *at = json_object_iter(facts); at; at = json_object_iter_next(facts, at)) {
        const char *key = json_object_iter_key(at);
        if (strcmp(key, "name") == 0)
            print_fact("body", json_object_iter_value(at), 0);
        else if (strcmp(key, "bodies") != 0)
            print_fact(key, json_object_iter_value(at), indent);
    }
}

static void print_report(const job *info) {
    if (info->wants_json) {
        json_object_set(info->facts, "warnings", info->warnings);
        json_dumpf(info->facts, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        puts("");
        return;
    }
    for (size_t i = 0; i < json_array_size(info->warnings); i++)
        print_warning(json_string_value(json_array_get(info->warnings, i)));
    print_facts(info->facts, 0);
    const json_t *bodies = json_object_get(info->facts, "bodies");
    for (size_t i = 0; i < json_array_size(bodies); i++)
        print_facts(json_array_get(bodies, i), 2);
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    (void)argument;
    job *info = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &info->input;
    else if (key == JSON)
        info->wants_json = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int info_command(int argc, char **argv) {
    static const struct argp_option options[] = {{"json", JSON, NULL, 0, "Print JSON, with the warnings in it", 0},
                                                 {0}};
    static const struct argp_child children[] = {{.argp = &input_parser}, {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .doc = "Describes a mesh in its own units, or a scene with the step and the memory that it will take. With an "
               "override, a mesh stands for its default scene. No device is needed.",
        .children = children};
    job info = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &info);

    info.facts = json_object();
    info.warnings = json_array();
    ts_error error;
    bool is_mesh = ts_mesh_is_known_format(info.input.path) && !info.input.override_count;
    ts_status status = is_mesh ? gather_mesh(&info, &error) : gather_scene(&info, &error);
    if (status == TS_OK)
        print_report(&info);
    json_decref(info.facts);
    json_decref(info.warnings);
    ts_plan_destroy(info.plan);
    ts_scene_destroy(info.scene);
    ts_mesh_destroy(info.mesh);
    input_free(&info.input);
    return exit_status(status, &error);
}
