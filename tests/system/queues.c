/*
 * The Vulkan layer on the fake driver, where the truth is exact. The driver ends a program whose
 * timestamps or buffers break a rule, so each test checks those too.
 */
#include "tests/support/play.h"
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCENE_MS 5.97

struct watched {
    struct recording recording;
    struct json_object *sample;
    const char *output;
};

/* The GPU has to do the same work as without the layer, and be waited for as often. */
static struct watched watch(const char *options, const char *settings, const char *command)
{
    const struct outcome bare = run("env %s on-fake-vulkan %s", settings, command);
    const struct outcome outcome =
        run("rendertop --json --record r.csv %s -- env %s on-fake-vulkan %s", options, settings,
            command);
    char *const work = strndup(bare.err, strcspn(bare.err, "\n") + 1);

    ck_assert_msg(outcome.status == bare.status, "%.2000s", outcome.err);
    assert_contains(work, " waits=");
    assert_contains(outcome.err, work);
    ck_assert_ptr_null(strstr(outcome.err, "not destroyed"));
    free(work);
    return (struct watched){read_recording("r.csv"), last_sample(outcome.out), outcome.err};
}

static void assert_every_frame(struct recording recording, size_t count, double draws, double ms)
{
    assert_frames(recording, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq(recording.rows[i].draws, draws);
    assert_gpu_ms(recording, 0, count, ms);
}

static void assert_draw(struct json_object *sample, size_t rank, double count, double ms)
{
    struct json_object *draw = NULL;

    ck_assert_int_eq(json_pointer_getf(sample, &draw, "/streams/0/draws/%zu", rank), 0);
    ck_assert_double_eq(number_at(draw, "/count"), count);
    ck_assert_double_eq_tol(number_at(draw, "/gpu_ms"), ms, EXACT);
}

static const char *const scenes[] = {
    "",
    "anew",
    "allocated",
    "kept",
    "simultaneous",
    "settling",
    "threads",
    "submit2",
    "submit2khr",
    "sleep",
    "dynamic",
    "secondaries",
    "secondaries threads",
    "secondaries dynamic",
    "secondaries kept",
    "secondaries kept fresh",
    "secondaries simultaneous",
    "suspended",
    "suspended kept",
    "multiview",
    "multiview secondaries",
    "multiview dynamic kept",
    "unknown",
    "unknown anew",
    "unknown allocated",
    "unknown anew secondaries",
};

TEST_EACH(the_heavy_draws_are_found_however_buffers_are_recorded, COUNT_OF(scenes))
{
    char command[100];

    snprintf(command, sizeof command, "vk-scene 800 %zu %s", index, scenes[index]);

    const struct watched watched = watch("", "", command);
    assert_every_frame(watched.recording, 800, 120, SCENE_MS);
    assert_draw(watched.sample, 0, 5, 2.4);
    assert_draw(watched.sample, 1, 6, 1.5);
    assert_draw(watched.sample, 2, 7, 0.9);
    ck_assert_double_le(number_at(watched.sample, "/streams/0/draw_timing/overhead_percent"), 1);
}

TEST(shaders_passes_and_call_sites_have_their_names)
{
    struct json_object *const sample = watch("", "", "vk-scene 800 1 secondaries kept").sample;

    ck_assert_str_eq(text_at(sample, "/streams/0/api"), "Vulkan 1.3");
    ck_assert_str_eq(text_at(sample, "/streams/0/present_mode"), "immediate");
    ck_assert_str_eq(text_at(sample, "/streams/0/draws/0/call"), "vkCmdDraw");
    ck_assert_str_eq(text_at(sample, "/streams/0/draws/0/label"), "waves");
    ck_assert_str_eq(text_at(sample, "/streams/0/draws/0/pass"), "squares");
    assert_contains(text_at(sample, "/streams/0/draws/0/site"), "stage");
    ck_assert_str_eq(text_at(sample, "/streams/0/shaders/0/label"), "waves");
    ck_assert_double_eq_tol(number_at(sample, "/streams/0/shaders/0/gpu_ms"), 4.8, 0.05);
    ck_assert_double_eq_tol(number_at(sample, "/streams/0/passes/0/gpu_ms"), SCENE_MS, EXACT);

    /* The two pipelines differ only in a specialization constant. */
    ck_assert_uint_eq(length_at(sample, "/streams/0/shaders"), 2);
    run_ok("rm r.*");
    ck_assert_str_eq(text_at(watch("", "", "vk-scene 800 2").sample, "/streams/0/shaders/0/key"),
                     text_at(sample, "/streams/0/shaders/0/key"));
}

TEST_EACH(a_kept_buffer_that_cannot_be_copied_is_left_alone, 2)
{
    const struct watched watched =
        watch("", "", index == 0 ? "vk-scene 300 1 kept unknown" : "vk-scene 300 1 kept orphaned");

    assert_every_frame(watched.recording, 300, 120, SCENE_MS);
    ck_assert_uint_eq(length_at(watched.sample, "/streams/0/draws"), 0);
}

TEST_EACH(a_buffer_with_timestamps_may_be_kept_after_all, 2)
{
    const char *const command = index == 0 ? "vk-scene 300 1 settling unknown"
                                           : "vk-scene 300 1 settling unknown secondaries fresh";

    /* The cost of sampling is taken off its frames, and here it has none. */
    assert_every_frame(watch("--overhead=100", "", command).recording, 300, 120, SCENE_MS);
    ck_assert_str_ne(run_ok("grep vkCmdDraw r.draws.csv"), "");
}

TEST(a_tile_based_gpu_has_its_passes_timed_whole)
{
    struct json_object *const sample = watch("", "FAKE_VENDOR=0x13b5", "vk-scene 800 1").sample;

    ck_assert_str_eq(text_at(sample, "/streams/0/draws/0/call"), "vkCmdBeginRenderPass");
    ck_assert_double_eq_tol(number_at(sample, "/streams/0/passes/0/gpu_ms"), 2.69, EXACT);
}

TEST(draws_on_a_gpu_are_not_said_to_be_isolated)
{
    ck_assert_str_eq(text_at(watch("--draw-timing=isolated", "", "vk-cases plain 9").sample,
                             "/streams/0/draw_timing/method"),
                     "inline");
}

TEST(without_draw_timing_a_batch_has_two_timestamps_and_without_a_monitor_none)
{
    /* One batch prepares the image. */
    assert_contains(watch("--draw-timing=off", "", "vk-cases plain 50").output, "stamps=102\n");
    assert_contains(run("rendertop run --socket=nobody on-fake-vulkan vk-scene 50 1").err,
                    "stamps=0\n");
}

TEST_EACH(waiting_for_the_display_is_presenting, 3)
{
    static const struct {
        const char *command;
        double cpu_ms;
        double present_ms;
    } cases[] = {
        {"vk-cases plain 30", 9, 3}, {"vk-cases fenced 30", 9, 3}, {"vk-cases paced 30", 11, 5}};
    const struct recording recording =
        watch("", "FAKE_ACQUIRE_US=2000", cases[index].command).recording;

    assert_every_frame(recording, 30, 1, 1);
    for (size_t i = 1; i < 30; i++) {
        ck_assert_double_eq(recording.rows[i].cpu_ms, cases[index].cpu_ms);
        ck_assert_double_eq(recording.rows[i].present_ms, cases[index].present_ms);
    }
}

TEST(results_that_come_late_go_to_their_own_frames)
{
    const struct recording recording = watch("", "", "vk-cases behind 60").recording;

    assert_frames(recording, 60);
    for (size_t i = 0; i < 60; i++) {
        assert_gpu_ms(recording, i, i + 1, (double)(30 + i % 2));
        if (i > 5)
            ck_assert_str_eq(recording.rows[i].cause, "gpu");
    }
}

TEST_EACH(ticks_have_their_period_and_wrap, 2)
{
    /* Each counter wraps half a millisecond into a frame's work. */
    const char *const settings = index == 0
                                     ? "FAKE_BITS=36 FAKE_CLOCK_US=68609977"
                                     : "FAKE_BITS=36 FAKE_PERIOD_NS=40 FAKE_CLOCK_US=2748669569";

    assert_every_frame(watch("", settings, "vk-cases plain 30").recording, 30, 1, 1);
}

TEST(a_clock_that_steps_back_costs_one_frame_its_time)
{
    const struct recording recording =
        watch("--draw-timing=off", "FAKE_CLOCK_US=5000000 FAKE_STEP_BACK=24", "vk-cases plain 30")
            .recording;

    assert_gpu_ms(recording, 0, 10, 1);
    assert_gpu_ms(recording, 10, 11, NAN);
    assert_gpu_ms(recording, 11, 30, 1);
}

TEST_EACH(frames_are_counted_where_nothing_can_be_timed, 2)
{
    const struct watched watched =
        watch("", index == 0 ? "FAKE_BITS=0" : "FAKE_NO_MEMORY=1", "vk-scene 30 1");

    assert_every_frame(watched.recording, 30, 120, NAN);
    assert_contains(watched.output, "stamps=0\n");
}

TEST(queues_that_overlap_are_counted_once)
{
    const struct watched watched = watch("", "", "vk-cases queues 200");

    assert_every_frame(watched.recording, 200, 3, 5);
    ck_assert_str_eq(text_at(watched.sample, "/streams/0/draws/0/call"), "vkCmdDispatch");
    assert_draw(watched.sample, 0, 3000, 3);
    assert_draw(watched.sample, 1, 4, 2);
}

TEST(protected_work_and_queues_without_timestamps_make_a_frame_unknown)
{
    const struct recording recording = watch("", "", "vk-cases untimeable 30").recording;

    assert_frames(recording, 30);
    for (size_t i = 0; i < 30; i++) {
        assert_gpu_ms(recording, i, i + 1, i % 3 == 0 ? 1 : NAN);
        ck_assert_double_eq(recording.rows[i].draws, i % 3 == 2 ? 2 : 1);
    }
}

TEST(a_frame_of_a_hundred_batches_has_no_gaps_and_is_ranked)
{
    const struct watched watched = watch("", "", "vk-cases batches 150");

    assert_every_frame(watched.recording, 150, 101, 2);
    assert_draw(watched.sample, 0, 4, 1);
}

TEST(a_frame_may_have_more_batches_than_there_are_queries)
{
    assert_every_frame(watch("", "", "vk-cases loading 3").recording, 3, 3001, 31);
}

TEST(an_unknown_command_gets_all_its_arguments)
{
    assert_every_frame(watch("", "", "vk-cases rays 3").recording, 3, 0, 0.001);
}

TEST(a_stream_outlasts_its_swapchains_and_null_handles_do_no_harm)
{
    assert_every_frame(watch("", "", "vk-cases remade 40").recording, 40, 1, 1);
}

TEST_EACH(two_swapchains_in_a_present_get_a_frame_each_unless_it_fails, 2)
{
    const struct watched watched =
        watch("", index == 0 ? "FAKE_OUT_OF_DATE=5" : "FAKE_OUT_OF_DATE=6", "vk-cases twins 20");

    assert_every_frame(rows_of(watched.recording, 0), 20, 1, 1);
    assert_every_frame(rows_of(watched.recording, 1), 19, 1, 1);
    assert_contains(watched.output, index == 0 ? "frame 4: -1000001004, 5 5\n"
                                               : "frame 5: -1000001004, 0 -1000001004\n");
}

TEST(each_hitch_has_its_cause)
{
    static const char *const causes[160] = {
        [20] = "compile", [40] = "upload",   [60] = "sync", [80] = "sync",
        [103] = "gpu",    [120] = "compile", [140] = "cpu",
    };
    const struct recording recording =
        watch("", "FAKE_COMPILE_US=40000", "vk-cases hitches 160").recording;

    assert_frames(recording, 160);
    for (size_t i = 0; i < 160; i++)
        ck_assert_str_eq(recording.rows[i].cause, causes[i] != NULL ? causes[i] : "");
    ck_assert_str_eq(recording.rows[120].compile_call, "vkCreateGraphicsPipelines");
    ck_assert_str_eq(recording.rows[80].sync_call, "vkDeviceWaitIdle");
}

/* Where waits or submissions end frames, clearing the image is the first. */
static const struct {
    const char *options;
    const char *command;
    const char *frame_end;
    size_t frames;
    double draws;
} endings[] = {
    {"", "vk-cases offscreen 150", "finish", 151, 2},
    {"--frame-end=flush", "vk-cases offscreen 150", "flush", 301, 1},
    {"", "vk-cases markers 150", "marker", 150, 3},
    {"--frame-end=flush", "vk-cases plain 150", "flush", 151, 1},
};

TEST_EACH(frames_can_end_on_waits_submissions_or_markers, COUNT_OF(endings))
{
    const struct watched watched = watch(endings[index].options, "", endings[index].command);
    const size_t frames = endings[index].frames;

    assert_frames(watched.recording, frames);
    ck_assert_str_eq(text_at(watched.sample, "/streams/0/frame_end"), endings[index].frame_end);
    for (size_t i = 1; i < frames; i++)
        ck_assert_double_eq(watched.recording.rows[i].draws, endings[index].draws);
    assert_gpu_ms(watched.recording, 100, frames, endings[index].draws);
}

TEST(instances_come_and_go_and_leave_nothing)
{
    const struct recording recording = watch("", "", "vk-cases instances 50").recording;

    ck_assert_uint_eq(recording.count, 50);
    assert_gpu_ms(recording, 0, 50, 1);
}

TEST(an_exit_handler_may_present_and_tear_down)
{
    assert_every_frame(watch("", "", "vk-cases exiting 10").recording, 10, 1, 1);
    ck_assert_int_eq(run("rendertop --batch on-fake-vulkan vk-cases exiting 10").status, 7);
}

/* Then the loader is the first to load the probe, and unloads it with each instance. */
TEST(the_layer_works_where_a_launcher_has_cleared_the_preload)
{
    run_ok(
        "rendertop --record r.csv -- sh -c 'LD_PRELOAD=$(echo \"$LD_PRELOAD\" | cut -s -d: -f2-) "
        "exec on-fake-vulkan vk-cases instances 5'");
    ck_assert_uint_eq(read_recording("r.csv").count, 5);
}
