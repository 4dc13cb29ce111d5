/*
 * A hook stands between the program and one function of the driver.
 *
 * One name can mean several functions in a process: libGL's and libGLESv2's, a translation
 * layer's, another preload's. So a hook has several entries, and each forwards to exactly the
 * address that the program would have had without us. Entry 0 is the exported symbol, for linked
 * callers. The others are handed out in place of what dlsym() or a GetProcAddress found.
 */
#pragma once

#include "probe/gl/signature.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define HOOK_ENTRIES 4

struct hook {
    const char *name;
    void (*entries[HOOK_ENTRIES])(void);
    _Atomic uintptr_t targets[HOOK_ENTRIES];
};

/* Finds the target of the exported entry. Returns 0 if nothing below us has the function. */
__attribute__((cold)) uintptr_t hook_resolve(struct hook *hook);

/* The hook of this name, or NULL. */
struct hook *hook_find(const char *name);

/* What to give the code at `caller`, which looked up `name` and would have got `found`. */
uintptr_t hook_offer(const char *name, uintptr_t found, const void *caller);

/* Forgets the targets in modules that are no longer loaded. Returns whether there were any. */
bool hook_forget_unloaded(void);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements

/*
 * The pointer type comes from libepoxy's header, so the compiler checks each signature against the
 * Khronos registry. `missing` is the statement for when there is nothing to forward to.
 */
#define HOOK_ENTRY(id, n, pointer, type, params, missing, ...)                                     \
    type id##_##n params                                                                           \
    {                                                                                              \
        uintptr_t target = atomic_load_explicit(&id.targets[n], memory_order_relaxed);             \
        if (__builtin_expect(target == 0, 0) && (target = hook_resolve(&id)) == 0)                 \
            missing;                                                                               \
        type(*const real) params = (__typeof__(pointer))target;                                    \
        __VA_ARGS__;                                                                               \
    }

/*
 * Defines a hook whose body, the last argument, has the driver's function as `real` and the
 * parameters as a1, a2 and so on. libepoxy makes every GL name a macro, so callers must paste or
 * quote the name themselves.
 */
#define HOOK_DEFINE(id, name, pointer, type, params, missing, ...)                                 \
    __attribute__((visibility("default"))) type id##_0 params __asm__(name);                       \
    static __typeof__(id##_0) id##_1, id##_2, id##_3;                                              \
    static struct hook id __attribute__((used, section("hooks"), aligned(sizeof(void *)))) = {     \
        name,                                                                                      \
        {(void (*)(void))id##_0, (void (*)(void))id##_1, (void (*)(void))id##_2,                   \
         (void (*)(void))id##_3},                                                                  \
        {0}};                                                                                      \
    HOOK_ENTRY(id, 0, pointer, type, params, missing, __VA_ARGS__)                                 \
    HOOK_ENTRY(id, 1, pointer, type, params, missing, __VA_ARGS__)                                 \
    HOOK_ENTRY(id, 2, pointer, type, params, missing, __VA_ARGS__)                                 \
    HOOK_ENTRY(id, 3, pointer, type, params, missing, __VA_ARGS__)

/* A hook for a function that returns `type`, or `failure` if there is nothing to forward to. */
#define HOOK(name, type, failure, signature, ...)                                                  \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, type, (PARAMS_##signature), return (failure),    \
                __VA_ARGS__)

#define HOOK_VOID(name, signature, ...)                                                            \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, void, (PARAMS_##signature), return, __VA_ARGS__)

/* A hook that evaluates `notice` if there is a current `context`, and passes the call on. */
#define WATCH(name, signature, notice)                                                             \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, void, (PARAMS_##signature), return, {            \
        struct gl_context *const context = gl_thread.context;                                      \
        if (context != NULL)                                                                       \
            (notice);                                                                              \
        real(ARGS_##signature);                                                                    \
    })

// NOLINTEND(bugprone-macro-parentheses)
