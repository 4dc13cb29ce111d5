/* Samples on standard output, as --batch or --json asks. */
#pragma once

#include "monitor/model/model.h"
#include "monitor/options.h"

/* Returns 0, or the errno of the failure. */
int batch_write(enum output output, const struct sample *sample);

/* Whether all went well, given that errno or 0. If not, says so. A reader may leave early. */
bool batch_succeeded(int error);
