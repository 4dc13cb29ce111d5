/*
 * Hands hooks to programs that look GL up with dlsym(), and nothing else to anyone.
 *
 * glibc goes by dlsym()'s return address to give RTLD_NEXT and RTLD_DEFAULT their meaning. So our
 * dlsym is a few instructions that ask dlsym_choose() who is to answer, and then jump there with
 * the caller's return address in place. A C compiler does not promise such a jump.
 */
#include "probe/gl/context.h"
#include "probe/gl/hook.h"
#include "probe/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

/* Sanitizer runtimes call dlsym() before they are ready to run instrumented code. */
#if defined(__clang__)
#define BEFORE_RUNTIME __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define BEFORE_RUNTIME __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

#if defined(__x86_64__)
#define FIRST_DLSYM_VERSION "GLIBC_2.2.5"
#define DLSYM_CODE                                                                                 \
    "endbr64\n"                                                                                    \
    "push %rdi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "push %rsi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "push %rsi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "call dlsym_choose\n"                                                                          \
    "pop %rsi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "pop %rsi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "pop %rdi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "jmp *%rax\n"
#elif defined(__i386__)
#define FIRST_DLSYM_VERSION "GLIBC_2.0"
#define DLSYM_CODE                                                                                 \
    "endbr32\n"                                                                                    \
    "push %eax\n .cfi_adjust_cfa_offset 4\n"                                                       \
    "pushl 12(%esp)\n .cfi_adjust_cfa_offset 4\n"                                                  \
    "pushl 12(%esp)\n .cfi_adjust_cfa_offset 4\n"                                                  \
    "call dlsym_choose\n"                                                                          \
    "add $12, %esp\n .cfi_adjust_cfa_offset -12\n"                                                 \
    "jmp *%eax\n"
#elif defined(__aarch64__)
#define FIRST_DLSYM_VERSION "GLIBC_2.17"
#define DLSYM_CODE                                                                                 \
    "hint #34\n" /* bti c */                                                                       \
    "stp x29, x30, [sp, #-32]!\n .cfi_adjust_cfa_offset 32\n .cfi_rel_offset x30, 8\n"             \
    "stp x0, x1, [sp, #16]\n"                                                                      \
    "bl dlsym_choose\n"                                                                            \
    "mov x16, x0\n"                                                                                \
    "ldp x0, x1, [sp, #16]\n"                                                                      \
    "ldp x29, x30, [sp], #32\n .cfi_adjust_cfa_offset -32\n .cfi_restore x30\n"                    \
    "br x16\n"
#else
#error "the probe's dlsym is written for x86-64, x86 and AArch64 only"
#endif

__asm__(".pushsection .text\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        ".balign 16\n"
        "dlsym:\n"
        ".cfi_startproc\n" DLSYM_CODE ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection\n");

typedef void *dlsym_function(void *handle, const char *name);

dlsym_function *dlsym_choose(void *handle, const char *name);

/* The dlsym that the program would have called: libc's, or another preload's. */
BEFORE_RUNTIME static dlsym_function *next_dlsym(void)
{
    static _Atomic uintptr_t next;

    if (next == 0) {
        dlsym_function *const libc_dlsym =
            (dlsym_function *)(uintptr_t)dlvsym(RTLD_NEXT, "dlsym", FIRST_DLSYM_VERSION);

        next = (uintptr_t)libc_dlsym(RTLD_NEXT, "dlsym");
    }
    return (dlsym_function *)next;
}

/* RTLD_DEFAULT also searches what the calling module brought along, even with RTLD_LOCAL. */
static bool caller_links(const void *caller, const char *name)
{
    Dl_info module;

    if (modules_rank((uintptr_t)caller) <= modules_probe_rank() || dladdr(caller, &module) == 0)
        return false;

    void *const handle = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL)
        return false;

    const bool linked = next_dlsym()(handle, name) != NULL;
    dlclose(handle);
    return linked;
}

/* Searches past the probe. A failure leaves its message for dlerror(). */
static void *find_below(void *handle, const char *name)
{
    /* The search starts after the caller, which has to be us: no tail call. */
    void *volatile found = next_dlsym()(RTLD_NEXT, name);

    (void)handle;
    return found;
}

static void *find_hooked(void *handle, const char *name)
{
    const void *const caller = __builtin_return_address(0);
    void *const found = next_dlsym()(handle, name);

    if ((uintptr_t)found != (uintptr_t)hook_find(name)->entries[0])
        return (void *)hook_offer(name, (uintptr_t)found, caller);

    /* Our own export was found, which must not make a function appear that was not there. */
    if (handle == RTLD_DEFAULT && caller_links(caller, name))
        return found;
    return find_below(handle, name) != NULL ? found : NULL;
}

BEFORE_RUNTIME __attribute__((used)) dlsym_function *dlsym_choose(void *handle, const char *name)
{
    const char *const stem = name[0] == 'e' ? name + 1 : name;

    /* The capital letter keeps out glob(), which those runtimes ask for. */
    if (stem[0] != 'g' || stem[1] != 'l' || stem[2] < 'A' || stem[2] > 'Z' ||
        hook_find(name) == NULL)
        return next_dlsym();
    if (handle != RTLD_NEXT)
        return find_hooked;
    return modules_find_below(name) != 0 ? next_dlsym() : find_below;
}

/* Toolkits unload GL and load it again, often at another address. */
__attribute__((visibility("default"))) int dlclose(void *handle)
{
    const int result = ((int (*)(void *))modules_find_below("dlclose"))(handle);
    const int error = errno;

    if (hook_forget_unloaded())
        gl_context_forget_unloaded();
    errno = error;
    return result;
}
