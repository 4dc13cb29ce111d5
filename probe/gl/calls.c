/* Turns each line of calls.def into a hook. */
#include "probe/gl/hook.h"
#include "probe/gl/work.h"

#include <epoxy/egl.h>
#include <epoxy/glx.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define CALL(kind, name, count, instances, signature)                                              \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, void, (PARAMS_##signature), return, {            \
        if (!work_notice(CALL_##kind)) {                                                           \
            real(ARGS_##signature);                                                                \
            return;                                                                                \
        }                                                                                          \
        work_before(CALL_##kind, #name, count, instances);                                         \
        real(ARGS_##signature);                                                                    \
        work_after(CALL_##kind);                                                                   \
    })

#define CALL_RETURNING(kind, name, type, failure, signature)                                       \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, type, (PARAMS_##signature), return (failure), {  \
        if (!work_notice(CALL_##kind))                                                             \
            return real(ARGS_##signature);                                                         \
        work_before(CALL_##kind, #name, 0, 0);                                                     \
        type result = real(ARGS_##signature);                                                      \
        work_after(CALL_##kind);                                                                   \
        return result;                                                                             \
    })
// NOLINTEND(bugprone-macro-parentheses)

#include "probe/gl/calls.def"
