/* A YAML document as a tree whose nodes know where they came from.
 *
 * Nodes never change once they are built. An alias shares its anchor's node, so it costs no memory, and an override
 * copies only the nodes on its path, so it does not reach through an alias to another place. */
#ifndef TS_SCENE_FILE_DOCUMENT_H
#define TS_SCENE_FILE_DOCUMENT_H

#include "base/pool.h"

typedef enum ts_node_kind { TS_NODE_NULL, TS_NODE_TEXT, TS_NODE_LIST, TS_NODE_MAP } ts_node_kind;

/* What a document is called in messages. */
typedef struct ts_origin {
    const char *name;
    bool has_lines;
} ts_origin;

typedef struct ts_node {
    ts_node_kind kind;
    uint32_t line;
    const ts_origin *origin;
    const char *text; /* never NULL */
    struct ts_entry *entries;
    size_t count;
} ts_node;

typedef struct ts_entry {
    const ts_node *key; /* NULL in a list */
    const ts_node *value;
} ts_entry;

/* Merge keys are resolved, and duplicate keys refused. Empty text gives a null node. */
ts_status ts_document_parse(const char *text, size_t length, ts_origin origin, ts_pool *pool, const ts_node **root,
                            ts_error *error);
ts_status ts_document_read(const char *path, ts_pool *pool, const ts_node **root, ts_error *error);
/* Points `root` at a tree with each "KEY=VALUE" applied in turn. */
ts_status ts_document_override(const ts_node **root, const char *const *overrides, size_t override_count, ts_pool *pool,
                               ts_error *error);

/* NULL if the node is NULL, is no map, or lacks the key. */
const ts_entry *ts_node_entry(const ts_node *map, const char *key);
const ts_node *ts_node_get(const ts_node *map, const char *key);
/* Puts the node's place before the message. */
void ts_node_blame(const ts_node *node, ts_error *error);

#define TS_FAIL_AT(node, error, ...) (ts_error_write(error, __VA_ARGS__), ts_node_blame(node, error), TS_BAD_INPUT)

#endif
