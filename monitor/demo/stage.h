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

/* Makes a context of `api`, EGL_OPENGL_API or EGL_OPENGL_ES_API, current on a square pbuffer. */
struct stage stage_open(EGLenum api, EGLint size);

/* A program that paints waves. Each of its `layers` costs the same again for every pixel. */
GLuint stage_program(unsigned layers);

/* Draws a centred square with a stage_program(). A `size` of 1 fills the viewport. */
void stage_draw(GLuint program, float size, float time);
