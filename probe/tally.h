/*
 * Adds up the search's segments by shader or by pass. A range of mixed calls is shared among them
 * by their number; the search keeps such ranges light.
 */
#pragma once

#include "probe/search.h"

/* A frame's further shaders or passes are left out. */
#define TALLY_SLOTS 2048

struct tally_row {
    uint64_t key;
    uint64_t cost_ns;
    uint64_t estimated_ns; /* of that, from mixed ranges and from guesses */
    uint32_t calls;
    uint32_t pieces; /* runs of consecutive calls */
};

/* Writes the `most` heaviest to `rows`, in order, and returns how many. Needs the probe lock. */
uint32_t tally(const struct search *search, const struct census *census, enum wire_subject subject,
               struct tally_row *rows, uint32_t most);
