#include "monitor/sources/table.h"

#include "monitor/escape.h"
#include "monitor/memory.h"
#include "monitor/notice.h"
#include "monitor/outputs/json.h"
#include "monitor/sources/number.h"
#include "monitor/sources/progress.h"

#include <csv.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#define ROW_BYTES_MAX 65536
#define LINES_ABOVE_HEADER_MAX 1000
#define MESSAGE_SIZE 512
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct cells {
    size_t count;
    size_t used;
    uint32_t starts[ROW_BYTES_MAX + 1];
    char text[ROW_BYTES_MAX + 1];
};

struct table {
    char name[ESCAPED_SIZE];
    FILE *file;
    struct json_object *notes;
    struct csv_parser parser;
    bool failed;
    char decimal_mark;
    struct progress progress;

    uint64_t line;
    bool after_return;
    bool row_complete;
    size_t previous_count;
    struct cells *into;
    struct cells header;
    struct cells row;

    char *next; /* what is left of the buffer */
    char *end;
    char buffer[ROW_BYTES_MAX + 1];
};

static const char *cell_at(const struct cells *cells, int column)
{
    return column >= 0 && (size_t)column < cells->count ? cells->text + cells->starts[column] : "";
}

void table_fail(struct table *table, int column, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    char name[ESCAPED_SIZE];
    char cell[ESCAPED_SIZE];
    va_list arguments;

    if (table->failed)
        return;
    table->failed = true;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress_hide(&table->progress);
    if (column != TABLE_NO_COLUMN)
        warnx("%s, line %" PRIu64 ": %s '%s' %s", table->name, table->line,
              escape_for_terminal(cell_at(&table->header, column), name),
              escape_for_terminal(table_text(table, column), cell), message);
    else if (table->line > 0)
        warnx("%s, line %" PRIu64 ": %s", table->name, table->line, message);
    else
        warnx("%s: %s", table->name, message);
}

void table_note(struct table *table, const char *format, ...)
{
    char note[ESCAPED_SIZE + MESSAGE_SIZE];
    const size_t used = (size_t)snprintf(note, sizeof note, "%s: ", table->name);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(note + used, sizeof note - used, format, arguments);
    va_end(arguments);
    progress_hide(&table->progress);
    notice("%s", note);
    json_object_array_add(table->notes, json_new_text(note));
}

static void refill(struct table *table)
{
    const size_t kept = (size_t)(table->end - table->next);

    memmove(table->buffer, table->next, kept);

    const size_t length = fread(table->buffer + kept, 1, ROW_BYTES_MAX - kept, table->file);
    if (ferror(table->file))
        table_fail(table, TABLE_NO_COLUMN, "%s", strerror(errno));
    table->next = table->buffer;
    table->end = table->buffer + kept + length;
    *table->end = '\0';
    progress_add(&table->progress, length);
}

/* Returns the next line, with one byte of its line end if it has one, or NULL. */
static const char *read_line(struct table *table, size_t *length)
{
    for (;;) {
        char *const line = table->next;
        const char *const stop = line + strcspn(line, "\r\n");

        if (table->failed || (line == table->end && feof(table->file)))
            return NULL;
        if (stop == table->end && !feof(table->file) && stop - line < ROW_BYTES_MAX) {
            refill(table);
            continue;
        }

        const bool rest_of_line_end = table->after_return && *line == '\n';
        table->after_return = *stop == '\r';
        table->line += !rest_of_line_end;
        *length = (size_t)(stop - line) + (*stop != '\0');
        table->next += *length;
        if (*stop == '\0' && stop < table->end)
            return NULL;
        if (*stop == '\0' && !feof(table->file))
            table_fail(table, TABLE_NO_COLUMN, "it is longer than %d bytes", ROW_BYTES_MAX);
        else if (!rest_of_line_end)
            return line;
    }
}

static void take_cell(void *text, size_t length, void *data)
{
    struct cells *const cells = ((struct table *)data)->into;

    cells->starts[cells->count++] = (uint32_t)cells->used;
    memcpy(cells->text + cells->used, text, length + 1);
    cells->used += length + 1;
}

static void end_row(int terminator, void *data)
{
    ((struct table *)data)->row_complete = terminator != -1;
}

static void begin_row(struct table *table)
{
    table->into->count = 0;
    table->into->used = 0;
    table->row_complete = false;
}

static void parse(struct table *table, const char *line, size_t length)
{
    if (csv_parse(&table->parser, line, length, take_cell, end_row, table) != length)
        table_fail(table, TABLE_NO_COLUMN, "%s", strerror(ENOMEM));
}

static void find_header(struct table *table, bool (*is_header)(struct table *table),
                        const char *wanted)
{
    const char *line;
    size_t length;

    table->into = &table->header;
    while (table->line < LINES_ABOVE_HEADER_MAX && (line = read_line(table, &length)) != NULL) {
        /* A lone column is taken to be separated by semicolons, so that 16,7 is one cell. */
        for (const char *separator = ",\t;"; *separator != '\0'; separator++) {
            begin_row(table);
            csv_set_delim(&table->parser, (unsigned char)*separator);
            parse(table, line, length);
            csv_fini(&table->parser, take_cell, end_row, table);
            if ((table->header.count > 1 || *separator == ';') && is_header(table))
                return;
        }
    }
    table->line = 0;
    if (table->progress.done == 0)
        table_fail(table, TABLE_NO_COLUMN, "it is empty");
    else if (strlen(table->buffer) < (size_t)(table->end - table->buffer))
        table_fail(table, TABLE_NO_COLUMN,
                   "it is no capture, but a binary file or UTF-16; unpack it, or save it as CSV in "
                   "UTF-8");
    else
        table_fail(table, TABLE_NO_COLUMN, "it is no capture: from line 1 on, it has no %s",
                   wanted);
}

struct table *table_open(const char *path, bool (*is_header)(struct table *table),
                         const char *wanted, struct json_object *notes)
{
    struct table *const table = memory_new(sizeof *table);
    const bool piped = strcmp(path, "-") == 0;

    escape_for_terminal(piped ? "standard input" : path, table->name);
    table->notes = notes;
    table->next = table->end = table->buffer;
    csv_init(&table->parser, CSV_APPEND_NULL | CSV_REPALL_NL);

    table->file = piped ? stdin : fopen(path, "re");
    if (table->file == NULL) {
        table_fail(table, TABLE_NO_COLUMN, "%s", strerror(errno));
    } else {
        table->progress = progress_begin(table->name, fileno(table->file));
        refill(table);
        if (strncmp(table->next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            table->next += strlen(BYTE_ORDER_MARK);
        find_header(table, is_header, wanted);
    }
    if (table->failed) {
        table_close(table);
        return NULL;
    }
    table->into = &table->row;
    table->previous_count = table->header.count;
    return table;
}

static bool is_same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " _-()[]");
        b += strspn(b, " _-()[]");
        if (*a == '\0' || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return *a == *b;
    }
}

int table_column(struct table *table, const char *name)
{
    int found = TABLE_NO_COLUMN;

    for (int column = 0; (size_t)column < table->header.count; column++) {
        if (!is_same_name(cell_at(&table->header, column), name))
            continue;
        if (found != TABLE_NO_COLUMN)
            table_fail(table, TABLE_NO_COLUMN, "two columns are called %s", name);
        found = column;
    }
    return found;
}

static bool is_comment(const char *line)
{
    return (line[0] == '#' && !isalpha((unsigned char)line[1])) || strncmp(line, "//", 2) == 0;
}

static bool has_padded_cell(const struct cells *row, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *const cell = row->text + row->starts[i];

        if (*cell != '\0' &&
            (isblank((unsigned char)*cell) || isblank((unsigned char)strchr(cell, 0)[-1])))
            return true;
    }
    return false;
}

/* A whole line with no quotes or padding, as nearly all are. libcsv takes over twice as long. */
static bool split_plain(struct table *table, const char *line, size_t length)
{
    struct cells *const row = &table->row;
    const char separator = (char)csv_get_delim(&table->parser);
    const size_t solid = strcspn(line, "\"\t \r\n");
    const size_t plain = solid + strcspn(line + solid, "\"\r\n");
    size_t count = 1;

    if (line[plain] == '"' || line[plain] == '\0')
        return false;
    for (size_t i = 0; i < length; i++) {
        const bool ends_cell = line[i] == separator;

        row->text[i] = (char)(ends_cell ? 0 : line[i]);
        row->starts[count] = (uint32_t)i + 1;
        count += ends_cell;
    }
    row->starts[0] = 0;
    row->text[plain] = '\0';
    if (solid < plain && has_padded_cell(row, count))
        return false;
    row->count = count;
    row->used = length;
    table->row_complete = true;
    return true;
}

/* At the end of the file, the row is left incomplete. */
static void read_row(struct table *table)
{
    const uint64_t first_line = table->line + 1;
    const char *line;
    size_t length;
    size_t total = 0;
    size_t lines = 0;

    begin_row(table);
    while (!table->row_complete && total <= ROW_BYTES_MAX &&
           (line = read_line(table, &length)) != NULL) {
        if (lines == 0 && is_comment(line))
            continue;
        lines++;
        total += length;
        if (lines == 1 && split_plain(table, line, length))
            return;
        if (total <= ROW_BYTES_MAX)
            parse(table, line, length);
    }
    if (table->row_complete)
        return;
    if (lines > 1) {
        table->line = first_line;
        table_fail(table, TABLE_NO_COLUMN, "a quotation mark is not closed");
    }
    csv_fini(&table->parser, take_cell, end_row, table);
}

/* A machine that loses power can leave zeroes where the end of the file was to be. */
static void skip_zeroes(struct table *table)
{
    while (!table->failed && table->next < table->end) {
        if (*table->next++ != '\0')
            table_fail(table, TABLE_NO_COLUMN, "it has a NUL byte, so the file is damaged");
        else if (table->next == table->end)
            refill(table);
    }
    if (!table->failed)
        table_note(table, "from line %" PRIu64 " on it holds only zeroes, which are skipped",
                   table->line);
}

bool table_next(struct table *table)
{
    const struct cells *const row = &table->row;

    do
        read_row(table);
    while (table->row_complete && row->used == row->count);

    const bool empty = row->used == row->count;
    if (!table->row_complete && *table->next == '\0' && table->next < table->end) {
        skip_zeroes(table);
        return false;
    }
    if (!table->row_complete && !empty && row->count < table->previous_count && !table->failed) {
        table_note(table, "the last row, on line %" PRIu64 ", is cut off and is skipped",
                   table->line);
        return false;
    }
    table->previous_count = row->count;
    return !empty && !table->failed;
}

bool table_row_is_open(const struct table *table)
{
    return !table->row_complete;
}

void table_check_width(struct table *table, int column)
{
    size_t count = table->row.count;

    if (count <= (size_t)column)
        table_fail(table, TABLE_NO_COLUMN, "the row ends before its %s",
                   cell_at(&table->header, column));
    while (count > table->header.count && *cell_at(&table->row, (int)count - 1) == '\0')
        count--;
    if (count > table->header.count)
        table_fail(table, TABLE_NO_COLUMN,
                   "the row has %zu cells and the header %zu; decimal commas need semicolons "
                   "between the cells",
                   count, table->header.count);
}

const char *table_text(const struct table *table, int column)
{
    return cell_at(&table->row, column);
}

bool table_says_none(const struct table *table, int column)
{
    static const char *const words[] = {"NA", "N/A", "#N/A", "NaN", "null", "-"};

    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        if (strcasecmp(table_text(table, column), words[i]) == 0)
            return true;
    return false;
}

static double read_number(struct table *table, int column, bool whole, double low, double high)
{
    const char *const text = table_text(table, column);
    double value;

    if (text[0] == '\0' || strcmp(text, "NA") == 0)
        return NAN;

    const enum number_status status = number_read(text, whole, &table->decimal_mark, &value);
    if (status == NUMBER_OK && value >= low && value <= high)
        return value;
    if (status == NUMBER_OK)
        table_fail(table, column, value < 0 && low == 0 ? "is negative" : "is out of range");
    else if (status == NUMBER_OTHER_MARK)
        table_fail(table, column,
                   "is ambiguous, as numbers before it have '%c' as their decimal mark; save the "
                   "file with one decimal mark and no thousands marks",
                   table->decimal_mark);
    else if (status == NUMBER_SEVERAL_MARKS)
        table_fail(table, column,
                   "has several marks in it; a spreadsheet may have taken the decimal point for a "
                   "thousands mark, so import the original with English number settings");
    else if (!table_says_none(table, column))
        table_fail(table, column, "is not a %snumber", whole ? "whole " : "");
    return NAN;
}

double table_number(struct table *table, int column, double low, double high)
{
    return read_number(table, column, false, low, high);
}

double table_count(struct table *table, int column, double high)
{
    return read_number(table, column, true, 0, high);
}

double table_large(struct table *table, int column, double low, double high)
{
    char mark = table->decimal_mark;
    double value;
    const enum number_status status = number_read(table_text(table, column), false, &mark, &value);

    return read_number(table, column, status == NUMBER_OTHER_MARK || status == NUMBER_SEVERAL_MARKS,
                       low, high);
}

uint64_t table_line(const struct table *table)
{
    return table->line;
}

bool table_failed(const struct table *table)
{
    return table->failed;
}

bool table_close(struct table *table)
{
    const bool failed = table->failed;

    if (!failed && table->decimal_mark == ',' && csv_get_delim(&table->parser) == ',')
        table_note(table, "commas in its numbers are read as decimal commas");
    progress_hide(&table->progress);
    if (table->file != NULL && table->file != stdin)
        fclose(table->file);
    csv_free(&table->parser);
    free(table);
    return !failed;
}
