/* What the probe knows of each GL context. State is shadowed here because asking GL can stall. */
#pragma once

#include "probe/gl/timer.h"

#define GROUP_DEPTH_MAX 16

struct gl_context {
    struct gl_context *next;
    const void *display; /* NULL for GLX, whose handles are unique across displays */
    const void *handle;
    unsigned users;         /* two, for a moment, while it passes from thread to thread */
    _Atomic bool destroyed; /* while current; it lives until it is released */
    uintptr_t library;      /* an address in the one that made it current */

    struct gl_driver driver;
    struct gl_timer timer; /* its driver is set once we know that there are timers */
    struct lookalikes lookalikes;

    GLuint program;
    GLuint framebuffer;
    GLenum list_mode; /* of the display list being compiled, or 0 */
    bool in_begin;    /* between glBegin and glEnd, compiled or not */
    bool own_elapsed; /* the program has a TIME_ELAPSED query active */
    bool untimeable;  /* the program does something that makes any injected query unsafe */
    unsigned group_depth;
    char groups[GROUP_DEPTH_MAX][WIRE_NAME_SIZE];

    /* The open span, and the call in progress. */
    GLuint span_framebuffer;
    bool attachments_changed;
    bool timing_draw;
    uint64_t call_start_ns;
};

/* Finds the context that was just made current, or starts to track it. NULL if memory ran out. */
struct gl_context *gl_context_acquire(const void *display, const void *handle, uintptr_t library);

/* The context is no longer current. */
void gl_context_release(struct gl_context *context);

/*
 * The handle no longer means the context that we know by it; with a NULL handle, none of the
 * display's does.
 */
void gl_context_forget(const void *display, const void *handle);

/* Forgets the contexts whose library has been unloaded. */
void gl_context_forget_unloaded(void);
