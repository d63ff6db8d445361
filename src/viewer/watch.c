#include "viewer/watch.h"

#define SECONDS_BETWEEN_LOOKS 0.1

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

void watch_take(watch *own, const char *path) {
    *own = (watch){0};
    stat(path, &own->taken);
}

bool watch_has_news(watch *own, const char *path) {
    struct stat before = own->seen;
    if (wall_seconds() < own->last_look + SECONDS_BETWEEN_LOOKS)
        return false;
    own->last_look = wall_seconds();
    return stat(path, &own->seen) == 0 && is_same(&own->seen, &before) && !is_same(&own->seen, &own->taken);
}
