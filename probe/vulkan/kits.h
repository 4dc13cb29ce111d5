/*
 * A kit is a pool of command buffers of our own, for one submission with timed pairs in it, and a
 * fence that says when they can be used again. One thread has it at a time.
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

/* Begins a buffer for one submission, otherwise as `info` says. Returns NULL on failure. */
struct recording *kit_begin(struct vk_device *device, struct kit *kit, bool secondary,
                            VkCommandBufferBeginInfo info);

/* Gives back a list of kits, none of whose buffers are pending. */
void kits_give(struct vk_device *device, struct kit **kits);

/* Destroys those that have been given back. */
void kits_destroy(struct vk_device *device);
