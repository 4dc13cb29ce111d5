/*
 * A table that sorts, filters, scrolls and has a selected row. Columns are as wide as what is in
 * sight needs. Where room is short, texts are cut and then the least needed columns are left out: a
 * figure is never cut, which would make it another figure.
 */
#pragma once

#include "monitor/model/metrics.h"
#include "monitor/outputs/view/terminal.h"

#include <stdint.h>

#define GRID_COLUMNS_MAX 16
#define GRID_FILTER_SIZE 64
#define GRID_NO_ROW SIZE_MAX
#define CELL_TEXT_SIZE 112

enum column_kind {
    COLUMN_FIGURE,
    COLUMN_TEXT,
    COLUMN_PLACE, /* a text whose end matters most */
    COLUMN_BAR,   /* of a number from 0 to 1 */
};

struct column {
    const char *heading;
    enum column_kind kind;
    int width;     /* the least; for a text, what it may be cut to */
    int spare;     /* the higher, the sooner it is left out */
    bool optional; /* left out while it is empty */
};

struct cell {
    double number; /* what a figure sorts by; NaN if it is unknown */
    const char *borrowed;
    char text[CELL_TEXT_SIZE]; /* beside `borrowed`, a brief form of that, or "" */
    enum role role;
};

/* The contents, in their natural order. */
struct rows {
    const struct column *columns;
    size_t column_count;
    int natural;  /* the column that they come sorted by, or -1 */
    bool growing; /* they come in ascending order, and the last is of most interest */
    size_t count;
    const void *data;
    uint64_t (*key)(const void *data, size_t index); /* the selection follows it */
    void (*fill)(const void *data, size_t index, struct cell *cells);
};

#define GRID_COLUMNS(array) .columns = (array), .column_count = sizeof(array) / sizeof((array)[0])

/* What the user has done to a table. All zeroes is nothing. */
struct grid {
    bool sorted; /* by `column`, instead of naturally */
    bool reversed;
    int column;
    char filter[GRID_FILTER_SIZE];
    bool picked; /* the row with `key`; otherwise the selection stays at the start */
    uint64_t key;
    int move; /* rows that the selection has yet to move by */

    /* As last drawn. */
    int top;
    int position;
    int count;
    int page;
    unsigned shown_columns;
};

struct cell cell_metric(enum metric metric, double value);
struct cell cell_count(double count);

/* The text must last until the table is drawn. */
struct cell cell_text(const char *text);

/* The same, with a form to show where that does not fit. */
struct cell cell_texts(const char *text, const char *brief);

/* A dash if the number is NaN. */
__attribute__((format(printf, 2, 3))) struct cell cell_format(double number, const char *format,
                                                              ...);

struct cell cell_bar(double fraction, enum role role);

/* Settles the selection. Returns its index among the rows, or GRID_NO_ROW. */
size_t grid_select(struct grid *table, const struct rows *rows);

/* Clicks give `row_key`, and the key after it for a heading. */
void grid_draw(struct area area, struct grid *table, const struct rows *rows, bool focused,
               int row_key);

/* Sorts by a column, or in reverse if it is sorted by that one already. */
void grid_sort_by(struct grid *table, int column);

/* Sorts by the next column in sight. */
void grid_sort_next(struct grid *table);

/* Selects the row that is this far below the heading. Returns whether it was selected already. */
bool grid_click(struct grid *table, int row);
