#include "monitor/demo/known.h"

#include "monitor/demo/stage.h"

#include <stdio.h>
#include <unistd.h>

#define ROUNDS 15

static GLuint programs[KNOWN_PASS_COUNT];

static void draw_pass(size_t pass)
{
    stage_draw_pass(known_passes[pass].name, programs[pass], 0.5F, 0);
}

/* Drivers compile a shader when it is first drawn with. */
static void prepare(unsigned scale)
{
    for (size_t pass = 0; pass < KNOWN_PASS_COUNT; pass++) {
        programs[pass] = stage_program(scale * known_passes[pass].layers);
        draw_pass(pass);
    }
    glFinish();
}

void known_print_truth(void)
{
    unsigned scale = 1;

    stage_open(EGL_NONE, KNOWN_SIZE);
    for (prepare(scale);
         scale < KNOWN_LARGEST_SCALE &&
         stage_true_cost_ms(draw_pass, 0, KNOWN_PASS_COUNT, 3) < KNOWN_SHORTEST_FRAME_MS;
         prepare(scale))
        scale *= 2;

    printf("\nscale %u\nframes %d\nframe %f\n", scale, KNOWN_FRAMES,
           stage_true_cost_ms(draw_pass, 0, KNOWN_PASS_COUNT, ROUNDS));
    for (size_t pass = 0; pass < KNOWN_PASS_COUNT; pass++)
        printf("%s %f\n", known_passes[pass].name,
               stage_true_cost_ms(draw_pass, pass, pass + 1, ROUNDS));
}

void known_present_frames(unsigned scale)
{
    const struct stage stage = stage_open(EGL_NONE, KNOWN_SIZE);

    prepare(scale);
    for (int frame = 0; frame < KNOWN_FRAMES; frame++) {
        for (size_t pass = 0; pass < KNOWN_PASS_COUNT; pass++) {
            usleep(KNOWN_IDLE_US);
            draw_pass(pass);
        }
        eglSwapBuffers(stage.display, stage.surface);
        glFinish();
    }
}
