/* The page's drawings. Their colours are in page.css. */
#include "profile/report.h"

#include <stdlib.h>

enum { WIDTH = 960, HEIGHT = 400, LEFT = 64, RIGHT = 944, TOP = 14, BOTTOM = 352, LINE = 17, SHADES = 5 };

typedef struct {
    const ts_rung *rung;
    double intensity, rate; /* operations a byte; GFLOP/s */
    bool is_counted;        /* its bytes */
} point;

/* Powers of ten. */
typedef struct {
    int left, right, bottom, top;
} frame;

static double x_of(const frame *axes, double intensity) {
    return LEFT + (RIGHT - LEFT) * (log10(intensity) - axes->left) / (axes->right - axes->left);
}

static double y_of(const frame *axes, double rate) {
    return BOTTOM - (BOTTOM - TOP) * (log10(rate) - axes->bottom) / (axes->top - axes->bottom);
}

static int fastest_first(const void *left, const void *right) {
    double a = ((const point *)left)->rate, b = ((const point *)right)->rate;
    return (a < b) - (a > b);
}

/* A step that never leaves the units' own caches stands at the right edge. */
static size_t list_points(const ts_profile *profile, point *points) {
    size_t count = 0;
    for (const ts_rung *rung = profile->rungs; rung != profile->rungs + profile->rung_count; rung++) {
        if (rung->refusal)
            continue;
        ts_figure moved = ts_figure_of(profile, &rung->step, TS_FIGURE_MOVED_RATE);
        double rate = ts_figure_of(profile, &rung->step, TS_FIGURE_FLOP_RATE).value;
        points[count++] = (point){rung, fmin(rate / moved.value, 1000), rate, moved.is_counted};
    }
    qsort(points, count, sizeof *points, fastest_first);
    return count;
}

static frame frame_around(const point *points, size_t count, const ts_ceilings *most) {
    double least = 0.5, greatest = most->flops / fmin(most->memory, most->shared) * 2;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, points[i].intensity / 1.2);
        greatest = fmax(greatest, points[i].intensity);
    }
    return (frame){(int)floor(log10(least)), (int)ceil(log10(greatest)),
                   (int)floor(log10(points[count - 1].rate / 1.5)), (int)ceil(log10(1.3e-9 * most->flops))};
}

static void draw_axes(const frame *axes, FILE *out) {
    for (int power = axes->left; power <= axes->right; power++) {
        double x = x_of(axes, pow(10, power));
        fprintf(out, "<path class=grid d=\"M%.1f %dV%d\"/><text x=%.1f y=%d text-anchor=middle>%g</text>\n", x, TOP,
                BOTTOM, x, BOTTOM + 18, pow(10, power));
    }
    for (int power = axes->bottom; power <= axes->top; power++) {
        double y = y_of(axes, pow(10, power));
        fprintf(out, "<path class=grid d=\"M%d %.1fH%d\"/><text x=%d y=%.1f text-anchor=end>%g</text>\n", LEFT, y,
                RIGHT, LEFT - 6, y + 4, pow(10, power));
    }
    fprintf(out, "<text transform=\"translate(11 %d) rotate(-90)\" text-anchor=middle>GFLOP/s (model)</text>\n",
            (TOP + BOTTOM) / 2);
}

/* The slope of one bandwidth, with its name along it, just short of the ridge. */
static void draw_slope(const frame *axes, const char *name, double bandwidth, double peak, bool is_lower, FILE *out) {
    double start = fmax(pow(10, axes->left), pow(10, axes->bottom) / bandwidth);
    double x = x_of(axes, peak / bandwidth), y = y_of(axes, peak);
    double from_x = x_of(axes, start), from_y = y_of(axes, start * bandwidth);
    fprintf(out, "<path class=\"roof%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", is_lower ? " lower" : "", from_x, from_y, x,
            y);
    fprintf(out,
            "<text transform=\"translate(%.1f %.1f) rotate(%.1f)\" x=-16 y=%d text-anchor=end>%s, %s GB/s</text>\n", x,
            y, atan2(y - from_y, x - from_x) * 180 / M_PI, is_lower ? 17 : -8, name, ts_number(bandwidth).text);
}

/* Points crowd together, so their names are pushed apart downwards and joined to them by lines. */
static void draw_points(const frame *axes, const point *points, size_t count, const ts_rung *own, FILE *out) {
    double last = TOP, gather_x = 0;
    for (size_t i = 0; i < count; i++)
        if (points[i].rung->kernels == TS_KERNELS_GATHER)
            gather_x = fmax(gather_x, x_of(axes, points[i].intensity));
    for (size_t i = 0; i < count; i++) {
        double x = x_of(axes, points[i].intensity), y = y_of(axes, points[i].rate);
        double from = points[i].rung->kernels == TS_KERNELS_GATHER ? gather_x : x, side = from > RIGHT - 140 ? -1 : 1;
        last = fmin(fmax(y, last + LINE), BOTTOM - LINE * ((double)(count - i) - 0.5));
        fprintf(
            out,
            "<path class=leader d=\"M%.1f %.1fL%.1f %.1f\"/><text class=name x=%.1f y=%.1f text-anchor=%s>%s</text>\n",
            x, y, from + side * 28, last, from + side * 32, last + 4, side > 0 ? "start" : "end",
            ts_rung_name(points[i].rung).text);
    }
    for (size_t i = 0; i < count; i++)
        fprintf(out, "<circle%s cx=%.1f cy=%.1f r=6><title>%s: %s GFLOP/s</title></circle>\n",
                points[i].rung == own ? " class=own" : "", x_of(axes, points[i].intensity), y_of(axes, points[i].rate),
                ts_rung_name(points[i].rung).text, ts_number(points[i].rate).text);
}

void ts_draw_roofline(const ts_profile *profile, FILE *out) {
    const ts_ceilings *most = &profile->ceilings;
    const char *cache = profile->machine.is_gpu ? "L2" : "last-level";
    point points[TS_MOST_RUNGS];
    size_t count = list_points(profile, points), counted = 0;
    const frame axes = frame_around(points, count, most);
    double peak = 1e-9 * most->flops;
    for (size_t i = 0; i < count; i++)
        counted += points[i].is_counted;
    fprintf(out, "<svg class=roofline viewBox=\"0 0 %d %d\" role=img aria-label=Roofline>\n", WIDTH, HEIGHT);
    draw_axes(&axes, out);
    fprintf(
        out,
        "<text x=%d y=%d text-anchor=middle>operations for each byte moved through the %s cache (bytes: %s)</text>\n",
        (LEFT + RIGHT) / 2, HEIGHT - 6, cache,
        counted == count ? "counter"
        : counted        ? "counter or model"
                         : "model");
    draw_slope(&axes, "memory", 1e-9 * most->memory, peak, most->memory <= most->shared, out);
    draw_slope(&axes, ts_words_of("%s cache", cache).text, 1e-9 * most->shared, peak, most->memory > most->shared, out);
    fprintf(out,
            "<path class=roof d=\"M%.1f %.1fH%d\"/><text x=%d y=%.1f text-anchor=end>arithmetic, %s GFLOP/s</text>\n",
            x_of(&axes, most->flops / fmax(most->shared, most->memory)), y_of(&axes, peak), RIGHT, RIGHT - 8,
            y_of(&axes, peak) - 7, ts_number(peak).text);
    draw_points(&axes, points, count, profile->own, out);
    fputs("</svg>\n", out);
}

/* Shades go by the logarithm, on a scale that all orders of a mesh share: a whole row's edges in one cell is darkest.
 */
static int shade_of(uint32_t edges, double in_row) {
    return edges == 0 ? 0 : (int)fmin(fmax(SHADES + 1 + log(edges / in_row) / log(4), 1), SHADES);
}

void ts_draw_pattern(const ts_pattern *pattern, FILE *out) {
    double in_row = 0;
    for (size_t row = 0; row < TS_PATTERN_CELLS; row++)
        for (size_t column = 0; column < TS_PATTERN_CELLS; column++)
            in_row += (double)pattern->edges[row][column] / TS_PATTERN_CELLS;
    fprintf(out, "<svg viewBox=\"0 -0.5 %d %d\" role=img aria-label=Adjacency>", TS_PATTERN_CELLS, TS_PATTERN_CELLS);
    for (int shade = 1; shade <= SHADES; shade++) {
        fprintf(out, "<path opacity=%.2f d=\"", pow((double)shade / SHADES, 1.3));
        for (int row = 0; row < TS_PATTERN_CELLS; row++) {
            for (int first = 0, end = 0; first < TS_PATTERN_CELLS; first = ++end) {
                while (end < TS_PATTERN_CELLS && shade_of(pattern->edges[row][end], in_row) == shade)
                    end++;
                if (end > first)
                    fprintf(out, "M%d %dH%d", first, row, end);
            }
        }
        fputs("\"/>", out);
    }
    fputs("</svg>", out);
}
