/* What the probe knows of each GL context. State is shadowed here because asking GL can stall. */
#pragma once

#include "probe/gl/objects.h"
#include "probe/gl/timer.h"

#define GROUP_DEPTH_MAX 16
#define FUNCTIONS_KNOWN 13

struct label {
    uint64_t hash; /* 0 for none, or if it has yet to be worked out */
    char text[WIRE_NAME_SIZE];
};

/* What names.c last looked up, and for which objects. */
struct bound_names {
    uint32_t changes;
    GLuint program;
    GLuint pipeline;
    GLuint vertex_array;
    GLuint framebuffer;
    uint64_t shader;
    struct label program_label;
    struct label mesh_label;
    struct label target_label;
};

struct gl_context {
    struct gl_context *next;
    const void *display; /* NULL for GLX, whose handles are unique across displays */
    const void *handle;
    unsigned users;         /* two, for a moment, while it passes from thread to thread */
    _Atomic bool destroyed; /* while current; it lives until it is released */
    uintptr_t library;      /* an address in the one that made it current */
    uint32_t serial;        /* these two own its objects */
    uint32_t share_group;

    struct gl_driver driver;
    struct gl_timer timer; /* its driver is set once we know that there are timers */

    GLuint program;
    GLuint pipeline;
    GLuint vertex_array;
    GLuint framebuffer;
    bool program_undrawn;
    uint32_t window_drawn; /* in the frame after so many of the lane's presents */
    GLenum list_mode;      /* of the display list being compiled, or 0 */
    bool in_begin;         /* between glBegin and glEnd, compiled or not */
    bool own_elapsed;      /* the program has a TIME_ELAPSED query active */
    bool untimeable;       /* the program does something that makes any injected query unsafe */
    uint64_t cleared; /* a bit for each render target, since the last frame that a clear ended */

    /* The open span, and the call in progress. */
    GLuint span_framebuffer;
    bool attachments_changed;
    uint32_t part;
    bool cut;         /* the last span was ended only for the plan */
    bool timing_call; /* the call is a part by itself */
    const char *stalling_call;
    enum wire_stall_kind stall;
    uint64_t call_start_ns;
    uint64_t ending_ns; /* when a call that may end the frame began */

    bool has_labels; /* on objects that are its alone */
    unsigned group_depth;
    struct label groups[GROUP_DEPTH_MAX];
    struct bound_names names;
    struct name functions[FUNCTIONS_KNOWN];
};

/* A context was created, perhaps under a handle that has been used before. `shared` may be NULL. */
void gl_context_create(const void *display, const void *handle, const void *shared,
                       uintptr_t library);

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
