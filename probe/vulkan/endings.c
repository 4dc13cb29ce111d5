#include "probe/vulkan/endings.h"

#include "probe/boundary.h"
#include "probe/vulkan/stalling.h"

#include <errno.h>
#include <string.h>

bool endings_is_marker(const char *label)
{
    return label != NULL && strcmp(label, "vr-marker,frame_end,type,application") == 0;
}

static void take_frame(struct vk_device *device, uint64_t begin_ns)
{
    struct batch_list frame = TAILQ_HEAD_INITIALIZER(frame);

    stalling_end_frame(device, begin_ns);
    device->unpresented.stalls = thread_stalls;
    batches_claim(&device->batches, NULL, 0, &frame);
    rounds_take_frame(device, &device->unpresented, &frame);
    TAILQ_CONCAT(&device->batches.running, &frame, link);
    batches_collect(device);
}

bool endings_offer(struct vk_device *device, enum wire_boundary boundary, const struct work *added,
                   uint64_t begin_ns)
{
    const uint32_t wanted = boundary_wanted();

    if (wanted == 0)
        return false;

    const uint64_t end_ns = clock_now_ns();
    const int error = errno;
    struct lane *const lane = &device->unpresented;

    pthread_mutex_lock(&device->batches.lock);
    if (added != NULL) {
        lane->work.draws += added->draws;
        lane->work.others += added->others;
    }
    const bool ends = boundary_ends_frame(lane, boundary);
    if (ends)
        take_frame(device, begin_ns);
    if ((wanted & BOUNDARY_BIT(boundary)) != 0)
        boundary_offer(lane, boundary, &device->core, begin_ns, end_ns);
    if (ends) {
        rounds_prepare(device, lane);
        stalling_next_frame(begin_ns, end_ns);
    }
    pthread_mutex_unlock(&device->batches.lock);
    errno = error;
    return ends;
}

void hook_QueueInsertDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
    struct vk_device *const device = device_of(queue);

    NEXT(device, QueueInsertDebugUtilsLabelEXT, queue, label);
    if (endings_is_marker(label->pLabelName))
        endings_offer(device, WIRE_BOUNDARY_MARKER, NULL, clock_now_ns());
}

void endings_destroy(struct vk_device *device)
{
    const int error = errno;

    frames_destroy((struct surface_key){&device->unpresented, 0});
    plan_discard(&device->unpresented.plan);
    errno = error;
}
