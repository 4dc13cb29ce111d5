#include "probe/gl/winsys.h"

#include "probe/boundary.h"
#include "probe/gl/work.h"
#include "probe/link.h"
#include "probe/modules.h"

#include <errno.h>

/* Until leave(), GL calls are an overlay's or the driver's own, and no part of the frame. */
static struct winsys_call enter(void)
{
    const struct winsys_call call = {
        .context = gl_thread.context,
        .draws = gl_thread.lane.work.draws,
    };

    gl_thread.inside = true;
    gl_thread.context = NULL;
    gl_thread.interest = 0;
    gl_thread.times_stalls = false;
    return call;
}

static void leave(struct gl_context *context)
{
    /* A span that could not be closed would swallow the next frame's work. */
    if (context != NULL && context->timer.open != NULL && context->timer.open->spoiled)
        gl_thread.lane.work.unmeasured = true;
    gl_thread.inside = false;
    gl_thread.context = context;
    work_update_interest();
}

/* With no monitor, the probe makes no GL call at all. */
void winsys_examine_if_watched(struct gl_context *context)
{
    gl_thread.watched = link_serial() != 0;
    if (context == NULL || !gl_thread.watched || context->driver.device.serial != 0 ||
        context->in_begin)
        return;
    gl_driver_examine(&context->driver,
                      (gl_get_proc *)modules_find_from(
                          context->library,
                          context->display != NULL ? "eglGetProcAddress" : "glXGetProcAddressARB"));
    if (context->driver.device.description.timer != WIRE_TIMER_NONE)
        gl_timer_start(&context->timer, &context->driver);
}

struct winsys_call winsys_enter_present(void)
{
    if (gl_thread.inside)
        return (struct winsys_call){.nested = true};

    const int error = errno;
    const bool attached = link_serial() != 0;
    struct winsys_call call = enter();

    /* The coarse clock is enough to know when to look for a monitor again. */
    call.begin_ns = clock_read_ns(attached ? CLOCK_MONOTONIC : CLOCK_MONOTONIC_COARSE);
    if (!attached && link_attach(call.begin_ns))
        call.begin_ns = clock_now_ns();
    if (link_serial() != 0)
        stalls_before_present(&gl_thread.lane.stalls, call.begin_ns);
    /* The swap is not left to submit the batch, because it may first wait for the display. */
    if (call.context != NULL)
        work_close_span(call.context, false);
    errno = error;
    return call;
}

void winsys_leave_present(struct winsys_call call, struct surface_key surface, bool presented)
{
    static const struct device no_device;

    if (call.nested)
        return;

    const uint64_t end_ns = link_serial() != 0 ? clock_now_ns() : call.begin_ns;
    const int error = errno;

    gl_thread.lane.work.draws = call.draws;
    stalls_after_present(&gl_thread.lane.stalls, call.begin_ns, end_ns);
    if (presented) {
        winsys_examine_if_watched(call.context);
        work_collect(call.context, end_ns);
        boundary_present(&gl_thread.lane, surface,
                         call.context != NULL ? &call.context->driver.device : &no_device,
                         call.begin_ns, end_ns);
    }
    leave(call.context);
    errno = error;
}

/* Releasing the GLX context leaves an EGL one current, and the reverse. */
static bool changes_nothing(const struct gl_context *current, const struct winsys_binding *binding)
{
    if (current == NULL)
        return binding->context == NULL;
    if (binding->context == NULL)
        return binding->egl != (current->display != NULL);
    return !current->destroyed && current->handle == binding->context &&
           gl_thread.lane.bound.handle == binding->surface.handle;
}

/* Where the release does not flush, neither do we, and so we can't know when a batch starts. */
static void close_for_release(struct gl_context *context)
{
    const bool kept = context->driver.keeps_batch;

    if (kept && context->timer.open != NULL && gl_timer_needs_batches(&context->timer))
        context->timer.open->spoiled = true;
    work_close_span(context, kept);
}

struct winsys_call winsys_enter_bind(const struct winsys_binding *binding)
{
    if (gl_thread.inside)
        return (struct winsys_call){.nested = true};

    const int error = errno;
    const struct winsys_call call = enter();

    /* The library behind a destroyed context may be gone too. */
    if (call.context != NULL && !call.context->destroyed && !changes_nothing(call.context, binding))
        close_for_release(call.context);
    errno = error;
    return call;
}

static struct gl_context *acquire(const struct winsys_binding *binding)
{
    const uint64_t now_ns = clock_now_ns();
    struct gl_context *const context =
        gl_context_acquire(binding->context_display, binding->context, binding->function);

    link_attach(now_ns);
    winsys_examine_if_watched(context);
    /* A context that never presents had its queries submitted when it was last released. */
    if (context != NULL && !context->driver.keeps_batch)
        work_collect(context, now_ns);
    return context;
}

void winsys_leave_bind(struct winsys_call call, const struct winsys_binding *binding, bool bound)
{
    if (call.nested)
        return;

    const int error = errno;
    struct gl_context *context = call.context;

    gl_thread.lane.work.draws = call.draws;
    if (bound && !changes_nothing(context, binding)) {
        if (context != NULL)
            gl_context_release(context);
        context = binding->context != NULL ? acquire(binding) : NULL;
        if (context != NULL)
            frames_bind(&gl_thread.lane, binding->surface);
        else
            frames_release(&gl_thread.lane);
    }
    leave(context);
    errno = error;
}

void winsys_create_context(const void *display, const void *context, const void *shared,
                           uintptr_t function)
{
    const int error = errno;

    if (context != NULL)
        gl_context_create(display, context, shared, function);
    errno = error;
}

void winsys_forget_context(const void *display, const void *context)
{
    const int error = errno;

    gl_context_forget(display, context);
    errno = error;
}

void winsys_destroy_surface(struct surface_key surface)
{
    const int error = errno;

    frames_destroy(surface);
    errno = error;
}
