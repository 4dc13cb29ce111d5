/* The terminal view, in tmux. */
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <string.h>

#define TMUX "tmux -u -S tmux.socket "

/* 100 FPS with one frame of 50 ms, and then it stays alive. */
#define GAME                                                                                       \
    "player bind=1 await_settings repeat=20 draw=2000 draw=500 cpu=9000 swap . cpu=49000 swap "    \
    "repeat=20 draw=2000 draw=500 cpu=9000 swap . pause=1"

/* The shell stays for the screen to be read after the command has ended. */
static void open_terminal(const char *command)
{
    start(TMUX "-f /dev/null -D");
    await("test -S tmux.socket");
    run_ok(TMUX "new-session -d -x 80 -y 24 'trap : INT; %s; echo status $?; exec sleep 1000'",
           command);
}

static const char *screen_with(const char *text)
{
    await(TMUX "capture-pane -p >screen && grep -qF -- '%s' screen", text);
    return read_text("screen");
}

TEST(the_view_shows_figures_graph_and_draws)
{
    open_terminal("rendertop --refresh=75 --window=5m --record r.csv " GAME);

    const char *const screen = screen_with("No frames for");
    assert_contains(screen, "75 Hz (given)  budget 13.33 ms  sampling 4 Hz  ● REC r.csv");
    assert_contains(screen, "player            GL 2.1");
    assert_contains(screen, "Last drop: 50.0 ms");
    assert_contains(screen, " now          0.0        -");
    assert_contains(
        screen, " 5m          90.9    11.00    34.40     20.0    10.00     2.50        1        3");
    assert_contains(screen, " all         90.9    11.00");
    assert_contains(screen, "13.3┤");
    assert_contains(screen, "─ budget");
    assert_contains(screen, " ^\n");
    assert_contains(screen, "2.00 ████████ glDrawArrays              2000");
    assert_contains(strstr(screen, "2.00 █"), "0.50 ██       glDrawArrays               500");
}

TEST(q_leaves_the_program_running_and_a_summary)
{
    open_terminal("rendertop " GAME " pause=2");
    screen_with("Last drop");
    run_ok(TMUX "send-keys q");

    const char *const screen = screen_with("status 0");
    assert_contains(screen, "frames 41  FPS 90.9");
    assert_contains(screen, "is still running");
    run_ok(TMUX "kill-server; rm waiting1");
    await("rm waiting2");
    await("grep -q errors=0 rendertop-*.log");
}

TEST(ctrl_c_reaches_the_program)
{
    open_terminal("rendertop --record r.csv " GAME);
    screen_with("Last drop");
    run_ok(TMUX "send-keys C-c");
    screen_with("status 130");
    assert_frames(read_recording("r.csv"), 41);
}

TEST(the_view_explains_a_missing_probe_and_shows_the_output)
{
    open_terminal("rendertop sh -c \"echo cannot open display; exec sleep 20\"");

    const char *const screen = screen_with("No probe has connected");
    assert_contains(screen, "setuid");
    assert_contains(screen, "cannot open display");
    run_ok(TMUX "send-keys C-c");
    screen_with("status 130");
}

TEST(the_arrows_pick_a_window)
{
    open_terminal("rendertop --window=5m player bind=1 repeat=20 cpu=4000 swap . bind=2 repeat=5 "
                  "cpu=19000 swap . pause=1");
    screen_with("pick one of 2 windows");
    screen_with(" all        200.0");
    run_ok(TMUX "send-keys Down");
    screen_with(" all         50.0");
    run_ok(TMUX "send-keys Up");
    screen_with(" all        200.0");
}

TEST(a_plain_terminal_gets_ascii)
{
    open_terminal("LC_ALL=C TERM=vt100 rendertop " GAME);
    assert_contains(screen_with("No frames for"), "- budget");
    assert_contains(read_text("screen"), "2.00 ######## glDrawArrays");
    run_ok("! LC_ALL=C grep -q '[^ -~]' screen");
}

TEST(a_terminal_that_cannot_move_its_cursor_gets_text)
{
    open_terminal("TERM=dumb rendertop player bind=1 swap");
    assert_contains(screen_with("status 0"), "time_s=");
}

TEST(any_size_of_terminal_is_survived)
{
    static const int sizes[][2] = {{1, 1}, {2, 50}, {300, 2}, {15, 12}, {300, 100}, {40, 16}};

    open_terminal("rendertop --hz=60 " GAME);
    screen_with("Last drop");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        run_ok(TMUX "resize-window -x %d -y %d", sizes[i][0], sizes[i][1]);
        await(TMUX "capture-pane -p | tail -n 1 | grep -q '^ q' || test %d -eq 1", sizes[i][0]);
    }
    run_ok(TMUX "resize-window -x 120 -y 40");
    screen_with("0.1% low");
}

TEST(when_the_terminal_vanishes_the_recording_is_finished)
{
    open_terminal("rendertop --record r.csv " GAME);
    screen_with("Last drop");
    run_ok(TMUX "kill-server");
    await("grep -q '\"complete\": true' r.meta.json");
    assert_frames(read_recording("r.csv"), 41);
}
