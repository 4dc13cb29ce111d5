#include "monitor/model/histogram.h"

#include <math.h>
#include <string.h>

static size_t bin_of(uint64_t value)
{
    if (value >> HISTOGRAM_FINE_BITS == 0)
        return (size_t)value;

    const int shift = 63 - __builtin_clzll(value) - HISTOGRAM_FINE_BITS;
    const size_t bin = ((size_t)shift << HISTOGRAM_FINE_BITS) + (size_t)(value >> shift);
    return bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    const size_t bin = bin_of(value);

    if (histogram->count == 0 || bin < histogram->low)
        histogram->low = bin;
    if (histogram->count == 0 || bin >= histogram->high)
        histogram->high = bin + 1;
    if (histogram->bins[bin].count == 0 || value > histogram->bins[bin].max)
        histogram->bins[bin].max = value;
    histogram->bins[bin].count++;
    histogram->bins[bin].sum += value;
    histogram->count++;
    histogram->sum += value;
}

void histogram_remove(struct histogram *histogram, uint64_t value)
{
    const size_t bin = bin_of(value);

    histogram->bins[bin].count--;
    histogram->bins[bin].sum -= value;
    histogram->count--;
    histogram->sum -= value;
}

void histogram_clear(struct histogram *histogram)
{
    memset(&histogram->bins[histogram->low], 0,
           (histogram->high - histogram->low) * sizeof histogram->bins[0]);
    histogram->count = 0;
    histogram->sum = 0;
}

static double bin_mean(const struct histogram *histogram, size_t bin)
{
    return (double)histogram->bins[bin].sum / (double)histogram->bins[bin].count;
}

/* The value that has `larger` values above it. */
static double value_from_top(const struct histogram *histogram, uint64_t larger)
{
    size_t bin = histogram->high - 1;

    for (; larger >= histogram->bins[bin].count; bin--)
        larger -= histogram->bins[bin].count;
    return bin_mean(histogram, bin);
}

double histogram_quantile(const struct histogram *histogram, double fraction)
{
    if (histogram->count == 0)
        return NAN;

    const double rank = fraction * (double)(histogram->count - 1);
    const uint64_t larger = histogram->count - 1 - (uint64_t)rank;
    const double below = value_from_top(histogram, larger);
    const double above = larger > 0 ? value_from_top(histogram, larger - 1) : below;
    return below + (rank - floor(rank)) * (above - below);
}

double histogram_max(const struct histogram *histogram)
{
    size_t bin = histogram->high - 1;

    if (histogram->count == 0)
        return NAN;
    while (histogram->bins[bin].count == 0)
        bin--;
    return (double)histogram->bins[bin].max;
}

double histogram_top_mean(const struct histogram *histogram, uint64_t one_in)
{
    const uint64_t wanted = (histogram->count + one_in - 1) / one_in;
    double sum = 0;

    if (wanted == 0)
        return NAN;
    size_t bin = histogram->high;
    for (uint64_t left = wanted; left > 0;) {
        const uint64_t held = histogram->bins[--bin].count;
        const uint64_t taken = held < left ? held : left;

        if (taken > 0)
            sum += (double)taken * bin_mean(histogram, bin);
        left -= taken;
    }
    return sum / (double)wanted;
}
