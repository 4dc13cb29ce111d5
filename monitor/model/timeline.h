/*
 * What a stream has been through, in constant memory: the worst frame in each tenth of a second, so
 * that a graph averages no spike away, and the frames that were dropped.
 */
#pragma once

#include "monitor/model/frame.h"

#define TIMELINE_STEP_NS (100 * NS_PER_MS)
#define TIMELINE_STEPS 6000

/* The latest drops are kept, and the longest of those before them. */
#define TIMELINE_LATEST_DROPS 500
#define TIMELINE_WORST_DROPS 50

struct timeline_step {
    uint64_t worst_ns; /* the longest frame that was under way; 0 if none has ended yet */
    uint32_t dropped;  /* frames that ended in it */
    uint32_t lap;      /* its number, divided by TIMELINE_STEPS */
};

/* All zeroes is empty. */
struct timeline {
    struct timeline_step steps[TIMELINE_STEPS];
    uint64_t drop_count;
    struct frame latest[TIMELINE_LATEST_DROPS]; /* a ring */
    size_t worst_count;
    uint64_t bar_ns;                          /* what a drop must exceed to get into `worst` */
    struct frame worst[TIMELINE_WORST_DROPS]; /* oldest first */
};

void timeline_add(struct timeline *timeline, const struct frame *frame);

/* For each dropped frame, in order, once its cause is known. */
void timeline_mark_dropped(struct timeline *timeline, const struct frame *frame);

/* Empties the list of drops. The steps keep their marks. */
void timeline_forget_drops(struct timeline *timeline);

/* A step's number is its start, divided by TIMELINE_STEP_NS. One that is not kept is empty. */
struct timeline_step timeline_at(const struct timeline *timeline, uint64_t number);

/* So many steps from `number` on, as one. */
struct timeline_step timeline_span(const struct timeline *timeline, uint64_t number,
                                   uint64_t count);

/* The drops that are kept, newest first. */
size_t timeline_drop_count(const struct timeline *timeline);
const struct frame *timeline_drop(const struct timeline *timeline, size_t index);

/* The longest of them that ended in [from_ns, to_ns), or NULL. */
const struct frame *timeline_worst_drop(const struct timeline *timeline, uint64_t from_ns,
                                        uint64_t to_ns);
