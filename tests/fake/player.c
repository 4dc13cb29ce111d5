/*
 * Plays a script of words on the fake driver, and then prints what the driver saw.
 *
 *   NAME=N          sets a member of struct fake
 *   bind=N          makes the context current on surface N
 *   draw=US cpu=US  work for the GPU; time that the thread computes
 *   repeat=N ... .  the words up to the dot, N times
 *
 * The other words are in act().
 */
#include "tests/fake/fake.h"
#include "tests/fake/monitor.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>
#include <GL/glext.h>

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define GPU_DISJOINT 0x8FBB
#define OWN_QUERY 4000
#define STOLEN_FDS 100

static char display;
static char contexts[4];
static char surfaces[512];
static int64_t context;
static int64_t surface;
static int64_t source;

static int probe_socket(void)
{
    const int socket = monitor_socket();

    if (socket < 0)
        errx(EXIT_FAILURE, "the probe has not connected");
    return socket;
}

static void await_file(int64_t number)
{
    char name[32];

    snprintf(name, sizeof name, "waiting%" PRId64, number);
    fclose(fopen(name, "we"));
    while (access(name, F_OK) == 0)
        usleep(1000);
}

static void print_own_query(void)
{
    GLuint64 ns = 0;

    glGetQueryObjectui64v(OWN_QUERY, GL_QUERY_RESULT, &ns);
    printf("own=%" PRIu64 " ", ns / 1000);
}

static void print_disjoint(void)
{
    GLint disjoint = 0;

    glGetIntegerv(GPU_DISJOINT, &disjoint);
    printf("disjoint=%d ", disjoint);
}

/* Closes every descriptor, and opens a file under each of the next hundred numbers. */
static void steal_descriptors(void)
{
    closefrom(STDERR_FILENO + 1);
    for (int i = 0; i < STOLEN_FDS; i++)
        (void)open("stolen", O_WRONLY | O_CREAT, 0666);
}

static void print_stolen(void)
{
    struct stat status = {0};
    int still_open = 0;

    for (int fd = STDERR_FILENO + 1; fd <= STDERR_FILENO + STOLEN_FDS; fd++)
        still_open += fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    printf("open=%d bytes=%ld ", still_open, (long)status.st_size);
}

static void scribble(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dprintf(fd, "this is not a record\n");
}

static pthread_t forker;

/* The children take turns to exit, to exec, to present and to call _exit. */
static void *fork_children(void *count)
{
    for (intptr_t i = 0; i < (intptr_t)count; i++) {
        if (fork() != 0) {
            wait(NULL);
            continue;
        }
        if (i % 4 == 1)
            execlp("true", "true", (char *)NULL);
        if (i % 4 == 2)
            eglSwapBuffers(&display, &surfaces[1]);
        (i % 4 == 3 ? _exit : exit)(0);
    }
    return NULL;
}

static struct {
    int64_t calls;
    int64_t frame_calls;
    int64_t uneven;
    size_t heap;
} measures;

/* Counts the frames in which the driver got another number of calls than in the one before. */
static void measure(void)
{
    measures.uneven += fake.query_calls - measures.calls != measures.frame_calls;
    measures.frame_calls = fake.query_calls - measures.calls;
    measures.calls = fake.query_calls;
}

static void print_measures(void)
{
    printf("uneven=%" PRId64 " allocated=%zd\n", measures.uneven,
           (ssize_t)(mallinfo2().uordblks - measures.heap));
    measures.uneven = 0;
    measures.heap = mallinfo2().uordblks;
}

/* Makes a program from the text that `source` numbers. */
static void make_program(GLuint program)
{
    char text[32];
    const GLchar *const pieces[] = {"// number ", text};
    const GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);

    snprintf(text, sizeof text, "%" PRId64, source);
    glShaderSource(shader, 2, pieces, NULL);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    glLinkProgram(program);
    glDetachShader(program, shader);
}

/* From 1 to `limit`, the same in each run of a script. */
static GLsizei random_up_to(int64_t limit)
{
    static unsigned short state[3] = {1, 2, 3};

    return (GLsizei)(1 + nrand48(state) % limit);
}

static bool set(const char *word, int64_t value)
{
#define MEMBER(name)                                                                               \
    {                                                                                              \
#name, &fake.name                                                                          \
    }
    const struct {
        const char *name;
        int64_t *member;
    } members[] = {
        MEMBER(es),           MEMBER(tiled),         MEMBER(timers),    MEMBER(timestamp_bits),
        MEMBER(gpu_clock_us), MEMBER(late),          MEMBER(vsync_hz),  MEMBER(disjoint),
        MEMBER(query_limit),  MEMBER(batch_us),      MEMBER(reload_us), MEMBER(lone_clear_us),
        MEMBER(latency_us),   MEMBER(percent),       MEMBER(queue),     {"source", &source},
        MEMBER(failing),      {"context", &context},
    };

    for (size_t i = 0; i < sizeof members / sizeof members[0]; i++) {
        if (strcmp(word, members[i].name) == 0) {
            *members[i].member = value;
            return true;
        }
    }
    return false;
}

static void act(const char *word, int64_t value)
{
#define WORD(name, action)                                                                         \
    if (strcmp(word, name) == 0) {                                                                 \
        action;                                                                                    \
        return;                                                                                    \
    }
#define SLOW(name, call) WORD(name, fake.call_us = value; call; fake.call_us = 0)
    WORD("bind", surface = value;
         eglMakeCurrent(&display, value ? &surfaces[value] : NULL, NULL, &contexts[context]))
    WORD("draw", glDrawArrays(GL_POINTS, 0, (GLsizei)value))
    WORD("any", glDrawArrays(GL_POINTS, 0, random_up_to(value)))
    WORD("maybe", if (random_up_to(2) == 1) glDrawArrays(GL_POINTS, 0, (GLsizei)value))
    WORD("clear", glClear(GL_COLOR_BUFFER_BIT))
    WORD("cpu", fake_compute(value))
    WORD("sleep", fake_pass_time(value))
    WORD("program", make_program((GLuint)value))
    WORD("use", glUseProgram((GLuint)value))
    WORD("delete", glDeleteProgram((GLuint)value))
    WORD("label", glObjectLabel(GL_PROGRAM, (GLuint)value, -1, "=water, \"deep\""))
    WORD("label_target", glObjectLabel(GL_FRAMEBUFFER, (GLuint)value, 6, "shadowy"))
    WORD("terminator", glFrameTerminatorGREMEDY())
    WORD("vr_marker", glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 0,
                                           GL_DEBUG_SEVERITY_NOTIFICATION, -1,
                                           "vr-marker,frame_end,type,application"))
    WORD("interval", eglSwapInterval(&display, (EGLint)value))
    SLOW("link", glLinkProgram(1))
    SLOW("texture", glTexImage2D(GL_TEXTURE_2D, 0, GL_RED, 1, 1, 0, GL_RED, GL_BYTE, ""))
    SLOW("buffer", glBufferSubData(GL_ARRAY_BUFFER, 0, 1, ""))
    SLOW("read", glReadPixels(0, 0, 1, 1, GL_RED, GL_BYTE, &display))
    SLOW("slow_clear", glClear(GL_COLOR_BUFFER_BIT))
    SLOW("slow_swap", eglSwapBuffers(&display, &surfaces[surface]))
    WORD("swap", eglSwapBuffers(&display, &surfaces[value != 0 ? value : surface]))
    WORD("upload", glTexSubImage1D(GL_TEXTURE_1D, 0, 0, 1, GL_RED, GL_BYTE, ""))
    WORD("flush", glFlush())
    WORD("finish", glFinish())
    WORD("target", glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)value))
    WORD("begin_own", glBeginQuery(GL_TIME_ELAPSED, OWN_QUERY))
    WORD("end_own", glEndQuery(GL_TIME_ELAPSED))
    WORD("print_own", print_own_query())
    WORD("print_disjoint", print_disjoint())
    WORD("views",
         glFramebufferTextureMultiviewOVR(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 1, 0, 0, 2))
    WORD("marker", glPushGroupMarkerEXT((GLsizei)value, "marker"))
    WORD("unmark", glPopGroupMarkerEXT())
    WORD("steal", steal_descriptors())
    WORD("print_stolen", print_stolen())
    WORD("scribble", scribble())
    WORD("start_forking", pthread_create(&forker, NULL, fork_children, (void *)(intptr_t)value))
    WORD("join", pthread_join(forker, NULL))
    WORD("measure", measure())
    WORD("print_measures", print_measures())
    WORD("await_settings", monitor_await_settings(probe_socket()))
    WORD("await_reader", monitor_await_reader(probe_socket()))
    WORD("pause", await_file(value))
    WORD("raise", raise((int)value))
    WORD("exit", _exit((int)value))
    if (!set(word, value))
        errx(EXIT_FAILURE, "unknown word %s", word);
}

/* Plays words up to a dot or the end, and returns where that is. */
static char **play(char **words) // NOLINT(misc-no-recursion)
{
    for (; *words != NULL && strcmp(*words, ".") != 0; words++) {
        const int length = (int)strcspn(*words, "=");
        const int64_t value = (*words)[length] == '=' ? strtoll(*words + length + 1, NULL, 10) : 0;
        char **const body = words + 1;
        char word[32];

        snprintf(word, sizeof word, "%.*s", length, *words);
        if (strcmp(word, "repeat") != 0)
            act(word, value);
        for (int64_t i = 0; strcmp(word, "repeat") == 0 && i < value; i++)
            words = play(body);
    }
    return words;
}

int main(int argc, char **argv)
{
    (void)argc;
    play(argv + 1);
    printf("errors=%" PRId64 " waits=%" PRId64 " queries=%" PRId64 " flushes=%" PRId64
           " questions=%" PRId64 "\n",
           fake.errors, fake.waits, fake.queries, fake.flushes, fake.questions);
    return 0;
}
