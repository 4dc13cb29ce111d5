/* One present, as the model keeps it, and the ring that holds a stream's recent ones. */
#pragma once

#include "ipc/clock.h"

#include <stdbool.h>

struct frame {
    uint64_t index;
    uint64_t end_ns;
    uint64_t interval_ns; /* NS_UNKNOWN in a stream's first frame */
    uint64_t present_ns;
    uint64_t gpu_ns; /* NS_UNKNOWN unless and until it arrives */
    uint32_t draws;
    uint32_t missed;
    bool dropped;
    bool gpu_pending;
};

/* Frames have positions that count up for ever; those in [first, end) are held. */
struct frame_ring {
    struct frame *frames;
    size_t capacity; /* a power of two, or 0 */
    uint64_t first;
    uint64_t end;
};

static inline struct frame *frame_at(const struct frame_ring *ring, uint64_t position)
{
    return &ring->frames[position & (ring->capacity - 1)];
}

static inline double ns_to_ms(double ns)
{
    return ns / (double)NS_PER_MS;
}

static inline double ns_to_s(uint64_t ns)
{
    return (double)ns / (double)NS_PER_S;
}

/* Returns false if memory ran out. */
bool frame_ring_push(struct frame_ring *ring, const struct frame *frame);
