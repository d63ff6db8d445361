/* Typed values from a document. A map is read through one table, which is also its list of valid keys. */
#ifndef TS_SCENE_FILE_FIELDS_H
#define TS_SCENE_FILE_FIELDS_H

#include "scene/file/document.h"

/* A table ends with {0}. What an absent key points to is left as it is. */
typedef struct ts_field {
    const char *key;
    double *numbers;
    size_t count; /* 1 is a single number, and more is a list */
    const char **text;
    int *choice;
    const char *const *choices; /* ends with NULL */
    const ts_node **list;       /* an empty value counts as absent */
    const ts_node **node;
    bool *flag;
    bool is_required;
} ts_field;

ts_status ts_read_fields(const ts_node *map, const char *what, const ts_field *fields, ts_error *error);
ts_status ts_read_numbers(const ts_node *node, const char *key, double *numbers, size_t count, ts_error *error);
ts_status ts_read_whole_number(const ts_node *node, const char *key, uint32_t least, uint32_t *number, ts_error *error);
ts_status ts_read_text(const ts_node *node, const char *key, const char **text, ts_error *error);
/* Refuses the value: "`key` must be WANTED, not ...". */
ts_status ts_refuse_value(const ts_node *node, const char *key, const char *wanted, ts_error *error);
/* Refuses a map unless it has exactly one of the keys, which end with NULL. */
ts_status ts_check_one_of(const ts_node *map, const char *what, const char *const *keys, ts_error *error);
/* Passes on the status of a call that was built from `node`. A failure is placed at the key that its message opens
 * with, if the node or a map inside it has that key, or else at the node. */
ts_status ts_blame(const ts_node *node, ts_status status, ts_error *error);

static inline bool ts_node_is(const ts_node *node, const char *word) {
    return node->kind == TS_NODE_TEXT && __builtin_strcasecmp(node->text, word) == 0;
}

static inline size_t ts_list_count(const ts_node *list) {
    return list ? list->count : 0;
}

#endif
