/* The dropped-frame rule. */
#include "tests/support/feed.h"
#include "tests/support/test.h"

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

/* Presents return a little early or late around each refresh, and some refreshes are skipped. */
TEST_EACH(under_vsync_only_the_planted_misses_are_flagged, 20)
{
    enum {
        FRAMES = 600
    };
    static const double rates_hz[] = {30, 60, 75, 144};
    const double hz = rates_hz[index % COUNT_OF(rates_hz)];
    struct feed *const feed = feed_start(hz);
    unsigned missed[FRAMES + 1] = {0};
    uint64_t seed = index;
    double lateness = 0;

    for (size_t i = 1; i <= FRAMES; i++) {
        const double before = lateness;

        lateness = 0.1 * random_signed(&seed);
        missed[i] =
            i > 20 && random_below(&seed, 40) == 0 ? 1 + (unsigned)random_below(&seed, 3) : 0;
        feed_frame(feed, (1 + missed[i] + lateness - before) * 1000 / hz, false);
        /* When samples are taken makes no difference. */
        if (random_below(&seed, 10) == 0)
            feed_sample(feed, 1);
    }
    conclude(feed);
    ck_assert_uint_eq(feed->settled_count, FRAMES + 1);
    for (size_t i = 0; i <= FRAMES; i++)
        ck_assert_msg(feed->settled[i].dropped == (missed[i] > 0) &&
                          feed->settled[i].missed == missed[i],
                      "frame %zu", i);
}
