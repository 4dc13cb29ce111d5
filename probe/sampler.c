#include "probe/sampler.h"

#include "ipc/clock.h"
#include "ipc/hash.h"

#include <string.h>

#define LONGEST_RUN 32
#define FIRST_RUN 8

/* Frames between runs, at least. Most frames stay untouched, and so do their medians. */
#define REST_FRAMES 3

/* What it costs to look at a call on the way to the run. */
#define LOOK_COST_NS 20

static uint32_t plans_made;

static void settle(struct sampler *sampler, const struct plan *plan)
{
    const uint32_t timed = plan->seen > plan->first ? plan->seen - plan->first : 0;

    sampler->spent_ns += (int64_t)(plan->cost_ns + (uint64_t)plan->seen * LOOK_COST_NS);
    if (timed > 0)
        sampler->call_cost_ns = plan->cost_ns / timed + 1;
    sampler->cursor = plan->seen;
    if (plan_is_active(plan)) {
        /* The frame ran out of calls. */
        sampler->cursor = 0;
        sampler->round++;
    }
    sampler->frames_since_run = 0;
}

static uint32_t affordable_calls(struct sampler *sampler)
{
    if (sampler->call_cost_ns == 0)
        return FIRST_RUN;

    const int64_t call_cost_ns = (int64_t)sampler->call_cost_ns;

    /* Credit beyond one run is not kept: it would be spent in a burst. */
    if (sampler->spent_ns < -LONGEST_RUN * call_cost_ns)
        sampler->spent_ns = -LONGEST_RUN * call_cost_ns;
    return sampler->spent_ns < 0 ? (uint32_t)(-sampler->spent_ns / call_cost_ns) : 0;
}

void sampler_next_frame(struct sampler *sampler, struct plan *plan, uint64_t interval_ns,
                        uint32_t overhead_ppm)
{
    if (plan->count > 0) {
        settle(sampler, plan);
        *plan = (struct plan){0};
    }
    if (overhead_ppm == 0)
        return;
    /* Half of the allowance is held back for what timing costs where we can't see it. */
    sampler->spent_ns -= (int64_t)(interval_ns * overhead_ppm / 2 / 1000000);

    /* An uneven rest keeps the runs out of step with scenes that repeat every few frames. */
    if (sampler->frames_since_run < REST_FRAMES + hash_mix(1, plans_made) % 2) {
        sampler->frames_since_run++;
        return;
    }
    const uint32_t count = affordable_calls(sampler);
    if (count > 0)
        *plan = (struct plan){
            .first = sampler->cursor,
            .count = count,
            .round = sampler->round,
            .serial = ++plans_made,
        };
}

bool plan_takes(struct plan *plan, struct lookalikes *lookalikes, uint64_t signature, uint64_t *key)
{
    const size_t slots = sizeof lookalikes->counts / sizeof lookalikes->counts[0];

    if (lookalikes->plan_serial != plan->serial) {
        lookalikes->plan_serial = plan->serial;
        memset(lookalikes->counts, 0, sizeof lookalikes->counts);
    }
    *key = hash_mix(signature, lookalikes->counts[signature % slots]++);
    return plan->seen++ >= plan->first;
}
