/* The EGL hooks. */
#include "probe/display/display.h"
#include "probe/gl/hook.h"
#include "probe/gl/winsys.h"

#include <epoxy/egl.h>

HOOK(eglGetProcAddress, __eglMustCastToProperFunctionPointerType, NULL, P1(const char *),
     return (__eglMustCastToProperFunctionPointerType)hook_offer(a1, (uintptr_t)real(a1), caller))

#define PRESENT(name, signature)                                                                   \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, EGLBoolean, EGL_FALSE, signature, {              \
        const struct winsys_call call = winsys_enter_present();                                    \
        if (!call.nested)                                                                          \
            display_before_present((struct surface_key){a1, (uintptr_t)a2}, call.begin_ns);        \
        const EGLBoolean presented = real(ARGS_##signature);                                       \
        winsys_leave_present(call, (struct surface_key){a1, (uintptr_t)a2}, presented);            \
        return presented;                                                                          \
    })

PRESENT(eglSwapBuffers, P2(EGLDisplay, EGLSurface))
PRESENT(eglSwapBuffersWithDamageKHR, P4(EGLDisplay, EGLSurface, EGLint *, EGLint))
PRESENT(eglSwapBuffersWithDamageEXT, P4(EGLDisplay, EGLSurface, EGLint *, EGLint))
PRESENT(eglSwapBuffersRegionNOK, P4(EGLDisplay, EGLSurface, EGLint, const EGLint *))
PRESENT(eglPostSubBufferNV, P6(EGLDisplay, EGLSurface, EGLint, EGLint, EGLint, EGLint))

HOOK(eglMakeCurrent, EGLBoolean, EGL_FALSE, P4(EGLDisplay, EGLSurface, EGLSurface, EGLContext), {
    const struct winsys_binding binding = {a1, a4, {a1, (uintptr_t)a2}, true, target};
    const struct winsys_call call = winsys_enter_bind(&binding);
    const EGLBoolean bound = real(a1, a2, a3, a4);

    winsys_leave_bind(call, &binding, bound);
    return bound;
})

HOOK(eglReleaseThread, EGLBoolean, EGL_FALSE, P0(), {
    const struct winsys_binding binding = {.egl = true};
    const struct winsys_call call = winsys_enter_bind(&binding);
    const EGLBoolean released = real();

    winsys_leave_bind(call, &binding, released);
    return released;
})

HOOK(eglCreateContext, EGLContext, EGL_NO_CONTEXT,
     P4(EGLDisplay, EGLConfig, EGLContext, const EGLint *), {
         EGLContext context = real(a1, a2, a3, a4);

         winsys_create_context(a1, context, a3, target);
         return context;
     })

static EGLContext forget(EGLDisplay display, EGLContext context)
{
    if (display != EGL_NO_DISPLAY && context != EGL_NO_CONTEXT)
        winsys_forget_context(display, context);
    return context;
}

HOOK(eglDestroyContext, EGLBoolean, EGL_FALSE, P2(EGLDisplay, EGLContext),
     return real(a1, forget(a1, a2)))

HOOK(eglDestroySurface, EGLBoolean, EGL_FALSE, P2(EGLDisplay, EGLSurface), {
    if (a2 != EGL_NO_SURFACE)
        winsys_destroy_surface((struct surface_key){a1, (uintptr_t)a2});
    return real(a1, a2);
})

HOOK(eglTerminate, EGLBoolean, EGL_FALSE, P1(EGLDisplay), {
    if (a1 != EGL_NO_DISPLAY) {
        winsys_forget_context(a1, NULL);
        winsys_destroy_surface((struct surface_key){a1, 0});
    }
    return real(a1);
})
