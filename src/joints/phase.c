/* The joints' part in one interval. The host has their state between intervals, so one that fails needs no undoing. */
#include "joints/parts.h"
#include "scene/motion.h"

#include <string.h>

/* A pull or a volume that jumps would tear the body, so the jump is taken at this share of an edge in a step. */
#define CATCHING_UP 0.01
#define NOTABLE_OPENING 0.1 /* of the finer body's mean edge */

/* Of the faces of a pressure; 1 for a tendon. */
static double area_of(const ts_actuator *actuator, const ts_mesh *mesh) {
    double area = ts_is_tendon(actuator);
    for (size_t i = 0; i < ts_member_count(actuator); i += 3)
        area += ts_triangle_area(ts_vec_at(mesh->positions, actuator->members[i]),
                                 ts_vec_at(mesh->positions, actuator->members[i + 1]),
                                 ts_vec_at(mesh->positions, actuator->members[i + 2]));
    return area;
}

/* A link's value at the start of the world's interval, and at its end. */
static void find_values(const ts_world *world, size_t index, double values[2]) {
    const ts_actuator *actuator = &world->scene->actuators[index];
    const ts_interval *interval = &world->interval;
    values[0] = ts_curve_at(&world->drives[index].curve, interval->from).x;
    values[1] = ts_curve_at(&world->drives[index].curve, interval->to).x;
    const double lag = values[0] - world->joints.reached[index];
    if (actuator->kind == TS_TENDON || lag == 0)
        return;
    const ts_topology *topology = world->bodies[actuator->body].topology;
    const double steps = interval->steps * interval->step / world->plan->step;
    const double most =
        CATCHING_UP * fmin(topology->mean_edge, topology->size / 10) * steps * area_of(actuator, topology->mesh);
    values[0] -= lag;
    values[1] -= copysign(fmax(fabs(lag) - most, 0), lag);
}

static void update_island(ts_joints *joints, const ts_island *island) {
    const ts_world *world = &joints->store->worlds[island->world];
    for (uint32_t i = 0; i < island->rigids.count; i++) {
        ts_rigid *rigid = &joints->rigids.items[island->rigids.first + i];
        const ts_world_body *body = &joints->store->bodies[rigid->body];
        rigid->mass = (float)body->model->total_mass;
        rigid->is_loaded = body->attachment_of || body->model->drag || body->model->units.drag != 0;
    }
    for (uint32_t i = 0; world->interval.steps && i < island->links.count; i++) {
        ts_link *link = &joints->links.items[island->links.first + i];
        double values[2];
        find_values(world, link->state - joints->first_word[island->world] - ts_link_word(world->scene, 0), values);
        link->start = (float)values[0];
        link->change = (float)(values[1] - values[0]);
    }
}

static size_t state_bytes(const ts_joints *joints) {
    return joints->first_word[joints->store->world_count] * sizeof(float);
}

static ts_status begin(ts_joints *joints, ts_error *error) {
    ts_store *store = joints->store;
    for (size_t i = 0; i < store->world_count; i++)
        if (ts_has_joints(store->worlds[i].scene))
            memcpy(joints->sent + joints->first_word[i], store->worlds[i].joints.words,
                   ts_joint_words(store->worlds[i].scene) * sizeof(float));
    for (size_t i = 0; i < joints->islands.count; i++)
        update_island(joints, &joints->islands.items[i]);
    TS_TRY(
        ts_send(store, joints->buffers.rigids, joints->rigids.items, joints->rigids.count * sizeof(ts_rigid), error));
    TS_TRY(ts_send(store, joints->buffers.links, joints->links.items, joints->links.count * sizeof(ts_link), error));
    return ts_send(store, joints->buffers.state, joints->sent, state_bytes(joints), error);
}

static ts_status take(ts_joints *joints, ts_launch launch, ts_error *error) {
    if (!joints->kernel)
        return TS_OK;
    TS_TRY(TS_KERNEL_SET(joints->kernel, TS_STORE_ARGUMENTS, error, TS_ARG(launch)));
    return ts_kernel_launch(joints->store->device, joints->kernel, joints->islands.count, joints->group, error);
}

static ts_status end(ts_joints *joints, ts_error *error) {
    return ts_buffer_read(joints->store->device, joints->buffers.state, 0, state_bytes(joints), joints->result, error);
}

#define TABLE_OF(table)                                                                                                \
    { (table).count * sizeof *(table).items, (table).items, NULL }

#define CHUNKS_OF(table, each)                                                                                         \
    { .bytes = ((table).count + TS_CHUNK - 1) / TS_CHUNK * TS_CHUNK * (each) }

/* In the order of JOINT_PARAMETERS. */
static ts_status make_buffers(ts_joints *joints, ts_error *error) {
    const struct {
        size_t bytes;
        const void *contents;
        cl_mem *kept;
    } buffers[TS_JOINT_PARAMETERS] = {TABLE_OF(joints->islands),
                                      {joints->rigids.count * sizeof(ts_rigid), NULL, &joints->buffers.rigids},
                                      TABLE_OF(joints->shapes),
                                      TABLE_OF(joints->nodes),
                                      TABLE_OF(joints->sites),
                                      TABLE_OF(joints->ties),
                                      {joints->links.count * sizeof(ts_link), NULL, &joints->buffers.links},
                                      TABLE_OF(joints->lanes),
                                      TABLE_OF(joints->entries),
                                      {state_bytes(joints), NULL, &joints->buffers.state},
                                      {.bytes = joints->touch_count * TS_TOUCH_WORK},
                                      {.bytes = joints->rigids.count * TS_RIGID_WORK},
                                      CHUNKS_OF(joints->nodes, TS_NODE_WORK),
                                      CHUNKS_OF(joints->sites, TS_SITE_WORK),
                                      CHUNKS_OF(joints->lanes, TS_LANE_WORK),
                                      {.bytes = joints->links.count * TS_LINK_WORK}};
    for (size_t i = 0; i < TS_JOINT_PARAMETERS; i++) {
        cl_mem *buffer = &joints->buffers.parameters[i];
        TS_TRY(ts_buffer_create(&joints->store->resources, buffers[i].bytes, buffers[i].contents, buffer, error));
        if (buffers[i].kept)
            *buffers[i].kept = *buffer;
    }
    return TS_OK;
}

static ts_status make_resident_buffer(const ts_engine *engine, ts_joints *joints, ts_error *error) {
    ts_store *store = joints->store;
    if (engine->path.is_serial)
        return ts_buffer_create(&store->resources, store->body_count * sizeof(ts_chain), joints->chains,
                                &joints->buffers.chains, error);
    const size_t bytes = (joints->nodes.count + 1) * sizeof(ts_node_mail);
    TS_TRY(ts_buffer_create(&store->resources, bytes, NULL, &joints->buffers.mail, error));
    return ts_buffer_zero(store->device, joints->buffers.mail, bytes, error);
}

/* For the largest island, or 0 if that does not fit. A pass of contact needs the work in a later launch. */
static size_t local_work_bytes(const ts_engine *engine, const ts_joints *joints) {
    size_t most = 0;
    for (size_t i = 0; i < joints->islands.count; i++) {
        const ts_island *island = &joints->islands.items[i];
        const size_t bytes = (size_t)island->rigids.count * 2 * TS_RIGID_WORK +
                             (size_t)island->links.count * TS_LINK_WORK + (size_t)island->nodes.count * TS_NODE_WORK +
                             (size_t)island->sites.count * TS_SITE_WORK +
                             (size_t)(island->rigid_lanes.count + island->link_lanes.count) * TS_LANE_WORK;
        most = bytes > most ? bytes : most;
    }
    const bool fits = most <= ts_path_limits(engine, &engine->path, joints->store->sizes.features).local_bytes;
    return fits && engine->path.trades_halos && !ts_engine_has_contact(engine) ? most : 0;
}

static ts_status bind(const ts_joints *joints, cl_kernel kernel, cl_uint first, ts_error *error) {
    for (cl_uint i = 0; i < TS_JOINT_PARAMETERS; i++)
        TS_TRY(TS_KERNEL_SET(kernel, first + i, error, TS_ARG(joints->buffers.parameters[i])));
    return TS_OK;
}

static ts_status make_steps(ts_joints *joints, const char *options, cl_uint first, ts_step_kernel *step,
                            ts_error *error) {
    ts_store *store = joints->store;
    const bool is_serial = joints->buffers.chains != NULL;
    TS_SCRATCH(scratch);
    char *all_options;
    TS_TRY(ts_pool_print(&scratch, &all_options, error, "%s%s", options, joints->is_alone ? " -DALONE" : ""));
    step->name = is_serial ? "island_steps" : "jointed_steps";
    step->further_groups = is_serial ? 0 : joints->islands.count;
    TS_TRY(ts_store_kernel(store, is_serial ? "joints/serial.cl" : "joints/resident.cl", all_options, step->name,
                           &step->kernel, error));
    TS_TRY(bind(joints, step->kernel, first, error));
    first += TS_JOINT_PARAMETERS;
    return is_serial
               ? TS_KERNEL_SET(step->kernel, first, error, TS_ARG(joints->buffers.chains))
               : TS_KERNEL_SET(step->kernel, first, error, TS_ARG(joints->buffers.mail), TS_ARG(store->patch_count));
}

static ts_status make_kernel(ts_joints *joints, ts_error *error) {
    enum { ROOMY_GROUP = 256 };
    const ts_device *device = joints->store->device;
    TS_SCRATCH(scratch);
    char *options;
    const bool has_room = joints->islands.count <= device->group_units && device->info.max_work_group >= ROOMY_GROUP;
    TS_TRY(ts_pool_print(&scratch, &options, error, "%s%s", device->has_double ? "-DWIDE_IS_DOUBLE" : "",
                         joints->is_alone ? " -DALONE" : ""));
    TS_TRY(ts_add_device_options(device, joints->store->sizes.features, &scratch, &options, error));
    TS_TRY(ts_store_kernel(joints->store, "joints/joints.cl", options, "take_joints", &joints->kernel, error));
    joints->group = joints->is_alone ? 1 : has_room ? ROOMY_GROUP : TS_GROUP;
    return bind(joints, joints->kernel, TS_STORE_ARGUMENTS + 1, error);
}

ts_status ts_joints_create(ts_engine *engine, ts_joints **made, ts_error *error) {
    ts_store *store = engine->store;
    *made = NULL;
    /* A self-test's scene with no joints must still run the kernel that has them. */
    if (!(store->sizes.features & TS_HAS_JOINTS))
        return TS_OK;
    ts_joints *joints;
    TS_NEW(&store->table_pool, joints, 1, error);
    joints->store = store;
    /* PoCL takes many minutes to compile so many barriers. */
    joints->is_alone = ts_takes_cpu_shape(engine) || store->device->is_pocl;
    TS_TRY(ts_joints_tabulate(joints, error));
    TS_NEW(&store->table_pool, joints->sent, joints->first_word[store->world_count], error);
    TS_NEW(&store->table_pool, joints->result, joints->first_word[store->world_count], error);
    TS_TRY(make_buffers(joints, error));
    if (engine->path.kernels == TS_KERNELS_RESIDENT)
        TS_TRY(make_resident_buffer(engine, joints, error));
    if (joints->islands.count && (engine->path.kernels != TS_KERNELS_RESIDENT || ts_engine_has_contact(engine)))
        TS_TRY(make_kernel(joints, error));
    engine->joint_phase = (ts_joint_phase){joints, begin, take, end, make_steps, local_work_bytes(engine, joints)};
    *made = joints;
    return TS_OK;
}

static const float *result_of(const ts_joints *joints, const ts_world *world) {
    return joints->result + joints->first_word[world - joints->store->worlds];
}

bool ts_joints_are_finite(const ts_joints *joints, const ts_world *world) {
    bool are_finite = true;
    for (size_t i = 0; joints && i < ts_joint_words(world->scene); i++)
        are_finite &= isfinite(result_of(joints, world)[i]) != 0;
    return are_finite;
}

void ts_joints_keep(const ts_joints *joints, ts_world *world) {
    const ts_scene *scene = world->scene;
    if (!joints || !ts_has_joints(scene))
        return;
    memcpy(world->joints.words, result_of(joints, world), ts_joint_words(scene) * sizeof(float));
    for (size_t i = 0; i < scene->attachment_count; i++) {
        ts_tie_state *ties =
            (ts_tie_state *)(world->joints.words + ts_tie_word(scene, scene->attachments[i].first_tie));
        for (ts_tie_state *tie = ties; tie != ties + scene->attachments[i].count; tie++) {
            world->joints.impulses[i] =
                ts_add(world->joints.impulses[i], (ts_vec){tie->impulse[0], tie->impulse[1], tie->impulse[2]});
            memset(tie->impulse, 0, sizeof tie->impulse);
        }
    }
    for (size_t i = 0; i < scene->actuator_count; i++) {
        double values[2];
        if (!ts_is_link(&scene->actuators[i]))
            continue;
        find_values(world, i, values);
        world->joints.reached[i] = values[1];
    }
}

static bool is_open(const ts_world *world, const ts_tie_set *set) {
    const ts_tie_state *ties = (const ts_tie_state *)(world->joints.words + ts_tie_word(world->scene, set->first_tie));
    float widest = 0;
    for (size_t i = 0; i < set->count; i++)
        widest = fmaxf(widest, ties[i].opening);
    return widest > NOTABLE_OPENING * fmin(world->bodies[set->bodies[0]].topology->mean_edge,
                                           world->bodies[set->bodies[1]].topology->mean_edge);
}

ts_status ts_joints_warn(const ts_joints *joints, ts_error *error) {
    for (size_t i = 0; joints && joints->ties.count && i < joints->store->world_count; i++) {
        ts_store *store = joints->store;
        const ts_scene *scene = store->worlds[i].scene;
        for (size_t j = 0; j < scene->attachment_count && ts_store_takes_warning(store); j++)
            if (is_open(&store->worlds[i], &scene->attachments[j]))
                TS_TRY(
                    ts_notes_add(&store->warnings, &store->pool, error,
                                 "attachment '%s' has come open by over a tenth of an edge: look for pins that pull it "
                                 "apart, or a state that was set for only one of its bodies",
                                 scene->attachments[j].name));
    }
    return TS_OK;
}
