#include "monitor/model/frame.h"

#include <stdlib.h>

#define FIRST_CAPACITY 4
#define BLOCK_SIZE (RING_BLOCK_FRAMES * sizeof(struct frame))

static uint64_t first_block(const struct frame_ring *ring)
{
    return ring->first / RING_BLOCK_FRAMES;
}

static uint64_t end_block(const struct frame_ring *ring)
{
    return (ring->end + RING_BLOCK_FRAMES - 1) / RING_BLOCK_FRAMES;
}

static struct frame **block_at(const struct frame_ring *ring, uint64_t block)
{
    return &ring->blocks[block & (ring->capacity - 1)];
}

static bool grow(struct frame_ring *ring)
{
    struct frame_ring larger = *ring;

    larger.capacity = ring->capacity == 0 ? FIRST_CAPACITY : 2 * ring->capacity;
    larger.blocks = calloc(larger.capacity, sizeof(struct frame *));
    if (larger.blocks == NULL)
        return false;
    for (uint64_t block = first_block(ring); block < end_block(ring); block++)
        *block_at(&larger, block) = *block_at(ring, block);
    free(ring->blocks);
    *ring = larger;
    return true;
}

static bool add_block(struct frame_ring *ring)
{
    if (end_block(ring) - first_block(ring) == ring->capacity && !grow(ring))
        return false;
    return (*block_at(ring, end_block(ring)) = malloc(BLOCK_SIZE)) != NULL;
}

bool frame_ring_push(struct frame_ring *ring, const struct frame *frame)
{
    if (ring->end % RING_BLOCK_FRAMES == 0 && !add_block(ring))
        return false;
    *frame_at(ring, ring->end++) = *frame;
    return true;
}

void frame_ring_release(struct frame_ring *ring, uint64_t first)
{
    for (uint64_t block = first_block(ring); block < first / RING_BLOCK_FRAMES; block++)
        free(*block_at(ring, block));
    ring->first = first;
}

bool frame_ring_copy(struct frame_ring *copy, const struct frame_ring *ring)
{
    const uint64_t start = first_block(ring) * RING_BLOCK_FRAMES;

    *copy = (struct frame_ring){.first = start, .end = start};
    for (uint64_t position = start; position < ring->end; position++) {
        if (!frame_ring_push(copy, frame_at(ring, position))) {
            frame_ring_clear(copy);
            return false;
        }
    }
    copy->first = ring->first;
    return true;
}

void frame_ring_clear(struct frame_ring *ring)
{
    frame_ring_release(ring, end_block(ring) * RING_BLOCK_FRAMES);
    free(ring->blocks);
    *ring = (struct frame_ring){0};
}
