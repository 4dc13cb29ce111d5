#include "probe/gl/timer.h"

#include "ipc/clock.h"
#include "probe/lock.h"

#define CALIBRATION_PERIOD_NS NS_PER_S
#define CALIBRATION_ERROR_NS (50 * NS_PER_US)

/* For clocks that drift apart, and for a reading of ours that is a little old. */
#define PLAUSIBILITY_SLACK_NS NS_PER_MS

static const struct span_result unknown = {.length_ns = NS_UNKNOWN};

static struct bracket *bracket_at(struct gl_timer *timer, unsigned age)
{
    return &timer->brackets[(timer->oldest + age) % QUERIES_MAX];
}

bool gl_timer_open(struct gl_timer *timer, struct span_list *frame, const struct wire_cost *draw)
{
    const struct gl_functions *const gl = &timer->driver->gl;

    if (query_pool_available(&timer->pool) < 2 || timer->count == QUERIES_MAX)
        return false;
    probe_lock();
    struct span *const span = span_open(frame, draw);
    probe_unlock();
    if (span == NULL)
        return false;

    struct bracket *const bracket = bracket_at(timer, timer->count++);
    *bracket = (struct bracket){
        .span = span,
        .closing = query_pool_take(&timer->pool, gl),
        .opened_ns = clock_now_ns(),
    };
    if (gl_timer_uses_elapsed(timer)) {
        gl->begin_query(GL_TIME_ELAPSED, bracket->closing);
        if (timer->driver->pipeline == PIPELINE_SOFTWARE)
            gl->flush();
    } else if (!gl_timer_needs_batches(timer)) {
        bracket->opening = query_pool_take(&timer->pool, gl);
        gl->query_counter(bracket->opening, GL_TIMESTAMP);
    }
    timer->open = bracket;
    return true;
}

void gl_timer_close(struct gl_timer *timer, bool submitting)
{
    const struct gl_functions *const gl = &timer->driver->gl;
    struct bracket *const bracket = timer->open;

    if (bracket == NULL)
        return;
    timer->open = NULL;
    if (gl_timer_needs_batches(timer))
        bracket->submitted_ns = clock_now_ns();
    /*
     * Mesa holds back the vertices of glBegin and glEnd until some state changes. A timestamp is no
     * such change, but deleting no queries is.
     */
    gl->delete_queries(0, NULL);
    if (gl_timer_uses_elapsed(timer))
        gl->end_query(GL_TIME_ELAPSED);
    else if (bracket->closing != 0)
        gl->query_counter(bracket->closing, GL_TIMESTAMP);
    if (gl_timer_needs_batches(timer) && !submitting)
        gl->flush();
}

static void calibrate(struct gl_timer *timer)
{
    const uint64_t before_ns = clock_now_ns();
    GLint64 ticks = 0;

    timer->driver->gl.get_integer_64(GL_TIMESTAMP, &ticks);

    /* The later reading errs towards an earlier submission, so no span comes out negative. */
    const uint64_t after_ns = clock_now_ns();
    const bool sharp = after_ns - before_ns <= CALIBRATION_ERROR_NS;
    if (sharp || timer->calibrated_ns == 0)
        timer->clock_offset_ns = (uint64_t)ticks - after_ns;
    if (sharp)
        timer->calibrated_ns = after_ns;
}

static uint64_t read_query(const struct gl_timer *timer, GLuint name)
{
    GLuint64 value = 0;

    timer->driver->gl.get_result_64(name, GL_QUERY_RESULT, &value);
    return value;
}

/*
 * A software renderer's TIME_ELAPSED is the difference of two of its timestamps. The first was
 * flushed on its own, and so was written as soon as the renderer was idle. That dates the second.
 */
static struct span_result
software_elapsed_result(struct gl_timer *timer, const struct bracket *bracket, uint64_t elapsed_ns)
{
    const uint64_t end_ns =
        elapsed_ns +
        (bracket->opened_ns > timer->idle_since_ns ? bracket->opened_ns : timer->idle_since_ns);
    const uint64_t rendering_ns =
        end_ns > bracket->submitted_ns ? end_ns - bracket->submitted_ns : 0;

    /* Before a context's first draw there are no tiles to write the first timestamp in. */
    if (end_ns > clock_now_ns())
        return unknown;
    timer->idle_since_ns = end_ns;
    return (struct span_result){rendering_ns + bracket->inside_ns, bracket->inside_ns, end_ns,
                                UINT64_MAX};
}

static struct span_result read_bracket(struct gl_timer *timer, const struct bracket *bracket)
{
    const uint64_t mask = timer->driver->tick_mask;
    const uint64_t value = read_query(timer, bracket->closing);

    if (gl_timer_uses_elapsed(timer))
        return timer->driver->pipeline == PIPELINE_SOFTWARE
                   ? software_elapsed_result(timer, bracket, value)
                   : (struct span_result){.length_ns = value};

    const uint64_t start = gl_timer_needs_batches(timer)
                               ? bracket->submitted_ns - bracket->inside_ns + timer->clock_offset_ns
                               : read_query(timer, bracket->opening);
    return (struct span_result){(value - start) & mask, bracket->inside_ns, value, mask};
}

/* The GPU can't have worked for longer than we waited. A counter that stepped back seems to. */
static bool is_plausible(const struct bracket *bracket, uint64_t length_ns, uint64_t now_ns)
{
    return length_ns <= now_ns - bracket->opened_ns + PLAUSIBILITY_SLACK_NS ||
           length_ns <= clock_now_ns() - bracket->opened_ns + PLAUSIBILITY_SLACK_NS;
}

static void retire_oldest(struct gl_timer *timer, struct span_result result)
{
    probe_lock();
    span_resolve(bracket_at(timer, 0)->span, result);
    probe_unlock();
    timer->oldest = (timer->oldest + 1) % QUERIES_MAX;
    timer->count--;
}

static void spoil_all(struct gl_timer *timer)
{
    for (unsigned age = 0; age < timer->count; age++)
        bracket_at(timer, age)->spoiled = true;
    timer->calibrated_ns = 0;
}

static bool is_available(const struct gl_timer *timer, GLuint name)
{
    GLuint available = name == 0;

    if (name != 0)
        timer->driver->gl.get_result(name, GL_QUERY_RESULT_AVAILABLE, &available);
    return available != 0;
}

/* Queries finish in order, but reading one that was not polled could still make a driver wait. */
static bool is_ready(const struct gl_timer *timer, const struct bracket *bracket)
{
    return is_available(timer, bracket->closing) && is_available(timer, bracket->opening);
}

static unsigned count_ready(struct gl_timer *timer)
{
    unsigned ready = 0;

    while (ready < timer->count && is_ready(timer, bracket_at(timer, ready)))
        ready++;
    return ready;
}

static void collect_ready(struct gl_timer *timer, uint64_t now_ns)
{
    const struct gl_driver *const driver = timer->driver;
    unsigned ready = count_ready(timer);
    GLint disjoint = 0;

    if (ready == 0)
        return;
    /* EXT_disjoint_timer_query: check after the results are available, and before trusting them. */
    if (driver->has_disjoint)
        driver->gl.get_integer(GL_GPU_DISJOINT_EXT, &disjoint);
    if (disjoint != 0) {
        timer->disjoint_unseen = true;
        spoil_all(timer);
    }
    if (gl_timer_needs_batches(timer) && !gl_timer_uses_elapsed(timer) &&
        (timer->calibrated_ns == 0 || now_ns > timer->calibrated_ns + CALIBRATION_PERIOD_NS))
        calibrate(timer);

    for (; ready > 0; ready--) {
        const struct bracket *const bracket = bracket_at(timer, 0);
        const struct span_result result = bracket->spoiled ? unknown : read_bracket(timer, bracket);

        query_pool_give(&timer->pool, bracket->opening);
        query_pool_give(&timer->pool, bracket->closing);
        retire_oldest(timer, is_plausible(bracket, result.length_ns, now_ns) ? result : unknown);
    }
}

/* Patience runs from the first poll, because a span can stay open while the program idles. */
static bool is_overdue(struct bracket *bracket, uint64_t now_ns)
{
    if (bracket->polled_ns == 0)
        bracket->polled_ns = now_ns;
    return now_ns > bracket->polled_ns + SPAN_PATIENCE_NS;
}

void gl_timer_collect(struct gl_timer *timer, uint64_t now_ns)
{
    const struct gl_driver *const driver = timer->driver;
    GLint query_buffer = 0;

    if (timer->count == 0)
        return;

    /* With a buffer bound there, the pointer for a result would be taken as an offset into it. */
    if (driver->has_query_buffer)
        driver->gl.get_integer(GL_QUERY_BUFFER_BINDING, &query_buffer);
    if (query_buffer != 0)
        driver->gl.bind_buffer(GL_QUERY_BUFFER, 0);
    collect_ready(timer, now_ns);
    if (query_buffer != 0)
        driver->gl.bind_buffer(GL_QUERY_BUFFER, (GLuint)query_buffer);

    /* Queries that never finish stay out of the pool: they still count against the ceiling. */
    while (timer->count > 0 && is_overdue(bracket_at(timer, 0), now_ns))
        retire_oldest(timer, unknown);
}

void gl_timer_yield_name(struct gl_timer *timer, GLuint name)
{
    for (unsigned age = 0; age < timer->count; age++) {
        struct bracket *const bracket = bracket_at(timer, age);

        if (bracket->opening == name || bracket->closing == name) {
            *(bracket->opening == name ? &bracket->opening : &bracket->closing) = 0;
            bracket->spoiled = true;
        }
    }
    query_pool_surrender(&timer->pool, &timer->driver->gl, name);
}

bool gl_timer_share_disjoint(struct gl_timer *timer, bool disjoint)
{
    const bool unseen = timer->disjoint_unseen;

    if (disjoint)
        spoil_all(timer);
    timer->disjoint_unseen = false;
    return disjoint || unseen;
}

void gl_timer_abandon(struct gl_timer *timer)
{
    while (timer->count > 0)
        retire_oldest(timer, unknown);
    timer->open = NULL;
}
