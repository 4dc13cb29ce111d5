/* The dropped-frame rule. */
#include "tests/support/feed.h"
#include "tests/support/test.h"

#include <math.h>

#define BUDGET_MS (1000.0 / 60)

static const struct figures *conclude(struct feed *feed)
{
    stream_end(feed->stream, 0);
    return &feed_sample(feed, 0)->all;
}

TEST(a_hidden_window_is_one_drop)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 60, BUDGET_MS);
    feed_frame(feed, 5000, false);
    feed_frames(feed, 60, BUDGET_MS);
    ck_assert_double_eq(conclude(feed)->value[METRIC_DROPPED], 1);
    ck_assert(feed->settled[61].dropped);
    ck_assert_uint_eq(feed->settled[61].missed, 299);
}

TEST_EACH(a_50_ms_frame_misses_two_refreshes, 2)
{
    struct feed *const feed = feed_start(60);
    const double around_ms = index == 0 ? BUDGET_MS : 5;

    feed_frames(feed, 40, around_ms);
    feed_frame(feed, 50, false);
    feed_frames(feed, 40, around_ms);
    ck_assert_double_eq(conclude(feed)->value[METRIC_MISSED], 2);
}

TEST(a_steady_50_fps_drops_every_frame_and_misses_ten_a_second)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 500, 20);

    const struct figures *const all = conclude(feed);
    ck_assert_double_eq(all->value[METRIC_DROPPED], 500);
    ck_assert_double_eq(all->value[METRIC_MISSED], 100);
}

TEST_EACH(a_window_holds_its_whole_length_of_drops_while_frames_go_on, 2)
{
    struct feed *const feed = feed_start(60);
    const double fps = index == 0 ? 50 : 10;

    feed_frames(feed, 200, 1000 / fps);

    const struct figures *const second = &feed_sample(feed, 0)->windows[0].figures;
    ck_assert_double_eq(second->value[METRIC_DROPPED], fps);
    ck_assert_double_eq(second->value[METRIC_MISSED], 60 - fps);
    ck_assert_double_eq(feed_sample(feed, 1000)->windows[0].figures.value[METRIC_DROPPED], 0);
}

TEST(a_plain_hitch_is_counted_at_once)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 40, 5);
    feed_frame(feed, 40, false);
    ck_assert_double_eq(feed_sample(feed, 0)->now.value[METRIC_DROPPED], 1);
}

TEST(without_vsync_any_overrun_is_a_drop)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 40, 5);
    feed_frame(feed, 16.6, false);
    feed_frame(feed, 16.8, false);
    feed_frames(feed, 40, 5);
    ck_assert_double_eq(conclude(feed)->value[METRIC_DROPPED], 1);
    ck_assert(feed->settled[42].dropped);
}

TEST(a_drop_is_counted_even_if_no_frame_follows)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 40, 5);
    feed_frame(feed, 20, false);
    ck_assert_double_eq(feed_sample(feed, 600)->all.value[METRIC_DROPPED], 1);
}

enum {
    FRAMES = 600,
    SEEDS = 200
};

/* Times are in refreshes. */
static const struct vsync_case {
    double hz;
    double true_hz;
    double jitter; /* presents return up to this early or late */
    unsigned misses_one_in;
    unsigned most_missed;
    uint8_t swap_interval;
    bool judder; /* every other frame misses a refresh */
} vsync_cases[] = {
    {60, 60, 0.125, 0, 0, 1, false},    {60, 59.94, 0.02, 0, 0, 1, false},
    {60, 60, 0.09, 25, 5, 1, false},    {144, 144, 0.135, 60, 1, 1, false},
    {60, 60, 0.06, 0, 0, 1, true},      {30, 30, 0.1, 40, 3, 1, false},
    {60, 60, 0.1, 25, 3, 2, false},     {144, 143.9, 0.12, 25, 3, 2, false},
    {240, 240, 0.135, 10, 2, 1, false}, {60, 60, 0.12, 3, 1, 1, false},
};

static void feed_with_interval(struct feed *feed, double interval_ms, uint8_t swap_interval)
{
    struct frame frame = frame_blank();

    frame.interval_ns = feed_ns(interval_ms);
    frame.budget.swap_interval = swap_interval;
    feed_add(feed, frame);
}

static void check_vsync_case(const struct vsync_case *test, uint64_t seed)
{
    struct feed *const feed = feed_start(test->hz);
    unsigned missed[FRAMES + 1] = {0};
    uint64_t state = seed;
    double lateness = test->jitter * random_signed(&state);

    for (size_t i = 1; i <= FRAMES; i++) {
        const double before = lateness;

        lateness = test->jitter * random_signed(&state);
        if (test->judder)
            missed[i] = i % 2 == 0;
        else if (test->misses_one_in > 0 && random_below(&state, test->misses_one_in) == 0)
            missed[i] = 1 + (unsigned)random_below(&state, test->most_missed);
        feed_with_interval(
            feed, (test->swap_interval + missed[i] + lateness - before) * 1000 / test->true_hz,
            test->swap_interval);
        /* When samples are taken makes no difference. */
        if (random_below(&state, 50) == 0)
            feed_sample(feed, 1);
    }
    conclude(feed);
    ck_assert_uint_eq(feed->settled_count, FRAMES + 1);
    for (size_t i = 0; i <= FRAMES; i++)
        if (feed->settled[i].dropped != (missed[i] > 0) || feed->settled[i].missed != missed[i])
            ck_abort_msg("seed %d, frame %zu", (int)seed, i);
}

TEST_EACH(under_vsync_only_the_planted_misses_are_flagged, COUNT_OF(vsync_cases))
{
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        check_vsync_case(&vsync_cases[index], seed);
}

/* In milliseconds, against 60 Hz. */
static const struct free_case {
    double usual, spread;
    double spike, spike_spread; /* one frame in 40 */
} free_cases[] = {
    {20, 0.5, 20, 0.5},  {17.6, 0.2, 17.6, 0.2}, {5.5, 1.5, 20.5, 2.5}, {25, 1, 25, 1},
    {17.6, 0.2, 60, 30}, {12, 2, 19, 2},         {33, 0.1, 33, 0.1},
};

TEST_EACH(out_of_step_every_overrun_is_flagged_and_misses_add_up, COUNT_OF(free_cases))
{
    const struct free_case *const test = &free_cases[index];

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct feed *const feed = feed_start(60);
        uint64_t state = seed;
        double over = 0;
        double overrun_ms = 0;

        for (size_t i = 1; i <= FRAMES; i++) {
            const double ms = random_below(&state, 40) == 0
                                  ? test->spike + test->spike_spread * random_signed(&state)
                                  : test->usual + test->spread * random_signed(&state);

            feed_frame(feed, ms, false);
            over += ms > BUDGET_MS;
            overrun_ms += fmax(ms - BUDGET_MS, 0);
        }

        const struct figures *const all = conclude(feed);
        if (all->value[METRIC_DROPPED] != over ||
            fabs(all->value[METRIC_MISSED] - overrun_ms / BUDGET_MS) > 0.501)
            ck_abort_msg("seed %d", (int)seed);
    }
}

/* Their overruns add up to whole refreshes now and then, and those near a budget average one. */
TEST_EACH(widely_scattered_frames_are_seldom_taken_for_jitter, 2)
{
    struct feed *const feed = feed_start(60);
    uint64_t seed = 1;
    double over = 0;

    for (size_t i = 0; i < 10000; i++) {
        const double budgets = index == 0
                                   ? 1.35 + 0.45 * random_signed(&seed)
                                   : 1.2 + 0.25 * (random_signed(&seed) + random_signed(&seed));

        feed_frame(feed, budgets * BUDGET_MS, false);
        over += budgets > 1;
    }
    ck_assert_double_ge(conclude(feed)->value[METRIC_DROPPED], 0.995 * over);
}

static void feed_jitter(struct feed *feed, size_t count, double hz)
{
    for (size_t i = 0; i < count; i++)
        feed_frame(feed, (i % 2 == 0 ? 1.1 : 0.9) * 1000 / hz, false);
}

/* A swap queue takes two frames at once, and a limiter with fixed deadlines many more. */
TEST_EACH(catching_up_after_a_hitch_does_not_turn_jitter_into_drops, 3)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 3, 1);
    feed_jitter(feed, 60, 60);
    feed_frame(feed, 200, false);
    feed_frames(feed, 1 + 5 * index, 1);
    feed_jitter(feed, 60, 60);
    ck_assert_double_eq(conclude(feed)->value[METRIC_DROPPED], 1);
}

/* With a third buffer, a hitch ends between refreshes, and the next frame is short by as much. */
TEST(hitches_between_refreshes_do_not_turn_jitter_into_drops)
{
    struct feed *const feed = feed_start(60);
    uint64_t seed = 1;

    for (size_t hitch = 0; hitch < 500; hitch++) {
        const double budgets = 3 + 1.4 * random_signed(&seed);

        feed_jitter(feed, 2 * (3 + random_below(&seed, 10)), 60);
        feed_frame(feed, budgets * BUDGET_MS, false);
        feed_frame(feed, (ceil(budgets) - budgets) * BUDGET_MS, false);
    }
    ck_assert_double_eq(conclude(feed)->value[METRIC_DROPPED], 500);
}

TEST(a_few_stretched_frames_are_dropped_and_the_jitter_round_them_is_not)
{
    struct feed *const feed = feed_start(60);

    feed_jitter(feed, 40, 60);
    for (size_t i = 0; i < 3; i++) {
        feed_frame(feed, 1.45 * BUDGET_MS, false);
        feed_jitter(feed, 4, 60);
    }
    feed_jitter(feed, 40, 60);
    ck_assert_double_eq(conclude(feed)->value[METRIC_DROPPED], 3);
    ck_assert(feed->settled[41].dropped && feed->settled[46].dropped && feed->settled[51].dropped);
}

TEST(jitter_next_to_a_slow_stretch_is_not_flagged)
{
    struct feed *const feed = feed_start(60);

    feed_jitter(feed, 60, 60);
    feed_frames(feed, 60, 22);
    feed_jitter(feed, 60, 60);
    conclude(feed);
    for (size_t i = 1; i <= 180; i++)
        if (i != 61 && i != 120)
            ck_assert_msg(feed->settled[i].dropped == (i > 60 && i <= 120), "frame %zu", i);
}

TEST(each_frame_is_judged_by_the_mode_of_its_time)
{
    struct feed *const feed = feed_start(0);

    stream_set_refresh(feed->stream, 1e9 / 144);
    feed_jitter(feed, 100, 144);
    feed_frame(feed, 2000.0 / 144, false);
    stream_set_refresh(feed->stream, 1e9 / 50);
    feed_jitter(feed, 100, 50);
    ck_assert_double_eq(conclude(feed)->value[METRIC_DROPPED], 1);
    ck_assert_uint_eq(feed->settled[101].budget.ns, 6944444);
    ck_assert_uint_eq(feed->settled[102].budget.ns, 20000000);
    ck_assert_int_eq(feed->stream->budget.source, BUDGET_DETECTED);
}

TEST_EACH(the_first_verdicts_wait_a_moment_for_the_rate, 2)
{
    struct feed *const feed = feed_start(0);

    feed->stream->display.awaited_ns = feed->now_ns + 400 * NS_PER_MS;
    feed_frames(feed, 10, 1000.0 / 30);
    ck_assert_double_eq(feed_sample(feed, 0)->all.value[METRIC_DROPPED], 0);
    if (index == 0)
        stream_set_refresh(feed->stream, 1e9 / 30);
    ck_assert_double_eq(feed_sample(feed, 600)->all.value[METRIC_DROPPED], index == 0 ? 0 : 10);
}

TEST(a_given_rate_overrides_the_display_and_a_target_the_swap_interval_too)
{
    const struct budget assumed = {ASSUMED_HZ, BUDGET_ASSUMED};
    char text[BUDGET_TEXT_SIZE];

    ck_assert_str_eq(budget_describe(budget_choose(assumed, 0, 0), text), "60 Hz (assumed)");
    ck_assert_str_eq(budget_describe(budget_choose(assumed, 1e9 / 59.94, 2), text),
                     "59.94 Hz (detected), swap interval 2");
    ck_assert_uint_eq(budget_choose((struct budget){100, BUDGET_REFRESH}, 1e6, 2).ns, 20000000);
    ck_assert_uint_eq(budget_choose((struct budget){100, BUDGET_TARGET}, 1e6, 2).ns, 10000000);
}

TEST(the_display_confirms_the_frames_that_it_showed_late)
{
    /* In refreshes. Frame 3 is discarded, and of frame 6 the display says nothing. */
    static const double shown[] = {0, 1, 2, NAN, 4, 5, 0, 9, 10};
    static const enum fate fates[] = {FATE_UNKNOWN,   FATE_SHOWN, FATE_SHOWN,
                                      FATE_DISCARDED, FATE_LATE,  FATE_SHOWN,
                                      FATE_UNKNOWN,   FATE_SHOWN, FATE_SHOWN};
    static const size_t order[] = {1, 3, 2, 4, 5, 7, 8};
    struct feed *const feed = feed_start(60);
    const uint64_t start_ns = feed->now_ns + 5 * NS_PER_MS;

    feed->stream->display.tells_fates = true;
    feed_frames(feed, 8, BUDGET_MS);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        stream_add_fate(feed->stream, order[i],
                        isnan(shown[order[i]]) ? NS_UNKNOWN
                                               : start_ns + feed_ns(shown[order[i]] * BUDGET_MS));
    feed_sample(feed, 13000);
    ck_assert_uint_eq(feed->settled_count, COUNT_OF(fates));
    for (size_t i = 0; i < COUNT_OF(fates); i++)
        ck_assert_int_eq(feed->settled[i].fate, fates[i]);
    ck_assert_int_eq(feed->settled[1].shown_after_ns, 5 * NS_PER_MS);
    ck_assert_uint_eq(feed->stream->feedback.shown, 6);
    ck_assert_uint_eq(feed->stream->feedback.late, 1);
    ck_assert_uint_eq(feed->stream->feedback.discarded, 1);
}
