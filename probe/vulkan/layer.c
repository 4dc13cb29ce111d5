/* The layer's way in: its place in the loader's chains, and the lives of instances and devices. */
#include "probe/debug.h"
#include "probe/vulkan/buffers.h"
#include "probe/vulkan/endings.h"
#include "probe/vulkan/kits.h"
#include "probe/vulkan/queue.h"
#include "probe/vulkan/surfaces.h"

#include <stdlib.h>
#include <string.h>

/* Neither of these is a table of addresses, which each process with the probe would relocate. */
static const char names[FUNCTION_LIMIT][40] = {
#define HOOK(name) "vk" #name,
#define USE(name) "vk" #name,
#include "probe/vulkan/functions.def"
#undef HOOK
#undef USE
#define COMMAND(name, ...) "vkCmd" #name,
#include "probe/vulkan/command-list.h"
};

static PFN_vkVoidFunction hook_of(enum function function)
{
    switch (function) {
#define HOOK(name)                                                                                 \
    case FUNCTION_##name:                                                                          \
        return (PFN_vkVoidFunction)hook_##name;
#define USE(name)
#include "probe/vulkan/functions.def"
#define COMMAND(name, ...) HOOK(Cmd##name)
#include "probe/vulkan/command-list.h"
#undef HOOK
#undef USE
    default:
        return NULL;
    }
}

static PFN_vkVoidFunction find_hook(const char *wanted)
{
    enum function function = 0;

    while (function < FUNCTION_LIMIT && strcmp(names[function], wanted) != 0)
        function++;
    return hook_of(function);
}

/* One of the loader's structures in a create info. It is ours to advance for the next layer. */
static void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    /* The structures for an instance and for a device begin alike. */
    const VkLayerDeviceCreateInfo *info = chain_find(chain, type);

    while (info != NULL && info->function != function)
        info = chain_find(info->pNext, type);
    return (void *)(uintptr_t)info;
}

static bool serves_gl(const VkApplicationInfo *application)
{
    const char *const engine = application != NULL ? application->pEngineName : NULL;

    return engine != NULL && (strcmp(engine, "mesa zink") == 0 || strcmp(engine, "ANGLE") == 0);
}

/* If ours is the last layer, a look-up after vkCreateInstance has returned finds the first. */
static void load_instance_functions(struct vk_instance *instance)
{
#define LOAD(name) instance->name = instance->get_next(instance->handle, "vk" #name);
    EACH_INSTANCE_FUNCTION(LOAD)
    for (size_t i = 0; i < FUNCTION_LIMIT; i++)
        if (strstr(names[i], "DebugUtils") != NULL)
            instance->debug_utils[i] = instance->get_next(instance->handle, names[i]);
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *made)
{
    const VkApplicationInfo *const application = info->pApplicationInfo;
    VkLayerInstanceCreateInfo *const loader = find_loader_info(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    struct vk_instance *const instance = calloc(1, sizeof *instance);

    if (instance == NULL)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->get_next = loader->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    instance->inert = serves_gl(application);
    instance->api_version = application != NULL && application->apiVersion != 0
                                ? application->apiVersion
                                : VK_API_VERSION_1_0;
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;

    VkResult result =
        ((PFN_vkCreateInstance)instance->get_next(NULL, "vkCreateInstance"))(info, allocator, made);
    if (result == VK_SUCCESS) {
        instance->handle = *made;
        load_instance_functions(instance);
        probe_debug("Vulkan instance%s", instance->inert ? " of a GL driver: left alone" : "");
        if (objects_set(FAMILY_OF(INSTANCE, *made), (uintptr_t)instance))
            return result;
        INSTANCE_NEXT(instance, DestroyInstance, *made, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(instance);
    return result;
}

static void release(VkObjectType type, uint64_t value)
{
    if (type == VK_OBJECT_TYPE_COMMAND_POOL) {
        buffers_forget_pool(object_record(value));
    } else if (type == VK_OBJECT_TYPE_SURFACE_KHR) {
        surface_free(object_record(value));
    } else if (type == VK_OBJECT_TYPE_QUEUE) {
        struct queue *const queue = object_record(value);

        free(queue->room);
        free(queue);
    }
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct vk_instance *const instance = object_record(objects_take(FAMILY_OF(INSTANCE, handle)));

    objects_take_all(instance, release);
    INSTANCE_NEXT(instance, DestroyInstance, handle, allocator);
    free(instance);
}

static void load_functions(struct vk_device *device, PFN_vkGetDeviceProcAddr get_next)
{
    for (size_t i = 0; i < FUNCTION_LIMIT; i++) {
        device->next[i] = get_next(device->handle, names[i]);
        if (device->next[i] == NULL)
            device->next[i] = device->instance->debug_utils[i];
    }
    device->next[FUNCTION_GetDeviceProcAddr] = (PFN_vkVoidFunction)get_next;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *made)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *const loader = find_loader_info(info->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *const callback =
        find_loader_info(info->pNext, type, VK_LOADER_DATA_CALLBACK);
    const VkLayerDeviceLink link = *loader->u.pLayerInfo;
    struct vk_device *const device = calloc(1, sizeof *device);

    if (device == NULL)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = instance_of(physical);
    device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
    loader->u.pLayerInfo = link.pNext;

    VkResult result = ((PFN_vkCreateDevice)link.pfnNextGetInstanceProcAddr(
        device->instance->handle, "vkCreateDevice"))(physical, info, allocator, made);
    if (result == VK_SUCCESS) {
        device->handle = *made;
        load_functions(device, link.pfnNextGetDeviceProcAddr);
        device_examine(device, physical, info);
        pthread_mutex_init(&device->lock, NULL);
        batches_init(&device->batches);
        if (objects_set(FAMILY_OF(DEVICE, *made), (uintptr_t)device))
            return result;
        NEXT(device, DestroyDevice, *made, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(device);
    return result;
}

void hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (handle == NULL)
        return;

    struct vk_device *const device = object_record(objects_take(FAMILY_OF(DEVICE, handle)));

    batches_destroy(device);
    endings_destroy(device);
    free(device->round.steps.items);
    objects_take_all(device, release);
    kits_destroy(device);
    timestamps_destroy(device);
    NEXT(device, DestroyDevice, handle, allocator);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static void add_queue(struct vk_device *device, VkQueue handle, uint32_t family)
{
    device_lock(device);
    if (handle != NULL && objects_get(QUEUE_OBJECT(device, handle)) == 0) {
        struct queue *const queue = calloc(1, sizeof *queue);

        if (queue != NULL && objects_set(QUEUE_OBJECT(device, handle), (uintptr_t)queue))
            queue->family = family;
        else
            free(queue);
    }
    device_unlock(device);
}

void hook_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
    struct vk_device *const device = device_of(handle);

    NEXT(device, GetDeviceQueue, handle, family, index, queue);
    add_queue(device, *queue, family);
}

void hook_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    struct vk_device *const device = device_of(handle);

    NEXT(device, GetDeviceQueue2, handle, info, queue);
    add_queue(device, *queue, info->queueFamilyIndex);
}

/* A function that the driver lacks stays missing. */
PFN_vkVoidFunction hook_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    struct vk_device *const device = device_of(handle);
    const PFN_vkVoidFunction next = NEXT(device, GetDeviceProcAddr, handle, name);
    const PFN_vkVoidFunction hook = next != NULL ? find_hook(name) : NULL;

    if (hook == (PFN_vkVoidFunction)hook_DestroyDevice ||
        hook == (PFN_vkVoidFunction)hook_GetDeviceProcAddr)
        return hook;
    if (next == NULL || device->instance->inert)
        return next;
    if (hook == NULL && strncmp(name, "vkCmd", strlen("vkCmd")) == 0)
        return opaque_wrap(device, next);
    return hook != NULL ? hook : next;
}

static PFN_vkVoidFunction get_instance_function(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_function;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)hook_GetDeviceProcAddr;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkDestroyInstance") == 0)
        return (PFN_vkVoidFunction)destroy_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;

    const struct vk_instance *const instance = handle != NULL ? instance_of(handle) : NULL;
    const PFN_vkVoidFunction next = instance != NULL ? instance->get_next(handle, name) : NULL;
    if (next == NULL || instance->inert)
        return next;

    const PFN_vkVoidFunction surface_hook = surfaces_find_hook(name);
    const PFN_vkVoidFunction hook = surface_hook != NULL ? surface_hook : find_hook(name);
    return hook != NULL ? hook : next;
}

/* The manifest names this. Exporting a name of Vulkan's would take the program's calls. */
__attribute__((visibility("default"))) VkResult
rendertop_vulkan_negotiate(VkNegotiateLayerInterface *interface);

VkResult rendertop_vulkan_negotiate(VkNegotiateLayerInterface *interface)
{
    if (interface->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = get_instance_function;
    interface->pfnGetDeviceProcAddr = hook_GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
