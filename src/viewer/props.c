#include "viewer/props.h"

enum { AROUND = 48, RINGS = 26, BOX_VERTICES = 36, CAPSULE_VERTICES = 6 * AROUND * (RINGS - 1) };

typedef struct prop_vertex {
    vec3s position, normal;
} prop_vertex;

static const int quad_corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

mat4s plane_frame(vec3s point, vec3s normal) {
    vec3s other = fabsf(normal.z) < 0.9f ? (vec3s){{0, 0, 1}} : (vec3s){{0, 1, 0}};
    vec3s first = glms_vec3_normalize(glms_vec3_cross(normal, other));
    return (mat4s){.col = {glms_vec4(first, 0), glms_vec4(glms_vec3_cross(normal, first), 0), glms_vec4(normal, 0),
                           glms_vec4(point, 1)}};
}

/* The equator has two rings, one at each end. A sphere's ends are the same. */
static void shape_capsule(vec3s from, vec3s to, float radius, prop_vertex *vertices) {
    vec3s axis = glms_vec3_eqv(from, to) ? (vec3s){{0, 1, 0}} : glms_vec3_normalize(glms_vec3_sub(to, from));
    mat4s frame = plane_frame(from, axis);
    for (int i = 0; i < CAPSULE_VERTICES; i++) {
        int ring = i / 6 / AROUND + quad_corners[i % 6][1], spoke = (i / 6 + quad_corners[i % 6][0]) % AROUND;
        bool is_far_end = 2 * ring >= RINGS;
        float latitude = GLM_PIf * ((float)(ring - is_far_end) / (RINGS - 2) - 0.5f);
        float longitude = 2 * GLM_PIf * (float)spoke / AROUND;
        vec3s normal = {{cosf(latitude) * cosf(longitude), cosf(latitude) * sinf(longitude), sinf(latitude)}};
        normal = glms_mat4_mulv3(frame, normal, 0);
        vertices[i] = (prop_vertex){moved(is_far_end ? to : from, normal, radius), normal};
    }
}

static void shape_box(const ts_collider_def *def, prop_vertex *vertices) {
    mat4s place = glms_translate_make(vec_of(def->point));
    place = glms_rotate_z(place, glm_rad((float)def->rotate[2]));
    place = glms_rotate_y(place, glm_rad((float)def->rotate[1]));
    place = glms_rotate_x(place, glm_rad((float)def->rotate[0]));
    place = glms_scale(place, vec_of(def->extent));
    for (int i = 0; i < BOX_VERTICES; i++) {
        int axis = i / 12;
        vec3s corner;
        corner.raw[axis] = i / 6 % 2 ? 0.5f : -0.5f;
        corner.raw[(axis + 1) % 3] = (float)quad_corners[i % 6][0] - 0.5f;
        corner.raw[(axis + 2) % 3] = (float)quad_corners[i % 6][1] - 0.5f;
        vertices[i].position = glms_mat4_mulv3(place, corner, 1);
    }
}

static void send_shape(prop *own, const prop_vertex *vertices, size_t count) {
    own->vertex_count = (GLsizei)count;
    own->bounds = EMPTY_BOX;
    for (size_t i = 0; i < count; i++)
        own->bounds = box_union(own->bounds, (box){vertices[i].position, vertices[i].position});
    glGenVertexArrays(1, &own->array);
    glBindVertexArray(own->array);
    gl_fill(&own->buffer, GL_ARRAY_BUFFER, count * sizeof *vertices, vertices, GL_STATIC_DRAW);
    gl_float_attribute(POSITION_ATTRIBUTE, 3, sizeof *vertices, offsetof(prop_vertex, position));
    gl_float_attribute(NORMAL_ATTRIBUTE, 3, sizeof *vertices, offsetof(prop_vertex, normal));
}

static ts_status make_mesh_prop(prop *own, const ts_mesh *mesh, ts_error *error) {
    ts_mesh_info info;
    TRY(ts_mesh_get_info(mesh, &info, sizeof info, error));
    SCOPED prop_vertex *vertices = NULL;
    NEW(vertices, 3 * info.triangles, error);
    for (size_t i = 0; i < 3 * info.triangles; i++)
        vertices[i].position = vec_of(ts_mesh_positions(mesh) + 3 * (size_t)ts_mesh_triangles(mesh)[i]);
    own->is_faceted = true;
    send_shape(own, vertices, 3 * info.triangles);
    return TS_OK;
}

static ts_status make_prop(prop *own, const ts_collider_def *def, ts_error *error) {
    *own = (prop){.is_plane = def->shape == TS_SHAPE_PLANE,
                  .is_faceted = def->shape == TS_SHAPE_BOX,
                  .is_mesh = def->shape == TS_SHAPE_MESH};
    if (own->is_plane) {
        own->frame = plane_frame(vec_of(def->point), vec_of(def->normal));
        return TS_OK;
    }
    if (def->mesh)
        return make_mesh_prop(own, def->mesh, error);
    size_t count = def->shape == TS_SHAPE_BOX ? BOX_VERTICES : CAPSULE_VERTICES;
    SCOPED prop_vertex *vertices = NULL;
    NEW(vertices, count, error);
    if (def->shape == TS_SHAPE_BOX)
        shape_box(def, vertices);
    else
        shape_capsule(vec_of(def->point), vec_of(def->shape == TS_SHAPE_CAPSULE ? def->to : def->point),
                      (float)def->radius, vertices);
    send_shape(own, vertices, count);
    return TS_OK;
}

ts_status props_create(props *own, const ts_scene *scene, ts_error *error) {
    *own = (props){0};
    NEW(own->items, ts_scene_collider_count(scene), error);
    for (; own->count < ts_scene_collider_count(scene); own->count++) {
        ts_collider_def def;
        TRY(ts_scene_get_collider(scene, own->count, &def, sizeof def, error));
        TRY(make_prop(&own->items[own->count], &def, error));
    }
    return TS_OK;
}

void props_destroy(props *own) {
    for (size_t i = 0; i < own->count; i++) {
        glDeleteBuffers(1, &own->items[i].buffer);
        glDeleteVertexArrays(1, &own->items[i].array);
    }
    free(own->items);
    *own = (props){0};
}

ts_status props_move(props *own, ts_sim *sim, ts_error *error) {
    for (size_t i = 0; i < own->count; i++) {
        double rows[3][4];
        TRY(ts_sim_get_collider_pose(sim, 0, i, rows, error));
        own->items[i].pose = glms_mat4_identity();
        for (size_t j = 0; j < 12; j++)
            own->items[i].pose.raw[j % 4][j / 4] = (float)rows[j / 4][j % 4];
    }
    return TS_OK;
}

void props_draw(const props *own, bool meshes) {
    glVertexAttrib4f(PAINT_ATTRIBUTE, 0.70f, 0.72f, 0.76f, 0.6f);
    glUniform1i(gl_uniform("shows_field"), false);
    for (const prop *item = own->items; item != own->items + own->count; item++) {
        if (item->is_plane || item->is_mesh != meshes)
            continue;
        glUniformMatrix4fv(gl_uniform("pose"), 1, GL_FALSE, item->pose.raw[0]);
        glUniform1i(gl_uniform("is_faceted"), item->is_faceted);
        glBindVertexArray(item->array);
        glDrawArrays(GL_TRIANGLES, 0, item->vertex_count);
    }
}

/* Of a plane, only the point nearest to the bodies counts. */
static box extent_near(const prop *own, vec3s centre) {
    if (own->is_plane) {
        mat4s frame = glms_mat4_mul(own->pose, own->frame);
        vec3s normal = glms_vec3(frame.col[2]);
        vec3s foot = moved(centre, normal, glms_vec3_dot(glms_vec3_sub(glms_vec3(frame.col[3]), centre), normal));
        return (box){foot, foot};
    }
    box extent = EMPTY_BOX;
    for (int i = 0; i < 8; i++) {
        vec3s corner = glms_mat4_mulv3(own->pose, box_corner(own->bounds, i), 1);
        extent = box_union(extent, (box){corner, corner});
    }
    return extent;
}

box props_around(const props *own, box bodies, float reach) {
    box all = bodies;
    for (size_t i = 0; i < own->count; i++) {
        box both = box_union(bodies, extent_near(&own->items[i], box_centre(bodies)));
        if (box_diagonal(both) < reach * box_diagonal(bodies))
            all = box_union(all, both);
    }
    return all;
}
