/*
 * A Vulkan driver that does what lavapipe can't: several queues that run beside each other and
 * behind the program, on the clock of fake.h. It also holds its callers to the rules for timestamps
 * and pending buffers. A draw takes 10 microseconds for each unit of its square's weight, a
 * dispatch one for each work group, and a buffer update one for each byte.
 *
 * Its settings are variables, such as FAKE_BITS=36:
 *
 *   BITS         of a timestamp
 *   PERIOD_NS    of a tick
 *   CLOCK_US     how far the GPU's clock is ahead
 *   STEP_BACK    the timestamp, counting from 1, before which that clock loses a second
 *   VENDOR       0x13b5 makes it tile-based
 *   ACQUIRE_US   what an acquisition takes, or its fence if it has one
 *   COMPILE_US   what a pipeline takes
 *   OUT_OF_DATE  the present, counting from 1, that fails for its last swapchain
 *   NO_MEMORY    1 refuses query pools
 */
#pragma once

#include <stdbool.h>
#include <vulkan/vk_icd.h>

#define TILE_BASED_VENDOR 0x13b5

enum family {
    FAMILY_GRAPHICS,
    FAMILY_COMPUTE,
    FAMILY_TRANSFER,
    FAMILY_CLOCKLESS, /* computes, but has no timestamps */
    FAMILY_COUNT,
};

/* Any handle points to one of these. Times are on the fake clock. */
struct object {
    VK_LOADER_DATA loader;
    int64_t ready_ns; /* when a queue is idle, a buffer is done with, or a signal comes */
    enum family family;
    bool protected;
    uint32_t views; /* of a render pass */
    struct query *queries;
    struct object *queues;
    struct object *next; /* a pool's first buffer, or a buffer's next */
    struct object *pool;

    /* A command buffer. */
    VkCommandBufferUsageFlags usage;
    bool submitted;
    int32_t weight;
    struct command *commands;
    size_t count;
    size_t capacity;
};

struct function {
    const char *name;
    PFN_vkVoidFunction address;
};

#define FUNCTION(name, address)                                                                    \
    {                                                                                              \
        "vk" name, (PFN_vkVoidFunction)(address)                                                   \
    }

/* Those of gpu.c. The list ends at a NULL name. */
extern const struct function gpu_functions[];

int64_t setting(const char *name, int64_t usual);

struct object *object_make(void);
void object_free(struct object *object);

/* Ends the program unless the rule is kept. */
void require(bool kept, const char *rule);

void gpu_free_buffers(struct object *pool);

/* Prints what the GPU has done, and how often it was waited for. */
void gpu_report(void);
