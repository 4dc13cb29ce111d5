/* Every key and click of the live view, in tmux. */
#include "tests/support/puppet.h"
#include "tests/support/results.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DRAWS 12
#define SHADER UINT64_C(0x9f3a61c200000001)

static struct puppet game;

static void send_source(void)
{
    struct wire_text text = {WIRE_HEADER(WIRE_TEXT, text, 0), .id = SHADER};

    for (int line = 1; line <= 40; line++)
        text.length += (uint32_t)sprintf(text.bytes + text.length, "float\tv%d;\r\n", line);
    puppet_send(&game, &text);
}

/* draw01 to draw12 cost from 1.2 ms down to 0.1 ms, and have from 100 vertices up. */
static void send_rankings(void)
{
    const struct wire_sampling sampling = {WIRE_HEADER(WIRE_SAMPLING, sampling, 1),
                                           .method = WIRE_METHOD_ISOLATED, .spent_ns = 42,
                                           .period_ns = 10000};

    for (uint32_t i = 1; i <= DRAWS; i++) {
        struct wire_cost draw = {.key = i,
                                 .gpu_ns = (13 - i) * NS_PER_MS / 10,
                                 .count = 100 * i,
                                 .shader = SHADER,
                                 .call = "glDrawArrays",
                                 .pass = "water"};

        snprintf(draw.label, sizeof draw.label, "draw%02u", i);
        puppet_cost(&game, draw);
    }
    puppet_cost(&game, (struct wire_cost){.subject = WIRE_OF_SHADER,
                                          .key = SHADER,
                                          .shader = SHADER,
                                          .gpu_ns = 4 * NS_PER_MS,
                                          .estimated_ns = 2 * NS_PER_MS,
                                          .calls = DRAWS,
                                          .label = "sea"});
    puppet_cost(&game, (struct wire_cost){.subject = WIRE_OF_PASS,
                                          .key = 1,
                                          .gpu_ns = 6 * NS_PER_MS,
                                          .summed_ns = 7800 * NS_PER_US,
                                          .calls = DRAWS,
                                          .pass = "water"});
    send_source();
    puppet_send(&game, &sampling);
}

/* Three seconds that have just passed, with drops of 40 ms at 1.0 s and of 70 ms at 2.0 s. */
static void open_game(const char *options)
{
    screen_open("rendertop --window=5m --hz=20 " PUPPET_OPTION " %s", options);
    game = puppet_connect("game", WIRE_TIMER_TIMESTAMPS, -4);
    puppet_frames(&game, 101, 10, 8);
    puppet_frames(&game, 1, 40, 39);
    puppet_frames(&game, 96, 10, 8);
    puppet_frames(&game, 1, 70, 1);
    puppet_frames(&game, 100, 10, 8);
    send_rankings();
    screen_with("timing overhead 0.42%");
}

TEST(the_tabs_show_their_rows)
{
    open_game("");
    screen_matching("^> +1.20 +15% .* glDrawArrays .* draw01 +water +1$");
    screen_after("Tab", "\\[Shaders\\]");
    screen_matching("^> +~4.00 +50% .* 9f3a61c2 +sea +12 +1$");
    screen_after("Tab", "^> +6.00 +74% .* 7.80 +water +12 +1$");
    screen_after("Tab", "^> *0:02.0 +198 +70.00 ");
    screen_matching("^ +0:01.0 +101 +40.00 .* gpu \\(39 ms");
    screen_after("Tab", "All frames, log scale  p50 10.00  p95 10.00  p99 10.00  max 70.00");
    screen_matching("^ +296┤ +█");
    screen_with("▲16.7 budget");
    screen_after("Tab", "\\[Log\\]");
    screen_after("Tab", "Renderer +strings");
    screen_matching("Draw timing +isolated");
    screen_after("End", "^ frames +0 +299 +299");
    screen_after("Tab", "\\[Draws\\]");
    screen_after("BTab", "\\[Info\\]");
    for (int tab = 0; tab < 7; tab++)
        screen_after((const char *[]){"1", "2", "3", "4", "5", "6", "7"}[tab],
                     (const char *[]){"\\[Dra", "\\[Sha", "\\[Pas", "\\[Dro", "\\[His", "\\[Log",
                                      "\\[Inf"}[tab]);
}

TEST(rows_are_picked_and_scrolled)
{
    open_game("");
    screen_without("draw06");
    screen_after("Down", "^>.*draw02");
    screen_after("j", "^>.*draw03");
    screen_after("PageDown", "^>.*draw08");
    screen_without("draw02");
    screen_after("k", "^>.*draw07");
    screen_after("Up", "^>.*draw06");
    screen_after("End", "^>.*draw12");
    screen_after("PageUp", "^>.*draw07");
    screen_after("Home", "^>.*draw01");
    screen_after("z", "draw12");
    screen_without("1% low");
    screen_after("z", "1% low");
}

TEST(the_selection_follows_its_row_when_the_ranking_changes)
{
    open_game("");
    screen_after("Down", "^>.*draw02");
    for (int i = 0; i < 3; i++)
        puppet_cost(&game,
                    (struct wire_cost){.key = 2, .gpu_ns = 5 * NS_PER_MS, .label = "draw02"});
    screen_matching("^> +5.00 .*draw02 .* 4$");
    screen_after("Down", "^>.*draw01");
}

TEST(rows_are_sorted_and_filtered)
{
    open_game("");
    screen_resize(120, 24);
    screen_after("S", "^> +0.10 .*draw12");
    screen_with("▲GPU ms");
    screen_after("s", "▼share");
    screen_after("s", "CALL▲");
    screen_after("s", "^>.* 1200 .*draw12");
    screen_after("S", "^>.* 100 .*draw01");
    screen_after("/ D R A W 1 q", "No row passes the filter");
    screen_after("BSpace", "3 with \"DRAW1\"");
    screen_after("Enter", "Esc unfilter");
    screen_matching("^>.*draw10");
    screen_without("draw09");
    screen_after("Escape", "draw02");
    screen_after("/ é", "Filter: é");
    screen_after("Escape", "draw02");
}

TEST(a_row_opens_with_its_history_and_source)
{
    open_game("");
    screen_after("Down Enter", "GPU time +1.10 ms a frame; draw number 2 of 12");
    screen_matching("History +1 sample.* from 1.10 to 1.10 ms");
    screen_matching("Vertices +200");
    screen_after("End", "^ +40 float v40;$");
    screen_after("PageUp", "^ +23 float v23;");
    screen_without("v40");
    screen_after("Escape", "^>.*draw02");
    screen_after("2 Enter", "Estimated +2.00 ms");
    screen_matching("Its draws +1.20 ms");
    screen_after("3 Enter", "Draws' sum +7.80 ms");
    screen_after("4 Down Enter", "Dropped +frame 101 at 0:01.0");
    screen_with("At 0:01.0  1 dropped  worst 40.0 ms, gpu");
    screen_after("Enter", "^> *0:01.0");
}

TEST(an_unknown_key_sequence_is_not_taken_for_keys)
{
    open_game("");
    run_ok(TMUX "send-keys -l '\033[4;99q'");
    screen_after("Down", "^>.*draw02");
}

TEST_EACH(the_help_names_the_keys, 3)
{
    open_game("");
    screen_after((const char *[]){"?", "h", "F1"}[index], "Space +Pause the screen");
    screen_after("End", "1% low +The FPS of the slowest");
    screen_after((const char *[]){"?", "Escape", "Enter"}[index], "draw01");
}

TEST(pause_freezes_the_screen_and_not_the_recording)
{
    open_game("--record r.csv");

    const char *const before = screen_after("Space", "PAUSED");
    puppet_frames(&game, 10, 30, 8);
    puppet_cost(&game, (struct wire_cost){.key = 99, .gpu_ns = 9 * NS_PER_MS, .label = "newcomer"});
    await("test $(wc -l <r.csv) = 310");
    screen_after("4", "\\[Drops\\]");
    screen_without("30.00");
    ck_assert_str_eq(screen_after("1", "\\[Draws\\]"), before);
    screen_after("Space", "newcomer");
    screen_without("PAUSED");
}

TEST(the_cursor_steps_back_through_the_graph)
{
    open_game("");
    screen_after("p", "At 0:02.0  1 dropped  worst 70.0 ms");
    screen_with("PAUSED");
    screen_after("Left", "At 0:0(1.9|1.8)  worst 10.00 ms");
    screen_after("Right", "At 0:02.0  1 dropped");
    screen_after("p", "At 0:01.0  1 dropped  worst 40.0 ms, gpu");
    screen_after("p", "No frame was dropped before this");
    screen_after("n", "At 0:02.0  1 dropped");
    screen_after("n", "No frame was dropped after this");
    screen_after("<", "At 0:00.0 ");
    screen_after(">", "At .* no frame");
    screen_after("Space ]", "worst per 0.2 s");
    screen_after("] ]", "worst per 1 s; peak 70.00");
    screen_after("[", "worst per 0.5 s");
}

TEST(the_rate_changes_and_the_statistics_start_again)
{
    open_game("");
    screen_after("+", "sampling 30 Hz");
    screen_after("= +", "sampling 60 Hz");
    screen_after("- - - - - - - - - - -", "sampling 0.1 Hz");
    screen_after("c", "^ all +0.0 +- ");
    screen_after("4", "No frame has been dropped");
    puppet_frames(&game, 10, 5, 1);
    screen_after("+ + + + +", "^ all +200.0 +5.00 ");
}

TEST(r_stops_and_starts_recordings)
{
    open_game("--record r.csv");
    screen_after("r", "recorded to r.csv");
    screen_without("REC");
    puppet_frames(&game, 7, 10, 8);
    for (int i = 0; i < 2; i++) {
        screen_after("r", "● REC rendertop-[-0-9]+.csv");
        puppet_frames(&game, 20, 10, 8);
        screen_after("r", "recorded to rendertop-");
    }
    screen_after("q", "status 0");
    assert_frames(read_recording("r.csv"), 299);
    ck_assert_str_eq(run_ok("for f in rendertop-*[0-9].csv; do wc -l <$f; done"), "21\n21\n");
    ck_assert_str_eq(run_ok("cat *.meta.json | grep -c '\"complete\": true'"), "3\n");
}

TEST(a_recording_that_cannot_start_is_told_of)
{
    screen_open("mkdir gone; cd gone; rmdir ../gone; rendertop --socket=$TMPDIR/s");
    screen_with("No probe has connected");
    screen_after("r", "^ cannot record to rendertop-");
    screen_without("REC");
}

TEST(windows_are_picked_by_arrows_w_and_the_mouse)
{
    open_game("");

    struct puppet other = puppet_connect("other", WIRE_TIMER_TIMESTAMPS, -1);
    puppet_frames(&other, 20, 5, 1);
    screen_with("other");
    screen_after("Down", "^ all +200.0");
    screen_after("Up", "^ all +97.1");
    screen_after("w", "^> *[0-9]+ +other");
    screen_after("w", "^> *[0-9]+ +game");
    screen_after("Enter Down", "^>.*draw02");
    screen_after("Escape", "^>.*draw01");
    screen_after("Down", "^> *[0-9]+ +other");
    screen_click(BUTTON_LEFT, "game");
    screen_matching("^ all +97.1");
    screen_click(BUTTON_LEFT, "NAME");
    screen_with("NAME▲");
    screen_click(BUTTON_LEFT, "NAME");
    assert_contains(strstr(screen_with("NAME▼"), "other"), "game");
    screen_click(WHEEL_UP, "game");
    screen_matching("^ all +200.0");
}

TEST(the_mouse_works_tabs_rows_headings_keys_and_the_graph)
{
    open_game("");
    screen_click(BUTTON_LEFT, "draw03");
    screen_matching("^>.*draw03");
    screen_click(WHEEL_DOWN, "draw03");
    screen_matching("^>.*draw06");
    screen_click(WHEEL_UP, "draw03");
    screen_matching("^>.*draw03");
    screen_click(BUTTON_LEFT, "draw03");
    screen_with("draw number 3 of 12");
    screen_click(BUTTON_LEFT, "back");
    screen_click(BUTTON_LEFT, "GPU ms");
    screen_with("▲GPU ms");
    screen_click(BUTTON_LEFT, "Passes");
    screen_with("[Passes]");
    screen_click(BUTTON_LEFT, "pause");
    screen_with("PAUSED");
    screen_after("p p Right Right", "At 0:01.[12]  worst 10.00");
    screen_click(BUTTON_LEFT, "▲─");
    screen_with("At 0:01.0  1 dropped");
    screen_click(WHEEL_UP, "▲─");
    screen_matching("At 0:00.[89]  worst 10.00");
    screen_click(BUTTON_LEFT, "quit");
    screen_with("status 0");
}

TEST_EACH(any_keys_and_clicks_at_any_size_are_survived, 2)
{
    uint64_t seed = 1 + index;

    open_game("--record r.csv");

    struct puppet other = puppet_connect("other", WIRE_TIMER_NONE, -1);
    for (int round = 0; round < 20; round++) {
        puppet_frames(&game, 5, 1 + (double)random_below(&seed, 40), 1);
        if (round < 10)
            puppet_frames(&other, 20, 2, 0);
        else if (round == 10)
            close(other.fd);
        screen_fumble(&seed);
    }
    screen_resize(80, 24);
    screen_after("Enter q", "status 0");
    ck_assert_str_eq(run_ok("wc -l <r.csv"), "600\n");
}

TEST(the_log_follows_the_output_and_can_be_searched)
{
    screen_open("rendertop --hz=20 sh -c 'seq -f \"line %%g\" 20000; printf "
                "\"1%%%%\\r\\033[1;32ma\\tb\\033[m\\033c\\r\\n\"; "
                "player bind=1 swap swap pause=1; exec sleep 100'");
    screen_with("player");
    screen_after("6", "^>a b\\\\x1bc$");
    run_ok("rm waiting1");
    screen_matching("^>errors=0");
    screen_after("Up Up", "^>line 20000");
    screen_after("/ 1 9 9 9 Enter", "10 with \"1999\"");
    screen_after("Home Enter", "All of it +/.*rendertop-");
    screen_with("line 19990");
    screen_after("C-c", "status 130");
}
