/* The formats of frames. A new one is a file like vtu.c and a row of the table in format.c. */
#ifndef TS_OUTPUT_FORMAT_H
#define TS_OUTPUT_FORMAT_H

#include "mesh/mesh.h"
#include "output/folder.h"

/* One body at one frame. */
typedef struct ts_pose {
    double *positions, *velocities;
} ts_pose;

/* One body's files in one format. */
typedef struct ts_track {
    const struct ts_format *format;
    const ts_folder *folder;
    size_t body;
    const char *name;
    const ts_mesh *mesh;
    ts_growing series; /* BODY.EXTENSION: the format begins it and appends to it, and the writer ends it */
    void *prepared;    /* the format's own */
} ts_track;

typedef struct ts_format {
    const char *name;
    const char *frame_extension;  /* of BODY_0000.EXTENSION, or NULL */
    const char *series_extension; /* of BODY.EXTENSION, or NULL */
    ts_status (*begin)(ts_track *track, ts_pool *pool, ts_error *error);
    /* Runs on the writer's thread, in the C locale. */
    ts_status (*write)(ts_track *track, const char *frame_name, double time, ts_pose pose, ts_error *error);
} ts_format;

extern const ts_format ts_vtu_format;

/* Bit i stands for ts_format_at(i). */
typedef uint32_t ts_format_set;

/* NULL past the last one. */
const ts_format *ts_format_at(size_t index);
/* A comma-separated list, or "none". */
ts_status ts_formats_parse(const char *list, ts_format_set *formats, ts_error *error);
void ts_frame_name(char name[NAME_MAX + 1], const char *body, uint64_t frame, const char *extension);
void ts_series_name(char name[NAME_MAX + 1], const char *body, const char *extension);

#endif
