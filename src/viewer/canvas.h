/* The picture, off screen: drawn with several samples a pixel, then resolved. A screenshot is read from here, so it is
 * whole whatever covers the window. */
#ifndef TS_VIEWER_CANVAS_H
#define TS_VIEWER_CANVAS_H

#include "viewer/gl.h"
#include "viewer/pictures.h"

typedef struct canvas {
    int width, height;
    GLuint sampled, resolved; /* framebuffers */
    GLuint storage[3];
} canvas;

ts_status canvas_resize(canvas *own, int width, int height, ts_error *error);
void canvas_begin(const canvas *own);
/* What is drawn afterwards goes onto the resolved picture. */
void canvas_resolve(const canvas *own);
void canvas_copy_to_window(const canvas *own);
/* The caller frees the pixels. */
ts_status canvas_read(const canvas *own, picture *taken, ts_error *error);

#endif
