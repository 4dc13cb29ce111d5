#include "probe/debug.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void probe_debug(const char *format, ...)
{
    char line[256];
    va_list arguments;

    if (secure_getenv("RENDERTOP_DEBUG") == NULL)
        return;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "rendertop probe [%d]: %s\n", getpid(), line);
}
