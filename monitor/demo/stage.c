#include "monitor/demo/stage.h"

#include "ipc/clock.h"
#include "monitor/demo/median.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static const char vertex_source[] = "attribute vec2 corner;\n"
                                    "uniform vec2 size_and_time;\n"
                                    "varying vec3 place;\n"
                                    "void main() {\n"
                                    "    place = vec3(corner, size_and_time.y);\n"
                                    "    gl_Position = vec4(corner * size_and_time.x, 0.0, 1.0);\n"
                                    "}\n";

#define FRAGMENT_SOURCE                                                                            \
    "#ifdef GL_ES\n"                                                                               \
    "precision highp float;\n"                                                                     \
    "#endif\n"                                                                                     \
    "varying vec3 place;\n"                                                                        \
    "void main() {\n"                                                                              \
    "    vec2 wave = place.xy;\n"                                                                  \
    "    for (int i = 0; i < %u; i++)\n"                                                           \
    "        wave += 0.3 * sin(3.0 * wave.yx + place.z);\n"                                        \
    "    gl_FragColor = vec4(0.5 + 0.5 * wave, 0.6, 0.5);\n"                                       \
    "}\n"

/* Looked up once: searching the extensions would be a part of the cost of every pass. */
static bool has_debug_groups;

static bool initialize(EGLDisplay display)
{
    return display != EGL_NO_DISPLAY && eglInitialize(display, NULL, NULL);
}

/* Mesa's way to do without a window system is the surfaceless platform, and NVIDIA's a device. */
static EGLDisplay open_display(void)
{
    EGLDisplay display = EGL_NO_DISPLAY;
    EGLDeviceEXT device = EGL_NO_DEVICE_EXT;
    EGLint devices = 0;

    if (!epoxy_has_egl())
        errx(EXIT_FAILURE, "libEGL is not installed");
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless"))
        display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (initialize(display))
        return display;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") &&
        eglQueryDevicesEXT(1, &device, &devices) && devices > 0)
        display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!initialize(display))
        errx(EXIT_FAILURE, "no EGL driver here works without a display; Mesa's does");
    return display;
}

static bool choose_api(struct stage *stage, EGLenum api)
{
    const EGLint renderable = api == EGL_OPENGL_ES_API ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT;
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                             renderable,       EGL_RED_SIZE,    8,
                             EGL_NONE};
    EGLint configs = 0;

    return eglBindAPI(api) &&
           eglChooseConfig(stage->display, wanted, &stage->config, 1, &configs) && configs > 0;
}

struct stage stage_open(EGLenum api, EGLint size)
{
    const EGLint surface_wanted[] = {EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE};
    const EGLint es_wanted[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
    struct stage stage = {.display = open_display()};
    const bool es = api != EGL_OPENGL_API && choose_api(&stage, EGL_OPENGL_ES_API);

    if (!es && (api == EGL_OPENGL_ES_API || !choose_api(&stage, EGL_OPENGL_API)))
        errx(EXIT_FAILURE, "EGL has no configuration for a pbuffer");
    stage.surface = eglCreatePbufferSurface(stage.display, stage.config, surface_wanted);
    stage.context =
        eglCreateContext(stage.display, stage.config, EGL_NO_CONTEXT, es ? es_wanted : NULL);
    if (stage.surface == EGL_NO_SURFACE || stage.context == EGL_NO_CONTEXT ||
        !eglMakeCurrent(stage.display, stage.surface, stage.surface, stage.context))
        errx(EXIT_FAILURE, "cannot make a GL context: EGL error %#x", (unsigned)eglGetError());
    has_debug_groups = epoxy_has_gl_extension("GL_KHR_debug");
    return stage;
}

static void attach_shader(GLuint program, GLenum type, const char *source)
{
    const GLuint shader = glCreateShader(type);

    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint stage_program(unsigned layers)
{
    const GLuint program = glCreateProgram();
    char text[1024];
    GLint linked = GL_FALSE;

    snprintf(text, sizeof text, FRAGMENT_SOURCE, layers);
    attach_shader(program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, text);
    glBindAttribLocation(program, 0, "corner");
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        glGetProgramInfoLog(program, sizeof text, NULL, text);
        errx(EXIT_FAILURE, "cannot build a shader: %s", text);
    }
    return program;
}

void stage_draw(GLuint program, float size, float time)
{
    static const GLfloat corners[] = {-1, -1, 1, -1, -1, 1, 1, 1};

    /* Without blending, a renderer could skip what a later square covers. */
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "size_and_time"), size, time);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void stage_draw_pass(const char *name, GLuint program, float size, float time)
{
    if (has_debug_groups)
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
    stage_draw(program, size, time);
    if (has_debug_groups)
        glPopDebugGroup();
}

double stage_true_cost_ms(void (*draw)(size_t number), size_t first, size_t end, size_t rounds)
{
    double ms[STAGE_ROUNDS_MAX];

    for (size_t round = 0; round < rounds; round++) {
        glFinish();

        const uint64_t start_ns = clock_now_ns();
        for (size_t number = first; number < end; number++)
            draw(number);
        glFinish();
        ms[round] = (double)(clock_now_ns() - start_ns) / (double)NS_PER_MS;
    }
    return median_of(ms, rounds);
}
