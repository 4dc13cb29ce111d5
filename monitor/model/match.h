/* Finds the draws, shaders and passes of one run again in another. */
#pragma once

#include "monitor/model/ranking.h"

/* One of the two is NULL if it was timed in one run only. */
struct match {
    const struct ranked *before;
    const struct ranked *after;
};

/* Every row of both rankings, those that differ most first. The caller frees the array. */
struct match *match_rankings(const struct rankings *before, const struct rankings *after,
                             enum wire_subject subject, size_t *count);
