/*
 * The dropped-frame rule. A frame is dropped if its interval exceeds the budget, except for jitter:
 * while the frames around it keep pace with the display, an overrun of under half a refresh misses
 * none. The verdict depends on the frames alone, and not on when they reach us.
 */
#pragma once

#include "monitor/model/frame.h"

/* "Around it" is this many frames on each side, but looks no further ahead than this in time. */
#define DROPPED_NEIGHBOURS 16
#define DROPPED_LOOKAHEAD_NS (400 * NS_PER_MS)

/* In budgets: an interval that can't be jitter. */
#define DROPPED_FOR_SURE 1.5

/* One for each stream. All zeroes to start with. */
struct judge {
    double refreshes_owed; /* fractions of a missed refresh, carried from frame to frame */
    uint64_t shown_ns;     /* of the latest frame on the display, or 0 if that is not known */
};

/*
 * Gives the frame at `position` its `dropped` and `missed`, frame after frame in order. The ring
 * holds every frame up to `complete_ns`. Returns false if the verdict has to wait for later ones.
 */
bool dropped_judge(struct judge *judge, const struct frame_ring *ring, uint64_t position,
                   uint64_t complete_ns);

/* The display's own verdict: turns FATE_SHOWN into FATE_LATE, frame after frame in order. */
void dropped_confirm(struct judge *judge, struct frame *frame);

/* Whether an interval is close to a whole number of refreshes, as vsync would make it. */
bool dropped_is_in_step(double interval_ns, double period_ns);
