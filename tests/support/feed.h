/* A model with one stream, fed frame by frame on a scripted clock. */
#pragma once

#include "monitor/model/model.h"

#define FEED_FRAMES_MAX 20000

struct feed {
    struct model model;
    struct stream *stream;
    uint64_t now_ns;
    uint64_t next_index;
    size_t settled_count;
    struct frame settled[FEED_FRAMES_MAX]; /* what the sink got */
};

/* Starts with windows of 1 s and 10 s, and a first frame that has no interval. 0 Hz is assumed. */
struct feed *feed_start(double refresh_hz);

uint64_t feed_ns(double ms);

/* Numbers a frame, and ends it its interval after the last. Its index is returned. */
uint64_t feed_add(struct feed *feed, struct frame frame);

/* A frame that ends this long after the last. Its index is returned. */
uint64_t feed_frame(struct feed *feed, double interval_ms, bool gpu_follows);

void feed_frames(struct feed *feed, size_t count, double interval_ms);

/* Takes a sample this long after the last frame. */
const struct stream *feed_sample(struct feed *feed, double after_ms);
