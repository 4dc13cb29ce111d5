/*
 * A kit is a pool of command buffers of our own, for one batch or one of the program's buffers, and
 * a fence that says when such a batch is over. One thread has it at a time.
 */
#pragma once

#include "probe/vulkan/recording.h"

struct kit {
    struct kit *next;
    uint32_t family;
    VkCommandPool pool;
    VkFence fence;
    LIST_HEAD(kit_buffers, recording) used, spare[2]; /* primary and secondary */
};

/* Returns NULL if memory ran out. */
struct kit *kit_take(struct vk_device *device, uint32_t family);

/* Begins a buffer that may get pairs, and inherits what `info` says. Returns NULL on failure. */
struct recording *kit_begin(struct vk_device *device, struct kit *kit, bool secondary,
                            VkCommandBufferBeginInfo info);

/* Gives back a kit, if there is one. None of its buffers may be pending. */
void kit_give(struct vk_device *device, struct kit *kit);

/* Destroys those that have been given back. */
void kits_destroy(struct vk_device *device);
