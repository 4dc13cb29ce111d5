/* The pictures of a web page, as SVG: frame times, their histogram and their percentiles. */
#pragma once

#include "monitor/model/summary.h"

#include <stdio.h>

/* For one run, or for two that are "before" and "after". Times are shown from `origin_ns`. */
void charts_write(FILE *out, const struct summary *const *runs, size_t count, uint64_t origin_ns);
