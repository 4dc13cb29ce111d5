/*
 * Knows each program by a hash of its shaders' sources or binaries: names get reused, and identical
 * programs are one shader. Nothing is asked of GL, so this goes on while no monitor is attached.
 */
#pragma once

#include "probe/gl/context.h"

/* The hash of what the context draws with, or 0. Needs the probe lock. */
uint64_t programs_current(const struct gl_context *context, const struct object **labelled);

/* Whether a program has been linked and not yet drawn with. */
bool programs_is_undrawn(GLuint program);

/* The same, for one that is about to be. */
bool programs_take_undrawn(GLuint program);
