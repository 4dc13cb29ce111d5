#include "tests/support/screen.h"

#include "tests/support/test.h"

#include <bsd/string.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RETRY_US 10000
#define RETRIES 1500

void screen_open(const char *format, ...)
{
    FILE *const script = fopen("pane.sh", "we");
    va_list arguments;

    ck_assert_ptr_nonnull(script);
    fputs("trap : INT\nexport TERM=xterm-256color\n", script);
    va_start(arguments, format);
    vfprintf(script, format, arguments);
    va_end(arguments);
    fputs("\necho status $?\nexec sleep 1000\n", script);
    fclose(script);
    start(TMUX "-f /dev/null -D");
    await("test -S tmux.socket");
    run_ok(TMUX "new-session -d -x 80 -y 24 sh pane.sh");
}

void screen_resize(int columns, int rows)
{
    run_ok(TMUX "resize-window -x %d -y %d", columns, rows);
}

static const char *await_screen(const char *grep, const char *text)
{
    setenv("WANTED", text, 1);
    for (int tries = 0;
         run(TMUX "capture-pane -p >screen && %s -- \"$WANTED\" screen", grep).status != 0;
         tries++) {
        ck_assert_msg(tries < RETRIES, "%s \"%s\" failed on:\n%.3500s", grep, text,
                      read_text("screen"));
        usleep(RETRY_US);
    }
    return read_text("screen");
}

const char *screen_with(const char *text)
{
    return await_screen("grep -qF", text);
}

const char *screen_without(const char *text)
{
    return await_screen("! grep -qF", text);
}

const char *screen_matching(const char *pattern)
{
    return await_screen("grep -qE", pattern);
}

void screen_press(const char *keys)
{
    setenv("KEYS", keys, 1);
    run_ok("set -f; " TMUX "send-keys -- $KEYS");
}

const char *screen_after(const char *keys, const char *pattern)
{
    screen_press(keys);
    return screen_matching(pattern);
}

static void use_mouse(enum button button, int column, int row)
{
    run_ok(TMUX "send-keys -l '\033[<%d;%d;%dM'", button, column, row);
    if (button == BUTTON_LEFT)
        run_ok(TMUX "send-keys -l '\033[<0;%d;%dm'", column, row);
}

void screen_click(enum button button, const char *text)
{
    const char *const screen = screen_with(text);
    const char *const place = strstr(screen, text);
    int row = 1;
    int column = 1;

    for (const char *c = screen; c < place; c++) {
        row += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    use_mouse(button, column, row);
}

void screen_fumble(uint64_t *seed)
{
    static const char *const names[] = {
        "1",        "2",     "3",      "4",  "5",    "6",    "7",     "Tab",  "BTab", "Enter",
        "Enter",    "Enter", "BSpace", "Up", "Down", "Left", "Right", "Home", "End",  "PageUp",
        "PageDown", "Space", "s",      "S",  "/",    "z",    "w",     "?",    "<",    ">",
        "[",        "]",     "n",      "p",  "g",    "c",    "+",     "-",
    };
    static const enum button buttons[] = {BUTTON_LEFT, WHEEL_UP, WHEEL_DOWN};
    const int columns = 1 + (int)random_below(seed, 200);
    char keys[1024] = "";

    screen_resize(columns, 12 + (int)random_below(seed, 50));
    for (int i = 0; i < 40; i++) {
        strlcat(keys, names[random_below(seed, COUNT_OF(names))], sizeof keys);
        strlcat(keys, " ", sizeof keys);
    }
    screen_press(keys);

    const int column = 1 + (int)random_below(seed, (uint64_t)columns);
    const int row = 1 + (int)random_below(seed, 11);
    use_mouse(buttons[random_below(seed, COUNT_OF(buttons))], column, row);
}
