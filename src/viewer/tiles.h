/* Text and rounded rectangles over the picture, gathered and then drawn at once. Places are pixels from the top left.
 */
#ifndef TS_VIEWER_TILES_H
#define TS_VIEWER_TILES_H

#include "viewer/gl.h"

typedef struct tiles tiles;

typedef struct rectangle {
    float x, y, width, height;
} rectangle;

typedef struct ink {
    float red, green, blue, opacity;
} ink;

typedef enum tile_kind { TILE_GLYPH, TILE_PLAIN, TILE_RAMP } tile_kind;

ts_status tiles_create(tiles **made, ts_error *error);
void tiles_destroy(tiles *own);

/* `text_size` is the height of the type, in pixels. */
void tiles_begin(tiles *own, float text_size);
void tiles_add(tiles *own, tile_kind kind, rectangle place, float radius, ink tint);
/* The first `length` bytes of UTF-8. `y` is the middle of the line. */
void tiles_write(tiles *own, float x, float y, const char *text, size_t length, ink tint);
float tiles_measure(tiles *own, const char *text, size_t length);
/* The bytes that go on the first line of that width. It breaks after a word if it can. */
size_t tiles_fit(tiles *own, const char *text, float width);
void tiles_draw(tiles *own, GLuint program);

#endif
