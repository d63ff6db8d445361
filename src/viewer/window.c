#include "viewer/window.h"

#define GLFW_EXPOSE_NATIVE_X11
#define GLFW_EXPOSE_NATIVE_GLX
#include <GLFW/glfw3native.h>

static ts_status no_window(const char *cause, ts_error *error) {
    const char *detail = NULL;
    glfwGetError(&detail);
    return FAIL(error, TS_DEVICE_FAILED,
                "%s (%s). `tetspring run INPUT -o DIR` simulates without a display, and "
                "`xvfb-run tetspring view INPUT --screenshot FILE.png` makes a picture",
                cause, detail ? detail : "no cause is known");
}

ts_status window_open(const view_options *options, GLFWwindow **window, ts_error *error) {
    if (!glfwInit())
        return no_window("there is no display to open a window on", error);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, false);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, !is_capture(options));
    glfwWindowHint(GLFW_RESIZABLE, !is_capture(options));
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "tetspring");
    *window = glfwCreateWindow(options->width, options->height, "tetspring", NULL, NULL);
    if (!*window)
        return no_window("the display gives no window with OpenGL 3.3", error);
    glfwMakeContextCurrent(*window);
    if (!gladLoadGL(glfwGetProcAddress))
        return no_window("OpenGL cannot be loaded", error);
    glfwSwapInterval(!is_capture(options));
    return TS_OK;
}

bool window_is_drawn_by_cpu(void) {
    return strstr((const char *)glGetString(GL_RENDERER), "llvmpipe") != NULL;
}

float window_density(GLFWwindow *window) {
    float density;
    glfwGetWindowContentScale(window, &density, NULL);
    return density > 0 ? density : 1;
}

ts_status window_open_device(GLFWwindow *window, const view_options *options, ts_device **device, ts_error *refusal,
                             ts_error *error) {
    ts_device_def shared = options->device;
    shared.glx_display = glfwGetX11Display();
    shared.glx_context = glfwGetGLXContext(window);
    if (options->copies)
        PRINT(refusal->message, "--copy was given");
    else if (!shared.glx_context)
        PRINT(refusal->message, "the window has no GLX context");
    else if (ts_device_open(&shared, device, refusal) == TS_OK)
        *refusal = (ts_error){""};
    return *refusal->message ? ts_device_open(&options->device, device, error) : TS_OK;
}
