/*
 * Running sums over a set of frames, and the figures that follow from them. A frame is added in
 * steps, because its GPU time, its verdict and its cause are known later than its interval.
 */
#pragma once

#include "monitor/model/frame.h"
#include "monitor/model/histogram.h"
#include "monitor/model/metrics.h"

/* All zeroes is empty. */
struct totals {
    struct {
        uint64_t frames;
        uint64_t draw_frames;
        uint64_t draws;
        uint64_t split_frames; /* those whose present time is known */
        uint64_t cpu_ns;
        uint64_t present_ns;
        uint64_t idle_ns;   /* the part of `cpu_ns` that was spent waiting */
        uint64_t buffer_ns; /* see struct waits */
        uint64_t gpu_frames;
        uint64_t gpu_ns;
        uint64_t dropped;
        uint64_t missed;
        uint64_t causes[CAUSE_COUNT];
    } sums;
    struct histogram intervals;
};

void totals_add_frame(struct totals *totals, const struct frame *frame);
void totals_add_gpu(struct totals *totals, const struct frame *frame);
void totals_add_verdict(struct totals *totals, const struct frame *frame);
void totals_add_cause(struct totals *totals, const struct frame *frame);

/* Takes out a frame and its GPU time; its verdict; and its cause. */
void totals_remove_frame(struct totals *totals, const struct frame *frame);
void totals_remove_verdict(struct totals *totals, const struct frame *frame);
void totals_remove_cause(struct totals *totals, const struct frame *frame);

void totals_clear(struct totals *totals);

/* All but the limiter. */
struct figures totals_figures(const struct totals *totals);
