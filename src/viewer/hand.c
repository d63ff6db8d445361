/* Picking, grabbing and pinning. */
#include "viewer/session.h"

#define UNPIN_REACH 0.04f /* of the body's extent */

enum { MOST_HIDDEN_LAYERS = 8 };

typedef struct pick {
    ts_hit hit;
    ts_tack nearest; /* of the triangle's corners */
    vec3s point;
} pick;

static bool is_shown(const session *own, cut plane, const ts_hit *hit) {
    uint32_t first = own->drawn.first_vertices[hit->body];
    return is_kept(own, plane, first + hit->vertices[0]) || is_kept(own, plane, first + hit->vertices[1]) ||
           is_kept(own, plane, first + hit->vertices[2]);
}

static pick pick_of(const ts_hit *hit, const ts_ray *ray) {
    size_t corner = hit->weights[1] > hit->weights[0];
    corner = hit->weights[2] > hit->weights[corner] ? 2 : corner;
    return (pick){*hit,
                  {hit->body, hit->vertices[corner]},
                  moved(vec_of(ray->origin), vec_of(ray->direction), (float)hit->distance)};
}

/* A ray that meets what the cut took away goes on from there. */
static ts_status pick_at(session *own, aim at, pick *picked, ts_error *error) {
    *picked = (pick){0};
    bool any_hidden = true;
    for (int layer = 0; layer < MOST_HIDDEN_LAYERS && any_hidden; layer++) {
        ts_hit hits[AIM_RAYS];
        TRY(ts_sim_cast_rays(own->sim, 0, at.rays, AIM_RAYS, hits, error));
        any_hidden = false;
        for (size_t i = 0; i < AIM_RAYS; i++) {
            if (!hits[i].found)
                continue;
            if (is_shown(own, at.cut, &hits[i])) {
                *picked = pick_of(&hits[i], &at.rays[i]);
                return TS_OK;
            }
            any_hidden = true;
            double hair = 1e-3 * box_diagonal((box){vec_of(own->drawn.lower), vec_of(own->drawn.upper)});
            for (int axis = 0; axis < 3; axis++)
                at.rays[i].origin[axis] += (hits[i].distance + hair) * at.rays[i].direction[axis];
        }
    }
    return TS_OK;
}

ts_status session_prepare_picking(session *own, ts_error *error) {
    ts_hit hit;
    return ts_sim_cast_rays(own->sim, 0, &(ts_ray){.direction = {0, 0, 1}}, 1, &hit, error);
}

void session_let_go(session *own) {
    ts_grab_destroy(own->grab);
    own->grab = NULL;
}

ts_status session_take(session *own, const aim *at, ts_error *error) {
    session_let_go(own);
    pick picked;
    TRY(pick_at(own, *at, &picked, error));
    own->held = picked.nearest;
    own->held_at = picked.point;
    return picked.hit.found ? ts_grab_create(own->sim, 0, &picked.hit, &own->grab, error) : TS_OK;
}

/* Among the variant's pins; SIZE_MAX if none is near. */
static size_t pin_near(const session *own, ts_tack point) {
    const ts_scene *varied = ts_variant_scene(own->variant);
    const vec3s *places = own->places + own->drawn.first_vertices[point.body];
    size_t nearest = SIZE_MAX;
    float least = UNPIN_REACH;
    for (size_t pin = 0, body, count; pin < ts_scene_pin_count(varied); pin++) {
        const uint32_t *vertices = ts_scene_pin_vertices(varied, pin, &body, &count);
        for (size_t i = 0; body == point.body && i < count; i++) {
            float distance = glms_vec3_distance(places[vertices[i]], places[point.vertex]);
            nearest = distance < least ? pin : nearest;
            least = fminf(least, distance);
        }
    }
    return nearest;
}

static ts_status add_tack(session *own, ts_tack tack, ts_error *error) {
    if (own->tack_count == MOST_TACKS)
        return FAIL(error, TS_BAD_INPUT, "%d pins are the most that can be added: remove one first", MOST_TACKS);
    own->tacks[own->tack_count++] = tack;
    ts_status status = session_retune(own, own->tuning, error);
    own->tack_count -= status != TS_OK;
    return status;
}

static ts_status remove_tack(session *own, size_t index, ts_error *error) {
    ts_tack removed = own->tacks[index];
    own->tacks[index] = own->tacks[--own->tack_count];
    ts_status status = session_retune(own, own->tuning, error);
    if (status != TS_OK) {
        own->tacks[own->tack_count++] = own->tacks[index];
        own->tacks[index] = removed;
    }
    return status;
}

static ts_status free_pin(session *own, size_t pin, ts_error *error) {
    own->freed[pin] = true;
    ts_status status = session_retune(own, own->tuning, error);
    own->freed[pin] = status == TS_OK;
    return status;
}

ts_status session_toggle_pin(session *own, const aim *at, pin_change *change, ts_error *error) {
    *change = PIN_ADDED;
    if (own->grab) {
        session_let_go(own);
        return add_tack(own, own->held, error);
    }
    pick picked;
    TRY(pick_at(own, *at, &picked, error));
    if (!picked.hit.found) {
        *change = PIN_MISSED;
        return TS_OK;
    }
    size_t pin = pin_near(own, picked.nearest), scene_pins = ts_scene_pin_count(own->scene);
    if (pin == SIZE_MAX)
        return add_tack(own, picked.nearest, error);
    *change = PIN_REMOVED;
    return pin < scene_pins ? free_pin(own, pin, error) : remove_tack(own, pin - scene_pins, error);
}
