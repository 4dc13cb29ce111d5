/* The frame-time graph: the worst frame of each tenth of a second, against the budget line. */
#pragma once

#include "monitor/model/stream.h"
#include "monitor/outputs/view/terminal.h"

void graph_draw(struct area area, const struct stream *stream, uint64_t now_ns);
