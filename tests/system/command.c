/* The command line: bad input, exit statuses, outputs and recordings. */
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define TEN_FRAMES "player bind=1 repeat=10 draw=100 cpu=9000 swap ."

static const struct {
    const char *arguments;
    int status;
    const char *message;
} mistakes[] = {
    {"--hz=0 touch started", 2, "--hz needs a number from 0.1 to 60, not '0'"},
    {"--hz 61 touch started", 2, "not '61'"},
    {"--hz=nan touch started", 2, "not 'nan'"},
    {"--hz=4x touch started", 2, "not '4x'"},
    {"--hz= touch started", 2, "not ''"},
    {"--hz", 2, "--hz needs a value"},
    {"--window=1s, touch started", 2, "--window needs"},
    {"--window=1,2,3,4,5 touch started", 2, "one to four times"},
    {"--window=2h touch started", 2, "--window needs"},
    {"--duration=-1 touch started", 2, "--duration needs"},
    {"--refresh=0 touch started", 2, "--refresh needs"},
    {"--target-fps=fast touch started", 2, "--target-fps needs"},
    {"--overhead=0 touch started", 2, "--overhead needs"},
    {"--draw-timing=on touch started", 2, "--draw-timing needs"},
    {"--socket=@ touch started", 2, "--socket needs"},
    {"--socket=no/such/folder touch started", 2, "cannot listen on no/such/folder"},
    {"--socket=kept.csv touch started", 2, "cannot listen on kept.csv"},
    {"--nonsense touch started", 2, "unknown option --nonsense"},
    {"-x touch started", 2, "unknown option -x"},
    {"--json=1 touch started", 2, "--json takes no value"},
    {"--json --batch touch started", 2, "not both"},
    {"--demo touch started", 2, "not both"},
    {"--", 2, "no command"},
    {"doctor --json", 2, "doctor takes no arguments"},
    {"run", 2, "run needs a command"},
    {"run --hz=4 touch started", 2, "run takes only --socket"},
    {"--record -- touch started", 2, "--record needs a file name"},
    {"--record kept.csv touch started", 2, "kept.csv: it exists"},
    {"--record no/such.csv touch started", 2, "no/such.csv: No such file or directory"},
    {"--record . --force touch started", 2, "not a regular file"},
    {"--record new.csv no-such-program", 127, "no-such-program: command not found"},
    {"--record kept.csv --force no-such-program", 127, "command not found"},
    {"./kept.csv", 126, "Permission denied"},
    {"run no-such-program", 127, "command not found"},
};

TEST_EACH(a_mistake_gets_one_line_and_changes_nothing, COUNT_OF(mistakes))
{
    run_ok("echo precious >kept.csv");

    const struct outcome outcome = run("rendertop %s", mistakes[index].arguments);
    ck_assert_int_eq(outcome.status, mistakes[index].status);
    assert_contains(outcome.err, mistakes[index].message);
    ck_assert_uint_eq(count_lines(outcome.err), 1);
    ck_assert_str_eq(outcome.out, "");
    ck_assert_str_eq(run_ok("ls; cat kept.csv"), "kept.csv\nprecious\n");
}

TEST(help_and_manual_list_the_same_options)
{
    assert_contains(run_ok("rendertop --version"), "rendertop 0.");

    const char *const listed =
        run_ok("rendertop --help | sed -n 's/^  --\\([a-z-]*\\).*/\\1/p' | sort");
    assert_contains(listed, "record\n");
    ck_assert_str_eq(listed, run_ok("sed -n 's/^.It Fl -\\([a-z-]*\\).*/\\1/p' "
                                    "\"$SOURCE_DIR/man/rendertop.1\" | sort"));
}

TEST(the_exit_status_is_the_programs)
{
    ck_assert_int_eq(run("rendertop " TEN_FRAMES).status, 0);
    ck_assert_int_eq(run("rendertop sh -c 'exit 7'").status, 7);
    ck_assert_int_eq(run("rendertop sh -c 'kill -USR1 $$'").status, 128 + SIGUSR1);
    ck_assert_int_eq(run("rendertop run sh -c 'exit 7'").status, 7);
}

TEST(the_program_keeps_its_arguments_input_preloads_and_signals)
{
    const struct outcome outcome = run("echo typed | LD_PRELOAD=libm.so.6:$LD_PRELOAD rendertop sh "
                                       "-c 'cat; echo $1 $LD_PRELOAD' - --hz");

    assert_contains(outcome.err, "typed\n--hz /");
    assert_contains(outcome.err, "librendertop-probe.so:libm.so.6:");
    ck_assert_str_eq(outcome.out, "");
    assert_contains(run("rendertop grep -E '^Sig(Blk|Ign)' /proc/self/status").err,
                    run_ok("grep -E '^Sig(Blk|Ign)' /proc/self/status"));
}

TEST(when_no_probe_connects_the_reasons_are_listed)
{
    const struct outcome outcome =
        run("rendertop --record r.csv env -i \"$(command -v player)\" bind=1 swap");

    assert_contains(outcome.err, "No probe has connected");
    assert_contains(outcome.err, "cleared LD_PRELOAD");
    assert_frames(read_recording("r.csv"), 0);
    assert_contains(run("rendertop player bind=1 draw=5").err, "no frame has been presented");
}

TEST(text_is_the_default_without_a_terminal)
{
    const char *const out = run_ok("rendertop --window=90s,2m " TEN_FRAMES " | tail -n 1");

    assert_contains(
        out, " fps_90s=100.0 fps_2m=100.0 fps_all=100.0 frames=10 dropped=0 lost=0 name=player\n");
}

/* A busy machine can make a sample late or miss it, but can't add one or move the beat. */
TEST(samples_come_at_the_chosen_rate_until_the_duration_is_up)
{
    const char *out = run_ok("rendertop --hz=4 --json --duration=2 --demo");
    const size_t lines = count_lines(out);
    double beat = 0;

    for (size_t i = 0; i < lines; i++, out = strchr(out, '\n') + 1) {
        const double next = floor(number_at(parse_json(out), "/time_s") * 4);

        ck_assert_double_gt(next, beat);
        beat = next;
    }
    ck_assert_double_ge(beat, 8);
    ck_assert_uint_le(lines, 8);
}

TEST(the_duration_ends_a_program_behind_a_script)
{
    run_ok("rendertop --duration=100ms sh -c 'player bind=1 swap pause=1 & echo $! >pid; wait'");
    await("! grep -q '^State:.[RS]' /proc/$(cat pid)/status");
}

TEST(force_replaces_a_recording_but_not_one_in_progress)
{
    run_ok("rendertop --record r.csv " TEN_FRAMES);

    const pid_t monitor =
        start("rendertop --record r.csv --force player bind=1 swap pause=1 2>err");
    await("test -e waiting1");
    assert_contains(run("rendertop --record r.csv --force true").err,
                    "another rendertop is recording");
    unlink("waiting1");
    ck_assert_int_eq(finish(monitor), 0);
    assert_frames(read_recording("r.csv"), 1);
}

TEST(the_metadata_says_what_was_recorded)
{
    run_ok("rendertop --refresh=144 --target-fps=50 --record r.csv " TEN_FRAMES);

    struct json_object *const meta = parse_json(read_text("r.meta.json"));
    ck_assert_double_eq(number_at(meta, "/format"), 1);
    ck_assert_uint_eq(length_at(meta, "/command"), 7);
    ck_assert_double_eq(number_at(meta, "/settings/target_fps"), 50);
    ck_assert_str_eq(text_at(meta, "/streams/0/name"), "player");
    ck_assert_str_eq(text_at(meta, "/streams/0/api"), "GL 2.1");
    ck_assert_str_eq(text_at(meta, "/complete"), "true");
    ck_assert_double_eq(read_recording("r.csv").rows[0].budget_ms, 20);
}

TEST(a_killed_monitor_leaves_its_rows_and_the_program_running)
{
    const pid_t monitor = start("rendertop --record r.csv player late=5 bind=1 repeat=10 draw=100 "
                                "cpu=9000 swap . pause=1 repeat=100 draw=100 swap . 2>err");

    await("grep -q '^9,' r.csv");
    kill(monitor, SIGKILL);
    finish(monitor);
    assert_frames(read_recording("r.csv"), 10);
    ck_assert_str_eq(text_at(parse_json(read_text("r.meta.json")), "/complete"), "false");
    await("rm waiting1");
    await("grep -q 'errors=0 waits=0' err");
}

TEST(a_recording_that_cannot_be_finished_is_an_error)
{
    const struct outcome outcome =
        run("ulimit -f 8; rendertop --record r.csv player bind=1 repeat=500 cpu=9000 swap .");

    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, "cannot write r.csv");
    ck_assert_uint_gt(read_recording("r.csv").count, 0);
}

TEST(a_closed_pipe_ends_the_run_with_the_recording_whole)
{
    run_ok("rendertop --record r.csv --demo | head -n 1");
    ck_assert_uint_gt(read_recording("r.csv").count, 0);
    ck_assert_str_eq(text_at(parse_json(read_text("r.meta.json")), "/complete"), "true");
}

TEST(a_hostile_name_stays_text)
{
    run_ok("ln -s \"$(command -v player)\" \"$(printf '=a,\"b\\n\\033[2J\\377\\303\\251')\"");

    const char *const json = run_ok("LC_ALL=C rendertop --json --record r.csv ./=* bind=1 swap");
    ck_assert_str_eq(text_at(last_sample(json), "/streams/0/name"), "=a,\"b\\x0a\\x1b[2J\\xffé");
    ck_assert_str_eq(text_at(parse_json(read_text("r.meta.json")), "/streams/0/name"),
                     "=a,\"b\\x0a\\x1b[2J\\xffé");
    assert_frames(read_recording("r.csv"), 1);
    assert_contains(run_ok("rendertop ./=* bind=1 swap"), "name==a,\"b\\x0a\\x1b[2J\\xffé\n");
    assert_contains(run_ok("LC_ALL=C rendertop ./=* bind=1 swap"), "\\xff\\xc3\\xa9\n");
}

TEST(a_german_locale_gets_decimal_points)
{
    run_ok("localedef -i de_DE -f UTF-8 ./de");
    ck_assert_str_eq(run_ok("LOCPATH=$PWD LC_ALL=de locale decimal_point"), ",\n");

    const char *const out =
        run_ok("LOCPATH=$PWD LC_ALL=de rendertop --json --refresh=62.5 --record r.csv " TEN_FRAMES);
    ck_assert_double_eq(number_at(last_sample(out), "/streams/0/budget_ms"), 16);
    ck_assert_double_eq(read_recording("r.csv").rows[1].gpu_ms, 0.1);
}

TEST(an_installed_copy_finds_its_probe_under_a_path_with_a_space)
{
    run_ok("make -s -C \"$BUILD_DIR\" install DESTDIR=\"$PWD/staged\" "
           "&& mv staged 'my apps'");
    assert_contains(run_ok("\"$(find 'my apps' -path '*/bin/rendertop')\" " TEN_FRAMES),
                    "frames=10 ");
    run_ok("find 'my apps' | grep /bash-completion/completions/rendertop");
    run_ok("find 'my apps' | grep /zsh/site-functions/_rendertop");
    run_ok("make -s -C \"$BUILD_DIR\" uninstall DESTDIR=\"$PWD/my apps\"");
    ck_assert_str_eq(run_ok("find 'my apps' ! -type d"), "");
    assert_contains(run("cp \"$(command -v rendertop)\" . && ./rendertop true").err,
                    "cannot find librendertop-probe.so");
}
