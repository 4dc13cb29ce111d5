/*
 * Times calls in a buffer that may be submitted many times. The program's own is never changed:
 * for one submission, a copy that is recorded from its journal takes its place.
 */
#pragma once

#include "probe/vulkan/recording.h"

/*
 * Returns a copy of the buffer if it has marked calls and can be copied, and otherwise the buffer.
 * The copy is in `*kit`, which is taken if it is NULL.
 */
struct recording *replay_if_marked(struct recording *original, struct kit **kit);

/*
 * For vkCmdExecuteCommands. Returns true if it has recorded the command itself, with copies or
 * timestamps among the buffers.
 */
bool replay_execute(struct recording *recording, uint32_t count, const VkCommandBuffer *buffers);
