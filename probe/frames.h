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
#include "probe/stalls.h"

#include <stdbool.h>

/* A window or swapchain, as its API names it. A handle of 0 is no surface. */
struct surface_key {
    const void *display;
    uintptr_t handle;
};

/* What has been issued towards a frame. */
struct work {
    uint32_t draws;
    uint32_t others;     /* clears, copies and dispatches */
    uint32_t span_count; /* but for those that a plan adds */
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
    uint32_t presents;
    struct stalls stalls;

    /* For boundary.c: the work as of the last boundary of each kind, in which present. */
    struct lane_mark {
        uint32_t presents;
        uint32_t draws;
        uint32_t others;
    } marks[WIRE_BOUNDARY_LIMIT];
};

/* The driver behind a present. */
struct device {
    uint32_t serial; /* differs from device to device; 0 while it has not been examined */
    struct wire_stream description;
    bool defers;           /* only a timestamp that ends a batch means anything */
    bool only_inline;      /* its calls cannot be given batches of their own */
    bool unready;          /* that has yet to be found out */
    uint64_t cut_guess_ns; /* the GPU time that one more span costs, for until that is measured */
};

/* The end of a frame, in a call that lasted from `begin_ns` to `end_ns`. */
struct frame_end {
    struct surface_key surface;
    enum wire_boundary boundary;
    bool tentative;
    uint64_t begin_ns;
    uint64_t end_ns;
};

/* The thread draws to this surface from now on. */
void frames_bind(struct lane *lane, struct surface_key key);

/* The thread has no context, so another may go on with the frame. */
void frames_release(struct lane *lane);

/* Ends a frame, whatever the monitor wants them ended by. API layers go through boundary.h. */
void frames_end(struct lane *lane, const struct device *device, const struct frame_end *end);

/* Sends the GPU times that have come in, without waiting for the surface's next frame. */
void frames_report(struct surface_key key);

/* The frames of tentative streams were none. */
void frames_withdraw(void);

/* A surface is gone; with a handle of 0, all of a display's are. */
void frames_destroy(struct surface_key key);
