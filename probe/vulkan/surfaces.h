/* A stream belongs to a VkSurfaceKHR, and so goes on when its swapchain is made anew. */
#pragma once

#include "probe/vulkan/device.h"

struct vk_surface {
    struct surface_key key;
    struct lane lane;
    _Atomic uint64_t waited_ns; /* for an image, since the last present */
};

/* Finds our record of a surface, or makes it. Returns NULL if memory ran out. */
struct vk_surface *surface_use(const struct vk_instance *instance, VkSurfaceKHR handle);

/* Ends its stream too. */
void surface_free(struct vk_surface *surface);

/* The hook for a function that makes or destroys surfaces, or NULL. */
PFN_vkVoidFunction surfaces_find_hook(const char *name);
