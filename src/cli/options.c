/* The arguments that several commands take. */
#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { SET = 0x100, DEVICE, DURATION, FPS, RESIDUAL, MOST_STEPS };

static void add_override(struct argp_state *state, const char *prefix, const char *text) {
    input *given = state->input;
    if (!given->overrides)
        given->overrides = (char **)calloc((size_t)state->argc, sizeof *given->overrides);
    if (!given->overrides || asprintf(&given->overrides[given->override_count++], "%s%s", prefix, text) < 0)
        argp_failure(state, EXIT_RUN_FAILED, ENOMEM, "cannot keep the arguments");
}

static error_t parse_input(int key, char *argument, struct argp_state *state) {
    input *given = state->input;
    switch (key) {
    case SET:
        add_override(state, "", argument);
        return 0;
    case DURATION:
        add_override(state, "duration=", argument);
        return 0;
    case FPS:
        add_override(state, "fps=", argument);
        return 0;
    case ARGP_KEY_ARG:
        if (given->path)
            argp_error(state, "give one INPUT, not both \"%s\" and \"%s\"", given->path, argument);
        given->path = argument;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "give an INPUT: a scene file or a mesh");
        return EINVAL;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option input_options[] = {
    {"set", SET, "KEY=VALUE", 0, "Override a key of the scene, as in bodies.0.material.young=2e5; may be repeated", 0},
    {"duration", DURATION, "SECONDS", 0, "Override the time to simulate", 0},
    {"fps", FPS, "NUMBER", 0, "Override the frames per simulated second", 0},
    {0},
};
const struct argp input_parser = {.options = input_options, .parser = parse_input, .args_doc = "INPUT"};

ts_status input_read_scene(const input *given, ts_scene **scene, ts_error *error) {
    return ts_scene_read(given->path, (const char *const *)given->overrides, given->override_count, scene, error);
}

void input_free(input *given) {
    for (size_t i = 0; i < given->override_count; i++)
        free(given->overrides[i]);
    free((void *)given->overrides);
}

static error_t parse_device(int key, char *argument, struct argp_state *state) {
    if (key != DEVICE)
        return ARGP_ERR_UNKNOWN;
    ((ts_device_def *)state->input)->choice = argument;
    return 0;
}

static const struct argp_option device_options[] = {
    {"device", DEVICE, "gpu|cpu|INDEX", 0, "The device; by default TETSPRING_DEVICE, else the best GPU, else the CPU",
     0},
    {0},
};
const struct argp device_parser = {.options = device_options, .parser = parse_device};

static error_t parse_settle(int key, char *argument, struct argp_state *state) {
    ts_settle_def *def = state->input;
    if (key == ARGP_KEY_INIT)
        ts_settle_defaults(def, sizeof *def);
    if (key != RESIDUAL && key != MOST_STEPS)
        return ARGP_ERR_UNKNOWN;
    char *end;
    double number = strtod(argument, &end);
    if (*end || !(number > 0 && number < 1e18))
        argp_error(state, "%s takes a positive number, not \"%s\"", key == RESIDUAL ? "--residual" : "--most-steps",
                   argument);
    if (key == RESIDUAL)
        def->residual = number;
    else
        def->most_steps = (uint64_t)number;
    return 0;
}

static const struct argp_option settle_options[] = {
    {"residual", RESIDUAL, "SHARE", 0,
     "Rest is when the motion in the last fifth of the steps is this share of all; 1e-4", 0},
    {"most-steps", MOST_STEPS, "COUNT", 0, "Give up looking for rest after so many steps; 2e6", 0},
    {0},
};
const struct argp settle_parser = {.options = settle_options, .parser = parse_settle};
