/*
 * A swapchain for the workloads: on an X window, or on a headless surface if there is no display.
 * They draw into the stage's image, and present images that have nothing in them.
 */
#pragma once

#include "monitor/demo/vulkan/stage.h"

/* Frames that may be in flight. */
#define SLOTS 3

#define IMAGES_MAX 8
#define SCREENS_MAX 2

struct screen {
    const struct vk_stage *stage;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkCommandBuffer transitions[IMAGES_MAX];
    VkSemaphore drawn[IMAGES_MAX];
    VkSemaphore acquired[SLOTS];
    VkFence fences[SLOTS];
    unsigned frames;
    bool acquires_by_fence;
};

/* Opens a stage that screens can be opened on. */
struct vk_stage screen_open_stage(struct vk_stage_wishes wishes);

struct screen screen_open(const struct vk_stage *stage);

/* Replaces the swapchain. */
void screen_remake(struct screen *screen);

/* Waits until the frame that last had the next slot is over, and returns that slot. */
unsigned screen_next_slot(const struct screen *screen);

/* Presents an image of each screen, after `work` if that is not NULL. `results` may be NULL. */
VkResult screen_present(struct screen *screens, uint32_t count, VkCommandBuffer work,
                        VkResult *results);

/* Waits for all work first. */
void screen_close(const struct screen *screen);

/* Sleeps, on the fake clock if there is one. */
void screen_idle(unsigned us);

/* A buffer that can be copied to, in memory that can be mapped. */
struct storage {
    VkBuffer buffer;
    VkDeviceMemory memory;
};

struct storage storage_make(const struct vk_stage *stage, VkDeviceSize size);
void storage_free(const struct vk_stage *stage, struct storage storage);

VkSemaphore semaphore_make(const struct vk_stage *stage);

/* Either semaphore may be null. */
void queue_submit(VkQueue queue, VkSemaphore wait, VkCommandBuffer buffer, VkSemaphore signal);
