/* One present, as the model keeps it, and the ring that holds a stream's recent ones. */
#pragma once

#include "monitor/model/budget.h"

#define DRAWS_UNKNOWN UINT32_MAX
#define US_UNKNOWN UINT32_MAX

/* CAUSE_COMPILE to CAUSE_SYNC are in the order of enum wire_stall_kind. */
enum cause {
    CAUSE_NONE, /* not dropped, or nothing is known of where the time went */
    CAUSE_COMPILE,
    CAUSE_UPLOAD,
    CAUSE_SYNC,
    CAUSE_GPU,
    CAUSE_CPU,
    CAUSE_PRESENT,
    CAUSE_COUNT,
};

/* What the display said of a frame. */
enum fate {
    FATE_UNKNOWN,
    FATE_SHOWN,
    FATE_LATE, /* shown, but a refresh or more after it was due */
    FATE_DISCARDED,
    FATE_COUNT,
};

/* Time in calls of one kind. All zeroes is none worth telling. */
struct stall {
    uint32_t total_us;
    uint32_t call_us; /* in the function that took most of it */
};

/* A window can hold a million of these, hence the narrow members. */
struct frame {
    uint64_t index;
    uint64_t end_ns;
    uint64_t interval_ns;   /* NS_UNKNOWN in a stream's first frame */
    uint64_t present_ns;    /* NS_UNKNOWN only in another tool's file */
    uint64_t gpu_ns;        /* NS_UNKNOWN unless and until it arrives */
    int64_t shown_after_ns; /* from `end_ns`, if it was shown */
    struct frame_budget budget;
    struct stall stalls[WIRE_STALL_LIMIT];
    uint32_t busy_us;  /* CPU time of the thread before the present, or US_UNKNOWN */
    uint32_t cause_us; /* the time that went to `cause` */
    uint32_t draws;
    uint32_t missed;
    uint8_t calls[WIRE_STALL_LIMIT]; /* of the stalls; see call_number() */
    uint8_t cause;                   /* enum cause */
    uint8_t fate;                    /* enum fate */
    bool dropped;
    bool judged; /* it came with its verdict and cause, from a recording */
    bool gpu_pending;
};

/* A frame of which nothing is known. */
static inline struct frame frame_blank(void)
{
    return (struct frame){
        .interval_ns = NS_UNKNOWN,
        .present_ns = NS_UNKNOWN,
        .gpu_ns = NS_UNKNOWN,
        .budget.swap_interval = SWAP_INTERVAL_UNKNOWN,
        .busy_us = US_UNKNOWN,
        .draws = DRAWS_UNKNOWN,
    };
}

/* Over an hour, it stays at that. */
static inline uint32_t ns_to_us(uint64_t ns)
{
    return ns == NS_UNKNOWN ? US_UNKNOWN : (uint32_t)min_u64(ns / NS_PER_US, US_UNKNOWN - 1);
}

#define RING_BLOCK_FRAMES 256

/*
 * Frames have positions that count up for ever; those in [first, end) are held. They lie in blocks,
 * because moving a million of them would keep the monitor from its sockets for too long.
 */
struct frame_ring {
    struct frame **blocks;
    size_t capacity; /* in blocks: a power of two, or 0 */
    uint64_t first;
    uint64_t end;
};

static inline struct frame *frame_at(const struct frame_ring *ring, uint64_t position)
{
    struct frame *const block = ring->blocks[position / RING_BLOCK_FRAMES & (ring->capacity - 1)];

    return &block[position % RING_BLOCK_FRAMES];
}

/* The position `count` frames before another, or of the oldest that is held. */
static inline uint64_t frame_before(const struct frame_ring *ring, uint64_t position,
                                    uint64_t count)
{
    return position - min_u64(position - ring->first, count);
}

static inline double ns_to_ms(double ns)
{
    return ns / (double)NS_PER_MS;
}

static inline double ns_to_s(uint64_t ns)
{
    return (double)ns / (double)NS_PER_S;
}

/* Both return false if memory ran out. */
bool frame_ring_push(struct frame_ring *ring, const struct frame *frame);
bool frame_ring_copy(struct frame_ring *copy, const struct frame_ring *ring);

/* Lets go of the frames before `first`, which never goes back. */
void frame_ring_release(struct frame_ring *ring, uint64_t first);

void frame_ring_clear(struct frame_ring *ring);
