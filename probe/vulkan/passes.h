/*
 * Follows a recording through render passes, to know where a timestamp may go. There may be none
 * in a subpass of secondary buffers, nor between a suspended pass and its resumption, and one in a
 * multiview subpass takes a query for each view. Each hook calls one function before the driver's,
 * and one after it.
 */
#pragma once

#include "probe/vulkan/recording.h"

/* Adds a subpass's view mask to a render pass's number, which is 0 without multiview. */
uint64_t passes_count_views(uint64_t pass_views, uint32_t subpass, uint32_t view_mask);

/* A secondary buffer begins inside a pass. */
void passes_inherit(struct recording *recording, const VkCommandBufferInheritanceInfo *info);

void passes_begin(struct recording *recording, const VkRenderPassBeginInfo *info,
                  VkSubpassContents contents, const char *name);
void passes_begun(struct recording *recording, VkSubpassContents contents);

void passes_begin_rendering(struct recording *recording, const VkRenderingInfo *info,
                            const char *name);
void passes_begun_rendering(struct recording *recording, const VkRenderingInfo *info);

void passes_leave_subpass(struct recording *recording);
void passes_enter_subpass(struct recording *recording, VkSubpassContents contents);

void passes_end(struct recording *recording, const char *name);
void passes_ended(struct recording *recording);
