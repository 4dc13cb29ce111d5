/* Hooks that shadow the GL state which work.c goes by: where draws go, and when to be silent. */
#include "probe/gl/hook.h"
#include "probe/gl/names.h"
#include "probe/gl/programs.h"
#include "probe/gl/work.h"

static void use_program(struct gl_context *context, GLuint program)
{
    if (context->list_mode == GL_COMPILE)
        return;
    context->program = program;
    if (context->program_undrawn != programs_is_undrawn(program)) {
        context->program_undrawn = !context->program_undrawn;
        work_update_interest();
    }
}

WATCH(glUseProgram, P1(GLuint), use_program(context, a1))
WATCH(glUseProgramObjectARB, P1(GLhandleARB), use_program(context, a1))

static void bind_framebuffer(struct gl_context *context, GLenum target, GLuint framebuffer)
{
    if (target != GL_READ_FRAMEBUFFER) {
        context->framebuffer = framebuffer;
        work_update_interest();
    }
}

static void delete_framebuffers(struct gl_context *context, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; i < count && names != NULL; i++)
        if (names[i] == context->framebuffer)
            bind_framebuffer(context, GL_FRAMEBUFFER, 0);
    names_forget(context, OBJECT_FRAMEBUFFER, count, names);
}

WATCH(glBindFramebuffer, P2(GLenum, GLuint), bind_framebuffer(context, a1, a2))
WATCH(glBindFramebufferEXT, P2(GLenum, GLuint), bind_framebuffer(context, a1, a2))
WATCH(glBindFramebufferOES, P2(GLenum, GLuint), bind_framebuffer(context, a1, a2))
WATCH(glDeleteFramebuffers, P2(GLsizei, const GLuint *), delete_framebuffers(context, a1, a2))
WATCH(glDeleteFramebuffersEXT, P2(GLsizei, const GLuint *), delete_framebuffers(context, a1, a2))

static void attach_to(struct gl_context *context, GLuint framebuffer)
{
    if (framebuffer == context->span_framebuffer) {
        context->attachments_changed = true;
        work_update_interest();
    }
}

static void attach(struct gl_context *context, GLenum target)
{
    if (target != GL_READ_FRAMEBUFFER)
        attach_to(context, context->framebuffer);
}

/* OVR_multiview makes it an error to draw with a TIME_ELAPSED query active. */
static void attach_views(struct gl_context *context, GLenum target)
{
    if (context->timer.driver != NULL && gl_timer_uses_elapsed(&context->timer)) {
        work_close_span(context, false);
        context->untimeable = true;
        work_update_interest();
    }
    attach(context, target);
}

// clang-format off
WATCH(glFramebufferRenderbuffer, P4(GLenum, GLenum, GLenum, GLuint), attach(context, a1))
WATCH(glFramebufferRenderbufferEXT, P4(GLenum, GLenum, GLenum, GLuint), attach(context, a1))
WATCH(glFramebufferTexture, P4(GLenum, GLenum, GLuint, GLint), attach(context, a1))
WATCH(glFramebufferTextureARB, P4(GLenum, GLenum, GLuint, GLint), attach(context, a1))
WATCH(glFramebufferTextureEXT, P4(GLenum, GLenum, GLuint, GLint), attach(context, a1))
WATCH(glFramebufferTextureOES, P4(GLenum, GLenum, GLuint, GLint), attach(context, a1))
WATCH(glFramebufferTexture2D, P5(GLenum, GLenum, GLenum, GLuint, GLint), attach(context, a1))
WATCH(glFramebufferTexture2DEXT, P5(GLenum, GLenum, GLenum, GLuint, GLint), attach(context, a1))
WATCH(glFramebufferTexture3D, P6(GLenum, GLenum, GLenum, GLuint, GLint, GLint), attach(context, a1))
WATCH(glFramebufferTextureLayer, P5(GLenum, GLenum, GLuint, GLint, GLint), attach(context, a1))
WATCH(glFramebufferTextureLayerEXT, P5(GLenum, GLenum, GLuint, GLint, GLint), attach(context, a1))
WATCH(glFramebufferTextureMultiviewOVR, P6(GLenum, GLenum, GLuint, GLint, GLint, GLsizei), attach_views(context, a1))
WATCH(glFramebufferTextureMultisampleMultiviewOVR, P7(GLenum, GLenum, GLuint, GLint, GLsizei, GLint, GLsizei), attach_views(context, a1))
WATCH(glNamedFramebufferRenderbuffer, P4(GLuint, GLenum, GLenum, GLuint), attach_to(context, a1))
WATCH(glNamedFramebufferTexture, P4(GLuint, GLenum, GLuint, GLint), attach_to(context, a1))
WATCH(glNamedFramebufferTextureLayer, P5(GLuint, GLenum, GLuint, GLint, GLint), attach_to(context, a1))
// clang-format on

static void new_list(struct gl_context *context, GLenum mode)
{
    if (mode == GL_COMPILE_AND_EXECUTE)
        work_open_span(context);
    context->list_mode = mode;
    work_update_interest();
}

/* A list with a lone glBegin or glEnd hides from us where Begin and End are. */
static void end_list(struct gl_context *context)
{
    context->untimeable |= context->in_begin;
    context->in_begin = false;
    context->list_mode = 0;
    work_update_interest();
}

WATCH(glNewList, P2(GLuint, GLenum), new_list(context, a2))
WATCH(glEndList, P0(), end_list(context))

HOOK_VOID(glBegin, P1(GLenum), {
    if (work_notice(CALL_DRAW))
        work_before(CALL_DRAW, "glBegin", 0, 0, caller);
    if (gl_thread.context != NULL) {
        gl_thread.context->in_begin = true;
        work_update_interest();
    }
    real(a1);
})

HOOK_VOID(glEnd, P0(), {
    struct gl_context *const context = gl_thread.context;

    real();
    if (context != NULL) {
        context->untimeable |= !context->in_begin && context->list_mode != 0;
        context->in_begin = false;
        work_after(CALL_DRAW);
    }
})
