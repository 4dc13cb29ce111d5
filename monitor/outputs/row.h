/* The columns of a recording, and a frame as a row of them. */
#pragma once

#include "monitor/model/stream.h"

/* Raised when a recording changes in a way that a reader has to know of. */
#define RECORDING_FORMAT 1

#define ROW_SIZE 1024

enum column {
    COLUMN_FRAME,
    COLUMN_TIME,
    COLUMN_PID,
    COLUMN_SURFACE,
    COLUMN_INTERVAL,
    COLUMN_FPS,
    COLUMN_CPU,
    COLUMN_PRESENT,
    COLUMN_GPU,
    COLUMN_DRAWS,
    COLUMN_BUDGET,
    COLUMN_DROPPED,
    COLUMN_MISSED,
    COLUMN_CAUSE,
    COLUMN_CAUSE_TIME,
    COLUMN_BUDGET_SOURCE,
    COLUMN_SWAP_INTERVAL,
    COLUMN_DISPLAY,
    COLUMN_SHOWN,
    COLUMN_BUSY,
    COLUMN_STALLS, /* for each kind, its total, its call and that call's time */
    COLUMN_COUNT = COLUMN_STALLS + 3 * WIRE_STALL_LIMIT,
};

/* NULL from COLUMN_COUNT on. */
const char *row_column_name(size_t column);

bool row_column_is_text(size_t column);

/*
 * Puts a cell that is not empty into a frame, for a column from COLUMN_BUDGET on: `text` if the
 * column is text, and otherwise `number`, in its unit. Returns false if that is no such value.
 */
bool row_set_cell(struct frame *frame, size_t column, const char *text, double number);

/* Writes a number that is given in units of its last decimal, with no NUL. Returns its end. */
char *row_put_number(char *out, int64_t value, unsigned decimals);

/* Both write one line, with no NUL after it, and return its length. */
size_t row_header(char line[ROW_SIZE]);
size_t row_format(char line[ROW_SIZE], const struct stream *stream, const struct frame *frame,
                  uint64_t origin_ns);
