#include "monitor/model/timeline.h"

#include <string.h>

struct timeline_step timeline_at(const struct timeline *timeline, uint64_t number)
{
    const struct timeline_step *const step = &timeline->steps[number % TIMELINE_STEPS];
    const uint32_t lap = (uint32_t)(number / TIMELINE_STEPS);

    return step->lap == lap ? *step : (struct timeline_step){.lap = lap};
}

struct timeline_step timeline_span(const struct timeline *timeline, uint64_t number, uint64_t count)
{
    struct timeline_step span = {0};

    for (uint64_t i = 0; i < count; i++) {
        const struct timeline_step step = timeline_at(timeline, number + i);

        span.worst_ns = step.worst_ns > span.worst_ns ? step.worst_ns : span.worst_ns;
        span.dropped += step.dropped;
    }
    return span;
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
            timeline->steps[(last - age) % TIMELINE_STEPS] = step;
        }
    }
}

static size_t mildest(const struct timeline *timeline)
{
    size_t found = 0;

    for (size_t i = 1; i < timeline->worst_count; i++)
        if (timeline->worst[i].interval_ns < timeline->worst[found].interval_ns)
            found = i;
    return found;
}

static void retire(struct timeline *timeline, const struct frame *frame)
{
    if (frame->interval_ns <= timeline->bar_ns)
        return;
    if (timeline->worst_count == TIMELINE_WORST_DROPS) {
        const size_t gone = mildest(timeline);

        memmove(&timeline->worst[gone], &timeline->worst[gone + 1],
                (--timeline->worst_count - gone) * sizeof *frame);
    }
    timeline->worst[timeline->worst_count++] = *frame;
    if (timeline->worst_count == TIMELINE_WORST_DROPS)
        timeline->bar_ns = timeline->worst[mildest(timeline)].interval_ns;
}

void timeline_mark_dropped(struct timeline *timeline, const struct frame *frame)
{
    const uint64_t number = frame->end_ns / TIMELINE_STEP_NS;
    struct timeline_step *const step = &timeline->steps[number % TIMELINE_STEPS];
    struct frame *const slot = &timeline->latest[timeline->drop_count % TIMELINE_LATEST_DROPS];

    if (step->lap == number / TIMELINE_STEPS)
        step->dropped++;
    if (timeline->drop_count++ >= TIMELINE_LATEST_DROPS)
        retire(timeline, slot);
    *slot = *frame;
}

void timeline_forget_drops(struct timeline *timeline)
{
    timeline->drop_count = 0;
    timeline->worst_count = 0;
    timeline->bar_ns = 0;
}

size_t timeline_drop_count(const struct timeline *timeline)
{
    return (size_t)min_u64(timeline->drop_count, TIMELINE_LATEST_DROPS) + timeline->worst_count;
}

const struct frame *timeline_drop(const struct timeline *timeline, size_t index)
{
    if (index < TIMELINE_LATEST_DROPS)
        return &timeline->latest[(timeline->drop_count - 1 - index) % TIMELINE_LATEST_DROPS];
    return &timeline->worst[timeline_drop_count(timeline) - 1 - index];
}

const struct frame *timeline_worst_drop(const struct timeline *timeline, uint64_t from_ns,
                                        uint64_t to_ns)
{
    const struct frame *worst = NULL;

    for (size_t i = 0; i < timeline_drop_count(timeline); i++) {
        const struct frame *const drop = timeline_drop(timeline, i);

        if (drop->end_ns >= from_ns && drop->end_ns < to_ns &&
            (worst == NULL || drop->interval_ns > worst->interval_ns))
            worst = drop;
    }
    return worst;
}
