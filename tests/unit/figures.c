/* The arithmetic of rates, percentiles and windows. */
#include "tests/support/feed.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

#define EXACT 1e-6

TEST(fps_is_frames_over_time_and_not_a_mean_of_rates)
{
    struct feed *const feed = feed_start(60);

    for (int i = 0; i < 100; i++) {
        feed_frame(feed, 1, false);
        feed_frame(feed, 4, false);
    }

    const struct stream *const stream = feed_sample(feed, 0);
    ck_assert_double_eq_tol(stream->now.value[METRIC_FPS], 400, EXACT);
    ck_assert_double_eq_tol(stream->windows[0].figures.value[METRIC_FPS], 400, EXACT);
    ck_assert_double_eq_tol(stream->all.value[METRIC_FPS], 400, EXACT);
    ck_assert_double_eq_tol(stream->all.value[METRIC_FRAME_MS], 2.5, EXACT);
}

TEST(lows_are_means_of_the_slowest_and_percentiles_interpolate)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 990, 10);
    feed_frames(feed, 9, 20);
    feed_frames(feed, 1, 220);

    const struct figures *const all = &feed_sample(feed, 0)->all;
    ck_assert_double_eq_tol(all->value[METRIC_LOW_1], 25, EXACT);
    ck_assert_double_eq_tol(all->value[METRIC_LOW_0_1], 1000.0 / 220, EXACT);
    ck_assert_double_eq_tol(all->value[METRIC_P99_MS], 10.1, EXACT);
    ck_assert_double_eq_tol(all->value[METRIC_P50_MS], 10, EXACT);
    ck_assert_double_eq_tol(all->value[METRIC_MAX_MS], 220, EXACT);
}

TEST(one_frame_has_no_rate)
{
    const struct figures *const all = &feed_sample(feed_start(60), 0)->all;

    ck_assert_double_eq(all->value[METRIC_FRAMES], 1);
    for (enum metric metric = 0; metric < METRIC_FRAMES; metric++)
        ck_assert_double_nan(all->value[metric]);
}

TEST(now_covers_the_last_period_and_windows_their_own)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 2000, 10);
    feed_frames(feed, 30, 25);
    feed_sample(feed, 0);
    feed_frames(feed, 5, 50);

    const struct stream *const stream = feed_sample(feed, 0);
    ck_assert_double_eq_tol(stream->now.value[METRIC_FPS], 20, EXACT);
    ck_assert_double_eq_tol(stream->windows[0].figures.value[METRIC_FPS], 35, EXACT);
    ck_assert_double_eq_tol(stream->windows[1].figures.value[METRIC_FPS], 93.5, EXACT);
    ck_assert_double_eq_tol(stream->all.value[METRIC_FPS], 2035 / 21.0, EXACT);
}

TEST(fps_falls_to_zero_when_frames_stop)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 100, 10);
    feed_sample(feed, 0);
    ck_assert_double_eq(feed_sample(feed, 250)->now.value[METRIC_FPS], 0);
    ck_assert_double_nan(feed->stream->now.value[METRIC_FRAME_MS]);
    ck_assert_double_eq(feed_sample(feed, 1000)->windows[0].figures.value[METRIC_FPS], 0);
    ck_assert_double_eq_tol(feed->stream->all.value[METRIC_FPS], 100, EXACT);
}

TEST(a_program_slower_than_the_sampling_does_not_flicker_to_zero)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 3, 1000);
    for (int after_ms = 0; after_ms < 1000; after_ms += 250)
        ck_assert_double_eq_tol(feed_sample(feed, after_ms)->now.value[METRIC_FPS], 1, EXACT);
    ck_assert_double_eq(feed->stream->now.value[METRIC_FRAMES], 0);
    ck_assert_double_eq(feed_sample(feed, 1750)->now.value[METRIC_FPS], 0);
}

TEST(unknown_gpu_times_stay_out_of_the_mean)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 5, 10);
    ck_assert_double_nan(feed_sample(feed, 0)->all.value[METRIC_GPU_MS]);
    stream_add_gpu(feed->stream, feed_frame(feed, 10, true), 4 * NS_PER_MS);
    stream_add_gpu(feed->stream, feed_frame(feed, 10, true), NS_UNKNOWN);
    stream_add_gpu(feed->stream, feed_frame(feed, 10, true), 6 * NS_PER_MS);
    ck_assert_double_eq_tol(feed_sample(feed, 0)->all.value[METRIC_GPU_MS], 5, EXACT);
}

TEST(a_small_time_is_not_shown_as_zero)
{
    char text[METRIC_TEXT_SIZE];

    ck_assert_str_eq(metric_format(METRIC_GPU_MS, 0.0031, text), "0.0031");
    ck_assert_str_eq(metric_format(METRIC_GPU_MS, 11.204, text), "11.20");
    ck_assert_str_eq(metric_format(METRIC_GPU_MS, NAN, text), "-");
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void assert_near(double value, double truth)
{
    ck_assert_double_eq_tol(value, truth, truth / 128);
}

static void assert_figures_of(const struct figures *figures, double *ms, size_t count)
{
    const double rank = 0.99 * (double)(count - 1);
    const size_t below = (size_t)rank;
    const size_t slowest = (count + 99) / 100;
    double sum = 0;
    double slow_sum = 0;

    qsort(ms, count, sizeof ms[0], ascending);
    for (size_t i = 0; i < count; i++) {
        sum += ms[i];
        slow_sum += i >= count - slowest ? ms[i] : 0;
    }
    ck_assert_double_eq_tol(figures->value[METRIC_FPS], 1000 * (double)count / sum, 1e-3);
    assert_near(figures->value[METRIC_P99_MS],
                ms[below] + (rank - (double)below) * (ms[below + 1] - ms[below]));
    assert_near(figures->value[METRIC_LOW_1], 1000 * (double)slowest / slow_sum);
    assert_near(figures->value[METRIC_MAX_MS], ms[count - 1]);
}

TEST_EACH(windows_agree_with_a_plain_count_on_random_frames, 10)
{
    enum {
        FRAMES = 6000
    };
    static double ms[FRAMES];
    struct feed *const feed = feed_start(60);
    uint64_t seed = index;
    size_t in_window = 0;
    double span_ms = 0;

    for (size_t i = 0; i < FRAMES; i++) {
        ms[i] = round(8e6 * exp(3 * random_signed(&seed) * random_signed(&seed))) / 1e6;
        feed_frame(feed, ms[i], false);
        if (random_below(&seed, 50) == 0)
            feed_sample(feed, 0);
    }
    while (span_ms < 10000)
        span_ms += ms[FRAMES - ++in_window];

    const struct stream *const stream = feed_sample(feed, 0);
    assert_figures_of(&stream->windows[1].figures, ms + FRAMES - in_window, in_window);
    assert_figures_of(&stream->all, ms, FRAMES);
    ck_assert_double_eq_tol(stream->all.value[METRIC_MAX_MS], ms[FRAMES - 1], EXACT);
}
