/* Command buffers and queues. A submission is played at once, and its effects are dated. */
#include "tests/fake/vulkan/gpu.h"

#include "ipc/clock.h"
#include "tests/fake/fake.h"
#include "tests/fake/monitor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define US 1000
#define US_PER_WEIGHT 10
#define WEIGHT_OFFSET 12
#define NEVER INT64_MAX
#define ACQUIRED_IMAGES 3
#define UNREAD_SUBMISSIONS 1000

struct query {
    bool initialized;
    int64_t reset_ns;
    int64_t written_ns;
    uint64_t ticks;

    /* Until the reset has run. */
    bool was_initialized;
    uint64_t old_ticks;
};

struct command {
    enum {
        DRAW,
        WORK,
        STAMP,
        RESET,
        EXECUTE,
        BEGIN_PASS,
        END_PASS,
    } kind;
    uint32_t number; /* microseconds, queries or views */
    VkRenderingFlags flags;
    struct query *query;
    struct object *secondary;
};

struct execution {
    struct object *queue;
    uint32_t views; /* 0 outside a render pass */
    VkRenderingFlags flags;
    bool suspended;
};

static struct {
    int64_t draws, work_us, stamps, waits, presents;
} seen;

static int64_t idle_ns;

static int64_t now_ns(void)
{
    static int64_t start_ns;

    if (start_ns == 0)
        start_ns = (int64_t)clock_now_ns();
    return (int64_t)clock_now_ns() - start_ns;
}

static void wait_until(int64_t ns)
{
    require(ns != NEVER, "a fence that is waited for has been submitted");
    seen.waits++;
    if (ns > now_ns())
        fake_pass_time((ns - now_ns()) / US);
}

void gpu_report(void)
{
    fprintf(stderr, "draws=%" PRId64 " work=%" PRId64 " waits=%" PRId64 "\nstamps=%" PRId64 "\n",
            seen.draws, seen.work_us, seen.waits, seen.stamps);
}

static void add(struct object *buffer, struct command command)
{
    if (buffer->count == buffer->capacity) {
        buffer->capacity = 2 * buffer->capacity + 8;
        buffer->commands = reallocarray(buffer->commands, buffer->capacity, sizeof command);
        if (buffer->commands == NULL)
            abort();
    }
    buffer->commands[buffer->count++] = command;
}

static VkResult begin_buffer(struct object *buffer, const VkCommandBufferBeginInfo *info)
{
    require(!valid_loader_magic_value(buffer), "a buffer has the loader's dispatch pointer");
    require(buffer->ready_ns <= now_ns(), "a pending buffer is not recorded");
    buffer->usage = info->flags;
    buffer->submitted = false;
    buffer->count = 0;
    return VK_SUCCESS;
}

static VkResult reset_pool(VkDevice device, struct object *pool)
{
    (void)device;
    for (struct object *buffer = pool->next; buffer != NULL; buffer = buffer->next) {
        require(buffer->ready_ns <= now_ns(), "a pending buffer is not reset");
        buffer->count = 0;
    }
    return VK_SUCCESS;
}

void gpu_free_buffers(struct object *pool)
{
    reset_pool(NULL, pool);
    for (struct object *buffer; (buffer = pool->next) != NULL; object_free(buffer))
        pool->next = buffer->next;
}

static void push_constants(struct object *buffer, VkPipelineLayout layout,
                           VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                           const char *bytes)
{
    (void)layout, (void)stages, (void)offset, (void)size;
    memcpy(&buffer->weight, bytes + WEIGHT_OFFSET, sizeof buffer->weight);
}

static void draw(struct object *buffer)
{
    add(buffer, (struct command){DRAW, .number = (uint32_t)buffer->weight * US_PER_WEIGHT});
}

static void dispatch(struct object *buffer, uint32_t groups)
{
    add(buffer, (struct command){WORK, .number = groups});
}

static void update(struct object *buffer, VkBuffer to, VkDeviceSize offset, VkDeviceSize size)
{
    (void)to, (void)offset;
    add(buffer, (struct command){WORK, .number = (uint32_t)size});
}

/* The command with most parameters, which are to be 1, 2, 3 and so on. */
static void trace_rays(struct object *buffer, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                       uint64_t e, uint64_t f, uint64_t g, uint64_t h, uint64_t i, uint64_t j,
                       uint64_t k, uint32_t l, uint32_t m, uint32_t n)
{
    const uint64_t all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n};

    for (size_t at = 0; at < sizeof all / sizeof all[0]; at++)
        require(all[at] == at + 1, "arguments arrive as they were given");
    add(buffer, (struct command){WORK, .number = 1});
}

static void require_queries(const struct object *buffer)
{
    require(!buffer->pool->protected, "a protected buffer has no query");
    require(buffer->pool->family <= FAMILY_COMPUTE, "the family can reset and write queries");
}

static void write_timestamp(struct object *buffer, VkPipelineStageFlags stage,
                            const struct object *pool, uint32_t query)
{
    (void)stage;
    require_queries(buffer);
    add(buffer, (struct command){STAMP, .query = &pool->queries[query]});
}

static void reset_queries(struct object *buffer, const struct object *pool, uint32_t first,
                          uint32_t count)
{
    require_queries(buffer);
    add(buffer, (struct command){RESET, count, .query = &pool->queries[first]});
}

static void execute(struct object *buffer, uint32_t count, struct object *const *secondaries)
{
    for (uint32_t i = 0; i < count; i++)
        add(buffer, (struct command){EXECUTE, .secondary = secondaries[i]});
}

static void begin_pass(struct object *buffer, const VkRenderPassBeginInfo *info,
                       VkSubpassContents contents)
{
    add(buffer,
        (struct command){BEGIN_PASS, ((struct object *)info->renderPass)->views,
                         .flags = contents == VK_SUBPASS_CONTENTS_INLINE
                                      ? 0
                                      : VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT});
}

static void begin_rendering(struct object *buffer, const VkRenderingInfo *info)
{
    add(buffer, (struct command){BEGIN_PASS, (uint32_t)__builtin_popcount(info->viewMask),
                                 .flags = info->flags});
}

static void end_pass(struct object *buffer)
{
    add(buffer, (struct command){.kind = END_PASS});
}

static void stamp(const struct execution *at, struct query *queries)
{
    const int64_t ns = at->queue->ready_ns + US * setting("CLOCK_US", 1) -
                       (++seen.stamps >= setting("STEP_BACK", NEVER) ? (int64_t)NS_PER_S : 0);

    require(at->views == 0 || setting("VENDOR", 0) != TILE_BASED_VENDOR,
            "a tile-based GPU is not timed inside a pass");
    for (uint32_t view = 0; view == 0 || view < at->views; view++) {
        require(queries[view].written_ns == NEVER, "a query is reset before it is written");
        queries[view].written_ns = at->queue->ready_ns;
        queries[view].ticks = view == 0 ? (uint64_t)(ns / setting("PERIOD_NS", 1)) &
                                              UINT64_MAX >> (64 - setting("BITS", 64))
                                        : 0;
    }
}

static void reset(const struct execution *at, struct query *queries, uint32_t count)
{
    require(at->views == 0, "queries are reset outside render passes");
    for (struct query *query = queries; query < queries + count; query++) {
        require(query->written_ns <= now_ns(), "a query is not reset while it is outstanding");
        *query =
            (struct query){true, at->queue->ready_ns, NEVER, 0, query->initialized, query->ticks};
    }
}

// NOLINTNEXTLINE(misc-no-recursion): for secondaries
static void play(struct execution *at, struct object *buffer, bool primary)
{
    require(!buffer->submitted ||
                (buffer->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) == 0,
            "a buffer for one submission is submitted once");
    require(buffer->ready_ns <= now_ns() ||
                (buffer->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0,
            "a pending buffer is not submitted again");
    require(buffer->pool->family == at->queue->family, "a buffer goes to its own family");
    for (size_t i = 0; i < buffer->count; i++) {
        const struct command *const command = &buffer->commands[i];

        require(!at->suspended || (command->flags & VK_RENDERING_RESUMING_BIT) != 0,
                "nothing is between a suspended pass and its resumption");
        require(!primary ||
                    (at->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) == 0 ||
                    command->kind == EXECUTE || command->kind == END_PASS,
                "a subpass of secondaries has nothing else");
        if (command->kind == DRAW || command->kind == WORK) {
            at->queue->ready_ns += (int64_t)command->number * US;
            seen.work_us += command->number;
            seen.draws += command->kind == DRAW;
        } else if (command->kind == STAMP) {
            stamp(at, command->query);
        } else if (command->kind == RESET) {
            reset(at, command->query, command->number);
        } else if (command->kind == EXECUTE) {
            play(at, command->secondary, false);
        } else {
            at->suspended = (at->flags & VK_RENDERING_SUSPENDING_BIT) != 0;
            at->views = command->kind == BEGIN_PASS ? (uint32_t)max_u64(command->number, 1) : 0;
            at->flags = command->flags;
        }
    }
    buffer->submitted = true;
    buffer->ready_ns = at->queue->ready_ns;
}

static void hold_until(struct object *queue, int64_t ns)
{
    queue->ready_ns = ns > queue->ready_ns ? ns : queue->ready_ns;
}

/* The fake clock outruns the monitor. The probe has connected by the first submission. */
static VkResult end_submission(const struct object *queue, struct object *fence)
{
    static int socket;
    static unsigned submissions;

    if (socket == 0 && (socket = monitor_socket()) > 0)
        monitor_await_settings(socket);
    else if (socket > 0 && ++submissions % UNREAD_SUBMISSIONS == 0)
        monitor_await_reader(socket);
    idle_ns = queue->ready_ns > idle_ns ? queue->ready_ns : idle_ns;
    if (fence != NULL) {
        require(fence->ready_ns == NEVER, "a fence is reset before it is submitted");
        fence->ready_ns = queue->ready_ns;
    }
    return VK_SUCCESS;
}

static VkResult submit(struct object *queue, uint32_t count, const VkSubmitInfo *infos,
                       struct object *fence)
{
    struct execution at = {.queue = queue};

    hold_until(queue, now_ns());
    for (const VkSubmitInfo *info = infos; count-- > 0; info++) {
        for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
            hold_until(queue, ((struct object *)info->pWaitSemaphores[i])->ready_ns);
        for (uint32_t i = 0; i < info->commandBufferCount; i++)
            play(&at, (struct object *)info->pCommandBuffers[i], true);
        for (uint32_t i = 0; i < info->signalSemaphoreCount; i++)
            ((struct object *)info->pSignalSemaphores[i])->ready_ns = queue->ready_ns;
    }
    return end_submission(queue, fence);
}

/* No workload gives this one semaphores. */
static VkResult submit_2(struct object *queue, uint32_t count, const VkSubmitInfo2 *infos,
                         struct object *fence)
{
    struct execution at = {.queue = queue};

    hold_until(queue, now_ns());
    for (const VkSubmitInfo2 *info = infos; count-- > 0; info++)
        for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
            play(&at, (struct object *)info->pCommandBufferInfos[i].commandBuffer, true);
    return end_submission(queue, fence);
}

static VkResult create_queries(VkDevice device, const VkQueryPoolCreateInfo *info,
                               const void *allocator, struct object **made)
{
    (void)device, (void)allocator;
    if (setting("NO_MEMORY", 0) != 0)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    *made = object_make();
    (*made)->queries = calloc(info->queryCount, sizeof(struct query));
    return VK_SUCCESS;
}

static VkResult get_results(VkDevice device, const struct object *pool, uint32_t first,
                            uint32_t count, size_t size, uint64_t *results, VkDeviceSize stride,
                            VkQueryResultFlags flags)
{
    (void)device, (void)size, (void)stride;
    require(flags == VK_QUERY_RESULT_64_BIT, "results are not waited for");
    for (uint32_t i = 0; i < count; i++) {
        const struct query *const query = &pool->queries[first + i];
        const bool stale = now_ns() < query->reset_ns;

        require(stale ? query->was_initialized : query->initialized,
                "a query is reset before it is read");
        if (!stale && now_ns() < query->written_ns)
            return VK_NOT_READY;
        results[i] = stale ? query->old_ticks : query->ticks;
    }
    return VK_SUCCESS;
}

static VkResult create_fence(VkDevice device, const VkFenceCreateInfo *info, const void *allocator,
                             struct object **made)
{
    (void)device, (void)allocator;
    *made = object_make();
    (*made)->ready_ns = (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0 ? 0 : NEVER;
    return VK_SUCCESS;
}

static VkResult reset_fences(VkDevice device, uint32_t count, struct object *const *fences)
{
    (void)device;
    for (uint32_t i = 0; i < count; i++)
        fences[i]->ready_ns = NEVER;
    return VK_SUCCESS;
}

static VkResult get_fence_status(VkDevice device, const struct object *fence)
{
    (void)device;
    return fence->ready_ns <= now_ns() ? VK_SUCCESS : VK_NOT_READY;
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, struct object *const *fences)
{
    (void)device;
    for (uint32_t i = 0; i < count; i++)
        wait_until(fences[i]->ready_ns);
    return VK_SUCCESS;
}

static VkResult wait_idle(void)
{
    wait_until(idle_ns);
    return VK_SUCCESS;
}

static VkResult acquire(VkDevice device, struct object *swapchain, uint64_t timeout_ns,
                        struct object *semaphore, struct object *fence, uint32_t *index)
{
    (void)device, (void)timeout_ns;
    if (fence != NULL)
        fence->ready_ns = now_ns() + US * setting("ACQUIRE_US", 0);
    else
        fake_pass_time(setting("ACQUIRE_US", 0));
    if (semaphore != NULL)
        semaphore->ready_ns = now_ns();
    *index = (uint32_t)(swapchain->count++ % ACQUIRED_IMAGES);
    return VK_SUCCESS;
}

static VkResult get_images(VkDevice device, VkSwapchainKHR swapchain, uint32_t *count)
{
    (void)device, (void)swapchain;
    *count = ACQUIRED_IMAGES;
    return VK_SUCCESS;
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    const VkResult result =
        ++seen.presents == setting("OUT_OF_DATE", 0) ? VK_ERROR_OUT_OF_DATE_KHR : VK_SUCCESS;

    (void)queue;
    fake_pass_time(FAKE_SWAP_US);
    for (uint32_t i = 0; info->pResults != NULL && i < info->swapchainCount; i++)
        info->pResults[i] = i + 1 == info->swapchainCount ? result : VK_SUCCESS;
    return result;
}

static VkResult wait_for_present(void)
{
    fake_pass_time(setting("ACQUIRE_US", 0));
    return VK_SUCCESS;
}

const struct function gpu_functions[] = {
    FUNCTION("AcquireNextImageKHR", acquire),
    FUNCTION("BeginCommandBuffer", begin_buffer),
    FUNCTION("CmdBeginRenderPass", begin_pass),
    FUNCTION("CmdBeginRenderingKHR", begin_rendering),
    FUNCTION("CmdDispatch", dispatch),
    FUNCTION("CmdDraw", draw),
    FUNCTION("CmdEndRenderPass", end_pass),
    FUNCTION("CmdEndRenderingKHR", end_pass),
    FUNCTION("CmdExecuteCommands", execute),
    FUNCTION("CmdPushConstants", push_constants),
    FUNCTION("CmdResetQueryPool", reset_queries),
    FUNCTION("CmdTraceRaysNV", trace_rays),
    FUNCTION("CmdUpdateBuffer", update),
    FUNCTION("CmdWriteTimestamp", write_timestamp),
    FUNCTION("CreateFence", create_fence),
    FUNCTION("CreateQueryPool", create_queries),
    FUNCTION("DeviceWaitIdle", wait_idle),
    FUNCTION("GetFenceStatus", get_fence_status),
    FUNCTION("GetQueryPoolResults", get_results),
    FUNCTION("GetSwapchainImagesKHR", get_images),
    FUNCTION("QueuePresentKHR", present),
    FUNCTION("QueueSubmit", submit),
    FUNCTION("QueueSubmit2", submit_2),
    FUNCTION("QueueSubmit2KHR", submit_2),
    FUNCTION("QueueWaitIdle", wait_idle),
    FUNCTION("ResetCommandPool", reset_pool),
    FUNCTION("ResetFences", reset_fences),
    FUNCTION("WaitForFences", wait_for_fences),
    FUNCTION("WaitForPresentKHR", wait_for_present),
    {NULL, NULL},
};
