/*
 * The places where the sampler wants pairs. Timestamps have to be written while a buffer is
 * recorded, on any thread and in any order, before anyone knows its place in the frame. So the
 * places are taken from an earlier frame, and each is used once, by the first call that matches.
 * These functions take the device's lock where they need it.
 */
#pragma once

#include "probe/vulkan/steps.h"

#define MARKS_MAX 128
#define MARK_SLOTS (4 * MARKS_MAX)

struct vk_device;

struct mark {
    uint64_t key;    /* either of a call's */
    uint32_t twins;  /* calls with this key, in other buffers, to let pass first */
    uint32_t calls;  /* the length of the pair; 0 once it is used */
    bool with_empty; /* an empty pair is to go before it */
};

struct marks {
    _Atomic bool listing; /* buffers keep their steps even if they are for one submission */
    _Atomic uint32_t unused;
    _Atomic uint64_t keys[MARK_SLOTS]; /* a set that can be read without the lock; 0 is empty */
    _Atomic uint64_t cost_ns;          /* of listing and replay, until the sampler is charged */
    uint32_t count;
    struct mark items[MARKS_MAX];
};

/* Replaces the marks. */
void marks_set(struct vk_device *device, const struct mark *marks, uint32_t count);

bool marks_have_key(const struct marks *marks, uint64_t key);

/* Whether a mark may be waiting for this call. */
static inline bool marks_have(const struct marks *marks, const struct step_call *call)
{
    return marks->unused != 0 &&
           (marks_have_key(marks, call->key) || marks_have_key(marks, call->loose_key));
}

/* Returns the mark of the pair that is to begin at this call, or one of no calls. */
struct mark marks_use(struct vk_device *device, const struct step_call *call);
