/*
 * vk-cases NAME FRAMES: small Vulkan programs, each of which does one awkward thing. The times in
 * their comments are those on the fake driver, which alone has the queues that some of them need.
 */
#include "ipc/clock.h"
#include "tests/fake/vulkan/gpu.h"
#include "tests/workloads/vulkan/screen.h"

#include <dirent.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 16
#define CPU_US 9000
#define UPLOAD_BYTES 40000
#define REUSED VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

static struct vk_stage stage;
static struct screen screens[SCREENS_MAX];
static VkPipeline pipeline;
static VkPipeline computing;
static struct storage storage;
static VkCommandPool pools[FAMILY_COUNT];
static VkCommandBuffer one_ms;
static unsigned frames;

static VkCommandBuffer begin_for(enum family family)
{
    if (pools[family] == VK_NULL_HANDLE)
        pools[family] = vk_stage_pool(&stage, family, 0);

    VkCommandBuffer buffer =
        vk_stage_buffer(&stage, pools[family], VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vk_stage_begin(buffer, REUSED);
    return buffer;
}

static VkCommandBuffer ended(VkCommandBuffer buffer)
{
    CHECK(vkEndCommandBuffer(buffer));
    return buffer;
}

static VkCommandBuffer add_draws(VkCommandBuffer buffer, unsigned count, int32_t us)
{
    vk_stage_barrier(buffer);
    vk_stage_begin_pass(&stage, buffer, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    for (unsigned i = 0; i < count; i++)
        vk_stage_draw(&stage, buffer, (struct square){0, 0, 0.1F, us / 10}, 4);
    vkCmdEndRenderPass(buffer);
    return buffer;
}

static VkCommandBuffer drawing(int32_t us)
{
    return ended(add_draws(begin_for(FAMILY_GRAPHICS), 1, us));
}

static VkCommandBuffer dispatching(enum family family, uint32_t us)
{
    VkCommandBuffer buffer = begin_for(family);

    vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, computing);
    vkCmdDispatch(buffer, us, 1, 1);
    return ended(buffer);
}

static VkCommandBuffer uploading(enum family family, uint32_t us)
{
    static const char bytes[UPLOAD_BYTES];
    VkCommandBuffer buffer = begin_for(family);

    vk_stage_barrier(buffer);
    vkCmdUpdateBuffer(buffer, storage.buffer, 0, us, bytes);
    return ended(buffer);
}

static VkQueue queue_of(enum family family)
{
    VkQueue queue;

    vkGetDeviceQueue(stage.device, family, 0, &queue);
    return queue;
}

static void submit(VkQueue queue, VkCommandBuffer buffer)
{
    queue_submit(queue, VK_NULL_HANDLE, buffer, VK_NULL_HANDLE);
}

static void present(VkCommandBuffer work)
{
    screen_idle(CPU_US);
    CHECK(screen_present(screens, 1, work, NULL));
}

static void open_all(void)
{
    stage = screen_open_stage((struct vk_stage_wishes){.size = SIZE});
    screens[0] = screen_open(&stage);
    pipeline = vk_stage_pipeline(&stage, 0);
    computing = vk_stage_compute_pipeline(&stage);
    storage = storage_make(&stage, UPLOAD_BYTES);
    one_ms = drawing(1000);
}

static void close_all(void)
{
    screen_close(&screens[0]);
    for (size_t i = 0; i < FAMILY_COUNT; i++) {
        vkDestroyCommandPool(stage.device, pools[i], NULL);
        pools[i] = VK_NULL_HANDLE;
    }
    storage_free(&stage, storage);
    vkDestroyPipeline(stage.device, pipeline, NULL);
    vkDestroyPipeline(stage.device, computing, NULL);
    vk_stage_close(&stage);
}

static void plain(void)
{
    for (unsigned frame = 0; frame < frames; frame++)
        present(one_ms);
}

static void fenced(void)
{
    screens[0].acquires_by_fence = true;
    plain();
}

static void *wait_for_present(void *unused)
{
    CHECK(LOOK_UP(&stage, vkWaitForPresentKHR)(stage.device, screens[0].swapchain, 0, UINT64_MAX));
    return unused;
}

static void on_another_thread(void *(*function)(void *))
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, function, NULL) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
    pthread_join(thread, NULL);
}

/* One wait for the display holds each frame up, and one does not. */
static void paced(void)
{
    for (unsigned frame = 0; frame < frames; frame++) {
        wait_for_present(NULL);
        on_another_thread(wait_for_present);
        present(one_ms);
    }
}

/* The GPU takes 30 ms for each frame, and so is always behind. */
static void behind(void)
{
    VkCommandBuffer slow[] = {drawing(30000), drawing(31000)};

    for (unsigned frame = 0; frame < frames; frame++)
        present(slow[frame % 2]);
}

/* The swapchain is made anew every fifth frame, a buffer is never submitted, and nulls abound. */
static void remade(void)
{
    for (unsigned frame = 0; frame < frames; frame++) {
        if (frame % 5 == 4)
            screen_remake(&screens[0]);
        drawing(5000);
        present(one_ms);
    }
    vkDestroySurfaceKHR(stage.instance, VK_NULL_HANDLE, NULL);
    vkDestroySwapchainKHR(stage.device, VK_NULL_HANDLE, NULL);
    vkDestroyPipeline(stage.device, VK_NULL_HANDLE, NULL);
    vkDestroyRenderPass(stage.device, VK_NULL_HANDLE, NULL);
    vkFreeCommandBuffers(stage.device, stage.pool, 1, &(VkCommandBuffer){NULL});
    vkDestroyDevice(NULL, NULL);
    vkDestroyInstance(NULL, NULL);
}

/* Two swapchains in each present. Prints any failure. Odd frames ask for the results. */
static void twins(void)
{
    screens[1] = screen_open(&stage);
    for (unsigned frame = 0; frame < frames; frame++) {
        VkResult results[SCREENS_MAX] = {VK_INCOMPLETE, VK_INCOMPLETE};

        screen_idle(CPU_US);

        const VkResult result = screen_present(screens, 2, one_ms, frame % 2 != 0 ? results : NULL);
        if (result < VK_SUCCESS)
            printf("frame %u: %d, %d %d\n", frame, result, results[0], results[1]);
    }
    screen_close(&screens[1]);
}

/* 1 ms of drawing, then 3 ms of computing beside 2 ms of drawing and 5 ms of copying, then 1 ms. */
static void queues(void)
{
    VkCommandBuffer compute = dispatching(FAMILY_COMPUTE, 3000);
    VkCommandBuffer copy = uploading(FAMILY_TRANSFER, 5000);
    VkCommandBuffer two_ms = drawing(2000);
    VkSemaphore drawn = semaphore_make(&stage);
    VkSemaphore computed = semaphore_make(&stage);

    for (unsigned frame = 0; frame < frames; frame++) {
        queue_submit(stage.queue, VK_NULL_HANDLE, one_ms, drawn);
        queue_submit(queue_of(FAMILY_COMPUTE), drawn, compute, computed);
        submit(queue_of(FAMILY_TRANSFER), copy);
        submit(stage.queue, two_ms);
        queue_submit(stage.queue, computed, one_ms, VK_NULL_HANDLE);
        screen_idle(CPU_US);
        CHECK(screen_present(screens, 1, NULL, NULL));
    }
    CHECK(vkDeviceWaitIdle(stage.device));
    vkDestroySemaphore(stage.device, drawn, NULL);
    vkDestroySemaphore(stage.device, computed, NULL);
}

/* Of every three frames, the second uses a queue without timestamps, the third a protected draw. */
static void untimeable(void)
{
    VkCommandPool pool = vk_stage_pool(&stage, stage.family, VK_COMMAND_POOL_CREATE_PROTECTED_BIT);
    VkCommandBuffer secret = vk_stage_buffer(&stage, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer clockless = dispatching(FAMILY_CLOCKLESS, 500);

    vk_stage_begin(secret, REUSED);
    ended(add_draws(secret, 1, 500));
    for (unsigned frame = 0; frame < frames; frame++) {
        if (frame % 3 == 1)
            submit(queue_of(FAMILY_CLOCKLESS), clockless);
        if (frame % 3 == 2)
            submit(stage.queue, secret);
        present(one_ms);
    }
    CHECK(vkDeviceWaitIdle(stage.device));
    vkDestroyCommandPool(stage.device, pool, NULL);
}

static void submit_many(unsigned batches)
{
    VkCommandBuffer small = drawing(10);

    for (unsigned frame = 0; frame < frames; frame++) {
        for (unsigned i = 0; i < batches; i++) {
            submit(stage.queue, small);
            screen_idle(20);
        }
        present(one_ms);
    }
}

static void batches(void)
{
    submit_many(100);
}

/* More batches between two presents than the layer has queries for. */
static void loading(void)
{
    submit_many(3000);
}

static void rays(void)
{
    VkCommandBuffer buffer = begin_for(FAMILY_GRAPHICS);

    ((void (*)(VkCommandBuffer, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
               uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t,
               uint32_t))vkGetDeviceProcAddr(stage.device, "vkCmdTraceRaysNV"))(
        buffer, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
    one_ms = ended(buffer);
    plain();
}

/* Writes twice with no barrier between, which synchronization checks have to notice. */
static void hazard(void)
{
    VkCommandBuffer buffer = begin_for(FAMILY_GRAPHICS);

    for (uint32_t i = 0; i < 2; i++)
        vkCmdFillBuffer(buffer, storage.buffer, 0, VK_WHOLE_SIZE, i);
    present(ended(buffer));
}

static void *compile(void *unused)
{
    vkDestroyPipeline(stage.device, vk_stage_pipeline(&stage, 1), NULL);
    return unused;
}

static void *compile_and_draw(void *unused)
{
    compile(NULL);
    one_ms = drawing(1000);
    return unused;
}

/*
 * Frame 20 compiles, 40 uploads, 60 waits for a fence, 80 for the device, and 100 is heavy. In 120
 * a thread that records compiles, and in 140 one that does not.
 */
static void hitches(void)
{
    for (unsigned frame = 0; frame < frames; frame++) {
        if (frame == 20)
            compile(NULL);
        if (frame == 40)
            vk_stage_run(&stage, uploading(FAMILY_GRAPHICS, UPLOAD_BYTES));
        if (frame == 60)
            vk_stage_run(&stage, drawing(40000));
        if (frame == 80 || frame == 100)
            submit(stage.queue, drawing(frame == 80 ? 40000 : 70000));
        if (frame == 80)
            CHECK(vkDeviceWaitIdle(stage.device));
        if (frame == 120 || frame == 140)
            on_another_thread(frame == 120 ? compile_and_draw : compile);
        present(one_ms);
    }
}

/* Two submissions and a wait, and no present. */
static void offscreen(void)
{
    for (unsigned frame = 0; frame < frames; frame++) {
        submit(stage.queue, one_ms);
        vk_stage_run(&stage, one_ms);
        screen_idle(CPU_US);
    }
}

static void markers(void)
{
    for (unsigned frame = 0; frame < frames; frame++) {
        for (int i = 0; i < 3; i++)
            vk_stage_run(&stage, one_ms);
        vk_stage_mark_frame(&stage);
        screen_idle(CPU_US);
    }
}

static int count_descriptors(void)
{
    struct dirent **entries = NULL;
    const int count = scandir("/proc/self/fd", &entries, NULL, NULL);

    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count;
}

/* Each frame is of a new instance, and every tenth has a second beside it. */
static void instances(void)
{
    int descriptors = 0;

    for (unsigned frame = 0; frame < frames; frame++) {
        if (frame % 10 == 0) {
            const struct vk_stage other = vk_stage_open((struct vk_stage_wishes){.size = SIZE});

            present(one_ms);
            vk_stage_close(&other);
        } else {
            present(one_ms);
        }
        close_all();
        if (frame == 0)
            descriptors = count_descriptors();
        else if (count_descriptors() != descriptors)
            errx(EXIT_FAILURE, "descriptors have leaked");
        open_all();
    }
}

static void present_and_close(void)
{
    present(one_ms);
    close_all();
}

/* The last frame comes from an exit handler, and the status is 7. */
static void exiting(void)
{
    frames--;
    plain();
    if (atexit(present_and_close) == 0)
        exit(7);
}

/* For the benchmark: prints the ns of CPU time for a frame, of this thread and of all. */
static void spin(unsigned draw_count, VkCommandBufferUsageFlags usage, VkQueryPool queries)
{
    VkCommandBuffer buffers[SLOTS];
    uint64_t thread_ns = 0;
    uint64_t process_ns = 0;

    for (size_t slot = 0; slot < SLOTS; slot++)
        buffers[slot] = vk_stage_buffer(&stage, stage.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (unsigned frame = 0; frame < 2 * frames; frame++) {
        VkCommandBuffer buffer = buffers[screen_next_slot(screens)];

        if (frame == frames) {
            thread_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
            process_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
        }
        vk_stage_begin(buffer, usage);
        if (queries != VK_NULL_HANDLE) {
            vkCmdResetQueryPool(buffer, queries, 0, 2);
            vkCmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 0);
        }
        add_draws(buffer, draw_count, 0);
        if (queries != VK_NULL_HANDLE) {
            vkCmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 1);
            vkCmdCopyQueryPoolResults(buffer, queries, 0, 2, storage.buffer, 0, sizeof(uint64_t),
                                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        }
        CHECK(screen_present(screens, 1, ended(buffer), NULL));
    }
    printf("%.0f %.0f\n", (double)(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - thread_ns) / frames,
           (double)(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - process_ns) / frames);
}

static void spin_1(void)
{
    spin(1, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, VK_NULL_HANDLE);
}

/* The program takes two timestamps a frame itself, which shows what the driver charges for them. */
static void spin_1_stamped(void)
{
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2};
    VkQueryPool queries;

    CHECK(vkCreateQueryPool(stage.device, &info, NULL, &queries));
    spin(1, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, queries);
    CHECK(vkDeviceWaitIdle(stage.device));
    vkDestroyQueryPool(stage.device, queries, NULL);
}

static void spin_2000(void)
{
    spin(2000, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, VK_NULL_HANDLE);
}

static void spin_2000_anew(void)
{
    spin(2000, 0, VK_NULL_HANDLE);
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*play)(void);
    } cases[] = {
        CASE(batches),        CASE(behind),    CASE(exiting),        CASE(fenced),
        CASE(hazard),         CASE(hitches),   CASE(instances),      CASE(loading),
        CASE(markers),        CASE(offscreen), CASE(paced),          CASE(plain),
        CASE(queues),         CASE(rays),      CASE(remade),         CASE(spin_1),
        CASE(spin_1_stamped), CASE(spin_2000), CASE(spin_2000_anew), CASE(twins),
        CASE(untimeable),
    };

    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof cases[0]; i++) {
        if (strcmp(cases[i].name, argv[1]) == 0) {
            frames = (unsigned)strtoul(argv[2], NULL, 10);
            open_all();
            cases[i].play();
            close_all();
            return 0;
        }
    }
    errx(EXIT_FAILURE, "usage: vk-cases NAME FRAMES");
}
