#include "probe/gl/work.h"

#include "ipc/clock.h"
#include "ipc/hash.h"

#include <errno.h>
#include <string.h>

#define WORK_KINDS                                                                                 \
    (KIND_BIT(CALL_DRAW) | KIND_BIT(CALL_CLEAR) | KIND_BIT(CALL_COPY) | KIND_BIT(CALL_COMPUTE))

#define SUBMITTING_KINDS (KIND_BIT(CALL_FLUSH) | KIND_BIT(CALL_FINISH))

/* Beyond this many, a frame's GPU time is unknown. It also bounds a thread that never swaps. */
#define FRAME_SPANS_MAX 128

/* Several times what a batch costs a software renderer. */
#define STALL_NS (300 * NS_PER_US)

/* Draws are timed only while this many queries are left, so that frames always come first. */
#define QUERY_RESERVE (QUERIES_MAX / 2)

static const struct {
    uint32_t ends_span;      /* kinds of call before which the driver submits what it has */
    uint32_t split_limit;    /* spans in a frame after which those calls are let pass */
    uint64_t unseen_cost_ns; /* an estimate of what timing one call costs outside our own code */
} pipelines[] = {
    [PIPELINE_IMMEDIATE] = {SUBMITTING_KINDS | KIND_BIT(CALL_READ) | KIND_BIT(CALL_FENCE) |
                                KIND_BIT(CALL_WAIT),
                            32, 20 * NS_PER_US},
    /* Two more batches, each of which loads and stores every tile. */
    [PIPELINE_TILED] = {SUBMITTING_KINDS | KIND_BIT(CALL_READ), UINT32_MAX, NS_PER_MS},
    [PIPELINE_SOFTWARE] = {SUBMITTING_KINDS | KIND_BIT(CALL_READ) | KIND_BIT(CALL_FENCE),
                           UINT32_MAX, 100 * NS_PER_US},
};

_Thread_local struct gl_thread gl_thread;

/* Nothing may be injected into a display list or between glBegin and glEnd. */
static bool may_inject(const struct gl_context *context)
{
    return context->list_mode == 0 && !context->in_begin;
}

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

static uint32_t interest_in(const struct gl_context *context)
{
    if (!may_inject(context))
        return KIND_BIT(CALL_DRAW);
    if (!is_measuring(context))
        return 0;
    if (context->timer.open == NULL)
        return WORK_KINDS | KIND_BIT(CALL_FINISH);
    if (context->driver.pipeline == PIPELINE_SOFTWARE)
        return UINT32_MAX;
    if (target_changed(context) || plan_is_active(&gl_thread.lane.plan))
        return WORK_KINDS | span_ending_kinds(context);
    return span_ending_kinds(context);
}

void work_update_interest(void)
{
    const struct gl_context *const context = gl_thread.context;

    gl_thread.interest = context != NULL ? interest_in(context) : 0;
    if (context != NULL && !is_measuring(context))
        gl_thread.lane.work.unmeasured = true;
}

static bool open_span(struct gl_context *context, const struct wire_cost *draw)
{
    struct work *const work = &gl_thread.lane.work;

    if (work->span_count >= FRAME_SPANS_MAX ||
        (context->own_elapsed && gl_timer_uses_elapsed(&context->timer)) ||
        !gl_timer_open(&context->timer, &work->spans, draw)) {
        work->unmeasured = true;
        return false;
    }
    work->span_count += draw == NULL;
    context->span_framebuffer = context->framebuffer;
    context->attachments_changed = false;
    return true;
}

void work_open_span(struct gl_context *context)
{
    if (may_inject(context) && is_measuring(context) && context->timer.open == NULL)
        open_span(context, NULL);
}

void work_close_span(struct gl_context *context, bool submitting)
{
    if (context->timer.open == NULL)
        return;
    if (!may_inject(context)) {
        context->timer.open->spoiled = true;
        return;
    }
    gl_timer_close(&context->timer, submitting);
}

void work_collect(struct gl_context *context, uint64_t now_ns)
{
    if (context != NULL && context->timer.count > 0 && context->timer.open == NULL &&
        !context->in_begin)
        gl_timer_collect(&context->timer, now_ns);
}

static const char *innermost_group(const struct gl_context *context)
{
    const unsigned depth = context->group_depth;

    return depth == 0 ? ""
                      : context->groups[(depth < GROUP_DEPTH_MAX ? depth : GROUP_DEPTH_MAX) - 1];
}

/* Shows the call to the sampler, and gives it a span of its own if it is to be timed. */
static void sample(struct gl_context *context, enum call_kind kind, const char *name, GLsizei count,
                   GLsizei instances)
{
    const GLuint program = kind == CALL_DRAW || kind == CALL_COMPUTE ? context->program : 0;
    const char *const group = innermost_group(context);
    const uint64_t place = (uint64_t)program << 32 | context->framebuffer;
    const uint64_t size = (uint64_t)(uint32_t)count << 32 | (uint32_t)instances;
    const uint64_t signature =
        hash_mix(hash_mix(hash_mix(hash_text(group), (uintptr_t)name), place), size);
    struct plan *const plan = &gl_thread.lane.plan;
    uint64_t key;

    if (!plan_takes(plan, &context->lookalikes, signature, &key) ||
        query_pool_available(&context->timer.pool) < QUERY_RESERVE)
        return;

    const uint64_t start_ns = clock_now_ns();
    struct wire_cost draw = {
        .key = key,
        .round = plan->round,
        .count = count > 0 ? (uint32_t)count : 0,
        .instances = instances > 0 ? (uint32_t)instances : 0,
        .program = program,
        .framebuffer = context->framebuffer,
    };
    wire_set_text(draw.call, sizeof draw.call, name, SIZE_MAX);
    wire_set_text(draw.pass, sizeof draw.pass, group, SIZE_MAX);
    work_close_span(context, false);
    context->timing_draw = open_span(context, &draw);
    plan->cost_ns += clock_now_ns() - start_ns + pipelines[context->driver.pipeline].unseen_cost_ns;
}

void work_before(enum call_kind kind, const char *name, GLsizei count, GLsizei instances)
{
    struct gl_context *const context = gl_thread.context;
    const int error = errno;

    if (!may_inject(context)) {
        /* It is compiled and not run, or it is part of the draw that glBegin started. */
        if (context->list_mode == GL_COMPILE || context->in_begin)
            gl_thread.lane.work.draws--;
        return;
    }
    if ((KIND_BIT(kind) & WORK_KINDS) != 0) {
        if (context->timer.open != NULL && target_changed(context))
            work_close_span(context, false);
        if (plan_is_active(&gl_thread.lane.plan))
            sample(context, kind, name, count, instances);
        work_open_span(context);
    } else if ((KIND_BIT(kind) & span_ending_kinds(context)) != 0) {
        work_close_span(context, (KIND_BIT(kind) & SUBMITTING_KINDS) != 0);
    }
    if (context->driver.pipeline == PIPELINE_SOFTWARE && context->timer.open != NULL)
        context->call_start_ns = clock_now_ns();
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

void work_after(enum call_kind kind)
{
    struct gl_context *const context = gl_thread.context;
    const int error = errno;

    if (context == NULL || !may_inject(context))
        return;

    const uint64_t inside_ns =
        context->call_start_ns != 0 ? clock_now_ns() - context->call_start_ns : 0;
    if (context->timer.open != NULL)
        context->timer.open->inside_ns += inside_ns;
    context->call_start_ns = 0;

    if (context->timing_draw) {
        const uint64_t start_ns = clock_now_ns();

        work_close_span(context, false);
        context->timing_draw = false;
        gl_thread.lane.plan.cost_ns += clock_now_ns() - start_ns;
    } else if (context->driver.pipeline == PIPELINE_SOFTWARE &&
               submitted_unasked(kind, inside_ns)) {
        work_close_span(context, false);
    } else if (kind == CALL_FINISH) {
        /* Everything is ready now, and for a program's last frames there is no later present. */
        work_collect(context, clock_now_ns());
    }
    work_update_interest();
    errno = error;
}
