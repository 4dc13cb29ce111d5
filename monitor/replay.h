/* `rendertop replay`: a file played through the model, into the view or as samples. */
#pragma once

#include "monitor/options.h"

/* Returns the status to exit with. */
int replay(const struct options *options);
