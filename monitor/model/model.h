/*
 * All the streams of a run. The model knows nothing of sockets, files or terminals, and never
 * reads a clock: time comes with the events, so every output shares every line of arithmetic.
 */
#pragma once

#include "monitor/model/stream.h"
#include "monitor/model/texts.h"

/* At this many, a stream that has ended makes room for a new one. */
#define STREAMS_MAX 256

/* The streams at one moment, for an output to show. */
struct sample {
    const struct model_settings *settings;
    const struct texts *texts; /* has the sources of shaders */
    uint64_t now_ns;
    uint64_t time_ns; /* since the first frame */
    size_t stream_count;
    const struct stream *streams[STREAMS_MAX]; /* busiest first */
};

/* Set `settings`, and leave the rest zero. It must not move while it has streams. */
struct model {
    struct model_settings settings;
    struct stream *streams[STREAMS_MAX]; /* in order of appearance */
    size_t stream_count;
    uint32_t streams_opened;
    bool started;
    uint64_t origin_ns; /* when the first frame ended; times are shown from here */
    struct texts texts;
    struct sample sample; /* the latest */
};

/* Returns NULL if there are too many. The caller must not use it after stream_end(). */
struct stream *model_open_stream(struct model *model, uint32_t pid, const char *name);

/* As stream_add_frame(). */
bool model_add_frame(struct model *model, struct stream *stream, const struct frame *frame);

/* Forgets a tentative stream as if it had never been; or, if it is too old for that, ends it. */
void model_withdraw_stream(struct model *model, struct stream *stream, uint64_t presented);

/* Starts the statistics afresh, as of the next sample. A recording is not touched. */
void model_reset(struct model *model);

void model_advance(struct model *model, uint64_t now_ns);

/* Fills `sample`. A stream that has ended is in one more sample, and in the `last` of the run. */
void model_sample(struct model *model, uint64_t now_ns, bool last);

void model_clear(struct model *model);
