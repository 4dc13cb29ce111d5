/* Real programs on Mesa: every way into GL gives the same frames and draws. */
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const presenters[] = {
    "presenter-libgl glx 90",
    "presenter-libgl egl 90",
    "presenter-libopengl glx 90",
    "presenter-libgles egl 90",
    "presenter-epoxy glx 90",
    "presenter-epoxy egl 90",
    "presenter-lookup glx 90 dlsym",
    "presenter-lookup egl 90 dlsym",
    "presenter-lookup glx 90 getproc",
    "presenter-lookup egl 90 getproc",
    "presenter-lookup glx 90 getproc-twice",
    "presenter-lookup egl 90 getproc-twice",
    "env GALLIUM_DRIVER=zink presenter-libgl glx 90",
    "env GALLIUM_DRIVER=zink presenter-epoxy egl 90",
    "env GALLIUM_DRIVER=softpipe presenter-epoxy egl 90",
    ("env " ONLY_ELAPSED " presenter-libgl glx 90"),
};

TEST_EACH(n_presents_give_n_rows, COUNT_OF(presenters))
{
    start_display();

    const char *const out = run_ok("rendertop --json --record r.csv -- %s", presenters[index]);
    const struct recording recording = read_recording("r.csv");

    assert_frames(recording, 90);
    for (size_t i = 0; i < 90; i++)
        ck_assert_double_eq(recording.rows[i].draws, (double)(1 + i % 3));
    ck_assert_uint_gt(count_gpu_times(recording), 0);
    ck_assert_uint_eq(length_at(last_sample(out), "/streams"), 1);
    if (strstr(presenters[index], "zink") != NULL)
        assert_contains(text_at(last_sample(out), "/streams/0/renderer"), "zink");
}

TEST_EACH(toolkits_are_followed, 3)
{
    static const char *const commands[] = {
        "toolkit sdl", "env SDL_VIDEO_X11_FORCE_EGL=1 toolkit sdl", "toolkit glfw"};

    start_display();
    run_ok("rendertop --record r.csv %s", commands[index]);

    const struct recording recording = read_recording("r.csv");
    /* GLFW presents a cleared frame of its own. */
    assert_frames(recording, index == 2 ? 21 : 20);
    ck_assert_double_eq(recording.rows[19].draws, 1);
    ck_assert_uint_gt(count_gpu_times(recording), 0);
}

static const struct {
    const char *command;
    const char *api;
    double draws;
} programs[] = {
    {"glxgears", "GL ", 3},
    {"es2gears_x11", "GLES ", 3},
    {"glmark2 -s 200x200 -b build", "GL ", 1},
    {"glmark2-es2 -s 200x200 -b build", "GLES ", 1},
};

/* The run ends when the figures are there, however slow the machine is. */
TEST_EACH(debians_programs_show_figures, COUNT_OF(programs))
{
    start_display();

    const pid_t monitor = start("rendertop --json -- %s >out 2>err", programs[index].command);
    await("grep -q '\"call\":' out");
    run_ok("kill %d", monitor);
    finish(monitor);

    struct json_object *const sample = last_sample(read_text("out"));
    assert_contains(text_at(sample, "/streams/0/api"), programs[index].api);
    ck_assert_double_gt(number_at(sample, "/streams/0/all/fps"), 0);
    ck_assert_double_gt(number_at(sample, "/streams/0/all/gpu_ms"), 0);
    ck_assert_double_eq(number_at(sample, "/streams/0/all/draws_per_frame"), programs[index].draws);
}

static const char *const drivers[] = {"llvmpipe", "zink"};

/* The call, vertices, instances, pass and label of each row, and its shader by order of appearance.
 */
#define ROWS_OF_DRAWS                                                                              \
    "awk -F, '$4 == \"draw\" { print $6, $7, $8, $10, $11 \",\" $9 }' r.draws.csv | "              \
    "LC_ALL=C sort -u | awk -F, '$2 != \"\" && !($2 in n) { n[$2] = ++count } { print $1, n[$2] "  \
    "}' | tr -s ' ' | sed 's/ $//'"

#define NAMES_OF_PASSES "awk -F, '$4 == \"pass\" { print $10 }' r.draws.csv | sort -u"

TEST_EACH(each_kind_of_work_is_ranked_with_its_shader_pass_and_label, COUNT_OF(drivers))
{
    const pid_t monitor =
        start("env GALLIUM_DRIVER=%s rendertop --json --overhead=50 --record r.csv "
              "renderer swap 100000 >out",
              drivers[index]);

    await("test $(" ROWS_OF_DRAWS " | wc -l) -ge 10");
    await("test $(" NAMES_OF_PASSES " | wc -l) -ge 3");
    run_ok("kill %d", monitor);
    finish(monitor);
    ck_assert_str_eq(run_ok(ROWS_OF_DRAWS), "glBegin window stone 1\n"
                                            "glBlitFramebuffer post\n"
                                            "glCallList window stone 1\n"
                                            "glClear scene\n"
                                            "glDispatchCompute post 2\n"
                                            "glDrawArraysInstanced 12 1 scene 1\n"
                                            "glDrawArraysInstanced 15 4 scene 3\n"
                                            "glDrawArraysInstanced 6 1 scene wall 1\n"
                                            "glDrawArraysInstanced 9 1 scene stone 1\n"
                                            "glGenerateMipmap post\n");
    ck_assert_str_eq(run_ok(NAMES_OF_PASSES), "post\nscene\nwindow\n");
}

TEST_EACH(a_program_that_never_swaps_gives_a_row_for_each_frame, 2 * COUNT_OF(drivers))
{
    const char *const end = index % 2 == 0 ? "flush" : "marker";
    const char *const out =
        run_ok("GALLIUM_DRIVER=%s rendertop --json --record r.csv renderer %s 150",
               drivers[index / 2], end);
    const struct recording recording = read_recording("r.csv");

    assert_frames(recording, 150);
    for (size_t i = 0; i < recording.count; i++)
        ck_assert_double_eq(recording.rows[i].draws, 6);
    ck_assert_uint_gt(count_gpu_times(recording), 0);
    ck_assert_str_eq(text_at(last_sample(out), "/streams/0/frame_end"), end);
}

TEST(the_demo_needs_no_display_and_has_labelled_passes_and_hitches)
{
    const pid_t monitor = start("rendertop --json --demo --overhead=50 --record r.csv >out");

    await("grep sky out | grep terrain | grep water | grep -q hud");
    await("grep -q '^81,' r.csv");
    run_ok("kill %d", monitor);
    ck_assert_int_eq(finish(monitor), 128 + 15);
    ck_assert_double_eq(read_recording("r.csv").rows[80].dropped, 1);
    ck_assert_double_eq(read_recording("r.csv").rows[80].draws, 4);
}

TEST(the_doctor_needs_no_display)
{
    const char *const out = run_ok("VK_ICD_FILENAMES=/nowhere rendertop doctor");

    assert_contains(out, PROBE_FILE "\n");
    assert_contains(out, "Socket        @rendertop-");
    assert_contains(out, "Renderer      llvmpipe");
    assert_contains(out, "Timers        submission");
    assert_contains(out, "40 received of 40, 40 with GPU time");
    assert_contains(strstr(strstr(out, "glFinish"), "frame"), "heavy");
    assert_contains(out, "Verdict       GPU times are");
}

TEST(the_doctor_names_what_is_missing)
{
    setenv("VK_ICD_FILENAMES", "/nowhere", 1);
    assert_contains(run_ok("MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query rendertop doctor"),
                    "Timers        none");

    const struct outcome outcome = run("__EGL_VENDOR_LIBRARY_DIRS=/nowhere rendertop doctor");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "no EGL driver");
}
