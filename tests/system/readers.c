/* Reading files: old recordings, those saved again by other programs, other tools', and bad ones.
 */
#include "tests/support/results.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>

#define FIXTURE(name) "\"$SOURCE_DIR/tests/fixtures/" name "\""
#define FIRST "/streams/0/"

/* Fails the test if there is a note. */
static struct json_object *report_of(const char *arguments)
{
    const struct outcome outcome = run("rendertop report --json %s", arguments);

    ck_assert_str_eq(outcome.err, "");
    ck_assert_int_eq(outcome.status, 0);
    return parse_json(outcome.out);
}

#define assert_figure(report, member, value)                                                       \
    ck_assert_double_eq_tol(number_at(report, FIRST member), value, 1e-3)

TEST(a_recording_of_format_1_opens_whole)
{
    struct json_object *const report = report_of(FIXTURE("format1.csv"));

    ck_assert_str_eq(text_at(report, FIRST "name"), "rendertop-demo");
    ck_assert_str_eq(text_at(report, FIRST "gpu_timer"), "submission");
    ck_assert_str_eq(text_at(report, FIRST "budget_source"), "assumed");
    assert_figure(report, "frames", 120);
    assert_figure(report, "duration_s", 2);
    assert_figure(report, "fps_avg", 59.4998);
    assert_figure(report, "fps_low_1pct", 39.9224);
    assert_figure(report, "interval_ms/p50", 16.6656);
    assert_figure(report, "interval_ms/p99", 16.7282);
    assert_figure(report, "interval_ms/max", 33.3667);
    assert_figure(report, "gpu_ms/mean", 6.7306);
    assert_figure(report, "gpu_ms/p95", 10.3281);
    assert_figure(report, "dropped", 1);
    assert_figure(report, "unexplained", 1);
    assert_figure(report, "missed", 1);
    assert_figure(report, "worst_frames/0/frame", 80);
    ck_assert_str_eq(run_ok("rendertop export --to=csv " FIXTURE("format1.csv") "| cut -d, -f-14"),
                     run_ok("cat " FIXTURE("format1.csv")));
}

/* Each saves standard input in another way. */
static const char *const savers[] = {
    "{ printf '\\357\\273\\277'; cat; }",
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "tr ',.' ';,'",
    "tr ',' '\\t'",
    "tr ',.' '\\t,'",
    "sed 's/,/ , /g'",
    "sed 's/[^,]*/\"&\"/g'",
    "sed '1y/abcdefghiklmnprstuvy_/ABCDEFGHIKLMNPRSTUVY /'",
    "{ echo 'Run 3, \"new\" water'; echo; cat; }",
    "{ echo 'sep=;'; tr ',' ';'; }",
    "sed '5{p;s/[^,]//g;p;s/.*//}; $s/$/\\n\\n/'",
    "sed 's/$/,,/'",
    "sed 's/,*$//'",
    "head -c -1",
    "sed '1s/^/,/; 2,$s/^/7,/'",
    "sed -E '2,$s/^([0-9]+),(([^,]*,)?41872),0,/\\1.0,\\2.0,0.0,/'",
    ("{ printf '\\357\\273\\277Title;;\\r\\n;;\\r\\n'; tr ',.a-z' ';,A-Z' | sed '1!s/.*/\\L&/; "
     "s/gldrawelements/glDrawElements/; s/$/\\r/'; }"),
};

TEST_EACH(a_recording_that_was_saved_again_gives_the_same_report, COUNT_OF(savers))
{
    run_ok("synthesize r.csv 2000 1 && mkdir saved");
    run_ok("for file in r*.csv; do %s <$file >saved/$file; done", savers[index]);
    run_ok("! cmp -s r.csv saved/r.csv");

    struct json_object *const original = report_of("r.csv");
    ck_assert_double_gt(number_at(original, FIRST "dropped"), 0);
    ck_assert_uint_eq(length_at(original, FIRST "draws"), 3);
    ck_assert(json_object_equal(report_of("saved/r.csv"), original));
}

TEST(intervals_alone_are_enough_and_the_rest_is_unknown)
{
    run_ok("{ echo interval_ms; yes 10,0 | head -n 990; yes 20 | head -n 9; echo 220; } >r.csv");

    struct json_object *const report = report_of("- <r.csv");
    assert_figure(report, "fps_avg", 1000 / 10.3);
    assert_figure(report, "fps_low_1pct", 25);
    assert_figure(report, "interval_ms/p99", 10.1);
    assert_figure(report, "dropped", 10);
    ck_assert_double_nan(number_at(report, FIRST "gpu_ms/mean"));
    ck_assert_double_nan(number_at(report, FIRST "cpu_ms/mean"));
    ck_assert_double_nan(number_at(report, FIRST "pid"));
    assert_figure(report_of("r.csv --refresh=30"), "dropped", 1);
}

static const char *const mangohud_forms[] = {
    "cat",
    "sed -E '4,$s/,([0-9]+)000,/,\\1,/'",
    "sed -E '4,$s/,([0-9]+)000,/,\"\\1,000\",/'",
    "sed '1s/^/v1\\n0.8.0\\n-----SYSTEM INFO-----\\n/; 3s/^/-----FRAME METRICS-----\\n/'",
    "tr ',.' ';,'",
    "head -c -6",
    "rendertop export - --to=mangohud",
};

TEST_EACH(a_mangohud_log_is_read_in_either_unit, COUNT_OF(mangohud_forms))
{
    run_ok("%s <" FIXTURE("mangohud.csv") " >r.csv", mangohud_forms[index]);

    struct json_object *const report = report_of("r.csv");
    ck_assert_str_eq(text_at(report, "/source"), "mangohud");
    ck_assert_str_eq(text_at(report, FIRST "sampled"), "false");
    assert_figure(report, "frames", 4);
    assert_figure(report, "fps_avg", 50);
    assert_figure(report, "interval_ms/max", 40);
    assert_figure(report, "worst_frames/0/time_s", 0.064);
}

TEST(a_mangohud_log_of_samples_is_called_that)
{
    run_ok("sed '4,$s/$/0/' " FIXTURE("mangohud.csv") " >r.csv");

    const struct outcome outcome = run("rendertop report r.csv --html=r.html");
    assert_contains(outcome.err, "its rows are samples, not frames");
    assert_contains(outcome.out, "4 samples, not every frame, in 0.64 s");
    assert_contains(read_text("r.html"), "log_interval=0");
}

TEST_EACH(presentmon_streams_go_by_process_and_swap_chain, 2)
{
    const char *const version_2 = "s/msBetweenPresents/FrameTime/; s/msGPUActive/GPUBusy/; "
                                  "s/msInPresentAPI/CPUWait/; s/,Runtime/,PresentRuntime/";

    run_ok("sed '%s' " FIXTURE("presentmon.csv") " >r.csv", index == 0 ? "" : version_2);

    struct json_object *const report = report_of("r.csv");
    ck_assert_uint_eq(length_at(report, "/streams"), 3);
    ck_assert_str_eq(text_at(report, FIRST "name"), "game.exe");
    ck_assert_str_eq(text_at(report, "/streams/1/name"), "dwm.exe");
    ck_assert_str_eq(text_at(report, "/streams/2/api"), "D3D9");
    assert_figure(report, "frames", 4);
    assert_figure(report, "fps_avg", 50);
    assert_figure(report, "gpu_ms/mean", 6);
    ck_assert_double_nan(number_at(report, "/streams/1/gpu_ms/mean"));

    /* Its own Dropped marks the three others. Version 1 starts a frame with its present call. */
    assert_figure(report, "dropped", 1);
    assert_figure(report, "worst_frames/0/present_ms", index == 0 ? 2 : 3);

    assert_figure(report_of("r.csv --stream=DWM.exe"), "fps_avg", 62.5);
    assert_figure(report_of("r.csv --stream=700:2"), "fps_avg", 10);
    ck_assert_uint_eq(length_at(report_of("r.csv --stream=700"), "/streams"), 2);
}

static const struct {
    const char *maker;
    const char *message;
} bad_files[] = {
    {"true", "r.csv: it is empty"},
    {"echo 'name,age'", "it is no capture: from line 1 on, it has no header with interval_ms"},
    {"echo interval_ms | gzip", "a binary file or UTF-16"},
    {"echo interval_ms | iconv -t UTF-16", "a binary file or UTF-16"},
    {"printf 'interval_ms\\n16\\n-16\\n'", "line 3: interval_ms '-16' is negative"},
    {"printf 'interval_ms\\r\\n\\r\\n16\\r\\nslow'", "line 4: interval_ms 'slow' is not a number"},
    {"printf 'interval_ms\\n16\\nNaN\\n'", "line 3: interval_ms 'NaN' is not a number"},
    {"printf 'interval_ms\\n\\033[2J\\n'", "line 2: interval_ms '\\x1b[2J' is not a number"},
    {"printf 'interval_ms\\n1e30\\n'", "line 2: interval_ms '1e30' is out of range"},
    {"printf 'interval_ms\\n16.5\\n16,5\\n'", "line 3: interval_ms '16,5' is ambiguous"},
    {"printf 'interval_ms\\n16.665.015\\n'", "line 2: interval_ms '16.665.015' has several marks"},
    {"printf 'frame,interval_ms\\n1,16,5\\n'", "line 2: the row has 3 cells and the header 2"},
    {"printf 'frame,interval_ms\\n1\\n2,16\\n'", "line 2: the row ends before its interval_ms"},
    {"printf 'frame,interval_ms\\n2,16\\n1,16\\n'", "line 3: frame '1' does not follow"},
    {"printf 'time_s,interval_ms\\n2,16\\n1,16\\n'", "line 3: time_s '1' is before"},
    {"printf 'frame,interval_ms\\n1,16\\n,16\\n'", "line 3: frame '' is not a number; was a row"},
    {"printf 'ProcessID,FrameTime\\n1,16\\n,16\\n'", "line 3: ProcessID '' is not a number"},
    {"printf 'interval_ms,Interval (ms)\\n1,2\\n'", "line 1: two columns are called interval_ms"},
    {"printf 'interval_ms\\n\"16\\n16\\n'", "line 2: a quotation mark is not closed"},
    {"printf 'interval_ms\\n16\\n\\0\\0\\n16\\n'", "line 3: it has a NUL byte"},
    {"printf 'fps,frametime\\n60,0.016\\n'", "line 2: frametime '0.016' fits fps neither"},
    {"printf 'fps,frametime\\n,16\\n'", "line 2: frametime '16' has no fps beside it"},
    {"echo interval_ms; yes 1 | head -n 70000 | tr -d '\\n'", "line 2: it is longer than 65536"},
    {"echo pid,interval_ms; seq -f %g,16 4097", "line 4098: there are more than 4096 streams"},
    {"printf 'interval_ms\\n16\\n'; echo '{\"format\": 2}' >r.meta.json", "a newer rendertop"},
    {"printf 'interval_ms\\n16\\n'; printf 'key,gpu_ms\\n1,-1\\n' >r.draws.csv",
     "r.draws.csv, line 2: gpu_ms '-1' is negative"},
};

TEST_EACH(a_bad_file_gets_one_line_with_the_cause, COUNT_OF(bad_files))
{
    run_ok("{ %s; } >r.csv; echo kept >r.html", bad_files[index].maker);

    const struct outcome outcome = run("rendertop report r.csv --html=r.html");
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, bad_files[index].message);
    ck_assert_uint_eq(count_lines(outcome.err), 1);
    ck_assert_str_eq(outcome.out, "");
    ck_assert_str_eq(read_text("r.html"), "kept\n");
}

static const struct {
    const char *damage;
    const char *note;
    double frames;
} damaged_files[] = {
    {"truncate -s -30 r.csv", "the last row, on line 101, is cut off and is skipped", 99},
    {"truncate -s -30 r.csv; truncate -s +200000 r.csv", "from line 101 on it holds only zero", 99},
    {"sed -i -E '50s/^(([^,]*,){4})[^,]*/\\1/' r.csv", "line 50 has no interval", 100},
    {"echo '{\"format\": 1,' >r.meta.json", "cannot be read as JSON", 100},
    {"echo '{\"complete\": false}' >r.meta.json", "was not finished", 100},
    {"truncate -s -30 r.draws.csv", "r.draws.csv: the last row, on line 6, is cut off", 100},
    {"sed -i 3s/,draw,/,mesh,/ r.draws.csv", "line 3 has no gpu_ms, an unknown kind", 100},
};

TEST_EACH(what_is_left_of_a_damaged_recording_is_read_with_a_note, COUNT_OF(damaged_files))
{
    run_ok("synthesize r.csv 100 1; %s", damaged_files[index].damage);

    const struct outcome outcome = run("rendertop report r.csv --json");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, damaged_files[index].note);
    assert_contains(text_at(parse_json(outcome.out), "/notes"), damaged_files[index].note);
    assert_figure(parse_json(outcome.out), "frames", damaged_files[index].frames);
}

TEST(a_recording_that_is_cut_at_any_byte_gives_its_whole_rows)
{
    run_ok("synthesize whole.csv 4 1");

    const char *const whole = read_text("whole.csv");
    for (size_t cut = strlen(RECORDING_HEADER); cut < strlen(whole); cut += 3) {
        const char *const rows = run_ok("head -c %zu whole.csv | rendertop export - --to=csv", cut);
        const char *const end = memrchr(whole, '\n', cut + 1);

        ck_assert_uint_eq(strlen(rows), (size_t)(end + 1 - whole));
        ck_assert_mem_eq(rows, whole, strlen(rows));
    }
}

TEST(a_recording_of_no_frame_or_one_has_no_rate)
{
    run_ok("synthesize 0.csv 0 1; synthesize 1.csv 1 1");
    assert_contains(run_ok("rendertop report 0.csv --html=r.html"), "0 frames");
    assert_contains(run_ok("rendertop compare 1.csv 1.csv --html=r.html"), "frames");
    ck_assert_double_nan(number_at(report_of("1.csv --html=r.html"), FIRST "fps_avg"));
    ck_assert_uint_eq(
        length_at(parse_json(run_ok("rendertop export 0.csv --to=trace")), "/traceEvents"), 0);
    ck_assert_int_eq(run("rendertop report 0.csv --require='fps_avg>0'").status, 1);
    ck_assert_int_eq(run("rendertop compare 1.csv 0.csv").status, 2);
}

TEST(long_work_shows_progress_on_a_terminal_and_clears_it)
{
    run_ok("mkfifo r.csv");
    start("sh -c 'echo interval_ms; until test -e seen; do yes 16 | head -n 30000; sleep 0.1; "
          "done' >r.csv");
    screen_open("rendertop report r.csv");
    screen_with(" MB of r.csv read");
    run_ok("touch seen");
    ck_assert_ptr_null(strstr(screen_with("status 0"), " MB of"));
}
