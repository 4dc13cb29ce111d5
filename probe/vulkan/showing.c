#include "probe/vulkan/showing.h"

#include "probe/vulkan/device.h"

#include <stdio.h>

#define LABELS_MAX 32
#define SIZE_SLOTS 64
#define PIPELINE_SLOTS 64

struct show {
    const struct vk_device *device;
    struct plan *plan;
    struct name labels[LABELS_MAX];
    uint32_t label_count; /* may be more than are kept */
    struct name function;

    struct step *pass; /* the start of the render pass that is open, or NULL */
    uint32_t labels_outside;
    struct name pass_name;
    char pass_text[WIRE_NAME_SIZE];
    uint32_t unnamed_passes[SIZE_SLOTS]; /* so far, by the hash of their size */

    /* Looking a pipeline up takes a lock. */
    struct known_pipeline {
        VkPipeline handle;
        uint64_t shader;
        uint64_t name_hash;
        char name[WIRE_NAME_SIZE];
    } pipelines[PIPELINE_SLOTS];
};

static struct name name_of(const char *text)
{
    return (struct name){text, text[0] != '\0' ? hash_text(text) : 0};
}

static struct name innermost_label(const struct show *show)
{
    return show->label_count != 0 ? show->labels[min_u64(show->label_count, LABELS_MAX) - 1]
                                  : name_of("");
}

static void begin_pass(struct show *show, struct step *step)
{
    const struct step_pass *const pass = &step->pass;
    const VkExtent2D size = pass->extent;
    char *const text = show->pass_text;

    show->pass = step;
    show->labels_outside = show->label_count;
    if (pass->resumed)
        return;
    if (objects_get_name(OBJECT(show->device, RENDER_PASS, pass->render_pass), text)) {
        show->pass_name = name_of(text);
    } else if (innermost_label(show).hash != 0) {
        show->pass_name = innermost_label(show);
    } else {
        if (!objects_get_name(OBJECT(show->device, FRAMEBUFFER, pass->framebuffer), text) &&
            !objects_get_name(OBJECT(show->device, IMAGE_VIEW, pass->view), text))
            snprintf(text, WIRE_NAME_SIZE, "%ux%u pass %u", size.width, size.height,
                     ++show->unnamed_passes[hash_mix(size.width, size.height) % SIZE_SLOTS]);
        show->pass_name = name_of(text);
    }
}

/* If one part has the whole of a pass, one pair goes round it, outside. */
static void end_pass(struct show *show, struct step *end)
{
    struct step *const first = show->pass != NULL ? show->pass + 1 : end;
    uint32_t part = NO_PART;

    show->pass = NULL;
    if (first->type != STEP_CALL ||
        (first->call.kind != WORK_LOAD && first->call.kind != WORK_HIDDEN_LOAD))
        return;
    for (const struct step *step = first; step < end; step++) {
        if (step->type == STEP_CALL && step_call_is_shown(&step->call)) {
            if (step->call.part == NO_PART || (part != NO_PART && step->call.part != part))
                return;
            part = step->call.part;
        }
    }
    /* A draw that is alone in its pass is still timed without the loads and stores. */
    if (part == NO_PART ||
        (first->call.kind == WORK_HIDDEN_LOAD && plan_is_single(show->plan, part)))
        return;
    for (struct step *step = first; step < end; step++) {
        if (step->type == STEP_CALL) {
            step->call.part = part;
            step->call.joined = step != first;
        }
    }
}

static struct name pass_of(const struct show *show, enum wire_call kind)
{
    const bool in_pass = show->pass != NULL;

    if (show->label_count > (in_pass ? show->labels_outside : 0) && innermost_label(show).hash != 0)
        return innermost_label(show);
    return in_pass ? show->pass_name : name_of(kind == WIRE_CALL_COMPUTE ? "compute" : "transfer");
}

static const struct known_pipeline *pipeline_of(struct show *show, VkPipeline handle)
{
    const struct object_key key = OBJECT(show->device, PIPELINE, handle);
    struct known_pipeline *const known = &show->pipelines[hash_mix(1, key.handle) % PIPELINE_SLOTS];

    if (known->handle != handle) {
        *known = (struct known_pipeline){.handle = handle, .shader = objects_get(key)};
        objects_get_name(key, known->name);
        known->name_hash = name_of(known->name).hash;
    }
    return known;
}

static void show_call(struct show *show, struct step_call *step)
{
    static const enum wire_call kinds[WORK_KIND_LIMIT] = {
        [WORK_DRAW] = WIRE_CALL_DRAW,    [WORK_COMPUTE] = WIRE_CALL_COMPUTE,
        [WORK_RAYS] = WIRE_CALL_COMPUTE, [WORK_BUILD] = WIRE_CALL_COMPUTE,
        [WORK_CLEAR] = WIRE_CALL_CLEAR,  [WORK_COPY] = WIRE_CALL_COPY,
        [WORK_UPLOAD] = WIRE_CALL_COPY,  [WORK_LOAD] = WIRE_CALL_CLEAR,
        [WORK_STORE] = WIRE_CALL_COPY,
    };
    const bool is_whole_pass = step->kind == WORK_LOAD && show->device->renderer == RENDERER_TILED;
    const enum wire_call kind = is_whole_pass ? WIRE_CALL_DRAW : kinds[step->kind];
    const struct known_pipeline *const pipeline = pipeline_of(show, step->pipeline);

    if (show->function.text != step->name)
        show->function = name_of(step->name);
    step->part = plan_show(show->plan, &(struct call){
                                           .kind = kind,
                                           .function = show->function,
                                           .label = {pipeline->name, pipeline->name_hash},
                                           .pass = pass_of(show, kind),
                                           .count = step->count,
                                           .instances = step->instances,
                                           .shader = pipeline->shader,
                                           .caller = step->site,
                                       });
}

void showing_show(const struct vk_device *device, struct plan *plan, struct steps *frame)
{
    struct show show = {.device = device, .plan = plan, .pass_name = name_of("")};

    plan_restart(plan);
    for (struct step *step = frame->items; step < frame->items + frame->count; step++) {
        if (step->type == STEP_CALL && step_call_is_shown(&step->call))
            show_call(&show, &step->call);
        else if (step->type == STEP_PASS_BEGIN)
            begin_pass(&show, step);
        else if (step->type == STEP_PASS_END)
            end_pass(&show, step);
        else if (step->type == STEP_LABEL_BEGIN && show.label_count++ < LABELS_MAX)
            show.labels[show.label_count - 1] = name_of(step->label);
        else if (step->type == STEP_LABEL_END && show.label_count > 0)
            show.label_count--;
    }
}
