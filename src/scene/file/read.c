#include "scene/file/reader.h"

#include <string.h>
#include <sys/stat.h>

enum { NEWEST_VERSION = 1 };

static ts_status read_solver(const ts_node *node, ts_scene_def *def, ts_error *error) {
    static const char *const kernel_names[] = {"auto", "gather", "fused", "resident", NULL};
    static const char *const order_names[] = {"auto", "file", "morton", "rcm", "shuffled", NULL};
    const ts_node *step = NULL;
    int kernels = TS_KERNELS_AUTO, order = TS_ORDER_AUTO;
    const ts_field fields[] = {
        {"step", .node = &step},
        {"kernels", .choice = &kernels, .choices = kernel_names},
        {"order", .choice = &order, .choices = order_names},
        {"mass_shift", .numbers = &def->mass_shift, .count = 1},
        {0},
    };
    TS_TRY(ts_read_fields(node, "`solver`", fields, error));
    def->kernels = (ts_kernels)kernels;
    def->order = (ts_order)order;
    if (step && !ts_node_is(step, "auto") && (ts_read_numbers(step, "step", &def->step, 1, NULL) || def->step <= 0))
        return ts_refuse_value(step, "step", "auto or a positive number of seconds", error);
    return TS_OK;
}

/* Comes first, since a newer scene may well have keys that are unknown here. */
static ts_status check_version(const ts_node *node, ts_error *error) {
    uint32_t version = NEWEST_VERSION;
    if (node)
        TS_TRY(ts_read_whole_number(node, "version", 1, &version, error));
    if (version > NEWEST_VERSION)
        return TS_FAIL_AT(node, error, "the scene has `version` %u, and this tetspring reads version %d: update it",
                          version, NEWEST_VERSION);
    return TS_OK;
}

ts_status ts_read_scene(ts_reader *reader, const ts_node *root, ts_error *error) {
    ts_scene_def def;
    ts_scene_defaults(&def, sizeof def);
    const ts_node *version = ts_node_get(root, "version"), *solver = NULL, *bodies = NULL, *colliders = NULL,
                  *wind = NULL;
    const ts_field fields[] = {
        {"bodies", .list = &bodies},
        {"colliders", .list = &colliders},
        {"version", .node = &version},
        {"duration", .numbers = &def.duration, .count = 1},
        {"fps", .numbers = &def.fps, .count = 1},
        {"gravity", .numbers = def.gravity, .count = 3},
        {"solver", .node = &solver},
        {"wind", .node = &wind},
        {0},
    };
    TS_TRY(check_version(version, error));
    TS_TRY(ts_read_fields(root, "the scene", fields, error));
    if (solver)
        TS_TRY(read_solver(solver, &def, error));
    TS_TRY(ts_blame(root, ts_scene_create(&def, &reader->scene, error), error));
    if (!ts_list_count(bodies))
        return TS_FAIL_AT(root, error, "the scene has no bodies: list at least one, as in `bodies: [{mesh: FILE}]`");
    for (size_t i = 0; i < bodies->count; i++)
        TS_TRY(ts_read_body(reader, bodies->entries[i].value, error));
    for (size_t i = 0; i < ts_list_count(colliders); i++)
        TS_TRY(ts_read_collider(reader, colliders->entries[i].value, error));
    return wind && wind->kind != TS_NODE_NULL ? ts_read_wind(reader, wind, error) : TS_OK;
}

static bool may_be_foreign_mesh(const char *path) {
    const char *extension = strrchr(basename(path), '.');
    struct stat status;
    return extension && strcasecmp(extension, ".yaml") != 0 && strcasecmp(extension, ".yml") != 0 &&
           strcasecmp(extension, ".json") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static ts_status read_scene_file(ts_reader *reader, ts_error *error) {
    const ts_node *root;
    ts_error cause;
    ts_status status = ts_document_read(reader->path, reader->pool, &root, &cause);
    if (status == TS_OK && root->kind != TS_NODE_MAP)
        status = TS_FAIL_AT(root, &cause, "%s: a scene is a map of keys, such as `bodies: [{mesh: FILE}]`",
                            root->kind == TS_NODE_NULL ? "the file is empty" : "this is not a scene");
    if (status == TS_BAD_INPUT && may_be_foreign_mesh(reader->path)) {
        ts_error formats = {""};
        ts_mesh_read(reader->path, &reader->mesh, &formats);
        return TS_FAIL(error, status, "%s. Nor is it a scene file (%s)", formats.message, cause.message);
    }
    if (status != TS_OK)
        return TS_FAIL(error, status, "%s", cause.message);
    TS_TRY(ts_document_override(&root, reader->overrides, reader->override_count, reader->pool, error));
    return ts_read_scene(reader, root, error);
}

ts_status ts_scene_read(const char *path, const char *const *overrides, size_t override_count, ts_scene **scene,
                        ts_error *error) {
    TS_SCRATCH(scratch);
    ts_reader reader = {.path = path, .overrides = overrides, .override_count = override_count, .pool = &scratch};
    ts_status status =
        ts_mesh_is_known_format(path) ? ts_read_bare_mesh(&reader, error) : read_scene_file(&reader, error);
    ts_mesh_destroy(reader.bare_mesh);
    ts_mesh_destroy(reader.mesh);
    ts_mesh_destroy(reader.solid);
    if (status != TS_OK)
        ts_scene_destroy(reader.scene);
    *scene = status == TS_OK ? reader.scene : NULL;
    return status;
}
