#include "probe/vulkan/marks.h"

#include "probe/vulkan/device.h"

/* The slot that has the key, or the empty one where it would go. */
static size_t slot_of(const struct marks *marks, uint64_t key)
{
    size_t slot = key % MARK_SLOTS;

    while (marks->keys[slot] != 0 && marks->keys[slot] != key)
        slot = (slot + 1) % MARK_SLOTS;
    return slot;
}

void marks_set(struct vk_device *device, const struct mark *marks, uint32_t count)
{
    struct marks *const self = &device->marks;

    device_lock(device);
    for (size_t slot = 0; slot < MARK_SLOTS; slot++)
        if (self->keys[slot] != 0)
            self->keys[slot] = 0;
    for (uint32_t i = 0; i < count; i++) {
        self->items[i] = marks[i];
        self->keys[slot_of(self, marks[i].key)] = marks[i].key;
    }
    self->count = count;
    self->unused = count;
    device_unlock(device);
}

bool marks_have_key(const struct marks *marks, uint64_t key)
{
    return marks->keys[slot_of(marks, key)] != 0;
}

struct mark marks_use(struct vk_device *device, const struct step_call *call)
{
    struct marks *const self = &device->marks;
    struct mark used = {0};

    if (!marks_have(self, call))
        return used;
    device_lock(device);
    for (struct mark *mark = self->items; mark < self->items + self->count; mark++) {
        if (mark->calls != 0 && (mark->key == call->key || mark->key == call->loose_key) &&
            mark->twins-- == 0) {
            used = *mark;
            mark->calls = 0;
            self->unused--;
        }
    }
    device_unlock(device);
    return used;
}
