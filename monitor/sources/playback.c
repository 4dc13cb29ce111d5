#include "monitor/sources/playback.h"

#include "monitor/memory.h"
#include "monitor/sources/capture.h"

#include <stdlib.h>

/* The frames of one stream. */
struct track {
    const struct capture_stream *from;
    struct frame *frames;
    size_t count;
    size_t capacity;
};

/* A frame of a track, or a sample. */
struct event {
    uint64_t time_ns;
    const struct track *track;
    size_t position;
};

struct events {
    struct event *list;
    size_t count;
    size_t capacity;
};

struct playback {
    struct capture *capture;
    struct track *tracks[CAPTURE_STREAMS_MAX];
    size_t track_count;
    struct events frames;
    struct events samples;
    struct cost *costs;
    size_t cost_capacity;
};

static void add_event(struct events *events, struct event event)
{
    if (events->count == events->capacity)
        events->list = memory_grow(events->list, &events->capacity, sizeof event);
    events->list[events->count++] = event;
}

static void take_frame(void *data, struct capture_stream *from, const struct frame *frame)
{
    struct playback *const playback = data;

    if (from->data == NULL)
        from->data = playback->tracks[playback->track_count++] = memory_new(sizeof(struct track));

    struct track *const track = from->data;
    track->from = from;
    if (track->count == track->capacity)
        track->frames = memory_grow(track->frames, &track->capacity, sizeof *frame);
    add_event(&playback->frames, (struct event){frame->end_ns, track, track->count});
    track->frames[track->count] = *frame;
    track->frames[track->count++].judged = true;
}

static void take_cost(void *data, struct capture_stream *from, const struct cost *cost)
{
    struct playback *const playback = data;
    const struct track *const track = from->data;
    size_t low = 0;

    for (size_t high = track->count - 1; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (track->frames[middle].index < cost->frame)
            low = middle + 1;
        else
            high = middle;
    }
    if (playback->samples.count == playback->cost_capacity)
        playback->costs = memory_grow(playback->costs, &playback->cost_capacity, sizeof *cost);
    playback->costs[playback->samples.count] = *cost;
    add_event(&playback->samples,
              (struct event){track->frames[low].end_ns, track, playback->samples.count});
}

static int by_time(const void *a, const void *b)
{
    const struct event *const left = a;
    const struct event *const right = b;

    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

static void sort(struct events *events)
{
    for (size_t i = 1; i < events->count; i++)
        if (by_time(&events->list[i - 1], &events->list[i]) > 0) {
            qsort(events->list, events->count, sizeof events->list[0], by_time);
            return;
        }
}

struct playback *playback_open(const struct options *options)
{
    struct playback *const playback = memory_new(sizeof *playback);

    playback->capture = capture_read(options->files[0], options,
                                     (struct capture_sink){take_frame, take_cost, playback});
    if (playback->capture == NULL || playback->frames.count == 0) {
        playback_close(playback);
        return NULL;
    }
    sort(&playback->frames);
    sort(&playback->samples);
    return playback;
}

uint64_t playback_origin_ns(const struct playback *playback)
{
    return playback->frames.list[0].time_ns;
}

uint64_t playback_length_ns(const struct playback *playback)
{
    return playback->frames.list[playback->frames.count - 1].time_ns - playback_origin_ns(playback);
}

static struct stream *find_stream(const struct model *model, const struct track *track)
{
    const struct stream *const original = track->from->stream;

    for (size_t i = model->stream_count; i-- > 0;)
        if (model->streams[i]->surface == original->surface &&
            model->streams[i]->pid == original->pid && !model->streams[i]->ended)
            return model->streams[i];
    return NULL;
}

static void feed_frame(struct model *model, const struct event *event)
{
    const struct stream *const original = event->track->from->stream;
    struct stream *const stream = event->position == 0
                                      ? model_open_stream(model, original->pid, original->name)
                                      : find_stream(model, event->track);

    if (stream == NULL)
        return;
    if (event->position == 0) {
        stream->surface = original->surface;
        stream->device = original->device;
        stream->display = original->display;
    }
    model_add_frame(model, stream, &event->track->frames[event->position]);

    /* The frames before a recording's first were not lost. */
    if (event->position == 0)
        stream->lost = 0;
}

static void feed_samples(const struct playback *playback, struct playback_cursor *cursor,
                         struct model *model, uint64_t until_ns)
{
    for (; cursor->samples < playback->samples.count &&
           playback->samples.list[cursor->samples].time_ns <= until_ns;
         cursor->samples++) {
        const struct event *const event = &playback->samples.list[cursor->samples];
        struct stream *const stream = find_stream(model, event->track);

        if (stream != NULL)
            stream_add_cost(stream, &playback->costs[event->position]);
    }
}

void playback_feed(const struct playback *playback, struct playback_cursor *cursor,
                   struct model *model, uint64_t time_ns)
{
    const uint64_t length_ns = playback_length_ns(playback);
    const uint64_t until_ns = playback_origin_ns(playback) + min_u64(time_ns, length_ns);

    for (; cursor->frames < playback->frames.count &&
           playback->frames.list[cursor->frames].time_ns <= until_ns;
         cursor->frames++) {
        const struct event *const event = &playback->frames.list[cursor->frames];
        struct stream *stream;

        feed_frame(model, event);
        feed_samples(playback, cursor, model, event->time_ns);
        if (event->position + 1 == event->track->count &&
            (stream = find_stream(model, event->track)) != NULL)
            stream_end(stream, 0);
    }
}

/* The number of frames that end before a time. */
static size_t frames_before(const struct playback *playback, uint64_t time_ns)
{
    size_t low = 0;

    for (size_t high = playback->frames.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (playback->frames.list[middle].time_ns - playback_origin_ns(playback) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Going back from the first frame wraps round to past the last. */
static uint64_t find_drop_ns(const struct playback *playback, uint32_t surface, size_t at,
                             size_t step)
{
    for (; at < playback->frames.count; at += step) {
        const struct event *const event = &playback->frames.list[at];

        if (event->track->frames[event->position].dropped &&
            event->track->from->stream->surface == surface)
            return event->time_ns - playback_origin_ns(playback);
    }
    return NS_UNKNOWN;
}

uint64_t playback_next_drop_ns(const struct playback *playback, uint32_t surface, uint64_t time_ns)
{
    return find_drop_ns(playback, surface, frames_before(playback, time_ns + 1), 1);
}

uint64_t playback_previous_drop_ns(const struct playback *playback, uint32_t surface,
                                   uint64_t time_ns)
{
    return find_drop_ns(playback, surface, frames_before(playback, time_ns) - 1, SIZE_MAX);
}

void playback_close(struct playback *playback)
{
    for (size_t i = 0; i < playback->track_count; i++) {
        free(playback->tracks[i]->frames);
        free(playback->tracks[i]);
    }
    free(playback->frames.list);
    free(playback->samples.list);
    free(playback->costs);
    capture_free(playback->capture);
    free(playback);
}
