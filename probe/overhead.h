/*
 * The account of what draw timing costs, against what the user allows. The cost is in cuts, which
 * are the timestamps and batches that parts add, and in looking at the calls of a sampled frame.
 */
#pragma once

#include "probe/plan.h"

#define ESTIMATE_SAMPLES 12

/* The latest measurements of something. */
struct estimate {
    uint32_t count;
    uint64_t values_ns[ESTIMATE_SAMPLES];
};

/* All zeroes is the starting state. */
struct overhead {
    int64_t credit_ns;
    uint64_t spent_ns; /* in frames that took `period_ns`; the older ones count less and less */
    uint64_t period_ns;
    uint64_t look_ns; /* what the last sampled frame cost, without its cuts */
    uint32_t rest;    /* frames since then */
    bool started;

    /* What one cut costs. */
    uint64_t cpu_ns;
    uint64_t floor_ns; /* the GPU time of an empty span */
    uint64_t gpu_ns;   /* that, or what sampled frames take beyond the others if it is more */
    struct estimate cpu;
    struct estimate floor;
    struct estimate excess;

    int64_t hidden_ns; /* what sampled frames take beyond that, on average */
};

/*
 * Adds a frame's allowance. Returns the number of cuts that the next frame may have, or 0 if it is
 * not to be sampled. `guess_ns` is a cut's GPU time, for until that has been measured.
 */
uint32_t overhead_grant(struct overhead *overhead, uint64_t interval_ns, uint32_t allowed_ppm,
                        uint64_t guess_ns);

/* Charges a frame whose calls have all been shown to its plan. */
void overhead_charge_frame(struct overhead *overhead, const struct plan *plan, uint64_t guess_ns);

void overhead_charge(struct overhead *overhead, uint64_t cost_ns);

/* Charges what the cuts cost and the account has missed. `rest_ns` is a frame's time without them.
 */
void overhead_charge_hidden(struct overhead *overhead, uint64_t rest_ns, uint64_t plain_ns);

void overhead_learn_floor(struct overhead *overhead, uint64_t floor_ns);

/* The GPU time of a sampled frame, and of the one before it. */
void overhead_learn_excess(struct overhead *overhead, uint64_t sampled_ns, uint64_t plain_ns,
                           uint32_t cuts);
