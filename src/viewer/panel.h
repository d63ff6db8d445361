/* The look that the overlay's parts share. Lengths are in lines of text. */
#ifndef TS_VIEWER_PANEL_H
#define TS_VIEWER_PANEL_H

#include "viewer/app.h"

#define TEXT_PIXELS 13.0f
#define MARGIN 0.7f /* around a panel, and inside it */

static const ink bright_ink = {0.93f, 0.95f, 0.98f, 1}, dim_ink = {0.56f, 0.61f, 0.70f, 1};
static const ink panel_ink = {0.04f, 0.045f, 0.065f, 0.72f};

/* In pixels. */
static inline float line_height(const app *own) {
    return roundf(1.5f * TEXT_PIXELS * own->look.ui_scale);
}

static inline float width_of(const app *own, const char *text) {
    return tiles_measure(own->tiles, text, strlen(text));
}

static inline void write_text(const app *own, float x, float y, const char *text, ink tint) {
    tiles_write(own->tiles, x, y, text, strlen(text), tint);
}

/* Behind `contents`, which is in pixels. */
static inline void add_panel(const app *own, rectangle contents, ink tint) {
    float line = line_height(own), side = MARGIN * line, top = 0.6f * side;
    tiles_add(own->tiles, TILE_PLAIN,
              (rectangle){contents.x - side, contents.y - top, contents.width + 2 * side, contents.height + 2 * top},
              0.4f * line, tint);
}

#endif
