/*
 * The scene behind --demo: an ordinary GL program that knows nothing of the probe. It draws a few
 * labelled passes of different cost at 60 FPS, and now and then it hitches.
 */
#include "ipc/clock.h"
#include "monitor/demo/known.h"
#include "monitor/demo/stage.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 320
#define FPS 60
#define PERIOD_NS (NS_PER_S / FPS)
#define FIRST_HITCH 80
#define HITCH_EVERY 150

static const struct {
    const char *name;
    unsigned layers;
    float size;
} passes[] = {
    {"sky", 1, 1.0F},
    {"terrain", 16, 0.9F},
    {"water", 44, 0.7F},
    {"hud", 1, 0.3F},
};

#define PASS_COUNT (sizeof passes / sizeof passes[0])

static void sleep_until(uint64_t ns)
{
    const struct timespec until = ns_to_timespec(ns);

    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void draw_scene(const GLuint programs[PASS_COUNT], float time)
{
    glClear(GL_COLOR_BUFFER_BIT);
    for (size_t i = 0; i < PASS_COUNT; i++)
        stage_draw_pass(passes[i].name, programs[i], passes[i].size, time);
    glFinish();
}

static void play(void)
{
    const struct stage stage = stage_open(EGL_NONE, SIZE);
    GLuint programs[PASS_COUNT];

    for (size_t i = 0; i < PASS_COUNT; i++)
        programs[i] = stage_program(passes[i].layers);

    const uint64_t start_ns = clock_now_ns();
    for (uint64_t frame = 0;; frame++) {
        draw_scene(programs, (float)(frame % 3600) / FPS);
        /* As if an asset were loaded in the middle of a frame. */
        if (frame % HITCH_EVERY == FIRST_HITCH)
            sleep_until(clock_now_ns() + (1 + frame / HITCH_EVERY % 2) * PERIOD_NS);

        /* A pbuffer has no vsync, so the demo waits for the next refresh itself. */
        sleep_until(start_ns + ((clock_now_ns() - start_ns) / PERIOD_NS + 1) * PERIOD_NS);
        if (!eglSwapBuffers(stage.display, stage.surface))
            errx(EXIT_FAILURE, "cannot present: EGL error %#x", (unsigned)eglGetError());
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "truth") == 0)
        known_print_truth();
    else if (argc == 3 && strcmp(argv[1], "frames") == 0)
        known_present_frames((unsigned)strtoul(argv[2], NULL, 10));
    else
        play();
    return 0;
}
