#include "monitor/outputs/view/terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <unistd.h>
#include <wchar.h>

#define TEXT_SIZE 1024
#define ESCAPE_DELAY_MS 25

static const struct glyphs unicode = {
    {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"},
    "─",
    "┤",
    "●",
};

static const struct glyphs ascii = {
    {" ", "_", "_", ".", ".", ":", ":", "#", "#"},
    {" ", " ", " ", " ", "#", "#", "#", "#", "#"},
    "-",
    "|",
    "*",
};

/* Colours lie on the terminal's own background, and none of them is the only sign of anything. */
static const struct {
    short colour;
    attr_t attributes;
} roles[ROLE_COUNT] = {
    [ROLE_PLAIN] = {-1, A_NORMAL},    [ROLE_STRONG] = {-1, A_BOLD},
    [ROLE_HEADING] = {-1, A_REVERSE}, [ROLE_GOOD] = {COLOR_GREEN, A_NORMAL},
    [ROLE_BAD] = {COLOR_RED, A_BOLD}, [ROLE_ACCENT] = {COLOR_CYAN, A_NORMAL},
};

static SCREEN *screen;
static bool coloured;

bool terminal_is_capable(void)
{
    int error;

    if (!isatty(STDOUT_FILENO) || setupterm(NULL, STDOUT_FILENO, &error) != OK)
        return false;

    const bool capable = cursor_address != NULL;
    del_curterm(cur_term);
    return capable;
}

bool terminal_open(void)
{
    const char *const no_colour = getenv("NO_COLOR");

    screen = newterm(NULL, stdout, stdin);
    if (screen == NULL)
        return false;
    cbreak();
    noecho();
    curs_set(0);
    nodelay(stdscr, true);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    typeahead(-1);
    coloured = (no_colour == NULL || no_colour[0] == '\0') && has_colors() && start_color() == OK &&
               use_default_colors() == OK;
    for (enum role role = 1; coloured && role < ROLE_COUNT; role++)
        init_pair((short)role, roles[role].colour, -1);
    return true;
}

void terminal_close(void)
{
    endwin();
    delscreen(screen);
}

const struct glyphs *terminal_glyphs(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? &unicode : &ascii;
}

struct area terminal_begin(void)
{
    erase();
    return (struct area){.height = LINES, .width = COLS};
}

void terminal_show(void)
{
    refresh();
}

int terminal_put(struct area area, int row, int column, enum role role, const char *format, ...)
{
    char text[TEXT_SIZE];
    wchar_t wide[TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    const size_t length = mbstowcs(wide, text, TEXT_SIZE);
    if (row < 0 || row >= area.height || column < 0 || length >= TEXT_SIZE)
        return column;

    int end = column;
    int fitting = 0;
    while ((size_t)fitting < length && end + wcwidth(wide[fitting]) <= area.width)
        end += wcwidth(wide[fitting++]);
    attr_set(roles[role].attributes, (short)(coloured ? role : 0), NULL);
    if (fitting > 0)
        mvaddnwstr(area.top + row, area.left + column, wide, fitting);
    return end;
}

void terminal_put_bar(struct area area, int row, int column, enum role role, int width,
                      double fraction)
{
    const struct glyphs *const glyphs = terminal_glyphs();
    int eighths = fraction > 0 ? (int)ceil(fmin(fraction, 1) * width * 8) : 0;

    for (; eighths > 0; eighths -= 8)
        terminal_put(area, row, column++, role, "%s", glyphs->widening[eighths < 8 ? eighths : 8]);
}

enum key terminal_key(void)
{
    switch (getch()) {
    case ERR:
        return KEY_IS_NONE;
    case 'q':
    case 'Q':
        return KEY_IS_QUIT;
    case KEY_DOWN:
        return KEY_IS_NEXT;
    case KEY_UP:
        return KEY_IS_PREVIOUS;
    default:
        return KEY_IS_OTHER;
    }
}
