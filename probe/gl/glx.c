/* The GLX hooks. */
#include "probe/display/display.h"
#include "probe/gl/hook.h"
#include "probe/gl/winsys.h"

#include <epoxy/glx.h>

static __GLXextFuncPtr offer(const GLubyte *name, __GLXextFuncPtr found, const void *caller)
{
    return (__GLXextFuncPtr)hook_offer((const char *)name, (uintptr_t)found, caller);
}

HOOK(glXGetProcAddress, __GLXextFuncPtr, NULL, P1(const GLubyte *),
     return offer(a1, real(a1), caller))
HOOK(glXGetProcAddressARB, __GLXextFuncPtr, NULL, P1(const GLubyte *),
     return offer(a1, real(a1), caller))

HOOK_VOID(glXSwapBuffers, P2(Display *, GLXDrawable), {
    const struct winsys_call call = winsys_enter_present();

    real(a1, a2);
    winsys_leave_present(call, (struct surface_key){a1, a2}, true);
})

HOOK(glXSwapBuffersMscOML, int64_t, -1, P5(Display *, GLXDrawable, int64_t, int64_t, int64_t), {
    const struct winsys_call call = winsys_enter_present();
    const int64_t swap_count = real(a1, a2, a3, a4, a5);

    winsys_leave_present(call, (struct surface_key){a1, a2}, swap_count >= 0);
    return swap_count;
})

#define MAKE_CURRENT(name, signature, glx_context)                                                 \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, Bool, False, signature, {                        \
        const struct winsys_binding binding = {NULL, glx_context, {a1, a2}, false, target};        \
        const struct winsys_call call = winsys_enter_bind(&binding);                               \
        const Bool bound = real(ARGS_##signature);                                                 \
        if (bound)                                                                                 \
            display_default_window(binding.surface, (struct native_window){NATIVE_XLIB, a1, a2});  \
        winsys_leave_bind(call, &binding, bound);                                                  \
        return bound;                                                                              \
    })

MAKE_CURRENT(glXMakeCurrent, P3(Display *, GLXDrawable, GLXContext), a3)
MAKE_CURRENT(glXMakeContextCurrent, P4(Display *, GLXDrawable, GLXDrawable, GLXContext), a4)
MAKE_CURRENT(glXMakeCurrentReadSGI, P4(Display *, GLXDrawable, GLXDrawable, GLXContext), a4)

#define CREATE_CONTEXT(name, signature, shared)                                                    \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, GLXContext, NULL, signature, {                   \
        GLXContext context = real(ARGS_##signature);                                               \
        winsys_create_context(NULL, context, shared, target);                                      \
        return context;                                                                            \
    })

CREATE_CONTEXT(glXCreateContext, P4(Display *, XVisualInfo *, GLXContext, Bool), a3)
CREATE_CONTEXT(glXCreateNewContext, P5(Display *, GLXFBConfig, int, GLXContext, Bool), a4)
CREATE_CONTEXT(glXCreateContextAttribsARB,
               P5(Display *, GLXFBConfig, GLXContext, Bool, const int *), a3)

HOOK_VOID(glXDestroyContext, P2(Display *, GLXContext), {
    if (a2 != NULL)
        winsys_forget_context(NULL, a2);
    real(a1, a2);
})

static GLXDrawable destroy(Display *display, GLXDrawable drawable)
{
    if (drawable != None)
        winsys_destroy_surface((struct surface_key){display, drawable});
    return drawable;
}

HOOK_VOID(glXDestroyWindow, P2(Display *, GLXWindow), real(a1, destroy(a1, a2)))
HOOK_VOID(glXDestroyPbuffer, P2(Display *, GLXPbuffer), real(a1, destroy(a1, a2)))
