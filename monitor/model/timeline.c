#include "monitor/model/timeline.h"

struct timeline_step timeline_at(const struct timeline *timeline, uint64_t number)
{
    const struct timeline_step *const step = &timeline->steps[number % TIMELINE_STEPS];

    return step->number == number ? *step : (struct timeline_step){.number = number};
}

void timeline_add(struct timeline *timeline, const struct frame *frame)
{
    if (frame->interval_ns == NS_UNKNOWN)
        return;

    /* A long frame fills the steps that lie wholly inside it, as well as the one where it ends. */
    const uint64_t last = frame->end_ns / TIMELINE_STEP_NS;
    const uint64_t inside = frame->interval_ns / TIMELINE_STEP_NS;

    for (uint64_t age = 0; age <= inside && age <= last && age < TIMELINE_STEPS; age++) {
        struct timeline_step step = timeline_at(timeline, last - age);

        if (frame->interval_ns > step.worst_ns && (age == 0 || step.worst_ns == 0)) {
            step.worst_ns = frame->interval_ns;
            timeline->steps[step.number % TIMELINE_STEPS] = step;
        }
    }
}

void timeline_mark_dropped(struct timeline *timeline, const struct frame *frame)
{
    const uint64_t number = frame->end_ns / TIMELINE_STEP_NS;
    struct timeline_step *const step = &timeline->steps[number % TIMELINE_STEPS];

    if (step->number == number)
        step->dropped = true;
}
