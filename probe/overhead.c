#include "probe/overhead.h"

#include "ipc/clock.h"

/* What plan_show() and its caller take. A clock would cost more than it measured. */
#define LOOK_NS 40

/* For a clock too coarse to see a cut. */
#define CHEAPEST_CUT_NS 2000

/* Enough to split a range in two; and as many as a plan can use. */
#define FEWEST_CUTS 3
#define MOST_CUTS 34

/* For a first ranking within a few frames. */
#define FREE_CUTS 16

/* Frames that are left alone after a sampled one, so that a median is of such frames. */
#define REST_FRAMES 2

/* A sampled frame spends the allowance of about so many, which keeps it near the others' time. */
#define SAVED_FRAMES 5

/* The rest is held back for what can't be measured, such as the program's cache misses. */
#define SPENT_PERCENT 88

#define EXCESS_SAMPLES_NEEDED 4
#define HIDDEN_SAMPLES 24
#define PERIOD_NS (8 * NS_PER_S)

/* Adds a value, and returns the one that is `percent` of the way from the least. */
static uint64_t estimate_add(struct estimate *estimate, uint64_t value_ns, uint32_t percent)
{
    uint64_t sorted[ESTIMATE_SAMPLES] = {0};

    estimate->values_ns[estimate->count++ % ESTIMATE_SAMPLES] = value_ns;

    const uint32_t count = (uint32_t)min_u64(estimate->count, ESTIMATE_SAMPLES);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = i;

        for (; place > 0 && sorted[place - 1] > estimate->values_ns[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = estimate->values_ns[i];
    }
    return sorted[(count - 1) * percent / 100];
}

static uint64_t cut_ns(const struct overhead *overhead, uint64_t guess_ns)
{
    const uint64_t gpu_ns =
        overhead->excess.count < EXCESS_SAMPLES_NEEDED ? guess_ns : overhead->gpu_ns;

    return max_u64(overhead->cpu_ns + gpu_ns, CHEAPEST_CUT_NS);
}

uint32_t overhead_grant(struct overhead *overhead, uint64_t interval_ns, uint32_t allowed_ppm,
                        uint64_t guess_ns)
{
    const uint64_t allowance_ns = interval_ns * allowed_ppm / 1000000 * SPENT_PERCENT / 100;
    const uint64_t each_ns = cut_ns(overhead, guess_ns);
    const uint64_t look_ns = overhead->look_ns;
    const uint64_t least_ns = max_u64(look_ns + FEWEST_CUTS * each_ns, 2 * look_ns);
    const uint64_t plan_ns =
        min_u64(max_u64(least_ns, SAVED_FRAMES * allowance_ns), look_ns + MOST_CUTS * each_ns);

    overhead->period_ns += interval_ns;
    if (overhead->period_ns > PERIOD_NS) {
        overhead->period_ns /= 2;
        overhead->spent_ns /= 2;
    }
    if (!overhead->started) {
        overhead->started = true;
        overhead->credit_ns = (int64_t)(FREE_CUTS * each_ns);
        overhead->rest = REST_FRAMES;
    }
    /* Credit for more than one plan is not kept: it would be spent in a burst. */
    if (overhead->credit_ns < (int64_t)plan_ns)
        overhead->credit_ns += (int64_t)min_u64(allowance_ns, plan_ns);
    if (overhead->rest++ < REST_FRAMES || overhead->credit_ns < (int64_t)plan_ns)
        return 0;
    overhead->rest = 0;
    return (uint32_t)((plan_ns - look_ns) / each_ns);
}

void overhead_charge(struct overhead *overhead, uint64_t cost_ns)
{
    overhead->credit_ns -= (int64_t)cost_ns;
    overhead->spent_ns += cost_ns;
}

void overhead_charge_frame(struct overhead *overhead, const struct plan *plan, uint64_t guess_ns)
{
    /* A median: a thread that hands a software renderer a batch may be preempted by it. */
    if (plan->cuts > 0)
        overhead->cpu_ns = estimate_add(&overhead->cpu, plan->cost_ns / plan->cuts, 50);
    overhead->look_ns = (uint64_t)plan->survey->census.count * LOOK_NS + plan->fixed_ns;
    overhead->rest = 0;
    overhead_charge(overhead, overhead->look_ns + plan->cuts * cut_ns(overhead, guess_ns));
}

/*
 * A few cuts can cost far more than the usual one, such as those that part a clear from the draws
 * that it would have been fused with. Only a long average tells that from the program's own
 * changes.
 */
void overhead_charge_hidden(struct overhead *overhead, uint64_t rest_ns, uint64_t plain_ns)
{
    const uint64_t bounded_ns = min_u64(max_u64(rest_ns, plain_ns * 2 / 3), plain_ns * 4 / 3);

    overhead->hidden_ns +=
        ((int64_t)bounded_ns - (int64_t)plain_ns - overhead->hidden_ns) / HIDDEN_SAMPLES;
    if (overhead->hidden_ns > 0)
        overhead_charge(overhead, (uint64_t)overhead->hidden_ns);
}

void overhead_learn_floor(struct overhead *overhead, uint64_t floor_ns)
{
    overhead->floor_ns = estimate_add(&overhead->floor, floor_ns, 50);
    overhead->gpu_ns = max_u64(overhead->gpu_ns, overhead->floor_ns);
}

/*
 * A tile-based GPU loads and stores its tiles for each batch that draws, which an empty one does
 * not show. Frames differ anyway, so only an excess that three in four of them have is believed.
 */
void overhead_learn_excess(struct overhead *overhead, uint64_t sampled_ns, uint64_t plain_ns,
                           uint32_t cuts)
{
    const uint64_t excess_ns =
        estimate_add(&overhead->excess, (sampled_ns - min_u64(sampled_ns, plain_ns)) / cuts, 25);

    if (overhead->excess.count >= EXCESS_SAMPLES_NEEDED)
        overhead->gpu_ns = max_u64(excess_ns, overhead->floor_ns);
}
