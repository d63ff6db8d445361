/* Puts a simulation's tables, kernels and contact together for a path, and chooses that path. */
#include "base/clock.h"
#include "collision/kinematics.h"
#include "control/sim.h"

#define SAID_KIND "said"

static const ts_path joined = {.kernels = TS_KERNELS_RESIDENT, .joins_contact = true};

void ts_disassemble(ts_sim *sim) {
    ts_contact_release(sim->contact);
    sim->contact = NULL;
    sim->joints = NULL;
    sim->surfaces = NULL;
    ts_store_release_tables(&sim->store);
    const ts_engine old = sim->engine;
    sim->engine = (ts_engine){
        &sim->store, old.def, old.preferred_multiple, old.has_stalled, .reason = old.reason, .tested = old.tested};
}

ts_status ts_assemble(ts_sim *sim, ts_path path, ts_error *error) {
    ts_disassemble(sim);
    double start = ts_clock();
    sim->engine.path = path;
    if (!sim->is_dry || path.kernels != TS_KERNELS_GATHER)
        TS_TRY(ts_engine_lay_out(&sim->engine, path, error));
    if (sim->is_dry)
        return TS_OK;
    TS_TRY(ts_store_make_tables(&sim->store, path.trades_halos || path.joins_contact, error));
    TS_TRY(ts_kinematics_create(&sim->store, error));
    TS_TRY(ts_joints_create(&sim->engine, &sim->joints, error));
    TS_TRY(ts_store_make_results(&sim->store, error));
    TS_TRY(ts_contact_create(&sim->engine, &sim->contact, error));
    sim->engine.build_seconds = ts_clock() - start;
    TS_TRY(ts_engine_make_kernels(&sim->engine, error));
    return sim->engine.tested ? TS_OK : ts_self_test(&sim->engine, error);
}

static ts_status warn(ts_sim *sim, const char *cause, const char *outcome, ts_error *error) {
    return sim->is_dry ? TS_OK : ts_notes_add(&sim->store.warnings, &sim->store.pool, error, "%s: %s", outcome, cause);
}

/* Only a kernel that has been built tells how many work-items it allows. A patch needs at least one for each record
 * of a chunk. */
static ts_status build_trimmed(ts_sim *sim, ts_path kind, ts_trim trim, ts_error *error) {
    for (;;) {
        ts_path path;
        TS_TRY(ts_path_propose(&sim->engine, kind, trim, &path, error));
        const ts_status status = ts_assemble(sim, path, error);
        if (status == TS_OK || sim->engine.group_limit < TS_CHUNK)
            return status;
        kind.group_limit = sim->engine.group_limit;
    }
}

static ts_status build_tuned(ts_sim *sim, ts_path kind, ts_error *error) {
    ts_trim trim;
    if (ts_known_trim(sim, kind.kernels, &trim) && build_trimmed(sim, kind, trim, error) == TS_OK)
        return TS_OK;
    return build_trimmed(sim, kind, TS_NO_TRIM, error);
}

/* A driver that loses a work-item's vertex at a barrier may still run `resident` with its vertices in memory. So may a
 * device whose compute units have too little local memory for the shelves of all their patches, which OpenCL does not
 * tell. */
static ts_status build(ts_sim *sim, ts_path kind, ts_error *error) {
    ts_error cause;
    const ts_status status = build_tuned(sim, kind, &cause);
    if (status == TS_OK)
        return TS_OK;
    const bool is_miscompiled = sim->engine.failed_self_test;
    kind.avoids_shelf = sim->engine.has_shelf;
    kind.avoids_registers = is_miscompiled && ts_keeps_vertices_in_registers(&sim->engine);
    if (!kind.avoids_shelf && !kind.avoids_registers)
        return TS_FAIL(error, status, "%s", cause.message);
    TS_TRY(build_tuned(sim, kind, error));
    if (!is_miscompiled)
        return TS_OK;
    return warn(sim, cause.message,
                kind.avoids_shelf ? "`resident` keeps its vertices in memory, since it fails with them in local memory"
                                  : "`resident` keeps its vertices in memory, since it fails with them in registers",
                error);
}

static ts_status build_wanted(ts_sim *sim, ts_kernels wanted, ts_error *error) {
    if (wanted == TS_KERNELS_GATHER)
        return ts_assemble(sim, ts_gather_path(&sim->engine), error);
    if (wanted == TS_KERNELS_RESIDENT && ts_may_join_contact(&sim->engine, NULL) == TS_OK &&
        build(sim, joined, NULL) == TS_OK)
        return TS_OK;
    TS_TRY_AT(build(sim, (ts_path){.kernels = wanted}, error), error,
              wanted == TS_KERNELS_FUSED ? "solver.kernels is fused"
                                         : "solver.kernels cannot be resident here (use auto or fused)");
    return TS_OK;
}

/* The warning is given once for each device and driver, and the reason every time. */
static ts_status explain_old_driver(ts_sim *sim, ts_error *reason, ts_error *error) {
    const ts_device *device = sim->store.device;
    TS_SCRATCH(scratch);
    void *bytes;
    size_t size;
    ts_error_write(reason, "work-groups can trade halos from NVIDIA's driver %d (CUDA 12.3) on, and this is driver %s",
                   TS_LEAST_NVIDIA_DRIVER, device->info.driver);
    if (sim->is_dry || ts_cache_load(device, SAID_KIND, TS_LEAST_NVIDIA_DRIVER, &scratch, &bytes, &size))
        return TS_OK;
    ts_cache_store(device, SAID_KIND, TS_LEAST_NVIDIA_DRIVER, "", 0);
    return warn(sim, reason->message, "a newer driver would be faster", error);
}

/* Tries a path that has a slower one behind it. Leaves `*is_built` false, and gives the engine its reason, if that one
 * must be taken. What is the driver's fault is also a warning, but for a failed build that an earlier run has told of.
 */
static ts_status try_path(ts_sim *sim, ts_path kind, bool *is_built, ts_error *error) {
    ts_device *device = sim->store.device;
    const uint32_t failed = device->builds.failed;
    const bool is_resident = kind.kernels == TS_KERNELS_RESIDENT;
    ts_error cause;
    ts_disassemble(sim);
    device->builds.are_optional = is_resident;
    const ts_status status = build(sim, kind, &cause);
    device->builds.are_optional = false;
    *is_built = status == TS_OK;
    if (*is_built)
        return TS_OK;
    sim->engine.reason = cause;
    if (sim->engine.failed_self_test || sim->engine.group_limit || device->builds.failed != failed)
        return warn(sim, cause.message, is_resident ? "`resident` is not used" : "`fused` is not used", error);
    if (is_resident || status == TS_BAD_INPUT)
        return TS_OK;
    return TS_FAIL(error, status, "%s", cause.message);
}

ts_status ts_assemble_fastest(ts_sim *sim, ts_kernels wanted, ts_error *error) {
    ts_engine *engine = &sim->engine;
    if (engine->tested) /* a self-test has stalled, and can use no other path */
        return TS_FAIL(error, TS_INTERRUPTED, "the device did not run all work-groups at once");
    engine->reason = (ts_error){""};
    if (wanted == TS_KERNELS_GATHER || wanted == TS_KERNELS_FUSED)
        ts_error_write(&engine->reason, engine->has_stalled ? "the device did not run all work-groups at once"
                                                            : "solver.kernels asks for it");
    const bool follows_stall = wanted == TS_KERNELS_FUSED && engine->has_stalled &&
                               sim->store.worlds[0].scene->settings.kernels != TS_KERNELS_FUSED;
    if (wanted != TS_KERNELS_AUTO && !follows_stall)
        return build_wanted(sim, wanted, error);
    bool is_built = false;
    if (!follows_stall && ts_may_join_contact(engine, &engine->reason) == TS_OK)
        TS_TRY(try_path(sim, joined, &is_built, error));
    if (!follows_stall && !is_built && ts_may_be_resident(engine, &engine->reason) == TS_OK)
        TS_TRY(try_path(sim, (ts_path){.kernels = TS_KERNELS_RESIDENT}, &is_built, error));
    ts_error shortfall;
    if (ts_wants_newer_driver(engine))
        TS_TRY(explain_old_driver(sim, is_built ? &shortfall : &engine->reason, error));
    if (!is_built)
        TS_TRY(try_path(sim, (ts_path){.kernels = TS_KERNELS_FUSED}, &is_built, error));
    return is_built ? TS_OK : build_wanted(sim, TS_KERNELS_GATHER, error);
}

ts_status ts_state_keep(ts_sim *sim, ts_pool *pool, ts_live_state *state, ts_error *error) {
    ts_body_list all;
    TS_TRY(ts_list_bodies(&sim->store, ts_all_worlds(&sim->store), TS_EVERY, pool, &all, error));
    TS_TRY(ts_state_download(&sim->store, all, pool, &state->vertices, error));
    return ts_contact_download(sim->contact, pool, &state->contact, error);
}

ts_status ts_state_put_back(ts_sim *sim, const ts_live_state *state, ts_error *error) {
    TS_TRY(ts_state_upload(&sim->store, &state->vertices, error));
    TS_TRY(ts_bodies_send_forces(&sim->store, state->vertices.list, error));
    return ts_contact_upload(sim->contact, state->contact, error);
}

ts_status ts_reassemble(ts_sim *sim, ts_kernels wanted, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_live_state state;
    TS_TRY(ts_state_keep(sim, &scratch, &state, error));
    TS_TRY(ts_assemble_fastest(sim, wanted, error));
    return ts_state_put_back(sim, &state, error);
}
