/*
 * Presents so many frames; frame n has a clear and 1 + n % 3 draws. It prints each interval in ms
 * by its own clock. It is built once for each way of reaching GL.
 *
 *   presenter glx|egl FRAMES [dlsym|getproc|getproc-twice]
 */
#include "ipc/clock.h"

#if defined(THROUGH_EPOXY)
#include <epoxy/egl.h>
#include <epoxy/glx.h>
#else
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#endif

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define SIZE 64

static bool glx;

#if defined(THROUGH_LOOKUP)
static const char *way = "dlsym";

static uintptr_t from_library(const char *name)
{
    const char *const library = glx              ? "libGL.so.1"
                                : name[0] == 'e' ? "libEGL.so.1"
                                                 : "libGLESv2.so.2";

    return (uintptr_t)dlsym(dlopen(library, RTLD_LAZY | RTLD_LOCAL), name);
}

static uintptr_t look_up(const char *name)
{
    const char *const getter = glx ? "glXGetProcAddressARB" : "eglGetProcAddress";
    void (*(*get)(const char *))(void) = (__typeof__(get))from_library(getter);

    if (strcmp(way, "dlsym") == 0)
        return from_library(name);
    if (strcmp(way, "getproc-twice") == 0)
        get = (__typeof__(get))(uintptr_t)get(glx ? "glXGetProcAddress" : getter);
    return (uintptr_t)get(name);
}

#define GL(name) ((__typeof__(&name))look_up(#name)) // NOLINT(bugprone-macro-parentheses)
#endif

#include "tests/workloads/window.h"

static struct window window;
static EGLDisplay display;
static EGLSurface surface;

static void open_pbuffer(void)
{
    const EGLint config_wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                    EGL_OPENGL_ES2_BIT, EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
    EGLConfig config = NULL;
    EGLint count;

    setenv("EGL_PLATFORM", "surfaceless", 1);
    display = GL(eglGetDisplay)(EGL_DEFAULT_DISPLAY);
    GL(eglInitialize)(display, NULL, NULL);
    GL(eglChooseConfig)(display, config_wanted, &config, 1, &count);
    surface = GL(eglCreatePbufferSurface)(display, config, size);
    if (!GL(eglMakeCurrent)(display, surface, surface,
                            GL(eglCreateContext)(display, config, EGL_NO_CONTEXT, version)))
        errx(EXIT_FAILURE, "cannot make an EGL context");
}

int main(int argc, char **argv)
{
    uint64_t previous_ns = 0;

    if (argc < 3)
        errx(EXIT_FAILURE, "usage: presenter glx|egl FRAMES [WAY]");
    glx = strcmp(argv[1], "glx") == 0;
#if defined(THROUGH_LOOKUP)
    way = argc > 3 ? argv[3] : way;
#endif
    if (glx)
        window = window_open(SIZE);
    else
        open_pbuffer();

    for (long frame = 0; frame < strtol(argv[2], NULL, 10); frame++) {
        GL(glClear)(GL_COLOR_BUFFER_BIT);
        for (long draw = 0; draw <= frame % 3; draw++)
            GL(glDrawArrays)(GL_TRIANGLES, 0, 3);
        nanosleep(&(struct timespec){.tv_nsec = frame % 7 * 200000}, NULL);
        if (glx)
            GL(glXSwapBuffers)(window.display, window.id);
        else
            GL(eglSwapBuffers)(display, surface);

        const uint64_t now_ns = clock_now_ns();
        if (frame > 0)
            printf("%.6f\n", (double)(now_ns - previous_ns) / (double)NS_PER_MS);
        previous_ns = now_ns;
    }
    return GL(glGetError)() == GL_NO_ERROR ? EXIT_SUCCESS : EXIT_FAILURE;
}
