#include "probe/gl/ends.h"

#include "probe/boundary.h"
#include "probe/gl/hook.h"
#include "probe/gl/winsys.h"
#include "probe/gl/work.h"
#include "probe/link.h"

#include <errno.h>
#include <string.h>

#define VR_MARKER "vr-marker,frame_end,type,application"

void ends_before(struct gl_context *context, enum wire_boundary boundary)
{
    if ((boundary_wanted() & BOUNDARY_BIT(boundary)) == 0 || !work_may_inject(context))
        return;
    context->ending_ns = clock_now_ns();
    link_attach(context->ending_ns);
    if (!boundary_ends_frame(&gl_thread.lane, boundary))
        return;

    /* The queries have to be submitted before they are polled, as a swap would have seen to. */
    const bool submits = boundary == WIRE_BOUNDARY_FLUSH || boundary == WIRE_BOUNDARY_FINISH;
    stalls_before_present(&gl_thread.lane.stalls, context->ending_ns);
    work_close_span(context, true);
    if (!submits && context->timer.count > 0)
        context->driver.gl.flush();
    /* A wait in this call is the frame's present. */
    gl_thread.times_stalls = false;
}

void ends_after(struct gl_context *context, enum wire_boundary boundary)
{
    const uint64_t begin_ns = context->ending_ns;

    if (begin_ns == 0)
        return;

    const uint64_t end_ns = clock_now_ns();
    context->ending_ns = 0;
    winsys_examine_if_watched(context);
    if (boundary_ends_frame(&gl_thread.lane, boundary)) {
        stalls_after_present(&gl_thread.lane.stalls, begin_ns, end_ns);
        work_collect(context, end_ns);
    }
    boundary_offer(&gl_thread.lane, boundary, &context->driver.device, begin_ns, end_ns);
}

static void end_here(struct gl_context *context, enum wire_boundary boundary)
{
    const int error = errno;

    ends_before(context, boundary);
    ends_after(context, boundary);
    work_update_interest();
    errno = error;
}

/* A frame clears several targets. The next has begun when one of them is cleared again. */
void ends_before_clear(struct gl_context *context, GLuint framebuffer)
{
    const uint64_t bit = UINT64_C(1) << framebuffer % 64;

    if ((boundary_wanted() & BOUNDARY_BIT(WIRE_BOUNDARY_CLEAR)) == 0)
        return;
    if ((context->cleared & bit) != 0) {
        context->cleared = 0;
        end_here(context, WIRE_BOUNDARY_CLEAR);
    }
    context->cleared |= bit;
}

static void notice_message(struct gl_context *context, const GLchar *text, bool terminated,
                           GLsizei length)
{
    if (text != NULL && (terminated || length >= (GLsizei)strlen(VR_MARKER)) &&
        strncmp(text, VR_MARKER, strlen(VR_MARKER)) == 0)
        end_here(context, WIRE_BOUNDARY_MARKER);
}

// clang-format off
WATCH(glFrameTerminatorGREMEDY, P0(), end_here(context, WIRE_BOUNDARY_MARKER))
WATCH(glDebugMessageInsert, P6(GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar *), notice_message(context, a6, a5 < 0, a5))
WATCH(glDebugMessageInsertARB, P6(GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar *), notice_message(context, a6, a5 < 0, a5))
WATCH(glDebugMessageInsertKHR, P6(GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar *), notice_message(context, a6, a5 < 0, a5))
WATCH(glInsertEventMarkerEXT, P2(GLsizei, const GLchar *), notice_message(context, a2, a1 <= 0, a1))
// clang-format on
