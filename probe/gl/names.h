/* What a call is known by: its shader, its label and its pass. Hooks keep the labels and groups. */
#pragma once

#include "probe/gl/context.h"

/* Fills in all that the context's state says of a call. The texts last until the next GL call. */
void names_describe(struct gl_context *context, const char *function, struct call *call);

/* Looks up the context's bound objects. Needs the probe lock. */
void names_update(struct gl_context *context);

/* A label or a program has changed, so what contexts have looked up is stale. */
void names_changed(void);

/* The objects were deleted. */
void names_forget(const struct gl_context *context, enum object_type type, GLsizei count,
                  const GLuint *names);
