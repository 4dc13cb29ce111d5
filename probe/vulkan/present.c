/* Swapchains, and the presents that end their frames. */
#include "ipc/clock.h"
#include "probe/boundary.h"
#include "probe/display/display.h"
#include "probe/link.h"
#include "probe/vulkan/stalling.h"
#include "probe/vulkan/surfaces.h"

#include <errno.h>
#include <stdatomic.h>

static struct vk_surface *surface_of(const struct vk_device *device, VkSwapchainKHR swapchain)
{
    return object_record(objects_get(OBJECT(device, SWAPCHAIN_KHR, swapchain)));
}

static const char *mode_name(VkPresentModeKHR mode)
{
    switch (mode) {
    case VK_PRESENT_MODE_IMMEDIATE_KHR:
        return "immediate";
    case VK_PRESENT_MODE_MAILBOX_KHR:
        return "mailbox";
    case VK_PRESENT_MODE_FIFO_KHR:
        return "fifo";
    case VK_PRESENT_MODE_FIFO_RELAXED_KHR:
        return "fifo-relaxed";
    case VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR:
    case VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR:
        return "shared";
    default:
        return "other";
    }
}

VkResult hook_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *made)
{
    struct vk_device *const device = device_of(handle);
    const VkResult result = NEXT(device, CreateSwapchainKHR, handle, info, allocator, made);
    const struct vk_surface *const surface =
        result == VK_SUCCESS ? surface_use(device->instance, info->surface) : NULL;

    if (surface != NULL) {
        objects_set(OBJECT(device, SWAPCHAIN_KHR, *made), (uintptr_t)surface);
        display_set_size(surface->key, info->imageExtent.width, info->imageExtent.height);
        display_set_present_mode(surface->key, mode_name(info->presentMode));
        display_set_swap_interval(surface->key,
                                  info->presentMode == VK_PRESENT_MODE_FIFO_KHR ||
                                      info->presentMode == VK_PRESENT_MODE_FIFO_RELAXED_KHR);
    }
    return result;
}

void hook_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR gone,
                              const VkAllocationCallbacks *allocator)
{
    struct vk_device *const device = device_of(handle);

    objects_take(OBJECT(device, SWAPCHAIN_KHR, gone));
    batches_collect_now(device);
    NEXT(device, DestroySwapchainKHR, handle, gone, allocator);
}

static uint64_t wait_begins(void)
{
    return link_serial() != 0 ? clock_now_ns() : 0;
}

/* Vulkan may hold a program back in acquiring an image, where GL would do it in the swap. */
static VkResult wait_ends(const struct vk_device *device, VkSwapchainKHR swapchain, VkFence fence,
                          uint64_t begin_ns, VkResult result)
{
    struct vk_surface *const surface = begin_ns != 0 ? surface_of(device, swapchain) : NULL;

    if (surface != NULL)
        surface->waited_ns += clock_now_ns() - begin_ns;
    stalling_note_acquisition(fence);
    return result;
}

VkResult hook_AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout_ns,
                                  VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    const struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = wait_begins();

    return wait_ends(
        device, swapchain, fence, begin_ns,
        NEXT(device, AcquireNextImageKHR, handle, swapchain, timeout_ns, semaphore, fence, index));
}

VkResult hook_AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info,
                                   uint32_t *index)
{
    const struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = wait_begins();

    return wait_ends(device, info->swapchain, info->fence, begin_ns,
                     NEXT(device, AcquireNextImage2KHR, handle, info, index));
}

/* Otherwise the user has asked for frames to be ended by something else. */
static bool boundary_is_swap(void)
{
    return link_frame_end() <= WIRE_BOUNDARY_SWAP || link_frame_end() == WIRE_BOUNDARY_LIMIT;
}

/* Returns how long the thread has waited for the display in this frame. */
static uint64_t before_present(struct vk_device *device, const VkPresentInfoKHR *info,
                               struct batch_list *frame, uint64_t begin_ns)
{
    const int error = errno;

    link_attach(begin_ns);

    const uint64_t waited_ns = stalling_end_frame(device, begin_ns);
    pthread_mutex_lock(&device->batches.lock);
    if (boundary_is_swap())
        batches_claim(&device->batches, info->pWaitSemaphores, info->waitSemaphoreCount, frame);
    pthread_mutex_unlock(&device->batches.lock);
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        const struct vk_surface *const surface = surface_of(device, info->pSwapchains[i]);

        if (surface != NULL)
            display_before_present(surface->key, begin_ns);
    }
    errno = error;
    return waited_ns;
}

/* The surface of a swapchain whose image was taken, or NULL. */
static struct vk_surface *shown_on(const struct vk_device *device, const VkPresentInfoKHR *info,
                                   uint32_t index, VkResult result)
{
    return (info->pResults != NULL ? info->pResults[index] : result) >= VK_SUCCESS
               ? surface_of(device, info->pSwapchains[index])
               : NULL;
}

static void after_present(struct vk_device *device, const VkPresentInfoKHR *info, VkResult result,
                          struct batch_list *frame, uint64_t begin_ns, uint64_t waited_ns)
{
    const uint64_t end_ns = clock_now_ns();
    const int error = errno;
    struct vk_surface *surface;

    pthread_mutex_lock(&device->batches.lock);
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        if ((surface = shown_on(device, info, i, result)) != NULL) {
            surface->lane.work.draws = batches_count_draws(frame);
            rounds_take_frame(device, &surface->lane, frame);
        }
    }
    TAILQ_CONCAT(&device->batches.running, frame, link);
    batches_collect(device);
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        if ((surface = shown_on(device, info, i, result)) != NULL) {
            const uint64_t early_ns = waited_ns + atomic_exchange(&surface->waited_ns, 0);

            surface->lane.stalls = thread_stalls;
            boundary_present(&surface->lane, surface->key, &device->core,
                             begin_ns - min_u64(early_ns, begin_ns), end_ns);
            rounds_prepare(device, &surface->lane);
        }
    }
    pthread_mutex_unlock(&device->batches.lock);
    stalling_next_frame(begin_ns, end_ns);
    errno = error;
}

VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *given)
{
    const uint64_t begin_ns = clock_now_ns();
    struct vk_device *const device = device_of(queue);
    struct batch_list frame = TAILQ_HEAD_INITIALIZER(frame);
    VkResult results[BATCH_FRAMES_MAX] = {0};
    VkPresentInfoKHR info = *given;

    /* One swapchain may be out of date while the others are shown. */
    if (info.pResults == NULL && info.swapchainCount > 1 && info.swapchainCount <= BATCH_FRAMES_MAX)
        info.pResults = results;

    const uint64_t waited_ns = before_present(device, &info, &frame, begin_ns);
    const VkResult result = NEXT(device, QueuePresentKHR, queue, &info);
    after_present(device, &info, result, &frame, begin_ns, waited_ns);
    return result;
}
