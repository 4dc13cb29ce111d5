#include "monitor/model/change.h"

#include <math.h>
#include <stdbool.h>

/* Student's t for CHANGE_CONFIDENCE_PCT, with SERIES_PARTS - 1 degrees of freedom. */
#define STUDENT_T 2.861

/* The noise of a percentile or a low is skewed, and is less well known than that of a mean. */
#define TAIL_ALLOWANCE 1.4

/* Past this, the parts are one trend, and the allowance would grow without bound. */
#define CORRELATION_MAX 0.8

/* A tail that lies in fewer parts is a few episodes, which say nothing of the next run's. */
#define FEWEST_PARTS_IN_TAIL 7

#define FEWEST_SAMPLES 6

static double part_size(const struct series *series, size_t part)
{
    return (double)(series_part_start(series, part + 1) - series_part_start(series, part));
}

/* Half the width of the interval for the mean of the parts' differences. */
static double margin(const double differences[SERIES_PARTS])
{
    double mean = 0;
    double squares = 0;
    double products = 0;

    for (size_t i = 0; i < SERIES_PARTS; i++)
        mean += differences[i] / SERIES_PARTS;
    for (size_t i = 0; i < SERIES_PARTS; i++) {
        squares += (differences[i] - mean) * (differences[i] - mean);
        products += i > 0 ? (differences[i] - mean) * (differences[i - 1] - mean) : 0;
    }

    /* Correlation measured on so few comes out too low by (1 + 3r) / n. */
    const double measured = squares > 0 ? products / squares : 0;
    const double r = fmin(fmax(measured + (1 + 3 * measured) / SERIES_PARTS, 0), CORRELATION_MAX);
    return STUDENT_T * sqrt(squares / (SERIES_PARTS - 1) / SERIES_PARTS * (1 + r) / (1 - r));
}

static bool are_long_enough(const struct series *before, const struct series *after)
{
    return before->count >= SERIES_PARTS && after->count >= SERIES_PARTS;
}

static bool is_crossed_often(const struct series *series, double threshold)
{
    size_t parts = 0;

    for (size_t part = 0; part < SERIES_PARTS; part++)
        parts += series_part_above(series, part, threshold - 0.5) > 0 &&
                 (double)series_part_above(series, part, threshold) < part_size(series, part);
    return parts >= FEWEST_PARTS_IN_TAIL;
}

/*
 * Adds the parts' own versions of the top mean, to first order: only their excess over the rest
 * varies. Returns false if they can't show its noise.
 */
static bool add_top_means(const struct series *series, size_t one_in, double weight,
                          double differences[SERIES_PARTS])
{
    const double threshold = series_quantile(series, 1 - 1 / (double)one_in);

    for (size_t part = 0; part < SERIES_PARTS; part++)
        differences[part] += weight * series_part_excess(series, part, threshold) * (double)one_in /
                             part_size(series, part);
    return isfinite(weight) && (one_in == 1 || is_crossed_often(series, threshold));
}

struct change change_of_top_mean(const struct series *before, const struct series *after,
                                 size_t one_in)
{
    struct change change = {series_top_mean(before, one_in), series_top_mean(after, one_in), NAN,
                            NAN};
    double differences[SERIES_PARTS] = {0};

    if (are_long_enough(before, after) &&
        add_top_means(after, one_in, 1 / change.after, differences) &&
        add_top_means(before, one_in, -1 / change.before, differences)) {
        const double factor = exp(margin(differences) * (one_in > 1 ? TAIL_ALLOWANCE : 1));

        change.low = change.after / factor;
        change.high = change.after * factor;
    }
    return change;
}

/* The margin for the difference between the shares of values above each run's own percentile. */
static double share_margin(const struct series *before, const struct series *after,
                           struct change percentiles)
{
    double differences[SERIES_PARTS];

    for (size_t part = 0; part < SERIES_PARTS; part++)
        differences[part] =
            (double)series_part_above(after, part, percentiles.after) / part_size(after, part) -
            (double)series_part_above(before, part, percentiles.before) / part_size(before, part);
    return TAIL_ALLOWANCE * margin(differences);
}

/* Along the scale of log odds, on which a small tail grows and shrinks by factors. */
static double shifted(double fraction, double share)
{
    const double odds = fraction / (1 - fraction) * exp(share / (fraction * (1 - fraction)));

    return odds / (1 + odds);
}

/*
 * Woodruff's way: a margin in the share of values is turned into time by the runs' own
 * percentiles. So it holds where times come in steps, as with vsync.
 */
static struct change with_interval(struct change change, const struct series *before,
                                   const struct series *after, double fraction, double share)
{
    const double below = shifted(fraction, -share / 2);
    const double above = shifted(fraction, share / 2);

    change.low =
        fmax(change.before + series_quantile(after, below) - series_quantile(before, above), 0);
    change.high = change.before + series_quantile(after, above) - series_quantile(before, below);
    return change;
}

struct change change_of_quantile(const struct series *before, const struct series *after,
                                 double fraction)
{
    const struct change change = {series_quantile(before, fraction),
                                  series_quantile(after, fraction), NAN, NAN};

    if (!are_long_enough(before, after) || !is_crossed_often(before, change.before) ||
        !is_crossed_often(after, change.after))
        return change;
    return with_interval(change, before, after, fraction, share_margin(before, after, change));
}

struct change change_of_samples(const struct series *before, const struct series *after,
                                double before_median, double after_median)
{
    const struct change change = {before_median, after_median, NAN, NAN};

    if (before->count < FEWEST_SAMPLES || after->count < FEWEST_SAMPLES)
        return change;

    /* Samples are far apart. If they are too few for parts, they are taken to be independent. */
    const double independent =
        STUDENT_T * sqrt(0.25 / (double)before->count + 0.25 / (double)after->count);
    return with_interval(change, before, after, 0.5,
                         fmax(independent, are_long_enough(before, after)
                                               ? share_margin(before, after, change)
                                               : 0));
}

static double part_share(const struct series *run, const struct series *marked, size_t part)
{
    const double start = (double)series_part_start(run, part) - 0.5;
    const double size = part_size(run, part);

    return (double)(series_count_above(marked, start) - series_count_above(marked, start + size)) /
           size;
}

struct change change_of_share(const struct series *before, const struct series *before_marked,
                              const struct series *after, const struct series *after_marked)
{
    struct change change = {(double)before_marked->count / (double)before->count,
                            (double)after_marked->count / (double)after->count, NAN, NAN};
    double differences[SERIES_PARTS];

    if (!are_long_enough(before, after))
        return change;
    for (size_t part = 0; part < SERIES_PARTS; part++)
        differences[part] =
            part_share(after, after_marked, part) - part_share(before, before_marked, part);
    change.low = fmax(change.after - margin(differences), 0);
    change.high = change.after + margin(differences);
    return change;
}

struct change change_inverted(struct change change, double scale)
{
    return (struct change){scale / change.before, scale / change.after, scale / change.high,
                           scale / change.low};
}

struct change change_scaled(struct change change, double scale)
{
    return (struct change){scale * change.before, scale * change.after, scale * change.low,
                           scale * change.high};
}

int change_direction(struct change change)
{
    /* Runs with no noise at all still differ in the last bits of their sums. */
    const double rounding = 1e-9 * fabs(change.before);

    return (change.low > change.before + rounding) - (change.high < change.before - rounding);
}
