/* The words of the panel at the top left. */
#include "viewer/app.h"

#define ADD(row_label, ...) (rows[count].label = (row_label), PRINT(rows[count].value, __VA_ARGS__), count++)

const char *order_name(ts_order order) {
    static const char *const names[] = {[TS_ORDER_AUTO] = ", Morton order",
                                        [TS_ORDER_FILE] = ", file order",
                                        [TS_ORDER_MORTON] = ", Morton order",
                                        [TS_ORDER_RCM] = ", RCM order",
                                        [TS_ORDER_SHUFFLED] = ", shuffled"};
    return names[order];
}

static size_t list_counts(const readout *shown, row *rows) {
    size_t count = 0;
    short_text vertices = with_commas(shown->vertices), tets = with_commas(shown->tets),
               triangles = with_commas(shown->cloth_triangles);
    if (shown->tets && shown->cloth_triangles)
        ADD("mesh", "%s tets, %s triangles, %s vertices", tets.text, triangles.text, vertices.text);
    else
        ADD("mesh", "%s %s, %s vertices", shown->tets ? tets.text : triangles.text, shown->tets ? "tets" : "triangles",
            vertices.text);
    short_text stiffness = with_unit(shown->material.young, "Pa");
    if (shown->material.young <= 0)
        PRINT(stiffness.text, "springs × %g", shown->tuning.stiffness);
    ADD("physics", "%s, damping %.3g/s, %.3g m/s²", stiffness.text, shown->material.damping, shown->tuning.gravity);
    return count;
}

static size_t list_times(const app *own, row *rows) {
    size_t count = 0;
    const readout *shown = &own->readout;
    const tally *measured = &own->pace.shown;
    if (own->pace.is_paused || measured->steps == 0)
        ADD("time", "%.4f s%s", shown->world.time, own->pace.is_paused ? ", paused" : "");
    else if (measured->frames == 0)
        ADD("time", "%.2f s, %.2g × real time", shown->world.time, measured->simulated / measured->wall);
    else
        ADD("time", "%.2f s, %.2g × real time, %.0f fps", shown->world.time, measured->simulated / measured->wall,
            measured->frames / measured->wall);
    short_text cost = {""};
    if (measured->steps > 0)
        PRINT(cost.text, " in %s", with_unit(measured->stepping / measured->steps, "s").text);
    ADD("step", "%s%s, %s%s", with_unit(shown->world.step, "s").text, cost.text, shown->kernels,
        strcmp(shown->kernels, "gather") == 0 ? order_name(shown->tuning.order) : "");
    return count;
}

size_t list_status(const app *own, row rows[MOST_ROWS]) {
    size_t count = list_counts(&own->readout, rows);
    count += list_times(own, rows + count);
    ADD("device", "%s", own->device_info.name);
    ADD("buffers", own->bodies.is_shared ? "shared with OpenGL" : "copied through the host");
    return count;
}
