/* A glyph goes into the atlas when it is first met, at the size in use, so any name that the font can show is shown. */
#include "viewer/tiles.h"

#include <locale.h>
#include <stb_truetype.h>
#include <wchar.h>

EMBED(font_bytes, FONT_PATH);

enum { ATLAS_SIZE = 1024, LARGEST_TEXT = 64, MOST_GLYPHS = 512, MOST_TILES = 8192, REPLACEMENT = 0xfffd };

typedef struct tile {
    rectangle place;
    ink tint;
    float source[2], kind, radius;
} tile;

typedef struct glyph {
    int code;
    int x, y, width, height; /* in the atlas */
    int left, top;           /* from the pen */
    float advance;
} glyph;

struct tiles {
    stbtt_fontinfo font;
    locale_t utf8;
    float text_size;
    GLuint atlas, array, buffer;
    int shelf_x, shelf_y;
    glyph glyphs[MOST_GLYPHS];
    tile queued[MOST_TILES];
    size_t glyph_count, count;
};

ts_status tiles_create(tiles **made, ts_error *error) {
    NEW(*made, 1, error);
    tiles *own = *made;
    own->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!own->utf8 || !stbtt_InitFont(&own->font, (const unsigned char *)font_bytes, 0))
        return FAIL(error, TS_DEVICE_FAILED, "cannot load the font or the C.UTF-8 locale");
    glGenTextures(1, &own->atlas);
    glActiveTexture(GL_TEXTURE0 + ATLAS_UNIT);
    glBindTexture(GL_TEXTURE_2D, own->atlas);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_SIZE, ATLAS_SIZE, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glGenVertexArrays(1, &own->array);
    glBindVertexArray(own->array);
    gl_fill(&own->buffer, GL_ARRAY_BUFFER, 0, NULL, GL_STREAM_DRAW);
    for (GLuint i = 0; i < 3; i++) {
        gl_float_attribute(i, 4, sizeof(tile), i * sizeof(float[4]));
        glVertexAttribDivisor(i, 1);
    }
    return TS_OK;
}

void tiles_destroy(tiles *own) {
    if (own && own->utf8)
        freelocale(own->utf8);
    free(own);
}

static bool is_atlas_full(const tiles *own) {
    return own->glyph_count == MOST_GLYPHS || (float)own->shelf_y + 4 * own->text_size > ATLAS_SIZE;
}

void tiles_begin(tiles *own, float text_size) {
    text_size = fminf(roundf(text_size), LARGEST_TEXT);
    if (text_size != own->text_size || is_atlas_full(own))
        own->glyph_count = (size_t)(own->shelf_x = own->shelf_y = 0);
    own->text_size = text_size;
    own->count = 0;
}

static glyph bake(tiles *own, int code) {
    float scale = stbtt_ScaleForMappingEmToPixels(&own->font, own->text_size);
    int advance;
    glyph made = {.code = code};
    stbtt_GetCodepointHMetrics(&own->font, code, &advance, NULL);
    unsigned char *bitmap =
        stbtt_GetCodepointBitmap(&own->font, scale, scale, code, &made.width, &made.height, &made.left, &made.top);
    if (own->shelf_x + made.width > ATLAS_SIZE) {
        own->shelf_x = 0;
        own->shelf_y += (int)(1.5f * own->text_size);
    }
    made.advance = scale * (float)advance;
    made.x = own->shelf_x;
    made.y = own->shelf_y;
    own->shelf_x += made.width;
    glActiveTexture(GL_TEXTURE0 + ATLAS_UNIT);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (bitmap)
        glTexSubImage2D(GL_TEXTURE_2D, 0, made.x, made.y, made.width, made.height, GL_RED, GL_UNSIGNED_BYTE, bitmap);
    stbtt_FreeBitmap(bitmap, NULL);
    return made;
}

/* Moves `text` past it. */
static glyph next_glyph(tiles *own, const char **text) {
    wchar_t code;
    locale_t before = uselocale(own->utf8);
    size_t length = mbrtowc(&code, *text, strnlen(*text, 4), &(mbstate_t){0});
    uselocale(before);
    *text += length <= 4 ? length : 1;
    code = length > 4 ? REPLACEMENT : code < ' ' ? ' ' : code;
    for (size_t i = 0; i < own->glyph_count; i++)
        if (own->glyphs[i].code == code)
            return own->glyphs[i];
    if (is_atlas_full(own))
        return (glyph){0};
    glyph made = bake(own, code);
    return own->glyphs[own->glyph_count++] = made;
}

static void queue(tiles *own, tile next) {
    if (own->count < MOST_TILES)
        own->queued[own->count++] = next;
}

void tiles_add(tiles *own, tile_kind kind, rectangle place, float radius, ink tint) {
    place = (rectangle){roundf(place.x), roundf(place.y), roundf(place.width), roundf(place.height)};
    queue(own, (tile){place, tint, {0}, (float)kind, radius});
}

void tiles_write(tiles *own, float x, float y, const char *text, size_t length, ink tint) {
    float baseline = roundf(y + 0.36f * own->text_size);
    for (const char *end = text + length; text < end;) {
        glyph next = next_glyph(own, &text);
        rectangle place = {roundf(x) + (float)next.left, baseline + (float)next.top, (float)next.width,
                           (float)next.height};
        queue(own, (tile){place, tint, {(float)next.x, (float)next.y}, TILE_GLYPH, 0});
        x += next.advance;
    }
}

float tiles_measure(tiles *own, const char *text, size_t length) {
    float width = 0;
    for (const char *end = text + length; text < end;)
        width += next_glyph(own, &text).advance;
    return width;
}

size_t tiles_fit(tiles *own, const char *text, float width) {
    const char *word_end = NULL, *at = text;
    while (*at) {
        const char *start = at;
        width -= next_glyph(own, &at).advance;
        if (*start == '\n')
            return (size_t)(at - text);
        if (*start == ' ')
            word_end = at;
        else if (width < 0 && start != text)
            return (size_t)((word_end ? word_end : start) - text);
    }
    return (size_t)(at - text);
}

void tiles_draw(tiles *own, GLuint program) {
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_BLEND);
    glUseProgram(program);
    glBindVertexArray(own->array);
    gl_fill(&own->buffer, GL_ARRAY_BUFFER, own->count * sizeof(tile), own->queued, GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)own->count);
}
