/*
 * Presents to a pbuffer in phases, each at a rate of its own, and prints the last one's true rate.
 * With no X server to wait for, the null driver reaches a million frames a second.
 *
 *   flood FRAMES FPS [FRAMES FPS]...
 */
#include "ipc/clock.h"
#include "monitor/demo/stage.h"

#include <stdio.h>
#include <stdlib.h>

/* Frames that are due within one tick go together: a sleep costs more than a frame. */
#define TICK_NS (4 * NS_PER_MS)

int main(int argc, char **argv)
{
    const struct stage stage = stage_open(EGL_NONE, 16);
    const GLuint program = stage_program(1);
    double rate = 0;

    for (int phase = 1; phase + 1 < argc; phase += 2) {
        const uint64_t frames = strtoul(argv[phase], NULL, 10);
        const uint64_t fps = strtoul(argv[phase + 1], NULL, 10);
        const uint64_t start_ns = clock_now_ns();

        for (uint64_t frame = 0; frame < frames; frame++) {
            const uint64_t due_ns = start_ns + frame * NS_PER_S / fps / TICK_NS * TICK_NS;
            const struct timespec due = ns_to_timespec(due_ns);

            if (clock_now_ns() < due_ns)
                clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
            stage_draw(program, 1, 0);
            eglSwapBuffers(stage.display, stage.surface);
        }
        rate = (double)(frames * NS_PER_S) / (double)(clock_now_ns() - start_ns);
    }
    printf("%.0f\n", rate);
    return 0;
}
