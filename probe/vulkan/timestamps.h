/*
 * A device's timestamp queries. On a GPU their results are asked for, which costs it nothing. A
 * software renderer would finish all its work before it answered, so there they are copied to
 * mapped memory.
 *
 * A bracket is two command buffers that go round a submitted batch. A pair is two timestamps round
 * some calls inside a command buffer. These functions take the device's lock where they need it.
 */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#define FAMILIES_MAX 16

/* For several frames in flight, of a few hundred batches each. */
#define BRACKETS_MAX 1024
#define PAIRS_MAX 256

/* In a multiview subpass a timestamp takes a query for each view. */
#define VIEWS_MAX 8

struct vk_device;

struct bracket {
    struct bracket *next;
    uint32_t family;
    uint32_t query;
    VkCommandBuffer opening;
    VkCommandBuffer closing;
    bool primed;       /* it has run; until then only a fence can say that it is done */
    bool done;         /* since it was taken */
    uint64_t ticks[2]; /* from the last time that it was */
};

struct pair {
    struct pair *next; /* in its batch */
    struct pair *next_in_buffer;
    _Atomic uint32_t holders; /* those two */
    bool submitted;
    uint32_t query;
    uint32_t views;
    bool doubled; /* each timestamp is followed by another; see stamp() */
    bool empty;   /* it shows what a pair costs by itself */
    bool shown;
    uint32_t part;     /* of its first call, once that has been shown */
    struct span *span; /* once the sampler has been told of it */
};

struct timestamps {
    bool tried;
    _Atomic bool ready;
    VkQueryPool queries;
    VkCommandPool pools[FAMILIES_MAX];

    /* These four are for a software renderer. */
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkEvent event;
    _Atomic uint64_t *results; /* one for each query */

    uint32_t brackets_made;
    struct bracket *spare_brackets;
    struct pair *spare_pairs;
    struct bracket brackets[BRACKETS_MAX];
    struct pair pairs[PAIRS_MAX];
};

/* Makes the objects, the first time. Returns whether they are there. */
bool timestamps_prepare(struct vk_device *device);

void timestamps_destroy(struct vk_device *device);

/* Returns NULL if all are in use. */
struct bracket *bracket_take(struct vk_device *device, uint32_t family);

void bracket_give(struct vk_device *device, struct bracket *bracket);

/* Fills in its ticks if it is. */
bool bracket_is_done(const struct vk_device *device, struct bracket *bracket);

/* Writes the opening timestamp of a new pair, with one holder. Returns NULL if all are in use. */
struct pair *pair_open(struct vk_device *device, VkCommandBuffer buffer, bool secondary,
                       uint32_t views);

void pair_close(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pair);

/* These record what has to run before the pairs of a batch, and before each of them. */
void pairs_record_start(struct vk_device *device, VkCommandBuffer buffer);
void pair_record_reset(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pair);

/* On a software renderer, this has to run after a batch's list of them. */
void pairs_record_copy(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pairs);

/* Its ticks, or 0 if they are not known. Its batch must have finished. */
uint64_t pair_read(const struct vk_device *device, const struct pair *pair);

void pair_release(struct vk_device *device, struct pair *pair);
