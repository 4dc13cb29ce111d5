/*
 * Reads a CSV file row by row, as programs write it and as spreadsheets save it again. The first
 * failure puts one line on standard error, with the file and the line, and ends the rows.
 */
#pragma once

#include <json-c/json_object.h>
#include <stdbool.h>
#include <stdint.h>

#define TABLE_NO_COLUMN (-1)

struct table;

/*
 * Opens a file, or standard input for "-", and reads up to the first line that `is_header`
 * accepts. `wanted` completes "it has no" if there is none. Notes for the user go to standard error
 * and are added to the array `notes`. Returns NULL after a failure.
 */
struct table *table_open(const char *path, bool (*is_header)(struct table *table),
                         const char *wanted, struct json_object *notes);

/* Until the first row is read. Letter case, spaces and punctuation make no difference. */
int table_column(struct table *table, const char *name);

/* Moves to the next row that is no comment and not empty. Returns false if there is none. */
bool table_next(struct table *table);

/* Whether the file ends without a line end here, so that the row's last cell may be cut short. */
bool table_row_is_open(const struct table *table);

/* Fails if the row has too few cells to reach `column`, or more than the header. */
void table_check_width(struct table *table, int column);

/* "" for a cell or a column that is not there. */
const char *table_text(const struct table *table, int column);

/* Whether a cell has a word for no value, such as NA. */
bool table_says_none(const struct table *table, int column);

/* NaN for a cell that is empty, or says that there is no value, or has failed. */
double table_number(struct table *table, int column, double low, double high);

/* The same, for a whole number that is not negative. */
double table_count(struct table *table, int column, double high);

/* The same, for one that is usually whole: what can't be a decimal mark is a thousands mark. */
double table_large(struct table *table, int column, double low, double high);

uint64_t table_line(const struct table *table);

/* A failure in the current row. With a column, the message goes on from its name and its cell. */
__attribute__((format(printf, 3, 4))) void table_fail(struct table *table, int column,
                                                      const char *format, ...);
bool table_failed(const struct table *table);

__attribute__((format(printf, 2, 3))) void table_note(struct table *table, const char *format, ...);

/* Returns false if there was a failure. */
bool table_close(struct table *table);
