/*
 * The dropped-frame rule. A frame is dropped if its interval exceeds the budget, except for jitter:
 * while the frames around it keep pace with the display, an overrun of under half a budget misses
 * no refresh. The verdict depends on the frames alone, and not on when they reach us.
 */
#pragma once

#include "monitor/model/frame.h"

/* In budgets: an interval that can't be jitter. */
#define DROPPED_FOR_SURE 1.5

/* "Around it" is this many frames on each side, but looks no further ahead than this in time. */
#define DROPPED_NEIGHBOURS 16
#define DROPPED_LOOKAHEAD_NS (400 * NS_PER_MS)

#define ASSUMED_HZ 60

enum budget_source {
    BUDGET_ASSUMED,
    BUDGET_REFRESH,
    BUDGET_TARGET,
};

struct budget {
    double hz;
    enum budget_source source;
};

static inline double budget_ns(struct budget budget)
{
    return (double)NS_PER_S / budget.hz;
}

static inline const char *budget_source_name(struct budget budget)
{
    return budget.source == BUDGET_ASSUMED ? "assumed" : "given";
}

/* One for each stream. */
struct judge {
    struct budget budget;
    double refreshes_owed; /* fractions of a missed refresh, carried from frame to frame */
};

/*
 * Gives the frame at `position` its `dropped` and `missed`, frame after frame in order. The ring
 * holds every frame up to `complete_ns`. Returns false if the verdict has to wait for later ones.
 */
bool dropped_judge(struct judge *judge, const struct frame_ring *ring, uint64_t position,
                   uint64_t complete_ns);
