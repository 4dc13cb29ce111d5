#include "monitor/model/stream.h"

#include <stdlib.h>

/* Frames can be this late in reaching us, so time is taken to be complete only up to then. */
#define DELIVERY_NS (100 * NS_PER_MS)

/* How long a frame waits for a GPU time that was promised. The probe gives up sooner. */
#define GPU_PATIENCE_NS (12 * NS_PER_S)
#define GPU_PATIENCE_FRAMES 4096

struct stream *stream_new(const struct model_settings *settings)
{
    struct stream *const stream =
        calloc(1, sizeof *stream + settings->window_count * sizeof stream->windows[0]);

    if (stream != NULL) {
        stream->settings = settings;
        stream->judge.budget = settings->budget;
        stream->rankings.whole_run = settings->rank_whole_run;
    }
    return stream;
}

void stream_free(struct stream *stream)
{
    rankings_clear(&stream->rankings);
    free(stream->ring.frames);
    free(stream);
}

/* Applies one step of a frame to every total that holds the frame. */
static void account(struct stream *stream, uint64_t position,
                    void (*add)(struct totals *totals, const struct frame *frame))
{
    const struct frame *const frame = frame_at(&stream->ring, position);

    add(&stream->period, frame);
    add(&stream->run, frame);
    for (size_t i = 0; i < stream->settings->window_count; i++)
        if (position >= stream->windows[i].first)
            add(&stream->windows[i].totals, frame);
}

static void judge_frames(struct stream *stream, uint64_t complete_ns)
{
    for (; stream->judged < stream->ring.end &&
           dropped_judge(&stream->judge, &stream->ring, stream->judged, complete_ns);
         stream->judged++) {
        const struct frame *const frame = frame_at(&stream->ring, stream->judged);

        if (frame->dropped) {
            totals_add_verdict(&stream->period, frame);
            totals_add_verdict(&stream->run, frame);
            for (size_t i = 0; i < stream->settings->window_count; i++)
                totals_add_verdict(&stream->windows[i].totals, frame);
            timeline_mark_dropped(&stream->timeline, frame);
            stream->latest_drop = *frame;
        }
    }
}

static bool awaits_gpu(const struct stream *stream, uint64_t position, uint64_t complete_ns)
{
    const struct frame *const frame = frame_at(&stream->ring, position);

    return frame->gpu_pending && stream->ring.end - position <= GPU_PATIENCE_FRAMES &&
           complete_ns <= frame->end_ns + GPU_PATIENCE_NS;
}

static void settle(struct stream *stream, uint64_t complete_ns)
{
    const struct model_settings *const settings = stream->settings;

    judge_frames(stream, complete_ns);
    while (stream->measured < stream->ring.end &&
           !awaits_gpu(stream, stream->measured, complete_ns))
        stream->measured++;
    for (; stream->settled < stream->judged && stream->settled < stream->measured;
         stream->settled++)
        if (settings->sink != NULL)
            settings->sink(settings->sink_data, stream, frame_at(&stream->ring, stream->settled));
}

static bool has_left(const struct frame_ring *ring, uint64_t position, uint64_t window_ns,
                     uint64_t now_ns)
{
    return frame_at(ring, position)->end_ns + window_ns <= now_ns ||
           ring->end - position >= STREAM_FRAMES_MAX;
}

/*
 * Verdicts can be a moment behind the frames. They leave a window as much later as they entered it,
 * so that it always has its whole length's worth.
 */
static void slide_verdicts(struct stream *stream, struct window *window, uint64_t window_ns,
                           uint64_t now_ns)
{
    const struct frame_ring *const ring = &stream->ring;

    if (stream->judged > 0 && stream->judged < ring->end)
        now_ns = frame_at(ring, stream->judged - 1)->end_ns;
    for (; window->first_verdict < stream->judged &&
           has_left(ring, window->first_verdict, window_ns, now_ns);
         window->first_verdict++)
        totals_remove_verdict(&window->totals, frame_at(ring, window->first_verdict));
}

static void slide_windows(struct stream *stream, uint64_t now_ns)
{
    struct frame_ring *const ring = &stream->ring;
    uint64_t needed = stream->settled - min_u64(stream->settled, DROPPED_NEIGHBOURS);

    for (size_t i = 0; i < stream->settings->window_count; i++) {
        struct window *const window = &stream->windows[i];
        const uint64_t window_ns = stream->settings->windows_ns[i];

        for (; window->first < ring->end && has_left(ring, window->first, window_ns, now_ns);
             window->first++)
            totals_remove_frame(&window->totals, frame_at(ring, window->first));
        slide_verdicts(stream, window, window_ns, now_ns);
        needed = min_u64(needed, min_u64(window->first, window->first_verdict));
    }
    ring->first = needed;
}

bool stream_add_frame(struct stream *stream, const struct frame *frame)
{
    const bool first = stream->ring.end == 0;
    const uint64_t expected = first ? 0 : stream->latest.index + 1;

    if (frame->index < expected || frame->end_ns < stream->latest.end_ns)
        return false;
    if (!frame_ring_push(&stream->ring, frame))
        return true; /* The next frame will find it lost. */
    stream->lost += frame->index - expected;
    stream->latest = *frame;
    account(stream, stream->ring.end - 1, totals_add_frame);
    if (frame->gpu_ns != NS_UNKNOWN)
        account(stream, stream->ring.end - 1, totals_add_gpu);
    timeline_add(&stream->timeline, frame);
    settle(stream, frame->end_ns);
    slide_windows(stream, frame->end_ns);
    return true;
}

void stream_add_gpu(struct stream *stream, uint64_t index, uint64_t gpu_ns)
{
    for (; stream->measured < stream->ring.end; stream->measured++) {
        struct frame *const frame = frame_at(&stream->ring, stream->measured);

        if (frame->index > index)
            break;
        if (frame->index == index && frame->gpu_pending && gpu_ns != NS_UNKNOWN) {
            frame->gpu_ns = gpu_ns;
            account(stream, stream->measured, totals_add_gpu);
        }
    }
    settle(stream, stream->latest.end_ns);
}

void stream_add_cost(struct stream *stream, const struct cost *cost)
{
    const struct model_settings *const settings = stream->settings;

    rankings_add(&stream->rankings, cost, stream->latest.end_ns);
    if (settings->cost_sink != NULL)
        settings->cost_sink(settings->sink_data, stream, cost);
}

void stream_end(struct stream *stream, uint64_t presented)
{
    const uint64_t known = stream->ring.end + stream->lost;

    if (presented > known)
        stream->lost += presented - known;
    stream->ended = true;
    settle(stream, UINT64_MAX);
}

void stream_advance(struct stream *stream, uint64_t now_ns)
{
    settle(stream, now_ns > DELIVERY_NS ? now_ns - DELIVERY_NS : 0);
    slide_windows(stream, now_ns);
}

/* Frames can be further apart than samples. They have stopped only when the next is overdue. */
static bool is_between_frames(const struct stream *stream, uint64_t now_ns)
{
    const struct frame *const latest = &stream->latest;

    return !stream->ended && stream->period.sums.frames == 0 && latest->interval_ns != NS_UNKNOWN &&
           now_ns < latest->end_ns + latest->interval_ns + latest->interval_ns / 2;
}

void stream_sample(struct stream *stream, uint64_t now_ns)
{
    const struct figures before = stream->now;

    stream_advance(stream, now_ns);
    stream->now = totals_figures(&stream->period);
    if (is_between_frames(stream, now_ns))
        for (enum metric metric = 0; metric < METRIC_FRAMES; metric++)
            if (metric != METRIC_GPU_MS || stream->period.sums.gpu_frames == 0)
                stream->now.value[metric] = before.value[metric];
    totals_clear(&stream->period);

    stream->all = totals_figures(&stream->run);
    for (size_t i = 0; i < stream->settings->window_count; i++)
        stream->windows[i].figures = totals_figures(&stream->windows[i].totals);
    rankings_rank(&stream->rankings, stream->latest.end_ns, stream->settings->windows_ns[0]);
}

const char *const boundary_names[WIRE_BOUNDARY_LIMIT] = {
    [WIRE_BOUNDARY_AUTO] = "auto",     [WIRE_BOUNDARY_SWAP] = "swap",
    [WIRE_BOUNDARY_CLEAR] = "clear",   [WIRE_BOUNDARY_FLUSH] = "flush",
    [WIRE_BOUNDARY_FINISH] = "finish", [WIRE_BOUNDARY_MARKER] = "marker",
};

const char *stream_timer_name(const struct stream *stream)
{
    static const char *const names[WIRE_TIMER_LIMIT] = {
        [WIRE_TIMER_NONE] = "none",
        [WIRE_TIMER_TIMESTAMPS] = "timestamps",
        [WIRE_TIMER_SUBMISSION] = "submission",
        [WIRE_TIMER_ELAPSED] = "elapsed",
    };

    return names[stream->device.timer];
}
