/* The stretches in which a device has lately been at work, so that none is counted twice. */
#pragma once

#include <stdint.h>

#define BUSY_STRETCHES 64

/* All zeroes is the starting state. */
struct busy {
    struct stretch {
        uint64_t start_ticks;
        uint64_t length_ticks;
        uint64_t added_ns;
    } stretches[BUSY_STRETCHES]; /* no two overlap */
    unsigned oldest;
};

/*
 * Adds a stretch on a counter that has the bits of `tick_mask`, and returns how much of it was not
 * covered before. Stretches may come in any order.
 */
uint64_t busy_add(struct busy *busy, struct stretch added, uint64_t tick_mask);
