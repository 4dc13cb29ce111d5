/* Processes and the socket: whatever happens at one end, the other is unharmed. */
#include "ipc/address.h"
#include "ipc/wire.h"
#include "monitor/sources/server.h"
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAMES(count) " repeat=" #count " draw=100 cpu=9000 swap . "
#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "

static pid_t start_monitor(const char *recording)
{
    const pid_t monitor = start("rendertop --json --socket=s --record %s >out 2>err", recording);

    await("test -s %s", recording);
    return monitor;
}

static struct recording stop_monitor(pid_t monitor, const char *recording)
{
    kill(monitor, SIGTERM);
    ck_assert_int_eq(finish(monitor), 0);
    return read_recording(recording);
}

static void assert_unharmed(pid_t player)
{
    ck_assert_int_eq(finish(player), 0);
    assert_contains(read_text("driver"), "errors=0 waits=0");
}

TEST(a_listening_monitor_keeps_programs_apart)
{
    const pid_t monitor = start_monitor("r.csv");

    run_ok("rendertop run --socket=s player bind=1" FRAMES(
        7) "pause=1 &"
           "while ! test -e waiting1; do sleep 0.01; done;"
           "rendertop run --socket=s sh -c 'cd /; player bind=1" FRAMES(12) "'; rm waiting1; wait");

    const struct recording recording = stop_monitor(monitor, "r.csv");
    ck_assert_uint_eq(recording.count, 19);
    ck_assert_double_ne(rows_of(recording, 0).rows[0].pid, rows_of(recording, 1).rows[0].pid);
    ck_assert_double_eq(number_at(last_sample(read_text("out")), "/streams/0/frames"), 12);
    ck_assert_int_ne(access("s", F_OK), 0);
}

/* The frames are 10 ms apart, so 50 of them are half a second. */
TEST(monitors_come_and_go_and_pick_a_program_up_within_a_second)
{
    const pid_t player = start("rendertop run --socket=s player bind=1" FRAMES(20) "pause=1" FRAMES(
        200) "pause=2" FRAMES(20) "pause=3" FRAMES(200) ">driver");

    await("test -e waiting1");
    pid_t monitor = start_monitor("first.csv");
    await("rm waiting1");
    await("test -e waiting2 && grep -q '^149,' first.csv");
    kill(monitor, SIGKILL);
    finish(monitor);
    await("rm waiting2");
    await("test -e waiting3");
    monitor = start_monitor("second.csv");
    await("rm waiting3");
    assert_unharmed(player);

    const struct recording second = stop_monitor(monitor, "second.csv");
    ck_assert_uint_ge(second.count, 150);
    assert_frames(second, second.count);
    ck_assert_double_nan(second.rows[0].gpu_ms);
    ck_assert_uint_eq(count_gpu_times(second), second.count - 1);
}

TEST(a_stopped_monitor_stalls_nothing_and_counts_what_it_lost)
{
    const pid_t monitor = start_monitor("r.csv");

    kill(monitor, SIGSTOP);

    const pid_t player = start("rendertop run --socket=s player bind=1" FRAMES(
        40000) "pause=1 repeat=20 await_reader cpu=9000 swap . >driver");
    await("test -e waiting1");
    kill(monitor, SIGCONT);
    await("rm waiting1");
    assert_unharmed(player);

    const struct recording recording = stop_monitor(monitor, "r.csv");
    const double lost = number_at(parse_json(read_text("r.meta.json")), "/streams/0/lost");
    ck_assert_double_gt(lost, 0);
    ck_assert_double_eq((double)recording.count + lost, 40020);
    ck_assert_double_eq(number_at(last_sample(read_text("out")), "/streams/0/dropped"), 0);
}

TEST(frames_that_a_program_takes_to_its_exit_are_counted_as_lost)
{
    const pid_t monitor = start_monitor("r.csv");

    kill(monitor, SIGSTOP);
    assert_unharmed(start("env RENDERTOP_DEBUG=1 rendertop run --socket=s player bind=1" FRAMES(
        40000) ">driver 2>log"));
    /* The second time was to wake the monitor. */
    ck_assert_str_eq(run_ok("grep -c 's: connected' log"), "2\n");
    kill(monitor, SIGCONT);
    await("grep -q '\"ended\":true' out");

    const struct recording recording = stop_monitor(monitor, "r.csv");
    ck_assert_uint_lt(recording.count, 40000);
    ck_assert_double_eq(number_at(parse_json(read_text("r.meta.json")), "/streams/0/lost"),
                        40000 - (double)recording.count);
}

TEST(a_program_that_reuses_our_descriptor_keeps_it_and_is_followed)
{
    assert_contains(
        run("rendertop --record r.csv player bind=1" FRAMES(5) "steal" FRAMES(30) "print_stolen")
            .err,
        "open=100 bytes=0 ");

    const struct recording recording = read_recording("r.csv");
    assert_frames(rows_of(recording, 0), 5);
    assert_frames(rows_of(recording, 1), 29);
}

TEST(a_program_with_no_standard_descriptors_writes_nothing_into_our_socket)
{
    const struct outcome outcome = run("rendertop --record r.csv sh -c 'exec player bind=1" FRAMES(
        5) "scribble" FRAMES(5) "<&- >&- 2>&-'");

    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(outcome.err, "");
    assert_frames(read_recording("r.csv"), 10);
}

TEST(forks_on_another_thread_neither_hang_nor_double_records)
{
    run_ok("rendertop --record r.csv player bind=1 swap start_forking=40 repeat=2000 swap . join");

    const struct recording recording = read_recording("r.csv");
    assert_frames(rows_of(recording, 0), 2001);
    /* Every fourth child presents a frame of its own. */
    ck_assert_uint_eq(recording.count, 2001 + 10);
}

TEST(a_game_that_a_launcher_leaves_behind_is_followed)
{
    const struct outcome outcome =
        run("rendertop --json --record r.csv sh -c 'player bind=1 swap; launcher=$$;"
            "(while kill -0 $launcher 2>/dev/null; do sleep 0.01; done; exec player bind=1" FRAMES(
                25) ") & exit 3'");

    ck_assert_int_eq(outcome.status, 3);
    assert_frames(rows_of(read_recording("r.csv"), 1), 25);
    ck_assert_double_eq(number_at(last_sample(outcome.out), "/streams/0/frames"), 25);
}

TEST_EACH(however_the_program_ends_its_frames_are_recorded, 4)
{
    static const char *const endings[] = {"", "exit=5", "raise=6", "raise=9"};
    static const int statuses[] = {0, 5, 128 + SIGABRT, 128 + SIGKILL};

    ck_assert_int_eq(
        run("ulimit -c 0; rendertop --record r.csv player late=3 bind=1" FRAMES(100) "%s",
            endings[index])
            .status,
        statuses[index]);
    assert_frames(read_recording("r.csv"), 100);
    ck_assert_uint_eq(count_gpu_times(read_recording("r.csv")), 97);
}

TEST(batched_frames_are_sent_at_exit)
{
    run_ok("rendertop --record r.csv player bind=1 repeat=1001 swap .");
    assert_frames(read_recording("r.csv"), 1001);
}

/* Work that came round only now and then would show as a frame with more calls than the rest. */
TEST_EACH(in_steady_state_every_frame_costs_the_same_and_allocates_nothing, 2)
{
    const char *const err =
        run("rendertop --draw-timing=off player late=%zu bind=1 repeat=10 draw=100 cpu=9000 swap "
            "measure . "
            "print_measures repeat=1500 draw=100 cpu=9000 swap measure . print_measures",
            3 * index)
            .err;

    assert_contains(strchr(err, '\n'), "\nuneven=0 allocated=0\n");
}

TEST(signal_settings_are_untouched_when_the_monitor_dies)
{
    const pid_t monitor = start_monitor("r.csv");
    const pid_t player = start(
        "rendertop run --socket=s player pause=1 bind=1 swap pause=2" FRAMES(9) "pause=3 >driver");

    await("test -e waiting1");

    const char *const before =
        run_ok("grep -E '^(Sig(Blk|Ign|Cgt|Pnd)|Threads)' /proc/%d/status", player);
    await("rm waiting1");
    await("test -e waiting2");
    stop_monitor(monitor, "r.csv");
    await("rm waiting2");
    await("test -e waiting3");
    ck_assert_str_eq(run_ok("grep -E '^(Sig(Blk|Ign|Cgt|Pnd)|Threads)' /proc/%d/status", player),
                     before);
    await("rm waiting3");
    assert_unharmed(player);
}

static int connect_and_send(const void *bytes, size_t length)
{
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct address address;

    address_parse("s", &address);
    ck_assert_int_eq(connect(fd, (const struct sockaddr *)&address.name, address.length), 0);
    send(fd, bytes, length, MSG_NOSIGNAL);
    return fd;
}

static void assert_monitor_goes_on(pid_t monitor)
{
    run_ok("rendertop run --socket=s player bind=1" FRAMES(10));
    assert_frames(stop_monitor(monitor, "r.csv"), 10);
}

TEST(a_client_that_sends_noise_is_dropped_with_a_message)
{
    const pid_t monitor = start_monitor("r.csv");
    const struct wire_hello hello = {.header = {WIRE_HELLO, 16, 0}, WIRE_MAGIC, WIRE_VERSION + 1};
    uint64_t noise[512];
    uint64_t seed = 1;

    for (int client = 0; client < 50; client++) {
        for (size_t i = 0; i < COUNT_OF(noise); i++)
            noise[i] = random_next(&seed);
        close(connect_and_send(noise, sizeof noise));
        close(connect_and_send(&hello, sizeof hello));
    }
    connect_and_send("x", 1);
    assert_monitor_goes_on(monitor);
    assert_contains(read_text("err"), "not a rendertop stream");
    assert_contains(read_text("err"),
                    "speaks version 3 of the stream and this rendertop version 2");
    ck_assert_uint_eq(count_lines(read_text("err")), 2);
}

TEST(clients_beyond_the_limit_are_turned_away)
{
    const pid_t monitor = start_monitor("r.csv");
    int fds[CLIENTS_MAX + 1];
    struct wire_settings settings;

    for (size_t i = 0; i <= CLIENTS_MAX; i++) {
        fds[i] = connect_and_send("", 0);
        ck_assert_int_eq(read(fds[i], &settings, sizeof settings),
                         i < CLIENTS_MAX ? (ssize_t)sizeof settings : 0);
    }
    shutdown(fds[0], SHUT_WR);
    ck_assert_int_eq(read(fds[0], &settings, sizeof settings), 0);
    assert_monitor_goes_on(monitor);
    assert_contains(read_text("err"), "more than 256 programs");
}

TEST(streams_beyond_the_limit_are_passed_over_with_a_message)
{
    const pid_t monitor = start_monitor("r.csv");
    const pid_t first =
        start("rendertop run --socket=s player $(seq -f 'swap=%%g' 200) pause=1 >/dev/null");

    await("test $(wc -l <r.csv) -gt 1 && test -e waiting1");
    run_ok("rendertop run --socket=s player repeat=1 cpu=9000 $(seq -f 'cpu=9000 swap=%%g' 200) .");
    await("grep -q 'more than 256 windows' err");
    await("rm waiting1");
    finish(first);
    ck_assert_uint_ge(stop_monitor(monitor, "r.csv").count, STREAMS_MAX);
    ck_assert_uint_eq(length_at(last_sample(read_text("out")), "/streams"), STREAMS_MAX);
}

static bool works(const char *command)
{
    return system(command) == 0; // NOLINT(cert-env33-c): a fixed command
}

/* Steam's container is like the first, and a sandbox like the second. In the last, pids read 0. */
TEST_EACH(namespaces_are_crossed, works("unshare -cnpf true 2>/dev/null") ? 3 : 0)
{
    if (index == 0) {
        run_ok("rendertop --record r.csv unshare -cpf env XDG_RUNTIME_DIR=/nowhere player "
               "bind=1" FRAMES(10));
    } else if (index == 1) {
        run_ok("rendertop --record r.csv --socket=s unshare -cn player bind=1" FRAMES(10));
    } else {
        start("unshare -cpf --kill-child rendertop --record r.csv --socket=s");
        await("test -s r.csv");
        run_ok("rendertop run --socket=s player bind=1" FRAMES(10));
        await("grep -q '^9,' r.csv");
    }
    assert_frames(read_recording("r.csv"), 10);
}

TEST_EACH(another_user_can_neither_feed_the_monitor_nor_collect_from_a_probe,
          works(AS_NOBODY "true 2>/dev/null") ? 1 : 0)
{
    const pid_t monitor = start_monitor("r.csv");

    run_ok("cp \"$BUILD_DIR\"/tests/bin/player \"$BUILD_DIR\"/tests/bin/libfake.so "
           "\"$BUILD_DIR/" PROBE_FILE "\" . && "
           "chmod a+rx . .. * && chmod a+w s");

    const struct outcome outcome =
        run(AS_NOBODY "env LD_PRELOAD=\"./" PROBE_FILE " ${LD_PRELOAD:-}\" RENDERTOP_SOCKET=s "
                      "RENDERTOP_DEBUG=1 ./player bind=1" FRAMES(10));
    assert_contains(outcome.err, "the monitor is another user's");
    assert_contains(outcome.out, "queries=0 flushes=0 questions=0");
    await("grep -q 'turned away a process of another user' err");
    assert_monitor_goes_on(monitor);
}
