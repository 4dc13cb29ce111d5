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

/* What an entry hands to the hook's body, beside the arguments. */
struct hook_call {
    uintptr_t target;
    const void *caller;
};

extern _Thread_local struct hook_call hook_call __attribute__((tls_model("initial-exec")));

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements

/* The entries share one body, since the probe's size is memory in the program. */
#define HOOK_ENTRY(id, n, type, gives, signature)                                                  \
    type id##_##n(PARAMS_##signature)                                                              \
    {                                                                                              \
        hook_call.target = atomic_load_explicit(&id.targets[n], memory_order_relaxed);             \
        hook_call.caller = __builtin_return_address(0);                                            \
        gives id##_body(ARGS_##signature);                                                         \
    }

/*
 * `gives` is `return`, or nothing for a void function. The pointer type comes from libepoxy's
 * header, so the compiler checks each signature against the Khronos registry.
 */
#define HOOK_ANY(id, name, pointer, type, gives, failure, signature, ...)                          \
    __attribute__((visibility("default"))) type id##_0(PARAMS_##signature) __asm__(name);          \
    static __typeof__(id##_0) id##_1, id##_2, id##_3;                                              \
    static struct hook id __attribute__((used, section("hooks"), aligned(sizeof(void *)))) = {     \
        name,                                                                                      \
        {(void (*)(void))id##_0, (void (*)(void))id##_1, (void (*)(void))id##_2,                   \
         (void (*)(void))id##_3},                                                                  \
        {0}};                                                                                      \
    __attribute__((noinline)) static type id##_body(PARAMS_##signature)                            \
    {                                                                                              \
        __attribute__((unused)) const void *const caller = hook_call.caller;                       \
        uintptr_t target = hook_call.target;                                                       \
        if (__builtin_expect(target == 0, 0) && (target = hook_resolve(&id)) == 0)                 \
            return failure;                                                                        \
        type (*const real)(PARAMS_##signature) = (__typeof__(pointer))target;                      \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    HOOK_ENTRY(id, 0, type, gives, signature)                                                      \
    HOOK_ENTRY(id, 1, type, gives, signature)                                                      \
    HOOK_ENTRY(id, 2, type, gives, signature)                                                      \
    HOOK_ENTRY(id, 3, type, gives, signature)

/*
 * These define a hook whose body, the last argument, has the driver's function as `real`, the
 * return address as `caller`, and the parameters as a1, a2 and so on. libepoxy makes every GL name
 * a macro, so callers must paste or quote the name themselves.
 */
#define HOOK_DEFINE(id, name, pointer, type, failure, signature, ...)                              \
    HOOK_ANY(id, name, pointer, type, return, failure, signature, __VA_ARGS__)
#define HOOK_DEFINE_VOID(id, name, pointer, signature, ...)                                        \
    HOOK_ANY(id, name, pointer, void, , , signature, __VA_ARGS__)

/* A hook for a function that returns `type`, or `failure` if there is nothing to forward to. */
#define HOOK(name, type, failure, signature, ...)                                                  \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, type, failure, signature, __VA_ARGS__)

#define HOOK_VOID(name, signature, ...)                                                            \
    HOOK_DEFINE_VOID(hook_##name, #name, epoxy_##name, signature, __VA_ARGS__)

/* A hook that evaluates `notice` if there is a current `context`, and passes the call on. */
#define WATCH(name, signature, notice)                                                             \
    HOOK_DEFINE_VOID(hook_##name, #name, epoxy_##name, signature, {                                \
        struct gl_context *const context = gl_thread.context;                                      \
        if (context != NULL)                                                                       \
            (notice);                                                                              \
        real(ARGS_##signature);                                                                    \
    })

// NOLINTEND(bugprone-macro-parentheses)
