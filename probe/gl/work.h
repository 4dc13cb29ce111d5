/*
 * Decides, from the program's GL calls, where spans open and close and which calls are timed.
 * The calls are listed in calls.def.
 */
#pragma once

#include "probe/gl/context.h"
#include "probe/gl/thread.h"

enum call_kind {
    /* These give the GPU work. They open a span, and can be timed. */
    CALL_DRAW,
    CALL_CLEAR,
    CALL_COPY,
    CALL_COMPUTE,
    /* These may hand earlier work to the GPU, or wait for it. */
    CALL_FLUSH,
    CALL_FINISH,
    CALL_READ,
    CALL_FENCE,
    CALL_WAIT,
    CALL_UPLOAD,
};

#define KIND_BIT(kind) (UINT32_C(1) << (kind))

/* Counts a call, and says whether it has to go between work_before() and work_after(). */
static inline bool work_notice(enum call_kind kind)
{
    if (kind == CALL_DRAW)
        gl_thread.lane.work.draws++;
    return __builtin_expect((gl_thread.interest & KIND_BIT(kind)) != 0, 0);
}

void work_before(enum call_kind kind, const char *name, GLsizei count, GLsizei instances);
void work_after(enum call_kind kind);

/* Works out gl_thread.interest. To be called after any change to what it depends on. */
void work_update_interest(void);

/* Opens a span now, for calls that will run where none can be opened. */
void work_open_span(struct gl_context *context);

/* Closes the open span, if that is legal here. `submitting`: the driver is about to flush. */
void work_close_span(struct gl_context *context, bool submitting);

/* Collects the results that are ready, if that is legal here. `context` may be NULL. */
void work_collect(struct gl_context *context, uint64_t now_ns);
