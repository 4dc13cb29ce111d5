/*
 * A random scene: a few heavy draws, anywhere in the window and in the order, among many light
 * ones.
 *
 *   crowd pixel                                   prints what a heavy pixel costs here, in ns
 *   crowd truth PIXEL_NS DRAWS SEED               prints "VERTICES MS" for each heavy draw
 *   crowd FRAMES PIXEL_NS DRAWS SEED [SEED...]    plays each scene for so many frames, at 60 FPS
 *
 * Only its number of vertices tells a heavy draw from the others. It is the same in every scene, so
 * that a change of scene changes costs and places, and no key.
 */
#include "ipc/clock.h"
#include "monitor/demo/stage.h"

#include <epoxy/glx.h>

#include "tests/workloads/window.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 512
#define HEAVY 5
#define PROGRAMS 3
#define ROUNDS 61
#define PERIOD_NS (NS_PER_S / 60)
#define LIGHTEST_NS 500000
#define STEP 1.45

struct draw {
    GLsizei count;
    GLint x, y;
    GLsizei side;
    GLuint program;
};

static GLuint light_programs[PROGRAMS];
static GLuint heavy_program;
static struct draw *draws;

static void draw(size_t number)
{
    static GLuint current;
    const struct draw *const it = &draws[number];

    if (it->program != current)
        glUseProgram(current = it->program);
    glViewport(it->x, it->y, it->side, it->side);
    glDrawArrays(GL_TRIANGLES, 0, it->count);
}

static GLuint make_program(unsigned layers)
{
    const GLuint program = stage_program(layers);

    stage_draw(program, 1, 0);
    return program;
}

static void prepare(void)
{
    /* A square, and then triangles of no size. */
    static const GLfloat corners[6 * (HEAVY + 2)] = {-1, -1, 1, -1, -1, 1, 1, -1, -1, 1, 1, 1};
    GLuint buffer;

    for (unsigned i = 0; i < PROGRAMS; i++)
        light_programs[i] = make_program(1 + i);
    heavy_program = make_program(24);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
}

static struct draw placed(GLsizei count, GLsizei side, GLuint program)
{
    const GLint x = (GLint)(lrand48() % (SIZE - side + 1));

    return (struct draw){count, x, (GLint)(lrand48() % (SIZE - side + 1)), side, program};
}

static void compose(size_t count, double pixel_ns, const char *seed)
{
    srand48(strtol(seed, NULL, 10));

    const long rotation = lrand48() % HEAVY;
    for (size_t i = 0; i < count; i++)
        draws[i] = placed(3, 3, light_programs[i * 2 * PROGRAMS / count % PROGRAMS]);
    for (int i = 0; i < HEAVY; i++) {
        const double cost_ns = LIGHTEST_NS * pow(STEP, (double)((i + rotation) % HEAVY));
        size_t place = (size_t)lrand48() % count;

        while (draws[place].count != 3)
            place = (place + 1) % count;
        draws[place] =
            placed(6 + 3 * i, (GLsizei)fmin(sqrt(cost_ns / pixel_ns), SIZE), heavy_program);
    }
}

static void play(const struct window *window, size_t count, unsigned long frames)
{
    uint64_t due_ns = clock_now_ns();

    for (unsigned long frame = 0; frame < frames; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        for (size_t i = 0; i < count; i++)
            draw(i);
        glXSwapBuffers(window->display, window->id);
        due_ns = max_u64(due_ns + PERIOD_NS, clock_now_ns());

        const struct timespec due = ns_to_timespec(due_ns);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
}

int main(int argc, char **argv)
{
    const size_t count = argc > 4 ? strtoul(argv[3], NULL, 10) : HEAVY;

    if ((argc != 2 && argc < 5) || count < HEAVY || (draws = calloc(count, sizeof *draws)) == NULL)
        errx(EXIT_FAILURE, "usage: crowd pixel|truth|FRAMES PIXEL_NS DRAWS SEED...");

    const struct window window = window_open(SIZE);
    prepare();
    if (argc == 2) {
        draws[0] = placed(6, SIZE / 2, heavy_program);
        printf("%.3f\n", stage_true_cost_ms(draw, 0, 1, ROUNDS) * 4e6 / (SIZE * SIZE));
    }
    for (int scene = 4; scene < argc; scene++) {
        compose(count, strtod(argv[2], NULL), argv[scene]);
        play(&window, count, strtoul(argv[1], NULL, 10));
        for (size_t i = 0; i < count && strcmp(argv[1], "truth") == 0; i++)
            if (draws[i].count != 3)
                printf("%d %.3f\n", draws[i].count, stage_true_cost_ms(draw, i, i + 1, ROUNDS));
    }
    return 0;
}
