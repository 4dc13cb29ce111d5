/*
 * Presents 20 frames of one draw through SDL2 or GLFW. Only their libraries are needed, and not
 * their headers.
 *
 *   toolkit sdl|glfw
 */
#include <GL/gl.h>
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FRAMES 20
#define SDL_INIT_VIDEO 0x20U
#define SDL_WINDOW_OPENGL 2U

static void *library;

#define CALL(type, name, ...) ((type(*)(__VA_ARGS__))(uintptr_t)dlsym(library, #name))

static void present(void *window, uintptr_t (*get_proc)(const char *), void (*swap)(void *))
{
    for (int frame = 0; frame < FRAMES; frame++) {
        ((__typeof__(&glRectf))get_proc("glRectf"))(-1, -1, 1, 1);
        swap(window);
    }
}

static void use_sdl(void)
{
    CALL(int, SDL_Init, uint32_t)(SDL_INIT_VIDEO);

    void *const window = CALL(void *, SDL_CreateWindow, const char *, int, int, int, int,
                              uint32_t)("toolkit", 0, 0, 64, 64, SDL_WINDOW_OPENGL);
    if (window == NULL || CALL(void *, SDL_GL_CreateContext, void *)(window) == NULL)
        errx(EXIT_FAILURE, "%s", CALL(const char *, SDL_GetError, void)());
    present(window, CALL(uintptr_t, SDL_GL_GetProcAddress, const char *),
            CALL(void, SDL_GL_SwapWindow, void *));
    CALL(void, SDL_Quit, void)();
}

static void use_glfw(void)
{
    CALL(int, glfwInit, void)();

    void *const window = CALL(void *, glfwCreateWindow, int, int, const char *, void *,
                              void *)(64, 64, "toolkit", NULL, NULL);
    if (window == NULL)
        errx(EXIT_FAILURE, "no GLFW window");
    CALL(void, glfwMakeContextCurrent, void *)(window);
    present(window, CALL(uintptr_t, glfwGetProcAddress, const char *),
            CALL(void, glfwSwapBuffers, void *));
    CALL(void, glfwTerminate, void)();
}

int main(int argc, char **argv)
{
    const int sdl = argc > 1 && strcmp(argv[1], "sdl") == 0;

    library = dlopen(sdl ? "libSDL2-2.0.so.0" : "libglfw.so.3", RTLD_LAZY);
    if (library == NULL)
        errx(EXIT_FAILURE, "%s", dlerror());
    (sdl ? use_sdl : use_glfw)();
    return 0;
}
