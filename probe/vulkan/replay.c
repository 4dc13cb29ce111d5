#include "probe/vulkan/replay.h"

#include "ipc/clock.h"
#include "probe/vulkan/kits.h"

/* A layout's number says when it was made, so one that has taken over a handle is told apart. */
static bool layout_lives(const struct recording *original, VkPipelineLayout layout)
{
    const uint64_t number = objects_get(OBJECT(original->device, PIPELINE_LAYOUT, layout));

    return number != 0 && number <= original->layouts_made;
}

static bool is_replayable(const struct recording *original)
{
    VkPipelineLayout checked = VK_NULL_HANDLE;

    if (!original->journal.whole || original->device->misses_commands)
        return false;
    for (const struct entry *entry = original->journal.first; entry != NULL; entry = entry->next) {
        if (entry->layout != VK_NULL_HANDLE && entry->layout != checked) {
            if (!layout_lives(original, entry->layout))
                return false;
            checked = entry->layout;
        }
    }
    return true;
}

/* Returns NULL on failure. */
static struct recording *make_copy(const struct recording *original, struct kit **kit)
{
    struct vk_device *const device = original->device;

    if (!is_replayable(original) ||
        (*kit == NULL && (*kit = kit_take(device, original->family)) == NULL))
        return NULL;

    struct recording *const copy = kit_begin(device, *kit, original->secondary, original->begin);
    if (copy == NULL)
        return NULL;
    for (const struct entry *entry = original->journal.first; entry != NULL; entry = entry->next) {
        copy->site = entry->site;
        entry->replay(copy, entry->arguments);
    }
    return recording_end(copy) == VK_SUCCESS && !copy->now.spoiled ? copy : NULL;
}

static bool is_marked(const struct recording *recording)
{
    const struct marks *const marks = &recording->device->marks;
    const struct steps *const steps = &recording->steps;

    for (size_t i = 0; recording->journal.whole && marks->unused != 0 && i < steps->count; i++)
        if (steps->items[i].type == STEP_CALL && marks_have(marks, &steps->items[i].call))
            return true;
    return false;
}

struct recording *replay_if_marked(struct recording *original, struct kit **kit)
{
    struct recording *const copy = is_marked(original) ? make_copy(original, kit) : NULL;

    return copy != NULL ? copy : original;
}

static void execute_one(struct recording *recording, struct recording *secondary)
{
    struct contents *const now = &recording->now;

    /* To execute such a buffer in ours would make the program's own primary invalid. */
    if (recording->is_copy && !secondary->now.simultaneous)
        secondary = make_copy(secondary, &now->kit);
    else if (now->stamping)
        secondary = replay_if_marked(secondary, &now->kit);
    if (secondary == NULL) {
        now->spoiled = true;
        return;
    }
    recording_include(recording, secondary);
    NEXT(recording->device, CmdExecuteCommands, recording->handle, 1, &secondary->handle);
    recording_called(recording);
}

bool replay_execute(struct recording *recording, uint32_t count, const VkCommandBuffer *buffers)
{
    const struct contents *const now = &recording->now;
    struct marks *const marks = &recording->device->marks;

    if (!recording->is_copy && now->open == NULL && !(now->stamping && marks->unused != 0)) {
        for (uint32_t i = 0; i < count; i++)
            recording_include(recording, recording_of(buffers[i]));
        return false;
    }
    const uint64_t start_ns = clock_now_ns();

    for (uint32_t i = 0; i < count; i++)
        execute_one(recording, recording_of(buffers[i]));
    /* A copy is charged for as a whole. */
    if (!recording->is_copy)
        marks->cost_ns += clock_now_ns() - start_ns;
    return true;
}
