/*
 * A Vulkan device that needs no display, an image to draw into, and pipelines whose cost can be
 * chosen. The doctor's scene and the test workloads draw with these. Failures are fatal, with a
 * message.
 */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#define STAGE_FORMAT VK_FORMAT_R8G8B8A8_UNORM

#define CHECK(call) vk_stage_check((call), #call)
void vk_stage_check(VkResult result, const char *call);

/* A function of an extension, or one that has to be looked up for some other reason. */
#define LOOK_UP(stage, name) ((PFN_##name)vkGetDeviceProcAddr((stage)->device, #name))

struct vk_stage_wishes {
    uint32_t size;
    uint32_t api_version;               /* 0 is 1.0 */
    const char *instance_extensions[4]; /* each list ends at a NULL; debug utils come anyway */
    const char *device_extensions[8];
    const void *features; /* a pNext chain */
    uint32_t view_mask;
    bool dynamic; /* pipelines are for dynamic rendering */
};

struct vk_stage {
    struct vk_stage_wishes wishes;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool pool;
    VkFence fence;
    VkImage image; /* always in the general layout */
    VkDeviceMemory memory;
    VkImageView view;
    VkRenderPass pass; /* adds to the image */
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
};

/* A square in the image, which reaches from -1 to 1. Its `weight` multiplies its cost. */
struct square {
    float x, y;
    float size;
    int32_t weight;
};

/* Takes the best GPU that there is, with a queue of each family. */
struct vk_stage vk_stage_open(struct vk_stage_wishes wishes);
void vk_stage_close(const struct vk_stage *stage);

VkDeviceMemory vk_stage_memory(const struct vk_stage *stage, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags properties);

VkPipelineLayout vk_stage_layout(const struct vk_stage *stage);

/* A pipeline that paints waves. Each of its `layers` costs the same again for every pixel. */
VkPipeline vk_stage_pipeline(const struct vk_stage *stage, uint32_t layers);

/* One that does nothing. */
VkPipeline vk_stage_compute_pipeline(const struct vk_stage *stage);

/* Its buffers can be begun again without a reset. */
VkCommandPool vk_stage_pool(const struct vk_stage *stage, uint32_t family,
                            VkCommandPoolCreateFlags flags);

VkCommandBuffer vk_stage_buffer(const struct vk_stage *stage, VkCommandPool pool,
                                VkCommandBufferLevel level);

/* Begins a primary buffer. */
void vk_stage_begin(VkCommandBuffer buffer, VkCommandBufferUsageFlags usage);

/* Makes all later commands wait for all earlier ones. */
void vk_stage_barrier(VkCommandBuffer buffer);

void vk_stage_begin_pass(const struct vk_stage *stage, VkCommandBuffer buffer,
                         VkSubpassContents contents);

void vk_stage_draw(const struct vk_stage *stage, VkCommandBuffer buffer, struct square square,
                   uint32_t vertices);

/* Submits a buffer and waits for it. Returns the ms that this took. */
double vk_stage_run(const struct vk_stage *stage, VkCommandBuffer buffer);

/* The median of several vk_stage_run(). */
double vk_stage_true_cost_ms(const struct vk_stage *stage, VkCommandBuffer buffer);

/* Says that a frame is over, in a program that presents nothing. */
void vk_stage_mark_frame(const struct vk_stage *stage);

/* A label for the commands that follow; NULL ends it. */
void vk_stage_label(const struct vk_stage *stage, VkCommandBuffer buffer, const char *label);
