/* The records of all worlds' joints, island by island. Their order follows from the scene alone, whatever the layout.
 */
#include "joints/parts.h"

#define TOLERANCE 1e-8 /* of the mean edge */

enum { USUAL_ROUNDS = 3, RIGID_TIE_ROUNDS = 24 };

typedef struct {
    ts_joints *joints;
    ts_pool *pool;
    ts_world *world;
    ts_island island;
    uint32_t *first_shapes; /* for each layout, 1 + that of its rigid body */
    /* For each body of the world: */
    uint32_t *root;     /* the first of its island */
    uint32_t *rigid_of; /* its record */
    uint32_t **node_of; /* for each vertex, 1 + its node */
} builder;

static uint32_t word_in(const builder *self, size_t word) {
    return (uint32_t)(self->joints->first_word[self->island.world] + word);
}

static void split_origin(const ts_world_body *body, ts_split origin[3]) {
    origin[0] = ts_split_of(body->origin.x);
    origin[1] = ts_split_of(body->origin.y);
    origin[2] = ts_split_of(body->origin.z);
}

static ts_status add_rigid(builder *self, size_t index, ts_error *error) {
    ts_joints *joints = self->joints;
    const ts_world_body *body = &self->world->bodies[index];
    const size_t count = body->topology->simulated;
    uint32_t *first_shape = &self->first_shapes[body->layout - joints->store->layouts];
    if (!*first_shape) {
        TS_RESERVE(self->pool, joints->shapes.items, joints->shapes.capacity, joints->shapes.count + count, error);
        TS_TRY(ts_shape_rigid(body->layout, joints->shapes.items + joints->shapes.count, error));
        *first_shape = (uint32_t)joints->shapes.count + 1;
        joints->shapes.count += count;
    }
    ts_rigid rigid = {.body = (uint32_t)(body - joints->store->bodies),
                      .vertices = {body->first_vertex, (uint32_t)count},
                      .first_shape = *first_shape - 1,
                      .first_touch = (uint32_t)joints->touch_count,
                      .state = word_in(self, ts_rigid_word(index))};
    const ts_mat gyration = body->topology->inertia.gyration, inverse = ts_mat_inverse(gyration);
    for (int row = 0; row < 3; row++) {
        ts_narrow(gyration.row[row], rigid.gyration[row]);
        ts_narrow(inverse.row[row], rigid.per_gyration[row]);
    }
    for (const ts_rigid_vertex *shape = joints->shapes.items + rigid.first_shape;
         shape != joints->shapes.items + rigid.first_shape + count; shape++)
        rigid.radius = fmaxf(rigid.radius, hypotf(hypotf(shape->arm[0], shape->arm[1]), shape->arm[2]));
    split_origin(body, rigid.origin);
    const size_t lanes = count < TS_JOINT_LANES ? count : TS_JOINT_LANES;
    joints->touch_count += (count + lanes - 1) / lanes * lanes * ts_array_width(joints->store, TS_ARRAY_SLIP);
    self->rigid_of[index] = (uint32_t)joints->rigids.count;
    TS_APPEND(self->pool, joints->rigids, rigid, error);
    return TS_OK;
}

static ts_status find_node(builder *self, size_t index, uint32_t vertex, uint32_t *node, ts_error *error) {
    ts_joints *joints = self->joints;
    ts_world_body *body = &self->world->bodies[index];
    if (!self->node_of[index][vertex]) {
        ts_node added = {.body = (uint32_t)(body - joints->store->bodies),
                         .vertex = body->first_vertex + body->layout->place_of[vertex]};
        split_origin(body, added.origin);
        TS_TRY(ts_attach(joints->store, body, &vertex, 1, error));
        TS_APPEND(self->pool, joints->nodes, added, error);
        self->node_of[index][vertex] = (uint32_t)joints->nodes.count;
        joints->store->attachments[body->attachment_of[vertex] - 1].node = (uint32_t)joints->nodes.count;
    }
    *node = self->node_of[index][vertex] - 1;
    return TS_OK;
}

static ts_site blank_site(uint32_t kind) {
    return (ts_site){.kind = kind, .parts = {TS_NO_PART, TS_NO_PART, TS_NO_PART, TS_NO_PART}, .partner = TS_NO_PART};
}

static ts_status add_site(builder *self, size_t index, const ts_material_point *point, ts_error *error) {
    const ts_world_body *body = &self->world->bodies[index];
    ts_site site = blank_site(body->model->body->is_rigid ? TS_SITE_RIGID : TS_SITE_SOFT);
    if (site.kind == TS_SITE_RIGID) {
        site.parts[0] = self->rigid_of[index];
        ts_narrow(ts_sub(point->at, body->topology->inertia.centre), site.weights);
    } else {
        site.height = (float)point->height;
    }
    for (size_t i = 0, count = 0; site.kind == TS_SITE_SOFT && i < 4; i++) {
        if (site.height != 0 ? i == 3 : fabs(point->weights[i]) < 1e-9)
            continue;
        site.weights[count] = (float)point->weights[i];
        TS_TRY(find_node(self, index, point->vertices[i], &site.parts[count++], error));
    }
    TS_APPEND(self->pool, self->joints->sites, site, error);
    return TS_OK;
}

static ts_status add_ties(builder *self, const ts_tie_set *set, ts_error *error) {
    ts_joints *joints = self->joints;
    const ts_scene *scene = self->world->scene;
    const bool is_rigid[2] = {scene->bodies[set->bodies[0]].is_rigid, scene->bodies[set->bodies[1]].is_rigid};
    if (is_rigid[0] && is_rigid[1])
        self->island.fewest_rounds = RIGID_TIE_ROUNDS;
    for (size_t i = 0; i < set->count; i++) {
        const ts_tie tie = {(uint32_t)joints->sites.count, word_in(self, ts_tie_word(scene, set->first_tie + i))};
        for (size_t end = 0; end < 2; end++)
            TS_TRY(add_site(self, set->bodies[end], &set->points[end][i], error));
        if (is_rigid[0] != is_rigid[1])
            joints->sites.items[tie.site + is_rigid[1]].partner = tie.site + is_rigid[0];
        TS_APPEND(self->pool, joints->ties, tie, error);
    }
    return TS_OK;
}

/* Within a rigid body a tendon keeps its length, so only its first point counts. */
static ts_status add_path(builder *self, const ts_actuator *tendon, double *length, ts_error *error) {
    if (tendon->has_anchor) {
        ts_site anchor = blank_site(TS_SITE_FIXED);
        ts_narrow(tendon->anchor, anchor.weights);
        TS_APPEND(self->pool, self->joints->sites, anchor, error);
        *length =
            ts_length(ts_sub(tendon->path->at, (ts_vec){anchor.weights[0], anchor.weights[1], anchor.weights[2]}));
    }
    for (size_t i = 0; i < (self->world->scene->bodies[tendon->body].is_rigid ? 1 : tendon->count); i++) {
        TS_TRY(add_site(self, tendon->body, &tendon->path[i], error));
        *length += i ? ts_length(ts_sub(tendon->path[i].at, tendon->path[i - 1].at)) : 0;
    }
    return TS_OK;
}

/* Gives a range that has been counted its place among the entries, and empties it to be filled. */
static ts_status reserve_entries(const builder *self, ts_range *range, ts_error *error) {
    ts_joints *joints = self->joints;
    range->first = (uint32_t)joints->entries.count;
    joints->entries.count += range->count;
    range->count = 0;
    TS_RESERVE(self->pool, joints->entries.items, joints->entries.capacity, joints->entries.count, error);
    return TS_OK;
}

static void add_entry(const builder *self, ts_range *range, uint32_t entry) {
    self->joints->entries.items[range->first + range->count++] = entry;
}

static ts_status add_cavity(builder *self, const ts_actuator *pressure, double *volume, ts_error *error) {
    ts_joints *joints = self->joints;
    const size_t first = joints->sites.count;
    TS_SCRATCH(scratch);
    ts_mesh closed;
    uint32_t *site_of; /* 1 + each vertex's */
    TS_TRY(
        ts_close_cavity(pressure, self->world->scene->bodies[pressure->body].mesh, &scratch, &closed, volume, error));
    TS_NEW(&scratch, site_of, closed.vertex_count, error);
    const uint32_t *corners = closed.triangles;
    for (size_t i = 0; i < 3 * closed.triangle_count; i++) {
        if (!site_of[corners[i]]) {
            TS_TRY(
                add_site(self, pressure->body, &(ts_material_point){.vertices = {corners[i]}, .weights = {1}}, error));
            site_of[corners[i]] = (uint32_t)joints->sites.count;
        }
        joints->sites.items[site_of[corners[i]] - 1].fan.count += 2;
    }
    for (size_t site = first; site < joints->sites.count; site++)
        TS_TRY(reserve_entries(self, &joints->sites.items[site].fan, error));
    for (size_t i = 0; i < 3 * closed.triangle_count; i++)
        for (size_t on = 1; on < 3; on++)
            add_entry(self, &joints->sites.items[site_of[corners[i]] - 1].fan,
                      site_of[corners[i - i % 3 + (i + on) % 3]] - 1);
    return TS_OK;
}

static ts_status add_link(builder *self, size_t index, ts_error *error) {
    ts_joints *joints = self->joints;
    const ts_actuator *actuator = &self->world->scene->actuators[index];
    ts_link link = {.kind = actuator->kind == TS_SYRINGE ? TS_LINK_VOLUME
                            : actuator->kind == TS_WINCH ? TS_LINK_PULL
                                                         : TS_LINK_TENSION,
                    .sites.first = (uint32_t)joints->sites.count,
                    .state = word_in(self, ts_link_word(self->world->scene, index)),
                    .compliance = actuator->kind == TS_WINCH ? (float)(1 / actuator->stiffness) : 0};
    double rest = 0;
    TS_TRY((ts_is_tendon(actuator) ? add_path : add_cavity)(self, actuator, &rest, error));
    link.rest = ts_split_of(rest);
    link.sites.count = (uint32_t)joints->sites.count - link.sites.first;
    TS_APPEND(self->pool, joints->links, link, error);
    return TS_OK;
}

/* A given tension is only a load, so its sites need no share of any mass. */
static bool is_solved(const builder *self, uint32_t site) {
    const ts_link *links = self->joints->links.items;
    for (size_t i = self->island.links.first; i < self->joints->links.count; i++)
        if (site - links[i].sites.first < links[i].sites.count)
            return links[i].kind != TS_LINK_TENSION;
    return true;
}

/* Tells each node and rigid body of a site: first how many it has, then which. */
static void list_site(const builder *self, uint32_t index, bool is_counting) {
    ts_joints *joints = self->joints;
    const ts_site *site = &joints->sites.items[index];
    for (uint32_t i = 0; i < 4 && site->parts[i] != TS_NO_PART; i++) {
        const bool is_rigid = site->kind == TS_SITE_RIGID;
        ts_range *entries =
            is_rigid ? &joints->rigids.items[site->parts[i]].entries : &joints->nodes.items[site->parts[i]].entries;
        if (!is_counting) {
            add_entry(self, entries, is_rigid ? index : 4 * index + i);
            continue;
        }
        entries->count++;
        if (!is_solved(self, index))
            continue;
        if (is_rigid)
            joints->rigids.items[site->parts[i]].shared_by += site->partner == TS_NO_PART;
        else /* a site above a triangle leans on its corners by about as much again */
            joints->nodes.items[site->parts[i]].shared_by += fabsf(site->weights[i]) + (site->height != 0 ? 1.0F : 0);
    }
}

/* Whether every site that is solved belongs to a tie between a rigid body and a vertex that has no other. */
static bool is_direct(const builder *self) {
    const ts_joints *joints = self->joints;
    size_t direct_sites = 0, solved_sites = 0;
    for (uint32_t i = self->island.sites.first; i < joints->sites.count; i++) {
        const ts_site *site = &joints->sites.items[i];
        solved_sites += is_solved(self, i);
        if (site->partner == TS_NO_PART)
            continue;
        const ts_site *soft = &joints->sites.items[site->partner];
        direct_sites += soft->parts[1] == TS_NO_PART && joints->nodes.items[soft->parts[0]].shared_by == 1 ? 2 : 0;
    }
    return direct_sites == solved_sites;
}

static ts_range since(ts_range range, size_t count) {
    return (ts_range){range.first, (uint32_t)count - range.first};
}

static ts_status add_lanes(const builder *self, uint32_t owner, uint32_t items, uint32_t *first, ts_error *error) {
    *first = (uint32_t)self->joints->lanes.count;
    for (uint32_t number = 0; number < ts_lanes_for(items); number++)
        TS_APPEND(self->pool, self->joints->lanes, ((ts_lane){owner, number}), error);
    return TS_OK;
}

static ts_status add_island_lanes(builder *self, ts_error *error) {
    ts_joints *joints = self->joints;
    ts_island *own = &self->island;
    own->rigid_lanes.first = (uint32_t)joints->lanes.count;
    for (uint32_t i = own->rigids.first; i < joints->rigids.count; i++) {
        ts_rigid *rigid = &joints->rigids.items[i];
        const uint32_t items =
            rigid->vertices.count > rigid->entries.count ? rigid->vertices.count : rigid->entries.count;
        TS_TRY(add_lanes(self, i, items, &rigid->first_lane, error));
    }
    own->rigid_lanes = since(own->rigid_lanes, joints->lanes.count);
    own->link_lanes.first = (uint32_t)joints->lanes.count;
    for (uint32_t i = own->links.first; i < joints->links.count; i++)
        TS_TRY(add_lanes(self, i, joints->links.items[i].sites.count, &joints->links.items[i].first_lane, error));
    own->link_lanes = since(own->link_lanes, joints->lanes.count);
    return TS_OK;
}

static ts_status finish_island(builder *self, ts_error *error) {
    ts_joints *joints = self->joints;
    ts_island *own = &self->island;
    own->rigids = since(own->rigids, joints->rigids.count);
    own->nodes = since(own->nodes, joints->nodes.count);
    own->sites = since(own->sites, joints->sites.count);
    own->ties = since(own->ties, joints->ties.count);
    own->links = since(own->links, joints->links.count);
    for (uint32_t i = own->sites.first; i < joints->sites.count; i++)
        list_site(self, i, true);
    own->is_direct = is_direct(self);
    for (size_t i = own->nodes.first; i < joints->nodes.count; i++)
        TS_TRY(reserve_entries(self, &joints->nodes.items[i].entries, error));
    for (size_t i = own->rigids.first; i < joints->rigids.count; i++)
        TS_TRY(reserve_entries(self, &joints->rigids.items[i].entries, error));
    for (uint32_t i = own->sites.first; i < joints->sites.count; i++)
        list_site(self, i, false);
    TS_TRY(add_island_lanes(self, error));
    if (own->rigids.count || own->sites.count)
        TS_APPEND(self->pool, joints->islands, *own, error);
    return TS_OK;
}

static ts_status add_island(builder *self, uint32_t root, ts_error *error) {
    const ts_joints *joints = self->joints;
    const ts_scene *scene = self->world->scene;
    self->island = (ts_island){.world = (uint32_t)(self->world - joints->store->worlds),
                               .rigids.first = (uint32_t)joints->rigids.count,
                               .nodes.first = (uint32_t)joints->nodes.count,
                               .sites.first = (uint32_t)joints->sites.count,
                               .ties.first = (uint32_t)joints->ties.count,
                               .links.first = (uint32_t)joints->links.count,
                               .fewest_rounds = USUAL_ROUNDS,
                               .tolerance = INFINITY};
    const uint32_t first_body = (uint32_t)(self->world->bodies - joints->store->bodies);
    ts_chain *chains = joints->chains + first_body;
    for (uint32_t i = root, last = root; i < scene->body_count; i++) {
        if (self->root[i] != root)
            continue;
        chains[i].follows = i != root;
        chains[last].next = i != root ? first_body + i : TS_NO_PART;
        last = i;
        self->island.tolerance =
            fminf(self->island.tolerance, (float)(TOLERANCE * self->world->bodies[i].topology->mean_edge));
        if (scene->bodies[i].is_rigid)
            TS_TRY(add_rigid(self, i, error));
    }
    for (size_t i = 0; i < scene->attachment_count; i++)
        if (self->root[scene->attachments[i].bodies[0]] == root)
            TS_TRY(add_ties(self, &scene->attachments[i], error));
    for (size_t i = 0; i < scene->actuator_count; i++)
        if (ts_is_link(&scene->actuators[i]) && self->root[scene->actuators[i].body] == root)
            TS_TRY(add_link(self, i, error));
    const size_t number = joints->islands.count;
    TS_TRY(finish_island(self, error));
    chains[root].island = joints->islands.count > number ? (uint32_t)number : TS_NO_PART;
    return TS_OK;
}

static void join_bodies(const ts_scene *scene, uint32_t *root) {
    for (uint32_t i = 0; i < scene->body_count; i++)
        root[i] = i;
    for (size_t i = 0; i < scene->attachment_count; i++) {
        const uint32_t a = root[scene->attachments[i].bodies[0]], b = root[scene->attachments[i].bodies[1]];
        for (size_t body = 0; body < scene->body_count; body++)
            root[body] = root[body] != a && root[body] != b ? root[body] : a < b ? a : b;
    }
}

static ts_status add_world(builder *self, ts_error *error) {
    const ts_scene *scene = self->world->scene;
    TS_SCRATCH(scratch);
    TS_NEW(&scratch, self->root, scene->body_count, error);
    TS_NEW(&scratch, self->rigid_of, scene->body_count, error);
    TS_NEW(&scratch, self->node_of, scene->body_count, error);
    for (size_t i = 0; i < scene->body_count; i++)
        TS_NEW(&scratch, self->node_of[i], scene->bodies[i].mesh->vertex_count, error);
    join_bodies(scene, self->root);
    for (uint32_t i = 0; i < scene->body_count; i++)
        if (self->root[i] == i)
            TS_TRY(add_island(self, i, error));
    return TS_OK;
}

ts_status ts_joints_tabulate(ts_joints *joints, ts_error *error) {
    ts_store *store = joints->store;
    TS_SCRATCH(scratch);
    builder self = {.joints = joints, .pool = &store->table_pool};
    TS_NEW(&scratch, self.first_shapes, store->layout_count, error);
    TS_NEW(self.pool, joints->first_word, store->world_count + 1, error);
    TS_NEW(self.pool, joints->chains, store->body_count, error);
    for (size_t i = 0; i < store->body_count; i++)
        joints->chains[i] = (ts_chain){.island = TS_NO_PART, .next = TS_NO_PART};
    for (size_t i = 0; i < store->world_count; i++) {
        self.world = &store->worlds[i];
        joints->first_word[i + 1] = joints->first_word[i] + ts_joint_words(self.world->scene);
        if (ts_has_joints(self.world->scene))
            TS_TRY(add_world(&self, error));
    }
    if (joints->sites.count >= UINT32_MAX / 4 || joints->entries.count >= UINT32_MAX ||
        joints->touch_count >= UINT32_MAX || joints->lanes.count >= UINT32_MAX)
        return TS_FAIL(error, TS_DEVICE_FAILED,
                       "the joints are too many: a table on the device would have over 2^32 entries");
    return TS_OK;
}
