/* What `info` knows is gathered once, as JSON, and printed either as that or as lines of text. */
#ifndef TS_CLI_FACTS_H
#define TS_CLI_FACTS_H

#include "base/json_text.h"
#include "tetspring.h"

ts_status facts_of_mesh(const ts_mesh *mesh, json_t *facts, ts_error *error);
void facts_of_step(const ts_scene *scene, const ts_plan *plan, json_t *facts);
void print_facts(json_t *facts, int indent);

#endif
