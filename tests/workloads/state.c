/*
 * Uses GL state in ways that a probe could upset, and prints what it sees. Each use presents 30
 * frames on a pbuffer, and counts GL errors and debug messages.
 *
 *   state USE [core|compatibility|es2|es3|no-error]
 */
#include "monitor/demo/stage.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAMES 30
#define SIZE 16

static struct stage stage;
static int messages;
static int problems;

static void count_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                          const GLchar *text, const void *data)
{
    (void)source, (void)id, (void)severity, (void)length, (void)text, (void)data;
    messages += type == GL_DEBUG_TYPE_ERROR;
}

static void swap(void)
{
    eglSwapBuffers(stage.display, stage.surface);
}

static void rectangle(void)
{
    glRectf(-1, -1, 1, 1);
}

/* An error of the program's own must outlast all that the probe does. */
static void keep_errors(int frame)
{
    glEnable(frame % 2 == 0 ? GL_BLEND : 0);
    eglQueryString(stage.display, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    glFlush();
    glClear(GL_COLOR_BUFFER_BIT);
    /* In the first frame, libepoxy calls EGL to look the functions up. */
    problems += eglGetError() != EGL_BAD_PARAMETER && frame > 0;
    swap();
    problems += glGetError() != (frame % 2 == 0 ? GL_NO_ERROR : GL_INVALID_ENUM);
}

static void just_clear(int frame)
{
    (void)frame;
    glClear(GL_COLOR_BUFFER_BIT);
    swap();
}

static void bind_query_buffer(int frame)
{
    static const GLuint pattern[4] = {1, 2, 3, 4};
    GLuint contents[4];
    GLint bound = 0;

    if (frame == 0) {
        glBindBuffer(GL_QUERY_BUFFER, 7);
        glBufferData(GL_QUERY_BUFFER, sizeof pattern, pattern, GL_DYNAMIC_READ);
    }
    just_clear(frame);
    glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
    glGetBufferSubData(GL_QUERY_BUFFER, 0, sizeof contents, contents);
    problems += bound != 7 || memcmp(contents, pattern, sizeof pattern) != 0;
}

/* For its first ten frames it takes names that it never generated, and deletes 1 to 1000. */
static void take_names(int frame)
{
    static GLuint names[1000];
    GLuint samples = 0;

    rectangle();
    for (GLuint name = 1; frame < 10 && name <= 6; name++) {
        problems += frame % 2 == 0 && glIsQuery(name);
        glBeginQuery(GL_SAMPLES_PASSED, name);
        rectangle();
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(name, GL_QUERY_RESULT, &samples);
        problems += samples != SIZE * SIZE;
    }
    for (GLuint i = 0; i < 1000; i++)
        names[i] = i + 1;
    if (frame < 10)
        glDeleteQueries(1000, names);
    swap();
}

static void triangle_through_list(GLuint vertices)
{
    glBegin(GL_TRIANGLES);
    glCallList(vertices);
    glEnd();
}

/* Three draws run in each frame, and there is a swap in the middle of compiling a list. */
static void use_lists(int frame)
{
    GLuint primitives = 0;
    GLuint query;

    glNewList(1, GL_COMPILE);
    for (int corner = 0; corner < 3; corner++)
        glVertex2i(corner / 2, corner % 2);
    glEndList();
    glGenQueries(1, &query);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    glNewList(2, GL_COMPILE_AND_EXECUTE);
    triangle_through_list(1);
    glEndList();
    glCallList(2);
    triangle_through_list(1);
    glEndQuery(GL_PRIMITIVES_GENERATED);

    glNewList(3, GL_COMPILE);
    triangle_through_list(1);
    if (frame == 5)
        swap();
    glEndList();
    if (frame != 5)
        swap();
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &primitives);
    problems += primitives != 3;
}

static void begin_in_list(int frame)
{
    if (frame == 0) {
        glNewList(1, GL_COMPILE);
        glBegin(GL_POINTS);
        glEndList();
    }
    glCallList(1);
    glVertex2i(0, 0);
    glEnd();
    swap();
}

static void time_itself(int frame)
{
    static GLuint query;
    GLint current = -1;
    GLuint64 ns = 0;

    if (frame == 0)
        glGenQueries(1, &query);
    rectangle();
    glGetQueryiv(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &current);
    glBeginQuery(GL_TIME_ELAPSED, query);
    rectangle();
    glEndQuery(GL_TIME_ELAPSED);
    swap();
    glGetQueryObjectui64vEXT(query, GL_QUERY_RESULT, &ns);
    problems += current != 0 || ns == 0;
}

static void use_labels(int frame)
{
    void *callback = NULL;
    GLint depth = 0;

    (void)frame;
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "terminated");
    rectangle();
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 7, "counted, and no more");
    rectangle();
    glGetIntegerv(GL_DEBUG_GROUP_STACK_DEPTH, &depth);
    glPopDebugGroup();
    glPopDebugGroup();
    swap();
    glGetPointerv(GL_DEBUG_CALLBACK_FUNCTION, &callback);
    problems += depth != 3 || (uintptr_t)callback != (uintptr_t)count_message;
}

static void swap_with_damage(int frame)
{
    const char *const name =
        frame % 2 == 0 ? "eglSwapBuffersWithDamageKHR" : "eglSwapBuffersWithDamageEXT";
    EGLint damage[] = {0, 0, 1, 1};

    glClear(GL_COLOR_BUFFER_BIT);
    problems += !((PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC)eglGetProcAddress(name))(
        stage.display, stage.surface, damage, 1);
}

static void open_context(const char *kind)
{
    const bool es = kind[0] == 'e';
    const bool core = strcmp(kind, "core") == 0;
    const bool no_error = strcmp(kind, "no-error") == 0;
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                             core || strcmp(kind, "es3") == 0 ? 3 : 2,
                             EGL_CONTEXT_MINOR_VERSION,
                             core ? 3 : 0,
                             no_error ? EGL_CONTEXT_OPENGL_NO_ERROR_KHR : EGL_CONTEXT_OPENGL_DEBUG,
                             EGL_TRUE,
                             EGL_NONE};

    stage = stage_open(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API, SIZE);
    stage.context = eglCreateContext(stage.display, stage.config, EGL_NO_CONTEXT, wanted);
    if (stage.context == EGL_NO_CONTEXT ||
        !eglMakeCurrent(stage.display, stage.surface, stage.surface, stage.context))
        errx(EXIT_FAILURE, "no %s context", kind);
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(count_message, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*present)(int frame);
    } uses[] = {
        {"errors", keep_errors},  {"clear", just_clear},  {"query-buffer", bind_query_buffer},
        {"names", take_names},    {"lists", use_lists},   {"begin-in-list", begin_in_list},
        {"elapsed", time_itself}, {"labels", use_labels}, {"damage", swap_with_damage},
    };

    for (size_t i = 0; argc > 1 && i < sizeof uses / sizeof uses[0]; i++) {
        if (strcmp(argv[1], uses[i].name) != 0)
            continue;
        open_context(argc > 2 ? argv[2] : "compatibility");
        for (int frame = 0; frame < FRAMES; frame++) {
            uses[i].present(frame);
            glFinish();
            problems += glGetError() != GL_NO_ERROR;
        }
        printf("problems=%d messages=%d\n", problems, messages);
        return 0;
    }
    errx(EXIT_FAILURE, "usage: state USE [CONTEXT]");
}
