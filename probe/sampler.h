/*
 * Chooses the calls to time. Timing all of them would cause the drops that we report, so one frame
 * in every few has a short run of consecutive calls timed, as long a run as the overhead allowance
 * has paid for. Each run starts where the last one stopped.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What to time in one frame, and what came of it. */
struct plan {
    uint32_t first; /* position among the frame's calls */
    uint32_t count;
    uint32_t round;
    uint32_t serial; /* differs from plan to plan */
    uint32_t seen;   /* calls so far */
    uint64_t cost_ns;
};

/* One for each stream. All zeroes is the starting state. */
struct sampler {
    int64_t spent_ns; /* beyond the allowance; negative while there is credit */
    uint64_t call_cost_ns;
    uint32_t cursor;
    uint32_t round;
    uint32_t frames_since_run;
};

/* Tells apart calls that look alike, by counting them within a frame. */
struct lookalikes {
    uint32_t plan_serial;
    uint16_t counts[4096];
};

/* Settles the account for the frame that ended, and plans the next one. Needs the probe lock. */
void sampler_next_frame(struct sampler *sampler, struct plan *plan, uint64_t interval_ns,
                        uint32_t overhead_ppm);

/* Whether the plan still has to be shown the frame's calls. */
static inline bool plan_is_active(const struct plan *plan)
{
    return plan->seen < plan->first + plan->count;
}

/*
 * Shows an active plan the next call, as a hash of what is known about it. Returns true if the
 * call is to be timed, with a key that unlike calls coming and going around it do not change.
 */
bool plan_takes(struct plan *plan, struct lookalikes *lookalikes, uint64_t signature,
                uint64_t *key);
