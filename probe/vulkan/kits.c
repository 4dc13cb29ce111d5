#include "probe/vulkan/kits.h"

#include <stdlib.h>

static void destroy_kit(struct vk_device *device, struct kit *kit)
{
    for (size_t level = 0; level < 2; level++) {
        for (struct recording *next = LIST_FIRST(&kit->spare[level]); next != NULL;) {
            struct recording *const buffer = next;

            next = LIST_NEXT(buffer, in_pool);
            recording_free(buffer);
        }
    }
    NEXT(device, DestroyCommandPool, device->handle, kit->pool, NULL);
    NEXT(device, DestroyFence, device->handle, kit->fence, NULL);
    free(kit);
}

static struct kit *make_kit(struct vk_device *device, uint32_t family)
{
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = family,
    };
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    struct kit *const kit = calloc(1, sizeof *kit);

    if (kit == NULL)
        return NULL;
    kit->family = family;
    if (NEXT(device, CreateCommandPool, device->handle, &pool, NULL, &kit->pool) == VK_SUCCESS &&
        NEXT(device, CreateFence, device->handle, &fence, NULL, &kit->fence) == VK_SUCCESS)
        return kit;
    destroy_kit(device, kit);
    return NULL;
}

struct kit *kit_take(struct vk_device *device, uint32_t family)
{
    struct kit **place = &device->spare_kits;

    device_lock(device);
    while (*place != NULL && (*place)->family != family)
        place = &(*place)->next;

    struct kit *const kit = *place;
    if (kit != NULL)
        *place = kit->next;
    device_unlock(device);
    return kit != NULL ? kit : make_kit(device, family);
}

static struct recording *take_buffer(struct vk_device *device, struct kit *kit, bool secondary)
{
    struct recording *buffer = LIST_FIRST(&kit->spare[secondary]);

    if (buffer != NULL) {
        LIST_REMOVE(buffer, in_pool);
        return buffer;
    }
    VkCommandBuffer handle = device_allocate_buffer(device, kit->pool,
                                                    secondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                                              : VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    return handle != NULL ? recording_make(device, handle, kit->family, secondary, true) : NULL;
}

struct recording *kit_begin(struct vk_device *device, struct kit *kit, bool secondary,
                            VkCommandBufferBeginInfo info)
{
    struct recording *const buffer = take_buffer(device, kit, secondary);

    if (buffer == NULL)
        return NULL;
    LIST_INSERT_HEAD(&kit->used, buffer, in_pool);
    info.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO;
    info.flags &= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    buffer->is_copy = true;
    if (recording_begin(buffer, &info) != VK_SUCCESS)
        return NULL;
    buffer->now.kit = kit;
    return buffer;
}

void kit_give(struct vk_device *device, struct kit *kit)
{
    if (kit == NULL)
        return;
    while (!LIST_EMPTY(&kit->used)) {
        struct recording *const buffer = LIST_FIRST(&kit->used);

        recording_clear(buffer);
        LIST_REMOVE(buffer, in_pool);
        LIST_INSERT_HEAD(&kit->spare[buffer->secondary], buffer, in_pool);
    }
    NEXT(device, ResetCommandPool, device->handle, kit->pool, 0);
    NEXT(device, ResetFences, device->handle, 1, &kit->fence);
    device_lock(device);
    kit->next = device->spare_kits;
    device->spare_kits = kit;
    device_unlock(device);
}

void kits_destroy(struct vk_device *device)
{
    while (device->spare_kits != NULL) {
        struct kit *const kit = device->spare_kits;

        device->spare_kits = kit->next;
        destroy_kit(device, kit);
    }
}
