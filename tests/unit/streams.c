/* How frames settle, how streams come and go, and how draws are ranked. */
#include "tests/support/feed.h"
#include "tests/support/test.h"

TEST(a_frame_waits_for_its_gpu_time)
{
    struct feed *const feed = feed_start(60);
    const uint64_t first = feed_frame(feed, 5, true);

    feed_frames(feed, 3, 5);
    ck_assert_uint_eq(feed->settled_count, 1);
    stream_add_gpu(feed->stream, first, 1234);
    ck_assert_uint_eq(feed->settled_count, 5);
    ck_assert_uint_eq(feed->settled[1].gpu_ns, 1234);
    ck_assert_uint_eq(feed->settled[2].gpu_ns, NS_UNKNOWN);
}

TEST_EACH(a_frame_whose_gpu_time_never_comes_is_still_a_frame, 4)
{
    struct feed *const feed = feed_start(60);

    feed_frame(feed, 5, true);
    if (index == 0)
        stream_end(feed->stream, 0);
    else if (index == 1)
        feed_sample(feed, 13000);
    else if (index == 2)
        feed_frames(feed, 5000, 0.01);
    else
        stream_add_gpu(feed->stream, feed_frame(feed, 5, true), 1);
    ck_assert_uint_ge(feed->settled_count, 2);
    ck_assert_uint_eq(feed->settled[1].gpu_ns, NS_UNKNOWN);
}

TEST(lost_frames_are_counted_and_are_not_drops)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 10, 5);
    feed->next_index += 100;
    feed->now_ns += 500 * NS_PER_MS;
    feed_frames(feed, 10, 5);
    stream_end(feed->stream, feed->next_index + 7);
    ck_assert_uint_eq(feed->stream->lost, 107);
    ck_assert_double_eq(feed_sample(feed, 0)->all.value[METRIC_DROPPED], 0);
    ck_assert_double_eq_tol(feed->stream->all.value[METRIC_FPS], 200, 1e-6);
}

TEST(memory_follows_the_window_and_not_the_run)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, (size_t)60 * 3600, 1000.0 / 60);
    ck_assert_uint_le(feed->stream->ring.end - feed->stream->ring.first, 1024);
}

TEST(memory_has_a_ceiling_at_any_frame_rate)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, STREAM_FRAMES_MAX + 5000, 0.001);
    ck_assert_uint_le(feed->stream->ring.end - feed->stream->ring.first, STREAM_FRAMES_MAX);
    ck_assert_double_eq_tol(feed_sample(feed, 0)->windows[1].figures.value[METRIC_FPS], 1e6, 1e-3);
}

TEST(the_graph_keeps_a_spike_among_thousands_of_frames)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 2500, 0.1);
    feed_frame(feed, 30, false);
    feed_frames(feed, 2500, 0.1);

    const uint64_t start = feed->model.origin_ns / TIMELINE_STEP_NS;
    for (uint64_t step = 0; step < 5; step++) {
        const struct timeline_step seen = timeline_at(&feed->stream->timeline, start + step);

        ck_assert_uint_eq(seen.worst_ns, step == 2 ? 30 * NS_PER_MS : 100 * NS_PER_US);
        ck_assert(seen.dropped == (step == 2));
    }
}

TEST(a_reset_forgets_every_frame_before_it_and_the_sink_misses_none)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 50, 40);
    feed_frames(feed, 20, 5);

    /* Its verdict, cause and GPU time come after the reset. */
    const uint64_t pending = feed_frame(feed, 20, true);
    model_reset(&feed->model);
    stream_add_gpu(feed->stream, pending, NS_PER_MS);
    feed_frames(feed, 40, 5);
    feed_frame(feed, 50, false);

    const struct stream *const stream = feed_sample(feed, 0);
    const struct figures *const spans[] = {&stream->all, &stream->windows[1].figures};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        ck_assert_double_eq(spans[i]->value[METRIC_FRAMES], 41);
        ck_assert_double_eq(spans[i]->value[METRIC_DROPPED], 1);
        ck_assert_uint_eq(spans[i]->causes[CAUSE_CPU], 1);
        ck_assert_double_nan(spans[i]->value[METRIC_GPU_MS]);
    }
    ck_assert_uint_eq(timeline_drop_count(&stream->timeline), 1);
    ck_assert_uint_eq(feed->settled_count, 113);
    ck_assert_double_eq(feed_sample(feed, 11000)->windows[1].figures.value[METRIC_DROPPED], 0);
    ck_assert_uint_eq(stream->windows[1].figures.causes[CAUSE_CPU], 0);
}

TEST(a_copy_goes_its_own_way)
{
    struct feed *const feed = feed_start(60);

    feed_frames(feed, 50, 10);

    struct stream *const copy = stream_copy(feed->stream);
    const uint64_t copied_ns = feed->now_ns;
    feed_frames(feed, 5000, 40);
    stream_sample(copy, copied_ns + 750 * NS_PER_MS);
    ck_assert_double_eq(copy->windows[0].figures.value[METRIC_FRAMES], 25);
    ck_assert_double_eq(copy->windows[0].figures.value[METRIC_FPS], 100);
    stream_free(copy);
}

TEST(an_ended_stream_is_sampled_once_more_and_at_the_end)
{
    struct feed *const feed = feed_start(60);
    struct stream *const busy = feed->stream;
    const struct stream *const idle = model_open_stream(&feed->model, 43, "idle");

    feed_frames(feed, 10, 5);
    feed_sample(feed, 0);
    ck_assert_ptr_eq(feed->model.sample.streams[0], busy);
    stream_end(busy, 0);
    feed_sample(feed, 1);
    ck_assert_uint_eq(feed->model.sample.stream_count, 2);
    ck_assert_ptr_eq(feed->model.sample.streams[0], idle);
    feed_sample(feed, 2);
    ck_assert_uint_eq(feed->model.sample.stream_count, 1);
    model_sample(&feed->model, feed->now_ns, true);
    ck_assert_ptr_eq(feed->model.sample.streams[0], busy);
}

TEST(only_an_ended_stream_makes_room_at_the_limit)
{
    struct feed *const feed = feed_start(60);

    for (int i = 1; i < STREAMS_MAX; i++)
        ck_assert_ptr_nonnull(model_open_stream(&feed->model, 1, "one of many"));
    ck_assert_ptr_null(model_open_stream(&feed->model, 1, "one too many"));
    feed_sample(feed, 0);
    stream_end(feed->stream, 0);
    ck_assert_uint_eq(model_open_stream(&feed->model, 1, "the next")->surface, STREAMS_MAX);
    ck_assert_uint_eq(feed->model.sample.stream_count, STREAMS_MAX - 1);
    model_clear(&feed->model);
}
