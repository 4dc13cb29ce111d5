/* Offers the core the GL calls that can end a frame where there is no swap. */
#pragma once

#include "probe/gl/context.h"

/* Around a flush, a finish or a marker. */
void ends_before(struct gl_context *context, enum wire_boundary boundary);
void ends_after(struct gl_context *context, enum wire_boundary boundary);

/* The program is about to clear the colours of a render target. */
void ends_before_clear(struct gl_context *context, GLuint framebuffer);
