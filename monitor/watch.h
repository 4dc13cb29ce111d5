/* A run from start to end: events from the socket to the model, and samples to the outputs. */
#pragma once

#include "monitor/options.h"

/* Returns the status to exit with. */
int watch(const struct options *options);
