#include "probe/vulkan/batches.h"

#include "ipc/clock.h"
#include "probe/link.h"
#include "probe/lock.h"
#include "probe/vulkan/kits.h"
#include "probe/vulkan/replay.h"

#include <stdlib.h>

/* Beyond this many with no frame to go to, the finished ones are merged. */
#define UNCLAIMED_KEPT (BRACKETS_MAX / 4)

/* For a GPU clock that runs a little faster than ours. */
#define PLAUSIBILITY_SLACK_NS NS_PER_MS

/* The program has waited for its own work, so only our empty submissions can be left. */
#define TEARDOWN_WAIT_NS NS_PER_S

void batches_init(struct batches *batches)
{
    pthread_mutex_init(&batches->lock, NULL);
    TAILQ_INIT(&batches->spare);
    TAILQ_INIT(&batches->unclaimed);
    TAILQ_INIT(&batches->running);
}

struct batch *batch_begin(struct vk_device *device, uint32_t family, struct batch_list *list)
{
    struct batches *const batches = &device->batches;

    pthread_mutex_lock(&batches->lock);

    struct batch *batch = TAILQ_FIRST(&batches->spare);
    if (batch != NULL)
        TAILQ_REMOVE(&batches->spare, batch, link);
    pthread_mutex_unlock(&batches->lock);
    if (batch == NULL && (batch = calloc(1, sizeof *batch)) == NULL)
        return NULL;
    batch->now = (struct submitted){.family = family, .time_ns = clock_now_ns()};
    steps_restart(&batch->steps, device->marks.listing);
    TAILQ_INSERT_TAIL(list, batch, link);
    return batch;
}

/* Returns NULL on failure. */
static struct recording *begin_own(struct vk_device *device, struct submitted *now)
{
    if (now->kit == NULL)
        now->kit = kit_take(device, now->family);
    return now->kit != NULL ? kit_begin(device, now->kit, false, (VkCommandBufferBeginInfo){0})
                            : NULL;
}

static VkCommandBuffer end_own(struct recording *buffer)
{
    return buffer != NULL && recording_end(buffer) == VK_SUCCESS ? buffer->handle : NULL;
}

/* A pair is timed only the first time that it is submitted, but has to be reset every time. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its buffers
static void take_pairs(struct submitted *now, struct recording *recording, bool for_good)
{
    struct vk_device *const device = recording->device;

    for (struct pair *pair = recording->now.pairs; pair != NULL; pair = pair->next_in_buffer) {
        if (now->resets == NULL && (now->resets = begin_own(device, now)) != NULL)
            pairs_record_start(device, now->resets->handle);
        if (now->resets == NULL)
            continue;
        pair_record_reset(device, now->resets->handle, pair);
        if (!pair->submitted) {
            pair->submitted = true;
            pair->holders++;
            pair->next = now->pairs;
            now->pairs = pair;
        }
    }
    /* The program may go on to execute a secondary of its own in another buffer. */
    if (recording->now.once || (for_good && recording->is_copy))
        recording_release_pairs(recording);
    for (struct recording *secondary = recording->now.stamped; secondary != NULL;
         secondary = secondary->now.next_stamped)
        take_pairs(now, secondary, for_good);
}

VkCommandBuffer batch_add(struct batch *batch, VkCommandBuffer buffer)
{
    struct submitted *const now = &batch->now;
    struct recording *recording = recording_of(buffer);

    now->draws += recording->now.draws;
    now->kinds |= recording->now.kinds;
    now->ends_frame |= recording->now.ends_frame;
    if (!recording->timeable) {
        /* Copy engines work beside the GPU proper, and take nothing from its time. */
        now->unmeasured |= has_family(recording->device->shading_families, now->family);
        return buffer;
    }
    if (!batch->steps.whole && recording->now.pairs == NULL && recording->now.stamped == NULL)
        return buffer;

    const uint64_t start_ns = clock_now_ns();
    if (batch->steps.whole)
        recording = replay_if_marked(recording, &now->kit);
    steps_append(&batch->steps, &recording->steps);
    take_pairs(now, recording, recording->now.once);
    recording->device->marks.cost_ns += clock_now_ns() - start_ns;
    return recording->handle;
}

/* Returns NULL on failure. */
static struct bracket *take_bracket(struct vk_device *device, struct submitted *now)
{
    struct bracket *const bracket =
        timestamps_prepare(device) ? bracket_take(device, now->family) : NULL;

    /* A query that has never been reset may not be read. */
    if (bracket == NULL || bracket->primed || device->renderer == RENDERER_SOFTWARE ||
        now->kit != NULL || (now->kit = kit_take(device, now->family)) != NULL)
        return bracket;
    bracket_give(device, bracket);
    return NULL;
}

struct batch_ends batch_end(struct vk_device *device, struct batch *batch)
{
    struct submitted *const now = &batch->now;
    struct batch_ends ends = {.before[0] = end_own(now->resets)};

    if (now->pairs != NULL && device->renderer == RENDERER_SOFTWARE) {
        struct recording *const copies = begin_own(device, now);

        if (copies != NULL)
            pairs_record_copy(device, copies->handle, now->pairs);
        ends.after[1] = end_own(copies);
    }
    if (!has_family(device->shading_families, now->family))
        return ends;
    if (!now->unmeasured && link_serial() != 0)
        now->bracket = take_bracket(device, now);
    now->unmeasured = now->bracket == NULL;
    if (now->bracket != NULL) {
        ends.before[1] = now->bracket->opening;
        ends.after[0] = now->bracket->closing;
    }
    return ends;
}

static bool is_finished(struct vk_device *device, const struct submitted *now)
{
    return (now->kit == NULL ||
            NEXT(device, GetFenceStatus, device->handle, now->kit->fence) == VK_SUCCESS) &&
           (now->bracket == NULL || bracket_is_done(device, now->bracket));
}

/* The GPU can't have worked for longer than we waited. A counter that stepped back seems to. */
static bool is_plausible(const struct vk_device *device, const struct submitted *now,
                         uint64_t ticks)
{
    return (double)ticks * device->tick_ns <=
           (double)(clock_now_ns() - now->time_ns + PLAUSIBILITY_SLACK_NS);
}

static uint64_t ticks_to_ns(const struct vk_device *device, uint64_t ticks)
{
    return (uint64_t)((double)ticks * device->tick_ns);
}

/* The time of a finished batch that no earlier one has accounted for. */
static uint64_t own_time_ns(struct vk_device *device, const struct submitted *now)
{
    if (now->unmeasured || now->bracket == NULL)
        return now->unmeasured ? NS_UNKNOWN : now->earlier_ns;

    const uint64_t *const ticks = now->bracket->ticks;
    const struct stretch stretch = {ticks[0], (ticks[1] - ticks[0]) & device->tick_mask,
                                    now->time_ns};
    if (!is_plausible(device, now, stretch.length_ticks))
        return NS_UNKNOWN;
    return now->earlier_ns +
           ticks_to_ns(device, busy_add(&device->batches.busy, stretch, device->tick_mask));
}

static void retire_pair(struct vk_device *device, const struct submitted *now, struct pair *pair,
                        bool finished)
{
    if (pair->span != NULL) {
        const uint64_t ticks = finished ? pair_read(device, pair) : 0;
        const bool known = ticks != 0 && is_plausible(device, now, ticks);
        const struct span_result result = {
            .length_ns = known ? ticks_to_ns(device, ticks) : NS_UNKNOWN, .nested = true};

        probe_lock();
        span_resolve(pair->span, result);
        probe_unlock();
    }
    /* If its buffer is submitted again, it is of no part. */
    pair->shown = true;
    pair->part = NO_PART;
    pair_release(device, pair);
}

/* Resolves a batch's spans and recycles it. Its pairs are as unknown as it is. */
static void retire(struct vk_device *device, struct batch_list *list, struct batch *batch,
                   uint64_t own_ns)
{
    struct submitted *const now = &batch->now;

    for (struct pair *pair = now->pairs, *next; pair != NULL; pair = next) {
        next = pair->next;
        retire_pair(device, now, pair, own_ns != NS_UNKNOWN);
    }
    probe_lock();
    for (uint32_t i = 0; i < now->span_count; i++)
        span_resolve(now->spans[i], (struct span_result){.length_ns = own_ns});
    probe_unlock();
    if (now->bracket != NULL)
        bracket_give(device, now->bracket);
    kit_give(device, now->kit);
    TAILQ_REMOVE(list, batch, link);
    TAILQ_INSERT_HEAD(&device->batches.spare, batch, link);
}

/* A loading screen, or a program that never presents, must not use up brackets or memory. */
static void merge_finished(struct vk_device *device)
{
    struct batches *const batches = &device->batches;
    struct batch *batch;

    while (batches->unclaimed_count > UNCLAIMED_KEPT &&
           is_finished(device, &(batch = TAILQ_FIRST(&batches->unclaimed))->now)) {
        struct batch *const next = TAILQ_NEXT(batch, link);
        const uint64_t own_ns = own_time_ns(device, &batch->now);

        next->now.draws += batch->now.draws;
        next->now.unmeasured |= own_ns == NS_UNKNOWN;
        next->now.earlier_ns += own_ns;
        next->steps.whole = false;
        retire(device, &batches->unclaimed, batch, own_ns);
        batches->unclaimed_count--;
    }
}

void batches_submitted(struct vk_device *device, VkQueue queue, struct batch_list *list,
                       bool accepted)
{
    struct batches *const batches = &device->batches;
    uint32_t count = 0;
    struct batch *batch;

    TAILQ_FOREACH (batch, list, link) {
        if (accepted && batch->now.kit != NULL)
            NEXT(device, QueueSubmit, queue, 0, NULL, batch->now.kit->fence);
        count++;
    }
    pthread_mutex_lock(&batches->lock);
    if (accepted) {
        TAILQ_CONCAT(&batches->unclaimed, list, link);
        batches->unclaimed_count += count;
        merge_finished(device);
    }
    while (!TAILQ_EMPTY(list))
        retire(device, list, TAILQ_FIRST(list), NS_UNKNOWN);
    pthread_mutex_unlock(&batches->lock);
}

static bool signals_any(const struct batch *batch, const VkSemaphore *semaphores, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for (size_t j = 0; j < BATCH_SIGNALS_MAX; j++)
            if (batch->now.signals[j] == semaphores[i])
                return true;
    return false;
}

void batches_claim(struct batches *batches, const VkSemaphore *semaphores, uint32_t count,
                   struct batch_list *frame)
{
    const struct batch *last = TAILQ_LAST(&batches->unclaimed, batch_list);

    while (last != NULL && !signals_any(last, semaphores, count))
        last = TAILQ_PREV(last, batch_list, link);

    const struct batch *const rest = last != NULL ? TAILQ_NEXT(last, link) : NULL;
    for (struct batch *batch; (batch = TAILQ_FIRST(&batches->unclaimed)) != rest;) {
        TAILQ_REMOVE(&batches->unclaimed, batch, link);
        TAILQ_INSERT_TAIL(frame, batch, link);
        batches->unclaimed_count--;
    }
}

uint32_t batches_count_draws(const struct batch_list *frame)
{
    const struct batch *batch;
    uint32_t draws = 0;

    TAILQ_FOREACH (batch, frame, link)
        draws += batch->now.draws;
    return draws;
}

void batches_give_spans(struct batch_list *frame, struct work *work)
{
    struct batch *batch;

    probe_lock();
    TAILQ_FOREACH (batch, frame, link) {
        struct submitted *const now = &batch->now;
        struct span *const span = !now->unmeasured && now->span_count < BATCH_FRAMES_MAX
                                      ? span_open(&work->spans, NO_PART)
                                      : NULL;

        work->unmeasured |= span == NULL;
        if (span != NULL)
            now->spans[now->span_count++] = span;
    }
    probe_unlock();
}

void batches_collect(struct vk_device *device)
{
    struct batch_list *const running = &device->batches.running;

    for (struct batch *batch = TAILQ_FIRST(running), *next; batch != NULL; batch = next) {
        next = TAILQ_NEXT(batch, link);
        if (is_finished(device, &batch->now))
            retire(device, running, batch, own_time_ns(device, &batch->now));
    }
}

void batches_collect_now(struct vk_device *device)
{
    pthread_mutex_lock(&device->batches.lock);
    batches_collect(device);
    pthread_mutex_unlock(&device->batches.lock);
}

void batches_destroy(struct vk_device *device)
{
    struct batches *const batches = &device->batches;
    struct batch *batch;

    TAILQ_CONCAT(&batches->running, &batches->unclaimed, link);
    while ((batch = TAILQ_FIRST(&batches->running)) != NULL) {
        if (batch->now.kit != NULL && !is_finished(device, &batch->now))
            NEXT(device, WaitForFences, device->handle, 1, &batch->now.kit->fence, VK_TRUE,
                 TEARDOWN_WAIT_NS);
        retire(device, &batches->running, batch,
               is_finished(device, &batch->now) ? own_time_ns(device, &batch->now) : NS_UNKNOWN);
    }
    for (struct batch *next = TAILQ_FIRST(&batches->spare); (batch = next) != NULL; free(batch)) {
        next = TAILQ_NEXT(batch, link);
        free(batch->steps.items);
    }
    pthread_mutex_destroy(&batches->lock);
}
