/*
 * A device's timestamp queries. The GPU copies their results to mapped memory, because asking for
 * them makes some drivers wait, and because a query stays available until its reset has run.
 *
 * A bracket is two command buffers that go round a submitted batch. A pair is two timestamps round
 * some calls inside a command buffer. These functions take the device's lock where they need it.
 */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#define BRACKETS_MAX 256
#define PAIRS_MAX 256

/* In a multiview subpass a timestamp takes a query for each view. */
#define VIEWS_MAX 8

struct vk_device;

struct bracket {
    struct bracket *next;
    uint32_t family;
    uint32_t query;
    VkCommandPool pool;
    VkCommandBuffer opening;
    VkCommandBuffer closing;
};

struct pair {
    struct pair *next;
    uint32_t query;
    uint32_t views;
    bool empty; /* it shows what a pair costs by itself */
    bool shown;
    uint32_t part;     /* of its first call, once that has been shown */
    struct span *span; /* once the sampler has been told of it */
};

struct timestamps {
    bool tried;
    _Atomic bool ready;
    VkQueryPool queries;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkEvent event;
    volatile uint64_t *results; /* one for each query */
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

bool bracket_is_done(const struct vk_device *device, const struct bracket *bracket);

/* Returns the ticks from the opening timestamp, which is at `start_ticks`, to the closing one. */
uint64_t bracket_read(const struct vk_device *device, const struct bracket *bracket,
                      uint64_t *start_ticks);

/* Writes the opening timestamp of a new pair. Returns NULL if all are in use. */
struct pair *pair_open(struct vk_device *device, VkCommandBuffer buffer, uint32_t views);

void pair_close(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pair);

/* Its ticks, once the buffer from pairs_record_copy() has finished. */
uint64_t pair_read(const struct vk_device *device, const struct pair *pair);

/* These take a list. The first two record what has to run before its pairs, and after them. */
void pairs_record_reset(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pairs);
void pairs_record_copy(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pairs);
void pairs_give(struct vk_device *device, struct pair **pairs);
