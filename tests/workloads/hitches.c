/*
 * Plants hitches of each kind among light frames, and prints the frame and cause of each.
 *
 *   hitches ROUNDS [capped]
 *
 * With `capped` it sleeps to keep to 60 FPS.
 */
#include "ipc/clock.h"
#include "monitor/demo/stage.h"

#include <epoxy/glx.h>

#include "tests/workloads/window.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define SIZE 256
#define SPACING 20
#define HITCH_NS (45 * NS_PER_MS)
#define TEXTURE_SIZE 1024

static struct window window;
static GLuint light;
static GLuint heavy;
static unsigned heavy_draws = 1;
static pthread_t holder;

static void repeat_for_a_hitch(void (*work)(void))
{
    const uint64_t end_ns = clock_now_ns() + HITCH_NS;

    while (clock_now_ns() < end_ns)
        work();
}

static void nothing(void)
{
}

static void nap(void)
{
    usleep(5000);
}

/* No cache has seen it, and it is drawn with, which is when a driver finishes the job. */
static void use_new_program(void)
{
    static unsigned layers = 100;
    const GLuint program = stage_program(layers++);

    stage_draw(program, 0.01F, 0);
    glDeleteProgram(program);
}

static void upload_texture(void)
{
    static float pixels[TEXTURE_SIZE * TEXTURE_SIZE * 3];

    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGB, GL_FLOAT,
                 pixels);
}

static void draw_heavy(size_t number)
{
    (void)number;
    for (unsigned i = 0; i < heavy_draws; i++)
        stage_draw(heavy, 1, 0);
}

static void *release_server(void *display)
{
    usleep(HITCH_NS / NS_PER_US);
    XUngrabServer(display);
    XSync(display, False);
    return NULL;
}

/* Another client keeps the X server from taking the frame. */
static void hold_server(void)
{
    static Display *other;

    if (other == NULL)
        other = XOpenDisplay(NULL);
    else
        pthread_join(holder, NULL);
    XGrabServer(other);
    XSync(other, False);
    pthread_create(&holder, NULL, release_server, other);
}

/* Returns the cause. */
static const char *plant(size_t number)
{
    const bool other_way = number / 6 % 2 != 0;
    GLubyte pixel[4];

    switch (number % 6) {
    case 0:
        repeat_for_a_hitch(use_new_program);
        return "compile";
    case 1:
        repeat_for_a_hitch(upload_texture);
        return "upload";
    case 2:
        draw_heavy(0);
        if (other_way)
            glFinish();
        else
            glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
        return "sync";
    case 3:
        draw_heavy(0);
        return "gpu";
    case 4:
        repeat_for_a_hitch(other_way ? nap : nothing);
        return "cpu";
    default:
        hold_server();
        return "present";
    }
}

int main(int argc, char **argv)
{
    const size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    uint64_t due_ns = 0;

    XInitThreads();
    window = window_open(SIZE);
    light = stage_program(1);
    heavy = stage_program(60);
    heavy_draws +=
        (unsigned)((double)HITCH_NS / (double)NS_PER_MS / stage_true_cost_ms(draw_heavy, 0, 1, 5));

    for (size_t frame = 0; frame < (6 * rounds + 1) * SPACING; frame++) {
        if (argc > 2) {
            due_ns = max_u64(due_ns + NS_PER_S / 60, clock_now_ns());

            const struct timespec due = ns_to_timespec(due_ns);
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        }
        glClear(GL_COLOR_BUFFER_BIT);
        stage_draw(light, 0.5F, 0);
        if (frame > 0 && frame % SPACING == 0)
            printf("%zu %s\n", frame, plant(frame / SPACING - 1));
        /* What a deep queue has hidden of one hitch must not spill into the next. */
        if (frame % SPACING == SPACING / 2)
            glFinish();
        glXSwapBuffers(window.display, window.id);
    }
    return 0;
}
