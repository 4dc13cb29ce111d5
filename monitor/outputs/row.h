/* The columns of a recording, and a frame as a row of them. */
#pragma once

#include "monitor/model/stream.h"

/* Raised when a recording changes in a way that a reader has to know of. */
#define RECORDING_FORMAT 1

#define ROW_SIZE 512

/* Both write one line, with no NUL after it, and return its length. */
size_t row_header(char line[ROW_SIZE]);
size_t row_format(char line[ROW_SIZE], const struct stream *stream, const struct frame *frame,
                  uint64_t origin_ns);
