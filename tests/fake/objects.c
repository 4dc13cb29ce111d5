/* The fake driver's calls that do nothing, or only take time. The probe has to see them made. */
#include "tests/fake/fake.h"

#pragma GCC visibility push(default)
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

/* Player's programs have low names. Shaders all get the same one, and so test its reuse. */
#define SHADER 1000

// clang-format off
GLuint glCreateShader(GLenum type) { return SHADER; }
void glShaderSource(GLuint shader, GLsizei count, const GLchar *const *string, const GLint *length) {}
void glAttachShader(GLuint program, GLuint shader) {}
void glDetachShader(GLuint program, GLuint shader) {}
void glDeleteShader(GLuint shader) {}
void glDeleteProgram(GLuint program) {}
void glUseProgram(GLuint program) {}
void glObjectLabel(GLenum identifier, GLuint name, GLsizei length, const GLchar *label) {}
void glFrameTerminatorGREMEDY(void) {}
void glDebugMessageInsert(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const GLchar *buf) {}

void glLinkProgram(GLuint program) { fake_compute(fake.call_us); }
void glBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, const void *data) { fake_compute(fake.call_us); }
void glTexImage2D(GLenum target, GLint level, GLint internalFormat, GLsizei width, GLsizei height, GLint border, GLenum format, GLenum type, const GLvoid *pixels) { fake_compute(fake.call_us); }
void glReadPixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, GLvoid *pixels) { fake_pass_time(fake.call_us); }
// clang-format on

// NOLINTEND(misc-unused-parameters)
