/*
 * Commands that are not in commands.def, such as those newer than our headers. A buffer that holds
 * one can't be replayed, so the layer has to see them go by without knowing their parameters.
 */
#pragma once

#include <vulkan/vulkan_core.h>

/* Several times what a device offers today. */
#define OPAQUE_COMMANDS_MAX 256

struct vk_device;

/* What to give the program in place of a device's command. */
PFN_vkVoidFunction opaque_wrap(struct vk_device *device, PFN_vkVoidFunction command);
