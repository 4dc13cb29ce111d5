#include "probe/vulkan/device.h"

#include <stdio.h>

/* The GL devices count up from 1. */
static _Atomic uint32_t next_serial = UINT32_MAX;

static enum renderer renderer_of(const VkPhysicalDeviceProperties *properties)
{
    /* Imagination, Apple, Arm, Broadcom, Qualcomm, and Mesa's driver for Apple's GPUs. */
    static const uint32_t tilers[] = {0x1010, 0x106b, 0x13b5, 0x14e4, 0x5143, VK_VENDOR_ID_MESA};

    if (properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return RENDERER_SOFTWARE;
    for (size_t i = 0; i < sizeof tilers / sizeof tilers[0]; i++)
        if (properties->vendorID == tilers[i])
            return RENDERER_TILED;
    return RENDERER_IMMEDIATE;
}

/* Only queues that can draw or dispatch may reset queries and copy their results. */
static void examine_families(struct vk_device *device, VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[FAMILIES_MAX];
    uint32_t count = FAMILIES_MAX;

    INSTANCE_NEXT(device->instance, GetPhysicalDeviceQueueFamilyProperties, physical, &count,
                  families);
    device->tick_mask = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t bits = families[i].timestampValidBits;

        if ((families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == 0)
            continue;
        device->shading_families |= UINT32_C(1) << i;
        if (bits != 0) {
            device->timed_families |= UINT32_C(1) << i;
            device->tick_mask &= UINT64_MAX >> (64 - bits);
        }
    }
}

void device_examine(struct vk_device *device, VkPhysicalDevice physical,
                    const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *const group =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    struct wire_stream *const description = &device->core.description;
    VkPhysicalDeviceProperties properties;

    INSTANCE_NEXT(device->instance, GetPhysicalDeviceProperties, physical, &properties);
    INSTANCE_NEXT(device->instance, GetPhysicalDeviceMemoryProperties, physical, &device->memory);
    examine_families(device, physical);
    /* Each GPU of a group would write the same query, by a clock of its own. */
    if (group != NULL && group->physicalDeviceCount > 1)
        device->timed_families = 0;
    device->renderer = renderer_of(&properties);
    device->core.defers = device->renderer == RENDERER_SOFTWARE;
    device->core.only_inline = !device->core.defers;
    device->core.cut_guess_ns = (device->core.defers ? 50 : 10) * NS_PER_US;
    device->tick_ns = properties.limits.timestampPeriod;

    const uint32_t version = device->instance->api_version < properties.apiVersion
                                 ? device->instance->api_version
                                 : properties.apiVersion;
    device->core.serial = next_serial--;
    description->timer = device->timed_families != 0 ? WIRE_TIMER_TIMESTAMPS : WIRE_TIMER_NONE;
    snprintf(description->api, sizeof description->api, "Vulkan %u.%u",
             VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
    wire_set_text(description->renderer, sizeof description->renderer, properties.deviceName,
                  sizeof properties.deviceName);
}

VkCommandBuffer device_allocate_buffer(struct vk_device *device, VkCommandPool pool,
                                       VkCommandBufferLevel level)
{
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer buffer;

    /* The layers below find their state by the loader's pointer in it (LLP_LAYER_19). */
    return NEXT(device, AllocateCommandBuffers, device->handle, &info, &buffer) == VK_SUCCESS &&
                   device->set_loader_data(device->handle, buffer) == VK_SUCCESS
               ? buffer
               : NULL;
}
