/* Handles contexts and windows in the way that its argument names. A frame has two draws. */
#include "monitor/demo/stage.h"

#include <epoxy/glx.h>

#include "tests/workloads/window.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define FRAMES 12
#define THREADS 4
#define SIZE 16

static struct stage stage;
static atomic_int errors;

static void draw(void)
{
    glRectf(-1, -1, 0, 0);
    glRectf(0, 0, 1, 1);
}

static void check(void)
{
    glFinish();
    errors += glGetError() != GL_NO_ERROR;
}

static void present(const struct stage *on)
{
    draw();
    eglSwapBuffers(on->display, on->surface);
    check();
}

static void present_window(Display *display, Window id)
{
    draw();
    glXSwapBuffers(display, id);
    check();
}

static void bind_context(const struct stage *on, EGLContext context)
{
    EGLSurface surface = context != EGL_NO_CONTEXT ? on->surface : EGL_NO_SURFACE;

    eglBindAPI(EGL_OPENGL_API);
    errors += !eglMakeCurrent(on->display, surface, surface, context);
}

/* Each context is destroyed while it is current, and its handle is soon used again. */
static void recreate(void)
{
    stage = stage_open(EGL_OPENGL_API, SIZE);
    for (int frame = 0; frame < FRAMES; frame++) {
        EGLContext context = eglCreateContext(stage.display, stage.config, stage.context, NULL);

        bind_context(&stage, context);
        present(&stage);
        eglDestroyContext(stage.display, context);
        glClear(GL_COLOR_BUFFER_BIT);
        check();
        bind_context(&stage, EGL_NO_CONTEXT);
    }
}

static void terminate(void)
{
    /* libepoxy could not look this up once the display is terminated. */
    eglReleaseThread();
    for (int round = 0; round < 3; round++) {
        stage = stage_open(EGL_OPENGL_API, SIZE);
        for (int frame = 0; frame < FRAMES; frame++)
            present(&stage);
        draw();
        eglTerminate(stage.display);
        eglReleaseThread();
    }
}

static void *draw_and_release(void *unused)
{
    bind_context(&stage, stage.context);
    draw();
    eglReleaseThread();
    return unused;
}

static void migrate(void)
{
    stage = stage_open(EGL_OPENGL_API, SIZE);
    for (int frame = 0; frame < FRAMES; frame++) {
        pthread_t thread;

        bind_context(&stage, EGL_NO_CONTEXT);
        errors += eglSwapBuffers(stage.display, stage.surface) != EGL_FALSE;
        pthread_create(&thread, NULL, draw_and_release, NULL);
        pthread_join(thread, NULL);
        bind_context(&stage, stage.context);
        eglSwapBuffers(stage.display, stage.surface);
        check();
    }
}

static void *present_own_surface(void *data)
{
    const struct stage *const own = data;

    for (int frame = 0; frame < FRAMES; frame++) {
        bind_context(own, own->context);
        present(own);
        bind_context(own, EGL_NO_CONTEXT);
    }
    eglDestroySurface(own->display, own->surface);
    eglDestroyContext(own->display, own->context);
    return NULL;
}

static void threads(void)
{
    struct stage stages[THREADS];
    pthread_t ids[THREADS];

    for (int i = 0; i < THREADS; i++)
        stages[i] = stage_open(EGL_OPENGL_API, SIZE);
    /* libepoxy fills in its function pointers with no lock, so one thread uses them all first. */
    present_own_surface(&stages[0]);
    for (int i = 1; i < THREADS; i++)
        pthread_create(&ids[i], NULL, present_own_surface, &stages[i]);
    for (int i = 1; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static void two_windows(void)
{
    const struct window first = window_open(SIZE);
    struct window windows[2] = {first, first};
    unsigned long selected = 0;

    window_map(&windows[1], SIZE);
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        const struct window *const window = &windows[frame % 2];

        glXMakeCurrent(window->display, window->id, window->context);
        present_window(window->display, window->id);
    }
    /* GLX_INTEL_swap_event would feed the program's own event queue. */
    glXGetSelectedEvent(windows[0].display, windows[0].id, &selected);
    errors += selected != 0 || XPending(windows[0].display) != 0;
}

/* XCloseDisplay destroys the context with no word to GLX. */
static void close_display(void)
{
    for (int round = 0; round < 3; round++) {
        const struct window window = window_open(SIZE);

        for (int frame = 0; frame < FRAMES; frame++)
            present_window(window.display, window.id);
        glXMakeCurrent(window.display, None, NULL);
        XCloseDisplay(window.display);
    }
}

static void none_current(void)
{
    const struct window window = window_open(SIZE);

    for (int frame = 0; frame < FRAMES; frame++) {
        glXMakeCurrent(window.display, window.id, window.context);
        draw();
        check();
        glXMakeCurrent(window.display, None, NULL);
        glXSwapBuffers(window.display, window.id);
    }
}

/* A context that is released without a flush draws after one that is flushed later. */
static void keep_batch(void)
{
    const int wanted[] = {GLX_CONTEXT_RELEASE_BEHAVIOR_ARB, GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB,
                          None};
    const struct window window = window_open(SIZE);
    int count = 0;
    GLXFBConfig *const configs =
        glXChooseFBConfig(window.display, DefaultScreen(window.display), NULL, &count);
    GLXContext keeping =
        glXCreateContextAttribsARB(window.display, configs[0], window.context, True, wanted);
    GLubyte texel[4] = {0};
    GLuint texture;
    GLuint framebuffer;

    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texel);
    for (int turn = 0; turn < 2; turn++) {
        glXMakeContextCurrent(window.display, None, None, turn == 0 ? keeping : window.context);
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
        glClearColor((float)turn, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    check();
    glXMakeContextCurrent(window.display, None, None, keeping);
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, texel);
    errors += texel[0] != 0;
    XFree(configs);
}

static void swap_at_count(void)
{
    const struct window window = window_open(SIZE);
    const PFNGLXSWAPBUFFERSMSCOMLPROC swap =
        (PFNGLXSWAPBUFFERSMSCOMLPROC)glXGetProcAddress((const GLubyte *)"glXSwapBuffersMscOML");

    for (int frame = 0; frame < FRAMES; frame++) {
        draw();
        errors += swap(window.display, window.id, 0, 0, 0) < 0;
        check();
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*use)(void);
    } uses[] = {
        {"recreate", recreate},         {"terminate", terminate},
        {"migrate", migrate},           {"threads", threads},
        {"two-windows", two_windows},   {"close-display", close_display},
        {"none-current", none_current}, {"msc", swap_at_count},
        {"keep-batch", keep_batch},
    };

    for (size_t i = 0; argc == 2 && i < sizeof uses / sizeof uses[0]; i++) {
        if (strcmp(argv[1], uses[i].name) == 0) {
            uses[i].use();
            printf("errors=%d\n", errors);
            return 0;
        }
    }
    errx(EXIT_FAILURE, "usage: contexts USE");
}
