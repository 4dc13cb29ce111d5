/* Dropped frames and their causes through the real probe, on the fake driver with real vsync. */
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define SPACING 25
#define LIGHT "draw=1000 cpu=2000 "

/* Each is planted in the last of SPACING frames. */
static const struct {
    const char *words;
    const char *cause;
    const char *description;
} hitches[] = {
    {LIGHT "link=40000 swap", "compile", "compile (40 ms in glLinkProgram)"},
    {LIGHT "texture=40000 swap", "upload", "upload (40 ms in glTexImage2D)"},
    {LIGHT "read=40000 swap", "sync", " ms in glReadPixels)"},
    {LIGHT "draw=40000 finish swap", "sync", " ms in glFinish)"},
    {LIGHT "draw=40000 swap", "gpu", "gpu (41 ms of rendering)"},
    {LIGHT "cpu=40000 swap", "cpu", "cpu (42 ms computing)"},
    {LIGHT "sleep=40000 swap", "cpu", "cpu (42 ms asleep or waiting)"},
    {LIGHT "slow_swap=40000", "present", " ms in the call)"},
    {"slow_clear=40000 " LIGHT "swap", "present",
     "present (40 ms waiting for a buffer in glClear)"},
};

static const char *script_of(size_t first, size_t end)
{
    static char script[2048];
    FILE *const out = fmemopen(script, sizeof script, "w");

    for (size_t i = first; i < end; i++)
        fprintf(out, "repeat=%d " LIGHT "swap . %s ", SPACING - 1, hitches[i].words);
    fprintf(out, "repeat=%d " LIGHT "swap .", SPACING - 1);
    fclose(out);
    return script;
}

static struct json_object *play(unsigned hz, unsigned interval, const char *script)
{
    return last_sample(run_ok("rendertop --json --record r.csv --refresh=%u -- player vsync_hz=%u "
                              "queue=1 bind=1 await_settings interval=%u %s",
                              hz, hz, interval, script));
}

TEST_EACH(exactly_the_planted_frames_are_dropped_and_each_has_its_cause, 6)
{
    const unsigned hz = index < 3 ? 60 : 144;
    const unsigned interval = (unsigned)index % 3;
    const double budget_ms = 1000.0 / hz * (interval > 0 ? interval : 1);
    struct json_object *const sample = play(hz, interval, script_of(0, COUNT_OF(hitches)));
    const struct recording recording = read_recording("r.csv");
    const size_t planted_count = COUNT_OF(hitches);
    double missed = 0;

    assert_frames(recording, (COUNT_OF(hitches) + 1) * SPACING - 1);
    for (size_t i = 0; i < recording.count; i++) {
        const struct row *const row = &recording.rows[i];
        const bool planted = i % SPACING == SPACING - 1;

        ck_assert_double_eq_tol(row->budget_ms, budget_ms, 1e-6);
        ck_assert_msg(row->dropped == planted, "frame %zu", i);
        ck_assert_str_eq(row->cause, planted ? hitches[i / SPACING].cause : "");
        missed += planted ? (row->interval_ms - budget_ms) * hz / 1000 : 0;
    }
    ck_assert_double_eq(number_at(sample, "/streams/0/dropped"), planted_count);
    ck_assert_double_eq(number_at(sample, "/streams/0/all/missed"), round(missed));
    ck_assert_double_eq(number_at(sample, "/streams/0/all/causes/sync"), 2);
    if (interval > 0)
        ck_assert_str_eq(text_at(sample, "/streams/0/all/limiter"), "vsync");
}

TEST_EACH(a_drop_is_described_by_its_call_and_time, COUNT_OF(hitches))
{
    assert_contains(
        text_at(play(60, 1, script_of(index, index + 1)), "/streams/0/last_drop/description"),
        hitches[index].description);
}

TEST(a_heavy_frame_is_blamed_for_the_later_one_that_waits_for_it)
{
    struct json_object *const sample =
        play(60, 0, "queue=3 repeat=30 " LIGHT "swap . draw=40000 swap repeat=30 " LIGHT "swap .");

    ck_assert_double_eq(number_at(sample, "/streams/0/dropped"), 1);
    ck_assert_double_eq(number_at(sample, "/streams/0/last_drop/frame"), 32);
    ck_assert_str_eq(text_at(sample, "/streams/0/last_drop/description"),
                     "gpu (40 ms of rendering an earlier frame)");
}

TEST(the_budget_follows_the_swap_interval_from_frame_to_frame)
{
    struct json_object *const sample =
        play(60, 1,
             "repeat=40 " LIGHT "swap . interval=2 repeat=40 " LIGHT "swap . "
             "interval=1 repeat=40 " LIGHT "swap .");
    const struct recording recording = read_recording("r.csv");

    ck_assert_double_eq(number_at(sample, "/streams/0/dropped"), 0);
    for (size_t i = 0; i < recording.count; i++)
        ck_assert_double_eq(recording.rows[i].budget_ms, i / 40 == 1 ? 33.333333 : 16.666667);
}

/* Stretches of random pace with random hitches, on a driver with a random queue and delay. */
static const char *random_script(uint64_t seed)
{
    static char script[8192];
    FILE *const out = fmemopen(script, sizeof script, "w");

    fprintf(out, "queue=%d ", 1 + (int)random_below(&seed, 3));
    fprintf(out, "late=%d ", (int)random_below(&seed, 4));
    for (size_t i = 0; i < 40; i++) {
        fprintf(out, "interval=%d ", (int)random_below(&seed, 3));
        fprintf(out, "repeat=%d ", 1 + (int)random_below(&seed, 30));
        fprintf(out, "any=%d ", 1 + (int)random_below(&seed, 9000));
        fprintf(out, "cpu=%d swap . ", (int)random_below(&seed, 7000));
        fprintf(out, "%s ", hitches[random_below(&seed, COUNT_OF(hitches))].words);
    }
    fclose(out);
    return script;
}

TEST_EACH(the_live_count_the_recording_and_a_report_agree, 6)
{
    static const char *const members[] = {"frames",         "dropped",       "missed",
                                          "causes/compile", "causes/upload", "causes/sync",
                                          "causes/gpu",     "causes/cpu",    "causes/present"};
    struct json_object *const live = play(144, 1, random_script(index));
    struct json_object *const report = parse_json(run_ok("rendertop report r.csv --json"));
    const struct recording recording = read_recording("r.csv");
    double dropped = 0;

    for (size_t i = 0; i < COUNT_OF(members); i++) {
        char in_report[64];
        char in_sample[64];

        snprintf(in_report, sizeof in_report, "/streams/0/%s", members[i]);
        snprintf(in_sample, sizeof in_sample, "/streams/0/all/%s", members[i]);
        ck_assert_double_eq(number_at(report, in_report), number_at(live, in_sample));
    }
    for (size_t i = 0; i < recording.count; i++)
        dropped += recording.rows[i].dropped;
    ck_assert_double_ge(dropped, 30);
    ck_assert_double_eq(dropped, number_at(live, "/streams/0/dropped"));

    /* With a rate, every frame is judged anew, and from its row alone. */
    run_ok("rm r.meta.json && rendertop export r.csv --refresh=144 --to=csv | diff r.csv -");
}

TEST(a_steady_cap_is_named_with_the_option_that_accepts_it)
{
    const char *const script = "player bind=1 repeat=90 " LIGHT "sleep=30333 swap .";

    assert_contains(run("rendertop --batch %s", script).err, "--target-fps=30");

    const struct outcome accepted = run("rendertop --json --target-fps=30 %s", script);
    ck_assert_double_eq(number_at(last_sample(accepted.out), "/streams/0/dropped"), 0);
    ck_assert_str_eq(text_at(last_sample(accepted.out), "/streams/0/all/limiter"), "cap");
    ck_assert_ptr_null(text_at(last_sample(accepted.out), "/streams/0/hint"));
}
