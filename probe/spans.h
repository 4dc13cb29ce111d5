/*
 * GPU time of frames. A span is a stretch of GPU work with no wait for the CPU inside it. An API
 * layer opens spans as the program draws and resolves them when the driver has the result, often
 * frames later. A frame's GPU time is the time that its spans cover together.
 *
 * Callers hold the probe lock.
 */
#pragma once

#include "ipc/wire.h"

#include <stdbool.h>

/* A result that takes longer than this is given up on. */
#define SPAN_PATIENCE_NS (10 * NS_PER_S)

struct span_result {
    uint64_t length_ns; /* NS_UNKNOWN if the measurement failed */
    uint64_t inside_ns; /* the part of that done inside the program's calls, beside earlier work */
    uint64_t end_ticks; /* on the GPU's clock, which counts nanoseconds */
    uint64_t tick_mask; /* the bits which that clock has, or 0 if the end is not known */
    bool nested;        /* it lies inside another span, and adds nothing to the frame */
};

/* A span whose turn has come. */
struct span_outcome {
    uint32_t part;
    uint64_t own_ns; /* what its calls cost, or NS_UNKNOWN */
    uint64_t inside_ns;
    bool ends_frame;
    uint64_t index;    /* of that frame */
    uint64_t frame_ns; /* its GPU time, or NS_UNKNOWN */
};

struct span;

struct span_list {
    struct span *first;
    struct span *last;
};

/* The spans of a stream's presented frames, until their results are in. */
struct span_queue {
    struct span_list waiting;
    uint64_t busy_until_ticks;
    uint64_t frame_ns; /* of the frame at the front, so far */
};

/*
 * Adds a span to a frame's list, with the part of the frame's plan that its calls are in.
 * The caller must resolve it exactly once. Returns NULL if memory ran out.
 */
struct span *span_open(struct span_list *frame, uint32_t part);

void span_resolve(struct span *span, struct span_result result);

/* Moves all of `from` to the end of `to`. */
void span_list_move(struct span_list *to, struct span_list *from);

void span_list_discard(struct span_list *list);

/* Takes over the spans of a frame that was just presented. There is at least one. */
void span_queue_add(struct span_queue *queue, struct span_list *frame, uint64_t index,
                    uint64_t now_ns);

/* Takes out the oldest span, if its result is in or has been waited for long enough. */
bool span_queue_next(struct span_queue *queue, uint64_t now_ns, struct span_outcome *outcome);
