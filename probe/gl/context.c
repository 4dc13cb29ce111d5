#include "probe/gl/context.h"

#include "probe/lock.h"

#include <stdlib.h>

static struct gl_context *contexts;

static void destroy(struct gl_context *context)
{
    gl_timer_abandon(&context->timer);
    free(context);
}

struct gl_context *gl_context_acquire(const void *display, const void *handle)
{
    probe_lock();

    struct gl_context *context = contexts;
    while (context != NULL && (context->handle != handle || context->display != display))
        context = context->next;
    if (context == NULL && (context = calloc(1, sizeof *context)) != NULL) {
        context->display = display;
        context->handle = handle;
        context->next = contexts;
        contexts = context;
    }
    if (context != NULL)
        context->users++;
    probe_unlock();
    return context;
}

void gl_context_release(struct gl_context *context)
{
    probe_lock();
    const bool unused = --context->users == 0 && context->destroyed;
    probe_unlock();
    if (unused)
        destroy(context);
}

void gl_context_forget(const void *display, const void *handle)
{
    struct gl_context *unused = NULL;

    probe_lock();
    for (struct gl_context **place = &contexts; *place != NULL;) {
        struct gl_context *const context = *place;

        if (context->display != display || (handle != NULL && context->handle != handle)) {
            place = &context->next;
            continue;
        }
        *place = context->next;
        context->destroyed = true;
        if (context->users == 0) {
            context->next = unused;
            unused = context;
        }
    }
    probe_unlock();

    while (unused != NULL) {
        struct gl_context *const context = unused;

        unused = context->next;
        destroy(context);
    }
}
