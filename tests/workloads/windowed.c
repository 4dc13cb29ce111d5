/*
 * Presents to an X window of 200x200 until it is ended.
 *
 *   windowed glx|variable|glxwindow|default|xlib|platform|xcb [SWAP_INTERVAL]
 *
 * With `variable`, it fills a first display that claims a variable refresh.
 * The last four are ways to an EGL display. Once there is a file named "move", the window goes to
 * the right of the first display, and becomes 300x100.
 */
#include <epoxy/egl.h>
#include <epoxy/glx.h>

#include "tests/workloads/window.h"

#include <string.h>
#include <unistd.h>
#include <xcb/randr.h>

#define SIZE 200
#define PLATFORM_XCB 0x31DC

static EGLDisplay display;
static EGLSurface surface;

static void open_egl(const char *way, struct window *window)
{
    const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_RED_SIZE, 8, EGL_NONE};
    const bool xcb = strcmp(way, "xcb") == 0;
    const bool platform = xcb || strcmp(way, "platform") == 0;
    xcb_window_t xcb_id = (xcb_window_t)window->id;
    EGLConfig config = NULL;
    EGLint configs = 0;

    XSync(window->display, False);
    if (xcb)
        display = eglGetPlatformDisplayEXT(PLATFORM_XCB, xcb_connect(NULL, NULL), NULL);
    else if (platform)
        display = eglGetPlatformDisplayEXT(EGL_PLATFORM_X11_KHR, window->display, NULL);
    else
        display = eglGetDisplay(strcmp(way, "xlib") == 0 ? window->display : EGL_DEFAULT_DISPLAY);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &configs))
        errx(EXIT_FAILURE, "cannot open the EGL display");
    surface = platform ? eglCreatePlatformWindowSurfaceEXT(
                             display, config, xcb ? (void *)&xcb_id : (void *)&window->id, NULL)
                       : eglCreateWindowSurface(display, config, window->id, NULL);
    if (!eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, NULL)))
        errx(EXIT_FAILURE, "cannot make an EGL context");
}

static GLXDrawable open_glx_window(const struct window *window)
{
    const int wanted[] = {GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, None};
    int count = 0;
    GLXFBConfig *const configs = glXChooseFBConfig(window->display, 0, wanted, &count);
    const GLXWindow drawable = glXCreateWindow(window->display, configs[0], window->id, NULL);

    glXMakeContextCurrent(
        window->display, drawable, drawable,
        glXCreateNewContext(window->display, configs[0], GLX_RGBA_TYPE, NULL, True));
    return drawable;
}

/* The properties are those that the X driver and Mesa set on real hardware. */
static void claim_variable_refresh(const struct window *window)
{
    xcb_connection_t *const x = xcb_connect(NULL, NULL);
    const xcb_window_t id = (xcb_window_t)window->id;
    const uint32_t yes = 1;

    XResizeWindow(window->display, id, 1024, 768);

    const xcb_atom_t capable = (xcb_atom_t)XInternAtom(window->display, "vrr_capable", False);
    const xcb_atom_t wanted = (xcb_atom_t)XInternAtom(window->display, "_VARIABLE_REFRESH", False);
    XSync(window->display, False);

    xcb_randr_get_output_primary_reply_t *const primary =
        xcb_randr_get_output_primary_reply(x, xcb_randr_get_output_primary(x, id), NULL);
    xcb_randr_change_output_property(x, primary->output, capable, XCB_ATOM_INTEGER, 32,
                                     XCB_PROP_MODE_REPLACE, 1, &yes);
    xcb_change_property(x, XCB_PROP_MODE_REPLACE, id, wanted, XCB_ATOM_CARDINAL, 32, 1, &yes);
    xcb_flush(x);
    free(primary);
}

int main(int argc, char **argv)
{
    const char *const way = argc > 1 ? argv[1] : "glx";
    struct window window = window_open(SIZE);
    GLXDrawable drawable = window.id;

    if (strcmp(way, "variable") == 0) {
        claim_variable_refresh(&window);
    } else if (strcmp(way, "glx") != 0) {
        glXMakeCurrent(window.display, None, NULL);
        window_map(&window, SIZE);
        if (strcmp(way, "glxwindow") == 0)
            drawable = open_glx_window(&window);
        else
            open_egl(way, &window);
    }
    if (argc > 2 && surface != NULL)
        eglSwapInterval(display, (EGLint)strtol(argv[2], NULL, 10));
    else if (argc > 2)
        glXSwapIntervalEXT(window.display, drawable, (int)strtol(argv[2], NULL, 10));

    for (;; usleep(5000)) {
        if (unlink("move") == 0) {
            XMoveResizeWindow(window.display, window.id, 1000, 0, 300, 100);
            XSync(window.display, False);
        }
        glClear(GL_COLOR_BUFFER_BIT);
        if (surface != NULL)
            eglSwapBuffers(display, surface);
        else
            glXSwapBuffers(window.display, drawable);
    }
}
