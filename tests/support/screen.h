/* A terminal for tests of the view: tmux, with one pane. */
#pragma once

#include "tests/support/shell.h"

#include <stdint.h>

#define TMUX "tmux -u -S tmux.socket "

/* Runs a command at 80x24. When it has ended, "status N" follows, and the screen stays. */
PRINTF void screen_open(const char *format, ...);

void screen_resize(int columns, int rows);

/* Waits until the screen has a text, or no longer has it, and returns the screen. */
const char *screen_with(const char *text);
const char *screen_without(const char *text);

/* Waits until a line matches an extended regular expression. */
const char *screen_matching(const char *pattern);

/* Keys as tmux names them, with spaces between. */
void screen_press(const char *keys);

/* Presses them, and waits for a line that matches. */
const char *screen_after(const char *keys, const char *pattern);

enum button {
    BUTTON_LEFT = 0,
    WHEEL_UP = 64,
    WHEEL_DOWN = 65,
};

/* Uses the mouse where a text first is on the screen. The line must have no wide characters. */
void screen_click(enum button button, const char *text);

/* A random size, and random keys and clicks. None is `q` or `r`, and none lands on the footer. */
void screen_fumble(uint64_t *seed);
