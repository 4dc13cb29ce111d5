#include "tests/fake/fake.h"

#pragma GCC visibility push(default)
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>
#include <GL/glext.h>

#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define QUERIES 4096
#define BATCH_MAX 65536
#define TILES 16
#define QUEUE_MAX 8
#define CLEAR_US 50
#define COARSE_NS 4000000
#define GPU_DISJOINT 0x8FBB
#define US 1000
#define SECOND INT64_C(1000000000)

struct fake fake = {.timers = 2, .timestamp_bits = 64, .percent = 100};

static struct query {
    bool submitted;
    bool unread;
    bool excess;
    int64_t result;
    int64_t done_ns;
    int64_t swap; /* it was submitted before this one */
} queries[QUERIES];

static struct command {
    enum {
        WORK,
        STAMP,
        BEGIN,
        END
    } kind;
    int64_t value; /* nanoseconds of work, or a query */
} batch[BATCH_MAX];

static size_t batch_length;
static int64_t start_ns;
static _Atomic int64_t passed_ns;
static int64_t gpu_free_ns; /* like all times here, since the start */
static _Atomic int64_t computed_ns;
static int64_t swaps;
static int64_t swap_interval = 1;
static int64_t swapped_refresh;
static int64_t frames_done_ns[QUEUE_MAX];
static int64_t outstanding;
static GLuint active_query;
static bool multiview;

int clock_gettime(clockid_t clock, struct timespec *time) // NOLINT(readability-inconsistent-*)
{
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_COARSE &&
        clock != CLOCK_THREAD_CPUTIME_ID)
        return (int)syscall(SYS_clock_gettime, clock, time);
    if (start_ns == 0) {
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, time);
        start_ns = time->tv_sec * SECOND + time->tv_nsec;
    }

    int64_t ns = start_ns + (clock == CLOCK_THREAD_CPUTIME_ID ? computed_ns : passed_ns);
    if (clock == CLOCK_MONOTONIC_COARSE)
        ns -= passed_ns % COARSE_NS;
    *time = (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
    return 0;
}

void fake_compute(int64_t us)
{
    computed_ns += us * US;
    fake_pass_time(us);
}

void fake_pass_time(int64_t us)
{
    passed_ns += us * US;
}

static int64_t gpu_ticks(int64_t ns)
{
    const int64_t ticks = ns + fake.gpu_clock_us * US;

    return fake.timestamp_bits < 64 ? ticks & ((INT64_C(1) << fake.timestamp_bits) - 1) : ticks;
}

static void submit(void)
{
    int64_t left_ns = 0;

    for (size_t i = 0; i < batch_length; i++)
        left_ns += batch[i].kind == WORK ? batch[i].value : 0;
    if (batch_length == 0)
        return;
    if (passed_ns + fake.latency_us * US > gpu_free_ns)
        gpu_free_ns = passed_ns + fake.latency_us * US;
    gpu_free_ns += (left_ns == (int64_t)CLEAR_US * US ? fake.lone_clear_us * US : 0) + left_ns +
                   (fake.batch_us + (left_ns > 0 ? fake.reload_us : 0)) * US;

    for (size_t i = 0; i < batch_length; i++) {
        if (batch[i].kind == WORK) {
            left_ns -= batch[i].value;
            continue;
        }

        /* On a tiler, what remains of a timestamp is its write in the last tile. */
        struct query *const query = &queries[batch[i].value];
        const int64_t at_ns =
            gpu_free_ns - (fake.tiled && batch[i].kind == STAMP ? left_ns / TILES : left_ns);
        const int64_t result = batch[i].kind == END     ? at_ns - query->result
                               : batch[i].kind == BEGIN ? at_ns
                                                        : gpu_ticks(at_ns);
        *query =
            (struct query){batch[i].kind != BEGIN, true, query->excess, result, gpu_free_ns, swaps};
    }
    batch_length = 0;
}

static bool is_available(GLuint name)
{
    const struct query *const query = &queries[name];

    return query->submitted && fake.late >= 0 && passed_ns >= query->done_ns &&
           swaps - query->swap > fake.late - (fake.late == 0);
}

static void issue(struct command command)
{
    if (batch_length == BATCH_MAX)
        submit();
    if (command.kind == STAMP || command.kind == BEGIN) {
        /* Issuing a query again loses its result. */
        fake.errors += queries[command.value].unread && !is_available((GLuint)command.value);
        outstanding += !queries[command.value].unread;
        queries[command.value] = (struct query){
            .unread = true, .excess = fake.query_limit > 0 && outstanding > fake.query_limit};
    }
    fake.query_calls += command.kind != WORK;
    batch[batch_length++] = command;
}

const GLubyte *glGetString(GLenum name)
{
    static const char *const extensions[] = {"GL_NV_timer_query_lookalike", "GL_EXT_timer_query",
                                             "GL_ARB_sync GL_ARB_timer_query"};

    fake.questions++;
    if (name == GL_VERSION && fake.es == 3)
        return (const GLubyte *)"OpenGL ES 3.0 fake";
    if (name == GL_VERSION)
        return (const GLubyte *)(fake.es ? "OpenGL ES 2.0 fake" : "2.1 fake");
    if (name == GL_RENDERER && fake.tiled == 2)
        return (const GLubyte *)"llvmpipe (fake)";
    if (name == GL_RENDERER)
        return (const GLubyte *)(fake.tiled == 1 ? "Mali (fake)" : "fake");
    return (const GLubyte *)(fake.es ? "GL_EXT_disjoint_timer_query" : extensions[fake.timers]);
}

const GLubyte *glGetStringi(GLenum name, GLuint index)
{
    fake.errors += fake.es != 3 || index != 0;
    return glGetString(name);
}

void glGetIntegerv(GLenum pname, GLint *params)
{
    fake.questions++;
    if (pname == GL_NUM_EXTENSIONS && fake.es == 3) {
        *params = 1;
        return;
    }
    fake.errors += pname != GPU_DISJOINT || !fake.es;
    *params = (GLint)fake.disjoint;
    fake.disjoint = 0;
}

void glGetInteger64v(GLenum pname, GLint64 *data)
{
    fake.errors += pname != GL_TIMESTAMP || fake.es == 2;
    *data = gpu_ticks(passed_ns);
}

void glGetQueryiv(GLenum target, GLenum pname, GLint *params)
{
    fake.errors += fake.timers < (target == GL_TIMESTAMP ? 2 : 1);
    if (pname == GL_CURRENT_QUERY)
        *params = (GLint)active_query;
    else
        *params = target == GL_TIMESTAMP ? (GLint)fake.timestamp_bits : 64;
}

void glGenQueries(GLsizei n, GLuint *ids)
{
    for (GLsizei i = 0; i < n; i++)
        ids[i] = (GLuint)(++fake.queries % QUERIES);
}

void glDeleteQueries(GLsizei n, const GLuint *ids)
{
    for (GLsizei i = 0; i < n; i++)
        queries[ids[i]] = (struct query){0};
}

void glQueryCounter(GLuint id, GLenum target)
{
    fake.errors += target != GL_TIMESTAMP || fake.timers < 2 || fake.timestamp_bits == 0;
    issue((struct command){STAMP, id});
}

void glBeginQuery(GLenum target, GLuint id)
{
    fake.errors += target != GL_TIME_ELAPSED || fake.timers < 1 || active_query != 0;
    active_query = id;
    issue((struct command){BEGIN, id});
}

void glEndQuery(GLenum target)
{
    fake.errors += target != GL_TIME_ELAPSED || active_query == 0;
    issue((struct command){END, active_query});
    active_query = 0;
}

void glGetQueryObjectuiv(GLuint id, GLenum pname, GLuint *params)
{
    fake.errors += pname != GL_QUERY_RESULT_AVAILABLE || !queries[id].submitted;
    fake.query_calls++;
    *params = is_available(id);
}

void glGetQueryObjectui64v(GLuint id, GLenum pname, GLuint64 *params)
{
    fake.errors += pname != GL_QUERY_RESULT;
    fake.waits += !is_available(id);
    fake.query_calls++;
    outstanding -= queries[id].unread;
    queries[id].unread = false;
    *params = queries[id].excess ? 0 : (GLuint64)queries[id].result;
}

void glDrawArrays(GLenum mode, GLint first, GLsizei count)
{
    (void)mode;
    (void)first;
    fake.errors += multiview && active_query != 0;
    issue((struct command){WORK, (int64_t)count * US * fake.percent / 100});
}

void glClear(GLbitfield mask)
{
    (void)mask;
    fake_pass_time(fake.call_us);
    issue((struct command){WORK, (int64_t)CLEAR_US * US});
}

void glBindFramebuffer(GLenum target, GLuint framebuffer)
{
    (void)target;
    (void)framebuffer;
}

void glFramebufferTextureMultiviewOVR(GLenum target, GLenum attachment, GLuint texture, GLint level,
                                      GLint baseViewIndex, GLsizei numViews)
{
    (void)target, (void)attachment, (void)texture, (void)level, (void)baseViewIndex;
    multiview = numViews > 1;
}

void glPushGroupMarkerEXT(GLsizei length, const GLchar *marker)
{
    (void)length, (void)marker;
}

void glPopGroupMarkerEXT(void)
{
}

void glFlush(void)
{
    fake.flushes++;
    submit();
}

void glFinish(void)
{
    submit();
    if (gpu_free_ns > passed_ns)
        passed_ns = gpu_free_ns;
}

/* The texture is in use, so the upload waits for all earlier work. */
void glTexSubImage1D(GLenum target, GLint level, GLint xoffset, GLsizei width, GLenum format,
                     GLenum type, const GLvoid *pixels)
{
    (void)target, (void)level, (void)xoffset, (void)width, (void)format, (void)type, (void)pixels;
    glFinish();
}

EGLBoolean eglMakeCurrent(EGLDisplay dpy, EGLSurface draw, EGLSurface read, EGLContext ctx)
{
    (void)dpy;
    (void)draw;
    (void)read;
    (void)ctx;
    submit();
    return EGL_TRUE;
}

EGLBoolean eglSwapBuffers(EGLDisplay dpy, EGLSurface surface)
{
    (void)dpy;
    (void)surface;
    if (fake.failing)
        return EGL_FALSE;
    submit();
    frames_done_ns[swaps++ % QUEUE_MAX] = gpu_free_ns;
    fake_pass_time(FAKE_SWAP_US + fake.call_us);
    if (fake.queue > 0 && swaps >= fake.queue &&
        frames_done_ns[(swaps - fake.queue) % QUEUE_MAX] > passed_ns)
        passed_ns = frames_done_ns[(swaps - fake.queue) % QUEUE_MAX];
    if (fake.vsync_hz > 0 && swap_interval > 0) {
        const int64_t next = (passed_ns - 1) * fake.vsync_hz / SECOND + 1;

        swapped_refresh =
            next > swapped_refresh + swap_interval ? next : swapped_refresh + swap_interval;
        passed_ns = swapped_refresh * SECOND / fake.vsync_hz;
    }
    return EGL_TRUE;
}

EGLBoolean eglSwapInterval(EGLDisplay dpy, EGLint interval)
{
    (void)dpy;
    swap_interval = interval;
    return EGL_TRUE;
}

static void not_supported(void)
{
    fake.errors++;
}

/* Like the real ones, it returns something for any name. */
__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *procname)
{
#define FUNCTION(name)                                                                             \
    {                                                                                              \
#name, (void (*)(void))(name)                                                              \
    }
    static const struct {
        const char *name;
        void (*function)(void);
    } functions[] = {
        FUNCTION(glGetString),
        FUNCTION(glGetStringi),
        FUNCTION(glGetIntegerv),
        FUNCTION(glGetInteger64v),
        FUNCTION(glGetQueryiv),
        FUNCTION(glGenQueries),
        FUNCTION(glDeleteQueries),
        FUNCTION(glQueryCounter),
        FUNCTION(glBeginQuery),
        FUNCTION(glEndQuery),
        FUNCTION(glFlush),
        FUNCTION(glGetQueryObjectuiv),
        FUNCTION(glGetQueryObjectui64v),
    };

    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        const size_t length = strlen(functions[i].name);

        if (strncmp(procname, functions[i].name, length) == 0 &&
            (procname[length] == '\0' || strcmp(procname + length, "EXT") == 0))
            return functions[i].function;
    }
    return not_supported;
}
