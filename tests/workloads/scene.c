/*
 * A scene of known cost, for the accuracy benchmark.
 *
 *   scene glx|egl FRAMES [truth] [middle] [sleep] [flush] [passes] [upload] [vertices]
 *
 * With `truth` it prints the median cost in ms, between calls of glFinish, of the frame and then of
 * each draw. The other words shape the frame, and all but `sleep` and `flush` change its cost.
 */
#include "monitor/demo/stage.h"

#include <epoxy/glx.h>

#include "tests/workloads/window.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SIZE 512
#define DRAWS 4
#define SLEEP_US 10000
#define HIDDEN_VERTICES 150000

static const unsigned layers[DRAWS] = {8, 48, 3, 20};

static struct {
    bool middle;   /* the draws cover only the middle of the window */
    bool sleep;    /* for 10 ms between draws */
    bool flush;    /* after each draw */
    bool passes;   /* each draw but the last has a render target of its own */
    bool upload;   /* to each such target after its draw, which makes the driver submit unasked */
    bool vertices; /* the third draw is many triangles that cover nothing */
} shape;

static GLuint programs[DRAWS];
static GLuint framebuffers[DRAWS];
static GLuint textures[DRAWS];

static bool given(char **words, const char *word)
{
    while (*words != NULL && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static void prepare(void)
{
    for (size_t i = 0; i < DRAWS; i++) {
        programs[i] = stage_program(layers[i] * (shape.middle ? 4 : 1));
        if (shape.passes && i + 1 < DRAWS) {
            glGenTextures(1, &textures[i]);
            glBindTexture(GL_TEXTURE_2D, textures[i]);
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIZE, SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
            glGenFramebuffers(1, &framebuffers[i]);
            glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[i]);
            glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[i],
                                   0);
        }
    }
}

static void draw_hidden_triangles(GLuint program)
{
    static GLfloat origins[2 * HIDDEN_VERTICES];

    glUseProgram(program);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, origins);
    glDrawArrays(GL_TRIANGLES, 0, HIDDEN_VERTICES);
}

static void draw(size_t i)
{
    char name[] = {(char)('0' + i), '\0'};

    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[i]);
    if (shape.vertices && i == 2)
        draw_hidden_triangles(programs[i]);
    else
        stage_draw(programs[i], shape.middle ? 0.5F : 1.0F, 0);
    glPopDebugGroup();
    if (shape.upload && textures[i] != 0) {
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, "rgba");
    }
}

static void draw_frame(void)
{
    for (size_t i = 0; i < DRAWS; i++) {
        draw(i);
        if (shape.flush)
            glFlush();
        if (shape.sleep && i + 1 < DRAWS)
            usleep(SLEEP_US);
    }
}

int main(int argc, char **argv)
{
    const size_t frames = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    const bool glx = given(argv, "glx");
    struct window window = {0};
    struct stage stage = {0};

    if (frames == 0 || frames > STAGE_ROUNDS_MAX)
        errx(EXIT_FAILURE, "usage: scene glx|egl FRAMES [WORD...]");
    if (glx)
        window = window_open(SIZE);
    else
        stage = stage_open(EGL_OPENGL_API, SIZE);
    shape.middle = given(argv, "middle");
    shape.sleep = given(argv, "sleep");
    shape.flush = given(argv, "flush");
    shape.passes = given(argv, "passes");
    shape.upload = given(argv, "upload");
    shape.vertices = given(argv, "vertices");
    prepare();

    if (given(argv, "truth")) {
        printf("%.3f\n", stage_true_cost_ms(draw, 0, DRAWS, frames));
        for (size_t i = 0; i < DRAWS; i++)
            printf("%.3f\n", stage_true_cost_ms(draw, i, i + 1, frames));
        return 0;
    }
    for (size_t frame = 0; frame < frames; frame++) {
        draw_frame();
        if (glx)
            glXSwapBuffers(window.display, window.id);
        else
            eglSwapBuffers(stage.display, stage.surface);
    }
    glFinish();
    return 0;
}
