/* What holds a stretch of frames at its rate, and whether the budget is the right one for it. */
#pragma once

#include "monitor/model/totals.h"

#define HINT_SIZE 128

/* `figures` are those of `totals`. */
enum limiter limiter_find(const struct totals *totals, const struct figures *figures,
                          struct frame_budget budget);

/* "CPU", "GPU", "vsync", "cap" or "present"; NULL if it is unknown. */
const char *limiter_name(enum limiter limiter);

/* Writes a sentence that names the option for a better budget, or "". */
void limiter_hint(const struct totals *totals, const struct figures *figures,
                  struct frame_budget budget, bool variable_refresh, char hint[HINT_SIZE]);
