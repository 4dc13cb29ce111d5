/*
 * A GL context that needs no display and no GPU, and shaders whose cost can be chosen. The demo and
 * the test workloads draw with these. Failures are fatal, with a message.
 */
#pragma once

#include <epoxy/egl.h>
#include <epoxy/gl.h>

struct stage {
    EGLDisplay display;
    EGLConfig config;
    EGLSurface surface;
    EGLContext context;
};

/*
 * Makes a context current on a square pbuffer. `api` is EGL_OPENGL_API, EGL_OPENGL_ES_API, or
 * EGL_NONE for whichever the driver has.
 */
struct stage stage_open(EGLenum api, EGLint size);

/* A program that paints waves. Each of its `layers` costs the same again for every pixel. */
GLuint stage_program(unsigned layers);

/* Draws a centred square with a stage_program(). A `size` of 1 fills the viewport. */
void stage_draw(GLuint program, float size, float time);

/* The same inside a debug group, if the context from stage_open() has those. */
void stage_draw_pass(const char *name, GLuint program, float size, float time);

#define STAGE_ROUNDS_MAX 1000

/* The median time between calls of glFinish that `draw` takes for the numbers in [first, end). */
double stage_true_cost_ms(void (*draw)(size_t number), size_t first, size_t end, size_t rounds);
