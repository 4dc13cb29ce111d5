/*
 * Gives each call a key that holds from frame to frame and from run to run, while unlike calls come
 * and go around it. No address or object name is part of it but the render target's, nor is the
 * call site, which moves with every rebuild. Calls that are alike in all else go by their order.
 *
 * Sizes tell meshes apart, but particles and text have another size in each frame. Those calls are
 * recognized by that, and get a key without the size.
 */
#pragma once

#include "probe/call.h"

#include <stdbool.h>

/* All zeroes is the starting state. */
struct identities {
    struct sighting *slots;
    uint32_t size; /* a power of two */
    uint32_t used; /* in this look */
    uint32_t look;
};

struct identity {
    uint64_t key;
    bool settled; /* otherwise the call is new, and will have another key in the next look */
};

/* Starts a look at a frame. Returns false if memory ran out. */
bool identities_begin(struct identities *identities);

struct identity identities_of(struct identities *identities, const struct call *call);

/* Whether the look had too many kinds of call, so that its keys are void. The next has room. */
static inline bool identities_overflowed(const struct identities *identities)
{
    return identities->used > identities->size / 4;
}

void identities_free(struct identities *identities);
