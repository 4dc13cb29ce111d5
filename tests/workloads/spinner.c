/*
 * Presents as fast as it can, or at a pace, and prints its thread's CPU time per frame in ns. On
 * the null driver that is almost all the time of whatever is watching.
 *
 *   spinner FRAMES DRAWS [FPS]
 */
#include "ipc/clock.h"

#include <GL/glx.h>

#include "tests/workloads/window.h"

#include <stdio.h>

static uint64_t thread_cpu_ns(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return timespec_to_ns(used);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: spinner FRAMES DRAWS [FPS]");

    const uint64_t frames = strtoul(argv[1], NULL, 10);
    const uint64_t draws = strtoul(argv[2], NULL, 10);
    const uint64_t period_ns = argc > 3 ? NS_PER_S / strtoul(argv[3], NULL, 10) : 0;
    const uint64_t warm_up = frames / 10;
    const struct window window = window_open(64);
    const uint64_t start_ns = clock_now_ns();
    uint64_t warm_ns = 0;

    for (uint64_t frame = 0; frame < frames; frame++) {
        if (frame == warm_up)
            warm_ns = thread_cpu_ns();
        for (uint64_t draw = 0; draw < draws; draw++)
            glDrawArrays(GL_TRIANGLES, 0, 3);
        glXSwapBuffers(window.display, window.id);
        if (period_ns > 0) {
            const struct timespec next = ns_to_timespec(start_ns + frame * period_ns);

            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        }
    }
    printf("%.1f\n", (double)(thread_cpu_ns() - warm_ns) / (double)(frames - warm_up));
    return 0;
}
