/* Contact between surfaces: a vertex against a triangle, and an edge against an edge. docs/physics.md has the law.
 *
 * After every step a pass looks at a list of pairs, and corrects the step of the vertices that would come too near.
 * The list is found with the tree, for a straight path of each point and a margin around it. When a point leaves its
 * margin, the pass pauses all worlds on the device; the host then finds pairs anew, and goes on from that pass. A pair
 * that is not listed would have done nothing, and all sums are integers, so no result depends on when that happens.
 *
 * Between stretches, the state is the pairs that friction has anchored, and how each point is eased.
 *
 *   surfaces.c  the tables    create.c  buffers and kernels    find.c  lists of pairs    passes.c  a stretch
 *   outcome.c   forces and failures                            kept.c  the state, on the host
 *   joined.c    many steps and passes in one launch
 */
#ifndef TS_SOLVER_CONTACT_CONTACT_H
#define TS_SOLVER_CONTACT_CONTACT_H

#include "base/archive.h"
#include "kernels/contact.h"
#include "solver/engine.h"

typedef struct ts_contact ts_contact;
typedef struct ts_contact_state ts_contact_state;

enum { TS_JOINED_GROUP = 512 }; /* work-items, in a kernel whose work-groups wait for each other */

/* Whether there is contact, and its passes can share a launch with the steps. */
bool ts_can_join_steps(const ts_sim *sim);

/* All of these do nothing in an engine that has no contact. */

ts_status ts_contact_create(ts_sim *sim, ts_error *error);
void ts_contact_release(ts_contact *contact);
ts_status ts_contact_bind(const ts_engine *engine, ts_error *error);
size_t ts_contact_list_bytes(const ts_contact *contact);

/* A stretch, in this order. */
ts_status ts_contact_begin(ts_sim *sim, ts_error *error);
ts_status ts_contact_take_steps(ts_sim *sim, ts_launch launch, ts_error *error);
ts_status ts_contact_end(ts_sim *sim, bool is_complete, ts_error *error);
/* Returns false if the stretch must be redone as it was, since a table was too small. */
bool ts_contact_add_outcome(const ts_sim *sim, const ts_world *world, ts_outcome *outcome);
ts_status ts_contact_keep(ts_sim *sim, ts_world *world, ts_error *error);
/* Comes after the worlds that failed were put back. */
ts_status ts_contact_conclude(ts_sim *sim, bool any_failed, ts_error *error);

ts_status ts_contact_download(const ts_sim *sim, ts_pool *pool, ts_contact_state **state, ts_error *error);
/* If the state is of other surfaces, every world starts its contact anew. */
ts_status ts_contact_upload(ts_sim *sim, const ts_contact_state *state, ts_error *error);
ts_status ts_archive_contact(ts_archive *archive, ts_sim *sim, ts_world *world, ts_error *error);

#endif
