/* The hooks that tell probe/display/ the native windows, sizes and swap intervals of surfaces. */
#include "probe/display/display.h"
#include "probe/display/wayland.h"
#include "probe/gl/hook.h"
#include "probe/gl/thread.h"
#include "probe/lock.h"
#include "probe/modules.h"

#include <epoxy/egl.h>
#include <epoxy/glx.h>
#include <stdlib.h>

/* Registered after the libepoxy of some distributions. */
#define PLATFORM_XCB 0x31DC

/* The oldest makes room. */
#define PLATFORMS_MAX 32

/* Some embedded drivers take small numbers for displays. Nothing is mapped below this. */
#define LOWEST_ADDRESS 0x10000

static struct platform {
    EGLDisplay display;
    enum native_kind kind;
    void *native;
} platforms[PLATFORMS_MAX];

static size_t platforms_added;

static struct platform *find_platform(EGLDisplay display)
{
    for (size_t i = 0; i < PLATFORMS_MAX; i++)
        if (platforms[i].display == display)
            return &platforms[i];
    return NULL;
}

static EGLDisplay note_platform(EGLDisplay display, enum native_kind kind, void *native)
{
    probe_lock();

    struct platform *const known = find_platform(display);
    *(known != NULL ? known : &platforms[platforms_added++ % PLATFORMS_MAX]) =
        (struct platform){display, kind, native};
    probe_unlock();
    return display;
}

static enum native_kind kind_of_platform(EGLenum platform)
{
    switch (platform) {
    case EGL_PLATFORM_X11_KHR:
        return NATIVE_XLIB;
    case PLATFORM_XCB:
        return NATIVE_XCB;
    case EGL_PLATFORM_WAYLAND_KHR:
        return NATIVE_WAYLAND_EGL;
    default:
        return NATIVE_NONE;
    }
}

/* eglGetDisplay() is not told. What is taken for Xlib's counts only if it leads to an X server. */
static enum native_kind guess_kind(const void *native)
{
    if (native == NULL)
        return NATIVE_XLIB;
    if ((uintptr_t)native < LOWEST_ADDRESS)
        return NATIVE_NONE;
    if (wayland_is_display(native))
        return NATIVE_WAYLAND_EGL;
    return modules_find_below("XOpenDisplay") != 0 ? NATIVE_XLIB : NATIVE_NONE;
}

HOOK(eglGetDisplay, EGLDisplay, EGL_NO_DISPLAY, P1(EGLNativeDisplayType), {
    EGLDisplay display = real(a1);

    return display != EGL_NO_DISPLAY ? note_platform(display, guess_kind((void *)a1), (void *)a1)
                                     : display;
})
HOOK(eglGetPlatformDisplay, EGLDisplay, EGL_NO_DISPLAY, P3(EGLenum, void *, const EGLAttrib *),
     return note_platform(real(a1, a2, a3), kind_of_platform(a1), a2))
HOOK(eglGetPlatformDisplayEXT, EGLDisplay, EGL_NO_DISPLAY, P3(EGLenum, void *, const EGLint *),
     return note_platform(real(a1, a2, a3), kind_of_platform(a1), a2))

/* The platform calls take a pointer to an X window, and the older call the window itself. */
static EGLSurface note_window(EGLSurface surface, EGLDisplay display, uintptr_t window,
                              bool platform_call)
{
    if (surface == EGL_NO_SURFACE)
        return surface;
    probe_lock();

    const struct platform *const platform = find_platform(display);
    struct native_window native = {NATIVE_NONE, NULL, window};
    if (platform != NULL)
        native = (struct native_window){platform->kind, platform->native, window};
    probe_unlock();

    /* A default display may be of any platform, but each has at least so much to read. */
    if (platform_call && native.kind == NATIVE_XLIB)
        native.window = *(const Window *)window;
    else if (platform_call && native.kind == NATIVE_XCB)
        native.window = *(const uint32_t *)window;
    display_set_window((struct surface_key){display, (uintptr_t)surface}, native);
    return surface;
}

HOOK(eglCreateWindowSurface, EGLSurface, EGL_NO_SURFACE,
     P4(EGLDisplay, EGLConfig, EGLNativeWindowType, const EGLint *),
     return note_window(real(a1, a2, a3, a4), a1, (uintptr_t)a3, false))
HOOK(eglCreatePlatformWindowSurface, EGLSurface, EGL_NO_SURFACE,
     P4(EGLDisplay, EGLConfig, void *, const EGLAttrib *),
     return note_window(real(a1, a2, a3, a4), a1, (uintptr_t)a3, true))
HOOK(eglCreatePlatformWindowSurfaceEXT, EGLSurface, EGL_NO_SURFACE,
     P4(EGLDisplay, EGLConfig, void *, const EGLint *),
     return note_window(real(a1, a2, a3, a4), a1, (uintptr_t)a3, true))

/* In a list of pairs that ends with `end`, or is NULL. */
static uint32_t attribute(const int *list, int name, int end)
{
    for (; list != NULL && list[0] != end; list += 2)
        if (list[0] == name)
            return (uint32_t)list[1];
    return 0;
}

static void note_pbuffer(struct surface_key key, uint32_t width, uint32_t height)
{
    display_set_window(key, (struct native_window){.kind = NATIVE_NONE});
    display_set_size(key, width, height);
}

HOOK(eglCreatePbufferSurface, EGLSurface, EGL_NO_SURFACE, P3(EGLDisplay, EGLConfig, const EGLint *),
     {
         EGLSurface surface = real(a1, a2, a3);

         if (surface != EGL_NO_SURFACE)
             note_pbuffer((struct surface_key){a1, (uintptr_t)surface},
                          attribute(a3, EGL_WIDTH, EGL_NONE), attribute(a3, EGL_HEIGHT, EGL_NONE));
         return surface;
     })

HOOK(glXCreatePbuffer, GLXPbuffer, None, P3(Display *, GLXFBConfig, const int *), {
    const GLXPbuffer pbuffer = real(a1, a2, a3);

    if (pbuffer != None)
        note_pbuffer((struct surface_key){a1, pbuffer}, attribute(a3, GLX_PBUFFER_WIDTH, None),
                     attribute(a3, GLX_PBUFFER_HEIGHT, None));
    return pbuffer;
})

HOOK(glXCreateWindow, GLXWindow, None, P4(Display *, GLXFBConfig, Window, const int *), {
    const GLXWindow window = real(a1, a2, a3, a4);

    display_set_window((struct surface_key){a1, window},
                       (struct native_window){NATIVE_XLIB, a1, a3});
    return window;
})

HOOK(eglSwapInterval, EGLBoolean, EGL_FALSE, P2(EGLDisplay, EGLint), {
    const EGLBoolean set = real(a1, a2);

    if (set)
        display_set_swap_interval(gl_thread.lane.bound, a2 > 0 ? (uint32_t)a2 : 0);
    return set;
})

/* A negative interval lets a late frame tear, and is otherwise the same. */
HOOK_VOID(glXSwapIntervalEXT, P3(Display *, GLXDrawable, int), {
    real(a1, a2, a3);
    display_set_swap_interval((struct surface_key){a1, a2}, (uint32_t)llabs(a3));
})

static int note_glx_interval(int error, uint32_t interval)
{
    if (error == 0)
        display_set_swap_interval(gl_thread.lane.bound, interval);
    return error;
}

HOOK(glXSwapIntervalMESA, int, GLX_BAD_CONTEXT, P1(unsigned),
     return note_glx_interval(real(a1), a1))
HOOK(glXSwapIntervalSGI, int, GLX_BAD_CONTEXT, P1(int),
     return note_glx_interval(real(a1), (uint32_t)a1))
