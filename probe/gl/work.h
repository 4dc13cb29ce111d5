/*
 * Decides, from the program's GL calls, where spans open and close and which calls are timed.
 * The calls are listed in calls.def.
 */
#pragma once

#include "probe/gl/context.h"
#include "probe/gl/thread.h"

enum call_kind {
    /* These give the GPU work. They open a span, and can be timed. */
    CALL_DRAW = WIRE_CALL_DRAW,
    CALL_CLEAR = WIRE_CALL_CLEAR,
    CALL_COPY = WIRE_CALL_COPY,
    CALL_COMPUTE = WIRE_CALL_COMPUTE,
    /* These may hand earlier work to the GPU. */
    CALL_FLUSH,
    CALL_FENCE,
    /* So may these, and they can hold the frame up. */
    CALL_FINISH,
    CALL_READ,
    CALL_WAIT,
    CALL_UPLOAD,
    /* These can only hold it up. */
    CALL_BUFFER,
    CALL_COMPILE,
};

#define KIND_BIT(kind) (UINT32_C(1) << (kind))

static inline bool work_interests(enum call_kind kind)
{
    return kind < CALL_BUFFER && __builtin_expect((gl_thread.interest & KIND_BIT(kind)) != 0, 0);
}

/* Counts a call, and says whether it has to go between work_before() and work_after(). */
static inline bool work_notice(enum call_kind kind)
{
    if (kind == CALL_DRAW)
        gl_thread.lane.work.draws++;
    else if (kind < CALL_FLUSH)
        gl_thread.lane.work.others++;
    return work_interests(kind);
}

/* `name` must be a constant. `caller` is the call's return address. */
void work_before(enum call_kind kind, const char *name, GLsizei count, GLsizei instances,
                 const void *caller);
void work_after(enum call_kind kind);

static inline bool work_may_stall(enum call_kind kind)
{
    return kind >= CALL_FINISH;
}

static inline enum wire_stall_kind work_stall_of(enum call_kind kind)
{
    if (kind == CALL_COMPILE)
        return WIRE_STALL_COMPILE;
    return kind == CALL_UPLOAD || kind == CALL_BUFFER ? WIRE_STALL_UPLOAD : WIRE_STALL_SYNC;
}

/* Around a call that may stall. The first returns 0 if it is not being timed. */
static inline uint64_t work_stall_begin(enum call_kind kind)
{
    return gl_thread.times_stalls ? stall_clock_ns(&gl_thread.lane.stalls, work_stall_of(kind)) : 0;
}

static inline void work_stall_end(enum call_kind kind, const char *name, uint64_t since_ns)
{
    if (since_ns != 0)
        stall_end(&gl_thread.lane.stalls, work_stall_of(kind), name, since_ns);
}

/* Nothing may be injected into a display list or between glBegin and glEnd. */
static inline bool work_may_inject(const struct gl_context *context)
{
    return context->list_mode == 0 && !context->in_begin;
}

/* Works out gl_thread.interest. To be called after any change to what it depends on. */
void work_update_interest(void);

/* Opens a span now, for calls that will run where none can be opened. */
void work_open_span(struct gl_context *context);

/* Closes the open span, if that is legal here. `submitting`: the driver is about to flush. */
void work_close_span(struct gl_context *context, bool submitting);

/* Collects the results that are ready, if that is legal here. `context` may be NULL. */
void work_collect(struct gl_context *context, uint64_t now_ns);
