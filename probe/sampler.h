/*
 * Ranks a stream's calls, shaders and passes within the overhead allowance. Timing every call would
 * cause the drops that we report. So one frame in every few gets a plan with as many parts as the
 * allowance has paid for, and search.h decides which. Callers hold the probe lock.
 */
#pragma once

#include "probe/overhead.h"
#include "probe/plan.h"
#include "probe/spans.h"

/* One for each stream. Set `stream`, and leave the rest zero. */
struct sampler {
    uint32_t stream;
    enum wire_method method; /* as the monitor last heard */
    struct overhead overhead;
    struct findings *findings;
};

/* A frame that has just been presented. */
struct sampled_frame {
    uint64_t index;
    uint64_t end_ns;
    uint64_t interval_ns; /* 0 for the first */
    bool measured;        /* its spans are in the queue */
    enum wire_method method;
    bool ready;            /* the driver can be given a plan */
    uint64_t cut_guess_ns; /* see struct device */
};

/* Takes back the frame's plan, if it had one, and may give the next frame one. */
void sampler_next_frame(struct sampler *sampler, struct plan *plan,
                        const struct sampled_frame *frame);

/* The outcome of a span that was opened with a part. */
void sampler_take_span(struct sampler *sampler, const struct span_outcome *span);

/*
 * All of a frame's spans are in, and cover `gpu_ns`. Sends what its parts cost, and returns the GPU
 * time without what timing them added.
 */
uint64_t sampler_end_frame(struct sampler *sampler, uint64_t index, uint64_t gpu_ns);

void sampler_free(struct sampler *sampler);
