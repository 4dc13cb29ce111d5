/*
 * Frames in a program that never presents. A submission stands for GL's flush, and a wait for the
 * GPU for its finish. Such frames are a device's, on whatever threads and queues.
 */
#pragma once

#include "probe/vulkan/device.h"

/* Whether a label says that the frame is over. */
bool endings_is_marker(const char *label);

/*
 * Offers the core a call that began at `begin_ns`, and the work that it added, if any. Returns
 * whether it ended a frame.
 */
bool endings_offer(struct vk_device *device, enum wire_boundary boundary, const struct work *added,
                   uint64_t begin_ns);

void endings_destroy(struct vk_device *device);
