#include "monitor/model/dropped.h"

#include <math.h>

#define PACE_TOLERANCE 0.03
#define PACE_MIN_FRAMES 8

static bool keeps_pace(const struct frame_ring *ring, uint64_t position, uint64_t horizon_ns,
                       double budget)
{
    const uint64_t from =
        position - ring->first > DROPPED_NEIGHBOURS ? position - DROPPED_NEIGHBOURS : ring->first;
    double sum_ns = 0;
    unsigned count = 0;

    for (uint64_t at = from; at < ring->end && at <= position + DROPPED_NEIGHBOURS; at++) {
        const struct frame *const other = frame_at(ring, at);

        if (other->end_ns <= horizon_ns && (double)other->interval_ns < DROPPED_FOR_SURE * budget) {
            sum_ns += (double)other->interval_ns;
            count++;
        }
    }
    return count >= PACE_MIN_FRAMES && fabs(sum_ns / count - budget) <= PACE_TOLERANCE * budget;
}

bool dropped_judge(struct judge *judge, const struct frame_ring *ring, uint64_t position,
                   uint64_t complete_ns)
{
    struct frame *const frame = frame_at(ring, position);
    const double budget = budget_ns(judge->budget);
    const double budgets = (double)frame->interval_ns / budget;

    if (frame->interval_ns == NS_UNKNOWN || (double)frame->interval_ns <= ceil(budget))
        return true;

    /* A frame that is dropped for sure does not wait for the ones after it. */
    const bool sure = budgets >= DROPPED_FOR_SURE;
    const uint64_t horizon_ns = frame->end_ns + (sure ? 0 : DROPPED_LOOKAHEAD_NS);
    if (!sure && ring->end <= position + DROPPED_NEIGHBOURS && complete_ns <= horizon_ns)
        return false;

    double missed = round(budgets) - 1;
    if (keeps_pace(ring, position, horizon_ns, budget)) {
        frame->dropped = sure;
    } else {
        /* Out of step with the display, overruns add up: 50 FPS at 60 Hz misses every sixth. */
        frame->dropped = true;
        judge->refreshes_owed += budgets - 1;
        missed = floor(judge->refreshes_owed + 0.5);
        judge->refreshes_owed -= missed;
    }
    frame->missed = (uint32_t)fmin(missed, UINT32_MAX);
    return true;
}
