#include "probe/vulkan/stalling.h"

#include "probe/link.h"
#include "probe/vulkan/device.h"
#include "probe/vulkan/endings.h"

#include <string.h>

_Thread_local struct stalls thread_stalls __attribute__((tls_model("initial-exec")));

/* The thread's last submission, if it was an upload and has not been waited for. */
static _Thread_local struct {
    bool pending;
    VkFence fence;
} upload __attribute__((tls_model("initial-exec")));

void stalling_note_submission(uint32_t kinds, VkFence fence)
{
    /* Clears and blits go with an upload, to make its mipmaps. */
    const uint32_t allowed = WORK_BIT(WORK_UPLOAD) | WORK_BIT(WORK_COPY) | WORK_BIT(WORK_CLEAR);

    upload.pending = (kinds & WORK_BIT(WORK_UPLOAD)) != 0 && (kinds & ~allowed) == 0;
    upload.fence = fence;
}

void stalling_next_frame(uint64_t begin_ns, uint64_t end_ns)
{
    if (thread_stalls.any)
        memset(thread_stalls.kinds, 0, sizeof thread_stalls.kinds);
    thread_stalls.any = false;
    if (link_serial() != 0)
        stalls_after_present(&thread_stalls, begin_ns, end_ns);
}

static VkResult waited(struct vk_device *device, const char *name, bool covers_upload,
                       uint64_t begin_ns, VkResult result)
{
    const bool uploading = upload.pending && covers_upload;

    upload.pending &= !uploading || result != VK_SUCCESS;
    if (link_serial() != 0 &&
        (result != VK_SUCCESS || !endings_offer(device, WIRE_BOUNDARY_FINISH, NULL, begin_ns)))
        stall_add(&thread_stalls, uploading ? WIRE_STALL_UPLOAD : WIRE_STALL_SYNC, name,
                  clock_now_ns() - begin_ns);
    return result;
}

/* All results are in now, and for a program's last frames there is no later present. */
static VkResult went_idle(struct vk_device *device, const char *name, uint64_t begin_ns,
                          VkResult result)
{
    batches_collect_now(device);
    return waited(device, name, true, begin_ns, result);
}

VkResult hook_DeviceWaitIdle(VkDevice handle)
{
    struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = clock_now_ns();

    return went_idle(device, "vkDeviceWaitIdle", begin_ns, NEXT(device, DeviceWaitIdle)(handle));
}

VkResult hook_QueueWaitIdle(VkQueue queue)
{
    struct vk_device *const device = device_of(queue);
    const uint64_t begin_ns = clock_now_ns();

    return went_idle(device, "vkQueueWaitIdle", begin_ns, NEXT(device, QueueWaitIdle)(queue));
}

VkResult hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
                            uint64_t timeout_ns)
{
    struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = clock_now_ns();
    bool covers_upload = false;

    for (uint32_t i = 0; i < count; i++)
        covers_upload |= fences[i] == upload.fence;
    return waited(device, "vkWaitForFences", covers_upload, begin_ns,
                  NEXT(device, WaitForFences)(handle, count, fences, all, timeout_ns));
}

static VkResult wait_semaphores(enum function function, VkDevice handle,
                                const VkSemaphoreWaitInfo *info, uint64_t timeout_ns)
{
    struct vk_device *const device = device_of(handle);
    const uint64_t begin_ns = clock_now_ns();

    return waited(device, "vkWaitSemaphores", false, begin_ns,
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
