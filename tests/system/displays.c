/* Refresh rates, sizes and feedback from real X servers and a real compositor. */
#include "config.h"
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef HAVE_RANDR
#define HAVE_RANDR 0
#endif

#define XORG                                                                                       \
    (HAVE_RANDR && access("/usr/lib/xorg/modules/drivers/dummy_drv.so", R_OK) == 0 &&              \
     access("/usr/bin/xrandr", X_OK) == 0)
#define WESTON (access("/usr/bin/weston-simple-egl", X_OK) == 0)

#define XORG_CONFIG                                                                                \
    "Section \"ServerFlags\"\nOption \"AutoAddDevices\" \"false\"\nEndSection\n"                   \
    "Section \"Device\"\nIdentifier \"d\"\nDriver \"dummy\"\nVideoRam 16384\nEndSection\n"         \
    "Section \"Screen\"\nIdentifier \"s\"\nDevice \"d\"\nEndSection\n"

static void use_display(void)
{
    char name[32];

    await("grep -q . display");
    snprintf(name, sizeof name, ":%ld", strtol(read_text("display"), NULL, 10));
    setenv("DISPLAY", name, 1);
}

/* The first display has 1024x768 at 144 Hz. A mode of 75 Hz is ready for both. */
static pid_t start_xorg(void)
{
    run_ok("echo '%s' >xorg.conf", XORG_CONFIG);

    const pid_t server =
        start("/usr/lib/xorg/Xorg -displayfd 1 -config \"$PWD/xorg.conf\" -logfile "
              "\"$PWD/xorg.log\" -noreset -nolisten tcp >display 2>xorg.err");
    use_display();
    run_ok("xrandr --newmode fast 144 1024 1050 1100 1250 768 770 780 800 && "
           "xrandr --newmode slow 75 1024 1050 1100 1250 768 770 780 800 && "
           "xrandr --addmode DUMMY0 fast && xrandr --addmode DUMMY0 slow && "
           "xrandr --addmode DUMMY1 slow && xrandr --output DUMMY0 --mode fast");
    return server;
}

static pid_t watch(const char *program)
{
    return start("rendertop --json --hz=20 --record r.csv %s >out 2>err", program);
}

static void await_sample(const char *part)
{
    await("tail -n 2 out | grep -qFe '%s'", part);
}

static struct json_object *stop(pid_t monitor)
{
    kill(monitor, SIGTERM);
    finish(monitor);
    return last_sample(read_text("out"));
}

static const char *const ways[] = {"glx", "glxwindow", "default", "xlib", "platform", "xcb"};

TEST_EACH(the_mode_and_size_are_found_for_every_kind_of_window, XORG ? COUNT_OF(ways) : 0)
{
    char program[64];

    start_xorg();
    snprintf(program, sizeof program, "windowed %s", ways[index]);

    const pid_t monitor = watch(program);
    await_sample("\"budget_source\":\"detected\"");

    struct json_object *const sample = stop(monitor);
    ck_assert_double_eq(number_at(sample, "/streams/0/refresh_hz"), 144);
    ck_assert_double_eq(number_at(sample, "/streams/0/width"), 200);
    ck_assert_double_eq(number_at(sample, "/streams/0/height"), 200);
}

TEST_EACH(the_budget_follows_a_new_mode_and_a_move_to_another_display, XORG ? 2 : 0)
{
    start_xorg();
    run_ok("xrandr --output DUMMY1 --mode slow --right-of DUMMY0");

    const pid_t monitor = watch("windowed xlib 2");
    await_sample("\"budget_ms\":13.888889");
    run_ok(index == 0 ? "xrandr --output DUMMY0 --mode slow" : "touch move");
    await_sample("\"budget_ms\":26.666667");
    ck_assert_double_eq(number_at(stop(monitor), "/streams/0/width"), index == 0 ? 200 : 300);

    const struct recording recording = read_recording("r.csv");
    ck_assert_double_eq(recording.rows[recording.count - 1].budget_ms, 26.666667);
    ck_assert_double_eq(recording.rows[recording.count - 1].swap_interval, 2);
    ck_assert_str_eq(recording.rows[recording.count - 1].budget_source, "detected");
}

TEST_EACH(a_window_that_drives_a_variable_refresh_gets_a_hint, XORG ? 1 : 0)
{
    start_xorg();

    const pid_t monitor = watch("windowed variable");
    await_sample("\"variable_refresh\":true");
    await_sample("--target-fps");
    run_ok("touch move");
    await_sample("\"variable_refresh\":false");
    stop(monitor);
}

TEST_EACH(a_server_without_modes_reads_as_assumed, HAVE_RANDR)
{
    start_display();

    const pid_t monitor = watch("windowed glx");
    await_sample("\"width\":200");

    struct json_object *const sample = stop(monitor);
    ck_assert_str_eq(text_at(sample, "/streams/0/budget_source"), "assumed");
    ck_assert_double_nan(number_at(sample, "/streams/0/refresh_hz"));
}

TEST_EACH(the_programs_own_cookie_opens_the_server,
          HAVE_RANDR &&access("/usr/bin/xauth", X_OK) == 0)
{
    run_ok("xauth -f cookies add :0 . 00112233445566778899aabbccddeeff");
    start("Xvfb -displayfd 1 -auth cookies -noreset -nolisten tcp >display 2>xvfb.log");
    use_display();
    run_ok("xauth -f cookies add $DISPLAY . 00112233445566778899aabbccddeeff");

    const pid_t monitor = watch("env XAUTHORITY=\"$PWD/cookies\" windowed glx");
    await_sample("\"width\":200");
    stop(monitor);
}

TEST_EACH(a_server_that_hangs_or_dies_does_not_stop_the_monitor, XORG ? 2 : 0)
{
    const pid_t server = start_xorg();
    const pid_t monitor = watch("sh -c 'windowed glx; exec sleep 60'");

    await_sample("\"budget_source\":\"detected\"");
    kill(server, index == 0 ? SIGSTOP : SIGTERM);
    /* The server is asked twice a second. */
    run_ok("echo $(($(wc -l <out) + 25)) >enough");
    await("test $(wc -l <out) -gt $(cat enough)");

    struct json_object *const sample = stop(monitor);
    kill(server, SIGCONT);
    ck_assert_double_eq(number_at(sample, "/streams/0/refresh_hz"), 144);
    ck_assert_str_eq(text_at(parse_json(read_text("r.meta.json")), "/complete"), "true");
}

/* Reads the arguments of the next `presented` event in libwayland's log, as milliseconds. */
static double next_presented_ms(const char **log)
{
    char *end = strstr(*log, ".presented(0, ");

    ck_assert_ptr_nonnull(end);

    const double seconds = strtod(end + strlen(".presented(0, "), &end);
    const double nanoseconds = strtod(end + 1, &end);
    *log = end;
    return seconds * 1e3 + nanoseconds / 1e6;
}

TEST_EACH(the_compositor_gives_the_rate_and_when_each_frame_was_shown, WESTON)
{
    start_compositor();

    const pid_t monitor = watch("env WAYLAND_DEBUG=client weston-simple-egl");
    await("test $(grep -cE 'shown|late' r.csv) -gt 20");

    struct json_object *const sample = stop(monitor);
    ck_assert_str_eq(text_at(sample, "/streams/0/budget_source"), "detected");
    ck_assert_double_eq(number_at(sample, "/streams/0/refresh_hz"), 60);
    ck_assert_double_eq(number_at(sample, "/streams/0/width"), 250);

    /* The compositor's clock has another zero. */
    const struct recording recording = read_recording("r.csv");
    const char *log = read_text("err");
    double offset_ms = NAN;
    double shown = 0;
    double agreeing = 0;
    for (const struct row *row = recording.rows; row < recording.rows + recording.count; row++) {
        if (isnan(row->shown_ms))
            continue;

        const double before_ms = offset_ms;
        offset_ms = row->time_s * 1000 + row->shown_ms - next_presented_ms(&log);
        agreeing += fabs(offset_ms - before_ms) < 0.1;
        shown++;
        ck_assert_double_gt(row->shown_ms, -row->present_ms);
    }
    ck_assert_double_eq(number_at(sample, "/streams/0/display/shown"), shown);
    /* A thread can be put aside between its readings of the two clocks. */
    ck_assert_double_ge(agreeing, shown - 3);
}
