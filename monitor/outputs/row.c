#include "monitor/outputs/row.h"

#include <math.h>
#include <string.h>

enum column {
    FRAME,
    TIME,
    PID,
    SURFACE,
    INTERVAL,
    FPS,
    CPU,
    PRESENT,
    GPU,
    DRAWS,
    BUDGET,
    DROPPED,
    MISSED,
    CAUSE,
    COLUMN_COUNT,
};

/* With six decimals, milliseconds are whole nanoseconds: a recording loses nothing to rounding. */
static const struct {
    const char *name;
    unsigned decimals;
} columns[COLUMN_COUNT] = {
    [FRAME] = {"frame", 0},     [TIME] = {"time_s", 6},          [PID] = {"pid", 0},
    [SURFACE] = {"surface", 0}, [INTERVAL] = {"interval_ms", 6}, [FPS] = {"fps", 3},
    [CPU] = {"cpu_ms", 6},      [PRESENT] = {"present_ms", 6},   [GPU] = {"gpu_ms", 6},
    [DRAWS] = {"draws", 0},     [BUDGET] = {"budget_ms", 6},     [DROPPED] = {"dropped", 0},
    [MISSED] = {"missed", 0},   [CAUSE] = {"cause", 0},
};

/* Cells are integers in units of their last decimal. */
#define EMPTY INT64_MIN

size_t row_header(char line[ROW_SIZE])
{
    char *end = line;

    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        end = stpcpy(end, columns[column].name);
        *end++ = column + 1 < COLUMN_COUNT ? ',' : '\n';
    }
    return (size_t)(end - line);
}

/* printf would take most of the monitor's time at high frame rates. */
static char *put_cell(char *out, int64_t value, unsigned decimals)
{
    char digits[24];
    char *start = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    for (unsigned place = 0; place <= decimals || rest > 0; place++, rest /= 10) {
        if (place == decimals && decimals > 0)
            *--start = '.';
        *--start = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--start = '-';
    return mempcpy(out, start, (size_t)(digits + sizeof digits - start));
}

static int64_t time_cell(uint64_t ns)
{
    return ns == NS_UNKNOWN ? EMPTY : (int64_t)ns;
}

size_t row_format(char line[ROW_SIZE], const struct stream *stream, const struct frame *frame,
                  uint64_t origin_ns)
{
    const uint64_t interval_ns = frame->interval_ns;
    const bool has_interval = interval_ns != NS_UNKNOWN;
    const int64_t cells[COLUMN_COUNT] = {
        [FRAME] = (int64_t)frame->index,
        [TIME] = (int64_t)(frame->end_ns - origin_ns) / (int64_t)NS_PER_US,
        [PID] = stream->pid,
        [SURFACE] = stream->surface,
        [INTERVAL] = time_cell(interval_ns),
        [FPS] = has_interval && interval_ns > 0
                    ? (int64_t)((1000 * NS_PER_S + interval_ns / 2) / interval_ns)
                    : EMPTY,
        [CPU] = has_interval ? (int64_t)(interval_ns - frame->present_ns) : EMPTY,
        [PRESENT] = time_cell(frame->present_ns),
        [GPU] = time_cell(frame->gpu_ns),
        [DRAWS] = frame->draws,
        [BUDGET] = llround(budget_ns(stream->judge.budget)),
        [DROPPED] = frame->dropped,
        [MISSED] = frame->missed,
        [CAUSE] = EMPTY,
    };
    char *end = line;

    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        if (cells[column] != EMPTY)
            end = put_cell(end, cells[column], columns[column].decimals);
        *end++ = column + 1 < COLUMN_COUNT ? ',' : '\n';
    }
    return (size_t)(end - line);
}
