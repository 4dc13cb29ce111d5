/* `rendertop replay`, in tmux and as samples. */
#include "tests/support/results.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>

/*
 * Twenty minutes at 100 FPS, long enough for checkpoints. Each hundredth second ends with a frame
 * of 50 ms in the place of five.
 */
static void write_capture(void)
{
    FILE *const file = fopen("long.csv", "we");

    ck_assert_ptr_nonnull(file);
    fputs("time_s,interval_ms,gpu_ms\n0,,\n", file);
    for (int ms = 0; ms < 1200000;) {
        const int interval_ms = ms % 100000 == 99950 && ms < 1100000 ? 50 : 10;

        ms += interval_ms;
        fprintf(file, "%.3f,%d,%d\n", ms / 1000.0, interval_ms, 1 + ms / 200000);
    }
    fclose(file);
}

static void open_paused(void)
{
    write_capture();
    screen_open("rendertop replay --hz=20 long.csv");
    screen_matching("REPLAY +1x +0:0[0-9].[0-9] of 20:00.0");
    screen_after("Space", "PAUSED");
}

TEST(it_jumps_from_drop_to_drop)
{
    open_paused();
    screen_after("p", "No frame was dropped before this");
    screen_after("n", "At 1:40.0  1 dropped  worst 50.0 ms");
    screen_matching("HITCHING  96.0 FPS.* 1 of 996 frames dropped in 10s");
    screen_matching("^ 1s +96.0 +10.42 ");
    screen_after("n n", "At 5:00.0  1 dropped");
    screen_matching("^ all .* 3$");
    screen_after("p", "At 3:20.0  1 dropped");
    screen_matching("^ all .* 2$");
    screen_after("g 1 9 : 0 0 Enter n", "No frame was dropped after this");
}

TEST(it_seeks_by_keys_and_clicks)
{
    open_paused();
    screen_after("g 9 0 Enter", "PAUSED +1x +1:30.0 of");
    screen_with("SMOOTH  100.0 FPS");
    screen_after("Right", "1x +1:30.1 of");
    screen_after("Left Left", "1x +1:29.9 of");
    screen_after(">", "1x +2:29.9 of");
    screen_after("< < <", "1x +0:00.0 of");
    screen_after("g x Enter", "That is not a time");
    screen_after("g 1 5 m Enter", "1x +15:00.0 of");
    screen_matching("GPU +5.00 ms");
    screen_click(BUTTON_LEFT, "█");
    screen_matching("1x +0:00.0 of");
    screen_after("Space Right Right", "REPLAY +1x +0:1[0-9].[0-9] of");
    screen_after("g 9 9 m Enter", "ENDED  100.0 FPS. 11 of 119957 frames dropped in all");
    screen_matching("END +1x +20:00.0 of");
}

TEST(a_moment_looks_the_same_by_any_way_there)
{
    open_paused();

    const char *const forward = screen_after("4 g 1 0 : 0 3 Enter", "At 10:03.0");
    assert_contains(forward, "10:00.0");
    screen_after("g 1 9 m Enter", "At 19:00.0");
    ck_assert_str_eq(screen_after("g 1 0 : 0 3 Enter", "At 10:03.0"), forward);
    screen_after("Left", "At 10:02.9");
    ck_assert_str_eq(screen_after("Right", "At 10:03.0"), forward);
}

TEST(it_plays_faster_stops_at_the_end_and_leaves_a_summary)
{
    open_paused();
    screen_after("-", "PAUSED +0.5x");
    screen_after("+ + + + + + + + + + + Space", "END +1000x +20:00.0 of 20:00.0");
    screen_after("- - - - - - - - - Space", "REPLAY +1x +0:0");
    screen_after("?", "Play faster");
    assert_contains(screen_after("q", "status 0"), "frames 119957  FPS 100.0");
}

TEST(a_stall_does_not_flatten_the_other_drops)
{
    run_ok("(echo interval_ms; echo 20000; yes 200 | head -n 10; yes 10 | head -n 200) >stall.csv");
    screen_open("rendertop replay stall.csv");
    screen_with("REPLAY");
    screen_after("g 1 m Enter", "ENDED");
    /* The row above the budget has the stall, the slow frames and nothing else. */
    screen_matching("^ +│█{24,26}[▁▂▃▄▅▆▇]{19,21}$");
}

TEST(a_recording_comes_back_with_its_draws_and_causes)
{
    run_ok("rendertop --batch --record r.csv player bind=1 await_settings repeat=60 draw=2000 "
           "cpu=9000 swap . link=30000 swap repeat=20 draw=2000 cpu=9000 swap .");
    screen_open("rendertop replay r.csv");
    screen_with("END ");
    screen_matching("^> *[0-9]+ +player +GL 2.1 ");
    screen_matching("^> +2.00 .* glDrawArrays +2000 ");
    screen_after("p", "1 dropped  worst 31.0 ms, compile \\(30 ms in glLinkProgram\\)");
}

TEST(any_keys_and_clicks_at_any_size_are_survived)
{
    uint64_t seed = 1;

    open_paused();
    for (int round = 0; round < 20; round++)
        screen_fumble(&seed);
    screen_resize(80, 24);
    assert_contains(screen_after("Enter q", "status 0"), "frames 119957  FPS 100.0");
}

TEST(without_a_terminal_it_prints_the_samples)
{
    write_capture();

    const char *const text = run_ok("rendertop replay --hz=0.1 long.csv");
    ck_assert_uint_eq(count_lines(text), 120);
    assert_contains(strstr(text, "time_s=1200.000"), " frames=119957 dropped=11 ");
    assert_contains(run_ok("rendertop replay --hz=0.1 --json long.csv | head -n 1"),
                    "\"time_s\":10");
}

TEST(files_of_no_frames_one_frame_and_no_capture_are_survived)
{
    run_ok("echo interval_ms >none.csv; printf 'time_s,interval_ms\\n0,\\n' >one.csv; echo a,b "
           ">no.csv");
    ck_assert_int_eq(run("rendertop replay no.csv").status, 2);
    assert_contains(run("rendertop replay none.csv").err, "none.csv");
    screen_open("rendertop replay one.csv");
    screen_with("0 of 1 frames dropped");
    screen_after("n p Left Right Space 4 5 7 q", "status 0");
}
