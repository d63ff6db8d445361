#include "cli/facts.h"

#include <stdio.h>

enum { KEY_WIDTH = 22, BAR_WIDTH = 40, MOST_ROWS = 24 };

static json_t *point(const double at[3]) {
    return json_pack("[f, f, f]", at[0], at[1], at[2]);
}

static void add_count(json_t *facts, const char *key, size_t count) {
    json_object_set_new(facts, key, json_integer((json_int_t)count));
}

static json_t *locate_edges(const ts_mesh *mesh, const ts_edge_faults *faults) {
    json_t *edges = json_array();
    for (size_t i = 0; i < faults->count && i < TS_QUALITY_EXAMPLES; i++) {
        const uint32_t *ends = faults->vertices[i];
        const double *a = &ts_mesh_positions(mesh)[3 * (size_t)ends[0]];
        const double *b = &ts_mesh_positions(mesh)[3 * (size_t)ends[1]];
        json_array_append_new(edges,
                              json_pack("{s:[I, I], s:o}", "vertices", (json_int_t)ends[0], (json_int_t)ends[1], "at",
                                        point((double[]){(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2})));
    }
    return edges;
}

static void add_quality(const ts_mesh *mesh, const ts_quality_info *quality, json_t *facts) {
    json_t *histogram = json_array(), *worst = json_array();
    for (size_t bin = 0; bin < TS_QUALITY_BINS; bin++)
        json_array_append_new(histogram, json_integer((json_int_t)quality->histogram[bin]));
    for (const ts_rated_element *rated = quality->worst; rated < quality->worst + quality->worst_count; rated++)
        json_array_append_new(worst, json_pack("{s:I, s:f, s:o}", "element", (json_int_t)rated->element, "quality",
                                               rated->quality, "at", point(rated->centre)));
    add_count(facts, "components", quality->components);
    add_count(facts, "open_edges", quality->open_edges.count);
    json_object_set_new(facts, "first_open", locate_edges(mesh, &quality->open_edges));
    add_count(facts, "non_manifold_edges", quality->non_manifold_edges.count);
    json_object_set_new(facts, "first_non_manifold", locate_edges(mesh, &quality->non_manifold_edges));
    json_object_set_new(facts, "quality_histogram", histogram);
    json_object_set_new(facts, "worst_elements", worst);
}

static json_t *list_groups(const ts_mesh *mesh) {
    json_t *groups = json_array();
    ts_group_info group;
    for (size_t i = 0; ts_mesh_get_group(mesh, i, &group, sizeof group); i++)
        json_array_append_new(groups,
                              json_pack("{s:o*, s:o*, s:I, s:I}", "name", group.name ? ts_json_text(group.name) : NULL,
                                        "number", group.has_number ? json_integer(group.number) : NULL, "vertices",
                                        (json_int_t)group.vertices, "elements", (json_int_t)group.elements));
    return groups;
}

ts_status facts_of_mesh(const ts_mesh *mesh, json_t *facts, ts_error *error) {
    ts_mesh_info info, surface = {0};
    ts_quality_info quality;
    ts_status status = ts_mesh_get_info(mesh, &info, sizeof info, error);
    if (status == TS_OK && ts_mesh_surface(mesh))
        status = ts_mesh_get_info(ts_mesh_surface(mesh), &surface, sizeof surface, error);
    if (status == TS_OK)
        status = ts_mesh_get_quality(mesh, &quality, sizeof quality, error);
    if (status != TS_OK)
        return status;
    double size[3] = {info.upper[0] - info.lower[0], info.upper[1] - info.lower[1], info.upper[2] - info.lower[2]};
    add_count(facts, "vertices", info.vertices);
    add_count(facts, "tets", info.tets);
    add_count(facts, "triangles", info.triangles);
    if (surface.vertices)
        add_count(facts, "surface_vertices", surface.vertices);
    json_object_update_new(facts,
                           json_pack("{s:f, s:f, s:o, s:o, s:o}", "volume", info.volume, "area", info.area, "size",
                                     point(size), "lower", point(info.lower), "upper", point(info.upper)));
    add_quality(mesh, &quality, facts);
    json_object_set_new(facts, "groups", list_groups(mesh));
    return TS_OK;
}

static json_t *find_limit(const ts_scene *scene, const ts_plan_info *plan) {
    ts_scene_def settings;
    ts_scene_get_settings(scene, &settings, sizeof settings);
    if (settings.step > 0 || plan->step * settings.fps > 0.75)
        return json_pack("{s:s}", "cause", settings.step > 0 ? "solver.step" : "fps");
    const double *positions = ts_mesh_positions(ts_scene_body_mesh(scene, plan->stiffest_body));
    return json_pack("{s:s, s:s, s:I, s:o}", "cause", "stiffness", "body",
                     ts_scene_body_name(scene, plan->stiffest_body), "vertex", (json_int_t)plan->stiffest_vertex, "at",
                     point(&positions[3 * plan->stiffest_vertex]));
}

void facts_of_step(const ts_scene *scene, const ts_plan *plan, json_t *facts) {
    ts_plan_info info;
    ts_plan_get_info(plan, &info, sizeof info);
    json_object_update_new(facts, json_pack("{s:f, s:f, s:o, s:I}", "step", info.step, "unshifted_step",
                                            info.unshifted_step, "step_limit", find_limit(scene, &info), "device_bytes",
                                            (json_int_t)info.device_bytes));
}

/* Names come from files, and must not drive the terminal. */
static void print_text(const char *text) {
    for (; *text; text++)
        putchar((unsigned char)*text < ' ' ? '?' : *text);
}

static void print_value(json_t *value) {
    const char *key, *gap = "";
    json_t *member;
    if (json_is_string(value))
        print_text(json_string_value(value));
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf("%.6g", json_real_value(value));
    for (size_t i = 0; i < json_array_size(value); i++, gap = ", ") {
        fputs(gap, stdout);
        print_value(json_array_get(value, i));
    }
    json_object_foreach(value, key, member) {
        printf("%s%s ", gap, key);
        print_value(member);
        gap = "; ";
    }
}

static void print_bars(const json_t *counts) {
    static const char bar[BAR_WIDTH + 1] = "########################################";
    json_int_t most = 1;
    for (size_t bin = 0; bin < TS_QUALITY_BINS; bin++)
        if (json_integer_value(json_array_get(counts, bin)) > most)
            most = json_integer_value(json_array_get(counts, bin));
    for (size_t bin = 0; bin < TS_QUALITY_BINS; bin++) {
        json_int_t count = json_integer_value(json_array_get(counts, bin));
        printf("%*s%.1f to %.1f %9" JSON_INTEGER_FORMAT "%s%.*s\n", bin ? KEY_WIDTH : 0, "",
               (double)bin / TS_QUALITY_BINS, (double)(bin + 1) / TS_QUALITY_BINS, count, count ? " " : "",
               (int)((BAR_WIDTH * count + most - 1) / most), bar);
    }
}

static void print_rows(const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows) && i < MOST_ROWS; i++) {
        printf("%*s", i ? KEY_WIDTH : 0, "");
        print_value(json_array_get(rows, i));
        putchar('\n');
    }
    if (json_array_size(rows) > MOST_ROWS)
        printf("%*sand %zu more, which --json lists\n", KEY_WIDTH, "", json_array_size(rows) - MOST_ROWS);
}

static bool is_in_seconds(const char *key) {
    return strcmp(key, "step") == 0 || strcmp(key, "unshifted_step") == 0 || strcmp(key, "duration") == 0;
}

static void print_fact(const char *key, json_t *value, int indent) {
    printf("%*s%-*s", indent, "", KEY_WIDTH - indent, key);
    if (strcmp(key, "quality_histogram") == 0) {
        print_bars(value);
    } else if (json_is_object(json_array_get(value, 0)) || json_is_string(json_array_get(value, 0))) {
        print_rows(value);
    } else {
        print_value(value);
        if (strcmp(key, "device_bytes") == 0)
            printf(" (%.1f MB of memory)", json_number_value(value) / 1e6);
        puts(is_in_seconds(key) ? " s" : "");
    }
}

void print_facts(json_t *facts, int indent) {
    const char *key;
    json_t *value;
    json_object_foreach(facts, key, value) {
        if (strcmp(key, "bodies") == 0) {
            for (size_t i = 0; i < json_array_size(value); i++)
                print_facts(json_array_get(value, i), indent + 2);
        } else if (strcmp(key, "default_scene") == 0) {
            puts(key);
            print_facts(value, indent + 2);
        } else if (strcmp(key, "name") == 0) {
            print_fact("body", value, 0);
        } else if (!json_is_array(value) || json_array_size(value)) {
            print_fact(key, value, indent);
        }
    }
}
