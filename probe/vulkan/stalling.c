#include "probe/vulkan/stalling.h"

#include "probe/link.h"
#include "probe/vulkan/device.h"
#include "probe/vulkan/endings.h"

#include <stdatomic.h>
#include <string.h>

#define FENCES_MAX 4

_Thread_local struct stalls thread_stalls __attribute__((tls_model("initial-exec")));

static _Thread_local struct {
    bool ends_frames;
    bool uploading;       /* its last submission was an upload, and has not been waited for */
    uint32_t submissions; /* in this frame */
    uint32_t fence_count;
    VkFence fences[FENCES_MAX]; /* the last of theirs */
    VkFence upload_fence;
    VkFence image_fence;
    uint64_t display_ns;
} thread __attribute__((tls_model("initial-exec")));

void stalling_note_submission(uint32_t kinds, VkFence fence)
{
    /* Clears and blits go with an upload, to make its mipmaps. */
    const uint32_t allowed = WORK_BIT(WORK_UPLOAD) | WORK_BIT(WORK_COPY) | WORK_BIT(WORK_CLEAR);

    thread.uploading = (kinds & WORK_BIT(WORK_UPLOAD)) != 0 && (kinds & ~allowed) == 0;
    thread.upload_fence = fence;
    thread.submissions++;
    if (fence != VK_NULL_HANDLE)
        thread.fences[thread.fence_count++ % FENCES_MAX] = fence;
    if (fence == thread.image_fence)
        thread.image_fence = VK_NULL_HANDLE;
}

/* DXVK and vkd3d-proton compile on the threads that record, and present on another. */
void stalling_note_drawing(struct vk_device *device)
{
    struct stall_kind *const compiles = &thread_stalls.kinds[WIRE_STALL_COMPILE];

    if (thread.ends_frames || compiles->calls == 0)
        return;
    device->compile_call = stall_longest(compiles)->name;
    device->compile_ns += compiles->total_ns;
    *compiles = (struct stall_kind){0};
}

void stalling_note_acquisition(VkFence fence)
{
    thread.image_fence = fence;
}

uint64_t stalling_end_frame(struct vk_device *device, uint64_t now_ns)
{
    const uint64_t display_ns = thread.display_ns;

    thread.display_ns = 0;
    thread.submissions = thread.fence_count = 0;
    thread.ends_frames = true;
    if (device->compile_ns != 0) {
        const uint64_t compile_ns = atomic_exchange(&device->compile_ns, 0);

        stall_add(&thread_stalls, WIRE_STALL_COMPILE, device->compile_call, compile_ns);
    }
    if (link_serial() != 0)
        stalls_before_present(&thread_stalls, now_ns);
    return display_ns;
}

void stalling_next_frame(uint64_t begin_ns, uint64_t end_ns)
{
    if (thread_stalls.any)
        memset(thread_stalls.kinds, 0, sizeof thread_stalls.kinds);
    thread_stalls.any = false;
    if (link_serial() != 0)
        stalls_after_present(&thread_stalls, begin_ns, end_ns);
}

/*
 * A wait for an earlier frame's work is how a program keeps few frames in flight. It stands for
 * GL's wait for a free buffer, and is the doing of the GPU or the display.
 */
static VkResult waited(struct vk_device *device, const char *name, enum wire_stall_kind kind,
                       uint64_t begin_ns, VkResult result)
{
    thread.uploading &= kind != WIRE_STALL_UPLOAD || result != VK_SUCCESS;
    if (link_serial() != 0 &&
        (result != VK_SUCCESS || !endings_offer(device, WIRE_BOUNDARY_FINISH, NULL, begin_ns)))
        stall_add(&thread_stalls, kind, name, clock_now_ns() - begin_ns);
    return result;
}

static enum wire_stall_kind kind_of_wait(const VkFence *fences, uint32_t count)
{
    bool of_this_frame = thread.fence_count > FENCES_MAX;

    for (uint32_t i = 0; i < count; i++) {
        if (thread.uploading && fences[i] == thread.upload_fence)
            return WIRE_STALL_UPLOAD;
        for (uint32_t j = 0; j < thread.fence_count && !of_this_frame; j++)
            of_this_frame = fences[i] == thread.fences[j];
    }
    return of_this_frame ? WIRE_STALL_SYNC : WIRE_STALL_ACQUIRE;
}

/* All results are in now, and for a program's last frames there is no later present. */
static VkResult went_idle(struct vk_device *device, const char *name, uint64_t begin_ns,
                          VkResult result)
{
    batches_collect_now(device);
    return waited(device, name, thread.uploading ? WIRE_STALL_UPLOAD : WIRE_STALL_SYNC, begin_ns,
                  result);
}

VkResult hook_DeviceWaitIdle(VkDevice handle)
{
    struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = clock_now_ns();

    return went_idle(device, "vkDeviceWaitIdle", begin_ns, NEXT(device, DeviceWaitIdle, handle));
}

VkResult hook_QueueWaitIdle(VkQueue queue)
{
    struct vk_device *const device = device_of(queue);
    const uint64_t begin_ns = clock_now_ns();

    return went_idle(device, "vkQueueWaitIdle", begin_ns, NEXT(device, QueueWaitIdle, queue));
}

VkResult hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
                            uint64_t timeout_ns)
{
    struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = clock_now_ns();
    const VkResult result = NEXT(device, WaitForFences, handle, count, fences, all, timeout_ns);

    if (count == 1 && fences[0] == thread.image_fence) {
        thread.display_ns += clock_now_ns() - begin_ns;
        return result;
    }
    return waited(device, "vkWaitForFences", kind_of_wait(fences, count), begin_ns, result);
}

/* Some programs spend a thread on this, which holds up no frame. */
VkResult hook_WaitForPresentKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t id,
                                uint64_t timeout_ns)
{
    const uint64_t begin_ns = clock_now_ns();
    const VkResult result =
        NEXT(device_of(handle), WaitForPresentKHR, handle, swapchain, id, timeout_ns);

    thread.display_ns += clock_now_ns() - begin_ns;
    return result;
}

static VkResult wait_semaphores(enum function function, VkDevice handle,
                                const VkSemaphoreWaitInfo *info, uint64_t timeout_ns)
{
    struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = clock_now_ns();

    return waited(device, "vkWaitSemaphores",
                  thread.submissions != 0 ? WIRE_STALL_SYNC : WIRE_STALL_ACQUIRE, begin_ns,
                  ((PFN_vkWaitSemaphores)device->next[function])(handle, info, timeout_ns));
}

VkResult hook_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout_ns)
{
    return wait_semaphores(FUNCTION_WaitSemaphores, handle, info, timeout_ns);
}

VkResult hook_WaitSemaphoresKHR(VkDevice handle, const VkSemaphoreWaitInfo *info,
                                uint64_t timeout_ns)
{
    return wait_semaphores(FUNCTION_WaitSemaphoresKHR, handle, info, timeout_ns);
}

VkResult hook_GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                                  size_t size, void *data, VkDeviceSize stride,
                                  VkQueryResultFlags flags)
{
    return STALLING(SYNC, device_of(handle), GetQueryPoolResults, handle, pool, first, count, size,
                    data, stride, flags);
}

VkResult hook_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    return STALLING(UPLOAD, device_of(handle), AllocateMemory, handle, info, allocator, made);
}

VkResult hook_MapMemory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                        VkDeviceSize size, VkMemoryMapFlags flags, void **mapped)
{
    return STALLING(UPLOAD, device_of(handle), MapMemory, handle, memory, offset, size, flags,
                    mapped);
}

VkResult hook_FlushMappedMemoryRanges(VkDevice handle, uint32_t count,
                                      const VkMappedMemoryRange *ranges)
{
    return STALLING(UPLOAD, device_of(handle), FlushMappedMemoryRanges, handle, count, ranges);
}
