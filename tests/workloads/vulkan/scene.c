/*
 * vk-scene FRAMES SEED [WORD...] draws 120 squares a frame, in four chunks. The seed puts three
 * heavy ones anywhere in the image and the order. They have 5, 6 and 7 vertices, heaviest first.
 *
 * A chunk is a primary buffer for one submission with a render pass in it, unless words say:
 *
 *   anew          recorded for each frame, but without saying so
 *   allocated     the same, in a buffer that is allocated for it
 *   kept          recorded once for each frame in flight
 *   simultaneous  recorded once, for them all
 *   settling      `anew` for 100 frames, and then `kept`
 *   secondaries   chunks are secondaries, in the one pass of a primary that is recorded likewise
 *   fresh         but that primary is for one submission
 *   threads       chunks are recorded in parallel
 *   dynamic       dynamic rendering
 *   suspended     chunks are pieces of one dynamic pass
 *   multiview     passes have two views
 *   unknown       chunks have a command that the layer does not know
 *   orphaned      their pipeline layout is destroyed once they are recorded
 *   submit2       vkQueueSubmit2; `submit2khr` is its alias
 *   sleep         a batch for each chunk, with 5 ms between them
 *   checksum      prints one of all the frames' pixels
 *   patient       goes on beyond FRAMES until there is a file named `enough`
 *   tiny          the image is too small to cost anything
 *   true-frame    presents nothing, and prints the median ms from submitting a frame to its end
 *   true-draws    the same for each heavy draw, alone in a pass
 */
#include "ipc/clock.h"
#include "ipc/hash.h"
#include "monitor/demo/median.h"
#include "tests/workloads/vulkan/screen.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNKS 4
#define CHUNK_DRAWS 30
#define DRAWS (CHUNKS * CHUNK_DRAWS)
#define HEAVY 3
#define SETTLING_FRAMES 100
#define SLEEP_US 5000
#define TRUTH_ROUNDS 61

static char **words;
static struct vk_stage stage;
static VkPipeline pipelines[2]; /* light and heavy */
static struct square squares[DRAWS];
static uint32_t vertices[DRAWS];
static size_t heavy[HEAVY];
static VkCommandBuffer outers[SLOTS];
static unsigned slot;
static uint64_t submitted_ns;

static struct chunk {
    VkCommandPool pool;
    VkCommandBuffer buffers[SLOTS];
} chunks[CHUNKS];

static bool has(const char *word)
{
    for (char **given = words; *given != NULL; given++)
        if (strcmp(*given, word) == 0)
            return true;
    return false;
}

static void place_squares(unsigned short seed)
{
    static const int32_t weights[HEAVY] = {240, 150, 90};
    unsigned short state[3] = {1, 2, seed};

    for (size_t i = 0; i < DRAWS; i++) {
        squares[i].x = (float)(1.5 * erand48(state) - 0.75);
        squares[i].y = (float)(1.5 * erand48(state) - 0.75);
        squares[i].size = 0.02F;
        squares[i].weight = 1;
        vertices[i] = 4;
    }
    for (uint32_t rank = 0; rank < HEAVY; rank++) {
        do
            heavy[rank] = (size_t)nrand48(state) % DRAWS;
        while (vertices[heavy[rank]] != 4);
        squares[heavy[rank]].size = 0.18F;
        squares[heavy[rank]].weight = weights[rank];
        vertices[heavy[rank]] = 5 + rank;
    }
}

static void open_stage(void)
{
    VkPhysicalDeviceVulkan11Features older = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .multiview = VK_TRUE};
    const VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .pNext = &older,
        .synchronization2 = VK_TRUE,
        .dynamicRendering = VK_TRUE,
    };

    stage = screen_open_stage((struct vk_stage_wishes){
        .size = has("tiny") ? 32 : 512,
        .api_version = VK_API_VERSION_1_3,
        .device_extensions = {"VK_KHR_dynamic_rendering", "VK_KHR_synchronization2"},
        .features = &features,
        .view_mask = has("multiview") ? 3 : 0,
        .dynamic = has("dynamic") || has("suspended"),
    });
    pipelines[0] = vk_stage_pipeline(&stage, 0);
    pipelines[1] = vk_stage_pipeline(&stage, 1);

    const VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                NULL, VK_OBJECT_TYPE_PIPELINE,
                                                (uint64_t)pipelines[1], "waves"};
    CHECK(LOOK_UP(&stage, vkSetDebugUtilsObjectNameEXT)(stage.device, &name));
}

static void begin_pass(VkCommandBuffer buffer, VkRenderingFlags flags)
{
    const VkRenderingAttachmentInfo colour = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                              .imageView = stage.view,
                                              .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = flags,
        .renderArea.extent = {stage.wishes.size, stage.wishes.size},
        .layerCount = 1,
        .viewMask = stage.wishes.view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachments = &colour,
    };

    if ((flags & VK_RENDERING_RESUMING_BIT) == 0)
        vk_stage_barrier(buffer);
    if (stage.wishes.dynamic)
        LOOK_UP(&stage, vkCmdBeginRenderingKHR)(buffer, &info);
    else
        vk_stage_begin_pass(&stage, buffer,
                            flags != 0 ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                       : VK_SUBPASS_CONTENTS_INLINE);
}

static void end_pass(VkCommandBuffer buffer)
{
    if (stage.wishes.dynamic)
        LOOK_UP(&stage, vkCmdEndRenderingKHR)(buffer);
    else
        vkCmdEndRenderPass(buffer);
}

static void draw(VkCommandBuffer buffer, size_t first, size_t end)
{
    struct vk_stage own = stage;

    if (has("orphaned"))
        own.layout = vk_stage_layout(&stage);
    if (has("unknown"))
        vkCmdSetDeviceMask(buffer, 1);
    for (size_t i = first; i < end; i++) {
        if (i == first || vertices[i] != vertices[i - 1])
            vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[vertices[i] != 4]);
        vk_stage_draw(&own, buffer, squares[i], vertices[i]);
    }
    if (!has("secondaries"))
        end_pass(buffer);
    CHECK(vkEndCommandBuffer(buffer));
    if (has("orphaned"))
        vkDestroyPipelineLayout(stage.device, own.layout, NULL);
}

static VkCommandBufferUsageFlags usage(void)
{
    if (has("simultaneous"))
        return VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    return has("anew") || has("allocated") || has("kept") || has("settling") || has("true-draws")
               ? 0
               : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
}

static void begin_secondary(VkCommandBuffer buffer)
{
    const VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .viewMask = stage.wishes.view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){STAGE_FORMAT},
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    const VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
        .pNext = stage.wishes.dynamic ? &rendering : NULL,
        .renderPass = stage.wishes.dynamic ? VK_NULL_HANDLE : stage.pass,
    };
    const VkCommandBufferBeginInfo info = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
        usage() | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inheritance};

    CHECK(vkBeginCommandBuffer(buffer, &info));
}

static void *record_chunk(void *data)
{
    struct chunk *const chunk = data;
    const size_t number = (size_t)(chunk - chunks);
    const VkRenderingFlags piece = (number > 0 ? VK_RENDERING_RESUMING_BIT : 0U) |
                                   (number < CHUNKS - 1 ? VK_RENDERING_SUSPENDING_BIT : 0U);
    VkCommandBuffer *const buffer = &chunk->buffers[slot];

    if (*buffer == NULL || has("allocated")) {
        vkFreeCommandBuffers(stage.device, chunk->pool, 1, buffer);
        *buffer = vk_stage_buffer(&stage, chunk->pool,
                                  has("secondaries") ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                                     : VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    if (has("secondaries")) {
        begin_secondary(*buffer);
    } else {
        vk_stage_begin(*buffer, usage());
        begin_pass(*buffer, has("suspended") ? piece : 0);
    }
    draw(*buffer, number * CHUNK_DRAWS, (number + 1) * CHUNK_DRAWS);
    return NULL;
}

static void record_chunks(void)
{
    const bool parallel = has("threads");
    pthread_t threads[CHUNKS];

    for (size_t i = 0; i < CHUNKS; i++)
        if (!parallel)
            record_chunk(&chunks[i]);
        else if (pthread_create(&threads[i], NULL, record_chunk, &chunks[i]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    for (size_t i = 0; parallel && i < CHUNKS; i++)
        pthread_join(threads[i], NULL);
}

static void record_outer(const VkCommandBuffer secondaries[CHUNKS])
{
    VkCommandBuffer buffer = outers[slot];

    vk_stage_begin(buffer, has("fresh") ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT : usage());
    vk_stage_label(&stage, buffer, "squares");
    begin_pass(buffer, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(buffer, CHUNKS, secondaries);
    end_pass(buffer);
    vk_stage_label(&stage, buffer, NULL);
    CHECK(vkEndCommandBuffer(buffer));
}

static void submit(const VkCommandBuffer *buffers, uint32_t count)
{
    VkCommandBufferSubmitInfo infos[CHUNKS];
    const VkSubmitInfo first = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = count,
                                .pCommandBuffers = buffers};
    const VkSubmitInfo2 second = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                  .commandBufferInfoCount = count,
                                  .pCommandBufferInfos = infos};

    for (uint32_t i = 0; i < count; i++)
        infos[i] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                               buffers[i], 0};
    submitted_ns = clock_now_ns();
    if (has("submit2"))
        CHECK(vkQueueSubmit2(stage.queue, 1, &second, VK_NULL_HANDLE));
    else if (has("submit2khr"))
        CHECK(LOOK_UP(&stage, vkQueueSubmit2KHR)(stage.queue, 1, &second, VK_NULL_HANDLE));
    else
        CHECK(vkQueueSubmit(stage.queue, 1, &first, VK_NULL_HANDLE));
}

static void draw_frame(unsigned frame)
{
    const bool keeps =
        has("kept") || has("simultaneous") || (has("settling") && frame >= SETTLING_FRAMES);
    const bool records = !keeps || chunks[0].buffers[slot] == NULL;
    VkCommandBuffer buffers[CHUNKS];

    if (records)
        record_chunks();
    for (size_t i = 0; i < CHUNKS; i++)
        buffers[i] = chunks[i].buffers[slot];
    if (has("secondaries")) {
        if (records || has("fresh"))
            record_outer(buffers);
        submit(&outers[slot], 1);
    } else if (has("sleep")) {
        for (size_t i = 0; i < CHUNKS; i++) {
            screen_idle(SLEEP_US);
            submit(&buffers[i], 1);
        }
    } else {
        submit(buffers, CHUNKS);
    }
}

static uint64_t add_pixels(uint64_t hash, struct storage storage)
{
    const uint32_t size = stage.wishes.size;
    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {size, size, 1}};
    VkCommandBuffer buffer = vk_stage_buffer(&stage, stage.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    void *pixels;

    vk_stage_begin(buffer, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vk_stage_barrier(buffer);
    vkCmdCopyImageToBuffer(buffer, stage.image, VK_IMAGE_LAYOUT_GENERAL, storage.buffer, 1, &all);
    CHECK(vkEndCommandBuffer(buffer));
    vk_stage_run(&stage, buffer);
    vkFreeCommandBuffers(stage.device, stage.pool, 1, &buffer);
    CHECK(vkMapMemory(stage.device, storage.memory, 0, VK_WHOLE_SIZE, 0, &pixels));
    for (size_t i = 0; i < (size_t)size * size; i++)
        hash = hash_mix(hash, ((const uint32_t *)pixels)[i]);
    vkUnmapMemory(stage.device, storage.memory);
    return hash;
}

static void present_frames(unsigned frames)
{
    const struct storage storage =
        storage_make(&stage, sizeof(uint32_t) * stage.wishes.size * stage.wishes.size);
    struct screen screen = screen_open(&stage);
    uint64_t hash = 0;

    for (unsigned frame = 0; frame < frames || (has("patient") && access("enough", F_OK) != 0);
         frame++) {
        slot = screen_next_slot(&screen) * !has("simultaneous");
        draw_frame(frame);
        if (has("checksum"))
            hash = add_pixels(hash, storage);
        CHECK(screen_present(&screen, 1, NULL, NULL));
    }
    if (has("checksum"))
        printf("checksum %016llx\n", (unsigned long long)hash);
    screen_close(&screen);
    storage_free(&stage, storage);
}

static void print_true_frame(void)
{
    double ms[TRUTH_ROUNDS];

    for (unsigned round = 0; round < TRUTH_ROUNDS; round++) {
        draw_frame(round);
        CHECK(vkQueueWaitIdle(stage.queue));
        ms[round] = (double)(clock_now_ns() - submitted_ns) / (double)NS_PER_MS;
    }
    printf("%.3f\n", median_of(ms, TRUTH_ROUNDS));
}

static void print_true_draws(void)
{
    for (size_t rank = 0; rank < HEAVY; rank++) {
        double ms[TRUTH_ROUNDS];

        vk_stage_begin(outers[0], 0);
        begin_pass(outers[0], 0);
        draw(outers[0], heavy[rank], heavy[rank] + 1);
        for (size_t round = 0; round < TRUTH_ROUNDS; round++)
            ms[round] = vk_stage_run(&stage, outers[0]);
        printf("%.3f\n", median_of(ms, TRUTH_ROUNDS));
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: vk-scene FRAMES SEED [WORD...]");
    words = argv + 3;
    place_squares((unsigned short)strtoul(argv[2], NULL, 10));
    open_stage();
    for (size_t i = 0; i < CHUNKS; i++)
        chunks[i].pool = vk_stage_pool(&stage, stage.family, 0);
    for (size_t i = 0; i < SLOTS; i++)
        outers[i] = vk_stage_buffer(&stage, stage.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    if (has("true-frame"))
        print_true_frame();
    else if (has("true-draws"))
        print_true_draws();
    else
        present_frames((unsigned)strtoul(argv[1], NULL, 10));
    for (size_t i = 0; i < CHUNKS; i++)
        vkDestroyCommandPool(stage.device, chunks[i].pool, NULL);
    vkDestroyPipeline(stage.device, pipelines[0], NULL);
    vkDestroyPipeline(stage.device, pipelines[1], NULL);
    vk_stage_close(&stage);
    return 0;
}
