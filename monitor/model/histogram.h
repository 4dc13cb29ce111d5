/*
 * The distribution of frame intervals, in constant memory. Bins are 1/128 of their value wide and
 * a value is taken to be the mean of its bin, so results are within 0.8% of the exact ones.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HISTOGRAM_FINE_BITS 7
/* Values from 2^40 ns, 18 minutes, share the last bin. */
#define HISTOGRAM_BINS ((40 - HISTOGRAM_FINE_BITS + 1) << HISTOGRAM_FINE_BITS)

/* All zeroes is empty. */
struct histogram {
    uint64_t count;
    uint64_t sum;
    size_t low; /* bins outside [low, high) are empty */
    size_t high;
    struct {
        uint64_t count;
        uint64_t sum;
        uint64_t max; /* since it was last empty */
    } bins[HISTOGRAM_BINS];
};

void histogram_add(struct histogram *histogram, uint64_t value);

/* Takes out a value that was added. */
void histogram_remove(struct histogram *histogram, uint64_t value);

void histogram_clear(struct histogram *histogram);

/* By linear interpolation (type 7), for a fraction from 0 to 1. NaN if there are no values. */
double histogram_quantile(const struct histogram *histogram, double fraction);

/* Exact, unless a larger value was taken out of the same bin. NaN if there are no values. */
double histogram_max(const struct histogram *histogram);

/* The mean of the largest ceil(count / one_in) values. NaN if there are none. */
double histogram_top_mean(const struct histogram *histogram, uint64_t one_in);
