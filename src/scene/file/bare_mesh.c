/* The default scene for a bare mesh. It is a document like any other, so overrides work on it. It is drafted twice:
 * the overrides of the first draft give the scale and the turn, and with those the second finds the mesh's bottom or
 * top. */
#include "mesh/topology.h"
#include "scene/file/reader.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Lengths are a mesh's longest side, in metres. The default solid sags badly under more than half a metre of itself. */
typedef struct kind {
    double smallest, largest, rescaled, duration;
} kind;
static const kind solid = {0.02, 0.5, 0.3, 3}, cloth = {0.05, 3, 1, 4};

/* Shares of the longest side. */
static const double drop_height = 1.0 / 3, flat_height = 0.05;
/* The share of a piece's height, or of a flat piece's width, that is pinned. */
static const double pinned_band = 0.02;

typedef struct bounds {
    double lower[3], upper[3];
} bounds;

typedef struct draft {
    const kind *kind;
    const char *name;
    double size, factor;           /* the longest side in the file, and the scale assumed for it */
    const ts_node *assumed, *root; /* before and after the overrides */
} draft;

static double longest_side(const bounds *box) {
    return fmax(box->upper[0] - box->lower[0], fmax(box->upper[1] - box->lower[1], box->upper[2] - box->lower[2]));
}

static void widen(bounds *box, const double point[3], bool is_first) {
    for (int axis = 0; axis < 3; axis++) {
        box->lower[axis] = is_first ? point[axis] : fmin(box->lower[axis], point[axis]);
        box->upper[axis] = is_first ? point[axis] : fmax(box->upper[axis], point[axis]);
    }
}

/* Of the elements alone: a stray vertex may lie far off. */
static bounds bounds_of(const ts_mesh *mesh) {
    bounds box = {0};
    const uint32_t *corners = ts_mesh_elements(mesh);
    for (size_t i = 0; i < ts_mesh_corner_count(mesh) * ts_mesh_element_count(mesh); i++)
        widen(&box, &mesh->positions[3 * (size_t)corners[i]], i == 0);
    return box;
}

static bool is_on_top(const bounds *piece, const double point[3]) {
    if (piece->upper[1] - piece->lower[1] > flat_height * longest_side(piece))
        return point[1] >= piece->upper[1] - pinned_band * (piece->upper[1] - piece->lower[1]);
    return point[2] <= piece->lower[2] + pinned_band * (piece->upper[2] - piece->lower[2]);
}

/* Each piece hangs by its own top, or by its edge of least z if it lies flat. */
static ts_status list_tops(const ts_mesh *mesh, json_t *vertices, ts_error *error) {
    TS_SCRATCH(scratch);
    uint32_t *piece_of;
    size_t piece_count, seen = 0;
    bounds *boxes;
    TS_TRY(ts_mesh_pieces(mesh, &scratch, &piece_of, &piece_count, error));
    TS_NEW(&scratch, boxes, piece_count, error);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (piece_of[i] != TS_NONE) {
            bool is_first = piece_of[i] == seen;
            widen(&boxes[piece_of[i]], &mesh->positions[3 * i], is_first);
            seen += is_first;
        }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (piece_of[i] != TS_NONE && is_on_top(&boxes[piece_of[i]], &mesh->positions[3 * i]) &&
            json_array_append_new(vertices, json_integer((json_int_t)i)))
            return TS_FAIL(error, TS_NO_MEMORY, "out of memory while making the default scene");
    return TS_OK;
}

static json_t *hanging_cloth(const draft *made, json_t *tops) {
    const char *pin = made->name && strcmp(made->name, "top") == 0 ? "pin" : "top";
    return json_pack("{s:f, s:[{s:s*, s:f, s:s, s:[{s:s, s:{s:O}}]}]}", "duration", cloth.duration, "bodies", "name",
                     made->name, "scale", made->factor, "material", "cotton", "pins", "name", pin, "select", "vertices",
                     tops);
}

static json_t *dropped_solid(const draft *made, bounds box) {
    const char *floor = made->name && strcmp(made->name, "floor") == 0 ? "ground" : "floor";
    return json_pack("{s:f, s:[{s:s*, s:f, s:[f, f, f]}], s:[{s:s, s:{}}]}", "duration", solid.duration, "bodies",
                     "name", made->name, "scale", made->factor, "translate", -(box.lower[0] + box.upper[0]) / 2,
                     drop_height * longest_side(&box) - box.lower[1], -(box.lower[2] + box.upper[2]) / 2, "colliders",
                     "name", floor, "plane");
}

static ts_status write_draft(ts_reader *reader, const ts_mesh *placed, draft *made, ts_error *error) {
    json_auto_t *tops = json_array();
    if (made->kind == &cloth)
        TS_TRY(list_tops(placed, tops, error));
    json_auto_t *scene = made->kind == &cloth ? hanging_cloth(made, tops) : dropped_solid(made, bounds_of(placed));
    size_t length = json_dumpb(scene, NULL, 0, 0);
    char *text;
    TS_NEW(reader->pool, text, length, error);
    if (!length || json_dumpb(scene, text, length, 0) != length)
        return TS_FAIL(error, TS_NO_MEMORY, "out of memory while making the default scene");
    TS_TRY(ts_document_parse(text, length, (ts_origin){reader->path, false}, reader->pool, &made->assumed, error));
    made->root = made->assumed;
    return ts_document_override(&made->root, reader->overrides, reader->override_count, reader->pool, error);
}

static const ts_node *body_key(const ts_node *root, const char *key) {
    const ts_node *bodies = ts_node_get(root, "bodies");
    return ts_list_count(bodies) ? ts_node_get(bodies->entries[0].value, key) : NULL;
}

static ts_status redraft(ts_reader *reader, draft *made, ts_error *error) {
    ts_body_def def;
    ts_body_defaults(&def, sizeof def);
    def.mesh = reader->bare_mesh;
    const ts_node *rotate = body_key(made->root, "rotate");
    TS_TRY(ts_read_scale(body_key(made->root, "scale"), def.scale, error));
    if (rotate)
        TS_TRY(ts_read_numbers(rotate, "rotate", def.rotate, 3, error));
    TS_TRY(ts_blame(made->root, ts_place_body(&def, &reader->mesh, error), error));
    return write_draft(reader, reader->mesh, made, error);
}

/* An override leaves the nodes that it does not touch as they are. */
static bool is_assumed(const draft *made, const char *key) {
    return body_key(made->root, key) == body_key(made->assumed, key);
}

static ts_status say_assumptions(ts_scene *scene, const draft *made, ts_error *error) {
    ts_notes *notes = &scene->warnings;
    const char *name = scene->bodies[0].name;
    const ts_material_def *material = scene->bodies[0].materials;
    if (is_assumed(made, "scale") && made->factor != 1)
        TS_TRY(ts_notes_add(notes, &scene->pool, error,
                            "%s is %.4g units across, which is implausible in metres, so it is scaled by %.4g to %g m; "
                            "--set bodies.0.scale=1 keeps its size",
                            name, made->size, made->factor, made->kind->rescaled));
    else if (is_assumed(made, "scale"))
        TS_TRY(ts_notes_add(notes, &scene->pool, error, "assumed that %s is in metres: it is %.4g m across", name,
                            made->size));
    if (is_assumed(made, "material"))
        TS_TRY(ts_notes_add(notes, &scene->pool, error,
                            "assumed that %s is %s: Young's modulus %g kPa, Poisson ratio %g, density %g kg/m^3", name,
                            made->kind == &cloth ? "cotton cloth" : "a soft solid", material->young / 1e3,
                            material->poisson, material->density));
    if (made->kind == &cloth && is_assumed(made, "pins"))
        return ts_notes_add(notes, &scene->pool, error,
                            "assumed that y is up and that %s hangs for %g s by the %zu vertices at its top, or along "
                            "one edge if it lies flat",
                            name, scene->settings.duration, scene->pins[0].vertex_count);
    if (made->kind == &solid && ts_node_get(made->root, "colliders") == ts_node_get(made->assumed, "colliders"))
        return ts_notes_add(notes, &scene->pool, error,
                            "assumed that y is up and that %s drops from %.3g m onto a floor at y = 0, for %g s", name,
                            bounds_of(scene->bodies[0].mesh).lower[1], scene->settings.duration);
    return TS_OK;
}

ts_status ts_read_bare_mesh(ts_reader *reader, ts_error *error) {
    TS_TRY(ts_mesh_read(reader->path, &reader->bare_mesh, error));
    const bounds box = bounds_of(reader->bare_mesh);
    draft made = {.kind = reader->bare_mesh->tet_count ? &solid : &cloth, .size = longest_side(&box), .factor = 1};
    if (made.size < made.kind->smallest || made.size > made.kind->largest)
        made.factor = made.kind->rescaled / made.size;
    TS_TRY(ts_name_from_path(&(ts_scene){0}, reader->path, reader->pool, &made.name, error));
    TS_TRY(write_draft(reader, reader->bare_mesh, &made, error));
    TS_TRY(redraft(reader, &made, error));
    TS_TRY(ts_read_scene(reader, made.root, error));
    return say_assumptions(reader->scene, &made, error);
}
