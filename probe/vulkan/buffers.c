#include "probe/vulkan/buffers.h"

#include "probe/vulkan/recording.h"
#include "probe/vulkan/stalling.h"

#include <stdlib.h>

struct pool {
    LIST_HEAD(pool_buffers, recording) buffers;
    uint32_t family;
    bool timeable;
    struct habit habit; /* of the last that was freed, for a program that allocates anew */
};

static void forget(struct recording *recording)
{
    objects_take(COMMAND_BUFFER_OBJECT(recording->handle));
    recordings_freed++;
    recording_free(recording);
}

void buffers_forget_pool(struct pool *pool)
{
    for (struct recording *next = LIST_FIRST(&pool->buffers); next != NULL;) {
        struct recording *const recording = next;

        next = LIST_NEXT(recording, in_pool);
        forget(recording);
    }
    free(pool);
}

VkResult hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkCommandPool *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result = NEXT(device, CreateCommandPool, handle, info, allocator, made);

    if (result != VK_SUCCESS)
        return result;

    struct pool *const pool = calloc(1, sizeof *pool);
    if (pool == NULL || !objects_set(OBJECT(device, COMMAND_POOL, *made), (uintptr_t)pool)) {
        free(pool);
        NEXT(device, DestroyCommandPool, handle, *made, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    pool->family = info->queueFamilyIndex;
    /* A protected buffer may hold no query. */
    pool->timeable = has_family(device->timed_families, pool->family) &&
                     (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) == 0;
    return result;
}

void hook_DestroyCommandPool(VkDevice handle, VkCommandPool gone,
                             const VkAllocationCallbacks *allocator)
{
    struct vk_device *const device = device_of(handle);
    struct pool *const pool = object_record(objects_take(OBJECT(device, COMMAND_POOL, gone)));

    if (pool != NULL)
        buffers_forget_pool(pool);
    NEXT(device, DestroyCommandPool, handle, gone, allocator);
}

void hook_FreeCommandBuffers(VkDevice handle, VkCommandPool from, uint32_t count,
                             const VkCommandBuffer *buffers)
{
    struct vk_device *const device = device_of(handle);
    struct pool *const pool = object_record(objects_get(OBJECT(device, COMMAND_POOL, from)));

    for (uint32_t i = 0; i < count; i++) {
        struct recording *const recording = recording_look_up(buffers[i]);

        if (recording != NULL) {
            recording_clear(recording);
            pool->habit = recording->habit;
            LIST_REMOVE(recording, in_pool);
            forget(recording);
        }
    }
    NEXT(device, FreeCommandBuffers, handle, from, count, buffers);
}

static bool remember(struct vk_device *device, struct pool *pool, VkCommandBuffer buffer,
                     VkCommandBufferLevel level)
{
    struct recording *const recording = recording_make(
        device, buffer, pool->family, level == VK_COMMAND_BUFFER_LEVEL_SECONDARY, pool->timeable);

    if (recording == NULL || !objects_set(COMMAND_BUFFER_OBJECT(buffer), (uintptr_t)recording)) {
        free(recording);
        return false;
    }
    recording->habit = pool->habit;
    LIST_INSERT_HEAD(&pool->buffers, recording, in_pool);
    return true;
}

VkResult hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                     VkCommandBuffer *buffers)
{
    struct vk_device *const device = device_of(handle);
    struct pool *const pool =
        object_record(objects_get(OBJECT(device, COMMAND_POOL, info->commandPool)));
    const VkResult result = NEXT(device, AllocateCommandBuffers, handle, info, buffers);
    const uint32_t count = info->commandBufferCount;

    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        if (!remember(device, pool, buffers[i], info->level)) {
            hook_FreeCommandBuffers(handle, info->commandPool, count, buffers);
            for (i = 0; i < count; i++)
                buffers[i] = NULL;
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

VkResult hook_BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info)
{
    return recording_begin(recording_look_up(buffer), info);
}

VkResult hook_EndCommandBuffer(VkCommandBuffer buffer)
{
    struct recording *const recording = recording_of(buffer);

    if (recording->now.draws != 0)
        stalling_note_drawing(recording->device);
    return recording_end(recording);
}
