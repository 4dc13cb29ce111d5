/* The terminal view, in tmux: what it shows, and how it treats the terminal. */
#include "tests/support/puppet.h"
#include "tests/support/results.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* 100 FPS with one frame of 50 ms, and then it stays alive. */
#define GAME                                                                                       \
    "player bind=1 await_settings repeat=20 draw=2000 draw=500 cpu=9000 swap . cpu=49000 swap "    \
    "repeat=20 draw=2000 draw=500 cpu=9000 swap . pause=1"

#define LISTEN "rendertop --window=5m --hz=30 " PUPPET_OPTION

/* A puppet whose frames are this far in the future does not seem to stall. */
#define AHEAD_S 100

/* Leaves the monitor's pid in a file. */
#define WITH_PID "sh -c 'echo $$ >pid; exec \"$@\"' sh "

static struct puppet connect_game(const char *name)
{
    return puppet_connect(name, WIRE_TIMER_TIMESTAMPS, AHEAD_S);
}

TEST(the_view_shows_figures_graph_and_draws)
{
    screen_open("rendertop --refresh=75 --window=5m --record r.csv " GAME);
    screen_with("No frames for");
    screen_matching("75 Hz \\(given\\)  budget 13.33 ms  sampling 4 Hz +● REC r.csv");
    screen_matching("^> *[0-9]+ +player +GL 2.1 +0.0 +- +- +1 +[0-9]+ +[0-9.]+M ");
    screen_matching("Last drop [0-9]+ s ago: 50.0 ms, cpu");
    screen_matching("^ now +0.0 +- +- +- +0  GPU   2.50 ms █+.?·+│");
    screen_matching("^ 5m +90.9 +11.00 +34.40 +20.0 +1  CPU  10.00 ms █+.?·+│");
    screen_matching("^ all +90.9 +11.00 ");
    screen_matching("^> +2.00 +80% +█+.? +glDrawArrays +2000 +window .* [0-9]+$");
    screen_matching("^ +0.50 +20% +█+.? +glDrawArrays +500 ");
    screen_after("p", "^  13.3┤─.* budget$");
    screen_matching("└─+▲─");
}

TEST(q_leaves_the_program_running_and_a_summary)
{
    screen_open("rendertop " GAME " pause=2");
    screen_with("No frames for");
    screen_press("q");

    const char *const screen = screen_with("status 0");
    assert_contains(screen, "frames 41  FPS 90.9");
    assert_contains(screen, "causes: 1 cpu\n  longest drop: 50.0 ms, cpu");
    assert_contains(screen, "is still running");
    run_ok(TMUX "kill-server; rm waiting1");
    await("rm waiting2");
    await("grep -q errors=0 rendertop-*.log");
}

TEST(ctrl_c_reaches_the_program)
{
    screen_open("rendertop --record r.csv " GAME);
    await("test -e waiting1");
    screen_with("No frames for");
    screen_after("C-c", "status 130");
    assert_frames(read_recording("r.csv"), 41);
}

TEST(the_view_explains_a_missing_probe_and_shows_the_output)
{
    screen_open("rendertop sh -c 'echo cannot open display; exec sleep 20'");
    screen_with("Waiting for the first frame");

    const char *const screen = screen_with("No probe has connected");
    assert_contains(screen, "setuid");
    assert_contains(screen, "cannot open display");
    screen_after("C-c", "status 130");
}

TEST(a_program_that_draws_without_ending_frames_gets_the_option_named)
{
    screen_open("rendertop player bind=1 draw=1 pause=1");
    assert_contains(screen_with("no frame has been presented"), "--frame-end");
    screen_after("C-c", "status 130");
}

TEST_EACH(a_program_that_fails_leaves_its_last_words, 2)
{
    screen_open("rendertop sh -c 'seq 10; printf \"\\033[31mno\\033c luck\\n\"; %s'",
                index == 0 ? "exit 3" : "kill -KILL $$");
    assert_contains(screen_matching(index == 0 ? "^status 3" : "^status 137"),
                    "\n  7\n  8\n  9\n  10\n  no\\x1bc luck\n");
    screen_with(index == 0 ? "The program exited with status 3." : "ended by signal 9");
}

TEST(the_verdict_follows_the_frames)
{
    screen_open(LISTEN);
    screen_with("Start a program with: rendertop run");

    struct puppet game = connect_game("game");
    puppet_frames(&game, 1, 10, 2);
    screen_with("WAITING  There is no frame time yet");
    puppet_frames(&game, 39, 10, 9);
    screen_with("SMOOTH  100.0 FPS, limited by GPU. No frame dropped in 5m.");
    puppet_frames(&game, 1, 50, 49);
    screen_matching("HITCHING  90.9 FPS.* 1 of 41 frames dropped in 5m.");
    screen_with("Last drop 0 s ago: 50.0 ms, gpu (49 ms");
    puppet_frames(&game, 100, 50, 49);
    puppet_cost(&game, (struct wire_cost){
                           .key = 1, .gpu_ns = 30 * NS_PER_MS, .call = "glClear", .pass = "sky"});
    screen_matching("TOO SLOW  25.7 FPS, limited by GPU. 101 of 141 frames dropped");
    screen_with("Heaviest draw: 30.00 ms, glClear in sky");
    screen_matching("GPU  37.86 ms █+│█+$");
    close(game.fd);
    screen_matching("ENDED  25.7 FPS.* 101 of 141 frames dropped in all");
    screen_matching("game +GL 4.6 +ended ");
}

TEST(odd_states_explain_themselves)
{
    const struct wire_stream flushing = {WIRE_HEADER(WIRE_STREAM, stream, 1), .api = "GL 2.1",
                                         .frame_end = WIRE_BOUNDARY_FLUSH};

    screen_open(LISTEN);

    struct puppet game = puppet_connect("game", WIRE_TIMER_NONE, AHEAD_S);
    puppet_frames(&game, 5, 10, 0);
    game.frames += 7;
    puppet_frames(&game, 5, 10, 0);
    puppet_send(&game, &flushing);
    screen_with("A frame ends at each flush");
    screen_with("7 frames were not received");
    screen_with("GPU time is unknown: the driver has no GPU timers");
    screen_with("This driver has no GPU timers, so draws cannot be timed");
    screen_matching("GPU +- ms ·+│");
    screen_after("4", "No frame has been dropped");
    screen_after("6", "Only a program that rendertop starts");
}

TEST(the_view_names_the_limit_and_the_option_for_a_better_budget)
{
    screen_open(LISTEN);

    struct puppet game = connect_game("game");
    game.present_share = 0.8;
    puppet_frames(&game, 50, 1000.0 / 60, 2);
    screen_with("60.0 FPS, limited by vsync.");
    screen_with("dropped: from present times");
    screen_after("c", "WAITING");
    game.present_share = 0.1;
    puppet_frames(&game, 50, 20, 2);
    screen_with("50.0 FPS, limited by CPU.");
    screen_after("c", "WAITING");
    game.asleep_share = 0.8;
    puppet_frames(&game, 50, 25, 2);
    screen_with("40.0 FPS, limited by a frame cap.");
    screen_with("--target-fps=40");
}

TEST(the_view_tells_what_a_display_confirms_and_of_variable_refresh)
{
    const struct wire_display display = {WIRE_HEADER(WIRE_DISPLAY, display, 1), .width = 640,
                                         .height = 480, .swap_interval = 1, .feedback = 1};

    screen_open(LISTEN);

    struct puppet game = connect_game("game");
    puppet_send(&game, &display);
    for (int i = 0; i < 40; i++) {
        puppet_frames(&game, 1, i == 20 ? 30 : 10, 2);
        puppet_shown(&game, 10 * NS_PER_MS);
    }
    screen_with("100 Hz (detected)");
    screen_with("640x480");
    screen_with("dropped: 1 confirmed by the display");
    puppet_frames(&game, 1, 10, 2);
    puppet_shown(&game, 0);
    assert_contains(screen_with("variable refresh"), "--target-fps");
}

TEST(a_driver_that_cannot_give_a_ranking_is_said_to)
{
    screen_open("rendertop --draw-timing=inline player tiled=1 bind=1 await_settings "
                "repeat=40 draw=2000 cpu=9000 swap . pause=1");
    screen_with("This driver defers its work");
    screen_after("3", "\\[Passes\\]");
    screen_with("This driver defers its work");
    screen_after("C-c", "status 130");
}

TEST(a_pass_without_a_label_keeps_its_number_where_room_is_short)
{
    screen_open(LISTEN);

    struct puppet game = connect_game("game");
    puppet_frames(&game, 5, 10, 2);
    puppet_cost(&game, (struct wire_cost){.key = 1, .gpu_ns = 2 * NS_PER_MS, .framebuffer = 17});
    puppet_cost(&game, (struct wire_cost){.key = 2, .gpu_ns = NS_PER_MS, .pass = "640x480 pass 2"});
    screen_matching("^> +2.00 .* framebuffer 17 ");
    screen_matching("^ +1.00 .* 640x480 pass 2 ");
    screen_resize(42, 24);
    screen_matching("^> +2.00 .* fb 17 ");
    screen_matching("^ +1.00 [^x]* pass 2 ");
}

TEST(a_programs_text_stays_text_and_wide_characters_line_up)
{
    screen_open(LISTEN);

    struct puppet wide = connect_game("游戏");
    puppet_frames(&wide, 50, 10, 2);
    screen_with("游戏");

    struct puppet odd = connect_game("\033[2J\xff");
    puppet_frames(&odd, 20, 10, 2);
    screen_matching("^ +[0-9]+ +\\\\x1b\\[2J\\\\xff( +)GL 4.6");
    /* Two characters of two columns each, in the place of eleven. */
    run_ok("test \"$(sed -n 's/.*游戏       \\( *\\)GL.*/[\\1]/p' screen)\" = "
           "\"$(sed -n 's/.*xff\\( *\\)GL.*/[\\1]/p' screen)\"");
    puppet_cost(&wide, (struct wire_cost){.key = 1,
                                          .gpu_ns = NS_PER_MS,
                                          .call = "%s%n",
                                          .label = "海海海海海海海海海海海海海海海海海海海海",
                                          .pass = "a\nb\033]0;title\a"});
    screen_matching("%s%n +海+… +a\\\\x0ab.* 1$");
    screen_after("Enter Enter", "Pass +a\\\\x0ab\\\\x1b]0;title\\\\x07$");
    screen_after("q", "^\\\\x1b\\[2J\\\\xff \\(pid");
}

TEST_EACH(a_plain_terminal_gets_ascii, 2)
{
    screen_open("LC_ALL=C TERM=%s rendertop --window=5m " GAME, index == 0 ? "vt100" : "linux");
    screen_with("No frames for");
    screen_matching("2.00 +80% +#+:? +glDrawArrays");
    screen_after("p", "\\+-+\\^-");
    for (const char *const *keys = (const char *[]){"Enter", "4", "5", "7", "?", NULL}; *keys;
         keys++) {
        run_ok("! LC_ALL=C grep -q '[^ -~]' screen");
        screen_press(*keys);
        await(TMUX "capture-pane -p >next && ! cmp -s next screen && mv next screen");
    }
}

TEST_EACH(colour_is_left_out_on_request, 2)
{
    screen_open("NO_COLOR=%s rendertop " GAME, index == 0 ? "" : "1");
    screen_with("No frames for");
    ck_assert_int_eq(run(TMUX "capture-pane -ep | grep -q '[[;]3[0-8][;m]'").status, (int)index);
    /* No background of our own, so that a light one stays readable. */
    run_ok("! " TMUX "capture-pane -ep | grep -q '[[;]4[0-8][;m]'");
}

TEST(a_terminal_that_cannot_move_its_cursor_gets_text)
{
    screen_open("TERM=dumb rendertop player bind=1 swap");
    assert_contains(screen_with("status 0"), "time_s=");
}

TEST(any_size_of_terminal_is_survived_and_recording_goes_on)
{
    static const int sizes[][2] = {{1, 1},   {2, 50},    {300, 2}, {15, 12},
                                   {40, 16}, {300, 100}, {9, 30},  {141, 9}};
    uint64_t seed = 1;

    screen_open("rendertop --hz=0.1 --record r.csv " GAME);
    await("test -e waiting1");
    screen_with("rendertop");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        screen_resize(sizes[i][0], sizes[i][1]);
        screen_press("Enter 2 3 4 Enter 5 6 7 ? ? z 1 z p Space / a Enter Escape");
        await(TMUX "capture-pane -p | tail -n 1 | grep -q '^ q' || test %d -le 2", sizes[i][0]);
    }
    for (int i = 0; i < 30; i++)
        screen_resize(1 + (int)random_below(&seed, 300), 1 + (int)random_below(&seed, 100));
    screen_resize(160, 50);
    screen_after("1", "0.1% low");
    screen_with("All frames, log scale");
    screen_after("C-c", "status 130");
    assert_frames(read_recording("r.csv"), 41);
}

/* With SIGHUP ignored, only the terminal itself shows that it has gone. */
TEST_EACH(when_the_terminal_vanishes_the_recording_is_finished, 2)
{
    screen_open("trap %s HUP; " WITH_PID "rendertop --record r.csv " GAME, index == 0 ? "-" : "''");
    await("test -e waiting1");
    screen_with("No frames for");
    run_ok(TMUX "kill-server");
    await("grep -q '\"complete\": true' r.meta.json");
    assert_frames(read_recording("r.csv"), 41);
    await("! grep -qs '^State:.[^Z]' /proc/$(cat pid)/status");
    run_ok("rm waiting1");
}

TEST(recording_goes_on_while_the_terminal_takes_no_output)
{
    screen_open(LISTEN " --record r.csv");

    struct puppet game = connect_game("game");
    puppet_frames(&game, 50, 10, 2);
    screen_matching("^ all +100.0 ");
    screen_press("C-s");
    for (int lines = 101; lines <= 151; lines += 50) {
        puppet_frames(&game, 50, 5, 2);
        await("test $(wc -l <r.csv) = %d", lines);
    }
    screen_matching("^ all +100.0 ");
    screen_after("C-q", "^ all +150.5 ");
}

#define MODES TMUX "display -p '#{alternate_on}#{mouse_any_flag}#{keypad_flag}#{cursor_flag}'"

static void await_restored_terminal(void)
{
    await("test $(" MODES ") = 0001");
    await("stty -g -F $(" TMUX "display -p '#{pane_tty}') | cmp - settings");
}

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGABRT, SIGALRM};

TEST_EACH(the_terminal_is_restored_after_a_signal, COUNT_OF(signals))
{
    screen_open("ulimit -c 0; stty -g >settings; " WITH_PID LISTEN);
    screen_with("No probe has connected");
    ck_assert_str_eq(run_ok(MODES), "1110\n");
    run_ok("kill -%d $(cat pid)", signals[index]);
    screen_with("status ");
    await_restored_terminal();
}

TEST(ctrl_z_gives_the_terminal_back_until_fg)
{
    screen_open("stty -g >settings; sh -mc '" LISTEN "; echo stopped; read -r _; fg'");
    screen_with("No probe has connected");
    screen_after("C-z", "stopped");
    await_restored_terminal();
    screen_after("Enter", "No probe has connected");
    ck_assert_str_eq(run_ok(MODES), "1110\n");
    screen_after("q", "status 0");
    await_restored_terminal();
}

TEST(only_what_changed_is_sent)
{
    screen_open(LISTEN);

    struct puppet game = connect_game("game");
    puppet_frames(&game, 50, 10, 2);
    screen_matching("^ all +100.0 ");
    screen_after("Space", "PAUSED");
    run_ok(TMUX "pipe-pane 'cat >sent'");
    /* Each of these keys draws the whole picture again. Only the last changes it, in two digits. */
    screen_after("x x x x x x x x +", "sampling 60 Hz");
    await("test -s sent");
    ck_assert_uint_lt(strlen(read_text("sent")), 30);
}
