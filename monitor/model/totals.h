/*
 * Running sums over a set of frames, and the figures that follow from them. A frame is added in
 * three steps, because its GPU time and its verdict are known later than its interval.
 */
#pragma once

#include "monitor/model/frame.h"
#include "monitor/model/histogram.h"
#include "monitor/model/metrics.h"

/* All zeroes is empty. */
struct totals {
    struct {
        uint64_t frames;
        uint64_t draws;
        uint64_t present_ns;
        uint64_t gpu_frames;
        uint64_t gpu_ns;
        uint64_t dropped;
        uint64_t missed;
    } sums;
    struct histogram intervals;
};

void totals_add_frame(struct totals *totals, const struct frame *frame);
void totals_add_gpu(struct totals *totals, const struct frame *frame);
void totals_add_verdict(struct totals *totals, const struct frame *frame);

/* Takes out a frame and its GPU time; and its verdict. */
void totals_remove_frame(struct totals *totals, const struct frame *frame);
void totals_remove_verdict(struct totals *totals, const struct frame *frame);

void totals_clear(struct totals *totals);

struct figures totals_figures(const struct totals *totals);
