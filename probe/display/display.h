/*
 * What the probe knows of where a surface is shown: its native window, size and swap interval.
 * An API layer tells it these, with or without a monitor, and the frame clock passes them on.
 * frames_destroy() forgets them. These functions keep errno, and take the probe lock themselves
 * unless they say otherwise.
 */
#pragma once

#include "probe/frames.h"

enum native_kind {
    NATIVE_NONE,
    NATIVE_XLIB,        /* a Display, or NULL for that of $DISPLAY, and a Window */
    NATIVE_XCB,         /* an xcb_connection_t, or NULL likewise, and an xcb_window_t */
    NATIVE_WAYLAND,     /* a wl_display and a wl_surface */
    NATIVE_WAYLAND_EGL, /* a wl_display and a wl_egl_window, which also gives the size */
};

struct native_window {
    enum native_kind kind;
    void *display;
    uintptr_t window;
};

/* A surface was made for this window. Call it before the others. */
void display_set_window(struct surface_key key, struct native_window native);

/* The same, unless the surface has a window already. */
void display_default_window(struct surface_key key, struct native_window native);

void display_set_size(struct surface_key key, uint32_t width, uint32_t height);

/* Refreshes for each frame: 0 if presents do not wait for the display. */
void display_set_swap_interval(struct surface_key key, uint32_t interval);

/* For Vulkan. `name` is static text. */
void display_set_present_mode(struct surface_key key, const char *name);

/* To be called just before the driver's present, so that the compositor can be asked about it. */
void display_before_present(struct surface_key key, uint64_t now_ns);

/* For the frame clock, which holds the lock: frame `index` of `stream` is about to be sent. */
void display_report(struct surface_key key, uint32_t stream, uint64_t index);

/* For the frame clock, which holds the lock: as frames_destroy(). */
void display_forget(struct surface_key key);
