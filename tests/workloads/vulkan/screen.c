#include "tests/workloads/vulkan/screen.h"

#include <X11/Xlib.h>
#include <stdlib.h>
#include <unistd.h>
#include <vulkan/vulkan_xlib.h>

#define WINDOW_SIZE 16
#define FEWEST_IMAGES 3

__attribute__((weak, visibility("default"))) void fake_pass_time(int64_t us);

static const VkPipelineStageFlags all_stages[SCREENS_MAX] = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT};
static Display *display;

void screen_idle(unsigned us)
{
    if (fake_pass_time != NULL)
        fake_pass_time(us);
    else
        usleep(us);
}

struct vk_stage screen_open_stage(struct vk_stage_wishes wishes)
{
    size_t count = 0;

    if (display == NULL)
        display = XOpenDisplay(NULL);
    wishes.instance_extensions[0] = VK_KHR_SURFACE_EXTENSION_NAME;
    wishes.instance_extensions[1] = display != NULL ? VK_KHR_XLIB_SURFACE_EXTENSION_NAME
                                                    : VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME;
    while (wishes.device_extensions[count] != NULL)
        count++;
    wishes.device_extensions[count] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    return vk_stage_open(wishes);
}

static VkSurfaceKHR make_surface(VkInstance instance)
{
    const VkHeadlessSurfaceCreateInfoEXT headless = {
        .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkXlibSurfaceCreateInfoKHR window = {.sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                                         .dpy = display};
    VkSurfaceKHR surface;

    if (display == NULL) {
        CHECK(vkCreateHeadlessSurfaceEXT(instance, &headless, NULL, &surface));
        return surface;
    }
    window.window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, WINDOW_SIZE,
                                        WINDOW_SIZE, 0, 0, 0);
    XMapWindow(display, window.window);
    XSync(display, False);
    CHECK(vkCreateXlibSurfaceKHR(instance, &window, NULL, &surface));
    return surface;
}

VkSemaphore semaphore_make(const struct vk_stage *stage)
{
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;

    CHECK(vkCreateSemaphore(stage->device, &info, NULL, &semaphore));
    return semaphore;
}

struct screen screen_open(const struct vk_stage *stage)
{
    const VkFenceCreateInfo signalled = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, NULL,
                                         VK_FENCE_CREATE_SIGNALED_BIT};
    struct screen screen = {.stage = stage, .surface = make_surface(stage->instance)};

    for (size_t slot = 0; slot < SLOTS; slot++) {
        screen.acquired[slot] = semaphore_make(stage);
        CHECK(vkCreateFence(stage->device, &signalled, NULL, &screen.fences[slot]));
    }
    for (size_t image = 0; image < IMAGES_MAX; image++) {
        screen.drawn[image] = semaphore_make(stage);
        screen.transitions[image] =
            vk_stage_buffer(stage, stage->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    screen_remake(&screen);
    return screen;
}

static void record_transition(VkCommandBuffer buffer, VkImage image)
{
    const VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };

    vk_stage_begin(buffer, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    vkCmdPipelineBarrier(buffer, all_stages[0], all_stages[0], 0, 0, NULL, 0, NULL, 1, &barrier);
    CHECK(vkEndCommandBuffer(buffer));
}

void screen_remake(struct screen *screen)
{
    const struct vk_stage *const stage = screen->stage;
    VkSurfaceCapabilitiesKHR limits = {.minImageCount = FEWEST_IMAGES};
    VkImage images[IMAGES_MAX] = {0};
    uint32_t count = 0;

    CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(stage->physical, screen->surface, &limits));

    const VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = screen->surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = {WINDOW_SIZE, WINDOW_SIZE},
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_IMMEDIATE_KHR,
        .oldSwapchain = screen->swapchain,
    };
    CHECK(vkDeviceWaitIdle(stage->device));
    CHECK(vkCreateSwapchainKHR(stage->device, &info, NULL, &screen->swapchain));
    vkDestroySwapchainKHR(stage->device, info.oldSwapchain, NULL);
    CHECK(vkGetSwapchainImagesKHR(stage->device, screen->swapchain, &count, NULL));
    count = count < IMAGES_MAX ? count : IMAGES_MAX;
    CHECK(vkGetSwapchainImagesKHR(stage->device, screen->swapchain, &count, images));
    for (uint32_t i = 0; i < count; i++)
        record_transition(screen->transitions[i], images[i]);
}

unsigned screen_next_slot(const struct screen *screen)
{
    const unsigned slot = screen->frames % SLOTS;

    CHECK(vkWaitForFences(screen->stage->device, 1, &screen->fences[slot], VK_TRUE, UINT64_MAX));
    return slot;
}

static uint32_t acquire(const struct screen *screen, VkSemaphore semaphore)
{
    const struct vk_stage *const stage = screen->stage;
    uint32_t image;

    CHECK(vkAcquireNextImageKHR(stage->device, screen->swapchain, UINT64_MAX, semaphore,
                                screen->acquires_by_fence ? stage->fence : VK_NULL_HANDLE, &image));
    if (screen->acquires_by_fence) {
        CHECK(vkWaitForFences(stage->device, 1, &stage->fence, VK_TRUE, UINT64_MAX));
        CHECK(vkResetFences(stage->device, 1, &stage->fence));
    }
    return image;
}

VkResult screen_present(struct screen *screens, uint32_t count, VkCommandBuffer work,
                        VkResult *results)
{
    const struct vk_stage *const stage = screens->stage;
    const unsigned slot = screen_next_slot(screens);
    VkCommandBuffer buffers[1 + SCREENS_MAX] = {work};
    VkSwapchainKHR swapchains[SCREENS_MAX];
    VkSemaphore acquired[SCREENS_MAX];
    uint32_t images[SCREENS_MAX] = {0};

    for (uint32_t i = 0; i < count; i++) {
        swapchains[i] = screens[i].swapchain;
        acquired[i] = screens[i].acquired[slot];
        images[i] = acquire(&screens[i], acquired[i]);
        buffers[1 + i] = screens[i].transitions[images[i]];
    }
    const VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = count,
        .pWaitSemaphores = acquired,
        .pWaitDstStageMask = all_stages,
        .commandBufferCount = count + (work != NULL),
        .pCommandBuffers = buffers + (work == NULL),
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &screens->drawn[images[0]],
    };
    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = batch.pSignalSemaphores,
        .swapchainCount = count,
        .pSwapchains = swapchains,
        .pImageIndices = images,
    };

    info.pResults = results;
    CHECK(vkResetFences(stage->device, 1, &screens->fences[slot]));
    CHECK(vkQueueSubmit(stage->queue, 1, &batch, screens->fences[slot]));
    screens->frames++;
    return vkQueuePresentKHR(stage->queue, &info);
}

void screen_close(const struct screen *screen)
{
    VkDevice device = screen->stage->device;

    CHECK(vkDeviceWaitIdle(device));
    for (size_t slot = 0; slot < SLOTS; slot++) {
        vkDestroySemaphore(device, screen->acquired[slot], NULL);
        vkDestroyFence(device, screen->fences[slot], NULL);
    }
    for (size_t image = 0; image < IMAGES_MAX; image++)
        vkDestroySemaphore(device, screen->drawn[image], NULL);
    vkDestroySwapchainKHR(device, screen->swapchain, NULL);
    vkDestroySurfaceKHR(screen->stage->instance, screen->surface, NULL);
}

struct storage storage_make(const struct vk_stage *stage, VkDeviceSize size)
{
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = size,
                                     .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs = {0};
    struct storage storage;

    CHECK(vkCreateBuffer(stage->device, &info, NULL, &storage.buffer));
    vkGetBufferMemoryRequirements(stage->device, storage.buffer, &needs);
    storage.memory = vk_stage_memory(stage, needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkBindBufferMemory(stage->device, storage.buffer, storage.memory, 0));
    return storage;
}

void storage_free(const struct vk_stage *stage, struct storage storage)
{
    vkDestroyBuffer(stage->device, storage.buffer, NULL);
    vkFreeMemory(stage->device, storage.memory, NULL);
}

void queue_submit(VkQueue queue, VkSemaphore wait, VkCommandBuffer buffer, VkSemaphore signal)
{
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = wait != VK_NULL_HANDLE,
        .pWaitSemaphores = &wait,
        .pWaitDstStageMask = all_stages,
        .commandBufferCount = 1,
        .pCommandBuffers = &buffer,
        .signalSemaphoreCount = signal != VK_NULL_HANDLE,
        .pSignalSemaphores = &signal,
    };

    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
}
