/*
 * Uses the dynamic loader in the way that its argument names, and prints what it sees. It links no
 * GL and needs only libc, so it can be built for any architecture. It finds its libraries through
 * RUNPATH=$ORIGIN.
 */
#include <EGL/egl.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FRAMES 10
#define FUNCTION(library, type, name) ((type)(uintptr_t)dlsym(library, name))

__attribute__((weak, visibility("default"))) int glXMakeCurrent(void *, unsigned long, void *);
__attribute__((weak, visibility("default"))) void glXSwapBuffers(void *, unsigned long);

static void *load(const char *name, int flags)
{
    void *const library = dlopen(name, RTLD_LAZY | flags);

    if (library == NULL)
        errx(EXIT_FAILURE, "%s", dlerror());
    return library;
}

static void present_in(void *plugin)
{
    FUNCTION(plugin, void (*)(int), "plugin_present")(FRAMES);
}

static void use_next(void)
{
    Dl_info place = {0};

    dladdr(dlsym(RTLD_NEXT, "getppid"), &place);
    printf("next is in %s, and gives %d\n", basename(place.dli_fname), getppid());
}

static void use_local(void)
{
    void *const plugin = load("libplugin.so", RTLD_LOCAL);
    bool (*const finds)(const char *) = FUNCTION(plugin, __typeof__(finds), "plugin_finds");

    printf("the plugin finds %d %d %d, the program %d %d\n", finds("plugin_present"),
           finds("eglSwapBuffers"), finds("glXSwapBuffers"),
           dlsym(RTLD_DEFAULT, "plugin_present") != NULL,
           dlsym(RTLD_DEFAULT, "eglSwapBuffers") != NULL);
    present_in(plugin);
}

static void use_absent(void)
{
    void *const handles[] = {RTLD_DEFAULT, RTLD_NEXT, load(NULL, 0),
                             load("libfake.so", RTLD_GLOBAL)};

    for (size_t i = 0; i < sizeof handles / sizeof handles[0]; i++) {
        const bool glx = dlsym(handles[i], "glXSwapBuffers") != NULL;
        const bool glx_error = dlerror() != NULL;
        const bool egl = dlsym(handles[i], "eglSwapBuffers") != NULL;

        printf("%d%d%d%d ", glx, glx_error, egl, dlerror() != NULL);
    }
    /* A weak reference is bound to the probe's export, with nothing below it. */
    if (glXSwapBuffers != NULL)
        glXSwapBuffers(NULL, 1);
    printf("%d\n", glXMakeCurrent != NULL && glXMakeCurrent(NULL, 1, NULL));
}

static void use_errors(void)
{
    void (*const present)(int) =
        FUNCTION(load("libplugin.so", RTLD_LOCAL), __typeof__(present), "plugin_present");

    dlopen("/no/such/library", RTLD_LAZY);
    errno = EDOM;
    present(FRAMES);

    const bool kept = errno == EDOM;
    const char *const message = dlerror();
    printf("errno %d, dlerror %.16s\n", kept, message != NULL ? message : "none");
}

static void use_reload(void)
{
    for (int round = 0; round < 6; round++) {
        void *const driver = load("libfake.so", RTLD_LOCAL);
        void *const plugin = load("libplugin.so", RTLD_LOCAL);
        Dl_info place = {0};

        dladdr(dlsym(driver, "fake_pass_time"), &place);
        present_in(plugin);
        dlclose(plugin);
        dlclose(driver);
        /* With its old place taken, the driver is loaded elsewhere next time. */
        printf("%d", mmap(place.dli_fbase, 4096, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED);
    }
    putchar('\n');
}

static void use_lookup(void)
{
    static char handles[3];
    void *const driver = load("libfake.so", RTLD_LOCAL);
    __typeof__(&eglSwapBuffers) const swap = FUNCTION(driver, __typeof__(swap), "eglSwapBuffers");

    FUNCTION(driver, __typeof__(&eglMakeCurrent), "eglMakeCurrent")
    (&handles[0], &handles[1], &handles[1], &handles[2]);
    for (int draws = 0; draws < 2 * FRAMES; draws++) {
        FUNCTION(driver, __typeof__(&glDrawArrays), "glDrawArrays")(GL_POINTS, 0, 1);
        if (draws % 2 == 1)
            swap(&handles[0], &handles[1]);
    }
}

static void use_plugin(void)
{
    present_in(load("libplugin.so", RTLD_LOCAL));
}

static void use_deepbind(void)
{
    present_in(load("libplugin.so", RTLD_DEEPBIND));
    puts("presented");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*use)(void);
    } uses[] = {
        {"next", use_next},     {"local", use_local},       {"absent", use_absent},
        {"errors", use_errors}, {"reload", use_reload},     {"lookup", use_lookup},
        {"plugin", use_plugin}, {"deepbind", use_deepbind},
    };

    for (size_t i = 0; argc == 2 && i < sizeof uses / sizeof uses[0]; i++) {
        if (strcmp(argv[1], uses[i].name) == 0) {
            uses[i].use();
            return 0;
        }
    }
    errx(EXIT_FAILURE, "usage: loader USE");
}
