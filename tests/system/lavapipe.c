/* The Vulkan layer on a real driver, and above the Khronos validation layer. */
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A layer that is asked for by name goes below the implicit ones. It writes to standard output. */
#define VALIDATED                                                                                  \
    "env VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "                                          \
    "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT "

#define LAYER "VK_LAYER_RENDERTOP_probe"

/* So that these tests are the same on a desktop with a GPU. */
static void use_lavapipe(void)
{
    setenv("VK_ICD_FILENAMES", run_ok("printf %%s: /usr/share/vulkan/icd.d/lvp_icd*.json"), 1);
}

static void start_x11(void)
{
    use_lavapipe();
    start_display();
}

static void assert_no_message(const char *output)
{
    ck_assert_msg(strstr(output, "Validation") == NULL, "%.2500s", output);
}

TEST(the_validation_layer_is_below_ours_and_checks_synchronization)
{
    start_x11();

    const char *const output =
        run("rendertop --batch -- " VALIDATED "VK_LOADER_DEBUG=layer vk-cases hazard 1").err;
    const char *const chain = strstr(output, "vkCreateDevice layer callstack");

    assert_contains(output, "SYNC-HAZARD-WRITE-AFTER-WRITE");
    ck_assert_ptr_nonnull(chain);
    assert_contains(chain, LAYER);
    assert_contains(strstr(chain, LAYER), "VK_LAYER_KHRONOS_validation");
}

static const char *const scenes[] = {
    "threads submit2",
    "kept submit2khr",
    "simultaneous",
    "secondaries threads",
    "secondaries kept",
    "secondaries kept fresh dynamic",
    "secondaries simultaneous",
    "suspended",
    "suspended kept",
    "multiview",
    "multiview secondaries dynamic",
    "unknown settling",
};

TEST_EACH(timing_changes_no_pixel_and_adds_no_message, COUNT_OF(scenes))
{
    const int frames = strstr(scenes[index], "settling") != NULL ? 120 : 30;

    start_x11();

    const pid_t monitor = start("rendertop --hz=20 --overhead=100 --record r.csv -- " VALIDATED
                                "vk-scene %d 1 tiny checksum patient %s 2>output",
                                frames, scenes[index]);
    await("grep -q vkCmdDraw r.draws.csv");
    run_ok("touch enough");
    ck_assert_int_eq(finish(monitor), 0);

    const struct recording recording = read_recording("r.csv");
    const char *const checksum =
        run_ok("vk-scene %zu 1 tiny checksum %s", recording.count, scenes[index]);
    assert_no_message(read_text("output"));
    assert_contains(checksum, "checksum ");
    assert_contains(read_text("output"), checksum);
    for (size_t i = 0; i < recording.count; i++)
        ck_assert_double_eq(recording.rows[i].draws, 120);
    ck_assert_uint_eq(count_gpu_times(recording), recording.count);
}

static const struct {
    const char *command;
    size_t rows;
} cases[] = {
    {"remade 12", 12},  {"twins 6", 12},  {"fenced 6", 6},
    {"instances 3", 3}, {"markers 9", 9}, {"batches 4", 4},
};

TEST_EACH(awkward_programs_get_no_message, COUNT_OF(cases))
{
    start_x11();

    const struct outcome outcome =
        run("rendertop --overhead=100 --record r.csv -- " VALIDATED "vk-cases %s",
            cases[index].command);
    assert_no_message(outcome.err);
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_uint_eq(read_recording("r.csv").count, cases[index].rows);
}

/* Without Mesa's device selection layer, as with other vendors' drivers, ours is the last. */
TEST_EACH(vkcube_has_a_row_for_each_present, 2)
{
    start_x11();
    run_ok("%s rendertop --record r.csv -- vkcube --c 90", index == 0 ? "" : "NODEVICE_SELECT=1");

    const struct recording recording = read_recording("r.csv");
    assert_frames(recording, 90);
    ck_assert_uint_eq(count_gpu_times(recording), 90);
    for (size_t i = 0; i < 90; i++)
        ck_assert_double_eq(recording.rows[i].draws, 1);
}

/* libwayland's own log of the buffers that were attached is the count of presents. */
TEST_EACH(vkcube_on_wayland_gives_one_row_for_each_present, access("/usr/bin/weston", X_OK) == 0)
{
    use_lavapipe();
    start_compositor();
    run_ok("WAYLAND_DEBUG=client rendertop --record r.csv -- vkcube-wayland --c 40 2>log");

    const struct recording recording = read_recording("r.csv");
    assert_frames(recording, 40);
    ck_assert_str_eq(run_ok("grep -c 'wl_surface.*attach' log"), "40\n");
    ck_assert_uint_eq(count_gpu_times(recording), 40);
}

/* The run ends when the cube is there, however slow the machine is. */
TEST_EACH(vkcube_shows_its_cube, access("/usr/bin/weston", X_OK) == 0 ? 2 : 1)
{
    use_lavapipe();
    if (index == 0)
        start_display();
    else
        start_compositor();

    const pid_t monitor = start("rendertop --json -- " VALIDATED "%s >out 2>err",
                                index == 0 ? "vkcube" : "vkcube-wayland");
    await("grep -q '\"call\":\"vkCmdDraw\",\"count\":36,' out");
    if (index == 1)
        await("grep -q '\"refresh_hz\":60' out");
    run_ok("kill %d", monitor);
    finish(monitor);
    assert_no_message(read_text("err"));
    ck_assert_str_eq(text_at(last_sample(read_text("out")), "/streams/0/present_mode"), "fifo");
}

TEST(a_monitor_may_come_and_go)
{
    start_x11();
    start("rendertop run --socket=socket " VALIDATED "vk-scene 999999 1 tiny >messages");
    for (int visit = 0; visit < 2; visit++) {
        const pid_t monitor =
            start("rendertop --json --overhead=100 --socket=socket >out%d", visit);

        await("grep -q vkCmdDraw out%d", visit);
        run_ok("kill -9 %d", monitor);
        finish(monitor);
    }
    assert_no_message(read_text("messages"));
}

TEST(gl_on_zink_is_one_stream)
{
    start_x11();

    const struct outcome outcome = run("RENDERTOP_DEBUG=1 GALLIUM_DRIVER=zink rendertop --json "
                                       "--record r.csv -- presenter-libgl glx 30");
    assert_contains(outcome.err, "Vulkan instance of a GL driver");
    assert_frames(read_recording("r.csv"), 30);
    ck_assert_uint_eq(length_at(last_sample(outcome.out), "/streams"), 1);
    assert_contains(text_at(last_sample(outcome.out), "/streams/0/api"), "GL ");
}

TEST(an_installed_layer_is_seen_only_by_programs_that_rendertop_starts)
{
    start_x11();
    run_ok("make -s -C \"$BUILD_DIR\" install DESTDIR=\"$PWD/staged\" && mv staged 'my apps'");
    run_ok(
        "\"$(find 'my apps' -type f -name rendertop -perm -100 -path '*/bin/*')\" --record r.csv "
        "vkcube --c 5");
    assert_frames(read_recording("r.csv"), 5);

    /* The loader searches the folders named `share` and `etc`. */
    assert_contains(run_ok("find 'my apps' -name rendertop.json"),
                    "/rendertop/vulkan/implicit_layer.d/");
    ck_assert_str_eq(run_ok("find 'my apps' -name '*.json' | grep -E '/(share|etc)/' || true"), "");
    ck_assert_ptr_null(strstr(run("VK_LOADER_DEBUG=layer vkcube --c 1").err, LAYER));
}

TEST(the_programs_own_layers_stay_and_ours_can_be_turned_off)
{
    start_x11();
    assert_contains(run_ok("env -u XDG_DATA_DIRS rendertop run printenv XDG_DATA_DIRS"),
                    ":/usr/local/share:/usr/share\n");
    assert_contains(run_ok("XDG_DATA_DIRS=/mine rendertop run printenv XDG_DATA_DIRS"), ":/mine\n");
    run_ok("RENDERTOP_NO_VULKAN=1 rendertop --record r.csv vkcube --c 5");
    assert_frames(read_recording("r.csv"), 0);
}

static bool has_32_bit_program(void)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/tests/bin/vk-known-32", getenv("BUILD_DIR"));
    return access(path, X_OK) == 0 && access("/usr/lib/i386-linux-gnu/libvulkan_lvp.so", R_OK) == 0;
}

TEST_EACH(a_32_bit_program_is_measured, has_32_bit_program())
{
    use_lavapipe();
    run_ok("rendertop --overhead=100 --record r.csv vk-known-32 frames 0");
    assert_frames(read_recording("r.csv"), 80);
    ck_assert_uint_gt(count_gpu_times(read_recording("r.csv")), 0);
    assert_contains(read_text("r.draws.csv"), "vkCmdDraw");
}

TEST(the_doctor_says_that_there_is_no_driver)
{
    assert_contains(
        run("VK_ICD_FILENAMES=/nowhere __EGL_VENDOR_LIBRARY_DIRS=/nowhere rendertop doctor").out,
        "Vulkan programs cannot run on this machine");
}

TEST(the_doctor_checks_vulkan)
{
    use_lavapipe();

    /* The test of GL is elsewhere, and its failure must not keep Vulkan from being checked. */
    const char *const out = run("__EGL_VENDOR_LIBRARY_DIRS=/nowhere rendertop doctor").out;
    assert_contains(out, "/rendertop.json\n");
    assert_contains(out, "\nVulkan\nRenderer      llvmpipe");
    assert_contains(out, "80 received of 80");
    assert_contains(out, "fence");
    assert_contains(strstr(out, "fence"), "heavy");
    assert_contains(out, "Verdict       GPU times are");
    ck_assert_ptr_null(strstr(strstr(out, "heavy") + 1, "heavy"));
}
