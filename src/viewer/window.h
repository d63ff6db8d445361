/* The window, its OpenGL context, and a device that shares that context if it can. */
#ifndef TS_VIEWER_WINDOW_H
#define TS_VIEWER_WINDOW_H

#include "viewer/gl.h"

#include <GLFW/glfw3.h>

/* It starts hidden. Call glfwTerminate afterwards, also if this fails. */
ts_status window_open(const view_options *options, GLFWwindow **window, ts_error *error);
bool window_is_drawn_by_cpu(void);
/* Pixels for each pixel of an ordinary screen. */
float window_density(GLFWwindow *window);
/* `refusal` says why the device does not share, or is empty. */
ts_status window_open_device(GLFWwindow *window, const view_options *options, ts_device **device, ts_error *refusal,
                             ts_error *error);

static inline bool is_capture(const view_options *options) {
    return options->screenshot || options->record;
}

#endif
