/* The time that a frame may take, and where that figure comes from. */
#pragma once

#include "ipc/clock.h"
#include "ipc/wire.h"

#include <stdbool.h>

#define ASSUMED_HZ 60

#define SWAP_INTERVAL_UNKNOWN WIRE_SWAP_INTERVAL_UNKNOWN

/* Each overrides those before it. */
enum budget_source {
    BUDGET_ASSUMED,
    BUDGET_DETECTED,
    BUDGET_REFRESH,
    BUDGET_TARGET,
};

/* What the user has set, or what is assumed. */
struct budget {
    double hz;
    enum budget_source source;
};

/* What one frame is judged against. */
struct frame_budget {
    uint64_t ns; /* 0 until it has been worked out */
    enum budget_source source;
    uint8_t swap_interval;
};

/* `refresh_ns` is the display's period, or 0 if that is not known. */
struct frame_budget budget_choose(struct budget setting, double refresh_ns, uint8_t swap_interval);

/* The step in which frames are late: a refresh, or a frame of --target-fps. */
double budget_period_ns(struct frame_budget budget);

/* Of those steps. */
double budget_hz(struct frame_budget budget);

/* "assumed", "detected" or "given". */
const char *budget_source_name(enum budget_source source);

#define BUDGET_TEXT_SIZE 64

/* Such as "59.94 Hz (detected)" or "60 Hz (assumed), swap interval 2". Returns `text`. */
const char *budget_describe(struct frame_budget budget, char text[BUDGET_TEXT_SIZE]);
