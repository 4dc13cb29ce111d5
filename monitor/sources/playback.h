/* A capture in memory, in order of time, to feed a model with as the probes would have. */
#pragma once

#include "monitor/model/model.h"
#include "monitor/options.h"

struct playback;

/* How much a model has been fed. All zeroes is nothing, and goes with an empty model. */
struct playback_cursor {
    size_t frames;
    size_t samples;
};

/* Reads options->files[0]. Returns NULL after a message on standard error. */
struct playback *playback_open(const struct options *options);

/* Times here count from this moment on the model's clock, which becomes its origin. */
uint64_t playback_origin_ns(const struct playback *playback);

/* When the last frame ends. */
uint64_t playback_length_ns(const struct playback *playback);

/* Adds what is left up to and including `time_ns`. No pointer into the model is kept. */
void playback_feed(const struct playback *playback, struct playback_cursor *cursor,
                   struct model *model, uint64_t time_ns);

/* When a stream's nearest dropped frame ends, strictly after or before a time; or NS_UNKNOWN. */
uint64_t playback_next_drop_ns(const struct playback *playback, uint32_t surface, uint64_t time_ns);
uint64_t playback_previous_drop_ns(const struct playback *playback, uint32_t surface,
                                   uint64_t time_ns);

void playback_close(struct playback *playback);
