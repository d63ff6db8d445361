/* What contact did in an interval: its forces, its work, and where it could not hold. */
#include "collision/parts.h"

#include <stdlib.h>
#include <string.h>

static const ts_contact_news *news_of(const ts_contact *contact, size_t world) {
    return (const ts_contact_news *)(contact->report + 1) + world;
}

static int64_t wide_at(const uint32_t words[2]) {
    return (int64_t)((uint64_t)words[1] << 32 | words[0]);
}

bool ts_contact_add_outcome(const ts_contact *contact, const ts_world *world, ts_outcome *outcome) {
    if (!contact)
        return true;
    const size_t index = (size_t)(world - contact->store->worlds);
    const ts_contact_news *news = news_of(contact, index);
    outcome->work += (double)wide_at(news->work) / contact->worlds[index].per_work;
    outcome->trouble = news->trouble;
    outcome->halt |= contact->report->has_stalled ? TS_HALT_STALL : 0U;
    return !contact->report->crowded;
}

static int by_bodies(const void *left, const void *right) {
    const ts_exchange *a = left, *b = right;
    return a->on != b->on ? (a->on > b->on) - (a->on < b->on) : (a->by > b->by) - (a->by < b->by);
}

static ts_exchange *find_exchange(const ts_world *world, size_t count, size_t on, size_t by) {
    const ts_exchange key = {.on = (uint32_t)on, .by = (uint32_t)by};
    return count ? bsearch(&key, world->exchanges, count, sizeof key, by_bodies) : NULL;
}

static int by_key(const void *left, const void *right) {
    const ts_meeting *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* The first of the sorted meetings whose key is at least this. */
static const ts_meeting *meetings_from(const ts_meeting *meetings, size_t count, uint64_t key) {
    while (count) {
        size_t half = count / 2;
        bool is_before = meetings[half].key < key;
        meetings += is_before ? half + 1 : 0;
        count = is_before ? count - half - 1 : half;
    }
    return meetings;
}

static ts_vec vector_of(const int64_t *sums, double unit) {
    return ts_scale((ts_vec){(double)sums[0], (double)sums[1], (double)sums[2]}, unit);
}

/* Which lane a push went to is chance, so lanes are summed as integers. */
static ts_status keep_meetings(ts_contact *contact, ts_world *world, ts_error *error) {
    const ts_contact_sizes *counts = &contact->counts;
    const size_t index = (size_t)(world - contact->store->worlds), known = world->exchange_count,
                 bodies = world->scene->body_count;
    const uint32_t first_owner = contact->shares[index].first_owner,
                   keys_per_owner = counts->lanes * counts->most_owners;
    ts_meeting *all = (ts_meeting *)news_of(contact, contact->store->world_count);
    if (!contact->report->is_sorted)
        qsort(all, counts->meetings, sizeof *all, by_key);
    contact->report->is_sorted = true;
    const ts_meeting *end =
        meetings_from(all, counts->meetings, 1 + (uint64_t)keys_per_owner * contact->shares[index + 1].first_owner);
    for (const ts_meeting *at = meetings_from(all, counts->meetings, 1 + (uint64_t)keys_per_owner * first_owner);
         at != end;) {
        const uint32_t pair = (at->key - 1) / counts->lanes;
        int64_t sum[6] = {0};
        for (; at != end && (at->key - 1) / counts->lanes == pair; at++)
            for (int i = 0; i < 6; i++)
                sum[i] += wide_at(i < 3 ? at->impulse[i] : at->moment[i - 3]);
        if (!(sum[0] | sum[1] | sum[2] | sum[3] | sum[4] | sum[5])) /* their pairs were only listed */
            continue;
        const ts_contact_world *record = &contact->worlds[index];
        const ts_vec impulse = vector_of(sum, 1.0 / record->per_impulse);
        const uint32_t later = first_owner + pair % counts->most_owners;
        const uint32_t on = contact->sources[pair / counts->most_owners], by = contact->sources[later];
        TS_RESERVE(&world->pool, world->exchanges, world->exchange_capacity, world->exchange_count + 1, error);
        ts_exchange *exchange = find_exchange(world, known, on, by);
        if (by >= bodies)
            ts_mover_add(world, &world->movers[world->scene->pin_count + by - bodies], impulse,
                         vector_of(sum + 3, ldexp(record->word_length, TS_LEVER_BITS) / record->per_impulse),
                         ts_add(world->bodies->origin, ts_lever_of(contact, &contact->owners[later])));
        else if (exchange)
            exchange->impulse = ts_add(exchange->impulse, impulse);
        else
            world->exchanges[world->exchange_count++] = (ts_exchange){on, by, impulse};
    }
    if (world->exchange_count > known)
        qsort(world->exchanges, world->exchange_count, sizeof *world->exchanges, by_bodies);
    return TS_OK;
}

ts_status ts_contact_keep(ts_contact *contact, ts_world *world, ts_error *error) {
    if (!contact)
        return TS_OK;
    ts_progress *progress = &world->progress;
    const ts_contact_news *news = news_of(contact, (size_t)(world - contact->store->worlds));
    const bool has_failed = news->trouble & TS_CONTACT_FAILED;
    if (progress->inspection == TS_INSPECT_START)
        TS_TRY(ts_contact_tell_of_start(contact, world, error));
    progress->tangled = news->tangled;
    progress->inspection = has_failed ? TS_INSPECT_FAILURE : news->tangled ? TS_INSPECT_TANGLES : TS_INSPECT_NOTHING;
    if (has_failed && !progress->was_crushed && ts_store_takes_warning(contact->store))
        TS_TRY(ts_notes_add(
            &contact->store->warnings, &contact->store->pool, error, "after %.4g s, surfaces %s, and may cross",
            ts_world_seconds(world, progress->now),
            world->scene->settings.step > 0
                ? "meet too hard for the fixed step (set solver.step to auto)"
                : "are forced together harder than contact can bear (look for a pin or collider that leaves no room)"));
    progress->was_crushed |= has_failed;
    return keep_meetings(contact, world, error);
}

ts_vec ts_contact_exchange(const ts_world *world, size_t by, size_t on) {
    const ts_exchange *exchange = find_exchange(world, world->exchange_count, on < by ? on : by, on < by ? by : on);
    return exchange ? ts_scale(exchange->impulse, on < by ? 1 : -1) : (ts_vec){0};
}
