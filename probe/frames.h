/*
 * The frame clock: turns presents into streams of frames, one for each surface, and decides which
 * frame a piece of work belongs to. This is the whole of the core that an API layer talks to,
 * beside the spans it measures. These functions take the probe lock themselves.
 *
 * Work belongs to the surface that the thread was drawing to. Work on a surface that is never
 * presented, or on none, belongs to the next frame that the thread presents.
 */
#pragma once

#include "ipc/wire.h"
#include "probe/sampler.h"
#include "probe/spans.h"

#include <stdbool.h>

/* A window or swapchain, as its API names it. A handle of 0 is no surface. */
struct surface_key {
    const void *display;
    uintptr_t handle;
};

/* What has been issued towards a frame. */
struct work {
    uint32_t draws;
    uint32_t span_count; /* but for those of timed draws */
    bool unmeasured;     /* some of it is in no span, so the frame's GPU time is unknown */
    struct span_list spans;
};

/* One thread's part of the frame clock. It is thread-local, and all zeroes to start with. */
struct lane {
    struct work work;
    struct plan plan;
    struct surface_key bound;   /* where the thread draws */
    struct surface_key planned; /* whose plan it holds */
    bool known;                 /* its clean-up at thread exit is arranged */
};

/* The driver behind a present. */
struct device {
    uint32_t serial; /* differs from device to device; 0 while it has not been examined */
    struct wire_stream description;
};

/* The thread draws to this surface from now on. */
void frames_bind(struct lane *lane, struct surface_key key);

/* The thread presented a surface in a call that lasted from `begin_ns` to `end_ns`. */
void frames_present(struct lane *lane, struct surface_key key, const struct device *device,
                    uint64_t begin_ns, uint64_t end_ns);

/* A surface is gone; with a handle of 0, all of a display's are. */
void frames_destroy(struct surface_key key);
