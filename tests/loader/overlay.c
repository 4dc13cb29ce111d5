/* A second preload, like an overlay: it wraps the swap and dlsym, draws, and counts frames. */
#include <EGL/egl.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uintptr_t next_swap;
static int frames;

static void *next_dlsym(void *handle, const char *name)
{
    void *(*const libc_dlsym)(void *, const char *) =
        (void *(*)(void *, const char *))(uintptr_t)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");

    return ((__typeof__(libc_dlsym))(uintptr_t)libc_dlsym(RTLD_NEXT, "dlsym"))(handle, name);
}

static EGLBoolean swap(EGLDisplay display, EGLSurface surface)
{
    void *const driver = dlopen("libfake.so", RTLD_LAZY);

    if (next_swap == 0)
        next_swap = (uintptr_t)next_dlsym(driver, "eglSwapBuffers");
    frames++;
    ((__typeof__(&glDrawArrays))(uintptr_t)next_dlsym(driver, "glDrawArrays"))(GL_POINTS, 0, 1);
    return ((__typeof__(&swap))next_swap)(display, surface);
}

__attribute__((visibility("default"))) EGLBoolean eglSwapBuffers(EGLDisplay dpy, EGLSurface surface)
{
    return swap(dpy, surface);
}

__attribute__((visibility("default"))) void *
dlsym(void *handle, const char *name) // NOLINT(readability-inconsistent-*)
{
    void *const found = next_dlsym(handle, name);

    if (found == NULL || strcmp(name, "eglSwapBuffers") != 0)
        return found;
    next_swap = (uintptr_t)found;
    return (void *)(uintptr_t)swap;
}

__attribute__((destructor)) static void print_frames(void)
{
    printf("the overlay saw %d frames\n", frames);
}
