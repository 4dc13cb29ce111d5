/* Shows the sampler's plan a frame, with the names that the program has given things. */
#pragma once

#include "probe/plan.h"
#include "probe/vulkan/steps.h"

struct vk_device;

/*
 * Sets `part` and `joined` in each call. Calls that can't be timed alone are not shown. They are
 * in a part only if all of their render pass is.
 */
void showing_show(const struct vk_device *device, struct plan *plan, struct steps *frame);
