/* What report, compare, export and --prometheus write. */
#include "tests/support/play.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define PRESENTMON "\"$SOURCE_DIR/tests/fixtures/presentmon.csv\""

/* Three passes and two shaders, one with a label that a spreadsheet would run. */
#define PROGRAMS(water) "source=" water " program=1 label=1 source=9 program=2 "
#define SCENE(frames)                                                                              \
    "repeat=" frames " target=1 use=1 draw=4000 target=2 use=2 draw=2000 draw=700 target=0 "       \
    "draw=300 cpu=9000 swap . "

static struct json_object *at(struct json_object *root, const char *pointer)
{
    struct json_object *member;

    ck_assert_msg(json_pointer_get(root, pointer, &member) == 0, "no %s", pointer);
    return member;
}

static struct json_object *first_stream(const char *arguments)
{
    return at(parse_json(run_ok("rendertop %s --json", arguments)), "/streams/0");
}

static void assert_same_figures(struct json_object *report, struct json_object *live)
{
    static const struct {
        const char *in_report;
        const char *in_sample;
        double tolerance;
    } figures[] = {
        {"/frames", "/frames", 0},
        {"/fps_avg", "/fps", 0},
        {"/interval_ms/mean", "/frame_ms", 0},
        {"/interval_ms/max", "/max_ms", 0},
        {"/gpu_ms/mean", "/gpu_ms", 0},
        {"/cpu_ms/mean", "/cpu_ms", 0},
        {"/present_ms/mean", "/present_ms", 0},
        {"/draws_per_frame", "/draws_per_frame", 0},
        {"/dropped", "/dropped", 0},
        {"/missed", "/missed", 0},
        {"/interval_ms/p50", "/p50_ms", 0.008},
        {"/interval_ms/p95", "/p95_ms", 0.008},
        {"/interval_ms/p99", "/p99_ms", 0.008},
        {"/fps_low_1pct", "/fps_low_1pct", 0.008},
        {"/fps_low_0_1pct", "/fps_low_0_1pct", 0.008},
    };

    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const double exact = number_at(report, figures[i].in_report);

        ck_assert_double_eq_tol(number_at(live, figures[i].in_sample), exact,
                                figures[i].tolerance * exact + EXACT / 2);
    }
    ck_assert(json_object_equal(at(report, "/causes"), at(live, "/causes")));
    ck_assert_str_eq(text_at(report, "/limiter"), text_at(live, "/limiter"));
}

static void assert_same_ranking(struct json_object *report, struct json_object *live)
{
    ck_assert_uint_gt(json_object_array_length(live), 1);
    ck_assert_uint_eq(json_object_array_length(report), json_object_array_length(live));
    for (size_t i = 0; i < json_object_array_length(live); i++) {
        json_object_object_del(json_object_array_get_idx(report, i), "program");
        json_object_object_del(json_object_array_get_idx(live, i), "program");
    }
    ck_assert_str_eq(json_object_to_json_string(report), json_object_to_json_string(live));
}

TEST_EACH(a_report_equals_the_live_figures_and_rankings, 2)
{
    static const char *const programs[] = {
        "player bind=1 await_settings " PROGRAMS("1") SCENE("150") "link=40000 " SCENE("150"),
        "scene egl 40 passes",
    };
    static const char *const rankings[] = {"/draws", "/shaders", "/passes"};
    struct json_object *const live =
        at(last_sample(run_ok("rendertop --json --window=60m --overhead=50 --record r.csv %s",
                              programs[index])),
           "/streams/0");
    struct json_object *const report = first_stream("report r.csv");

    assert_same_figures(report, at(live, "/all"));
    for (size_t i = 0; i < COUNT_OF(rankings); i++)
        assert_same_ranking(at(report, rankings[i]), at(live, rankings[i]));
    ck_assert_str_eq(text_at(report, "/renderer"), text_at(live, "/renderer"));
    ck_assert_str_eq(run_ok("rendertop export r.csv --to=csv"), read_text("r.csv"));
}

TEST(the_text_of_a_report_has_the_causes_and_the_rankings)
{
    play("", "", PROGRAMS("1") SCENE("150") "link=40000 " SCENE("150"));

    const char *const text = run_ok("rendertop report r.csv | tr -s ' '");
    assert_contains(text, "\n300 frames in ");
    assert_contains(text, "\n 1 100.0 compile\n");
    assert_contains(text, " compile (40 ms in glLinkProgram)\n");
    assert_contains(strstr(text, "The draws that cost most"), "\n 4.000 ");
    assert_contains(strstr(text, "The shaders that cost most"), " =water, \"deep\"\n");
    assert_contains(strstr(text, "The passes that cost most"), "\n 2.700 ");
}

TEST(skip_leaves_out_the_start_of_frames_and_samples)
{
    run_ok("printf 'interval_ms\\n900\\n100\\n10\\n10\\n' >r.csv");
    run_ok("printf 'frame,key,gpu_ms\\n1,a,90\\n1,b,50\\n2,b,2\\n' >r.draws.csv");

    struct json_object *const report = first_stream("report r.csv --skip=1s");
    ck_assert_double_eq(number_at(report, "/fps_avg"), 100);
    ck_assert_double_eq(number_at(report, "/frames"), 2);
    ck_assert_double_eq(number_at(report, "/dropped") + number_at(report, "/lost"), 0);
    ck_assert_uint_eq(length_at(report, "/draws"), 1);
    ck_assert_double_eq(number_at(report, "/draws/0/gpu_ms"), 2);
}

/* a.csv is 50 FPS and b.csv 40. */
static const struct {
    const char *arguments;
    int status;
    const char *message;
} gates[] = {
    {"report a.csv --require='fps_avg>=50' --require ' interval_ms.p99 < 20.1 '", 0, ""},
    {"report a.csv --require='frames==40' --require='dropped!=0'", 0, ""},
    {"report a.csv --require='fps_avg>50' --require='frames>1'", 1, "the value is 50.000"},
    {"report a.csv --require='gpu_ms.mean<5'", 1, "the value is not known"},
    {"report a.csv --require='draws.0.gpu_ms<5'", 1, "the value is not known"},
    {"report a.csv --require='display.late==0'", 1, "the value is not known"},
    {"report a.csv --require='fps>=58'", 2, "fps is not a figure"},
    {"report a.csv --require='interval_ms<20'", 2, "interval_ms is not a figure"},
    {"report a.csv --require='interval_ms.p98<20'", 2, "interval_ms.p98 is not a figure"},
    {"report a.csv --require=fps_avg", 2, "in quotes"},
    {"report a.csv --require='fps_avg=>58'", 2, "--require needs"},
    {"report a.csv --require='fps_avg>=-3%'", 2, "which only compare has"},
    {"compare a.csv b.csv --require='fps_avg>=-20%' --require='interval_ms.p50<=5'", 0, ""},
    {"compare a.csv b.csv --require='fps_avg>=-3%'", 1, "the value is -20.000%"},
    {"compare a.csv b.csv --require='fps_avg.after>=40'", 0, ""},
    {"compare a.csv b.csv --require='fps_avg.ci_high_pct>=-3'", 1, "the value is -20.000"},
    {"compare a.csv b.csv --require='fps_avg.after>=-3%'", 2, "is not a figure"},
    {"compare a.csv b.csv --require='interval_ms<1'", 2, "is not a figure"},
    {"compare a.csv", 2, "compare needs two files"},
    {"compare a.csv none.csv", 2, "none.csv: No such file or directory"},
    {"compare --html a.csv b.csv a.csv", 2, "--html names a recording"},
    {"report a.csv --html=no/such.html", 2, "cannot write no/such.html"},
    {"report a.csv --html=/dev/full", 2, "No space left on device"},
    {"report a.csv --skip=1m", 2, "--skip leaves none of its frames"},
    {"report a.csv --stream=game", 2, "a.csv has no stream 'game'"},
    {"report a.csv --hz=4", 2, "--hz is not for report"},
    {"export a.csv", 2, "export needs --to"},
    {"export a.csv --to=trace >/dev/full", 2, "cannot write to standard output"},
    {"--prometheus=no/such.prom true", 2, "cannot write no/such.prom"},
    {"--prometheus=a.csv true", 2, "--prometheus names a recording"},
};

TEST_EACH(the_exit_status_tells_a_failed_gate_from_a_mistake, COUNT_OF(gates))
{
    run_ok("{ echo interval_ms; yes 20 | head -n 40; } | tee a.csv | sed s/20/25/ >b.csv");

    const struct outcome outcome = run("rendertop %s", gates[index].arguments);
    ck_assert_int_eq(outcome.status, gates[index].status);
    assert_contains(outcome.err, gates[index].message);
    ck_assert_uint_eq(count_lines(outcome.err), outcome.status != 0);
}

TEST(compare_finds_a_slowdown_of_5_percent_and_names_the_draw)
{
    run_ok("synthesize a.csv 6000 1; synthesize b.csv 6000 2 5; synthesize c.csv 6000 3");

    struct json_object *const change = first_stream("compare a.csv b.csv");
    ck_assert_str_eq(text_at(change, "/verdict"), "worse");
    ck_assert_double_lt(number_at(change, "/interval_ms/mean/ci_low_pct"), 5);
    ck_assert_double_gt(number_at(change, "/interval_ms/mean/ci_high_pct"), 5);
    ck_assert_str_eq(text_at(change, "/draws/0/label"), "water");
    ck_assert_str_eq(text_at(change, "/draws/0/gpu_ms/verdict"), "worse");
    ck_assert_str_eq(text_at(change, "/draws/1/gpu_ms/verdict"), "within noise");
    assert_contains(run_ok("rendertop compare b.csv a.csv"), "The frame rate is better: +");
    assert_contains(run_ok("rendertop compare a.csv c.csv"),
                    "The frame rate differs by an amount within the noise");
}

TEST(under_vsync_compare_goes_by_gpu_time_and_follows_an_edited_shader)
{
    play("--overhead=20", "vsync_hz=60", PROGRAMS("1") SCENE("300"));
    run_ok("mkdir before; mv r.* before");
    play("--overhead=20", "vsync_hz=60 percent=105", PROGRAMS("2") SCENE("300"));

    struct json_object *const change = first_stream("compare before/r.csv r.csv --skip=100ms");
    ck_assert_str_eq(text_at(change, "/fps_avg/verdict"), "within noise");
    ck_assert_str_eq(text_at(change, "/verdict"), "worse");
    ck_assert_double_eq(number_at(change, "/gpu_ms/mean/change_pct"), 5);
    ck_assert_double_eq(number_at(change, "/draws/0/gpu_ms/change"), 0.2);
    ck_assert_double_eq(number_at(change, "/shaders/0/gpu_ms/change"), 0.2);
    ck_assert_double_eq(number_at(change, "/passes/0/gpu_ms/change"), 0.2);
}

TEST(compare_pairs_streams_by_name)
{
    run_ok("sed 's/,300,/,301,/; s/,16.0,/,32.0,/; /00B0/d' " PRESENTMON " >b.csv");

    struct json_object *const root =
        parse_json(run_ok("rendertop compare --json " PRESENTMON " b.csv"));
    ck_assert_uint_eq(length_at(root, "/streams"), 2);
    ck_assert_double_eq(number_at(root, "/streams/0/fps_avg/change"), 0);
    ck_assert_str_eq(text_at(root, "/streams/1/name"), "dwm.exe");
    ck_assert_double_eq(number_at(root, "/streams/1/fps_avg/change_pct"), -50);
}

TEST_EACH(a_page_is_small_and_self_contained_and_shows_markup_as_text, 2)
{
    /* As many streams, steps of the plot and long names as a page shows. */
    run_ok("awk 'BEGIN { print \"pid,interval_ms\"; for (i = 0; i < 50000; i++) "
           "print (i < 40000 ? i %% 5 : i %% 200) \",\" 5 + i %% 37 }' >r.csv");
    run_ok("awk 'BEGIN { print \"pid,kind,key,gpu_ms,call,pass,label,site\"; "
           "split(\"draw pass shader\", kinds); for (i = 0; i < 200; i++) text = text \"&\"; "
           "for (i = 1; i < 3000; i++) print i %% 5 \",\" kinds[i %% 3 + 1] \",\" i \",\" i \",\" "
           "text \",\" text \",<script>\\033\" text \",\" text }' >r.draws.csv");
    assert_contains(run_ok("rendertop %s r.csv --html=r.html", index ? "compare r.csv" : "report"),
                    "<script>\\x1b&");

    const char *const page = read_text("r.html");
    ck_assert_uint_lt(strlen(page), 1000000);
    assert_contains(page, "<td>&lt;script&gt;\\x1b&amp;");
    ck_assert_str_eq(run_ok("grep -c '<svg' r.html"), "12\n");
    ck_assert_int_eq(run("grep -E '<script|src=|href=|url\\(|\\b(nan|inf)' r.html").status, 1);
}

TEST(an_export_for_mangohud_has_its_layout_and_one_stream)
{
    const struct outcome outcome = run("rendertop export --to=mangohud " PRESENTMON);

    ck_assert_str_eq(outcome.out, "os,cpu,gpu,ram,kernel,driver,cpuscheduler\n"
                                  "unknown,unknown,unknown,0,unknown,DXGI,unknown\n"
                                  "fps,frametime,elapsed\n"
                                  "100.000000,10.000000,10000000\n"
                                  "100.000000,10.000000,20000000\n"
                                  "20.000000,50.000000,70000000\n"
                                  "100.000000,10.000000,80000000\n");
    assert_contains(outcome.err, "of 3 streams, this is game.exe (700:0)");
    assert_contains(
        run_ok("rendertop export --to=mangohud \"$SOURCE_DIR/tests/fixtures/format1.csv\""),
        "\nunknown,unknown,llvmpipe (LLVM 15.0.6 256 bits),0,unknown,GLES 3.2,unknown\n");
}

TEST(a_trace_has_cpu_and_gpu_tracks_whose_slices_do_not_overlap)
{
    const struct recording recording =
        play("", "", SCENE("50") "link=40000 " SCENE("50")).recording;
    const char *const text = run_ok("rendertop export r.csv --to=trace");
    struct json_object *const events = at(parse_json(text), "/traceEvents");
    double free_us[2] = {0};
    size_t slices[2] = {0};

    assert_contains(text, "\"tid\":1,\"name\":\"thread_name\",\"args\":{\"name\":\"CPU");
    assert_contains(text, "\"tid\":2,\"name\":\"thread_name\",\"args\":{\"name\":\"GPU");
    assert_contains(text, "\"cause\":\"compile (40 ms in glLinkProgram)\"");
    for (size_t i = 0; i < json_object_array_length(events); i++) {
        struct json_object *const event = json_object_array_get_idx(events, i);

        if (strcmp(text_at(event, "/ph"), "X") != 0)
            continue;

        const size_t gpu = number_at(event, "/tid") == 2;
        const double end_us = number_at(event, "/ts") + number_at(event, "/dur");
        if (strcmp(text_at(event, "/name"), "present") == 0) {
            ck_assert_double_eq_tol(end_us, free_us[0], 1e-4);
            continue;
        }

        const struct row *const row = &recording.rows[(size_t)number_at(event, "/args/frame")];
        ck_assert_double_eq_tol(number_at(event, "/dur") / 1000,
                                gpu ? row->gpu_ms : row->interval_ms, EXACT);
        ck_assert_double_ge(number_at(event, "/ts") + 1e-4, free_us[gpu]);
        free_us[gpu] = end_us;
        slices[gpu]++;
    }
    ck_assert_uint_eq(slices[0], 99);
    ck_assert_uint_eq(slices[1], count_gpu_times(recording) - 1);
}

TEST(the_textfile_follows_the_run_and_ends_without_a_current_rate)
{
    run_ok("cp \"$(command -v player)\" 'a\"b\\c'");

    const pid_t monitor = start("rendertop --prometheus=r.prom --window=60m,60m env "
                                "LD_LIBRARY_PATH=\"$BUILD_DIR/tests/bin\" "
                                "'./a\"b\\c' timers=0 bind=1 repeat=10 cpu=19000 swap . pause=1");
    await("grep -q '^rendertop_frames_total.* 10$' r.prom && test -e waiting1");

    const char *const during = run_ok("sed 's/,pid=\"[0-9]*\",surface=\"0\"//' r.prom");
    assert_contains(during, "\nrendertop_fps{name=\"a\\\"b\\\\c\",window=\"all\"} 50\n");
    assert_contains(during, "\nrendertop_stream_active{name=\"a\\\"b\\\\c\"} 1\n");
    assert_contains(during, "# TYPE rendertop_dropped_frames_total counter\n");
    ck_assert_ptr_null(strstr(during, "rendertop_frame_gpu_seconds{"));
    ck_assert_str_eq(run_ok("grep -c '^rendertop_fps{' r.prom"), "2\n");

    run_ok("rm waiting1");
    ck_assert_int_eq(finish(monitor), 0);
    run_ok("grep -q '^rendertop_stream_active.* 0$' r.prom");
    ck_assert_str_eq(run_ok("grep -c '^rendertop_fps{' r.prom; ls r.*"), "1\nr.prom\n");
}
