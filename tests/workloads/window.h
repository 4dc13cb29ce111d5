/* An X window with a GLX context, for workloads. GL or libepoxy must be included first. */
#pragma once

#include <err.h>
#include <stdlib.h>

/* A workload that looks its functions up defines this to do so. */
#ifndef GL
#define GL(name) name
#endif

struct window {
    Display *display;
    XVisualInfo *visual;
    Window id;
    GLXContext context;
};

static inline void window_map(struct window *window, unsigned size)
{
    const Window root = DefaultRootWindow(window->display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(window->display, root, window->visual->visual, AllocNone),
    };

    window->id = XCreateWindow(window->display, root, 0, 0, size, size, 0, window->visual->depth,
                               InputOutput, window->visual->visual, CWColormap, &attributes);
    XMapWindow(window->display, window->id);
}

/* Opens the display, and makes a context current on a new square window. */
static inline struct window window_open(unsigned size)
{
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None};
    struct window window = {.display = XOpenDisplay(NULL)};

    if (window.display == NULL)
        errx(EXIT_FAILURE, "cannot open the display");
    window.visual = GL(glXChooseVisual)(window.display, DefaultScreen(window.display), wanted);
    if (window.visual == NULL)
        errx(EXIT_FAILURE, "no GLX visual");
    window_map(&window, size);
    window.context = GL(glXCreateContext)(window.display, window.visual, NULL, True);
    if (!GL(glXMakeCurrent)(window.display, window.id, window.context))
        errx(EXIT_FAILURE, "cannot make a GLX context");
    return window;
}
