/*
 * Follows each submitted batch of command buffers until it has been given to a frame and its times
 * are in. A frame's GPU time is what its batches' brackets cover together, on all queues.
 */
#pragma once

#include "probe/frames.h"
#include "probe/vulkan/busy.h"
#include "probe/vulkan/steps.h"

#include <pthread.h>
#include <sys/queue.h>

#define BATCH_SIGNALS_MAX 4

/* Swapchains in one present that get GPU time. */
#define BATCH_FRAMES_MAX 8

struct recording;
struct vk_device;

struct batch {
    TAILQ_ENTRY(batch) link;
    struct steps steps;
    struct submitted {
        uint32_t family;
        uint32_t draws;
        uint32_t kinds; /* of work */
        bool unmeasured;
        bool ends_frame;
        uint64_t time_ns;
        uint64_t earlier_ns; /* of finished batches that it stands in for */
        VkSemaphore signals[BATCH_SIGNALS_MAX];
        struct bracket *bracket;
        struct pair *pairs;
        struct kit *kit;          /* whose fence ends it */
        struct recording *resets; /* in that kit */
        struct span *spans[BATCH_FRAMES_MAX];
        uint32_t span_count;
    } now;
};

TAILQ_HEAD(batch_list, batch);

struct batches {
    pthread_mutex_t lock; /* over these, the round, and the lanes of the device's swapchains */
    struct batch_list spare;
    struct batch_list unclaimed;
    struct batch_list running;
    uint32_t unclaimed_count;
    struct busy busy;
};

/* Our own command buffers, for before and after the program's. Any may be NULL. */
struct batch_ends {
    VkCommandBuffer before[2];
    VkCommandBuffer after[2];
};

void batches_init(struct batches *batches);

/* When the device is about to be destroyed. */
void batches_destroy(struct vk_device *device);

/* Adds a batch to `list`, which is what one call submits. Returns NULL if memory ran out. */
struct batch *batch_begin(struct vk_device *device, uint32_t family, struct batch_list *list);

/* Returns the buffer to submit in place of the program's. */
VkCommandBuffer batch_add(struct batch *batch, VkCommandBuffer buffer);

struct batch_ends batch_end(struct vk_device *device, struct batch *batch);

/* Takes over the list after the driver's call. */
void batches_submitted(struct vk_device *device, VkQueue queue, struct batch_list *list,
                       bool accepted);

/* batches_collect(), for after the program has waited for its work. */
void batches_collect_now(struct vk_device *device);

/* The functions below need the lock. */

/*
 * Moves the batches of a frame to `frame`: those up to the last that signals one of the present's
 * semaphores. Later ones are already the next frame's. If none does, it is all of them.
 */
void batches_claim(struct batches *batches, const VkSemaphore *semaphores, uint32_t count,
                   struct batch_list *frame);

uint32_t batches_count_draws(const struct batch_list *frame);

/* Opens a span in a stream's work for each batch of its frame. */
void batches_give_spans(struct batch_list *frame, struct work *work);

/* Resolves the spans of the claimed batches that have finished. */
void batches_collect(struct vk_device *device);
