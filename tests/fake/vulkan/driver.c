/*
 * The fake driver's way in, and its objects. Functions leave out the parameters that they have no
 * use for at the end, and those that are not listed do nothing.
 */
#include "tests/fake/fake.h"
#include "tests/fake/vulkan/gpu.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
#define NEWEST_INTERFACE_WITHOUT_SURFACES 2

static _Atomic int64_t objects;
static struct object physical;

int64_t setting(const char *name, int64_t usual)
{
    char variable[32] = "FAKE_";
    const char *const value = getenv(strncat(variable, name, sizeof variable - sizeof "FAKE_"));

    return value != NULL ? strtoll(value, NULL, 0) : usual;
}

void require(bool kept, const char *rule)
{
    if (!kept)
        errx(EXIT_FAILURE, "broken rule: %s", rule);
}

struct object *object_make(void)
{
    struct object *const object = calloc(1, sizeof *object);

    if (object == NULL)
        abort();
    set_loader_magic_value(object);
    objects++;
    return object;
}

void object_free(struct object *object)
{
    if (object == NULL)
        return;
    objects--;
    free(object->queries);
    free(object->queues);
    free(object->commands);
    free(object);
}

static VkResult nothing(void)
{
    return VK_SUCCESS;
}

static VkResult create(const void *parent, const void *info, const void *allocator,
                       struct object **made)
{
    (void)parent, (void)info, (void)allocator;
    *made = object_make();
    return VK_SUCCESS;
}

static void destroy(VkDevice device, struct object *object)
{
    (void)device;
    object_free(object);
}

static VkResult create_instance(const void *info, const void *allocator, struct object **made)
{
    set_loader_magic_value(&physical);
    return create(NULL, info, allocator, made);
}

static void destroy_instance(struct object *instance)
{
    object_free(instance);
}

__attribute__((destructor)) static void on_unloading(void)
{
    if (objects != 0)
        fprintf(stderr, "%d objects were not destroyed\n", (int)objects);
}

static VkResult list(const void *items, uint32_t count, size_t size, uint32_t *room, void *to)
{
    *room = to == NULL || count < *room ? count : *room;
    if (to != NULL)
        memcpy(to, items, *room * size);
    return *room == count ? VK_SUCCESS : VK_INCOMPLETE;
}

static VkResult list_instance_extensions(const char *layer, uint32_t *count, void *to)
{
    static const VkExtensionProperties all[] = {{"VK_KHR_surface", 1},
                                                {"VK_EXT_headless_surface", 1}};

    (void)layer;
    return list(all, COUNT_OF(all), sizeof all[0], count, to);
}

static VkResult list_device_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                       void *to)
{
    static const VkExtensionProperties all[] = {
        {"VK_KHR_swapchain", 1}, {"VK_KHR_dynamic_rendering", 1}, {"VK_KHR_synchronization2", 1}};

    (void)device, (void)layer;
    return list(all, COUNT_OF(all), sizeof all[0], count, to);
}

static VkResult list_devices(VkInstance instance, uint32_t *count, void *to)
{
    (void)instance;
    return list(&(void *){&physical}, 1, sizeof(void *), count, to);
}

static void list_families(VkPhysicalDevice device, uint32_t *count, void *to)
{
    const uint32_t bits = (uint32_t)setting("BITS", 64);
    const VkQueueFamilyProperties all[FAMILY_COUNT] = {
        {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_PROTECTED_BIT, 1, bits, {1, 1, 1}},
        {VK_QUEUE_COMPUTE_BIT, 1, bits, {1, 1, 1}},
        {VK_QUEUE_TRANSFER_BIT, 1, bits, {1, 1, 1}},
        {VK_QUEUE_COMPUTE_BIT, 1, 0, {1, 1, 1}},
    };

    (void)device;
    list(all, FAMILY_COUNT, sizeof all[0], count, to);
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    (void)device;
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = VK_API_VERSION_1_3,
        .vendorID = (uint32_t)setting("VENDOR", 0),
        .deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
        .deviceName = "fake",
        .limits.timestampPeriod = (float)setting("PERIOD_NS", 1),
    };
}

static void get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties *memory)
{
    (void)device;
    *memory = (VkPhysicalDeviceMemoryProperties){0};
}

static void destroy_device(struct object *device)
{
    gpu_report();
    object_free(device);
}

static void get_queue(struct object *device, enum family family, uint32_t index,
                      struct object **queue)
{
    (void)index;
    if (device->queues == NULL && (device->queues = calloc(FAMILY_COUNT, sizeof *device)) == NULL)
        abort();
    *queue = &device->queues[family];
    (*queue)->family = family;
}

static void get_queue_2(struct object *device, const VkDeviceQueueInfo2 *info,
                        struct object **queue)
{
    get_queue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const void *allocator, struct object **made)
{
    create(device, info, allocator, made);
    (*made)->family = info->queueFamilyIndex;
    (*made)->protected = (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0;
    return VK_SUCCESS;
}

static void destroy_pool(VkDevice device, struct object *pool)
{
    if (pool != NULL)
        gpu_free_buffers(pool);
    destroy(device, pool);
}

/* A buffer that is freed stays in its pool. */
static VkResult allocate_buffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                 struct object **buffers)
{
    struct object *const pool = (struct object *)info->commandPool;

    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        create(device, info, NULL, &buffers[i]);
        buffers[i]->pool = pool;
        buffers[i]->next = pool->next;
        pool->next = buffers[i];
    }
    return VK_SUCCESS;
}

static VkResult create_pass(VkDevice device, const VkRenderPassCreateInfo *info,
                            const void *allocator, struct object **made)
{
    const VkRenderPassMultiviewCreateInfo *const multiview = info->pNext;

    create(device, info, allocator, made);
    (*made)->views = multiview != NULL ? (uint32_t)__builtin_popcount(multiview->pViewMasks[0]) : 0;
    return VK_SUCCESS;
}

static VkResult create_pipeline(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const void *info, const void *allocator, struct object **made)
{
    (void)cache, (void)count;
    fake_compute(setting("COMPILE_US", 0));
    return create(device, info, allocator, made);
}

static PFN_vkVoidFunction find(const struct function *functions, const char *name)
{
    while (functions->name != NULL && strcmp(functions->name, name) != 0)
        functions++;
    return functions->address;
}

static bool starts(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

#define EXPORTED __attribute__((visibility("default")))

EXPORTED PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    static const struct function functions[] = {
        FUNCTION("AllocateCommandBuffers", allocate_buffers),
        FUNCTION("AllocateMemory", create),
        FUNCTION("CreateCommandPool", create_pool),
        FUNCTION("CreateComputePipelines", create_pipeline),
        FUNCTION("CreateGraphicsPipelines", create_pipeline),
        FUNCTION("CreateInstance", create_instance),
        FUNCTION("CreateRenderPass", create_pass),
        FUNCTION("DestroyCommandPool", destroy_pool),
        FUNCTION("DestroyDevice", destroy_device),
        FUNCTION("DestroyInstance", destroy_instance),
        FUNCTION("EnumerateDeviceExtensionProperties", list_device_extensions),
        FUNCTION("EnumerateInstanceExtensionProperties", list_instance_extensions),
        FUNCTION("EnumeratePhysicalDevices", list_devices),
        FUNCTION("FreeMemory", destroy),
        FUNCTION("GetDeviceProcAddr", vk_icdGetInstanceProcAddr),
        FUNCTION("GetDeviceQueue", get_queue),
        FUNCTION("GetDeviceQueue2", get_queue_2),
        FUNCTION("GetPhysicalDeviceMemoryProperties", get_memory),
        FUNCTION("GetPhysicalDeviceProperties", get_properties),
        FUNCTION("GetPhysicalDeviceQueueFamilyProperties", list_families),
        {NULL, NULL},
    };
    const PFN_vkVoidFunction own = find(functions, name);
    const PFN_vkVoidFunction found = own != NULL ? own : find(gpu_functions, name);

    (void)instance;
    if (found != NULL || starts(name, "vk_icd") || starts(name, "vkEnumerate") ||
        starts(name, "vkCreateDebug") || starts(name, "vkGetPhysicalDeviceProperties"))
        return found;
    if (starts(name, "vkCreate"))
        return (PFN_vkVoidFunction)create;
    return starts(name, "vkDestroy") ? (PFN_vkVoidFunction)destroy : (PFN_vkVoidFunction)nothing;
}

/* The loader then makes the surfaces. */
EXPORTED VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    *version = NEWEST_INTERFACE_WITHOUT_SURFACES;
    return VK_SUCCESS;
}
