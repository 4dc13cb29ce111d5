/* Frame and GPU times through the real probe, on the fake driver, where the truth is exact. */
#include "tests/support/play.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>

#define NO_DRAWS "--draw-timing=off"

TEST(every_column_is_what_the_script_says)
{
    const struct recording recording =
        play(NO_DRAWS, "", "repeat=50 draw=300 draw=200 cpu=7000 swap .").recording;

    assert_frames(recording, 50);
    ck_assert_double_nan(recording.rows[0].interval_ms);
    ck_assert_double_nan(recording.rows[0].cpu_ms);
    for (size_t i = 1; i < 50; i++) {
        const struct row *const row = &recording.rows[i];

        ck_assert_double_eq_tol(row->time_s, 0.008 * (double)i, EXACT);
        ck_assert(row->interval_ms == 8 && row->fps == 125 && row->cpu_ms == 7);
        ck_assert(row->present_ms == 1 && row->gpu_ms == 0.5 && row->draws == 2 &&
                  row->dropped == 0);
    }
}

static const struct {
    const char *driver;
    const char *timer;
} drivers[] = {
    {"", "timestamps"},
    {"es=2", "timestamps"},
    {"late=5", "timestamps"},
    {"tiled=1 gpu_clock_us=987654321", "submission"},
    {"tiled=1 es=3 late=3", "submission"},
    {"tiled=1 es=2", "elapsed"},
    {"timers=1", "elapsed"},
    {"timestamp_bits=0", "elapsed"},
    {"timestamp_bits=0 es=2 tiled=1", "elapsed"},
    /* These wrap 0.3 s into the script. */
    {"timestamp_bits=36 gpu_clock_us=68419476", "timestamps"},
    {"timestamp_bits=36 gpu_clock_us=68419476 tiled=1", "submission"},
};

static const char *const frames_of_6_ms[] = {
    "repeat=60 draw=4000 cpu=10000 draw=2000 swap .",
    "repeat=60 draw=4000 flush cpu=10000 draw=2000 cpu=3000 swap .",
    "repeat=60 target=1 draw=4000 target=0 cpu=1000 draw=2000 cpu=10000 swap .",
    /* The GPU is still busy with one part when the next is submitted. */
    "repeat=60 draw=4000 flush cpu=1000 draw=2000 swap cpu=4000 .",
};

TEST_EACH(gpu_time_leaves_out_waiting_for_the_cpu, COUNT_OF(drivers) * COUNT_OF(frames_of_6_ms))
{
    const size_t driver = index / COUNT_OF(frames_of_6_ms);
    const struct played played =
        play(NO_DRAWS, drivers[driver].driver, frames_of_6_ms[index % COUNT_OF(frames_of_6_ms)]);

    assert_frames(played.recording, 60);
    assert_gpu_ms(played.recording, 0, 54, 6);
    ck_assert_str_eq(text_at(played.sample, "/streams/0/gpu_timer"), drivers[driver].timer);
}

/* The upload also waits for the end of the frame before, which must not be counted again. */
TEST(work_that_an_upload_submits_unasked_is_counted_once)
{
    assert_gpu_ms(play(NO_DRAWS, "tiled=2", "repeat=20 draw=2000 upload cpu=10000 draw=4000 swap .")
                      .recording,
                  0, 19, 6);
}

TEST(without_timers_there_are_still_frames)
{
    const struct played played = play("", "timers=0", "repeat=30 draw=100 cpu=9000 swap .");

    assert_frames(played.recording, 30);
    assert_gpu_ms(played.recording, 0, 30, NAN);
    assert_contains(played.driver, "queries=0 flushes=0");
    ck_assert_double_eq(number_at(played.sample, "/streams/0/all/fps"), 100);
    ck_assert_double_nan(number_at(played.sample, "/streams/0/all/gpu_ms"));
}

TEST(results_that_never_come_fill_the_pool_and_no_more)
{
    const struct played played = play("", "late=-1", "repeat=1500 draw=100 cpu=9000 swap .");

    assert_frames(played.recording, 1500);
    assert_gpu_ms(played.recording, 0, 1500, NAN);
    assert_contains(played.driver, "queries=256 ");
}

TEST(timing_is_skipped_while_the_pool_is_full_and_then_resumes)
{
    const struct recording recording =
        play(NO_DRAWS, "", PAST_THE_TRIAL "late=200 repeat=600 draw=500 cpu=1000 swap .").recording;

    assert_frames(recording, 603);
    assert_gpu_ms(recording, 0, 131, 0.5);
    assert_gpu_ms(recording, 131, 204, NAN);
    assert_gpu_ms(recording, 204, 332, 0.5);
}

TEST(a_frame_without_work_has_no_gpu_time)
{
    const struct recording recording = play("", "", "draw=500 swap swap draw=500 swap").recording;

    assert_gpu_ms(recording, 1, 2, NAN);
    assert_gpu_ms(recording, 2, 3, 0.5);
}

TEST(a_failed_swap_is_no_frame)
{
    assert_frames(play("", "", "swap failing=1 swap swap failing=0 swap").recording, 2);
}

TEST(a_counter_that_steps_back_spoils_one_frame)
{
    /* The driver submits the opening timestamp at a redundant bind, which ends no span. */
    const struct recording recording =
        play(NO_DRAWS, "gpu_clock_us=9000000",
             PAST_THE_TRIAL "draw=500 bind=1 gpu_clock_us=0 swap draw=500 swap")
            .recording;

    assert_gpu_ms(recording, 0, 3, 0.5);
    assert_gpu_ms(recording, 3, 4, NAN);
    assert_gpu_ms(recording, 4, 5, 0.5);
}

TEST_EACH(a_disjoint_event_is_seen_by_probe_and_program_alike, 2)
{
    const struct played played = play(
        NO_DRAWS, "es=2",
        index == 0
            ? "draw=500 swap draw=500 disjoint=1 swap print_disjoint draw=500 swap print_disjoint"
            : "draw=500 swap draw=500 disjoint=1 print_disjoint swap draw=500 swap print_disjoint");

    assert_contains(played.driver, "disjoint=1 disjoint=0 ");
    assert_gpu_ms(played.recording, 0, 1, 0.5);
    assert_gpu_ms(played.recording, 1, 2, NAN);
    assert_gpu_ms(played.recording, 2, 3, 0.5);
}

TEST_EACH(the_programs_own_elapsed_query_works, 2)
{
    const struct played played =
        play(NO_DRAWS, index == 0 ? "timers=2" : "timers=1",
             "draw=100 begin_own draw=300 end_own draw=100 swap print_own draw=500 swap");

    assert_contains(played.driver, "own=300 ");
    assert_gpu_ms(played.recording, 0, 1, index == 0 ? 0.5 : NAN);
    assert_gpu_ms(played.recording, 1, 2, 0.5);
}

TEST_EACH(no_elapsed_query_is_active_in_a_multiview_draw, 2)
{
    const struct recording recording =
        play("", index == 0 ? "timers=2" : "timers=1", "draw=100 views repeat=20 draw=400 swap .")
            .recording;

    assert_gpu_ms(recording, 0, 1, index == 0 ? 0.5 : NAN);
}

TEST(a_marker_of_length_0_ends_at_its_nul)
{
    struct json_object *const sample =
        play("", "",
             "repeat=20 marker=0 draw=900 unmark marker=4 draw=500 unmark draw=100 cpu=9000 swap .")
            .sample;

    ck_assert_str_eq(text_at(sample, "/streams/0/draws/0/pass"), "marker");
    ck_assert_str_eq(text_at(sample, "/streams/0/draws/1/pass"), "mark");
    ck_assert_str_eq(text_at(sample, "/streams/0/draws/2/pass"), "window");
}

TEST_EACH(each_window_gets_its_own_work, 2)
{
    const struct recording recording =
        play(NO_DRAWS, "",
             index == 0 ? "repeat=20 bind=1 draw=300 swap bind=2 draw=100 draw=100 swap ."
                        : "repeat=20 bind=1 draw=300 bind=2 draw=100 draw=100 swap=1 swap=2 .")
            .recording;

    for (unsigned surface = 0; surface < 2; surface++) {
        const struct recording stream = rows_of(recording, surface);

        assert_frames(stream, 20);
        assert_gpu_ms(stream, 0, 19, surface == 0 ? 0.3 : 0.2);
        for (size_t i = 0; i < 20; i++)
            ck_assert_double_eq(stream.rows[i].draws, 1 + surface);
    }
}

TEST_EACH(work_in_an_offscreen_context_counts_towards_the_window, 2)
{
    char script[128];

    snprintf(script, sizeof script,
             "swap repeat=20 context=1 bind=%zu draw=700 context=0 bind=1 draw=100 swap .",
             2 * index);

    const struct recording recording = play(NO_DRAWS, "", script).recording;
    assert_frames(recording, 21);
    assert_gpu_ms(recording, 1, 20, 0.8);
    ck_assert_double_eq(recording.rows[10].draws, 2);
}

TEST_EACH(draws_are_ranked_by_their_true_cost, COUNT_OF(drivers))
{
    const struct played played =
        play("", drivers[index].driver,
             "repeat=400 draw=200 draw=3000 cpu=5000 draw=50 draw=900 draw=900 swap cpu=30000 .");
    static const double costs_ms[] = {3, 0.9, 0.9, 0.2, 0.05};

    ck_assert_uint_eq(length_at(played.sample, "/streams/0/draws"), COUNT_OF(costs_ms));
    for (size_t i = 0; i < COUNT_OF(costs_ms); i++) {
        char pointer[64];

        snprintf(pointer, sizeof pointer, "/streams/0/draws/%zu/gpu_ms", i);
        ck_assert_double_eq_tol(number_at(played.sample, pointer), costs_ms[i], EXACT);
    }
    ck_assert_double_eq(number_at(played.sample, "/streams/0/draws/0/count"), 3000);
    ck_assert_str_eq(text_at(played.sample, "/streams/0/draws/0/call"), "glDrawArrays");
    /* Timing the draws changes no frame's figure. */
    assert_gpu_ms(played.recording, 0, 390, 5.05);
}

TEST_EACH(timing_draws_does_not_change_a_frame_of_many_batches, 2)
{
    const struct played played = play(
        "--overhead=100", index == 0 ? "" : "tiled=1",
        index == 0 ? "repeat=60 repeat=25 draw=10 draw=10 flush cpu=100 . draw=1500 finish swap ."
                   : "repeat=60 repeat=100 draw=5 flush cpu=100 . draw=1500 finish swap .");

    assert_gpu_ms(played.recording, 0, 60, 2);
    ck_assert_double_eq(number_at(played.sample, "/streams/0/draws/0/gpu_ms"), 1.5);
}

TEST(a_heavy_draw_is_found_among_hundreds)
{
    const struct played played = play(
        "", "", "repeat=400 repeat=400 draw=5 . draw=2000 repeat=99 draw=5 . cpu=15000 swap .");

    ck_assert_double_eq(number_at(played.sample, "/streams/0/draws/0/gpu_ms"), 2);
    ck_assert_double_eq(played.recording.rows[200].draws, 500);
}

TEST_EACH(under_vsync_only_the_late_frames_are_dropped, 2)
{
    const struct played played = play(
        index == 0 ? "--refresh=60" : "--refresh=144", index == 0 ? "vsync_hz=60" : "vsync_hz=144",
        "repeat=3 repeat=49 draw=500 cpu=3000 swap . cpu=18000 swap .");

    assert_frames(played.recording, 150);
    for (size_t i = 0; i < 150; i++) {
        ck_assert_double_eq(played.recording.rows[i].dropped, i % 50 == 49);
        ck_assert_double_eq(played.recording.rows[i].missed, i % 50 == 49 ? 1 + (double)index : 0);
    }
    ck_assert_double_eq(number_at(played.sample, "/streams/0/dropped"), 3);
    ck_assert_str_eq(text_at(played.sample, "/streams/0/budget_source"), "given");
}

TEST(with_no_monitor_nothing_is_injected)
{
    ck_assert_str_eq(run_ok("rendertop run --socket=nobody player tiled=1 bind=1 repeat=200 "
                            "draw=500 cpu=9000 swap ."),
                     "errors=0 waits=0 queries=0 flushes=0 questions=0\n");
}
