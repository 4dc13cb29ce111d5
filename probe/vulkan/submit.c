/* Puts our command buffers round each batch that the program submits. */
#include "ipc/clock.h"
#include "probe/link.h"
#include "probe/vulkan/device.h"
#include "probe/vulkan/endings.h"
#include "probe/vulkan/queue.h"
#include "probe/vulkan/stalling.h"

#include <errno.h>
#include <stdlib.h>

#define OWN_BUFFERS_MAX (sizeof(struct batch_ends) / sizeof(VkCommandBuffer))

/* The start of VkFrameBoundaryEXT, which is newer than some headers that we build with. */
#define FRAME_BOUNDARY_TYPE ((VkStructureType)1000375001)
#define FRAME_BOUNDARY_END 1
struct frame_boundary {
    VkBaseInStructure base;
    VkFlags flags;
};

struct submission {
    struct vk_device *device;
    VkQueue handle;
    const struct queue *queue;
    struct batch_list batches;
    uint64_t begin_ns;
    bool ends_frame;
};

/* Returns `size` bytes for our version of the call, or NULL if it is to go by as it is. */
static void *begin(struct submission *self, VkQueue handle, size_t size)
{
    struct vk_device *const device = device_of(handle);
    struct queue *const queue = object_record(objects_get(QUEUE_OBJECT(device, handle)));
    const int error = errno;

    *self = (struct submission){.device = device, .handle = handle, .queue = queue};
    TAILQ_INIT(&self->batches);
    if (link_serial() == 0)
        link_attach(clock_now_ns());
    errno = error;
    /* If a monitor has left, buffers may still have timestamps that need their reset. */
    if ((link_serial() == 0 && !device->timestamps.ready) || queue == NULL)
        return NULL;
    if (size > queue->room_size) {
        free(queue->room);
        queue->room = malloc(2 * size);
        queue->room_size = queue->room != NULL ? 2 * size : 0;
    }
    return queue->room;
}

static struct batch *begin_batch(struct submission *self, const void *chain, uint32_t buffer_count)
{
    const struct frame_boundary *const boundary = chain_find(chain, FRAME_BOUNDARY_TYPE);

    self->ends_frame |= boundary != NULL && (boundary->flags & FRAME_BOUNDARY_END) != 0;
    return buffer_count != 0 ? batch_begin(self->device, self->queue->family, &self->batches)
                             : NULL;
}

static VkResult end(struct submission *self, VkFence fence, VkResult result)
{
    struct work work = {0};
    uint32_t kinds = 0;
    const struct batch *batch;

    TAILQ_FOREACH (batch, &self->batches, link) {
        work.draws += batch->now.draws;
        kinds |= batch->now.kinds;
        self->ends_frame |= batch->now.ends_frame;
        self->begin_ns = batch->now.time_ns;
    }
    work.others = (kinds & ~WORK_BIT(WORK_DRAW)) != 0;
    if (!TAILQ_EMPTY(&self->batches)) {
        batches_submitted(self->device, self->handle, &self->batches, result == VK_SUCCESS);
        stalling_note_submission(kinds, fence);
    }
    if (result == VK_SUCCESS && self->begin_ns != 0)
        endings_offer(self->device, WIRE_BOUNDARY_FLUSH, &work, self->begin_ns);
    if (result == VK_SUCCESS && self->ends_frame)
        endings_offer(self->device, WIRE_BOUNDARY_MARKER, NULL, clock_now_ns());
    return result;
}

/* Lays out a batch in `buffers`, where the program's own start at index 2. Returns the count. */
static uint32_t surround(struct batch_ends ends, VkCommandBuffer **buffers, uint32_t count)
{
    *buffers += 2;
    for (size_t i = 0; i < 2; i++) {
        if (ends.before[1 - i] != NULL) {
            *--*buffers = ends.before[1 - i];
            count++;
        }
        if (ends.after[i] != NULL)
            (*buffers)[count++] = ends.after[i];
    }
    return count;
}

/*
 * A VkDeviceGroupSubmitInfo repeats the number of buffers, somewhere in a chain that we can't
 * rebuild. Such a batch is not timed, but the timestamps that are in it must still be reset.
 */
static void reset_apart(const struct submission *self, struct batch_ends ends)
{
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = ends.before,
    };

    if (ends.before[0] != NULL)
        NEXT(self->device, QueueSubmit, self->handle, 1, &info, VK_NULL_HANDLE);
}

static void rewrite(struct submission *self, VkSubmitInfo *info, VkCommandBuffer *buffers)
{
    struct batch *const batch = begin_batch(self, info->pNext, info->commandBufferCount);
    const bool fixed = chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) != NULL;

    if (batch == NULL)
        return;
    batch->now.unmeasured = fixed;
    batch->steps.whole &= !fixed;
    for (uint32_t i = 0; i < info->signalSemaphoreCount && i < BATCH_SIGNALS_MAX; i++)
        batch->now.signals[i] = info->pSignalSemaphores[i];
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        buffers[2 + i] = batch_add(batch, info->pCommandBuffers[i]);

    const struct batch_ends ends = batch_end(self->device, batch);
    if (fixed) {
        reset_apart(self, ends);
    } else {
        info->commandBufferCount = surround(ends, &buffers, info->commandBufferCount);
        info->pCommandBuffers = buffers;
    }
}

VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    struct submission self;
    size_t size = count * sizeof *infos;

    for (uint32_t i = 0; i < count; i++)
        size += (infos[i].commandBufferCount + OWN_BUFFERS_MAX) * sizeof(VkCommandBuffer);

    VkSubmitInfo *const ours = begin(&self, queue, size);
    if (ours != NULL) {
        VkCommandBuffer *buffers = (VkCommandBuffer *)(ours + count);

        for (uint32_t i = 0; i < count; i++) {
            ours[i] = infos[i];
            rewrite(&self, &ours[i], buffers);
            buffers += infos[i].commandBufferCount + OWN_BUFFERS_MAX;
        }
        infos = ours;
    }
    return end(&self, fence, NEXT(self.device, QueueSubmit, queue, count, infos, fence));
}

static uint32_t add_own(const VkCommandBuffer own[2], VkCommandBufferSubmitInfo *buffers,
                        uint32_t count)
{
    for (size_t i = 0; i < 2; i++)
        if (own[i] != NULL)
            buffers[count++] = (VkCommandBufferSubmitInfo){
                .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = own[i]};
    return count;
}

static void rewrite_2(struct submission *self, VkSubmitInfo2 *info,
                      VkCommandBufferSubmitInfo *buffers)
{
    struct batch *const batch = begin_batch(self, info->pNext, info->commandBufferInfoCount);

    if (batch == NULL)
        return;
    for (uint32_t i = 0; i < info->signalSemaphoreInfoCount && i < BATCH_SIGNALS_MAX; i++)
        batch->now.signals[i] = info->pSignalSemaphoreInfos[i].semaphore;
    for (uint32_t i = 0; i < info->commandBufferInfoCount; i++) {
        buffers[2 + i] = info->pCommandBufferInfos[i];
        buffers[2 + i].commandBuffer = batch_add(batch, buffers[2 + i].commandBuffer);
    }
    const struct batch_ends ends = batch_end(self->device, batch);

    buffers += (ends.before[0] == NULL) + (ends.before[1] == NULL);
    info->pCommandBufferInfos = buffers;
    info->commandBufferInfoCount = add_own(
        ends.after, buffers, add_own(ends.before, buffers, 0) + info->commandBufferInfoCount);
}

static VkResult submit_2(enum function function, VkQueue queue, uint32_t count,
                         const VkSubmitInfo2 *infos, VkFence fence)
{
    struct submission self;
    size_t size = count * sizeof *infos;

    for (uint32_t i = 0; i < count; i++)
        size +=
            (infos[i].commandBufferInfoCount + OWN_BUFFERS_MAX) * sizeof(VkCommandBufferSubmitInfo);

    VkSubmitInfo2 *const ours = begin(&self, queue, size);
    if (ours != NULL) {
        VkCommandBufferSubmitInfo *buffers = (VkCommandBufferSubmitInfo *)(ours + count);

        for (uint32_t i = 0; i < count; i++) {
            ours[i] = infos[i];
            rewrite_2(&self, &ours[i], buffers);
            buffers += infos[i].commandBufferInfoCount + OWN_BUFFERS_MAX;
        }
        infos = ours;
    }
    return end(&self, fence,
               ((PFN_vkQueueSubmit2)self.device->next[function])(queue, count, infos, fence));
}

VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    return submit_2(FUNCTION_QueueSubmit2, queue, count, infos, fence);
}

VkResult hook_QueueSubmit2KHR(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos,
                              VkFence fence)
{
    return submit_2(FUNCTION_QueueSubmit2KHR, queue, count, infos, fence);
}
