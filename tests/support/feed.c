#include "tests/support/feed.h"

#include "tests/support/test.h"

#include <math.h>

static void keep(void *data, const struct stream *stream, const struct frame *frame)
{
    struct feed *const feed = data;

    (void)stream;
    if (feed->settled_count < FEED_FRAMES_MAX)
        feed->settled[feed->settled_count++] = *frame;
}

static uint64_t add(struct feed *feed, uint64_t interval_ns, bool gpu_follows)
{
    const struct frame frame = {
        .index = feed->next_index++,
        .end_ns = feed->now_ns,
        .interval_ns = interval_ns,
        .gpu_ns = NS_UNKNOWN,
        .gpu_pending = gpu_follows,
    };

    if (!model_add_frame(&feed->model, feed->stream, &frame))
        ck_abort_msg("a frame was refused");
    return frame.index;
}

struct feed *feed_start(double refresh_hz)
{
    static struct feed feed;

    feed.model.settings = (struct model_settings){
        .budget = {refresh_hz, BUDGET_REFRESH},
        .window_count = 2,
        .windows_ns = {NS_PER_S, 10 * NS_PER_S},
        .sink = keep,
        .sink_data = &feed,
    };
    feed.stream = model_open_stream(&feed.model, 42, "game");
    feed.now_ns = 1000 * NS_PER_S;
    add(&feed, NS_UNKNOWN, false);
    return &feed;
}

static uint64_t ms_to_ns(double ms)
{
    return (uint64_t)llround(ms * (double)NS_PER_MS);
}

uint64_t feed_frame(struct feed *feed, double interval_ms, bool gpu_follows)
{
    feed->now_ns += ms_to_ns(interval_ms);
    return add(feed, ms_to_ns(interval_ms), gpu_follows);
}

void feed_frames(struct feed *feed, size_t count, double interval_ms)
{
    while (count-- > 0)
        feed_frame(feed, interval_ms, false);
}

const struct stream *feed_sample(struct feed *feed, double after_ms)
{
    model_sample(&feed->model, feed->now_ns + ms_to_ns(after_ms), false);
    return feed->stream;
}
