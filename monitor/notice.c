#include "monitor/notice.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define KEPT 16
#define LINE_SIZE 1024

static char lines[KEPT][LINE_SIZE];
static unsigned written;
static unsigned printed;
static bool held;

void notice_hold(bool hold)
{
    held = hold;
    if (written - printed > KEPT)
        printed = written - KEPT;
    for (; !held && printed < written; printed++)
        warnx("%s", lines[printed % KEPT]);
}

void notice(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    /* A probe that was turned away tries again twice a second. */
    for (size_t i = 0; i < KEPT; i++)
        if (strcmp(lines[i], line) == 0)
            return;
    memcpy(lines[written++ % KEPT], line, sizeof line);
    notice_hold(held);
}

const char *notice_latest(void)
{
    return lines[(written + KEPT - 1) % KEPT];
}
