/*
 * Presents as fast as it can, or at a pace, and prints its thread's CPU time per frame in ns and
 * its resident memory in kB. On the null driver that time is almost all of whatever is watching.
 *
 *   spinner FRAMES DRAWS [FPS [UPLOADS]]        an FPS of 0 is flat out
 */
#include "ipc/clock.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/glx.h>

#include "tests/workloads/window.h"

#include <stdio.h>
#include <string.h>

static unsigned long resident_kb(void)
{
    FILE *const in = fopen("/proc/self/smaps_rollup", "re");
    char line[128];

    while (in != NULL && fgets(line, sizeof line, in) != NULL)
        if (strncmp(line, "Rss:", 4) == 0)
            return strtoul(line + 4, NULL, 10);
    errx(EXIT_FAILURE, "cannot read the resident memory");
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: spinner FRAMES DRAWS [FPS [UPLOADS]]");

    const uint64_t frames = strtoul(argv[1], NULL, 10);
    const uint64_t draws = strtoul(argv[2], NULL, 10);
    const uint64_t fps = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
    const uint64_t period_ns = fps > 0 ? NS_PER_S / fps : 0;
    const uint64_t uploads = argc > 4 ? strtoul(argv[4], NULL, 10) : 0;
    const uint64_t warm_up = frames / 10;
    const struct window window = window_open(64);
    const uint64_t start_ns = clock_now_ns();
    uint64_t warm_ns = 0;

    if (uploads > 0) {
        glBindBuffer(GL_ARRAY_BUFFER, 1);
        glBufferData(GL_ARRAY_BUFFER, sizeof start_ns, NULL, GL_STREAM_DRAW);
    }
    for (uint64_t frame = 0; frame < frames; frame++) {
        if (frame == warm_up)
            warm_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        for (uint64_t upload = 0; upload < uploads; upload++)
            glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof upload, &upload);
        for (uint64_t draw = 0; draw < draws; draw++)
            glDrawArrays(GL_TRIANGLES, 0, 3);
        glXSwapBuffers(window.display, window.id);
        if (period_ns > 0) {
            const struct timespec next = ns_to_timespec(start_ns + frame * period_ns);

            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        }
    }

    const uint64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - warm_ns;
    printf("%.1f %lu\n", (double)used_ns / (double)(frames - warm_up), resident_kb());
    return 0;
}
