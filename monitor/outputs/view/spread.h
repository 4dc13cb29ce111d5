/* The histogram of a run's frame times. Both axes are logarithmic, so that one spike shows. */
#pragma once

#include "monitor/model/stream.h"
#include "monitor/outputs/view/terminal.h"

void spread_draw(struct area area, const struct stream *stream);
