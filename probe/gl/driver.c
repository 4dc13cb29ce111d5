#include "probe/gl/driver.h"

#include "probe/debug.h"
#include "probe/modules.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* By the start of GL_RENDERER. Any other driver goes on trial. */
static const struct {
    const char *prefix;
    enum gl_pipeline pipeline;
} known_renderers[] = {
    {"llvmpipe", PIPELINE_SOFTWARE}, {"softpipe", PIPELINE_SOFTWARE}, {"Mali", PIPELINE_TILED},
    {"Adreno", PIPELINE_TILED},      {"FD", PIPELINE_TILED},          {"Apple", PIPELINE_TILED},
    {"PowerVR", PIPELINE_TILED},     {"V3D", PIPELINE_TILED},         {"zink", PIPELINE_IMMEDIATE},
};

struct examination {
    struct gl_functions *gl;
    gl_get_proc *get_proc;
    bool es;
    long version; /* 33 for 3.3 */
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/*
 * Before EGL 1.5, eglGetProcAddress need not know the core functions. And a library that takes the
 * address of its own exports gets ours.
 */
static uintptr_t load(const struct examination *exam, const char *stem, const char *suffix)
{
    char name[WIRE_NAME_SIZE];

    snprintf(name, sizeof name, "%s%s", stem, suffix);

    const uintptr_t function = exam->get_proc != NULL ? (uintptr_t)exam->get_proc(name) : 0;
    return function != 0 && modules_rank(function) != modules_probe_rank()
               ? function
               : modules_find_below(name);
}

#define LOAD(exam, member, stem, suffix)                                                           \
    (((exam)->gl->member = (__typeof__((exam)->gl->member))load((exam), (stem), (suffix))) != NULL)

static bool lists_word(const char *list, const char *word)
{
    const size_t length = strlen(word);

    for (const char *at = list; at != NULL && (at = strstr(at, word)) != NULL; at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

/* A core profile rejects glGetString(GL_EXTENSIONS), and before 3.0 there is no other way. */
static bool has_extension(const struct examination *exam, const char *name)
{
    GLint count = 0;

    if (exam->version < 30 || exam->gl->get_string_i == NULL)
        return lists_word((const char *)exam->gl->get_string(GL_EXTENSIONS), name);
    exam->gl->get_integer(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++)
        if (lists_word((const char *)exam->gl->get_string_i(GL_EXTENSIONS, (GLuint)i), name))
            return true;
    return false;
}

static void read_version(struct examination *exam, const char *text, struct wire_stream *stream)
{
    char *rest;
    const long major = strtol(text + strcspn(text, "0123456789"), &rest, 10);
    const long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;

    exam->es = starts_with(text, "OpenGL ES");
    exam->version = major * 10 + minor;
    snprintf(stream->api, sizeof stream->api, "%s %ld.%ld", exam->es ? "GLES" : "GL", major, minor);
}

static GLint counter_bits(const struct gl_functions *gl, GLenum target)
{
    GLint bits = 0;

    gl->get_query(target, GL_QUERY_COUNTER_BITS, &bits);
    return bits;
}

static bool keeps_batch(const struct examination *exam)
{
    GLint behaviour = GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH;

    if (has_extension(exam, "GL_KHR_context_flush_control"))
        exam->gl->get_integer(GL_CONTEXT_RELEASE_BEHAVIOR, &behaviour);
    return behaviour == GL_NONE;
}

/* A GetProcAddress returns something for any name: only the version and extensions tell. */
static void find_timers(struct gl_driver *driver, const struct examination *exam)
{
    const bool disjoint = exam->es && has_extension(exam, "GL_EXT_disjoint_timer_query");
    const bool core =
        !exam->es && (exam->version >= 33 || has_extension(exam, "GL_ARB_timer_query"));
    const bool elapsed_only = !exam->es && !core && has_extension(exam, "GL_EXT_timer_query");
    const char *const suffix = disjoint ? "EXT" : "";

    if (!(disjoint || core || elapsed_only) || !LOAD(exam, gen_queries, "glGenQueries", suffix) ||
        !LOAD(exam, delete_queries, "glDeleteQueries", suffix) ||
        !LOAD(exam, begin_query, "glBeginQuery", suffix) ||
        !LOAD(exam, end_query, "glEndQuery", suffix) ||
        !LOAD(exam, get_query, "glGetQueryiv", suffix) ||
        !LOAD(exam, get_result, "glGetQueryObjectuiv", suffix) ||
        !LOAD(exam, get_result_64, "glGetQueryObjectui64v", core ? "" : "EXT") ||
        !LOAD(exam, flush, "glFlush", ""))
        return;

    driver->has_disjoint = disjoint;
    driver->keeps_batch = keeps_batch(exam);
    driver->has_elapsed = counter_bits(exam->gl, GL_TIME_ELAPSED) > 0;
    driver->has_query_buffer =
        !exam->es &&
        (exam->version >= 44 || has_extension(exam, "GL_ARB_query_buffer_object") ||
         has_extension(exam, "GL_AMD_query_buffer_object")) &&
        LOAD(exam, bind_buffer, "glBindBuffer", "");
    if (elapsed_only || !LOAD(exam, query_counter, "glQueryCounter", suffix))
        return;

    /* Timing from submission needs the GPU's clock as of now, which GLES 2 drivers may not give. */
    driver->has_clock =
        (exam->version >= (exam->es ? 30 : 32) || has_extension(exam, "GL_ARB_sync")) &&
        LOAD(exam, get_integer_64, "glGetInteger64v", "");
    const GLint bits = counter_bits(exam->gl, GL_TIMESTAMP);
    if (bits > 0 && (driver->has_clock || driver->pipeline == PIPELINE_IMMEDIATE))
        driver->tick_mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

static void recognize(struct gl_driver *driver, const char *renderer)
{
    for (size_t i = 0; i < sizeof known_renderers / sizeof known_renderers[0]; i++) {
        if (starts_with(renderer, known_renderers[i].prefix)) {
            driver->pipeline = known_renderers[i].pipeline;
            driver->is_known = true;
        }
    }
}

static _Atomic uint32_t examined;

void gl_driver_set_pipeline(struct gl_driver *driver, enum gl_pipeline pipeline)
{
    /* On a tile-based GPU, one more batch loads and stores every tile. */
    static const uint64_t cut_guesses_ns[] = {
        [PIPELINE_IMMEDIATE] = 20 * NS_PER_US,
        [PIPELINE_TILED] = 500 * NS_PER_US,
        [PIPELINE_SOFTWARE] = 60 * NS_PER_US,
    };
    struct device *const device = &driver->device;

    driver->pipeline = pipeline;
    device->serial = ++examined;
    device->defers = pipeline != PIPELINE_IMMEDIATE;
    device->cut_guess_ns = cut_guesses_ns[pipeline];
    if (driver->tick_mask != 0)
        device->description.timer = device->defers ? WIRE_TIMER_SUBMISSION : WIRE_TIMER_TIMESTAMPS;
    else if (driver->has_elapsed)
        device->description.timer = WIRE_TIMER_ELAPSED;
}

void gl_driver_examine(struct gl_driver *driver, gl_get_proc *get_proc)
{
    struct examination exam = {.gl = &driver->gl, .get_proc = get_proc};
    struct wire_stream *const stream = &driver->device.description;

    driver->device.serial = ++examined;
    if (!LOAD(&exam, get_string, "glGetString", "") ||
        !LOAD(&exam, get_integer, "glGetIntegerv", ""))
        return;
    (void)LOAD(&exam, get_string_i, "glGetStringi", "");

    const char *const version = (const char *)driver->gl.get_string(GL_VERSION);
    const char *const renderer = (const char *)driver->gl.get_string(GL_RENDERER);
    if (version == NULL || renderer == NULL)
        return;
    read_version(&exam, version, stream);
    wire_set_text(stream->renderer, sizeof stream->renderer, renderer, SIZE_MAX);
    recognize(driver, renderer);
    find_timers(driver, &exam);
    probe_debug("%s context: %d bits of timestamp, %s TIME_ELAPSED", stream->api,
                __builtin_popcountll(driver->tick_mask), driver->has_elapsed ? "with" : "no");
    gl_driver_set_pipeline(driver, driver->pipeline);
}
