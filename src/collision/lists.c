/* The buffers whose sizes follow what happens in the scene. No result depends on those. */
#include "collision/parts.h"

/* To grow takes a GPU as long as many passes, so it starts with enough for a small scene. */
enum { FIRST_ROOM = 1 << 8, FIRST_GPU_ROOM = 1 << 16, MOST_PAIRS = 1 << 30 };

/* For so many, with some to spare. */
static ts_status choose_capacity(uint32_t count, uint32_t *capacity, ts_error *error) {
    if (count > MOST_PAIRS)
        return TS_FAIL(error, TS_DEVICE_FAILED, "a list holds at most %d", MOST_PAIRS);
    *capacity = count + count / 2 < MOST_PAIRS ? count + count / 2 : MOST_PAIRS;
    return TS_OK;
}

static ts_status make_pair_list(ts_contact *contact, uint32_t capacity, ts_error *error) {
    ts_pair_list *list = &contact->list;
    ts_resources_release(&list->resources);
    contact->counts.capacity = 0;
    TS_TRY(ts_buffer_create(&list->resources, (size_t)capacity * (sizeof(ts_contact_pair) + TS_SLEEP_BYTES), NULL,
                            &list->pairs, error));
    TS_TRY(ts_buffer_create(&list->resources, 2 * sizeof(uint32_t) * capacity, NULL, &list->slots, error));
    contact->counts.capacity = capacity;
    return ts_contact_bind(contact, error);
}

/* The old list goes first, so the device never holds both. If the new one does not fit, one like the old comes back. */
static ts_status grow_pair_list(ts_contact *contact, uint32_t count, ts_error *error) {
    const uint32_t before = contact->counts.capacity;
    uint32_t capacity;
    TS_TRY(choose_capacity(count, &capacity, error));
    const ts_status status = make_pair_list(contact, capacity, error);
    if (status != TS_OK)
        TS_TRY(make_pair_list(contact, before, error));
    return status;
}

ts_status ts_contact_hold_pairs(ts_contact *contact, uint32_t count, ts_error *error) {
    if (count > contact->counts.capacity)
        TS_TRY_AT(grow_pair_list(contact, count, error), error,
                  "%u pairs of vertices, edges and faces are near each other, too many for the device", count);
    return TS_OK;
}

static ts_status make_touch_lists(const ts_contact *contact, size_t capacity, ts_touch_lists *lists, ts_error *error) {
    ts_resources *resources = &lists->resources;
    TS_TRY(ts_buffer_create(resources, capacity * sizeof(ts_push), NULL, &lists->pushes, error));
    TS_TRY(ts_buffer_create(resources, capacity * sizeof(ts_anchor), NULL, &lists->saved, error));
    TS_TRY(ts_buffer_create(resources, capacity * sizeof(ts_anchor), NULL, &lists->carried, error));
    TS_TRY(ts_buffer_create(resources, 2 * capacity * sizeof(uint32_t), NULL, &lists->anchor_slots, error));
    return ts_buffer_copy(resources->device, contact->touches.saved, lists->saved,
                          contact->saved_count * sizeof(ts_anchor), error);
}

static ts_status grow_touch_lists(ts_contact *contact, uint32_t count, ts_error *error) {
    ts_touch_lists grown = {.resources.device = contact->store->device};
    uint32_t capacity;
    TS_TRY(choose_capacity(count, &capacity, error));
    const ts_status status = make_touch_lists(contact, capacity, &grown, error);
    ts_resources_release(status == TS_OK ? &contact->touches.resources : &grown.resources);
    TS_TRY(status);
    contact->touches = grown;
    contact->counts.touches = capacity;
    return TS_OK;
}

ts_status ts_contact_hold_touches(ts_contact *contact, uint32_t count, ts_error *error) {
    if (count > contact->counts.touches)
        TS_TRY_AT(grow_touch_lists(contact, count, error), error,
                  "too many pairs of vertices, edges and faces touch each other for the device");
    return TS_OK;
}

static ts_status make_report(ts_contact *contact, ts_error *error) {
    void *report;
    TS_TRY(ts_pinned_create(&contact->store->resources, ts_report_bytes(&contact->counts), &report, error));
    contact->report = report;
    return ts_buffer_create(&contact->store->resources, ts_report_bytes(&contact->counts), NULL,
                            &contact->buffers.counters, error);
}

ts_status ts_contact_make_lists(ts_contact *contact, ts_error *error) {
    const uint32_t room = contact->store->device->info.is_gpu ? FIRST_GPU_ROOM : FIRST_ROOM;
    TS_TRY(make_report(contact, error));
    TS_TRY(ts_contact_hold_touches(contact, room + contact->counts.points / 4, error));
    return make_pair_list(contact, room, error);
}

ts_status ts_contact_relieve_crowding(ts_contact *contact, ts_error *error) {
    const uint32_t crowded = contact->report->crowded;
    if (crowded & TS_CROWDED_TOUCHES)
        TS_TRY(ts_contact_hold_touches(contact, 2 * contact->counts.touches, error));
    if (!(crowded & TS_CROWDED_MEETINGS))
        return TS_OK;
    contact->counts.meetings *= 4;
    TS_TRY(make_report(contact, error));
    return ts_contact_bind(contact, error);
}

void ts_contact_release(ts_contact *contact) {
    if (!contact)
        return;
    ts_resources_release(&contact->list.resources);
    ts_resources_release(&contact->touches.resources);
}

size_t ts_contact_list_bytes(const ts_contact *contact) {
    return contact ? contact->list.resources.bytes + contact->touches.resources.bytes : 0;
}
