#include "probe/gl/timer.h"

#include "ipc/clock.h"
#include "probe/debug.h"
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

void gl_timer_start(struct gl_timer *timer, struct gl_driver *driver)
{
    const bool can_try = !driver->is_known && driver->tick_mask != 0 && driver->has_clock;

    timer->driver = driver;
    timer->trial = (struct trial){can_try ? TRIAL_OPEN : TRIAL_IN_ORDER, .running = can_try};
    driver->device.unready = can_try;
}

static void open_bracket(struct gl_timer *timer, struct span *span, enum trial_role role,
                         uint64_t now_ns)
{
    const struct gl_functions *const gl = &timer->driver->gl;
    struct bracket *const bracket = bracket_at(timer, timer->count++);

    *bracket = (struct bracket){
        .span = span,
        .closing = query_pool_take(&timer->pool, gl),
        .role = role,
        .opened_ns = now_ns,
    };
    if (gl_timer_uses_elapsed(timer)) {
        gl->begin_query(GL_TIME_ELAPSED, bracket->closing);
        if (timer->driver->pipeline == PIPELINE_SOFTWARE)
            gl->flush();
    } else if (timer->driver->pipeline == PIPELINE_IMMEDIATE) {
        bracket->opening = query_pool_take(&timer->pool, gl);
        gl->query_counter(bracket->opening, GL_TIMESTAMP);
    }
    timer->open = bracket;
}

static enum trial_role take_role(struct gl_timer *timer, bool on_window, uint64_t now_ns)
{
    struct trial *const trial = &timer->trial;
    const bool first_on_window = on_window && !trial->window_drawn;

    if (!trial->running)
        return TRIAL_NONE;
    if (!trial->has_control) {
        trial->has_control = true;
        open_bracket(timer, NULL, TRIAL_CONTROL, now_ns);
        gl_timer_close(timer, false);
    }
    trial->window_drawn |= on_window;
    return first_on_window ? TRIAL_FIRST_ON_WINDOW : TRIAL_WITNESS;
}

bool gl_timer_open(struct gl_timer *timer, struct span_list *frame, uint32_t part, bool on_window,
                   uint64_t now_ns)
{
    const unsigned brackets = 1U + (timer->trial.running && !timer->trial.has_control);

    if (query_pool_available(&timer->pool) < 2 * brackets || timer->count + brackets > QUERIES_MAX)
        return false;
    probe_lock();
    struct span *const span = span_open(frame, part);
    probe_unlock();
    if (span == NULL)
        return false;
    open_bracket(timer, span, take_role(timer, on_window, now_ns), now_ns);
    if (part != NO_PART && timer->driver->pipeline == PIPELINE_SOFTWARE)
        timer->open->thread_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    return true;
}

static bool is_available(const struct gl_timer *timer, GLuint name)
{
    GLuint available = name == 0;

    if (name != 0)
        timer->driver->gl.get_result(name, GL_QUERY_RESULT_AVAILABLE, &available);
    return available != 0;
}

/*
 * With a buffer bound to GL_QUERY_BUFFER, the pointer for a result would be taken as an offset into
 * it. Returns what to give restore_query_buffer().
 */
static GLuint unbind_query_buffer(const struct gl_driver *driver)
{
    GLint buffer = 0;

    if (driver->has_query_buffer)
        driver->gl.get_integer(GL_QUERY_BUFFER_BINDING, &buffer);
    if (buffer != 0)
        driver->gl.bind_buffer(GL_QUERY_BUFFER, 0);
    return (GLuint)buffer;
}

static void restore_query_buffer(const struct gl_driver *driver, GLuint buffer)
{
    if (buffer != 0)
        driver->gl.bind_buffer(GL_QUERY_BUFFER, buffer);
}

/* A driver's own thread may keep the batch for a while after the flush, but not past a poll. */
static void submit_for_trial(struct gl_timer *timer, struct bracket *bracket)
{
    const struct gl_driver *const driver = timer->driver;
    GLint64 ticks = 0;

    driver->gl.flush();

    const GLuint buffer = unbind_query_buffer(driver);
    (void)is_available(timer, bracket->closing);
    restore_query_buffer(driver, buffer);
    driver->gl.get_integer_64(GL_TIMESTAMP, &ticks);
    bracket->flushed_ticks = (uint64_t)ticks;
    bracket->flushing_ns = clock_now_ns() - bracket->submitted_ns;
}

void gl_timer_close(struct gl_timer *timer, bool submitting)
{
    const struct gl_functions *const gl = &timer->driver->gl;
    struct bracket *const bracket = timer->open;

    if (bracket == NULL)
        return;
    timer->open = NULL;
    if (bracket->thread_ns != 0)
        bracket->thread_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - bracket->thread_ns;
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
    if (bracket->role != TRIAL_NONE)
        submit_for_trial(timer, bracket);
    else if (gl_timer_needs_batches(timer) && !submitting)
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

/* With its queue full, a software renderer also waits inside a call, for work that is not the
 * call's. */
static uint64_t computed_ns(const struct bracket *bracket)
{
    return min_u64(bracket->inside_ns, bracket->thread_ns);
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
    return (struct span_result){rendering_ns + bracket->inside_ns, computed_ns(bracket), end_ns,
                                UINT64_MAX, false};
}

/* A batch waits for the one before it, which may be another window's, or have given no result. */
static uint64_t own_batch_ns(const struct gl_timer *timer, const struct bracket *bracket,
                             uint64_t start_ticks, uint64_t end_ticks)
{
    const uint64_t mask = timer->driver->tick_mask;
    const uint64_t length_ns = (end_ticks - start_ticks) & mask;

    if (timer->blind_until_ns != 0)
        return bracket->submitted_ns >= timer->blind_until_ns ? length_ns : NS_UNKNOWN;
    return min_u64(length_ns, ((end_ticks - timer->last_end_ticks) & mask) + bracket->inside_ns);
}

/* The GPU can't have worked for longer than we waited. A counter that stepped back seems to. */
static bool is_plausible(const struct bracket *bracket, uint64_t length_ns, uint64_t now_ns)
{
    return length_ns <= now_ns - bracket->opened_ns + PLAUSIBILITY_SLACK_NS ||
           length_ns <= clock_now_ns() - bracket->opened_ns + PLAUSIBILITY_SLACK_NS;
}

static struct span_result read_elapsed(struct gl_timer *timer, const struct bracket *bracket)
{
    const uint64_t value = read_query(timer, bracket->closing);

    return timer->driver->pipeline == PIPELINE_SOFTWARE
               ? software_elapsed_result(timer, bracket, value)
               : (struct span_result){.length_ns = value};
}

static struct span_result read_timestamps(struct gl_timer *timer, const struct bracket *bracket,
                                          uint64_t now_ns)
{
    const uint64_t mask = timer->driver->tick_mask;
    const uint64_t end = read_query(timer, bracket->closing);
    const uint64_t start =
        bracket->opening != 0 ? read_query(timer, bracket->opening)
                              : bracket->submitted_ns - bracket->inside_ns + timer->clock_offset_ns;

    /* A driver that has run out of room for results may leave them zero. */
    if ((end == 0 && bracket->role != TRIAL_CONTROL) ||
        !is_plausible(bracket, (end - start) & mask, now_ns)) {
        timer->blind_until_ns = clock_now_ns();
        return unknown;
    }

    const uint64_t length_ns =
        bracket->opening != 0 ? (end - start) & mask : own_batch_ns(timer, bracket, start, end);
    const bool encloses =
        bracket->role == TRIAL_NONE ||
        trial_hear(&timer->trial,
                   &(struct testimony){bracket->role, bracket->flushed_ticks - bracket->flushing_ns,
                                       bracket->flushed_ticks, timer->last_end_ticks, start, end,
                                       mask});

    timer->last_end_ticks = end;
    timer->blind_until_ns = 0;
    return encloses ? (struct span_result){length_ns, computed_ns(bracket), end, mask, false}
                    : unknown;
}

static struct span_result read_bracket(struct gl_timer *timer, const struct bracket *bracket,
                                       uint64_t now_ns)
{
    if (bracket->spoiled) {
        timer->blind_until_ns = clock_now_ns();
        return unknown;
    }
    if (!gl_timer_uses_elapsed(timer))
        return read_timestamps(timer, bracket, now_ns);

    const struct span_result result = read_elapsed(timer, bracket);
    return is_plausible(bracket, result.length_ns, now_ns) ? result : unknown;
}

static void retire_oldest(struct gl_timer *timer, struct span_result result)
{
    probe_lock();
    if (bracket_at(timer, 0)->span != NULL)
        span_resolve(bracket_at(timer, 0)->span, result);
    probe_unlock();
    /* Starting over keeps the usual frame in the same few lines of the cache. */
    timer->oldest = --timer->count > 0 ? (timer->oldest + 1) % QUERIES_MAX : 0;
}

static void spoil_all(struct gl_timer *timer)
{
    for (unsigned age = 0; age < timer->count; age++)
        bracket_at(timer, age)->spoiled = true;
    timer->calibrated_ns = 0;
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

static void weigh_trial(struct gl_timer *timer)
{
    trial_weigh(&timer->trial);
    if (timer->trial.verdict == TRIAL_DEFERS && timer->driver->pipeline == PIPELINE_IMMEDIATE) {
        probe_debug("the driver defers its work");
        gl_driver_set_pipeline(timer->driver, PIPELINE_TILED);
        spoil_all(timer);
    }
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
    if (driver->pipeline != PIPELINE_IMMEDIATE && !gl_timer_uses_elapsed(timer) &&
        (timer->calibrated_ns == 0 || now_ns > timer->calibrated_ns + CALIBRATION_PERIOD_NS))
        calibrate(timer);

    for (; ready > 0; ready--) {
        const struct bracket *const bracket = bracket_at(timer, 0);
        const struct span_result result = read_bracket(timer, bracket, now_ns);

        query_pool_give(&timer->pool, bracket->opening);
        query_pool_give(&timer->pool, bracket->closing);
        retire_oldest(timer, result);
        if (bracket->ends_trial_frame)
            weigh_trial(timer);
    }
}

/* Patience runs from the first poll, because a span can stay open while the program idles. */
static bool is_overdue(struct bracket *bracket, uint64_t now_ns)
{
    if (bracket->polled_ns == 0)
        bracket->polled_ns = now_ns;
    return now_ns > bracket->polled_ns + SPAN_PATIENCE_NS;
}

void gl_timer_collect(struct gl_timer *timer, uint32_t draws, uint64_t now_ns)
{
    if (timer->count == 0)
        return;
    bracket_at(timer, timer->count - 1)->ends_trial_frame |= timer->trial.has_control;

    const GLuint buffer = unbind_query_buffer(timer->driver);
    collect_ready(timer, now_ns);
    restore_query_buffer(timer->driver, buffer);

    /* Queries that never finish stay out of the pool: they still count against the ceiling. */
    while (timer->count > 0 && is_overdue(bracket_at(timer, 0), now_ns))
        retire_oldest(timer, unknown);

    if (timer->trial.verdict == TRIAL_OPEN || timer->trial.running) {
        trial_next_frame(&timer->trial, draws);
        timer->driver->device.unready = timer->trial.running;
    }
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
