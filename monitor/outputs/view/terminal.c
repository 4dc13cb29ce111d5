#include "monitor/outputs/view/terminal.h"

#include "monitor/escape.h"

#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <unistd.h>
#include <wchar.h>

/* term.h makes macros of the names of capabilities. */
#undef columns

#define TEXT_SIZE 2048
#define ESCAPE_DELAY_MS 25
#define TARGETS_MAX 96

static const struct glyphs unicode = {
    .rising = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    .widening = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"},
    .line = "─",
    .upright = "│",
    .track = "·",
    .shade = "░",
    .tick = "┤",
    .corner = "└",
    .dot = "●",
    .up = "▲",
    .down = "▼",
    .cut = "…",
    .up_down = "↑↓",
    .left_right = "←→",
};

static const struct glyphs ascii = {
    .rising = {" ", "_", "_", ".", ".", ":", ":", "#", "#"},
    .widening = {" ", ":", ":", ":", "#", "#", "#", "#", "#"},
    .line = "-",
    .upright = "|",
    .track = ".",
    .shade = "=",
    .tick = "+",
    .corner = "+",
    .dot = "*",
    .up = "^",
    .down = "v",
    .cut = "~",
    .up_down = "Up/Dn",
    .left_right = "Left/Right",
};

/*
 * Colours lie on the terminal's own background, so they are mid-tones that can be read on black and
 * on white. Of the eight basic colours only three can. None is the only sign of anything.
 */
static const struct {
    short of_256;
    short of_8;
    attr_t attributes;
} roles[ROLE_COUNT] = {
    [ROLE_PLAIN] = {-1, -1, A_NORMAL},
    [ROLE_STRONG] = {-1, -1, A_BOLD},
    [ROLE_FAINT] = {244, -1, A_NORMAL},
    [ROLE_GOOD] = {29, COLOR_GREEN, A_NORMAL},
    [ROLE_WARNING] = {172, COLOR_MAGENTA, A_BOLD},
    [ROLE_BAD] = {203, COLOR_RED, A_BOLD},
    [ROLE_ACCENT] = {32, -1, A_NORMAL},
};

static SCREEN *screen;
static bool coloured;
static const struct glyphs *glyphs = &ascii;

static struct target {
    struct area area;
    int key;
    int value;
} targets[TARGETS_MAX];
static size_t target_count;

bool terminal_is_capable(void)
{
    int error;

    if (!isatty(STDOUT_FILENO) || setupterm(NULL, STDOUT_FILENO, &error) != OK)
        return false;

    const bool capable = cursor_address != NULL;
    del_curterm(cur_term);
    return capable;
}

static void restore_and_die(int signal)
{
    if (screen != NULL)
        endwin();
    raise(signal);
}

/* The signals that ask us to stop are taken by the main loop, and ncurses sees to Ctrl-Z. */
static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGABRT, SIGALRM, SIGBUS,  SIGFPE,  SIGILL,  SIGSEGV,
                                SIGSYS,  SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU, SIGVTALRM};
    const struct sigaction action = {.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};

    for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++) {
        struct sigaction before;

        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
}

bool terminal_open(void)
{
    const char *const no_colour = getenv("NO_COLOR");

    screen = newterm(NULL, stdout, stdin);
    if (screen == NULL)
        return false;
    catch_fatal_signals();
    cbreak();
    noecho();
    curs_set(0);
    leaveok(stdscr, true);
    nodelay(stdscr, true);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    typeahead(-1);
    /* Terminals and multiplexers that share a description disagree about these two keys. */
    define_key("\033[1~", KEY_HOME);
    define_key("\033[4~", KEY_END);
    /* Presses only: to make a click of one, ncurses would wait for the release. */
    mouseinterval(0);
    if (isatty(STDIN_FILENO))
        mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    glyphs = strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? &unicode : &ascii;
    coloured = (no_colour == NULL || no_colour[0] == '\0') && has_colors() && start_color() == OK &&
               use_default_colors() == OK;
    for (enum role role = ROLE_FAINT; coloured && role < ROLE_COUNT; role++)
        init_pair((short)role, (short)(COLORS == 256 ? roles[role].of_256 : roles[role].of_8), -1);
    return true;
}

void terminal_close(void)
{
    endwin();
    delscreen(screen);
    screen = NULL;
}

const struct glyphs *terminal_glyphs(void)
{
    return glyphs;
}

struct area terminal_begin(void)
{
    erase();
    target_count = 0;
    return (struct area){.height = LINES, .width = COLS};
}

bool terminal_show(void)
{
    const bool ready = poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 0) > 0;

    wnoutrefresh(stdscr);
    if (ready)
        doupdate();
    return ready;
}

static void move_to(const struct area *line, enum role role)
{
    const enum role base = role % ROLE_INVERSE;

    attr_set(roles[base].attributes | (role != base ? A_REVERSE : 0),
             (short)(coloured && base >= ROLE_FAINT ? base : 0), NULL);
    move(line->top, line->left);
}

/* Most text needs no escaping, and has a column for each byte. */
static const char *printable(const char *text, char escaped[TEXT_SIZE])
{
    for (const char *c = text; *c != '\0'; c++) {
        if (*c < ' ' || *c > '~') {
            escape_into(text, escaped, TEXT_SIZE);
            return escaped;
        }
    }
    return text;
}

/* Returns the length of the longest start of the text that fits, and its width. */
static size_t measure(const char *text, int columns, int *width)
{
    size_t length = 0;

    for (*width = 0; text[length] != '\0';) {
        wchar_t character = 0;
        const bool plain = (unsigned char)text[length] <= '~';
        const int size = plain ? 1 : mbtowc(&character, text + length, MB_CUR_MAX);
        const int cells = plain ? 1 : wcwidth(character);

        if (size < 1 || cells < 0 || *width + cells > columns)
            break;
        *width += cells;
        length += (size_t)size;
    }
    return length;
}

size_t terminal_fit(const char *text, int columns)
{
    int width;

    return measure(text, columns, &width);
}

int terminal_width(const char *text)
{
    char escaped[TEXT_SIZE];
    int width;

    measure(printable(text, escaped), TEXT_SIZE, &width);
    return width;
}

void terminal_write(struct area *line, enum role role, const char *text)
{
    char escaped[TEXT_SIZE];
    wchar_t wide[TEXT_SIZE];
    int width;

    if (line->height < 1 || line->width < 1)
        return;
    text = printable(text, escaped);

    size_t length = measure(text, line->width, &width);
    const bool cut = text[length] != '\0';
    if (cut)
        length = measure(text, line->width - 1, &width);

    const size_t count = mbsnrtowcs(wide, &text, length, TEXT_SIZE, NULL);
    move_to(line, role);
    if (count > 0 && count <= TEXT_SIZE)
        addnwstr(wide, (int)count);
    take_left(line, width);
    if (cut) {
        terminal_repeat(line, role, glyphs->cut, 1);
        terminal_repeat(line, role, " ", line->width);
    }
}

void terminal_put(struct area *line, enum role role, const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    terminal_write(line, role, text);
}

void terminal_write_right(struct area *line, enum role role, const char *text)
{
    const int width = terminal_width(text);

    if (width <= line->width) {
        struct area end = take_right(line, width);

        terminal_write(&end, role, text);
    }
}

static cchar_t cell_of(const char *glyph)
{
    wchar_t wide[2] = {0};
    cchar_t cell;

    mbtowc(wide, glyph, MB_CUR_MAX);
    setcchar(&cell, wide, A_NORMAL, 0, NULL);
    return cell;
}

void terminal_repeat(struct area *line, enum role role, const char *glyph, int count)
{
    const struct area run = take_left(line, count);

    if (run.height < 1 || run.width < 1 || (role == ROLE_PLAIN && glyph[0] == ' '))
        return;

    const cchar_t cell = cell_of(glyph);
    move_to(&run, role);
    hline_set(&cell, run.width);
}

/* Anything above zero can be seen. */
static int eighths_of(double fraction, int cells)
{
    return fraction > 0 && cells > 0 ? (int)fmax(1, round(fmin(fraction, 1) * cells * 8)) : 0;
}

void terminal_bar(struct area *line, enum role role, double fraction)
{
    const int eighths = eighths_of(fraction, line->width);

    terminal_repeat(line, role, glyphs->widening[8], eighths / 8);
    terminal_repeat(line, role, glyphs->widening[eighths % 8], eighths % 8 > 0);
}

int terminal_pillar(struct area column, enum role role, double fraction)
{
    const int eighths = column.width > 0 ? eighths_of(fraction, column.height) : 0;
    const struct area full = take_bottom(&column, eighths / 8);
    struct area tip = take_bottom(&column, eighths % 8 > 0);

    if (full.height > 0) {
        const cchar_t cell = cell_of(glyphs->rising[8]);

        move_to(&full, role);
        vline_set(&cell, full.height);
    }
    terminal_repeat(&tip, role, glyphs->rising[eighths % 8], 1);
    return full.height;
}

void terminal_target(struct area area, int key, int value)
{
    if (target_count < TARGETS_MAX)
        targets[target_count++] = (struct target){area, key, value};
}

static struct input input_at(const MEVENT *event)
{
    struct input input = {.key = INPUT_OTHER, .over = INPUT_OTHER};

    for (const struct target *target = targets; target < targets + target_count; target++) {
        const int row = event->y - target->area.top;
        const int column = event->x - target->area.left;

        if (row >= 0 && row < target->area.height && column >= 0 && column < target->area.width)
            input = (struct input){target->key, target->value, target->key, row, column};
    }
    return input;
}

/* Events that arrive together come as one key, and must all be taken. */
static struct input mouse_input(void)
{
    struct input input = {.key = INPUT_OTHER};
    int notches = 0;

    for (MEVENT event; getmouse(&event) == OK;) {
        if (event.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED))
            input = input_at(&event);
        notches +=
            (event.bstate & BUTTON5_PRESSED ? 1 : 0) - (event.bstate & BUTTON4_PRESSED ? 1 : 0);
    }
    if (notches != 0) {
        input.key = INPUT_WHEEL;
        input.value = notches;
    }
    return input;
}

/* The rest of a sequence that ncurses does not know must not be taken for keys. */
static bool skip_sequence(void)
{
    int byte = getch();

    if (byte != '[' && byte != 'O') {
        if (byte != ERR)
            ungetch(byte);
        return false;
    }
    do
        byte = getch();
    while (byte >= ' ' && byte < '@');
    return true;
}

struct input terminal_input(void)
{
    static const int named[][2] = {
        {KEY_UP, INPUT_UP},           {KEY_DOWN, INPUT_DOWN},     {KEY_LEFT, INPUT_LEFT},
        {KEY_RIGHT, INPUT_RIGHT},     {KEY_PPAGE, INPUT_PAGE_UP}, {KEY_NPAGE, INPUT_PAGE_DOWN},
        {KEY_HOME, INPUT_HOME},       {KEY_END, INPUT_END},       {KEY_BTAB, INPUT_BACK_TAB},
        {KEY_BACKSPACE, INPUT_ERASE}, {KEY_F(1), INPUT_HELP},     {KEY_ENTER, '\n'},
    };
    wint_t code;
    const int kind = get_wch(&code);

    if (kind == ERR)
        return (struct input){.key = INPUT_NONE};
    if (kind == OK) {
        if (code == INPUT_ESCAPE && skip_sequence())
            return (struct input){.key = INPUT_OTHER};
        if (code == ('L' & 0x1f))
            clearok(curscr, true);
        return (struct input){.key = code == '\b' || code == 0x7f ? INPUT_ERASE : (int)code};
    }
    for (size_t i = 0; i < sizeof named / sizeof named[0]; i++)
        if (named[i][0] == (int)code)
            return (struct input){.key = named[i][1]};
    return code == KEY_MOUSE ? mouse_input() : (struct input){.key = INPUT_OTHER};
}
