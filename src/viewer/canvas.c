#include "viewer/canvas.h"

enum { SAMPLES = 4 }; /* which OpenGL 3.3 promises */

static void attach(const canvas *own, GLuint storage, GLenum attachment, GLsizei samples) {
    glBindRenderbuffer(GL_RENDERBUFFER, storage);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples,
                                     attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT24 : GL_RGBA8, own->width,
                                     own->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, storage);
}

ts_status canvas_resize(canvas *own, int width, int height, ts_error *error) {
    if (width == own->width && height == own->height)
        return TS_OK;
    if (!own->sampled) {
        glGenFramebuffers(1, &own->sampled);
        glGenFramebuffers(1, &own->resolved);
        glGenRenderbuffers(COUNT_OF(own->storage), own->storage);
    }
    own->width = width;
    own->height = height;
    glBindFramebuffer(GL_FRAMEBUFFER, own->resolved);
    attach(own, own->storage[0], GL_COLOR_ATTACHMENT0, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, own->sampled);
    attach(own, own->storage[1], GL_COLOR_ATTACHMENT0, SAMPLES);
    attach(own, own->storage[2], GL_DEPTH_ATTACHMENT, SAMPLES);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return FAIL(error, TS_DEVICE_FAILED, "OpenGL cannot draw %d x %d pixels: give a smaller --size", width, height);
    return gl_check("making room for the picture", error);
}

void canvas_begin(const canvas *own) {
    glBindFramebuffer(GL_FRAMEBUFFER, own->sampled);
    glViewport(0, 0, own->width, own->height);
}

static void copy(const canvas *own, GLuint from, GLuint into) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, into);
    glBlitFramebuffer(0, 0, own->width, own->height, 0, 0, own->width, own->height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void canvas_resolve(const canvas *own) {
    copy(own, own->sampled, own->resolved);
}

void canvas_copy_to_window(const canvas *own) {
    copy(own, own->resolved, 0);
}

ts_status canvas_read(const canvas *own, picture *taken, ts_error *error) {
    *taken = (picture){own->width, own->height, NULL};
    NEW(taken->pixels, 3 * (size_t)own->width * (size_t)own->height, error);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, own->resolved);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, own->width, own->height, GL_RGB, GL_UNSIGNED_BYTE, taken->pixels);
    return TS_OK;
}
