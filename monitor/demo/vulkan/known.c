/*
 * The doctor's scene of known cost, for Vulkan. It takes the arguments and prints the lines that
 * monitor/demo/known.h describes, with fences in place of glFinish.
 */
#include "monitor/demo/known.h"
#include "monitor/demo/vulkan/stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Predicting where timestamps go takes frames of its own. */
#define FRAMES (2 * KNOWN_FRAMES)

static struct vk_stage stage;
static VkPipeline pipelines[KNOWN_PASS_COUNT];
static VkCommandBuffer buffer;

static void record(size_t first, size_t end, unsigned scale, VkCommandBufferUsageFlags usage)
{
    vk_stage_begin(buffer, usage);
    for (size_t pass = first; pass < end; pass++) {
        vk_stage_barrier(buffer);
        vk_stage_label(&stage, buffer, known_passes[pass].name);
        vk_stage_begin_pass(&stage, buffer, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[pass]);
        vk_stage_draw(&stage, buffer, (struct square){0, 0, 0.5F, (int32_t)scale}, 4);
        vkCmdEndRenderPass(buffer);
        vk_stage_label(&stage, buffer, NULL);
    }
    CHECK(vkEndCommandBuffer(buffer));
}

static double true_cost_ms(size_t first, size_t end, unsigned scale)
{
    record(first, end, scale, 0);
    return vk_stage_true_cost_ms(&stage, buffer);
}

void known_print_truth(void)
{
    unsigned scale = 1;
    double frame_ms;

    while ((frame_ms = true_cost_ms(0, KNOWN_PASS_COUNT, scale)) < KNOWN_SHORTEST_FRAME_MS &&
           scale < KNOWN_LARGEST_SCALE)
        scale *= 2;
    printf("\nscale %u\nframes %d\nframe %f\n", scale, FRAMES, frame_ms);
    for (size_t pass = 0; pass < KNOWN_PASS_COUNT; pass++)
        printf("%s %f\n", known_passes[pass].name, true_cost_ms(pass, pass + 1, scale));
}

void known_present_frames(unsigned scale)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        for (size_t pass = 0; pass < KNOWN_PASS_COUNT; pass++) {
            usleep(KNOWN_IDLE_US / 2);
            record(pass, pass + 1, scale, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
            vk_stage_run(&stage, buffer);
        }
        vk_stage_mark_frame(&stage);
    }
}

int main(int argc, char **argv)
{
    stage = vk_stage_open((struct vk_stage_wishes){.size = KNOWN_SIZE});
    buffer = vk_stage_buffer(&stage, stage.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (size_t pass = 0; pass < KNOWN_PASS_COUNT; pass++)
        pipelines[pass] = vk_stage_pipeline(&stage, known_passes[pass].layers);
    if (argc == 3 && strcmp(argv[1], "frames") == 0)
        known_present_frames((unsigned)strtoul(argv[2], NULL, 10));
    else
        known_print_truth();
    for (size_t pass = 0; pass < KNOWN_PASS_COUNT; pass++)
        vkDestroyPipeline(stage.device, pipelines[pass], NULL);
    vk_stage_close(&stage);
    return 0;
}
