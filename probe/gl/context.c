#include "probe/gl/context.h"

#include "probe/lock.h"
#include "probe/modules.h"

#include <stdlib.h>

static struct gl_context *contexts;
static uint32_t contexts_made;

static void destroy(struct gl_context *context)
{
    gl_timer_abandon(&context->timer);
    probe_lock();

    const struct gl_context *sharer = contexts;
    while (sharer != NULL && sharer->share_group != context->share_group)
        sharer = sharer->next;
    if (sharer == NULL)
        objects_remove_owned(context->share_group);
    objects_remove_owned(context->serial);
    probe_unlock();
    free(context);
}

static struct gl_context *find(const void *display, const void *handle)
{
    struct gl_context *context = contexts;

    while (context != NULL && (context->handle != handle || context->display != display))
        context = context->next;
    return context;
}

static struct gl_context *add(const void *display, const void *handle, uintptr_t library)
{
    struct gl_context *const context = calloc(1, sizeof *context);

    if (context != NULL) {
        context->display = display;
        context->handle = handle;
        context->library = library;
        context->serial = ++contexts_made;
        context->share_group = ++contexts_made;
        context->next = contexts;
        contexts = context;
    }
    return context;
}

void gl_context_create(const void *display, const void *handle, const void *shared,
                       uintptr_t library)
{
    gl_context_forget(display, handle);
    probe_lock();

    const struct gl_context *const sharer = find(display, shared);
    struct gl_context *const context = add(display, handle, library);
    if (context != NULL && sharer != NULL)
        context->share_group = sharer->share_group;
    probe_unlock();
}

struct gl_context *gl_context_acquire(const void *display, const void *handle, uintptr_t library)
{
    probe_lock();

    struct gl_context *context = find(display, handle);
    if (context == NULL)
        context = add(display, handle, library);
    if (context != NULL && context->users++ == 0)
        context->library = library;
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
