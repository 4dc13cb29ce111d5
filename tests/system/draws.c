/* The rankings of draws, shaders and passes, on the fake driver, where the truth is exact. */
#include "config.h"
#include "tests/support/play.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCRIPT_SIZE 2048

/* A cut costs about what it does on llvmpipe. */
#define TILER "tiled=2 batch_us=110 vsync_hz=60"

static const char *pointer(const char *ranking, size_t place, const char *member)
{
    static char text[64];

    snprintf(text, sizeof text, "/streams/0/%s/%zu/%s", ranking, place, member);
    return text;
}

#define NUMBER(played, ...) number_at((played).sample, pointer(__VA_ARGS__))
#define TEXT(played, ...) text_at((played).sample, pointer(__VA_ARGS__))

static void assert_top_three(struct played played, double first_ms, double second_ms,
                             double third_ms)
{
    ck_assert_double_eq_tol(NUMBER(played, "draws", 0, "gpu_ms"), first_ms, EXACT);
    ck_assert_double_eq_tol(NUMBER(played, "draws", 1, "gpu_ms"), second_ms, EXACT);
    ck_assert_double_eq_tol(NUMBER(played, "draws", 2, "gpu_ms"), third_ms, EXACT);
}

/* Appends `frames` frames in which draws of these costs stand at random among light ones. */
static void add_scene(char *script, uint64_t *seed, unsigned frames, unsigned draws,
                      const unsigned heavy_us[3])
{
    const unsigned light_us = draws <= 20 ? 100 : draws <= 2000 ? 4 : 1;
    const uint64_t rotation = random_below(seed, 3);
    FILE *const out = fmemopen(script, SCRIPT_SIZE, "a");

    fprintf(out, "repeat=%u ", frames);
    for (unsigned i = 0, left = draws - 3; i < 4; i++) {
        const unsigned light = i < 3 ? 1 + (unsigned)random_below(seed, left / 2) : left;

        fprintf(out, "repeat=%u draw=%u . ", light, light_us);
        if (i < 3)
            fprintf(out, "draw=%u ", heavy_us[(i + rotation) % 3]);
        left -= light;
    }
    fputs("swap . ", out);
    fclose(out);
}

static const struct {
    unsigned draws;
    unsigned frames; /* at 60 FPS, but for the largest */
    const char *driver;
} crowds[] = {
    {20, 120, TILER},
    {2000, 600, TILER},
    {20000, 600, "tiled=2 batch_us=110 vsync_hz=30"},
    {20, 120, "late=3 vsync_hz=60"},
    {2000, 600, "late=3 vsync_hz=60"},
};

TEST_EACH(the_heaviest_are_found_in_time_and_after_a_change_of_scene, 6 * COUNT_OF(crowds))
{
    const size_t crowd = index / 6;
    uint64_t seed = index;
    char script[SCRIPT_SIZE] = "";

    add_scene(script, &seed, crowds[crowd].frames, crowds[crowd].draws,
              (unsigned[]){900, 700, 500});
    if (index % 2 == 1)
        add_scene(script, &seed, crowds[crowd].frames, crowds[crowd].draws,
                  (unsigned[]){800, 600, 510});

    const struct played played =
        play(crowds[crowd].draws > 2000 ? "--refresh=30" : "", crowds[crowd].driver, script);
    if (index % 2 == 1)
        assert_top_three(played, 0.8, 0.6, 0.51);
    else
        assert_top_three(played, 0.9, 0.7, 0.5);
    ck_assert_double_le(number_at(played.sample, "/streams/0/draw_timing/overhead_percent"), 1);
    ck_assert_double_lt(number_at(played.sample, "/streams/0/draw_timing/unsplit_ms"), 0.5);
    ck_assert_double_eq(number_at(played.sample, "/streams/0/dropped"), 0);
}

TEST(a_change_of_cost_alone_is_followed)
{
    assert_top_three(
        play("", TILER,
             "repeat=120 draw=900 draw=700 draw=500 repeat=17 draw=9 . swap . percent=200 "
             "repeat=120 draw=900 draw=700 draw=500 repeat=17 draw=9 . swap ."),
        1.8, 1.4, 1);
}

/* Cuts are dear here: the allowance pays for one in every other frame. */
TEST(a_draw_that_turns_heavy_is_first_within_two_seconds)
{
#define SCENE(rate)                                                                                \
    "repeat=120 draw=900 draw=700 repeat=9 draw=9 . percent=" #rate " draw=400 percent=100 "       \
    "repeat=8 draw=9 . swap . "
    assert_top_three(play("", "tiled=2 batch_us=280 vsync_hz=60", SCENE(100) SCENE(100) SCENE(500)),
                     2, 0.9, 0.7);
}

TEST(memory_stays_flat_while_draws_come_and_go)
{
#define FRAMES "repeat=1500 repeat=300 any=900 . repeat=1700 draw=1 . draw=999 cpu=150000 swap . "
    const struct played played =
        play("", "", FRAMES FRAMES "print_measures " FRAMES FRAMES "print_measures");

    assert_contains(strchr(played.driver, '\n'), " allocated=0\n");
}

static double percent_slower(struct played timed, struct played plain)
{
    return 100 * (number_at(timed.sample, "/streams/0/all/frame_ms") /
                      number_at(plain.sample, "/streams/0/all/frame_ms") -
                  1);
}

TEST(a_cut_that_costs_far_more_than_the_others_is_paid_for)
{
    const char *const driver = "tiled=2 batch_us=100 lone_clear_us=3000 queue=1";
    const char *const script = "repeat=3000 clear repeat=5 draw=4000 . swap .";

    ck_assert_double_le(
        percent_slower(play("", driver, script), play("--draw-timing=off", driver, script)), 1);
}

/* The truth is the GPU time of the same frames with draw timing off. */
TEST_EACH(sampling_stays_within_the_allowance_and_biases_no_frame, 4)
{
    static const char *const drivers[] = {"tiled=1 batch_us=40 queue=1",
                                          "tiled=1 reload_us=900 queue=1"};
    const char *const script = "repeat=2000 repeat=99 draw=90 . draw=1090 swap .";
    const double percent = index < 2 ? 1 : 5;
    const struct played plain = play("--draw-timing=off", drivers[index % 2], script);
    const struct played timed = play(index < 2 ? "" : "--overhead=5", drivers[index % 2], script);
    const double added = percent_slower(timed, plain);

    ck_assert_double_gt(added, percent / 10);
    ck_assert_double_le(added, percent);
    ck_assert_double_eq_tol(number_at(timed.sample, "/streams/0/draw_timing/overhead_percent"),
                            added, percent / 4);
    ck_assert_double_eq_tol(number_at(timed.sample, "/streams/0/all/gpu_ms"),
                            number_at(plain.sample, "/streams/0/all/gpu_ms"), 0.01);
    ck_assert_double_eq(NUMBER(timed, "draws", 0, "count"), 1090);
    ck_assert_str_eq(text_at(plain.sample, "/streams/0/draw_timing/method"), "off");
    ck_assert_uint_eq(length_at(plain.sample, "/streams/0/draws"), 0);
}

static const struct {
    const char *driver;
    const char *between; /* two stretches of frames */
} troubles[] = {
    {"late=40", ""},
    {"late=40 tiled=1", ""},
    {"late=9 query_limit=36", ""},
    {"late=20 query_limit=30 tiled=1", ""},
    {"timestamp_bits=30", ""},
    {"timestamp_bits=30 tiled=1 late=2", ""},
    {"es=3 late=2", "disjoint=1 gpu_clock_us=300"},
    {"es=3 late=2 tiled=1", "disjoint=1 gpu_clock_us=300"},
    {"late=2 timers=1", ""},
};

/* Every sample in the file has to be exact, and not only their median. */
TEST_EACH(no_trouble_with_queries_gives_a_wrong_figure, COUNT_OF(troubles))
{
    char script[SCRIPT_SIZE];

    snprintf(script, sizeof script,
             "repeat=90 repeat=7 draw=200 draw=3000 draw=50 draw=900 cpu=15000 swap . %s "
             "gpu_clock_us=0 %s .",
             troubles[index].between, index % 2 ? troubles[index].between : "");

    const struct played played = play("--overhead=5", troubles[index].driver, script);
    assert_top_three(played, 3, 0.9, 0.2);
    ck_assert_str_eq(run_ok("awk -F, '($4 == \"draw\" && $13 != $7 / 1000) || "
                            "($4 == \"pass\" && $13 != 4.15)' r.draws.csv"),
                     "");
    for (size_t i = 0; i < played.recording.count; i++)
        if (!isnan(played.recording.rows[i].gpu_ms))
            assert_gpu_ms(played.recording, i, i + 1, 4.15);
}

/* The frames' own queries leave no room for a single timed call. */
TEST(a_query_limit_that_samples_exceed_gives_no_wrong_figure)
{
    const struct played played = play("--overhead=5", "late=9 query_limit=24",
                                      "repeat=600 draw=200 draw=3000 draw=900 cpu=15000 swap .");

    ck_assert_str_eq(run_ok("awk -F, '$4 == \"draw\" && $13 != $7 / 1000' r.draws.csv"), "");
    for (size_t i = 0; i < played.recording.count; i++)
        if (!isnan(played.recording.rows[i].gpu_ms))
            assert_gpu_ms(played.recording, i, i + 1, 4.1);
}

/* The second window's batch is submitted while the GPU is still on the first's. */
TEST(a_tiler_charges_no_window_for_the_one_before_it)
{
    play("--draw-timing=off", "tiled=1",
         "repeat=50 bind=1 draw=6000 swap bind=2 draw=700 swap cpu=9000 .");
    ck_assert_str_eq(run_ok("awk -F, 'NR > 1 && $9 != \"\" { print $4, $9 }' r.csv | sort -u"),
                     "0 6.000000\n1 0.700000\n");
}

static const struct {
    const char *options;
    const char *driver;
    const char *method;
} methods[] = {
    {"", "", "inline"},
    {"", "tiled=1", "isolated"},
    {"", "tiled=3", "isolated"},
    {"", "tiled=3 late=4 latency_us=100", "isolated"},
    /* A GPU that is slow to start on any batch, because another program has it. */
    {"", "latency_us=20000", "inline"},
    {"--draw-timing=isolated", "", "isolated"},
    {"--draw-timing=inline", "", "inline"},
    {"--draw-timing=inline", "tiled=1", "unsupported"},
    {"--draw-timing=inline", "tiled=3", "unsupported"},
    {"", "timers=0", "unsupported"},
};

TEST_EACH(the_method_suits_the_driver_whatever_its_name, COUNT_OF(methods))
{
    const struct played played = play(methods[index].options, methods[index].driver,
                                      "repeat=200 draw=200 draw=3000 draw=900 swap cpu=90000 .");

    ck_assert_str_eq(text_at(played.sample, "/streams/0/draw_timing/method"),
                     methods[index].method);
    if (strcmp(methods[index].method, "unsupported") == 0)
        ck_assert_uint_eq(length_at(played.sample, "/streams/0/draws"), 0);
    else if (strstr(methods[index].driver, "latency_us=100") == NULL)
        assert_top_three(played, 3, 0.9, 0.2);
    else
        ck_assert_double_eq_tol(NUMBER(played, "draws", 0, "gpu_ms"), 3, 0.11);

    /* While the driver is on trial a frame may have no figure, but never the last tile's. */
    for (size_t i = 0; i < 190 && strstr(methods[index].driver, "timers") == NULL; i++)
        if (i > 15 || !isnan(played.recording.rows[i].gpu_ms))
            ck_assert_double_eq_tol(played.recording.rows[i].gpu_ms, 4.1, 0.31);
}

/* Three batches in each of three frames, and in a fourth while the third's results are to come. */
TEST(a_driver_that_works_in_order_is_flushed_only_on_trial)
{
    assert_contains(play("", "", "repeat=300 draw=200 draw=3000 swap cpu=15000 .").driver,
                    " flushes=12 ");
}

TEST(a_draw_keeps_its_key_from_run_to_run_and_among_inserted_draws)
{
    const struct played alone =
        play("", "", "source=7 program=1 use=1 repeat=99 draw=2000 cpu=9000 swap .");
    const struct played crowded =
        play("", "",
             "source=7 program=5 source=8 program=1 repeat=900 use=5 maybe=30 any=60 repeat=40 "
             "maybe=10 . "
             "use=1 maybe=2000 use=5 draw=2000 maybe=40 any=90 cpu=9000 swap .");
    const char *const key = TEXT(alone, "draws", 0, "key");

    ck_assert_str_eq(run_ok("awk -F, '$7 == 2000 && $9 == \"%s\" { print ($5 == \"%s\"), $13 }' "
                            "r.draws.csv | sort -u",
                            TEXT(alone, "draws", 0, "shader"), key),
                     "1 2.000000\n");
    ck_assert_int_gt(strtol(run_ok("grep -c %s r.draws.csv", key), NULL, 10), 20);
    ck_assert_double_eq(NUMBER(crowded, "draws", 1, "gpu_ms"), 2);
}

TEST_EACH(a_draw_whose_size_keeps_changing_is_one_row, 2)
{
    const struct played played =
        play("", "",
             index == 0 ? "program=1 repeat=600 use=0 draw=5 use=1 any=9000 cpu=9000 swap ."
                        : "repeat=600 draw=5 any=9000 draw=6 cpu=9000 swap .");

    ck_assert_uint_eq(length_at(played.sample, "/streams/0/draws"), 2 + index);
    ck_assert_double_gt(NUMBER(played, "draws", 0, "samples"), 15);
}

TEST(identical_programs_are_one_shader)
{
    const struct played played =
        play("", "",
             "source=1 program=1 program=2 source=2 program=3 "
             "repeat=99 use=1 draw=600 use=3 draw=1000 use=2 draw=500 cpu=9000 swap .");

    ck_assert_uint_eq(length_at(played.sample, "/streams/0/shaders"), 2);
    ck_assert_double_eq(NUMBER(played, "shaders", 0, "gpu_ms"), 1.1);
    ck_assert_double_eq(NUMBER(played, "shaders", 0, "calls"), 2);
    ck_assert_str_eq(TEXT(played, "shaders", 0, "shader"), TEXT(played, "draws", 1, "shader"));
    ck_assert_str_eq(TEXT(played, "shaders", 1, "shader"), TEXT(played, "draws", 0, "shader"));
}

/* The first program is deleted while it is current, and goes on drawing. */
TEST_EACH(a_reused_program_name_is_another_shader, 2)
{
    const char *const frames = "repeat=200 draw=600 cpu=9000 swap .";
    char script[SCRIPT_SIZE];

    snprintf(script, sizeof script, "source=1 program=1 use=1 %s %s source=2 program=1 use=1 %s",
             index == 0 ? "delete=1" : "", frames, frames);
    ck_assert_uint_eq(length_at(play("", "", script).sample, "/streams/0/shaders"), 1);
    ck_assert_str_eq(run_ok("awk -F, '$4 == \"draw\" { print ($1 < 200), length($9), $5, $9 }' "
                            "r.draws.csv | uniq | cut -c -4"),
                     "1 16\n0 16\n");
    ck_assert_str_eq(run_ok("tail -n +2 r.shaders.csv | cut -d, -f5 | uniq | wc -l"), "2\n");
}

TEST(a_shader_of_many_light_draws_outranks_that_of_the_heaviest)
{
    const struct played played =
        play("", TILER,
             "source=1 program=1 source=2 program=2 source=3 program=3 repeat=600 use=1 "
             "repeat=777 draw=3 . use=2 draw=2000 use=3 repeat=300 draw=2 . use=1 repeat=923 "
             "draw=3 . swap .");

    /* A draw that is timed alone reads at least 1/16 of its span: 7 us here, and not 3. */
    ck_assert_double_eq_tol(NUMBER(played, "shaders", 0, "gpu_ms"), 5.1, 15 * 0.004);
    ck_assert_double_eq(NUMBER(played, "shaders", 0, "calls"), 1700);
    ck_assert_double_eq(NUMBER(played, "shaders", 0, "estimated_ms"), 0);
    ck_assert_double_eq_tol(NUMBER(played, "shaders", 1, "gpu_ms"), 2, EXACT);
    ck_assert_double_eq_tol(NUMBER(played, "shaders", 2, "gpu_ms"), 0.6, 15 * 0.005);
}

/* Each batch that draws costs a reload, so a pass takes less than its draws one by one. */
TEST(a_pass_is_timed_as_one_unit)
{
    const struct played played =
        play("--overhead=20", "tiled=1 reload_us=100",
             "label_target=4 repeat=300 target=4 draw=700 draw=800 draw=900 target=0 draw=500 "
             "target=2 draw=50 target=0 draw=600 cpu=9000 swap .");

    ck_assert_str_eq(TEXT(played, "passes", 0, "pass"), "shadow");
    ck_assert_double_eq_tol(NUMBER(played, "passes", 0, "gpu_ms"), 2.5, EXACT);
    ck_assert_double_eq_tol(NUMBER(played, "passes", 0, "summed_ms"), 2.7, EXACT);
    ck_assert_str_eq(TEXT(played, "passes", 1, "pass"), "window");
    ck_assert_double_eq_tol(NUMBER(played, "passes", 1, "gpu_ms"), 1.3, EXACT);
    ck_assert_str_eq(TEXT(played, "passes", 2, "pass"), "framebuffer 2");
}

TEST(a_wait_for_earlier_work_is_no_part_of_a_cost)
{
    const struct played played =
        play("", "tiled=2", "repeat=200 target=1 draw=3000 target=0 draw=200 upload swap .");

    ck_assert_str_eq(TEXT(played, "passes", 1, "pass"), "window");
    ck_assert_double_eq_tol(NUMBER(played, "passes", 1, "gpu_ms"), 0.2, EXACT);
}

TEST_EACH(only_the_chosen_kinds_of_call_are_ranked, 2)
{
    const struct played played = play(index == 0 ? "--calls=clear" : "--calls=compute,draws", "",
                                      "repeat=99 clear draw=700 cpu=9000 swap .");

    ck_assert_uint_eq(length_at(played.sample, "/streams/0/draws"), 1);
    ck_assert_str_eq(TEXT(played, "draws", 0, "call"), index == 0 ? "glClear" : "glDrawArrays");
    ck_assert_double_eq(NUMBER(played, "passes", 0, "gpu_ms"), 0.75);
}

TEST(a_label_stays_text_and_the_call_site_is_named)
{
    const struct played played =
        play("", "", "program=1 label=1 use=1 repeat=99 clear draw=700 cpu=9000 swap .");

    ck_assert_str_eq(TEXT(played, "draws", 0, "label"), "=water, \"deep\"");
    ck_assert_str_eq(TEXT(played, "shaders", 0, "label"), "=water, \"deep\"");
    assert_contains(read_text("r.draws.csv"), ",window,\"\\x3dwater, \"\"deep\"\"\",");
    assert_contains(
        read_text("r.draws.csv"),
        "frame,pid,surface,kind,key,call,count,instances,shader,pass,label,site,gpu_ms,");
#ifdef HAVE_LIBDW
    ck_assert_str_eq(TEXT(played, "draws", 1, "site"),
                     run_ok("printf 'act (player.c:%%s)' $(grep -n 'WORD(\"clear\"' "
                            "\"$SOURCE_DIR/tests/fake/player.c\" | cut -d: -f1)"));
#endif
}

#if defined HAVE_LIBDW && defined HAVE_LIBIBERTY
/* One of the two functions may have been inlined into the other. */
TEST(the_name_of_a_method_is_readable)
{
    const char *const out = run_ok(
        "cp \"$BUILD_DIR\"/tests/bin/libfake.so . && objcopy -g "
        "\"$BUILD_DIR\"/tests/bin/player game && "
        "objcopy --redefine-sym act=_ZN5Water4drawEi --redefine-sym play=_ZN5Water4drawEv game && "
        "rendertop --json ./game bind=1 await_settings repeat=99 draw=700 cpu=9000 swap .");

    assert_contains(text_at(last_sample(out), "/streams/0/draws/0/site"), "Water::draw (game+0x");
}
#endif

TEST(without_symbols_a_call_site_is_a_module_and_an_offset)
{
    const char *const out =
        run_ok("cp \"$BUILD_DIR\"/tests/bin/libfake.so . && strip -o bare "
               "\"$BUILD_DIR\"/tests/bin/player && "
               "rendertop --json ./bare bind=1 await_settings repeat=99 draw=700 cpu=9000 swap .");
    const char *const site = text_at(last_sample(out), "/streams/0/draws/0/site");

    ck_assert_mem_eq(site, "bare+0x", 7);
    assert_contains(run_ok("objdump -d bare | grep -B 1 '^ *%s:'", site + 7), "glDrawArrays");
}
