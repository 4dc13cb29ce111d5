/*
 * The frames of one window, and all that is worked out from them. A frame counts at once. It is
 * settled, and handed to the sink, when its verdict and GPU time are in too.
 */
#pragma once

#include "monitor/model/dropped.h"
#include "monitor/model/ranking.h"
#include "monitor/model/timeline.h"
#include "monitor/model/totals.h"

#define WINDOWS_MAX 4

/* A window that would hold more frames than this covers only the latest. */
#define STREAM_FRAMES_MAX (UINT64_C(1) << 20)

struct stream;

struct model_settings {
    struct budget budget;
    size_t window_count;
    uint64_t windows_ns[WINDOWS_MAX];

    /* Gets every frame once, in order within its stream. May be NULL. */
    void (*sink)(void *data, const struct stream *stream, const struct frame *frame);
    /* Gets every sample of a draw, shader or pass. May be NULL. */
    void (*cost_sink)(void *data, const struct stream *stream, const struct cost *cost);
    void *sink_data;

    bool rank_whole_run; /* otherwise rankings follow the first window */
};

struct window {
    uint64_t first;         /* position of its oldest frame */
    uint64_t first_verdict; /* see slide_verdicts() */
    struct totals totals;
    struct figures figures;
};

struct stream {
    const struct model_settings *settings;

    /* Text is the program's own bytes: outputs must escape it. */
    uint32_t surface; /* numbers the streams of a run */
    uint32_t pid;
    char name[WIRE_NAME_SIZE];
    struct wire_stream device;

    bool ended;
    bool end_sampled; /* a sample has shown it as ended */
    uint64_t lost;    /* frames that were presented and never reached us */
    struct frame latest;
    struct frame latest_drop;

    struct frame_ring ring;
    uint64_t judged; /* positions before these have had that step */
    uint64_t measured;
    uint64_t settled;
    struct judge judge;

    struct rankings rankings;
    struct wire_sampling sampling;
    struct timeline timeline;

    /* The figures are as of stream_sample(). */
    struct figures now;
    struct figures all;
    struct totals period;
    struct totals run;
    struct window windows[];
};

/* Returns NULL if memory ran out. */
struct stream *stream_new(const struct model_settings *settings);
void stream_free(struct stream *stream);

/* Adds a frame. Returns false, and ignores it, if it does not come after the one before. */
bool stream_add_frame(struct stream *stream, const struct frame *frame);

/* The GPU time of an earlier frame. Frames before that one will get none. */
void stream_add_gpu(struct stream *stream, uint64_t index, uint64_t gpu_ns);

void stream_add_cost(struct stream *stream, const struct cost *cost);

/* Settles every frame. `presented` is how many there were, or 0 if that is not known. */
void stream_end(struct stream *stream, uint64_t presented);

/* Time has passed: settles frames that have waited enough, and moves the windows on. */
void stream_advance(struct stream *stream, uint64_t now_ns);

/* Works out the figures, and starts a new period for those of `now`. */
void stream_sample(struct stream *stream, uint64_t now_ns);

/* As --frame-end takes them. */
extern const char *const boundary_names[WIRE_BOUNDARY_LIMIT];

const char *stream_timer_name(const struct stream *stream);
