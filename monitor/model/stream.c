#include "monitor/model/stream.h"

#include <stdlib.h>
#include <string.h>

/* Frames can be this late in reaching us, so time is taken to be complete only up to then. */
#define DELIVERY_NS (100 * NS_PER_MS)

/* How long a frame waits for a GPU time that was promised. The probe gives up sooner. */
#define GPU_PATIENCE_NS (12 * NS_PER_S)
#define GPU_PATIENCE_FRAMES 4096

/* A drop goes without its cause only this long, more if the frame waited long in its present. */
#define CAUSE_PATIENCE_NS NS_PER_S

/* The probe learns a frame's fate in a later present. */
#define FATE_PATIENCE_NS (250 * NS_PER_MS)
#define FATE_PATIENCE_FRAMES 4

/* Further samples of a stream that can still be withdrawn reach no sink. */
#define HELD_COSTS_MAX 16384

static size_t size_of_stream(const struct model_settings *settings)
{
    return sizeof(struct stream) + settings->window_count * sizeof(struct window);
}

struct stream *stream_new(const struct model_settings *settings)
{
    struct stream *const stream = calloc(1, size_of_stream(settings));

    if (stream != NULL) {
        stream->settings = settings;
        stream->budget = budget_choose(settings->budget, 0, SWAP_INTERVAL_UNKNOWN);
        stream->rankings.whole_run = settings->rank_whole_run;
    }
    return stream;
}

void stream_free(struct stream *stream)
{
    rankings_clear(&stream->rankings);
    free(stream->held_costs);
    frame_ring_clear(&stream->ring);
    free(stream);
}

struct stream *stream_copy(const struct stream *stream)
{
    struct stream *const copy = malloc(size_of_stream(stream->settings));

    if (copy == NULL)
        return NULL;
    memcpy(copy, stream, size_of_stream(stream->settings));
    if (!frame_ring_copy(&copy->ring, &stream->ring)) {
        free(copy);
        return NULL;
    }
    copy->held_costs = NULL;
    copy->held_cost_count = 0;
    rankings_copy(&copy->rankings, &stream->rankings);
    return copy;
}

/* Applies one step of a frame to every total that holds the frame, or its verdict. */
static void account(struct stream *stream, uint64_t position, bool of_verdict,
                    void (*add)(struct totals *totals, const struct frame *frame))
{
    const struct frame *const frame = frame_at(&stream->ring, position);

    if (position < stream->run_first)
        return;
    add(&stream->period, frame);
    add(&stream->run, frame);
    for (size_t i = 0; i < stream->settings->window_count; i++) {
        struct window *const window = &stream->windows[i];

        if (position >= (of_verdict ? window->first_verdict : window->first))
            add(&window->totals, frame);
    }
}

static void judge_frames(struct stream *stream, uint64_t complete_ns)
{
    if (complete_ns < stream->display.awaited_ns)
        return;
    stream->display.awaited_ns = 0;
    for (; stream->judged < stream->ring.end &&
           dropped_judge(&stream->judge, &stream->ring, stream->judged, complete_ns);
         stream->judged++)
        if (frame_at(&stream->ring, stream->judged)->dropped)
            account(stream, stream->judged, true, totals_add_verdict);
}

static bool awaits_gpu(const struct stream *stream, uint64_t position, uint64_t complete_ns)
{
    const struct frame *const frame = frame_at(&stream->ring, position);

    return frame->gpu_pending && stream->ring.end - position <= GPU_PATIENCE_FRAMES &&
           complete_ns <= frame->end_ns + GPU_PATIENCE_NS;
}

static void blame_frames(struct stream *stream, uint64_t complete_ns)
{
    for (; stream->blamed < stream->judged; stream->blamed++) {
        const struct frame *const frame = frame_at(&stream->ring, stream->blamed);

        if (!frame->dropped)
            continue;
        if (stream->blamed >= stream->measured &&
            complete_ns <= frame->end_ns + CAUSE_PATIENCE_NS + 4 * frame->present_ns)
            return;
        cause_find(&stream->ring, stream->blamed);
        account(stream, stream->blamed, true, totals_add_cause);
        if (stream->blamed >= stream->run_first) {
            timeline_mark_dropped(&stream->timeline, frame);
            stream->latest_drop = *frame;
        }
    }
}

static bool awaits_fate(const struct stream *stream, uint64_t complete_ns)
{
    const struct frame *const frame = frame_at(&stream->ring, stream->settled);
    const bool overtaken = stream->ring.end - stream->settled > FATE_PATIENCE_FRAMES;

    return stream->display.tells_fates && frame->fate == FATE_UNKNOWN &&
           complete_ns <= frame->end_ns + (overtaken ? FATE_PATIENCE_NS : GPU_PATIENCE_NS);
}

static void confirm(struct stream *stream, struct frame *frame)
{
    dropped_confirm(&stream->judge, frame);
    if (stream->settled < stream->run_first)
        return;
    stream->feedback.shown += frame->fate == FATE_SHOWN || frame->fate == FATE_LATE;
    stream->feedback.late += frame->fate == FATE_LATE;
    stream->feedback.discarded += frame->fate == FATE_DISCARDED;
}

static void pass_cost(const struct stream *stream, const struct cost *cost)
{
    if (stream->settings->cost_sink != NULL)
        stream->settings->cost_sink(stream->settings->sink_data, stream, cost);
}

static void release_costs(struct stream *stream)
{
    for (size_t i = 0; i < stream->held_cost_count; i++)
        pass_cost(stream, &stream->held_costs[i]);
    free(stream->held_costs);
    stream->held_costs = NULL;
    stream->held_cost_count = 0;
}

bool stream_can_be_withdrawn(const struct stream *stream)
{
    const struct frame_ring *const ring = &stream->ring;

    return stream->device.tentative != 0 && !stream->ended && stream->settled == 0 &&
           ring->end < TENTATIVE_FRAMES &&
           (ring->end == 0 || stream->latest.end_ns - frame_at(ring, 0)->end_ns < TENTATIVE_NS);
}

static void settle(struct stream *stream, uint64_t complete_ns)
{
    const struct model_settings *const settings = stream->settings;

    judge_frames(stream, complete_ns);
    while (stream->measured < stream->ring.end &&
           !awaits_gpu(stream, stream->measured, complete_ns))
        stream->measured++;
    blame_frames(stream, complete_ns);
    if (stream_can_be_withdrawn(stream))
        return;
    if (stream->held_costs != NULL)
        release_costs(stream);
    for (; stream->settled < min_u64(stream->blamed, stream->measured) &&
           !awaits_fate(stream, complete_ns);
         stream->settled++) {
        struct frame *const frame = frame_at(&stream->ring, stream->settled);

        confirm(stream, frame);
        if (settings->sink != NULL)
            settings->sink(settings->sink_data, stream, frame);
    }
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
         window->first_verdict++) {
        totals_remove_verdict(&window->totals, frame_at(ring, window->first_verdict));
        if (window->first_verdict < stream->blamed)
            totals_remove_cause(&window->totals, frame_at(ring, window->first_verdict));
    }
}

static void slide_windows(struct stream *stream, uint64_t now_ns)
{
    struct frame_ring *const ring = &stream->ring;
    uint64_t needed = stream->settled - min_u64(stream->settled, CAUSE_HISTORY);

    for (size_t i = 0; i < stream->settings->window_count; i++) {
        struct window *const window = &stream->windows[i];
        const uint64_t window_ns = stream->settings->windows_ns[i];

        for (; window->first < ring->end && has_left(ring, window->first, window_ns, now_ns);
             window->first++)
            totals_remove_frame(&window->totals, frame_at(ring, window->first));
        slide_verdicts(stream, window, window_ns, now_ns);
        needed = min_u64(needed, min_u64(window->first, window->first_verdict));
    }
    frame_ring_release(ring, needed);
}

static void give_budget(struct stream *stream, struct frame *frame)
{
    const struct budget setting = stream->settings->budget;

    if (setting.source >= BUDGET_REFRESH || !frame->judged) {
        frame->judged = frame->dropped = false;
        frame->missed = frame->cause_us = 0;
        frame->cause = CAUSE_NONE;
    } else if (!frame->dropped) {
        frame->missed = 0;
    }
    if (setting.source >= BUDGET_REFRESH || frame->budget.ns == 0)
        frame->budget =
            budget_choose(setting, stream->display.refresh_ns, frame->budget.swap_interval);
    stream->budget = frame->budget;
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

    const uint64_t position = stream->ring.end - 1;
    give_budget(stream, frame_at(&stream->ring, position));
    stream->latest = *frame_at(&stream->ring, position);
    account(stream, position, false, totals_add_frame);
    if (frame->gpu_ns != NS_UNKNOWN)
        account(stream, position, false, totals_add_gpu);
    timeline_add(&stream->timeline, &stream->latest);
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
            account(stream, stream->measured, false, totals_add_gpu);
        }
    }
    settle(stream, stream->latest.end_ns);
}

void stream_add_fate(struct stream *stream, uint64_t index, uint64_t shown_ns)
{
    const uint64_t age = stream->latest.index - index;

    /* If frames were lost in between, it is not found. */
    if (age >= stream->ring.end - stream->settled)
        return;

    struct frame *const frame = frame_at(&stream->ring, stream->ring.end - 1 - age);
    if (frame->index != index)
        return;
    frame->fate = shown_ns != NS_UNKNOWN ? FATE_SHOWN : FATE_DISCARDED;
    frame->shown_after_ns = shown_ns != NS_UNKNOWN ? (int64_t)(shown_ns - frame->end_ns) : 0;
    settle(stream, stream->latest.end_ns);
}

void stream_set_refresh(struct stream *stream, double refresh_ns)
{
    const bool plausible =
        refresh_ns >= (double)(100 * NS_PER_US) && refresh_ns <= (double)NS_PER_S;

    stream->display.refresh_ns = plausible ? refresh_ns : 0;
    if (stream->display.awaited_ns == 0)
        return;
    stream->display.awaited_ns = 0;
    for (uint64_t position = stream->judged; position < stream->ring.end; position++) {
        frame_at(&stream->ring, position)->budget.ns = 0;
        give_budget(stream, frame_at(&stream->ring, position));
    }
}

void stream_add_cost(struct stream *stream, const struct cost *cost)
{
    rankings_add(&stream->rankings, cost, stream->latest.end_ns);
    if (!stream_can_be_withdrawn(stream)) {
        pass_cost(stream, cost);
        return;
    }
    /* Only the pages that get used take memory. */
    if (stream->held_costs == NULL && stream->settings->cost_sink != NULL)
        stream->held_costs = malloc(HELD_COSTS_MAX * sizeof *cost);
    if (stream->held_costs != NULL && stream->held_cost_count < HELD_COSTS_MAX)
        stream->held_costs[stream->held_cost_count++] = *cost;
}

void stream_end(struct stream *stream, uint64_t presented)
{
    const uint64_t known = stream->ring.end + stream->lost;

    if (presented > known)
        stream->lost += presented - known;
    stream->ended = true;
    settle(stream, UINT64_MAX);
}

void stream_reset(struct stream *stream)
{
    stream->run_first = stream->ring.end;
    stream->latest_drop = (struct frame){0};
    stream->feedback = (struct feedback){0};
    totals_clear(&stream->run);
    for (size_t i = 0; i < stream->settings->window_count; i++) {
        stream->windows[i].first = stream->windows[i].first_verdict = stream->ring.end;
        totals_clear(&stream->windows[i].totals);
    }
    timeline_forget_drops(&stream->timeline);
    rankings_clear(&stream->rankings);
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

static struct figures figures_of(const struct stream *stream, const struct totals *totals)
{
    struct figures figures = totals_figures(totals);

    figures.limiter = limiter_find(totals, &figures, stream->budget);
    return figures;
}

/* It follows the longest window, or the run if there is none. */
static void update_hint(struct stream *stream)
{
    const struct totals *totals = &stream->run;
    const struct figures *figures = &stream->all;
    uint64_t longest_ns = 0;

    for (size_t i = 0; i < stream->settings->window_count; i++) {
        if (stream->settings->windows_ns[i] > longest_ns) {
            longest_ns = stream->settings->windows_ns[i];
            totals = &stream->windows[i].totals;
            figures = &stream->windows[i].figures;
        }
    }
    limiter_hint(totals, figures, stream->budget, stream->display.variable, stream->hint);
}

void stream_sample(struct stream *stream, uint64_t now_ns)
{
    const struct figures before = stream->now;

    stream_advance(stream, now_ns);
    stream->now = figures_of(stream, &stream->period);
    if (is_between_frames(stream, now_ns)) {
        for (enum metric metric = 0; metric < METRIC_FRAMES; metric++)
            if (metric != METRIC_GPU_MS || stream->period.sums.gpu_frames == 0)
                stream->now.value[metric] = before.value[metric];
        stream->now.limiter = before.limiter;
    }
    totals_clear(&stream->period);

    stream->all = figures_of(stream, &stream->run);
    for (size_t i = 0; i < stream->settings->window_count; i++)
        stream->windows[i].figures = figures_of(stream, &stream->windows[i].totals);
    update_hint(stream);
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
