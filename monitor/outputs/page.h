/* A document of headings, sentences and tables, written as plain text or as a web page. */
#pragma once

#include <json-c/json_object.h>
#include <stdbool.h>
#include <stdio.h>

#define PAGE_COLUMNS_MAX 16

struct page {
    FILE *out;
    bool html;
};

enum cell_kind {
    CELL_TEXT,
    CELL_HASH,   /* its first digits are enough for people */
    CELL_NUMBER, /* with `decimals` */
    CELL_CHANGE, /* a number with its sign */
};

/* A list of these ends with one that has no `member`. */
struct page_column {
    const char *member;
    const char *heading;
    enum cell_kind kind;
    int decimals;
};

/* All text may be any bytes, and is shown as text. */
void page_begin(const struct page *page, const char *title);
void page_end(const struct page *page);

__attribute__((format(printf, 2, 3))) void page_heading(const struct page *page, const char *format,
                                                        ...);
__attribute__((format(printf, 2, 3))) void page_sentence(const struct page *page,
                                                         const char *format, ...);

/*
 * A row for each of the first `most` objects in an array, or for one object. A column in which
 * nothing is known is left out, and so is a table with no rows. `title` may be NULL.
 */
void page_table(const struct page *page, const char *title, const struct page_column *columns,
                struct json_object *rows, size_t most);
