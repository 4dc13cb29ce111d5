/* The one module that talks to ncurses: set-up, colours, glyphs, keys, and text cut to fit. */
#pragma once

#include <stdbool.h>

enum role {
    ROLE_PLAIN,
    ROLE_STRONG,
    ROLE_HEADING,
    ROLE_GOOD,
    ROLE_BAD,
    ROLE_ACCENT,
    ROLE_COUNT,
};

enum key {
    KEY_IS_NONE,
    KEY_IS_OTHER,
    KEY_IS_QUIT,
    KEY_IS_NEXT,
    KEY_IS_PREVIOUS,
};

struct glyphs {
    const char *rising[9];   /* a cell filled from below, by eighths */
    const char *widening[9]; /* and from the left */
    const char *line;
    const char *axis;
    const char *dot;
};

/* A rectangle of cells. */
struct area {
    int top;
    int left;
    int height;
    int width;
};

/* Whether standard output is a terminal that can move its cursor. */
bool terminal_is_capable(void);

bool terminal_open(void);
void terminal_close(void);

const struct glyphs *terminal_glyphs(void);

/* Starts a blank picture, and returns its size. Nothing is sent until terminal_show(). */
struct area terminal_begin(void);
void terminal_show(void);

/*
 * Writes printable text at a row and column of an area, as far as the area goes. Returns the
 * column after it.
 */
__attribute__((format(printf, 5, 6))) int terminal_put(struct area area, int row, int column,
                                                       enum role role, const char *format, ...);

/* Writes a bar that is `fraction` of `width` columns long. */
void terminal_put_bar(struct area area, int row, int column, enum role role, int width,
                      double fraction);

/* The next key that is waiting, if any. */
enum key terminal_key(void);
