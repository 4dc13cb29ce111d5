/* The worst frame in each tenth of a second, so that a graph averages no spike away. */
#pragma once

#include "monitor/model/frame.h"

#define TIMELINE_STEP_NS (100 * NS_PER_MS)
#define TIMELINE_STEPS 512

struct timeline_step {
    uint64_t number;   /* its start, divided by TIMELINE_STEP_NS */
    uint64_t worst_ns; /* the longest frame that was under way; 0 if none has ended yet */
    bool dropped;      /* a dropped frame ended in it */
};

/* All zeroes is empty. */
struct timeline {
    struct timeline_step steps[TIMELINE_STEPS];
};

void timeline_add(struct timeline *timeline, const struct frame *frame);
void timeline_mark_dropped(struct timeline *timeline, const struct frame *frame);

struct timeline_step timeline_at(const struct timeline *timeline, uint64_t number);
