#include "tests/support/feed.h"

#include "tests/support/test.h"

#include <math.h>
#include <string.h>

static void keep(void *data, const struct stream *stream, const struct frame *frame)
{
    struct feed *const feed = data;

    (void)stream;
    if (feed->settled_count < FEED_FRAMES_MAX)
        feed->settled[feed->settled_count++] = *frame;
}

uint64_t feed_add(struct feed *feed, struct frame frame)
{
    feed->now_ns += frame.interval_ns != NS_UNKNOWN ? frame.interval_ns : 0;
    frame.index = feed->next_index++;
    frame.end_ns = feed->now_ns;
    if (!model_add_frame(&feed->model, feed->stream, &frame))
        ck_abort_msg("a frame was refused");
    return frame.index;
}

struct feed *feed_start(double refresh_hz)
{
    static struct feed feed;

    model_clear(&feed.model);
    memset(&feed.model, 0, sizeof feed.model);
    feed.next_index = feed.settled_count = 0;
    feed.model.settings = (struct model_settings){
        .budget = refresh_hz > 0 ? (struct budget){refresh_hz, BUDGET_REFRESH}
                                 : (struct budget){ASSUMED_HZ, BUDGET_ASSUMED},
        .window_count = 2,
        .windows_ns = {NS_PER_S, 10 * NS_PER_S},
        .sink = keep,
        .sink_data = &feed,
    };
    feed.stream = model_open_stream(&feed.model, 42, "game");
    feed.now_ns = 1000 * NS_PER_S;
    feed_add(&feed, frame_blank());
    return &feed;
}

uint64_t feed_ns(double ms)
{
    return (uint64_t)llround(ms * (double)NS_PER_MS);
}

uint64_t feed_frame(struct feed *feed, double interval_ms, bool gpu_follows)
{
    struct frame frame = frame_blank();

    frame.interval_ns = feed_ns(interval_ms);
    frame.present_ns = 0;
    frame.gpu_pending = gpu_follows;
    return feed_add(feed, frame);
}

void feed_frames(struct feed *feed, size_t count, double interval_ms)
{
    while (count-- > 0)
        feed_frame(feed, interval_ms, false);
}

const struct stream *feed_sample(struct feed *feed, double after_ms)
{
    model_sample(&feed->model, feed->now_ns + feed_ns(after_ms), false);
    return feed->stream;
}
