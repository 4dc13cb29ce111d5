/* The history behind the graph and the list of drops, against plain searches of all frames. */
#include "monitor/model/timeline.h"
#include "tests/support/test.h"

#define FRAMES 60000

static struct timeline timeline;
static struct frame frames[FRAMES];

/* About twenty minutes: twice round the ring of steps, with a drop in every twenty frames. */
static void play(uint64_t seed)
{
    uint64_t now_ns = random_below(&seed, 1000 * NS_PER_S);

    for (size_t i = 0; i < FRAMES; i++) {
        frames[i] = (struct frame){.index = i, .dropped = random_below(&seed, 20) == 0};
        frames[i].interval_ns = 1 + random_below(&seed, (frames[i].dropped ? 95 : 38) * NS_PER_MS);
        frames[i].end_ns = now_ns += frames[i].interval_ns;
        timeline_add(&timeline, &frames[i]);
        if (frames[i].dropped)
            timeline_mark_dropped(&timeline, &frames[i]);
    }
}

TEST_EACH(no_spike_and_no_drop_is_lost_at_any_scale, 5)
{
    const uint64_t steps = 1 + index * index * 6;

    play(index);

    const uint64_t last = frames[FRAMES - 1].end_ns / TIMELINE_STEP_NS;
    size_t at = 0;
    for (uint64_t first = last + 1 - TIMELINE_STEPS; first <= last; first += steps) {
        const struct timeline_step seen = timeline_span(&timeline, first, steps);
        struct timeline_step truth = {0};

        for (; at < FRAMES && frames[at].end_ns < (first + steps) * TIMELINE_STEP_NS; at++) {
            if (frames[at].end_ns < first * TIMELINE_STEP_NS)
                continue;
            truth.dropped += frames[at].dropped;
            if (frames[at].interval_ns > truth.worst_ns)
                truth.worst_ns = frames[at].interval_ns;
        }
        ck_assert(seen.worst_ns == truth.worst_ns && seen.dropped == truth.dropped);
    }
    ck_assert_uint_eq(timeline_at(&timeline, last - TIMELINE_STEPS).worst_ns, 0);
}

TEST_EACH(the_latest_drops_and_the_longest_before_them_are_kept_in_order, 5)
{
    uint64_t shortest_kept_ns = UINT64_MAX;
    uint64_t longest_lost_ns = 0;
    size_t kept = 0;

    play(index);
    ck_assert_uint_eq(timeline_drop_count(&timeline), TIMELINE_LATEST_DROPS + TIMELINE_WORST_DROPS);
    for (size_t i = FRAMES; i-- > 0;) {
        if (!frames[i].dropped)
            continue;
        if (kept < timeline_drop_count(&timeline) && timeline_drop(&timeline, kept)->index == i) {
            if (kept++ >= TIMELINE_LATEST_DROPS)
                shortest_kept_ns = min_u64(shortest_kept_ns, frames[i].interval_ns);
        } else if (frames[i].interval_ns > longest_lost_ns) {
            ck_assert_uint_ge(kept, TIMELINE_LATEST_DROPS);
            longest_lost_ns = frames[i].interval_ns;
        }
    }
    ck_assert_uint_eq(kept, timeline_drop_count(&timeline));
    ck_assert_uint_ge(shortest_kept_ns, longest_lost_ns);

    timeline_forget_drops(&timeline);
    ck_assert_ptr_null(timeline_worst_drop(&timeline, 0, UINT64_MAX));
}
