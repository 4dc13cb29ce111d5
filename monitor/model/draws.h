/* The timed calls of a stream, and the heaviest of them. */
#pragma once

#include "ipc/wire.h"

#include <bsd/sys/tree.h>

/* Samples of further calls are ignored until some of these have left the scene. */
#define DRAWS_MAX 65536
#define DRAWS_RANKED 32

/* A call's cost is the median of this many of its latest samples. */
#define DRAW_RECENT_SAMPLES 7

struct draw {
    RB_ENTRY(draw) node;
    struct wire_draw latest;
    uint64_t samples;
    uint64_t recent_ns[DRAW_RECENT_SAMPLES];
    uint64_t typical_ns;
};

/* All zeroes is empty. */
struct draws {
    RB_HEAD(draw_tree, draw) tree;
    size_t count;
    uint32_t round;
    const struct draw *ranked[DRAWS_RANKED]; /* heaviest first, as of draws_rank() */
    size_t ranked_count;
};

void draws_add(struct draws *draws, const struct wire_draw *sample);

/* Forgets the calls that the sampler has stopped finding, and ranks the rest. */
void draws_rank(struct draws *draws);

void draws_clear(struct draws *draws);

/* The debug group that a call is in, or else its render target. Returns `text`. */
const char *draw_pass(const struct draw *draw, char text[WIRE_NAME_SIZE]);
