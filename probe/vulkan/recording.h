/*
 * What is in a command buffer: its draws, its steps, and the pairs that are timed in it. Only a
 * fleeting buffer gets timestamps, so that none outlasts the frame that it was meant for: one that
 * says it is for one submission, or that the program has long been recording anew for each. Any
 * other keeps a journal, from which replay.c makes a fleeting copy when one is wanted.
 *
 * A recording needs no lock: the program records a buffer on one thread at a time, and not while
 * it is being submitted.
 */
#pragma once

#include "probe/vulkan/device.h"
#include "probe/vulkan/journal.h"

#include <sys/queue.h>

#define LOOKALIKE_SLOTS 1024

/* How regularly a buffer has been recorded anew without saying that it is for one submission. */
struct habit {
    uint32_t strength;
    uint32_t frame; /* the device's, when it was last begun */
};

struct recording {
    VkCommandBuffer handle;
    struct vk_device *device;
    const void *site; /* of the command that is being recorded */
    struct journal journal;
    struct steps steps;
    LIST_ENTRY(recording) in_pool;
    uint32_t family;
    bool secondary;
    bool timeable; /* by its family, and not protected */
    bool is_copy;  /* it is our own, in a kit */
    struct habit habit;

    /* From here on, set when the recording begins. */
    VkCommandBufferBeginInfo begin; /* if the journal is whole */
    uint64_t layouts_made;
    struct contents {
        uint32_t calls;
        uint32_t draws;
        uint32_t kinds; /* a WORK_BIT for each */
        bool once;      /* it can be submitted only once */
        bool simultaneous;
        bool stamping;   /* it may get pairs */
        bool spoiled;    /* it is a copy that lacks something */
        bool suspends;   /* it leaves a render pass suspended, somewhere */
        bool ends_frame; /* it has the marker for that */
        VkPipeline pipelines[WORK_KIND_LIMIT];

        uint32_t views;      /* queries that a timestamp here takes; 0 if there may be none */
        uint64_t pass_views; /* see passes_count_views() */
        uint32_t subpass;
        bool suspending; /* the present render pass will be */

        struct pair *open;
        uint32_t closes_at; /* after so many calls, or as soon afterwards as it may */
        struct pair *pairs;
        struct kit *kit;           /* holds copies of its secondaries; a copy only borrows it */
        struct recording *stamped; /* its secondaries that have pairs */
        struct recording *next_stamped; /* in its primary's list */
    } now;
    uint16_t lookalikes[LOOKALIKE_SLOTS];
};

struct recording_cache {
    VkCommandBuffer handle;
    struct recording *recording;
    uint32_t recordings_freed;
};

extern _Thread_local struct recording_cache recording_cache
    __attribute__((tls_model("initial-exec")));
extern _Atomic uint32_t recordings_freed;

struct recording *recording_look_up(VkCommandBuffer handle);

/* A thread records many commands into one buffer before it turns to another. */
static inline struct recording *recording_of(VkCommandBuffer handle)
{
    return recording_cache.handle == handle && recording_cache.recordings_freed == recordings_freed
               ? recording_cache.recording
               : recording_look_up(handle);
}

/* Returns NULL if memory ran out. */
struct recording *recording_make(struct vk_device *device, VkCommandBuffer handle, uint32_t family,
                                 bool secondary, bool timeable);

void recording_release_pairs(struct recording *recording);

/* Empties a buffer that is not pending, and gives back its pairs and its kit. */
void recording_clear(struct recording *recording);

void recording_free(struct recording *recording);

VkResult recording_begin(struct recording *recording, const VkCommandBufferBeginInfo *info);
VkResult recording_end(struct recording *recording);

/* Before a call that gives the GPU work, and after it. */
void recording_call(struct recording *recording, enum work_kind kind, const char *name,
                    uint32_t count, uint32_t instances);
void recording_called(struct recording *recording);

/* Closes the open pair, if there is one. A timestamp must be allowed here. */
void recording_break(struct recording *recording);

/* In place of recording_call(), for a secondary buffer. */
void recording_include(struct recording *recording, struct recording *secondary);

void recording_bind(struct recording *recording, VkPipelineBindPoint point, VkPipeline pipeline);
void recording_push_label(struct recording *recording, const char *label);
void recording_pop_label(struct recording *recording);
void recording_insert_label(struct recording *recording, const char *label);
