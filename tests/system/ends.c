/* Frames of programs that never swap, on the fake driver. */
#include "tests/support/play.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *options;
    const char *frame; /* of two draws, in 10 ms */
    const char *boundary;
} programs[] = {
    {"", "draw=300 draw=200 cpu=10000 flush", "flush"},
    {"", "draw=300 draw=200 cpu=10000 flush flush", "flush"},
    {"", "draw=300 flush draw=200 cpu=9800 finish", "finish"},
    {"", "draw=300 flush draw=200 cpu=10000 terminator", "marker"},
    {"", "draw=300 draw=200 cpu=10000 vr_marker", "marker"},
    {"--frame-end=flush", "draw=300 draw=200 cpu=10000 flush", "flush"},
    {"--frame-end=flush", "draw=300 draw=200 cpu=9000 flush swap", "flush"},
    {"--frame-end=finish", "cpu=9500 draw=300 draw=200 finish terminator", "finish"},
    {"--frame-end=marker", "draw=300 swap draw=200 cpu=9000 vr_marker", "marker"},
};

TEST_EACH(every_frame_is_counted_from_the_first, 2 * COUNT_OF(programs))
{
    char script[128];

    snprintf(script, sizeof script, "%s repeat=300 %s .", index % 2 == 0 ? "" : "bind=0",
             programs[index / 2].frame);

    const struct played played = play(programs[index / 2].options, "", script);
    assert_frames(played.recording, 300);
    ck_assert_uint_eq(length_at(played.sample, "/streams"), 1);
    ck_assert_str_eq(text_at(played.sample, "/streams/0/frame_end"), programs[index / 2].boundary);
    for (size_t i = 1; i < 300; i++)
        ck_assert(played.recording.rows[i].interval_ms == 10 &&
                  played.recording.rows[i].draws == 2);
    assert_gpu_ms(played.recording, 110, 299, 0.5);
}

TEST_EACH(a_frame_ends_where_a_target_is_cleared_again, 2)
{
    const struct played played = play(
        index == 0 ? "" : "--frame-end=clear", "",
        "target=9 clear repeat=300 target=1 clear draw=300 target=0 clear draw=200 cpu=10000 .");

    assert_frames(played.recording, 299);
    ck_assert_double_eq(number_at(played.sample, "/streams/0/all/fps"), 100);
    assert_gpu_ms(played.recording, 110, 298, 0.6);
}

TEST(a_finish_after_loading_does_not_hide_the_flushes)
{
    assert_frames(
        play("", "", "draw=1 finish draw=1 finish repeat=300 draw=9 cpu=10000 flush .").recording,
        300);
}

TEST(a_choice_that_the_program_leaves_off_is_made_again)
{
    const struct played played =
        play("", "", "repeat=150 draw=1 cpu=10000 finish . repeat=500 draw=9 cpu=10000 flush .");

    ck_assert_uint_eq(length_at(played.sample, "/streams"), 1);
    ck_assert_str_eq(text_at(played.sample, "/streams/0/frame_end"), "flush");
    ck_assert_uint_ge(played.recording.count, 400);
}

static const char *const swappers[] = {
    /* Loading screens: a short one, a long one, and one between swaps. */
    "repeat=50 draw=9 cpu=10000 flush . repeat=100 draw=9 cpu=9000 swap .",
    "repeat=500 clear draw=9 cpu=10000 finish . repeat=100 draw=9 cpu=9000 swap .",
    "swap repeat=500 draw=9 cpu=10000 flush . repeat=99 draw=9 cpu=9000 swap .",
    /* A worker context, and markers beside the swaps. */
    "repeat=100 context=1 bind=2 repeat=5 draw=9 cpu=9000 flush . context=0 bind=1 swap .",
    "repeat=100 draw=9 terminator draw=9 vr_marker cpu=9000 swap .",
};

TEST_EACH(a_program_that_swaps_has_no_other_frames, COUNT_OF(swappers))
{
    const struct played played = play("", "", swappers[index]);

    assert_frames(played.recording, 100);
    ck_assert_uint_eq(length_at(played.sample, "/streams"), 1);
    ck_assert_str_eq(text_at(played.sample, "/streams/0/frame_end"), "swap");
}

TEST_EACH(a_program_with_no_boundary_gives_a_message_and_flat_memory, 2)
{
    const struct outcome outcome =
        run("rendertop --json %s -- player bind=1 await_settings repeat=2 repeat=200000 draw=1 "
            "cpu=100 %s . "
            "print_measures .",
            index == 0 ? "" : "--frame-end=marker", index == 0 ? "" : "flush");

    assert_contains(strchr(outcome.err, '\n'), " allocated=0\n");
    assert_contains(outcome.err, "--frame-end");
    ck_assert_str_eq(outcome.out, "");
}

/* The monitor is held, so that its settings come when the script waits for them. */
TEST(a_monitor_that_comes_later_is_found_without_a_swap)
{
    const pid_t program =
        start("rendertop run --socket=s player bind=1 draw=1 flush pause=1 cpu=600000 draw=1 flush "
              "pause=2 await_settings repeat=200 draw=1 cpu=10000 flush .");

    await("test -e waiting1");

    const pid_t monitor = start("rendertop --json --socket=s --record r.csv >out");
    await("test -S s && test -s r.csv");
    kill(monitor, SIGSTOP);
    await("rm waiting1");
    await("test -e waiting2");
    kill(monitor, SIGCONT);
    await("rm waiting2");
    ck_assert_int_eq(finish(program), 0);
    await("test $(wc -l <r.csv) = 202");
}
