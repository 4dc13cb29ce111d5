/* A call that gives the GPU work, as an API layer describes it to the sampler. */
#pragma once

#include "ipc/hash.h"
#include "ipc/wire.h"

/* Text with its hash_text(), so that no call has to work that out. No text is {"", 0}. */
struct name {
    const char *text;
    uint64_t hash;
};

struct call {
    enum wire_call kind;
    struct name function;
    struct name label;
    struct name pass;     /* a debug group, or the label of the render target */
    uint32_t framebuffer; /* 0 for the window */
    uint32_t count;       /* vertices; 0 if the call does not say, like the next two */
    uint32_t instances;
    uint32_t program;
    uint64_t shader;    /* see texts.h; 0 if it has none */
    const void *caller; /* its return address */
};

static inline uint64_t call_pass_key(const struct call *call)
{
    return call->pass.hash != 0 ? call->pass.hash : hash_mix(UINT64_MAX, call->framebuffer);
}

/* What is remembered of each call in a frame, in order. */
struct census {
    struct census_entry {
        uint64_t key;
        uint64_t shader;
        uint64_t pass;
    } * entries;
    uint32_t count;
    uint32_t capacity;
};
