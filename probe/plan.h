/*
 * What to time in one frame. While a plan is active, the API layer shows it every call of the frame
 * in order, and is told the part that the call belongs to. It gives the calls of a part spans of
 * their own, opened with that part; there may be several. None of this needs the probe lock.
 */
#pragma once

#include "probe/identity.h"

#define PARTS_MAX 32

/* The part of calls that are not timed. Any other is a number that means nothing to the caller. */
#define NO_PART 0

enum part_kind {
    PART_RANGE,
    PART_CALL,
    PART_PASS,
    PART_SCATTERED, /* a pass that is only described, not timed */
    PART_FLOOR,     /* no call at all: what a span costs by itself */
};

struct part {
    enum part_kind kind;
    uint32_t segment;
    uint64_t anchor; /* the key of its first call, or of its pass */
    uint64_t until;  /* the key of the call after a range, or 0 */
    uint32_t expected_calls;
    uint32_t calls;
    uint32_t spans;
    bool missed;
    bool reported; /* it is ranked, and not only searched */
    uint64_t own_ns;
    uint64_t least_ns; /* of that, what is known to be no part of the floor */
    struct wire_cost cost;
};

/* The parts of one frame, from when they are planned until their results are in. */
struct experiment {
    struct experiment *next;
    uint32_t serial;
    uint32_t cuts;
    uint64_t frame;
    uint32_t count;
    struct part parts[PARTS_MAX];
};

/* A sampler lends this to the thread that draws the frame, and has it back at the present. */
struct survey {
    struct identities identities;
    struct census census;
    struct experiment *experiment;
    struct part *current;
    uint64_t anchors[4]; /* a bit for the low byte of each */
    uint32_t ranked_calls;
    bool broken; /* memory ran out */
};

/* All zeroes is no plan. */
struct plan {
    struct survey *survey;
    bool isolated; /* each span of a part is to be a batch of its own */

    /* The API layer sets these. */
    uint32_t cuts;     /* timestamps that it added for the parts */
    uint64_t cost_ns;  /* the CPU time that it spent on those */
    uint64_t fixed_ns; /* and on the frame, beyond showing its calls */
    bool held;         /* the plan is to stay for another frame */
};

static inline bool plan_is_active(const struct plan *plan)
{
    return plan->survey != NULL;
}

/* Starts to show a frame. Only a plan that was held needs this; what it was shown is forgotten. */
void plan_restart(struct plan *plan);

/* Returns the call's part. */
uint32_t plan_show(struct plan *plan, const struct call *call);

/* Whether a part is one call. Its span should end with the call, and not at the next. */
bool plan_is_single(const struct plan *plan, uint32_t part);

/* The part for one empty span, which the layer should add where it cuts anyway. Or NO_PART. */
uint32_t plan_take_floor(struct plan *plan);

/* Some of a part's calls are in no span of that part, or its spans hold other calls. */
void plan_miss(struct plan *plan, uint32_t part);

/* For a plan that will not get back to its sampler. */
void plan_discard(struct plan *plan);

/* For the sampler. NULL if the part is of another experiment. */
struct part *experiment_part(struct experiment *experiment, uint32_t part);
void survey_free(struct survey *survey);
