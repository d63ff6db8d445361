/* Contact between surfaces: a vertex against a triangle, and an edge against an edge. docs/physics.md has the law.
 *
 * After each period of a few steps, a pass looks at a list of pairs, and corrects the last step of the vertices that
 * would come too near in the next period. The list is found with the BVH, for a straight path of each point and a
 * margin around it. When a point leaves its margin, the list is extended: kernels/collision/extension.h. At the paths'
 * horizon, or if that fails, the pass pauses all worlds on the device; the host then finds pairs anew, and goes on from
 * that pass. A pair that is not listed would have done nothing, and all sums are integers, so no result depends on when
 * either happens.
 *
 * Between intervals, the state is the pairs that friction has anchored, and each point's cushion and how it is eased.
 *
 *   surfaces.c  the tables    create.c  buffers and kernels    broad_phase.c  lists of pairs    passes.c  an interval
 *   outcome.c   forces and failures    inspect.c  crossed surfaces    period.c  how often    saved.c  the state
 *   resident.c  an interval in one launch    deform.c  animated colliders    horizon.c  how far ahead
 */
#ifndef TS_COLLISION_CONTACT_H
#define TS_COLLISION_CONTACT_H

#include "base/archive.h"
#include "kernels/collision/contact.h"
#include "state/transfer.h"
#include "step/engine.h"

typedef struct ts_contact ts_contact;
typedef struct ts_contact_state ts_contact_state;

/* All of these do nothing for a `contact` of NULL. */

/* Gives NULL if no surfaces can touch, and else adds its phases to the engine's. */
ts_status ts_contact_create(ts_engine *engine, ts_contact **made, ts_error *error);
void ts_contact_release(ts_contact *contact);
/* Follows a change of the bodies' models that kept their topologies. */
ts_status ts_contact_take_parameters(ts_contact *contact, ts_error *error);

size_t ts_contact_list_bytes(const ts_contact *contact);

/* After an interval, in this order. */
/* Returns false if the interval must be redone as it was, since a table was too small. */
bool ts_contact_add_outcome(const ts_contact *contact, const ts_world *world, ts_outcome *outcome);
ts_status ts_contact_keep(ts_contact *contact, ts_world *world, ts_error *error);
/* Comes after the worlds that failed were put back. */
ts_status ts_contact_conclude(ts_contact *contact, bool any_failed, ts_error *error);

/* Adds to the positions of a collider's vertices how far it gives way to cloth. */
ts_status ts_contact_add_dents(const ts_contact *contact, size_t world, size_t collider, double *positions,
                               ts_error *error);

/* The impulse that body `by` gave to body `on`, over reaction_seconds. */
ts_vec ts_contact_exchange(const ts_world *world, size_t by, size_t on);

ts_status ts_contact_download(const ts_contact *contact, ts_pool *pool, ts_contact_state **state, ts_error *error);
/* If the state is of other surfaces, every world starts its contact anew. */
ts_status ts_contact_upload(ts_contact *contact, const ts_contact_state *state, ts_error *error);
/* Takes the worlds' share out of the state, as if they had never touched. */
void ts_contact_forget(const ts_contact *contact, ts_contact_state *state, ts_world_range worlds);
/* The section of world `index`, from or into the state and `world`. Before reading, forget that world. */
ts_status ts_contact_archive(const ts_contact *contact, ts_archive *archive, ts_contact_state *state, size_t index,
                             ts_world *world, ts_error *error);

#endif
