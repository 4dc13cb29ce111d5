#include "tests/support/screen.h"

#include "tests/support/test.h"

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
    run_ok(TMUX "send-keys -l '\033[<%d;%d;%dM'", button, column, row);
    if (button == BUTTON_LEFT)
        run_ok(TMUX "send-keys -l '\033[<0;%d;%dm'", column, row);
}
