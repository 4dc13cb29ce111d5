#include "monitor/model/series.h"

#include "monitor/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGIT_BITS 8
#define DIGITS (1U << DIGIT_BITS)

void series_add(struct series *series, uint64_t value)
{
    if (series->count == series->capacity)
        series->values = memory_grow(series->values, &series->capacity, sizeof value);
    series->values[series->count++] = value;
    if (value > series->max)
        series->max = value;
}

size_t series_part_start(const struct series *series, size_t part)
{
    return (size_t)((uint64_t)series->count * part / SERIES_PARTS);
}

/* A radix sort: qsort() would take a third of a report's time. */
static void sort(uint64_t *values, uint64_t *spare, size_t count, uint64_t max)
{
    for (unsigned shift = 0; count > 1 && shift < 64 && max >> shift != 0; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};

        for (size_t i = 0; i < count; i++)
            starts[(values[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            spare[starts[(values[i] >> shift) % DIGITS]++] = values[i];
        memcpy(values, spare, count * sizeof *values);
    }
}

void series_sort(struct series *series)
{
    uint64_t *const spare = memory_new((series->count / SERIES_PARTS + 1) * sizeof *spare);

    for (size_t part = 0; part < SERIES_PARTS && series->count > 0; part++) {
        const size_t start = series_part_start(series, part);

        sort(series->values + start, spare, series_part_start(series, part + 1) - start,
             series->max);
    }
    free(spare);
}

size_t series_part_above(const struct series *series, size_t part, double threshold)
{
    const size_t end = series_part_start(series, part + 1);
    size_t low = series_part_start(series, part);

    for (size_t high = end; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if ((double)series->values[middle] > threshold)
            high = middle;
        else
            low = middle + 1;
    }
    return end - low;
}

double series_part_excess(const struct series *series, size_t part, double threshold)
{
    const size_t end = series_part_start(series, part + 1);
    double excess = 0;

    for (size_t i = end - series_part_above(series, part, threshold); i < end; i++)
        excess += (double)series->values[i] - threshold;
    return excess;
}

size_t series_count_above(const struct series *series, double threshold)
{
    size_t count = 0;

    for (size_t part = 0; part < SERIES_PARTS; part++)
        count += series_part_above(series, part, threshold);
    return count;
}

/* The value that has `larger` values after it in order. */
static double value_from_top(const struct series *series, size_t larger)
{
    uint64_t low = 0;

    for (uint64_t high = series->max; low < high;) {
        const uint64_t middle = low + (high - low) / 2;

        if (series_count_above(series, (double)middle) > larger)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low;
}

double series_quantile(const struct series *series, double fraction)
{
    if (series->count == 0)
        return NAN;

    const double rank = fmin(fmax(fraction, 0), 1) * (double)(series->count - 1);
    const double below = value_from_top(series, series->count - 1 - (size_t)floor(rank));
    const double above = value_from_top(series, series->count - 1 - (size_t)ceil(rank));
    return below + (rank - floor(rank)) * (above - below);
}

double series_top_mean(const struct series *series, size_t one_in)
{
    const size_t wanted = (series->count + one_in - 1) / one_in;
    double excess = 0;

    if (wanted == 0)
        return NAN;

    const double least = value_from_top(series, wanted - 1);
    for (size_t part = 0; part < SERIES_PARTS; part++)
        excess += series_part_excess(series, part, least);
    return least + excess / (double)wanted;
}

void series_clear(struct series *series)
{
    free(series->values);
    *series = (struct series){0};
}
