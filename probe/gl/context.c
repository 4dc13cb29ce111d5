#include "probe/gl/context.h"

#include "probe/lock.h"
#include "probe/modules.h"

#include <stdlib.h>

static struct gl_context *contexts;

static void destroy(struct gl_context *context)
{
    gl_timer_abandon(&context->timer);
    free(context);
}

struct gl_context *gl_context_acquire(const void *display, const void *handle, uintptr_t library)
{
    probe_lock();

    struct gl_context *context = contexts;
    while (context != NULL && (context->handle != handle || context->display != display))
        context = context->next;
    if (context == NULL && (context = calloc(1, sizeof *context)) != NULL) {
        context->display = display;
        context->handle = handle;
        context->library = library;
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

/* What to forget. */
struct pattern {
    const void *display;
    const void *handle;
    bool unloaded;
};

static bool matches(const struct gl_context *context, struct pattern pattern)
{
    if (pattern.unloaded)
        return modules_rank(context->library) < 0;
    return context->display == pattern.display &&
           (pattern.handle == NULL || context->handle == pattern.handle);
}

static void forget(struct pattern pattern)
{
    struct gl_context *unused = NULL;

    probe_lock();
    for (struct gl_context **place = &contexts; *place != NULL;) {
        struct gl_context *const context = *place;

        if (!matches(context, pattern)) {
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

void gl_context_forget(const void *display, const void *handle)
{
    forget((struct pattern){.display = display, .handle = handle});
}

void gl_context_forget_unloaded(void)
{
    forget((struct pattern){.unloaded = true});
}
