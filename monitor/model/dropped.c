#include "monitor/model/dropped.h"

#include <math.h>

/* These are in refreshes. */
#define JITTER_LIMIT 0.5
#define STEP_TOLERANCE 0.3
#define DRIFT_LIMIT 0.03
#define DRIFT_LIMIT_STRICT 0.02
#define SCATTER_LIMIT 0.13

#define PACE_MIN_FRAMES 8

/* Of so many frames, one can be out of line without a change of pace. */
#define FEW 8

/* How a run of frames lies against the refreshes. */
struct pace {
    unsigned early; /* too quick to have waited for one */
    unsigned timely;
    unsigned late;
    bool some_on_time;
    bool after_late;

    /* The timely frames that are not making up for a late one, and the longer of those. */
    unsigned calm;
    double calm_drift;
    double calm_scatter;
    unsigned stretched;
    double stretched_drift;

    /* The drift of timely and late frames beyond whole refreshes, and its extremes. */
    double phase;
    double phase_low;
    double phase_high;
};

static double overrun_ns(const struct frame *frame)
{
    return (double)(int64_t)(frame->interval_ns - frame->budget.ns);
}

static double off_step(double refreshes)
{
    return refreshes - (double)(int64_t)(refreshes + 0.5);
}

bool dropped_is_in_step(double interval_ns, double period_ns)
{
    return fabs(off_step(interval_ns / period_ns)) < STEP_TOLERANCE;
}

static void add_calm(struct pace *pace, double overrun)
{
    pace->calm++;
    pace->calm_drift += overrun;
    pace->calm_scatter += fabs(overrun);
    if (overrun >= STEP_TOLERANCE) {
        pace->stretched++;
        pace->stretched_drift += overrun;
    }
}

static void pace_add(struct pace *pace, const struct frame *frame, double refreshes_per_ns)
{
    if (frame->interval_ns == NS_UNKNOWN)
        return;

    const double overrun = overrun_ns(frame) * refreshes_per_ns;
    const bool after_late = pace->after_late;

    pace->after_late = overrun >= JITTER_LIMIT;
    if (overrun <= -JITTER_LIMIT) {
        pace->early++;
        return;
    }
    if (overrun < JITTER_LIMIT) {
        pace->timely++;
        pace->some_on_time |= overrun <= DRIFT_LIMIT;
        if (!after_late)
            add_calm(pace, overrun);
    } else {
        pace->late++;
    }
    pace->phase += off_step(overrun);
    pace->phase_low = pace->phase < pace->phase_low ? pace->phase : pace->phase_low;
    pace->phase_high = pace->phase > pace->phase_high ? pace->phase : pace->phase_high;
}

/*
 * Jitter cancels from one frame to the next, so frames that keep pace do not drift. But the timely
 * ones among widely scattered frames can average a budget by chance. Where a few stretched frames
 * make the drift, they alone are out of pace.
 */
static bool is_steady(const struct pace *pace, double drift_limit, double overrun)
{
    const double allowed = drift_limit * pace->calm;
    const bool few_astray = FEW * (pace->late + pace->early + pace->stretched) <= pace->calm;

    if (pace->timely < PACE_MIN_FRAMES || 2 * pace->calm < PACE_MIN_FRAMES ||
        (!few_astray && pace->calm_scatter > SCATTER_LIMIT * pace->calm))
        return false;
    return fabs(pace->calm_drift) <= allowed ||
           (few_astray && overrun < STEP_TOLERANCE &&
            fabs(pace->calm_drift - pace->stretched_drift) <= allowed);
}

/* However many refreshes are missed under vsync, every present returns close to one. */
static bool is_locked(const struct pace *pace)
{
    const unsigned waited = pace->timely + pace->late;

    return waited >= PACE_MIN_FRAMES / 2 && fabs(pace->phase) <= DRIFT_LIMIT_STRICT * waited &&
           pace->phase_high - pace->phase_low < JITTER_LIMIT;
}

/* A few early frames refill the queue after a hitch. `overrun` is that of the frame in question. */
static bool pace_is_kept(const struct pace *pace, double drift_limit, double overrun)
{
    return pace->some_on_time && 4 * pace->early <= pace->timely &&
           (is_steady(pace, drift_limit, overrun) || is_locked(pace));
}

/* A whole side is enough, so that the frames next to a change of pace are judged by their own. */
static bool side_keeps_pace(const struct pace *side, double overrun)
{
    return side->timely + side->late > DROPPED_NEIGHBOURS &&
           pace_is_kept(side, DRIFT_LIMIT_STRICT, overrun);
}

static bool keeps_pace(const struct frame_ring *ring, uint64_t position, uint64_t horizon_ns)
{
    const struct frame *const frame = frame_at(ring, position);
    const double refreshes_per_ns = 1 / budget_period_ns(frame->budget);
    const double overrun = overrun_ns(frame) * refreshes_per_ns;
    struct pace around = {0};
    struct pace after = {0};

    for (uint64_t at = frame_before(ring, position, DROPPED_NEIGHBOURS); at <= position; at++)
        pace_add(&around, frame_at(ring, at), refreshes_per_ns);
    if (side_keeps_pace(&around, overrun))
        return true;

    pace_add(&after, frame, refreshes_per_ns);
    for (uint64_t at = position + 1; at < ring->end && at <= position + DROPPED_NEIGHBOURS &&
                                     frame_at(ring, at)->end_ns <= horizon_ns;
         at++) {
        pace_add(&around, frame_at(ring, at), refreshes_per_ns);
        pace_add(&after, frame_at(ring, at), refreshes_per_ns);
    }
    return pace_is_kept(&around, DRIFT_LIMIT, overrun) || side_keeps_pace(&after, overrun);
}

bool dropped_judge(struct judge *judge, const struct frame_ring *ring, uint64_t position,
                   uint64_t complete_ns)
{
    struct frame *const frame = frame_at(ring, position);

    /* The budget was rounded to a nanosecond. */
    if (frame->judged || frame->interval_ns == NS_UNKNOWN ||
        frame->interval_ns <= frame->budget.ns + 1)
        return true;

    /* A frame that is dropped for sure waits for those after it only if few came before. */
    const double overrun = overrun_ns(frame) / budget_period_ns(frame->budget);
    const bool sure = overrun >= JITTER_LIMIT;
    const bool looks_ahead = !sure || position < DROPPED_NEIGHBOURS;
    const uint64_t horizon_ns = frame->end_ns + (looks_ahead ? DROPPED_LOOKAHEAD_NS : 0);
    if (looks_ahead && ring->end <= position + DROPPED_NEIGHBOURS && complete_ns <= horizon_ns)
        return false;

    double missed = round(overrun);
    if (keeps_pace(ring, position, horizon_ns)) {
        frame->dropped = sure;
        judge->refreshes_owed = 0;
    } else {
        /* Out of step with the display, overruns add up: 50 FPS at 60 Hz misses every sixth. */
        frame->dropped = true;
        judge->refreshes_owed += overrun;
        missed = floor(judge->refreshes_owed + 0.5);
        judge->refreshes_owed -= missed;
    }
    frame->missed = (uint32_t)fmin(missed, UINT32_MAX);
    return true;
}

void dropped_confirm(struct judge *judge, struct frame *frame)
{
    const uint64_t previous_ns = judge->shown_ns;

    if (frame->fate == FATE_DISCARDED)
        return;
    judge->shown_ns =
        frame->fate != FATE_UNKNOWN ? frame->end_ns + (uint64_t)frame->shown_after_ns : 0;
    if (frame->judged || judge->shown_ns == 0)
        return;

    const double due_ns = (double)frame->budget.ns + JITTER_LIMIT * budget_period_ns(frame->budget);
    const bool late =
        previous_ns != 0 && (double)(int64_t)(judge->shown_ns - previous_ns) >= due_ns;
    frame->fate = late ? FATE_LATE : FATE_SHOWN;
}
