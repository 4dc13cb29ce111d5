/*
 * Finds out from a driver's behaviour whether it defers its work, if its name has not said so. In
 * a few frames each span is a batch, with a timestamp before the work as well as after it. On a
 * driver that works in order, the first is written when the batch starts. On one that goes tile by
 * tile, it is written again in the last tile, long after that.
 *
 * A GPU that is busy with another process starts late too, so each such frame begins with an empty
 * batch as a control. And the first batch for the window may wait for the display, so it is cut
 * short after one call, and is no witness against the driver.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum trial_role {
    TRIAL_NONE,
    TRIAL_CONTROL,
    TRIAL_FIRST_ON_WINDOW,
    TRIAL_WITNESS,
};

enum trial_verdict {
    TRIAL_OPEN,
    TRIAL_IN_ORDER,
    TRIAL_DEFERS,
};

/* A batch's times, all on the GPU's clock. */
struct testimony {
    enum trial_role role;
    uint64_t flushing_ticks; /* before the flush */
    uint64_t flushed_ticks;  /* after the driver had surely submitted it */
    uint64_t last_end_ticks; /* of the batch before, on trial or not */
    uint64_t opening_ticks;
    uint64_t closing_ticks;
    uint64_t tick_mask;
};

/* Set `running`, and leave the rest zero. */
struct trial {
    enum trial_verdict verdict;
    bool running; /* in this frame */
    bool has_control;
    bool window_drawn;
    uint32_t turn;
    uint32_t most_draws;
    uint32_t frames_for;
    uint32_t frames_against;

    /* The frame whose results are coming in. */
    struct trial_sums {
        uint64_t control_ns;
        uint64_t enclosed_ns;
        uint64_t late_ns;        /* at most */
        uint64_t surely_late_ns; /* of the witnesses */
        uint64_t witnessed_ns;   /* what those enclosed */
    } sums;
};

/* A frame of so many draws has ended. Decides whether the next is on trial. */
void trial_next_frame(struct trial *trial, uint32_t draws);

/* Hears a batch. Returns whether its two timestamps can be taken to enclose its work. */
bool trial_hear(struct trial *trial, const struct testimony *batch);

/* All the batches of a frame have been heard. */
void trial_weigh(struct trial *trial);
