/*
 * Every value of a whole run, for exact percentiles. The run is cut into parts of equal length
 * that are sorted one by one: how they differ says how noisy the run is.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SERIES_PARTS 20

/* All zeroes is empty. */
struct series {
    uint64_t *values;
    size_t count;
    size_t capacity;
    uint64_t max;
};

void series_add(struct series *series, uint64_t value);

/* To be called after the last value, and before any of the following. */
void series_sort(struct series *series);

/* These two are defined as in histogram.h, and are NaN if there are no values. */
double series_quantile(const struct series *series, double fraction);
double series_top_mean(const struct series *series, size_t one_in);

size_t series_count_above(const struct series *series, double threshold);

/* The position of a part's first value. Part SERIES_PARTS starts at the end. */
size_t series_part_start(const struct series *series, size_t part);

/* The values of one part that exceed a threshold: how many, and by how much in all. */
size_t series_part_above(const struct series *series, size_t part, double threshold);
double series_part_excess(const struct series *series, size_t part, double threshold);

void series_clear(struct series *series);
