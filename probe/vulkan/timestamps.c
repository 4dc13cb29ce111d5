#include "probe/vulkan/timestamps.h"

#include "probe/debug.h"
#include "probe/vulkan/device.h"

#include <stdatomic.h>
#include <string.h>

#define BRACKET_QUERIES 2

/* A pair has two timestamps, and two more for stamp(). */
#define PAIR_STAMPS 4
#define PAIR_QUERIES (PAIR_STAMPS * VIEWS_MAX)

#define QUERY_COUNT (BRACKETS_MAX * BRACKET_QUERIES + PAIRS_MAX * PAIR_QUERIES)
#define RESULT_SIZE ((VkDeviceSize)sizeof(uint64_t))

/*
 * At this stage a timestamp comes after all earlier work on the queue, and after the batch's
 * semaphores, whatever stage they are waited for at. So an opening one leaves out both.
 */
#define STAGE VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT

/* Any buffer can have coherent memory, and the first such type is the plainest. */
static uint32_t memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed)
{
    const VkMemoryPropertyFlags coherent =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t chosen = 0;

    for (uint32_t type = memory->memoryTypeCount; type-- > 0;)
        if ((allowed >> type & 1) != 0 &&
            (memory->memoryTypes[type].propertyFlags & coherent) == coherent)
            chosen = type;
    return chosen;
}

static bool make_results(struct vk_device *device, struct timestamps *self)
{
    const VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = QUERY_COUNT * RESULT_SIZE,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkMemoryRequirements needs;
    void *mapped;

    if (NEXT(device, CreateBuffer, device->handle, &buffer, NULL, &self->buffer) != VK_SUCCESS)
        return false;
    NEXT(device, GetBufferMemoryRequirements, device->handle, self->buffer, &needs);

    const VkMemoryAllocateInfo memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = memory_type(&device->memory, needs.memoryTypeBits),
    };
    if (NEXT(device, AllocateMemory, device->handle, &memory, NULL, &self->memory) != VK_SUCCESS ||
        NEXT(device, BindBufferMemory, device->handle, self->buffer, self->memory, 0) !=
            VK_SUCCESS ||
        NEXT(device, MapMemory, device->handle, self->memory, 0, VK_WHOLE_SIZE, 0, &mapped) !=
            VK_SUCCESS)
        return false;
    self->results = memset(mapped, 0, QUERY_COUNT * RESULT_SIZE);
    return true;
}

static bool make_objects(struct vk_device *device, struct timestamps *self)
{
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = QUERY_COUNT,
    };
    const VkEventCreateInfo event = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};

    for (uint32_t i = PAIRS_MAX; i-- > 0;) {
        self->pairs[i].query = BRACKETS_MAX * BRACKET_QUERIES + i * PAIR_QUERIES;
        self->pairs[i].next = self->spare_pairs;
        self->spare_pairs = &self->pairs[i];
    }
    return NEXT(device, CreateQueryPool, device->handle, &queries, NULL, &self->queries) ==
               VK_SUCCESS &&
           (device->renderer != RENDERER_SOFTWARE ||
            (NEXT(device, CreateEvent, device->handle, &event, NULL, &self->event) == VK_SUCCESS &&
             make_results(device, self)));
}

bool timestamps_prepare(struct vk_device *device)
{
    struct timestamps *const self = &device->timestamps;

    if (self->ready)
        return true;
    device_lock(device);
    if (!self->tried) {
        self->ready = make_objects(device, self);
        probe_debug("Vulkan timestamps: %s", self->ready ? "ready" : "out of memory");
    }
    self->tried = true;
    device_unlock(device);
    return self->ready;
}

void timestamps_destroy(struct vk_device *device)
{
    const struct timestamps *const self = &device->timestamps;

    if (!self->tried)
        return;
    for (uint32_t i = 0; i < FAMILIES_MAX; i++)
        NEXT(device, DestroyCommandPool, device->handle, self->pools[i], NULL);
    NEXT(device, DestroyQueryPool, device->handle, self->queries, NULL);
    NEXT(device, DestroyEvent, device->handle, self->event, NULL);
    NEXT(device, DestroyBuffer, device->handle, self->buffer, NULL);
    NEXT(device, FreeMemory, device->handle, self->memory, NULL);
}

/* The renderer waits for these results, never the program. */
static void copy_results(struct vk_device *device, VkCommandBuffer buffer, uint32_t first,
                         uint32_t count)
{
    NEXT(device, CmdCopyQueryPoolResults, buffer, device->timestamps.queries, first, count,
         device->timestamps.buffer, first * RESULT_SIZE, RESULT_SIZE,
         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

/* Makes the results so far visible to the host, before any later one is written. */
static void publish(struct vk_device *device, VkCommandBuffer buffer)
{
    const VkBufferMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .buffer = device->timestamps.buffer,
        .size = VK_WHOLE_SIZE,
    };

    NEXT(device, CmdPipelineBarrier, buffer, VK_PIPELINE_STAGE_TRANSFER_BIT,
         VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 0, NULL, 1, &barrier, 0,
         NULL);
}

/* Returns false if they are not all there. */
static bool read_results(const struct vk_device *device, uint32_t first, uint32_t count,
                         uint64_t *ticks)
{
    const struct timestamps *const self = &device->timestamps;

    if (device->renderer != RENDERER_SOFTWARE)
        return NEXT(device, GetQueryPoolResults, device->handle, self->queries, first, count,
                    count * sizeof *ticks, ticks, RESULT_SIZE,
                    VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++)
        ticks[i] = atomic_load_explicit(&self->results[first + i], memory_order_acquire);
    return true;
}

static bool record_bracket(struct vk_device *device, const struct bracket *bracket)
{
    /* It is reused as soon as its results are in, which no fence has confirmed. */
    const VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
    };
    const struct timestamps *const self = &device->timestamps;

    if (NEXT(device, BeginCommandBuffer, bracket->opening, &begin) != VK_SUCCESS)
        return false;
    NEXT(device, CmdResetQueryPool, bracket->opening, self->queries, bracket->query, 2);
    NEXT(device, CmdWriteTimestamp, bracket->opening, STAGE, self->queries, bracket->query);
    /* Without a barrier, lavapipe would take the timestamp along with the first draw. */
    if (device->renderer == RENDERER_SOFTWARE)
        publish(device, bracket->opening);
    if (NEXT(device, EndCommandBuffer, bracket->opening) != VK_SUCCESS ||
        NEXT(device, BeginCommandBuffer, bracket->closing, &begin) != VK_SUCCESS)
        return false;
    NEXT(device, CmdWriteTimestamp, bracket->closing, STAGE, self->queries, bracket->query + 1);
    if (device->renderer == RENDERER_SOFTWARE) {
        copy_results(device, bracket->closing, bracket->query, 2);
        publish(device, bracket->closing);
    }
    return NEXT(device, EndCommandBuffer, bracket->closing) == VK_SUCCESS;
}

static struct bracket *make_bracket(struct vk_device *device, uint32_t family)
{
    const VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = family,
    };
    struct timestamps *const self = &device->timestamps;
    struct bracket *const bracket = &self->brackets[self->brackets_made];
    VkCommandPool *const pool = &self->pools[family];

    if (self->brackets_made == BRACKETS_MAX ||
        (*pool == VK_NULL_HANDLE &&
         NEXT(device, CreateCommandPool, device->handle, &info, NULL, pool) != VK_SUCCESS))
        return NULL;
    bracket->family = family;
    bracket->query = self->brackets_made++ * BRACKET_QUERIES;
    bracket->opening = device_allocate_buffer(device, *pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    bracket->closing = device_allocate_buffer(device, *pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    return bracket->opening != NULL && bracket->closing != NULL && record_bracket(device, bracket)
               ? bracket
               : NULL;
}

struct bracket *bracket_take(struct vk_device *device, uint32_t family)
{
    struct bracket **place = &device->timestamps.spare_brackets;

    device_lock(device);
    while (*place != NULL && (*place)->family != family)
        place = &(*place)->next;

    struct bracket *const bracket = *place != NULL ? *place : make_bracket(device, family);
    if (*place != NULL)
        *place = bracket->next;
    device_unlock(device);
    if (bracket != NULL)
        bracket->done = false;
    return bracket;
}

void bracket_give(struct vk_device *device, struct bracket *bracket)
{
    device_lock(device);
    bracket->next = device->timestamps.spare_brackets;
    device->timestamps.spare_brackets = bracket;
    device_unlock(device);
}

bool bracket_is_done(const struct vk_device *device, struct bracket *bracket)
{
    uint64_t ticks[2];

    if (bracket->done || !read_results(device, bracket->query, 2, ticks))
        return bracket->done;
    /* Until its reset has run, a query is available with the result that it had before. */
    if (ticks[0] == bracket->ticks[0] || ticks[1] == bracket->ticks[1])
        return false;
    bracket->ticks[0] = ticks[0];
    bracket->ticks[1] = ticks[1];
    bracket->primed = bracket->done = true;
    return true;
}

/*
 * lavapipe shades vertices beside earlier work, and takes a timestamp along with later work. It
 * finishes all that it has at a wait for an event, which unlike a barrier is allowed in any pass.
 * Some validation layers reject any such wait in a secondary buffer.
 */
static void drain(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pair)
{
    if (device->renderer == RENDERER_SOFTWARE && !pair->doubled)
        NEXT(device, CmdWaitEvents, buffer, 1, &device->timestamps.event, STAGE, STAGE, 0, NULL, 0,
             NULL, 0, NULL);
}

/* Writes a pair's first or second timestamp. A further one makes lavapipe take it by itself. */
static void stamp(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pair,
                  uint32_t which)
{
    VkQueryPool queries = device->timestamps.queries;

    NEXT(device, CmdWriteTimestamp, buffer, STAGE, queries, pair->query + which * pair->views);
    if (pair->doubled)
        NEXT(device, CmdWriteTimestamp, buffer, STAGE, queries,
             pair->query + (2 + which) * pair->views);
    drain(device, buffer, pair);
}

struct pair *pair_open(struct vk_device *device, VkCommandBuffer buffer, bool secondary,
                       uint32_t views)
{
    struct timestamps *const self = &device->timestamps;

    device_lock(device);

    struct pair *const pair = self->spare_pairs;
    if (pair != NULL)
        self->spare_pairs = pair->next;
    device_unlock(device);
    if (pair == NULL)
        return NULL;
    *pair = (struct pair){.holders = 1,
                          .query = pair->query,
                          .views = views,
                          .doubled = secondary && device->renderer == RENDERER_SOFTWARE};
    for (uint32_t i = 0; self->results != NULL && i < 2 * views; i++)
        atomic_store_explicit(&self->results[pair->query + i], 0, memory_order_relaxed);
    drain(device, buffer, pair);
    stamp(device, buffer, pair, 0);
    return pair;
}

void pair_close(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pair)
{
    stamp(device, buffer, pair, 1);
}

void pairs_record_start(struct vk_device *device, VkCommandBuffer buffer)
{
    if (device->renderer == RENDERER_SOFTWARE)
        NEXT(device, CmdSetEvent, buffer, device->timestamps.event, STAGE);
}

void pair_record_reset(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pair)
{
    const struct timestamps *const self = &device->timestamps;
    const uint32_t stamps = pair->doubled ? PAIR_STAMPS : 2;

    NEXT(device, CmdResetQueryPool, buffer, self->queries, pair->query, stamps * pair->views);
}

/* A software renderer's first view stands for all, so the others' results stay 0. */
void pairs_record_copy(struct vk_device *device, VkCommandBuffer buffer, const struct pair *pairs)
{
    for (const struct pair *pair = pairs; pair != NULL; pair = pair->next)
        for (uint32_t which = 0; which < 2; which++)
            copy_results(device, buffer, pair->query + which * pair->views, 1);
    publish(device, buffer);
}

/* A driver times each view, or the first and writes 0 for the rest. The sum is right for both. */
uint64_t pair_read(const struct vk_device *device, const struct pair *pair)
{
    uint64_t results[PAIR_QUERIES] = {0};
    uint64_t ticks = 0;

    if (!read_results(device, pair->query, 2 * pair->views, results))
        return 0;
    for (uint32_t view = 0; view < pair->views; view++)
        ticks += (results[pair->views + view] - results[view]) & device->tick_mask;
    return ticks;
}

void pair_release(struct vk_device *device, struct pair *pair)
{
    if (--pair->holders != 0)
        return;
    device_lock(device);
    pair->next = device->timestamps.spare_pairs;
    device->timestamps.spare_pairs = pair;
    device_unlock(device);
}
