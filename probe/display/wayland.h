/*
 * Asks a Wayland compositor when each frame was shown, through wp_presentation on an event queue of
 * our own. It never reads from the socket or flushes it: the program's next present does both.
 *
 * No wl_output is bound. The compositor would name it in wl_surface.enter events to the program,
 * which takes any output there for one of its own.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wayland;

/* Callers hold the probe lock. Returns NULL if the program has not loaded libwayland-client. */
struct wayland *wayland_open(void *display);

/* Sends the answers that have come to the monitor, and asks about the surface's next commit. */
void wayland_before_present(struct wayland *wayland, void *surface, uint64_t now_ns);

/* That commit was this frame. */
void wayland_presented(struct wayland *wayland, uint32_t stream, uint64_t index);

/* Only while the display is known to be connected. */
void wayland_close(struct wayland *wayland);

/* Whether what a program gave eglGetDisplay(), which must be readable, is a wl_display. */
bool wayland_is_display(const void *native);
