#include "probe/vulkan/recording.h"

#include "ipc/hash.h"
#include "probe/vulkan/endings.h"
#include "probe/vulkan/kits.h"
#include "probe/vulkan/passes.h"

#include <stdlib.h>
#include <string.h>

/* A buffer of a ring comes round within so many frames. */
#define HABIT_GAP_FRAMES 16

/* So many recordings in a row make a buffer fleeting, or fewer if its journal is of no use. */
#define HABIT_FORMED 256
#define HABIT_WITHOUT_JOURNAL 32

/* The journal of fewer calls costs too little to risk that the buffer will be kept after all. */
#define HABIT_FEWEST_CALLS 64

_Thread_local struct recording_cache recording_cache __attribute__((tls_model("initial-exec")));
_Atomic uint32_t recordings_freed;

struct recording *recording_look_up(VkCommandBuffer handle)
{
    recording_cache.handle = handle;
    recording_cache.recordings_freed = recordings_freed;
    recording_cache.recording = object_record(objects_get(COMMAND_BUFFER_OBJECT(handle)));
    return recording_cache.recording;
}

struct recording *recording_make(struct vk_device *device, VkCommandBuffer handle, uint32_t family,
                                 bool secondary, bool timeable)
{
    struct recording *const recording = malloc(sizeof *recording);

    if (recording != NULL)
        *recording = (struct recording){.handle = handle,
                                        .device = device,
                                        .family = family,
                                        .secondary = secondary,
                                        .timeable = timeable};
    return recording;
}

void recording_release_pairs(struct recording *recording)
{
    for (struct pair *pair; (pair = recording->now.pairs) != NULL;) {
        recording->now.pairs = pair->next_in_buffer;
        pair_release(recording->device, pair);
    }
}

/* Judges the recording that is being given up. */
static void update_habit(struct recording *recording)
{
    const struct contents *const now = &recording->now;
    struct habit *const habit = &recording->habit;
    const uint32_t frame = recording->device->frames;
    const bool kept = recording->journal.whole;

    if (frame - habit->frame > HABIT_GAP_FRAMES || now->once ||
        (kept && now->calls < HABIT_FEWEST_CALLS))
        habit->strength = 0;
    else if (frame != habit->frame && now->calls != 0 && habit->strength < HABIT_FORMED)
        habit->strength += kept ? 1 : HABIT_WITHOUT_JOURNAL;
    habit->frame = frame;
}

void recording_clear(struct recording *recording)
{
    update_habit(recording);
    recording_release_pairs(recording);
    if (!recording->is_copy)
        kit_give(recording->device, recording->now.kit);
    recording->now = (struct contents){0};
}

void recording_free(struct recording *recording)
{
    recording_clear(recording);
    journal_free(&recording->journal);
    free(recording->steps.items);
    free(recording);
}

VkResult recording_begin(struct recording *recording, const VkCommandBufferBeginInfo *info)
{
    struct vk_device *const device = recording->device;
    struct contents *const now = &recording->now;
    const bool in_pass = (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0;

    recording_clear(recording);
    now->once = (info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0;
    now->simultaneous = (info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;

    /* A buffer that may be pending twice would write its queries twice. */
    const bool fleeting = recording->is_copy || now->once ||
                          (recording->habit.strength >= HABIT_FORMED && !now->simultaneous);
    journal_restart(&recording->journal, recording->timeable && !fleeting && info->pNext == NULL);
    steps_restart(&recording->steps, recording->timeable && (!fleeting || device->marks.listing));
    if (recording->steps.whole)
        memset(recording->lookalikes, 0, sizeof recording->lookalikes);
    if (recording->journal.whole) {
        recording->layouts_made = device->layouts_made;
        recording->begin = *info;
        recording->begin.pInheritanceInfo =
            recording->secondary
                ? journal_copy_inheritance(&recording->journal, info->pInheritanceInfo)
                : NULL;
    }
    now->stamping = recording->steps.whole && fleeting && !now->simultaneous;
    now->views = 1;
    if (recording->secondary && in_pass && recording->steps.whole)
        passes_inherit(recording, info->pInheritanceInfo);
    return NEXT(device, BeginCommandBuffer, recording->handle, info);
}

static void close_pair(struct recording *recording)
{
    pair_close(recording->device, recording->handle, recording->now.open);
    recording->now.open = NULL;
}

void recording_break(struct recording *recording)
{
    steps_add(&recording->steps, STEP_BREAK);
    if (recording->now.open != NULL)
        close_pair(recording);
}

VkResult recording_end(struct recording *recording)
{
    recording_break(recording);
    return NEXT(recording->device, EndCommandBuffer, recording->handle);
}

/* Tells a call from the earlier ones in this buffer that have the same signature. Never 0. */
static uint64_t key_of(struct recording *recording, uint64_t signature)
{
    const uint64_t key = hash_mix(signature, recording->lookalikes[signature % LOOKALIKE_SLOTS]++);

    return key | UINT64_C(1) << 63;
}

static void open_pair(struct recording *recording, bool empty)
{
    struct contents *const now = &recording->now;

    now->open = pair_open(recording->device, recording->handle, recording->secondary, now->views);
    if (now->open == NULL)
        return;
    now->open->empty = empty;
    now->open->next_in_buffer = now->pairs;
    now->pairs = now->open;
    if (empty)
        close_pair(recording);
}

static void open_pair_if_marked(struct recording *recording, const struct step_call *call)
{
    const struct mark mark = marks_use(recording->device, call);

    if (mark.calls == 0 || recording->now.open != NULL)
        return;
    if (mark.with_empty)
        open_pair(recording, true);
    open_pair(recording, false);
    recording->now.closes_at = recording->now.calls + mark.calls;
}

void recording_call(struct recording *recording, enum work_kind kind, const char *name,
                    uint32_t count, uint32_t instances)
{
    struct contents *const now = &recording->now;
    struct step *const step = steps_add(&recording->steps, STEP_CALL);

    if (step != NULL) {
        const uint64_t loose = hash_mix((uintptr_t)name, (uint64_t)now->pipelines[kind]);
        const uint64_t exact = hash_mix(loose, (uint64_t)count << 32 | instances);

        step->call = (struct step_call){
            .name = name,
            .site = recording->site,
            .pipeline = now->pipelines[kind],
            .key = key_of(recording, exact),
            .loose_key = key_of(recording, loose),
            .count = count,
            .instances = instances,
            .kind = kind,
            .may_open = now->views != 0,
        };
        if (now->stamping && step->call.may_open)
            open_pair_if_marked(recording, &step->call);
        step->call.pair = now->open;
    }
    now->calls++;
    now->draws += kind == WORK_DRAW;
    now->kinds |= WORK_BIT(kind);
}

void recording_called(struct recording *recording)
{
    const struct contents *const now = &recording->now;

    /* Both timestamps of a pair have to take the same number of queries. */
    if (now->open != NULL && now->calls >= now->closes_at && now->views == now->open->views)
        close_pair(recording);
}

void recording_include(struct recording *recording, struct recording *secondary)
{
    struct contents *const now = &recording->now;
    struct steps *const steps = &recording->steps;
    const size_t first = steps->count;

    /* Nothing may come between a suspended pass and its resumption. */
    if (secondary->now.suspends)
        recording_break(recording);
    now->calls += secondary->now.calls;
    now->draws += secondary->now.draws;
    now->kinds |= secondary->now.kinds;
    now->suspends |= secondary->now.suspends;
    now->ends_frame |= secondary->now.ends_frame;
    recording->journal.whole &= secondary->journal.whole;
    steps_append(steps, &secondary->steps);
    for (size_t i = first; i < steps->count; i++) {
        steps->items[i].depth++;
        if (now->open != NULL && steps->items[i].type == STEP_CALL)
            steps->items[i].call.pair = now->open;
    }
    if (secondary->now.pairs != NULL || secondary->now.stamped != NULL) {
        secondary->now.next_stamped = now->stamped;
        now->stamped = secondary;
    }
}

void recording_bind(struct recording *recording, VkPipelineBindPoint point, VkPipeline pipeline)
{
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        recording->now.pipelines[WORK_DRAW] = pipeline;
    else if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        recording->now.pipelines[WORK_COMPUTE] = pipeline;
    else if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        recording->now.pipelines[WORK_RAYS] = pipeline;
}

void recording_push_label(struct recording *recording, const char *label)
{
    struct step *const step = steps_add(&recording->steps, STEP_LABEL_BEGIN);

    if (step != NULL)
        wire_set_text(step->label, sizeof step->label, label != NULL ? label : "", SIZE_MAX);
}

void recording_pop_label(struct recording *recording)
{
    steps_add(&recording->steps, STEP_LABEL_END);
}

void recording_insert_label(struct recording *recording, const char *label)
{
    recording->now.ends_frame |= endings_is_marker(label);
}
