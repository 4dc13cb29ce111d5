/*
 * Carries out the sampler's plans, one at a time for each device. A plan is first shown a frame as
 * a rehearsal, which gives the marks. It is then shown the frame in which those became pairs, and
 * each pair that holds just the calls of a part becomes a span of that part. A prediction that
 * fails costs a sample, and never gives a wrong one. Callers hold the lock of the batches.
 */
#pragma once

#include "probe/vulkan/batches.h"

/* All zeroes is the starting state. */
struct round {
    const struct lane *owner; /* whose plan it is; only compared */
    uint32_t frames;          /* of any stream, since the round began or got its marks */
    uint32_t rehearsals;
    struct steps steps;
};

/* Gives a lane the spans of its frame: of the batches, and of the parts of its plan. */
void rounds_take_frame(struct vk_device *device, struct lane *lane, struct batch_list *frame);

/* After the frame has been ended, which may have given the lane a plan. */
void rounds_prepare(struct vk_device *device, const struct lane *lane);
