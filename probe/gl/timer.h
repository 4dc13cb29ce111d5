/*
 * Measures spans with GL timer queries, one at a time, and never waits for a result.
 * docs/measuring.md explains the three methods. The timer's context must be current.
 */
#pragma once

#include "probe/gl/queries.h"
#include "probe/gl/trial.h"

/* A span whose queries are with the driver. Times are the CPU's. */
struct bracket {
    struct span *span; /* NULL for the control of a trial */
    GLuint opening;    /* a timestamp before the work, or 0 */
    GLuint closing;    /* a timestamp after it, or TIME_ELAPSED around it */
    bool spoiled;
    enum trial_role role;
    bool ends_trial_frame;
    uint64_t opened_ns;
    uint64_t submitted_ns;
    uint64_t flushed_ticks; /* on trial: when the flush was surely over, and how long it took */
    uint64_t flushing_ns;
    uint64_t polled_ns;
    uint64_t inside_ns; /* work that a software renderer did inside the program's calls */
    uint64_t thread_ns; /* of a part: the thread's CPU time at the opening, and then since; or 0 */
};

/* All zeroes until gl_timer_start(). */
struct gl_timer {
    struct gl_driver *driver;
    struct trial trial;
    struct query_pool pool;
    struct bracket brackets[QUERIES_MAX]; /* a ring; the newest may be open */
    unsigned oldest;
    unsigned count;
    struct bracket *open;
    bool disjoint_unseen;     /* we read GL_GPU_DISJOINT_EXT, which clears it, before the program */
    uint64_t clock_offset_ns; /* the GPU's clock minus the CPU's */
    uint64_t calibrated_ns;
    uint64_t idle_since_ns; /* see software_elapsed_result() */
    uint64_t last_end_ticks;
    uint64_t blind_until_ns; /* if that is unknown: when the span had surely ended; otherwise 0 */
};

/* Whether the driver's timers need each span to be a batch of its own. */
static inline bool gl_timer_needs_batches(const struct gl_timer *timer)
{
    return timer->driver->pipeline != PIPELINE_IMMEDIATE || timer->trial.running;
}

/* Whether spans are TIME_ELAPSED queries, of which only one can be active. */
static inline bool gl_timer_uses_elapsed(const struct gl_timer *timer)
{
    return timer->driver->tick_mask == 0;
}

/* The driver has timers. */
void gl_timer_start(struct gl_timer *timer, struct gl_driver *driver);

/* Opens a span of `frame`, as span_open() does, at `now_ns` or later. Fails if the pool is full. */
bool gl_timer_open(struct gl_timer *timer, struct span_list *frame, uint32_t part, bool on_window,
                   uint64_t now_ns);

/* Closes the open span, if any. `submitting` says that the program is about to flush. */
void gl_timer_close(struct gl_timer *timer, bool submitting);

/* Resolves the spans whose results are ready. None may be open. `draws` is the frame's so far. */
void gl_timer_collect(struct gl_timer *timer, uint32_t draws, uint64_t now_ns);

/* The program is about to use a query name that the pool owns. */
void gl_timer_yield_name(struct gl_timer *timer, GLuint name);

/* The program has read GL_GPU_DISJOINT_EXT as `disjoint`. Returns what it would have read. */
bool gl_timer_share_disjoint(struct gl_timer *timer, bool disjoint);

/* Resolves every span as unknown, without calling GL: the context is gone. */
void gl_timer_abandon(struct gl_timer *timer);
