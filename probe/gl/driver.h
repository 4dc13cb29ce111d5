/* What a context's driver offers for timing, and how its timers behave. */
#pragma once

#include "probe/frames.h"

#include <epoxy/gl.h>

/* When the driver does the work that it is given. */
enum gl_pipeline {
    /* In order, so two timestamps enclose the work between them. */
    PIPELINE_IMMEDIATE,
    /*
     * Tile by tile, starting when a batch is submitted. A timestamp is written again in every
     * tile, so only one that ends a batch means anything.
     */
    PIPELINE_TILED,
    /* Tiled, and part of the work (vertices, copies) is done inside the call that asks for it. */
    PIPELINE_SOFTWARE,
};

/* The driver's own functions, so that what we inject passes no hook. */
struct gl_functions {
    PFNGLGETSTRINGPROC get_string;
    PFNGLGETSTRINGIPROC get_string_i;
    PFNGLGETINTEGERVPROC get_integer;
    PFNGLGETINTEGER64VPROC get_integer_64;
    PFNGLFLUSHPROC flush;
    PFNGLBINDBUFFERPROC bind_buffer;
    PFNGLGENQUERIESPROC gen_queries;
    PFNGLDELETEQUERIESPROC delete_queries;
    PFNGLBEGINQUERYPROC begin_query;
    PFNGLENDQUERYPROC end_query;
    PFNGLQUERYCOUNTERPROC query_counter;
    PFNGLGETQUERYIVPROC get_query;
    PFNGLGETQUERYOBJECTUIVPROC get_result;
    PFNGLGETQUERYOBJECTUI64VPROC get_result_64;
};

struct gl_driver {
    struct gl_functions gl;
    struct device device;
    enum gl_pipeline pipeline;
    bool is_known;      /* its name says which that is */
    uint64_t tick_mask; /* of timestamps; 0 if there are none */
    bool has_clock;     /* the GPU's can be read as of now */
    bool has_elapsed;
    bool has_disjoint;
    bool has_query_buffer;
    bool keeps_batch; /* the program has asked for no flush when the context is released */
};

/* glXGetProcAddress or eglGetProcAddress. */
typedef void (*gl_get_proc(const char *name))(void);

/*
 * Examines the current context, raising no GL error. It calls `get_proc`, which for EGL resets the
 * thread's error, so it must follow an EGL call that succeeded.
 */
void gl_driver_examine(struct gl_driver *driver, gl_get_proc *get_proc);

/* Describes the device afresh, as one of this kind. */
void gl_driver_set_pipeline(struct gl_driver *driver, enum gl_pipeline pipeline);
