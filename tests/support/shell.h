/* Runs programs for the system tests. `make check` puts rendertop and the workloads on the PATH. */
#pragma once

#include <sys/types.h>

#define PRINTF __attribute__((format(printf, 1, 2)))

/* An environment in which Mesa has TIME_ELAPSED queries but no timestamps. */
#define ONLY_ELAPSED "MESA_GL_VERSION_OVERRIDE=2.1 MESA_EXTENSION_OVERRIDE=-GL_ARB_timer_query"

/* The texts are kept until the test ends. */
struct outcome {
    int status;
    const char *out;
    const char *err;
};

/* Runs a shell command to its end. */
PRINTF struct outcome run(const char *format, ...);

/* The same, but fails the test unless the command succeeds. Returns its standard output. */
PRINTF const char *run_ok(const char *format, ...);

/* Runs a command again and again until it succeeds, and fails the test if it never does. */
PRINTF void await(const char *format, ...);

/* Starts one command in the background. It is ended when the test is. */
PRINTF pid_t start(const char *format, ...);

/* Waits for a command from start(), and returns its status as a shell would. */
int finish(pid_t pid);

/* Starts an X server of the test's own, and sets DISPLAY. */
void start_display(void);

/* The same for a headless Weston, and WAYLAND_DISPLAY. */
void start_compositor(void);

const char *read_text(const char *path);

size_t count_lines(const char *text);
