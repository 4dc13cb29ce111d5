/* Running text that wraps and scrolls: the help, a row's details, explanations. */
#pragma once

#include "monitor/outputs/view/terminal.h"

#define PROSE_LABEL_WIDTH 14

/* Set `area` and `scroll`, and leave the rest zero. */
struct prose {
    struct area area;
    int scroll; /* lines above the area */
    int length; /* lines so far */
};

/* Adds a line to draw on. It has no height if it is out of sight. */
struct area prose_line(struct prose *page);

/* Adds lines of any bytes and any length, with a label before the first unless that is NULL. */
void prose_text(struct prose *page, const char *label, enum role role, const char *text);

/* A label and its value. Nothing is added if the value is empty. */
__attribute__((format(printf, 3, 4))) void prose_fact(struct prose *page, const char *label,
                                                      const char *format, ...);

/* A blank line and a heading. */
void prose_heading(struct prose *page, const char *heading);

/* Adds text with a number before each of its lines. It must be the last on the page. */
void prose_listing(struct prose *page, const char *text);

/* Marks the text that is out of sight. Returns `scroll` brought within range. */
int prose_end(const struct prose *page);
