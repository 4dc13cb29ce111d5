#include "probe/gl/work.h"

#include "probe/boundary.h"
#include "probe/gl/ends.h"
#include "probe/gl/names.h"
#include "probe/gl/programs.h"

#include <errno.h>

#define WORK_KINDS                                                                                 \
    (KIND_BIT(CALL_DRAW) | KIND_BIT(CALL_CLEAR) | KIND_BIT(CALL_COPY) | KIND_BIT(CALL_COMPUTE))

#define SHADING_KINDS (KIND_BIT(CALL_DRAW) | KIND_BIT(CALL_COMPUTE))
#define SUBMITTING_KINDS (KIND_BIT(CALL_FLUSH) | KIND_BIT(CALL_FINISH))

/* Beyond this many, a frame's GPU time is unknown. It also bounds a thread that never swaps. */
#define FRAME_SPANS_MAX 128

/* Several times what a batch costs a software renderer. */
#define STALL_NS (300 * NS_PER_US)

/* Draws are timed only while this many queries are left, so that frames always come first. */
#define QUERY_RESERVE (QUERIES_MAX / 2)

static const struct {
    uint32_t ends_span;   /* kinds of call before which the driver submits what it has */
    uint32_t split_limit; /* spans in a frame after which those calls are let pass */
} pipelines[] = {
    [PIPELINE_IMMEDIATE] = {SUBMITTING_KINDS | KIND_BIT(CALL_READ) | KIND_BIT(CALL_FENCE) |
                                KIND_BIT(CALL_WAIT),
                            32},
    [PIPELINE_TILED] = {SUBMITTING_KINDS | KIND_BIT(CALL_READ), UINT32_MAX},
    [PIPELINE_SOFTWARE] = {SUBMITTING_KINDS | KIND_BIT(CALL_READ) | KIND_BIT(CALL_FENCE),
                           UINT32_MAX},
};

_Thread_local struct gl_thread gl_thread;

static bool is_measuring(const struct gl_context *context)
{
    return gl_thread.watched && context->timer.driver != NULL && !context->untimeable &&
           !gl_thread.lane.work.unmeasured;
}

/* A tile-based driver starts on a render target when the program draws to the next. */
static bool target_changed(const struct gl_context *context)
{
    return gl_timer_needs_batches(&context->timer) &&
           (context->framebuffer != context->span_framebuffer || context->attachments_changed);
}

static uint32_t span_ending_kinds(const struct gl_context *context)
{
    const enum gl_pipeline pipeline = context->driver.pipeline;

    return gl_thread.lane.work.span_count < pipelines[pipeline].split_limit
               ? pipelines[pipeline].ends_span
               : 0;
}

static uint32_t span_interest(const struct gl_context *context)
{
    if (!is_measuring(context))
        return 0;
    if (context->timer.open == NULL)
        return WORK_KINDS | KIND_BIT(CALL_FINISH) | (context->cut ? span_ending_kinds(context) : 0);
    if (context->driver.pipeline == PIPELINE_SOFTWARE)
        return UINT32_MAX;
    if (target_changed(context) || plan_is_active(&gl_thread.lane.plan))
        return WORK_KINDS | span_ending_kinds(context);
    return span_ending_kinds(context);
}

/* Mesa on X11 waits for the display there, and not in the swap. */
static uint32_t acquiring_kinds(const struct gl_context *context)
{
    return gl_thread.watched && context->framebuffer == 0 &&
                   context->window_drawn != gl_thread.lane.presents
               ? WORK_KINDS & ~KIND_BIT(CALL_COMPUTE)
               : 0;
}

static uint32_t interest_in(const struct gl_context *context)
{
    if (!work_may_inject(context))
        return KIND_BIT(CALL_DRAW);
    return span_interest(context) | (boundary_wanted() != 0 ? SUBMITTING_KINDS : 0) |
           (context->program_undrawn ? SHADING_KINDS : 0) | acquiring_kinds(context);
}

void work_update_interest(void)
{
    const struct gl_context *const context = gl_thread.context;

    gl_thread.interest = context != NULL ? interest_in(context) : 0;
    gl_thread.times_stalls = context != NULL && gl_thread.watched;
    if (context != NULL && !is_measuring(context))
        gl_thread.lane.work.unmeasured = true;
}

/* Only a software renderer's spans are dated by this. The coarse clock is never ahead. */
static uint64_t opening_ns(const struct gl_context *context)
{
    return clock_read_ns(gl_thread.lane.stalls.quick &&
                                 context->driver.pipeline != PIPELINE_SOFTWARE
                             ? CLOCK_MONOTONIC_COARSE
                             : CLOCK_MONOTONIC);
}

static void open_span(struct gl_context *context, uint32_t part)
{
    struct work *const work = &gl_thread.lane.work;

    if (work->span_count >= FRAME_SPANS_MAX ||
        (context->own_elapsed && gl_timer_uses_elapsed(&context->timer)) ||
        !gl_timer_open(&context->timer, &work->spans, part, context->framebuffer == 0,
                       opening_ns(context))) {
        work->unmeasured = true;
        return;
    }
    if (context->cut)
        gl_thread.lane.plan.cuts++;
    else
        work->span_count++;
    context->cut = false;
    context->span_framebuffer = context->framebuffer;
    context->attachments_changed = false;
}

void work_open_span(struct gl_context *context)
{
    if (work_may_inject(context) && is_measuring(context) && context->timer.open == NULL)
        open_span(context, plan_is_active(&gl_thread.lane.plan) ? context->part : NO_PART);
}

void work_close_span(struct gl_context *context, bool submitting)
{
    context->cut = false;
    if (context->timer.open == NULL)
        return;
    if (!work_may_inject(context)) {
        context->timer.open->spoiled = true;
        return;
    }
    gl_timer_close(&context->timer, submitting);
}

void work_collect(struct gl_context *context, uint64_t now_ns)
{
    if (context != NULL && context->timer.count > 0 && context->timer.open == NULL &&
        !context->in_begin)
        gl_timer_collect(&context->timer, gl_thread.lane.work.draws, now_ns);
}

/* After a flush, a software renderer's threads may take the core. That time is not the plan's cost.
 */
static uint64_t cost_clock_ns(const struct gl_context *context)
{
    return clock_read_ns(context->driver.device.defers ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
}

/* Ends the open span where it would not have ended without the plan. */
static void cut(struct gl_context *context)
{
    if (context->timer.open == NULL)
        return;
    work_close_span(context, false);
    if (gl_thread.lane.plan.isolated && !gl_timer_needs_batches(&context->timer))
        context->driver.gl.flush();
    context->cut = true;
}

static void enter_part(struct gl_context *context, uint32_t part)
{
    struct plan *const plan = &gl_thread.lane.plan;
    const uint64_t start_ns = cost_clock_ns(context);
    const uint32_t floor = plan_take_floor(plan);

    cut(context);
    if (floor != NO_PART) {
        open_span(context, floor);
        cut(context);
    }
    context->part = part;
    work_open_span(context);
    plan->cost_ns += cost_clock_ns(context) - start_ns;
}

static void sample(struct gl_context *context, const char *name, struct call *call)
{
    struct plan *const plan = &gl_thread.lane.plan;

    names_describe(context, name, call);

    uint32_t part = plan_show(plan, call);
    if (context->timer.open == NULL)
        context->part = NO_PART;
    if (part != context->part && query_pool_available(&context->timer.pool) < QUERY_RESERVE) {
        plan_miss(plan, part);
        part = NO_PART;
    }
    if (part != context->part)
        enter_part(context, part);
    context->timing_call = part != NO_PART && plan_is_single(plan, part);
}

static enum wire_boundary boundary_of(enum call_kind kind)
{
    return kind == CALL_FINISH ? WIRE_BOUNDARY_FINISH : WIRE_BOUNDARY_FLUSH;
}

static void expect_stall(struct gl_context *context, enum call_kind kind, const char *name)
{
    if ((KIND_BIT(kind) & acquiring_kinds(context)) != 0) {
        context->window_drawn = gl_thread.lane.presents;
        context->stalling_call = name;
        context->stall = WIRE_STALL_ACQUIRE;
    }
    /* Drivers finish compiling a program when it is first drawn with. */
    if (context->program_undrawn && (KIND_BIT(kind) & SHADING_KINDS) != 0) {
        context->program_undrawn = false;
        if (programs_take_undrawn(context->program) && gl_thread.times_stalls) {
            context->stalling_call = name;
            context->stall = WIRE_STALL_COMPILE;
        }
    }
}

void work_before(enum call_kind kind, const char *name, GLsizei count, GLsizei instances,
                 const void *caller)
{
    struct gl_context *const context = gl_thread.context;
    const bool had_span = context->timer.open != NULL;
    const int error = errno;

    if (!work_may_inject(context)) {
        /* It is compiled and not run, or it is part of the draw that glBegin started. */
        if (context->list_mode == GL_COMPILE || context->in_begin)
            gl_thread.lane.work.draws--;
        return;
    }
    if ((KIND_BIT(kind) & SUBMITTING_KINDS) != 0)
        ends_before(context, boundary_of(kind));
    if ((KIND_BIT(kind) & WORK_KINDS) != 0) {
        if (context->timer.driver != NULL && target_changed(context))
            work_close_span(context, false);
        if (plan_is_active(&gl_thread.lane.plan) && is_measuring(context))
            sample(context, name,
                   &(struct call){.kind = (enum wire_call)kind,
                                  .count = count > 0 ? (uint32_t)count : 0,
                                  .instances = instances > 0 ? (uint32_t)instances : 0,
                                  .caller = caller});
        work_open_span(context);
    } else if ((KIND_BIT(kind) & span_ending_kinds(context)) != 0) {
        work_close_span(context, (KIND_BIT(kind) & SUBMITTING_KINDS) != 0);
    }
    expect_stall(context, kind, name);
    if (context->driver.pipeline == PIPELINE_SOFTWARE && context->timer.open != NULL)
        context->call_start_ns = clock_now_ns();
    else if (context->stalling_call != NULL)
        context->call_start_ns = had_span || context->timer.open == NULL
                                     ? clock_now_ns()
                                     : context->timer.open->opened_ns;
    errno = error;
}

/*
 * A software renderer may copy by drawing to a target of its own, and an upload or a wait that took
 * long has finished earlier work. The span ends there, so that a wait for the spans before it is
 * seen to overlap them.
 */
static bool submitted_unasked(enum call_kind kind, uint64_t inside_ns)
{
    return kind == CALL_COPY ||
           ((kind == CALL_UPLOAD || kind == CALL_WAIT) && inside_ns > STALL_NS);
}

static uint64_t time_inside_ns(const struct gl_context *context)
{
    const uint64_t start_ns = context->call_start_ns;

    if (start_ns == 0 || (context->driver.pipeline != PIPELINE_SOFTWARE &&
                          !stall_is_possible(&gl_thread.lane.stalls, start_ns)))
        return 0;
    return clock_now_ns() - start_ns;
}

void work_after(enum call_kind kind)
{
    struct gl_context *const context = gl_thread.context;
    const int error = errno;

    if (context == NULL || !work_may_inject(context))
        return;

    const bool software = context->driver.pipeline == PIPELINE_SOFTWARE;
    const uint64_t inside_ns = time_inside_ns(context);
    if (context->timer.open != NULL && software)
        context->timer.open->inside_ns += inside_ns;
    if (context->stalling_call != NULL &&
        (context->stall == WIRE_STALL_COMPILE || inside_ns > STALL_NS))
        stall_add(&gl_thread.lane.stalls, context->stall, context->stalling_call, inside_ns);
    context->call_start_ns = 0;
    context->stalling_call = NULL;

    if ((software && submitted_unasked(kind, inside_ns)) ||
        (context->timer.open != NULL && context->timer.open->role == TRIAL_FIRST_ON_WINDOW)) {
        work_close_span(context, false);
    } else if (context->timing_call) {
        const uint64_t start_ns = cost_clock_ns(context);

        cut(context);
        gl_thread.lane.plan.cost_ns += cost_clock_ns(context) - start_ns;
    } else if (kind == CALL_FINISH) {
        /* Everything is ready now, and for a program's last frames there is no later present. */
        work_collect(context, clock_now_ns());
    }
    context->timing_call = false;
    if ((KIND_BIT(kind) & SUBMITTING_KINDS) != 0)
        ends_after(context, boundary_of(kind));
    work_update_interest();
    errno = error;
}
