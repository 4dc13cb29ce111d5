/* The one module that talks to ncurses: set-up, colours, glyphs, input, and text cut to fit. */
#pragma once

#include "monitor/outputs/view/area.h"

#include <stdbool.h>
#include <stddef.h>

enum role {
    ROLE_PLAIN,
    ROLE_STRONG,
    ROLE_FAINT,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_BAD,
    ROLE_ACCENT,
    ROLE_COUNT,
    ROLE_INVERSE = 8, /* added to any of the others */
};

/* A key is its character, or one of these, which lie beyond Unicode. */
enum key {
    INPUT_NONE = 0x110000,
    INPUT_OTHER,
    INPUT_UP,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_BACK_TAB,
    INPUT_ERASE,
    INPUT_HELP,
    INPUT_WHEEL,
    /* Clicks. */
    INPUT_STREAM,
    INPUT_STREAM_HEADING,
    INPUT_ROW,
    INPUT_HEADING,
    INPUT_GRAPH,
    INPUT_PROGRESS,
    INPUT_ESCAPE = 27,
};

struct input {
    int key;
    int value; /* of the target that was clicked, or the notches that the wheel went down */
    /* The pointer: which key's target it is over, and how far into that. */
    int over;
    int row;
    int column;
};

struct glyphs {
    const char *rising[9];   /* a cell filled from below, by eighths */
    const char *widening[9]; /* and from the left */
    const char *line;
    const char *upright;
    const char *track;
    const char *shade;
    const char *tick;
    const char *corner;
    const char *dot;
    const char *up;
    const char *down;
    const char *cut;
    const char *up_down;
    const char *left_right;
};

/* Whether standard output is a terminal that can move its cursor. */
bool terminal_is_capable(void);

bool terminal_open(void);
void terminal_close(void);

const struct glyphs *terminal_glyphs(void);

/* Starts a blank picture, and returns its size. Nothing is sent until terminal_show(). */
struct area terminal_begin(void);

/* Returns false, and sends nothing, while the terminal takes no output, as after Ctrl-S. */
bool terminal_show(void);

/*
 * These write at the start of a line, as far as it goes, and take what they used off it. Text may
 * be any bytes: it is escaped here. Text that is cut short ends with a sign of that.
 */
void terminal_write(struct area *line, enum role role, const char *text);
__attribute__((format(printf, 3, 4))) void terminal_put(struct area *line, enum role role,
                                                        const char *format, ...);
void terminal_repeat(struct area *line, enum role role, const char *glyph, int count);

/* A bar that is `fraction` of the line long. */
void terminal_bar(struct area *line, enum role role, double fraction);

/* Writes at the end of a line instead, and only if all of the text fits. */
void terminal_write_right(struct area *line, enum role role, const char *text);

/* A bar that rises to `fraction` of an area one column wide. Returns how many cells it fills. */
int terminal_pillar(struct area column, enum role role, double fraction);

/* The columns that terminal_write() needs for a text. */
int terminal_width(const char *text);

/* How many bytes of escaped text fit into so many columns. */
size_t terminal_fit(const char *text, int columns);

/* Until the next picture, a click in this area counts as this key. */
void terminal_target(struct area area, int key, int value);

/* The next input that is waiting, or INPUT_NONE. */
struct input terminal_input(void);
