/*
 * How a figure differs between two runs, and how much of that noise could explain.
 *
 * Neighbouring frames are alike, so a run holds less evidence than its frames suggest. The noise
 * is therefore judged from the SERIES_PARTS long parts of a run (batch means), with an allowance
 * for what neighbouring parts still share. Each part is set against the same part of the other
 * run, so that a scene which gets heavier in both does not count as noise.
 */
#pragma once

#include "monitor/model/series.h"

#define CHANGE_CONFIDENCE_PCT 99

/* The interval is where `after` would lie without the noise; NaN with too few values to tell. */
struct change {
    double before;
    double after;
    double low;
    double high;
};

/* The series must be sorted. */
struct change change_of_quantile(const struct series *before, const struct series *after,
                                 double fraction);
struct change change_of_top_mean(const struct series *before, const struct series *after,
                                 size_t one_in);

/* Of the medians of a draw's samples, which can be a handful. */
struct change change_of_samples(const struct series *before, const struct series *after,
                                double before_median, double after_median);

/* Of the share of a run's frames that are marked, from the marked ones' positions in the run. */
struct change change_of_share(const struct series *before, const struct series *before_marked,
                              const struct series *after, const struct series *after_marked);

/* From times to rates: `scale` over each. */
struct change change_inverted(struct change change, double scale);
struct change change_scaled(struct change change, double scale);

/* 1 if `after` is higher and -1 if it is lower, beyond the noise; otherwise 0. */
int change_direction(struct change change);
