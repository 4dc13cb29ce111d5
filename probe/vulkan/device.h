/* The layer's records of an instance and of a device. */
#pragma once

#include "probe/frames.h"
#include "probe/vulkan/batches.h"
#include "probe/vulkan/functions.h"
#include "probe/vulkan/marks.h"
#include "probe/vulkan/objects.h"
#include "probe/vulkan/opaque.h"
#include "probe/vulkan/rounds.h"
#include "probe/vulkan/timestamps.h"

#include <pthread.h>
#include <vulkan/vk_layer.h>

enum renderer {
    RENDERER_IMMEDIATE,
    RENDERER_TILED,    /* runs a pass tile by tile, so a timestamp inside one says nothing */
    RENDERER_SOFTWARE, /* likewise, but it can be made to finish its work inside a pass */
};

// clang-format off
#define EACH_INSTANCE_FUNCTION(F)                                                                  \
    F(CreateWaylandSurfaceKHR)                                                                     \
    F(CreateXcbSurfaceKHR)                                                                         \
    F(CreateXlibSurfaceKHR)                                                                        \
    F(DestroyInstance)                                                                             \
    F(DestroySurfaceKHR)                                                                           \
    F(GetPhysicalDeviceMemoryProperties)                                                           \
    F(GetPhysicalDeviceProperties)                                                                 \
    F(GetPhysicalDeviceQueueFamilyProperties)
// clang-format on

struct vk_instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr get_next;
#define MEMBER(name) PFN_vkVoidFunction name;
    EACH_INSTANCE_FUNCTION(MEMBER)
#undef MEMBER
    PFN_vkVoidFunction
        debug_utils[FUNCTION_LIMIT]; /* some layers offer these only to an instance */
    uint32_t api_version;
    bool inert; /* it serves a GL driver, whose frames the GL hooks count */
};

struct vk_device {
    PFN_vkVoidFunction next[FUNCTION_LIMIT];
    PFN_vkVoidFunction opaque[OPAQUE_COMMANDS_MAX];
    PFN_vkSetDeviceLoaderData set_loader_data;
    VkDevice handle;
    const struct vk_instance *instance;
    struct device core;
    enum renderer renderer;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t timed_families;   /* a bit for each whose queues can be timed */
    uint32_t shading_families; /* and for each that can draw or dispatch */
    uint64_t tick_mask;
    double tick_ns;
    _Atomic bool misses_commands; /* some go by unseen, so no journal can be trusted */
    _Atomic uint64_t layouts_made;
    _Atomic uint32_t frames; /* of all its streams */

    /* What threads that record draws, but end no frames, have spent since the last frame. */
    _Atomic uint64_t compile_ns;
    const char *_Atomic compile_call;

    pthread_mutex_t lock; /* over `opaque` and the three below; no other is taken inside it */
    struct timestamps timestamps;
    struct marks marks;
    struct kit *spare_kits;

    struct batches batches;
    struct round round;
    struct lane unpresented; /* for frames that no present ends */
};

/* Of the instance itself, or a physical device. */
static inline struct vk_instance *instance_of(const void *handle)
{
    return object_record(objects_get(FAMILY_OF(INSTANCE, handle)));
}

/* Of the device itself, or a queue. */
static inline struct vk_device *device_of(const void *handle)
{
    return object_record(objects_get(FAMILY_OF(DEVICE, handle)));
}

#define INSTANCE_NEXT(instance, name, ...) ((PFN_vk##name)(instance)->name)(__VA_ARGS__)

static inline bool has_family(uint32_t families, uint32_t family)
{
    return family < FAMILIES_MAX && (families >> family & 1) != 0;
}

static inline void device_lock(struct vk_device *device)
{
    pthread_mutex_lock(&device->lock);
}

static inline void device_unlock(struct vk_device *device)
{
    pthread_mutex_unlock(&device->lock);
}

/* Finds out what the device is, and which of its queues can be timed. */
void device_examine(struct vk_device *device, VkPhysicalDevice physical,
                    const VkDeviceCreateInfo *info);

/* Allocates a command buffer of our own. Returns NULL on failure. */
VkCommandBuffer device_allocate_buffer(struct vk_device *device, VkCommandPool pool,
                                       VkCommandBufferLevel level);
