#include "probe/vulkan/surfaces.h"

#include "probe/display/display.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Vulkan's headers for the window systems need only these of them. */
typedef struct xlib_display Display;
typedef unsigned long Window, VisualID;
typedef struct xcb_connection xcb_connection_t;
typedef uint32_t xcb_window_t, xcb_visualid_t;
struct wl_display;
#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

struct vk_surface *surface_use(const struct vk_instance *instance, VkSurfaceKHR handle)
{
    const struct object_key key = OBJECT(instance, SURFACE_KHR, handle);
    struct vk_surface *surface = object_record(objects_get(key));

    if (surface != NULL || (surface = calloc(1, sizeof *surface)) == NULL)
        return surface;
    if (!objects_set(key, (uintptr_t)surface)) {
        free(surface);
        return NULL;
    }
    surface->key = (struct surface_key){instance, (uintptr_t)surface};
    return surface;
}

void surface_free(struct vk_surface *surface)
{
    const int error = errno;

    frames_destroy(surface->key);
    plan_discard(&surface->lane.plan);
    free(surface);
    errno = error;
}

static void set_window(const struct vk_instance *instance, VkSurfaceKHR handle,
                       struct native_window window)
{
    const struct vk_surface *const surface = surface_use(instance, handle);

    if (surface != NULL)
        display_set_window(surface->key, window);
}

#define CREATE(System, KIND, connection, window)                                                   \
    static VkResult create_##System(VkInstance handle,                                             \
                                    const Vk##System##SurfaceCreateInfoKHR *info,                  \
                                    const VkAllocationCallbacks *allocator, VkSurfaceKHR *made)    \
    {                                                                                              \
        const struct vk_instance *const instance = instance_of(handle);                            \
        const VkResult result =                                                                    \
            INSTANCE_NEXT(instance, Create##System##SurfaceKHR, handle, info, allocator, made);    \
                                                                                                   \
        if (result == VK_SUCCESS)                                                                  \
            set_window(instance, *made,                                                            \
                       (struct native_window){KIND, info->connection, (uintptr_t)info->window});   \
        return result;                                                                             \
    }
CREATE(Wayland, NATIVE_WAYLAND, display, surface)
CREATE(Xcb, NATIVE_XCB, connection, window)
CREATE(Xlib, NATIVE_XLIB, dpy, window)

static void destroy(VkInstance handle, VkSurfaceKHR gone, const VkAllocationCallbacks *allocator)
{
    const struct vk_instance *const instance = instance_of(handle);
    struct vk_surface *const surface =
        object_record(objects_take(OBJECT(instance, SURFACE_KHR, gone)));

    if (surface != NULL)
        surface_free(surface);
    INSTANCE_NEXT(instance, DestroySurfaceKHR, handle, gone, allocator);
}

PFN_vkVoidFunction surfaces_find_hook(const char *name)
{
    if (strcmp(name, "vkCreateWaylandSurfaceKHR") == 0)
        return (PFN_vkVoidFunction)create_Wayland;
    if (strcmp(name, "vkCreateXcbSurfaceKHR") == 0)
        return (PFN_vkVoidFunction)create_Xcb;
    if (strcmp(name, "vkCreateXlibSurfaceKHR") == 0)
        return (PFN_vkVoidFunction)create_Xlib;
    return strcmp(name, "vkDestroySurfaceKHR") == 0 ? (PFN_vkVoidFunction)destroy : NULL;
}
