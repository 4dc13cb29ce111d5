#include "monitor/outputs/row.h"

#include <math.h>
#include <string.h>

enum stall_column {
    STALL_TOTAL,
    STALL_CALL,
    STALL_CALL_TIME,
    STALL_COLUMNS,
};

/* In place of decimals. */
#define TEXT UINT8_MAX

/* With six decimals, milliseconds are whole nanoseconds: a recording loses nothing to rounding. */
static const struct {
    const char *name;
    uint8_t decimals;
} columns[COLUMN_COUNT] = {
    {"frame", 0},
    {"time_s", 6},
    {"pid", 0},
    {"surface", 0},
    {"interval_ms", 6},
    {"fps", 3},
    {"cpu_ms", 6},
    {"present_ms", 6},
    {"gpu_ms", 6},
    {"draws", 0},
    {"budget_ms", 6},
    {"dropped", 0},
    {"missed", 0},
    {"cause", TEXT},
    {"cause_ms", 3},
    {"budget_source", TEXT},
    {"swap_interval", 0},
    {"display", TEXT},
    {"shown_ms", 6},
    {"busy_ms", 3},
    {"compile_ms", 3},
    {"compile_call", TEXT},
    {"compile_call_ms", 3},
    {"upload_ms", 3},
    {"upload_call", TEXT},
    {"upload_call_ms", 3},
    {"sync_ms", 3},
    {"sync_call", TEXT},
    {"sync_call_ms", 3},
    {"acquire_ms", 3},
    {"acquire_call", TEXT},
    {"acquire_call_ms", 3},
};

/* Cells are integers in units of their last decimal, or the numbers of words. */
#define EMPTY INT64_MIN

const char *row_column_name(size_t column)
{
    return column < COLUMN_COUNT ? columns[column].name : NULL;
}

bool row_column_is_text(size_t column)
{
    return columns[column].decimals == TEXT;
}

/* NULL past the last word of the column. */
static const char *word_of(size_t column, int64_t number)
{
    static const char *const fates[FATE_COUNT + 1] = {"", "shown", "late", "discarded"};

    switch (column) {
    case COLUMN_CAUSE:
        return number < CAUSE_COUNT ? cause_name((enum cause)number) : NULL;
    case COLUMN_BUDGET_SOURCE:
        if (number < BUDGET_TARGET)
            return budget_source_name((enum budget_source)number);
        return number == BUDGET_TARGET ? "target" : NULL;
    case COLUMN_DISPLAY:
        return fates[number];
    default:
        return call_name((uint8_t)number);
    }
}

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
char *row_put_number(char *out, int64_t value, unsigned decimals)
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

static int64_t cell_unless(uint32_t value, uint32_t unknown)
{
    return value != unknown ? value : EMPTY;
}

size_t row_format(char line[ROW_SIZE], const struct stream *stream, const struct frame *frame,
                  uint64_t origin_ns)
{
    const uint64_t interval_ns = frame->interval_ns;
    const bool has_interval = interval_ns != NS_UNKNOWN;
    const bool shown = frame->fate == FATE_SHOWN || frame->fate == FATE_LATE;
    int64_t cells[COLUMN_COUNT] = {
        [COLUMN_FRAME] = (int64_t)frame->index,
        [COLUMN_TIME] = (int64_t)(frame->end_ns - origin_ns) / (int64_t)NS_PER_US,
        [COLUMN_PID] = stream->pid,
        [COLUMN_SURFACE] = stream->surface,
        [COLUMN_INTERVAL] = time_cell(interval_ns),
        [COLUMN_FPS] = has_interval && interval_ns > 0
                           ? (int64_t)((1000 * NS_PER_S + interval_ns / 2) / interval_ns)
                           : EMPTY,
        [COLUMN_CPU] = has_interval && frame->present_ns != NS_UNKNOWN
                           ? (int64_t)(interval_ns - frame->present_ns)
                           : EMPTY,
        [COLUMN_PRESENT] = time_cell(frame->present_ns),
        [COLUMN_GPU] = time_cell(frame->gpu_ns),
        [COLUMN_DRAWS] = cell_unless(frame->draws, DRAWS_UNKNOWN),
        [COLUMN_BUDGET] = (int64_t)frame->budget.ns,
        [COLUMN_DROPPED] = frame->dropped,
        [COLUMN_MISSED] = frame->missed,
        [COLUMN_CAUSE] = frame->cause,
        [COLUMN_CAUSE_TIME] = cell_unless(frame->cause_us, 0),
        [COLUMN_BUDGET_SOURCE] = frame->budget.source,
        [COLUMN_SWAP_INTERVAL] = cell_unless(frame->budget.swap_interval, SWAP_INTERVAL_UNKNOWN),
        [COLUMN_DISPLAY] = frame->fate,
        [COLUMN_SHOWN] = shown ? frame->shown_after_ns : EMPTY,
        [COLUMN_BUSY] = cell_unless(frame->busy_us, US_UNKNOWN),
    };
    char *end = line;

    for (enum wire_stall_kind kind = 0; kind < WIRE_STALL_LIMIT; kind++) {
        int64_t *const stall = &cells[COLUMN_STALLS + STALL_COLUMNS * kind];

        stall[STALL_TOTAL] = cell_unless(frame->stalls[kind].total_us, 0);
        stall[STALL_CALL] = frame->calls[kind];
        stall[STALL_CALL_TIME] = cell_unless(frame->stalls[kind].call_us, 0);
    }
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        if (row_column_is_text(column))
            end = stpcpy(end, word_of(column, cells[column]));
        else if (cells[column] != EMPTY)
            end = row_put_number(end, cells[column], columns[column].decimals);
        *end++ = column + 1 < COLUMN_COUNT ? ',' : '\n';
    }
    return (size_t)(end - line);
}

static bool is_call(size_t column)
{
    return column >= COLUMN_STALLS && (column - COLUMN_STALLS) % STALL_COLUMNS == STALL_CALL;
}

/* Returns EMPTY if it is no value for any column of its kind. */
static int64_t read_cell(size_t column, const char *text, double number)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

    if (!row_column_is_text(column)) {
        const double scaled = number * scales[columns[column].decimals];

        return fabs(scaled) < 0x1p60 ? (int64_t)(scaled + copysign(0.5, scaled)) : EMPTY;
    }
    if (is_call(column))
        return call_number(text, strlen(text));
    for (int64_t word = 0; word_of(column, word) != NULL; word++)
        if (strcasecmp(word_of(column, word), text) == 0)
            return word;
    return EMPTY;
}

static void set_stall_cell(struct frame *frame, size_t offset, uint32_t cell)
{
    const size_t kind = offset / STALL_COLUMNS;

    if (offset % STALL_COLUMNS == STALL_TOTAL)
        frame->stalls[kind].total_us = cell;
    else if (offset % STALL_COLUMNS == STALL_CALL)
        frame->calls[kind] = (uint8_t)cell;
    else
        frame->stalls[kind].call_us = cell;
}

bool row_set_cell(struct frame *frame, size_t column, const char *text, double number)
{
    const int64_t cell = read_cell(column, text, number);

    switch (column) {
    case COLUMN_BUDGET:
        frame->budget.ns = (uint64_t)cell;
        return cell >= (int64_t)NS_PER_US;
    case COLUMN_DROPPED:
        frame->judged = true;
        frame->dropped = cell == 1;
        return number == 0 || number == 1;
    case COLUMN_MISSED:
        frame->missed = (uint32_t)cell;
        break;
    case COLUMN_CAUSE:
        frame->cause = (uint8_t)cell;
        break;
    case COLUMN_CAUSE_TIME:
        frame->cause_us = (uint32_t)cell;
        break;
    case COLUMN_BUDGET_SOURCE:
        frame->budget.source = (enum budget_source)cell;
        break;
    case COLUMN_SWAP_INTERVAL:
        frame->budget.swap_interval = (uint8_t)cell;
        return cell >= 0 && cell < SWAP_INTERVAL_UNKNOWN;
    case COLUMN_DISPLAY:
        frame->fate = (uint8_t)cell;
        break;
    case COLUMN_SHOWN:
        frame->shown_after_ns = cell;
        return cell != EMPTY;
    case COLUMN_BUSY:
        frame->busy_us = (uint32_t)cell;
        break;
    default:
        set_stall_cell(frame, column - COLUMN_STALLS, (uint32_t)cell);
        break;
    }
    return cell >= 0 && cell <= UINT32_MAX;
}
