/* Turns each line of calls.def into a hook. */
#include "probe/gl/ends.h"
#include "probe/gl/hook.h"
#include "probe/gl/work.h"

#include <epoxy/egl.h>
#include <epoxy/glx.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements

/* `call` is the statement that calls the driver. */
#define AROUND(kind, name, count, instances, call)                                                 \
    const bool noticed = work_notice(kind);                                                        \
    if (noticed)                                                                                   \
        work_before(kind, name, count, instances, caller);                                         \
    const uint64_t since_ns = work_may_stall(kind) ? work_stall_begin(kind) : 0;                   \
    call;                                                                                          \
    if (since_ns != 0)                                                                             \
        work_stall_end(kind, name, since_ns);                                                      \
    if (noticed)                                                                                   \
    work_after(kind)

/* The usual draw ends in a jump to the driver. */
#define FORWARD(kind, name, count, instances, arguments)                                           \
    if (!work_may_stall(kind) && !work_interests(kind)) {                                          \
        work_notice(kind);                                                                         \
        real arguments;                                                                            \
        return;                                                                                    \
    }                                                                                              \
    AROUND(kind, name, count, instances, real arguments)

#define CALL(kind, name, count, instances, signature)                                              \
    HOOK_DEFINE_VOID(hook_##name, #name, epoxy_##name, signature,                                  \
                     { FORWARD(CALL_##kind, #name, count, instances, (ARGS_##signature)); })

#define CALL_RETURNING(kind, name, type, failure, signature)                                       \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, type, failure, signature, {                      \
        AROUND(CALL_##kind, #name, 0, 0, type result = real(ARGS_##signature));                    \
        return result;                                                                             \
    })

#define CALL_CLEARING(name, of_colour, framebuffer, signature)                                     \
    HOOK_DEFINE_VOID(hook_##name, #name, epoxy_##name, signature, {                                \
        struct gl_context *const context = gl_thread.context;                                      \
        if (context != NULL && (of_colour))                                                        \
            ends_before_clear(context, framebuffer);                                               \
        FORWARD(CALL_CLEAR, #name, 0, 0, (ARGS_##signature));                                      \
    })

#define CALL_MAPPING(name, reads, signature)                                                       \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, void *, NULL, signature, {                       \
        const enum call_kind kind = (reads) ? CALL_WAIT : CALL_BUFFER;                             \
        AROUND(kind, #name, 0, 0, void *const result = real(ARGS_##signature));                    \
        return result;                                                                             \
    })
// NOLINTEND(bugprone-macro-parentheses)

#include "probe/gl/calls.def"
