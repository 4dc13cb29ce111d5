/* GL state on Mesa: the program sees what it would without the probe, and is still measured. */
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define CLEAN "problems=0 messages=0\n"
#define ANY (-1)

/* With all the time in the world for it, the probe times draws as often as it can. */
static struct json_object *run_both_ways(const char *environment, const char *command,
                                         const char *seen)
{
    ck_assert_str_eq(run_ok("%s %s", environment, command), seen);

    const char *const out =
        run_ok("%s rendertop --json --overhead=100 --record r.csv sh -c 'exec %s >seen'",
               environment, command);
    ck_assert_str_eq(read_text("seen"), seen);
    return last_sample(out);
}

static const struct {
    const char *environment;
    const char *command;
    const char *seen;
    int draws;     /* in the last frame */
    bool measured; /* the last frame has a GPU time */
} states[] = {
    {"", "state errors compatibility", "problems=0 messages=15\n", 0, true},
    {"", "state errors core", "problems=0 messages=15\n", 0, true},
    {"", "state errors es3", "problems=0 messages=15\n", 0, true},
    {"MESA_GLES_VERSION_OVERRIDE=2.0", "state errors es2", "problems=0 messages=15\n", 0, true},
    {"MESA_GL_VERSION_OVERRIDE=2.1", "state errors", "problems=0 messages=15\n", 0, true},
    {"MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query", "state errors es3",
     "problems=0 messages=15\n", 0, false},
    {"", "state clear no-error", CLEAN, 0, true},
    {"", "state query-buffer", CLEAN, 0, true},
    {"", "state names", CLEAN, 1, true},
    {"GALLIUM_DRIVER=zink", "state names", CLEAN, 1, true},
    {ONLY_ELAPSED, "state names", CLEAN, 1, true},
    {"", "state lists", CLEAN, 3, true},
    {"GALLIUM_DRIVER=zink", "state lists", CLEAN, 3, true},
    {"", "state begin-in-list", CLEAN, 1, false},
    {"", "state elapsed", CLEAN, 2, true},
    {ONLY_ELAPSED, "state elapsed", CLEAN, 2, false},
    {"", "state damage", CLEAN, 0, true},
};

TEST_EACH(gl_state_is_left_as_it_was, COUNT_OF(states))
{
    run_both_ways(states[index].environment, states[index].command, states[index].seen);

    const struct recording recording = read_recording("r.csv");
    assert_frames(recording, 30);
    ck_assert_double_eq(recording.rows[29].draws, states[index].draws);
    /* Zink can be slow to say that the very last results are there. */
    ck_assert(isnan(recording.rows[25].gpu_ms) != states[index].measured);
}

TEST(labels_are_read_to_their_length)
{
    struct json_object *const sample = run_both_ways("", "state labels", CLEAN);
    const char *const first = text_at(sample, "/streams/0/draws/0/pass");
    const char *const second = text_at(sample, "/streams/0/draws/1/pass");

    ck_assert_str_eq(strcmp(first, second) < 0 ? first : second, "counted");
    ck_assert_str_eq(strcmp(first, second) < 0 ? second : first, "terminated");
}

static const struct {
    const char *command;
    size_t frames;
    int streams;
} handlings[] = {
    {"contexts recreate", 12, 1},     {"contexts terminate", 36, 3},
    {"contexts migrate", 12, 1},      {"contexts threads", 48, 4},
    {"contexts two-windows", 24, 2},  {"contexts close-display", 36, ANY},
    {"contexts none-current", 12, 1}, {"contexts msc", 12, 1},
};

TEST_EACH(contexts_and_windows_are_followed, COUNT_OF(handlings))
{
    start_display();

    struct json_object *const sample = run_both_ways("", handlings[index].command, "errors=0\n");
    const struct recording recording = read_recording("r.csv");

    ck_assert_uint_eq(recording.count, handlings[index].frames);
    for (size_t i = 0; i < recording.count; i++)
        ck_assert_double_eq(recording.rows[i].draws, 2);
    ck_assert_uint_eq(count_gpu_times(recording), recording.count);
    if (handlings[index].streams != ANY)
        ck_assert_int_eq((int)length_at(sample, "/streams"), handlings[index].streams);
}

TEST(a_context_that_is_released_without_a_flush_gets_none_from_us)
{
    start_display();
    ck_assert_str_eq(run_ok("contexts keep-batch"), "errors=0\n");
    assert_contains(run("rendertop contexts keep-batch").err, "errors=0\n");
}

/* Asking GLX about a drawable can crash llvmpipe, or raise an X error in the program. */
TEST(the_probe_has_no_way_to_ask_about_a_drawable)
{
    run_ok("! grep -E 'glXQueryDrawable|glXSelectEvent' \"$BUILD_DIR/" PROBE_FILE "\"");
}
