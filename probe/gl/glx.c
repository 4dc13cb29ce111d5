/* The GLX hooks. */
#include "probe/gl/hook.h"
#include "probe/gl/winsys.h"

#include <epoxy/glx.h>

static __GLXextFuncPtr offer(const GLubyte *name, __GLXextFuncPtr found, const void *caller)
{
    return (__GLXextFuncPtr)hook_offer((const char *)name, (uintptr_t)found, caller);
}

HOOK(glXGetProcAddress, __GLXextFuncPtr, NULL, P1(const GLubyte *),
     return offer(a1, real(a1), __builtin_return_address(0)))
HOOK(glXGetProcAddressARB, __GLXextFuncPtr, NULL, P1(const GLubyte *),
     return offer(a1, real(a1), __builtin_return_address(0)))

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
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, Bool, (PARAMS_##signature), return False, {      \
        const struct winsys_binding binding = {NULL, glx_context, {a1, a2}, false, target};        \
        const struct winsys_call call = winsys_enter_bind(&binding);                               \
        const Bool bound = real(ARGS_##signature);                                                 \
        winsys_leave_bind(call, &binding, bound);                                                  \
        return bound;                                                                              \
    })

MAKE_CURRENT(glXMakeCurrent, P3(Display *, GLXDrawable, GLXContext), a3)
MAKE_CURRENT(glXMakeContextCurrent, P4(Display *, GLXDrawable, GLXDrawable, GLXContext), a4)
MAKE_CURRENT(glXMakeCurrentReadSGI, P4(Display *, GLXDrawable, GLXDrawable, GLXContext), a4)

/* XCloseDisplay destroys contexts unseen, so a new context's handle is forgotten too. */
static GLXContext forget(GLXContext context)
{
    if (context != NULL)
        winsys_forget_context(NULL, context);
    return context;
}

HOOK(glXCreateContext, GLXContext, NULL, P4(Display *, XVisualInfo *, GLXContext, Bool),
     return forget(real(a1, a2, a3, a4)))
HOOK(glXCreateNewContext, GLXContext, NULL, P5(Display *, GLXFBConfig, int, GLXContext, Bool),
     return forget(real(a1, a2, a3, a4, a5)))
HOOK(glXCreateContextAttribsARB, GLXContext, NULL,
     P5(Display *, GLXFBConfig, GLXContext, Bool, const int *),
     return forget(real(a1, a2, a3, a4, a5)))
HOOK_VOID(glXDestroyContext, P2(Display *, GLXContext), real(a1, forget(a2)))

static GLXDrawable destroy(Display *display, GLXDrawable drawable)
{
    if (drawable != None)
        winsys_destroy_surface((struct surface_key){display, drawable});
    return drawable;
}

HOOK_VOID(glXDestroyWindow, P2(Display *, GLXWindow), real(a1, destroy(a1, a2)))
HOOK_VOID(glXDestroyPbuffer, P2(Display *, GLXPbuffer), real(a1, destroy(a1, a2)))
