#include "monitor/model/frame.h"

#include <stdlib.h>

#define FIRST_CAPACITY 256

static bool grow(struct frame_ring *ring)
{
    struct frame_ring larger = *ring;

    larger.capacity = ring->capacity == 0 ? FIRST_CAPACITY : 2 * ring->capacity;
    larger.frames = calloc(larger.capacity, sizeof *larger.frames);
    if (larger.frames == NULL)
        return false;
    for (uint64_t position = ring->first; position < ring->end; position++)
        *frame_at(&larger, position) = *frame_at(ring, position);
    free(ring->frames);
    *ring = larger;
    return true;
}

bool frame_ring_push(struct frame_ring *ring, const struct frame *frame)
{
    if (ring->end - ring->first == ring->capacity && !grow(ring))
        return false;
    *frame_at(ring, ring->end++) = *frame;
    return true;
}
