#include "monitor/demo/known.h"

#include "monitor/demo/stage.h"

#include <stdio.h>
#include <unistd.h>

#define SIZE 1024
#define FRAMES 40
#define ROUNDS 15
#define IDLE_US 5000

/* Long enough for the cost of glFinish itself not to matter. */
#define SHORTEST_FRAME_MS 15
#define LARGEST_SCALE 4096

static const struct {
    const char *name;
    unsigned layers;
} passes[] = {{"medium", 4}, {"heavy", 8}, {"light", 2}};

#define PASS_COUNT (sizeof passes / sizeof passes[0])

static GLuint programs[PASS_COUNT];

static void draw_pass(size_t pass)
{
    stage_draw_pass(passes[pass].name, programs[pass], 0.5F, 0);
}

/* Drivers compile a shader when it is first drawn with. */
static void prepare(unsigned scale)
{
    for (size_t pass = 0; pass < PASS_COUNT; pass++) {
        programs[pass] = stage_program(scale * passes[pass].layers);
        draw_pass(pass);
    }
    glFinish();
}

void known_print_truth(void)
{
    unsigned scale = 1;

    stage_open(EGL_NONE, SIZE);
    for (prepare(scale); scale < LARGEST_SCALE &&
                         stage_true_cost_ms(draw_pass, 0, PASS_COUNT, 3) < SHORTEST_FRAME_MS;
         prepare(scale))
        scale *= 2;

    printf("\nscale %u\nframes %d\nframe %f\n", scale, FRAMES,
           stage_true_cost_ms(draw_pass, 0, PASS_COUNT, ROUNDS));
    for (size_t pass = 0; pass < PASS_COUNT; pass++)
        printf("%s %f\n", passes[pass].name, stage_true_cost_ms(draw_pass, pass, pass + 1, ROUNDS));
}

void known_present_frames(unsigned scale)
{
    const struct stage stage = stage_open(EGL_NONE, SIZE);

    prepare(scale);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (size_t pass = 0; pass < PASS_COUNT; pass++) {
            usleep(IDLE_US);
            draw_pass(pass);
        }
        eglSwapBuffers(stage.display, stage.surface);
        glFinish();
    }
}
