#include "probe/vulkan/passes.h"

/* Four bits for each of the first subpasses. The later ones of a multiview pass are not timed. */
#define VIEW_BITS 4
#define VIEWS_TOO_MANY 15
#define SUBPASSES_COUNTED 16

uint64_t passes_count_views(uint64_t pass_views, uint32_t subpass, uint32_t view_mask)
{
    const int views = __builtin_popcount(view_mask);
    const uint64_t counted = views <= VIEWS_MAX ? (uint64_t)views : VIEWS_TOO_MANY;

    return subpass < SUBPASSES_COUNTED ? pass_views | counted << VIEW_BITS * subpass : pass_views;
}

static void set_views(struct recording *recording, bool in_line)
{
    struct contents *const now = &recording->now;
    const uint32_t views =
        now->subpass < SUBPASSES_COUNTED
            ? (uint32_t)(now->pass_views >> VIEW_BITS * now->subpass) & VIEWS_TOO_MANY
            : VIEWS_TOO_MANY;

    if (!in_line || recording->device->renderer == RENDERER_TILED)
        now->views = 0;
    else if (now->pass_views == 0)
        now->views = 1;
    else
        now->views = views <= VIEWS_MAX ? views : 0;
}

void passes_inherit(struct recording *recording, const VkCommandBufferInheritanceInfo *info)
{
    const VkCommandBufferInheritanceRenderingInfo *const rendering =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);

    if (info->renderPass != VK_NULL_HANDLE) {
        recording->now.pass_views =
            objects_get(OBJECT(recording->device, RENDER_PASS, info->renderPass));
        recording->now.subpass = info->subpass;
    } else if (rendering != NULL) {
        recording->now.pass_views = passes_count_views(0, 0, rendering->viewMask);
    }
    set_views(recording, true);
}

static void add_pass(struct recording *recording, struct step_pass pass)
{
    struct step *const step = steps_add(&recording->steps, STEP_PASS_BEGIN);

    if (step != NULL)
        step->pass = pass;
    recording->now.subpass = 0;
}

/* On a tile-based GPU this call stands for the whole pass. */
static void load(struct recording *recording, bool in_line, const char *name)
{
    const bool timeable = (in_line && recording->now.pass_views == 0) ||
                          recording->device->renderer == RENDERER_TILED;

    recording_call(recording, timeable ? WORK_LOAD : WORK_HIDDEN_LOAD, name, 0, 0);
}

static bool is_inline(const VkRenderingInfo *info)
{
    return (info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) == 0;
}

void passes_begin(struct recording *recording, const VkRenderPassBeginInfo *info,
                  VkSubpassContents contents, const char *name)
{
    add_pass(recording, (struct step_pass){.render_pass = info->renderPass,
                                           .framebuffer = info->framebuffer,
                                           .extent = info->renderArea.extent});
    if (recording->steps.whole || recording->now.stamping)
        recording->now.pass_views =
            objects_get(OBJECT(recording->device, RENDER_PASS, info->renderPass));
    load(recording, contents == VK_SUBPASS_CONTENTS_INLINE, name);
}

void passes_begun(struct recording *recording, VkSubpassContents contents)
{
    set_views(recording, contents == VK_SUBPASS_CONTENTS_INLINE);
    recording_called(recording);
}

/* A pass that is in pieces has no pair that reaches out of a piece. */
void passes_begin_rendering(struct recording *recording, const VkRenderingInfo *info,
                            const char *name)
{
    const VkRenderingAttachmentInfo *const first =
        info->colorAttachmentCount != 0 ? info->pColorAttachments : info->pDepthAttachment;
    const bool resumed = (info->flags & VK_RENDERING_RESUMING_BIT) != 0;
    struct contents *const now = &recording->now;

    now->suspending = (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0;
    now->suspends |= now->suspending;
    if (now->suspending)
        recording_break(recording);
    add_pass(recording,
             (struct step_pass){.view = first != NULL ? first->imageView : VK_NULL_HANDLE,
                                .extent = info->renderArea.extent,
                                .resumed = resumed});
    now->pass_views = passes_count_views(0, 0, info->viewMask);
    if (!resumed && !now->suspending)
        load(recording, is_inline(info), name);
}

void passes_begun_rendering(struct recording *recording, const VkRenderingInfo *info)
{
    set_views(recording, is_inline(info));
    recording_called(recording);
}

/* A pair that began with several views can end nowhere else. */
void passes_leave_subpass(struct recording *recording)
{
    const struct contents *const now = &recording->now;

    if (now->views > 1 && (now->open == NULL || now->open->views > 1))
        recording_break(recording);
}

void passes_enter_subpass(struct recording *recording, VkSubpassContents contents)
{
    recording->now.subpass++;
    passes_begun(recording, contents);
}

void passes_end(struct recording *recording, const char *name)
{
    struct contents *const now = &recording->now;

    if (now->suspending) {
        recording_break(recording);
        return;
    }
    passes_leave_subpass(recording);
    if (now->views > 1)
        now->views = 0;
    recording_call(recording, WORK_STORE, name, 0, 0);
}

void passes_ended(struct recording *recording)
{
    recording->now.views = 1;
    recording->now.suspending = false;
    recording_called(recording);
    steps_add(&recording->steps, STEP_PASS_END);
}
