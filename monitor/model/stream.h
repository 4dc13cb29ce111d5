/*
 * The frames of one window, and all that is worked out from them. A frame counts at once. It is
 * settled, and handed to the sink, when its verdict, cause, GPU time and fate are in too.
 */
#pragma once

#include "monitor/model/cause.h"
#include "monitor/model/dropped.h"
#include "monitor/model/limiter.h"
#include "monitor/model/ranking.h"
#include "monitor/model/timeline.h"
#include "monitor/model/totals.h"

#define WINDOWS_MAX 4

/* A window that would hold more frames than this covers only the latest. */
#define STREAM_FRAMES_MAX (UINT64_C(1) << 20)

/* Past either of these, a tentative stream can no longer be withdrawn. */
#define TENTATIVE_NS (30 * NS_PER_S)
#define TENTATIVE_FRAMES 16384

struct stream;

struct model_settings {
    struct budget budget; /* if it is given, it also judges recorded frames anew */
    size_t window_count;
    uint64_t windows_ns[WINDOWS_MAX];

    /* Gets every frame once, in order within its stream. May be NULL. */
    void (*sink)(void *data, const struct stream *stream, const struct frame *frame);
    /* Gets every sample of a draw, shader or pass. May be NULL. */
    void (*cost_sink)(void *data, const struct stream *stream, const struct cost *cost);
    /* Learns that a stream never was. The other sinks have had nothing of it. May be NULL. */
    void (*withdrawal_sink)(void *data, const struct stream *stream);
    void *sink_data;

    bool rank_whole_run; /* otherwise rankings follow the first window */
};

struct window {
    uint64_t first;         /* position of its oldest frame */
    uint64_t first_verdict; /* see slide_verdicts() */
    struct totals totals;
    struct figures figures;
};

/* Where a stream is shown. What is not known is 0. */
struct display {
    uint32_t width;
    uint32_t height;
    double refresh_ns;
    bool variable; /* the display waits for late frames */
    char present_mode[WIRE_MODE_SIZE];
    bool tells_fates;    /* frames wait for stream_add_fate() */
    uint64_t awaited_ns; /* verdicts wait for stream_set_refresh() until then */
};

/* What the display said of the run's frames. */
struct feedback {
    uint64_t shown;
    uint64_t late; /* of those shown: the drops that the display confirms */
    uint64_t discarded;
};

struct stream {
    const struct model_settings *settings;

    /* Text is the program's own bytes: outputs must escape it. */
    uint32_t surface; /* numbers the streams of a run */
    uint32_t pid;
    char name[WIRE_NAME_SIZE];
    bool local; /* `pid` is a process of this machine */
    struct wire_stream device;
    struct display display;
    struct frame_budget budget; /* of the latest frame */

    bool ended;
    bool end_sampled; /* a sample has shown it as ended */
    uint64_t lost;    /* frames that were presented and never reached us */
    struct frame latest;
    struct frame latest_drop;

    struct frame_ring ring;
    uint64_t judged; /* positions before these have had that step */
    uint64_t measured;
    uint64_t blamed;
    uint64_t settled;
    uint64_t run_first; /* the position at the last reset */
    struct judge judge;
    struct feedback feedback;

    /* While a stream can be withdrawn, the sinks get nothing of it. */
    struct cost *held_costs;
    size_t held_cost_count;

    struct rankings rankings;
    struct wire_sampling sampling;
    struct timeline timeline;

    /* The figures are as of stream_sample(). */
    struct figures now;
    struct figures all;
    char hint[HINT_SIZE]; /* see limiter_hint() */
    struct totals period;
    struct totals run;
    struct window windows[];
};

/* Returns NULL if memory ran out. */
struct stream *stream_new(const struct model_settings *settings);
void stream_free(struct stream *stream);

/* An independent copy, with the same settings. Returns NULL if memory ran out. */
struct stream *stream_copy(const struct stream *stream);

/*
 * Adds a frame, and gives it a budget if it has none. Returns false, and ignores it, if it does
 * not come after the one before.
 */
bool stream_add_frame(struct stream *stream, const struct frame *frame);

/* The GPU time of an earlier frame. Frames before that one will get none. */
void stream_add_gpu(struct stream *stream, uint64_t index, uint64_t gpu_ns);

/* When an earlier frame was shown, or NS_UNKNOWN if it was discarded. */
void stream_add_fate(struct stream *stream, uint64_t index, uint64_t shown_ns);

/* The display's period, or 0, for the frames to come and those that have waited for it. */
void stream_set_refresh(struct stream *stream, double refresh_ns);

void stream_add_cost(struct stream *stream, const struct cost *cost);

/* Settles every frame. `presented` is how many there were, or 0 if that is not known. */
void stream_end(struct stream *stream, uint64_t presented);

/* Whether it is tentative, and young enough to be forgotten. */
bool stream_can_be_withdrawn(const struct stream *stream);

/* Starts the statistics afresh. The sinks notice nothing. */
void stream_reset(struct stream *stream);

/* Time has passed: settles frames that have waited enough, and moves the windows on. */
void stream_advance(struct stream *stream, uint64_t now_ns);

/* Works out the figures, and starts a new period for those of `now`. */
void stream_sample(struct stream *stream, uint64_t now_ns);

/* As --frame-end takes them. */
extern const char *const boundary_names[WIRE_BOUNDARY_LIMIT];

const char *stream_timer_name(const struct stream *stream);
