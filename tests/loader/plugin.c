/* A plugin that links GL, for a program that does not. */
#include <EGL/egl.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)
bool plugin_finds(const char *name);
void plugin_present(int frames);
#pragma GCC visibility pop

bool plugin_finds(const char *name)
{
    return dlsym(RTLD_DEFAULT, name) != NULL;
}

void plugin_present(int frames)
{
    static char handles[3];

    eglMakeCurrent(&handles[0], &handles[1], &handles[1], &handles[2]);
    for (int frame = 0; frame < frames; frame++) {
        glDrawArrays(GL_POINTS, 0, 1);
        glDrawArrays(GL_POINTS, 0, 1);
        eglSwapBuffers(&handles[0], &handles[1]);
    }
    eglMakeCurrent(&handles[0], NULL, NULL, NULL);
}
