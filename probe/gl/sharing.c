/* Hooks that keep our timer queries out of the way of the program's own. */
#include "probe/gl/hook.h"
#include "probe/gl/work.h"

/* Only one TIME_ELAPSED query can be active, and the program must not find ours to be. */
static void give_way(struct gl_context *context, GLenum target)
{
    if (target != GL_TIME_ELAPSED || context->timer.driver == NULL ||
        !gl_timer_uses_elapsed(&context->timer))
        return;
    /* A query in a display list begins where we can't see it. */
    context->untimeable |= context->list_mode != 0;
    work_close_span(context, false);
    work_update_interest();
}

/* A compatibility context lets the program use any name, without generating it. */
static void claim_names(struct gl_context *context, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; i < count && names != NULL && !context->in_begin; i++) {
        if (query_pool_owns(&context->timer.pool, names[i])) {
            work_close_span(context, false);
            gl_timer_yield_name(&context->timer, names[i]);
            work_update_interest();
        }
    }
}

static void begin_query(struct gl_context *context, GLenum target, GLuint name)
{
    claim_names(context, 1, &name);
    give_way(context, target);
    context->own_elapsed |= target == GL_TIME_ELAPSED;
}

static void end_query(struct gl_context *context, GLenum target)
{
    give_way(context, target);
    context->own_elapsed &= target != GL_TIME_ELAPSED;
}

WATCH(glBeginQuery, P2(GLenum, GLuint), begin_query(context, a1, a2))
WATCH(glBeginQueryARB, P2(GLenum, GLuint), begin_query(context, a1, a2))
WATCH(glBeginQueryEXT, P2(GLenum, GLuint), begin_query(context, a1, a2))
WATCH(glBeginQueryIndexed, P3(GLenum, GLuint, GLuint), begin_query(context, a1, a3))
WATCH(glEndQuery, P1(GLenum), end_query(context, a1))
WATCH(glEndQueryARB, P1(GLenum), end_query(context, a1))
WATCH(glEndQueryEXT, P1(GLenum), end_query(context, a1))
WATCH(glEndQueryIndexed, P2(GLenum, GLuint), end_query(context, a1))
WATCH(glQueryCounter, P2(GLuint, GLenum), claim_names(context, 1, &a1))
WATCH(glQueryCounterEXT, P2(GLuint, GLenum), claim_names(context, 1, &a1))
WATCH(glDeleteQueries, P2(GLsizei, const GLuint *), claim_names(context, a1, a2))
WATCH(glDeleteQueriesARB, P2(GLsizei, const GLuint *), claim_names(context, a1, a2))
WATCH(glDeleteQueriesEXT, P2(GLsizei, const GLuint *), claim_names(context, a1, a2))
WATCH(glGetQueryiv, P3(GLenum, GLenum, GLint *), give_way(context, a1))
WATCH(glGetQueryivARB, P3(GLenum, GLenum, GLint *), give_way(context, a1))
WATCH(glGetQueryivEXT, P3(GLenum, GLenum, GLint *), give_way(context, a1))
WATCH(glGetQueryIndexediv, P4(GLenum, GLuint, GLenum, GLint *), give_way(context, a1))

static GLboolean is_query(PFNGLISQUERYPROC real, GLuint name)
{
    if (gl_thread.context != NULL)
        claim_names(gl_thread.context, 1, &name);
    return real(name);
}

HOOK(glIsQuery, GLboolean, GL_FALSE, P1(GLuint), return is_query(real, a1))
HOOK(glIsQueryARB, GLboolean, GL_FALSE, P1(GLuint), return is_query(real, a1))
HOOK(glIsQueryEXT, GLboolean, GL_FALSE, P1(GLuint), return is_query(real, a1))

/* Reading GL_GPU_DISJOINT_EXT clears it, so whichever of us reads it first tells the other. */
static bool disjoint_for_program(bool disjoint)
{
    return gl_timer_share_disjoint(&gl_thread.context->timer, disjoint);
}

static bool asks_disjoint(GLenum name)
{
    return name == GL_GPU_DISJOINT_EXT && gl_thread.context != NULL &&
           gl_thread.context->driver.has_disjoint;
}

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is a type
#define GETTER(name, type)                                                                         \
    HOOK_DEFINE_VOID(hook_##name, #name, epoxy_##name, P2(GLenum, type *), {                       \
        real(a1, a2);                                                                              \
        if (asks_disjoint(a1))                                                                     \
            *a2 = disjoint_for_program((bool)*a2);                                                 \
    })
// NOLINTEND(bugprone-macro-parentheses)

GETTER(glGetBooleanv, GLboolean)
GETTER(glGetIntegerv, GLint)
GETTER(glGetInteger64v, GLint64)
GETTER(glGetFloatv, GLfloat)
