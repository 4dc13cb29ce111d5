/*
 * What held a frame up on the CPU: time in calls that compile, upload or wait, and whether the
 * thread computed or slept otherwise. The monitor works out a dropped frame's cause from these.
 */
#pragma once

#include "ipc/clock.h"
#include "ipc/wire.h"

#include <stdbool.h>

/*
 * The calls of one kind after so many in a frame are timed with the coarse clock, which costs a
 * fraction as much. It ticks every few ms: enough to see a stall, and right on average.
 */
#define STALLS_PRECISE 32

#define STALL_FUNCTIONS 4

/* One for each thread. All zeroes is the starting state. */
struct stalls {
    bool any;
    bool quick; /* the last frame was too short for any display to drop */
    struct stall_kind {
        uint32_t calls;
        uint64_t total_ns;
        struct stall_function {
            const char *name;
            uint64_t ns;
        } functions[STALL_FUNCTIONS];
    } kinds[WIRE_STALL_LIMIT];

    uint64_t marked_ns; /* when the thread's CPU time was last read */
    uint64_t marked_cpu_ns;
    uint64_t busy_ns; /* in the frame that is being presented, or 0 if that is not known */
};

static inline uint64_t stall_clock_ns(const struct stalls *stalls, enum wire_stall_kind kind)
{
    return clock_read_ns(stalls->kinds[kind].calls < STALLS_PRECISE ? CLOCK_MONOTONIC
                                                                    : CLOCK_MONOTONIC_COARSE);
}

/* Whether a call that began then is worth a precise reading. In quick frames, only if it was long.
 */
static inline bool stall_is_possible(const struct stalls *stalls, uint64_t since_ns)
{
    return !stalls->quick || clock_read_ns(CLOCK_MONOTONIC_COARSE) > since_ns;
}

/* `name` must be a constant. */
void stall_add(struct stalls *stalls, enum wire_stall_kind kind, const char *name, uint64_t ns);

/* The function that has taken most of a kind's time. */
const struct stall_function *stall_longest(const struct stall_kind *tally);

/* After a call, with what stall_clock_ns() gave before it. */
static inline void stall_end(struct stalls *stalls, enum wire_stall_kind kind, const char *name,
                             uint64_t since_ns)
{
    const uint64_t now_ns = stall_clock_ns(stalls, kind);

    if (now_ns > since_ns)
        stall_add(stalls, kind, name, now_ns - since_ns);
}

/* Call these in the presenting thread, to learn how much CPU time it used in the frame. */
void stalls_before_present(struct stalls *stalls, uint64_t now_ns);
void stalls_after_present(struct stalls *stalls, uint64_t begin_ns, uint64_t end_ns);

/* Sends what is worth telling before a frame, and starts afresh. Needs the probe lock. */
void stalls_send(struct stalls *stalls, const struct wire_frame *frame);
