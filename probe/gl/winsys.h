/*
 * What GLX and EGL have in common: presenting, and changing the current context. A hook puts the
 * driver's call between a winsys_enter_*() and the winsys_leave_*() that goes with it.
 */
#pragma once

#include "probe/gl/context.h"

struct winsys_call {
    bool nested; /* made by an overlay or a translation layer inside another such call */
    struct gl_context *context;
    uint32_t draws;
    uint64_t begin_ns;
};

/* What is to be made current. */
struct winsys_binding {
    const void *context_display; /* as in struct gl_context */
    const void *context;         /* NULL to release */
    struct surface_key surface;
    bool egl;
    uintptr_t function; /* the driver's function that does it */
};

struct winsys_call winsys_enter_present(void);
void winsys_leave_present(struct winsys_call call, struct surface_key surface, bool presented);

struct winsys_call winsys_enter_bind(const struct winsys_binding *binding);
void winsys_leave_bind(struct winsys_call call, const struct winsys_binding *binding, bool bound);

/* Examines the current context's driver, if a monitor is attached and that is yet to be done. */
void winsys_examine_if_watched(struct gl_context *context);

/* As gl_context_create() and gl_context_forget(). A NULL context was not created. */
void winsys_create_context(const void *display, const void *context, const void *shared,
                           uintptr_t function);
void winsys_forget_context(const void *display, const void *context);

void winsys_destroy_surface(struct surface_key surface);
