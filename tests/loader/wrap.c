/* A library that wraps a libc function in the usual way. */
#include <dlfcn.h>
#include <stdint.h>
#include <unistd.h>

/* If dlsym took the probe for its caller, this would find itself. */
__attribute__((visibility("default"))) pid_t getppid(void)
{
    pid_t (*const next)(void) = (pid_t(*)(void))(uintptr_t)dlsym(RTLD_NEXT, "getppid");

    return next == NULL || next == getppid ? -1 : next() > 0;
}
