/* A compact list of what a command buffer or a frame does, in the order that the GPU does it. */
#pragma once

#include "ipc/wire.h"

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

enum work_kind {
    WORK_DRAW,
    WORK_COMPUTE,
    WORK_RAYS,
    WORK_BUILD,
    WORK_CLEAR,
    WORK_COPY,
    WORK_UPLOAD,
    WORK_LOAD,        /* the start of a render pass */
    WORK_HIDDEN_LOAD, /* the same, where no timestamp can follow it */
    WORK_STORE,       /* the end of a render pass, with its resolves */
    WORK_KIND_LIMIT,
};

#define WORK_BIT(kind) (UINT32_C(1) << (kind))

/*
 * A call is recognized in a later frame by its place in its buffer among those with the same
 * function, pipeline and counts. The loose key leaves out the counts, for calls whose counts
 * change with each frame. Neither is ever 0.
 */
struct step_call {
    const char *name;
    const void *site;
    struct pair *pair; /* that it is in, or NULL */
    VkPipeline pipeline;
    uint64_t key;
    uint64_t loose_key;
    uint32_t count;
    uint32_t instances;
    enum work_kind kind;
    bool may_open; /* a pair could begin here */

    /* Filled in by showing.c. */
    bool joined; /* it is in one pair with the call before it, whatever lies between them */
    uint32_t part;
};

static inline bool step_call_is_shown(const struct step_call *call)
{
    return call->may_open && call->kind != WORK_HIDDEN_LOAD;
}

struct step_pass {
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
    VkImageView view; /* the first attachment, in dynamic rendering */
    VkExtent2D extent;
    bool resumed;
};

enum step_type {
    STEP_CALL,
    STEP_PASS_BEGIN,
    STEP_PASS_END,
    STEP_LABEL_BEGIN,
    STEP_LABEL_END,
    STEP_BREAK, /* a pair that began in this command buffer ends here at the latest */
};

struct step {
    enum step_type type;
    uint32_t depth; /* 0 in a primary buffer, 1 in its secondaries */
    union {
        struct step_call call;
        struct step_pass pass;
        char label[WIRE_NAME_SIZE];
    };
};

/* All zeroes is an empty list that is not being kept. */
struct steps {
    bool whole; /* it is being kept, and nothing is missing */
    size_t count;
    size_t capacity;
    struct step *items;
};

static inline void steps_restart(struct steps *steps, bool kept)
{
    steps->whole = kept;
    steps->count = 0;
}

/* Makes room for `more`. On failure the list is no longer whole. */
bool steps_grow(struct steps *steps, size_t more);

/* Returns a step to fill in, or NULL if the list is not whole. */
static inline struct step *steps_add(struct steps *steps, enum step_type type)
{
    if (!steps->whole || (steps->count == steps->capacity && !steps_grow(steps, 1)))
        return NULL;
    steps->items[steps->count].type = type;
    steps->items[steps->count].depth = 0;
    return &steps->items[steps->count++];
}

void steps_append(struct steps *to, const struct steps *from);
