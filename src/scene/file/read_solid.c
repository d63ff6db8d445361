/* A body's `fill` and `surface`. Both meshes are scaled first, since a fill's cell is in metres and its cubes must stay
 * cubes. */
#include "scene/file/reader.h"

#include <string.h>

bool ts_asks_for_fill(const ts_node *node) {
    return node && node->kind != TS_NODE_NULL && !ts_node_is(node, "false") && !ts_node_is(node, "no") &&
           !ts_node_is(node, "off");
}

static ts_status read_fill(const ts_node *node, ts_fill_def *def, ts_error *error) {
    static const char *const tools[] = {"lattice", "tetgen", NULL};
    const ts_node *cell = NULL;
    int tool = TS_FILL_LATTICE;
    const ts_field fields[] = {{"cell", .node = &cell}, {"tool", .choice = &tool, .choices = tools}, {0}};
    if (ts_node_is(node, "true") || ts_node_is(node, "yes") || ts_node_is(node, "on"))
        return TS_OK;
    if (node->kind != TS_NODE_MAP)
        return ts_refuse_value(node, "fill", "true, false, or a map such as {cell: 0.01} or {tool: tetgen}", error);
    TS_TRY(ts_read_fields(node, "`fill`", fields, error));
    def->tool = (ts_fill_tool)tool;
    if (cell && !ts_node_is(cell, "auto") && (ts_read_numbers(cell, "cell", &def->cell, 1, NULL) || def->cell <= 0))
        return ts_refuse_value(cell, "cell", "auto or a positive number of metres", error);
    return TS_OK;
}

static ts_status scale_mesh(const ts_mesh *mesh, const double scale[3], ts_mesh **scaled, ts_error *error) {
    ts_body_def def = {.mesh = mesh, .scale = {scale[0], scale[1], scale[2]}};
    return ts_place_body(&def, scaled, error);
}

static void replace_solid(ts_reader *reader, ts_mesh *solid) {
    ts_mesh_destroy(reader->solid);
    reader->solid = solid;
}

static ts_status fill_solid(ts_reader *reader, const ts_fill_def *fill, ts_error *error) {
    ts_mesh *filled;
    TS_TRY(ts_mesh_fill(reader->solid, fill, &filled, error));
    replace_solid(reader, filled);
    return TS_OK;
}

static ts_status dress_solid(ts_reader *reader, const char *path, const double scale[3], ts_error *error) {
    ts_mesh *surface, *scaled = NULL, *dressed;
    TS_TRY(ts_mesh_read(path, &surface, error));
    ts_status status = scale_mesh(surface, scale, &scaled, error);
    if (status == TS_OK)
        status = ts_mesh_attach_surface(reader->solid, scaled, &dressed, error);
    if (status == TS_OK)
        replace_solid(reader, dressed);
    ts_mesh_destroy(scaled);
    ts_mesh_destroy(surface);
    return status;
}

ts_status ts_read_solid(ts_reader *reader, const ts_node *body, ts_body_def *def, ts_error *error) {
    const ts_node *fill_node = ts_node_get(body, "fill"), *surface_node = ts_node_get(body, "surface");
    bool wants_fill = ts_asks_for_fill(fill_node);
    if (!wants_fill && !surface_node)
        return TS_OK;
    ts_fill_def fill;
    char *surface_path = NULL, *recipe;
    ts_fill_defaults(&fill, sizeof fill);
    if (wants_fill)
        TS_TRY(read_fill(fill_node, &fill, error));
    if (surface_node)
        TS_TRY(ts_read_path(reader, surface_node, "surface", &surface_path, error));
    const char *source = def->mesh == reader->bare_mesh ? reader->path : reader->mesh_path;
    TS_TRY(ts_pool_print(reader->pool, &recipe, error, "%a %a %a %d %a %d %zu %s%s", def->scale[0], def->scale[1],
                         def->scale[2], wants_fill, fill.cell, fill.tool, source ? strlen(source) : 0,
                         source ? source : "", surface_path ? surface_path : ""));
    if (!source || !reader->recipe || strcmp(recipe, reader->recipe) != 0) {
        replace_solid(reader, NULL);
        TS_TRY(ts_blame(body, scale_mesh(def->mesh, def->scale, &reader->solid, error), error));
        if (wants_fill)
            TS_TRY(ts_blame(body, fill_solid(reader, &fill, error), error));
        if (surface_path)
            TS_TRY(ts_blame(surface_node, dress_solid(reader, surface_path, def->scale, error), error));
        reader->recipe = recipe;
    }
    def->mesh = reader->solid;
    def->scale[0] = def->scale[1] = def->scale[2] = 1;
    return TS_OK;
}
