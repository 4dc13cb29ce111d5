/* Getting between the program and the driver, on each architecture that can be run here. */
#include "config.h"
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define PROBE "\"$BUILD_DIR/" PROBE_FILE "\""
#define LOADER(target) "\"$BUILD_DIR/tests/cross/" target "/loader\" "
#define OWN_PROBE(target) "LD_PRELOAD=\"$BUILD_DIR/tests/cross/" target "/" PROBE_FILE "\" "
#define QEMU "env -u LD_PRELOAD qemu-aarch64 -L /usr/aarch64-linux-gnu "

/* The loader's programs are not built with a sanitizer, whose runtime changes what they look at. */
#define PLAIN "unset LD_PRELOAD; "

static const struct target {
    const char *bare;
    const char *probed;
} targets[] = {
    {LOADER("native"), "env " OWN_PROBE("native") LOADER("native")},
#if !defined(__SANITIZE_ADDRESS__)
    {LOADER("native"), LOADER("native")},
#endif
#if defined(HAVE_PROBE_32)
    {LOADER("i686"), LOADER("i686")},
#endif
#if defined(HAVE_AARCH64)
    {QEMU LOADER("aarch64"), QEMU "-E " OWN_PROBE("aarch64") LOADER("aarch64")},
#endif
};

static const struct {
    const char *use;
    const char *seen;
    size_t frames;
} uses[] = {
    {"next", "next is in libwrap.so, and gives 1\n", 0},
    {"local", "the plugin finds 1 1 0, the program 0 0\n", 10},
    {"absent", "0110 0110 0110 0110 0\n", 0},
    {"errors", "errno 1, dlerror /no/such/library\n", 10},
    {"reload", "111111\n", 60},
    {"lookup", "", 10},
    /* Such a plugin binds past every preload. */
    {"deepbind", "presented\n", 0},
};

static void assert_two_draws_in(size_t frames)
{
    const struct recording recording = read_recording("r.csv");

    ck_assert_uint_eq(recording.count, frames);
    for (size_t i = 0; i < frames; i++)
        ck_assert_double_eq(recording.rows[i].draws, 2);
}

/* Returns what the program and its loader printed. */
static const char *run_probed(const char *command, const char *use)
{
    run_ok(PLAIN "rendertop --record r.csv sh -c 'exec \"$@\" >printed 2>&1' sh %s%s", command,
           use);
    return read_text("printed");
}

TEST_EACH(the_program_sees_what_it_would_without_the_probe, COUNT_OF(targets) * COUNT_OF(uses))
{
    const struct target *const target = &targets[index / COUNT_OF(uses)];
    const size_t use = index % COUNT_OF(uses);

    ck_assert_str_eq(run_ok(PLAIN "%s%s", target->bare, uses[use].use), uses[use].seen);
    ck_assert_str_eq(run_probed(target->probed, uses[use].use), uses[use].seen);
    assert_two_draws_in(uses[use].frames);
}

#define IN_NATIVE(file) "$BUILD_DIR/tests/cross/native/" file

TEST_EACH(a_second_preload_and_the_probe_each_count_every_frame_once, 4)
{
    const bool overlay_first = index % 2 == 1;
    const char *const out =
        run_probed(overlay_first ? "env LD_PRELOAD=\"" IN_NATIVE("liboverlay.so") ":" IN_NATIVE(
                                       PROBE_FILE) "\" " LOADER("native")
                                 : "env LD_PRELOAD=\"" IN_NATIVE(PROBE_FILE) ":" IN_NATIVE(
                                       "liboverlay.so") "\" " LOADER("native"),
                   index < 2 ? "plugin" : "lookup");

    ck_assert_str_eq(out, "the overlay saw 10 frames\n");
    /* An overlay in front of us draws before our swap, where it can't be told from the program. */
    if (overlay_first)
        assert_frames(read_recording("r.csv"), 10);
    else
        assert_two_draws_in(10);
}

TEST_EACH(the_probe_listed_twice_counts_once, 2)
{
    run_ok("cp \"" IN_NATIVE(PROBE_FILE) "\" .");
    run_probed(index == 0 ? "env LD_PRELOAD=./" PROBE_FILE ":./" PROBE_FILE " " LOADER("native")
                          : "env LD_PRELOAD=\"./" PROBE_FILE
                            ":" IN_NATIVE(PROBE_FILE) "\" " LOADER("native"),
               "lookup");
    assert_two_draws_in(10);
}

#if defined(HAVE_PROBE_32)
TEST(each_process_of_a_launch_gets_the_probe_of_its_own_size)
{
    const char *const err = run_ok(
        "rendertop --record r.csv sh -c '\"$0\" plugin; \"$1\" bind=1 swap >/dev/null' " LOADER(
            "i686") "player 2>&1 >samples");

    ck_assert_str_eq(err, "");
    assert_frames(rows_of(read_recording("r.csv"), 0), 10);
    assert_frames(rows_of(read_recording("r.csv"), 1), 1);
}
#endif

TEST(programs_without_gl_are_left_in_peace)
{
    ck_assert_str_eq(run_ok("rendertop run sh -c 'ls /proc/self/fd; echo a | sort' 2>&1"),
                     run_ok("sh -c 'ls /proc/self/fd; echo a | sort' 2>&1"));
}

TEST(the_probe_speaks_only_when_asked_to)
{
    ck_assert_str_eq(run("rendertop run --socket=nobody player bind=1 swap").err, "");
    assert_contains(run("RENDERTOP_DEBUG=1 rendertop run --socket=nobody player bind=1 swap").err,
                    "nobody: no monitor is listening");
}

#define PLAIN_PROBE "\"" IN_NATIVE(PROBE_FILE) "\""

TEST(the_probe_exports_its_hooks_and_nothing_else)
{
    run_ok("nm -D --defined-only " PROBE
           " | awk '{ print $3 }' | LC_ALL=C sort | grep -vx rendertop_vulkan_negotiate | "
           "diff \"$SOURCE_DIR/tests/system/exports.txt\" - >&2");
}

TEST(the_probe_needs_only_public_libc_and_has_no_constructor)
{
    const char *const imports = run_ok("nm -D --undefined-only " PLAIN_PROBE);
    static const char *const forbidden[] = {
        "GLIBC_PRIVATE", " abort",     " exit",          " _exit", "assert",
        " signal",       " sigaction", "pthread_create", " gl",    " egl"};

    assert_contains(imports, " sendmsg");
    for (size_t i = 0; i < COUNT_OF(forbidden); i++)
        ck_assert_msg(strstr(imports, forbidden[i]) == NULL, "it imports %s", forbidden[i]);
    ck_assert_str_eq(run_ok("readelf -d " PLAIN_PROBE
                            " | awk '/NEEDED/ && !/libdl|libpthread|ld-linux/ { print $5 }'"),
                     "[libc.so.6]\n");
    /* The one entry is the compiler's own. */
    ck_assert_int_eq(
        strtol(run_ok("readelf -d " PLAIN_PROBE " | awk '/INIT_ARRAYSZ/ { print $3 }'"), NULL, 10),
        sizeof(void *));
}
