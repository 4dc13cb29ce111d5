/* The commands that work on files. Each returns the exit status. */
#pragma once

#include "monitor/options.h"

/* For a --require that does not hold. */
#define EXIT_UNMET 1

int report(const struct options *options);
int compare(const struct options *options);
int export(const struct options *options);
