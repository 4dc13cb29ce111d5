/* Large real programs run undisturbed, and give frames, draws and GPU time. See docs/testing.md. */
#include "tests/support/results.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MPV "mpv --no-config --vo=gpu --ao=null av://lavfi:testsrc=size=320x240:rate=30 "

/* It takes a software device only by name. */
#define MPV_VULKAN                                                                                 \
    MPV "--gpu-api=vulkan --vulkan-device=\"$(vulkaninfo | sed -n 's/.*deviceName *= //p' | tail " \
        "-n 1)\" "

static const struct {
    const char *name;
    bool wayland;
    const char *command;
} programs[] = {
    {"gtk4-demo", false,
     "env GSK_RENDERER=gl GTK_A11Y=none rendertop --json gtk4-demo --run=gears"},
    {"gtk4-demo", true, "env GSK_RENDERER=gl GTK_A11Y=none rendertop --json gtk4-demo --run=gears"},
    {"mpv", false, "rendertop --json " MPV "--gpu-context=x11egl --gpu-sw"},
    {"mpv", false, "rendertop --json " MPV_VULKAN "--gpu-context=x11vk"},
    {"mpv", true, "rendertop --json " MPV_VULKAN "--gpu-context=waylandvk"},
    {"mpv", true, "rendertop --json " MPV "--gpu-context=wayland --gpu-sw"},
    {"supertuxkart", false,
     "rendertop --json /usr/games/supertuxkart --screensize=640x480 --track=hacienda "
     "--anisotropic=0 --disable-hd-textures --no-sound "
     "--profile-laps=9"},
    {"glmark2-es2-wayland", true, "rendertop --json glmark2-es2-wayland"},
    {"weston-simple-egl", true, "rendertop --json weston-simple-egl"},
    {"presenter-32", false, "rendertop --json presenter-32 glx 1000000"},
    {"presenter-32", false, "rendertop --json presenter-32 egl 1000000"},
    {"glxgears", false, "rendertop --json mangohud glxgears"},
    {"glxgears", false, "mangohud rendertop --json glxgears"},
    {"glmark2", false, "rendertop --json mangohud --dlsym glmark2"},
};

TEST_EACH(it_runs_and_is_measured, COUNT_OF(programs))
{
    char home[PATH_MAX];

    ck_assert_ptr_nonnull(getcwd(home, sizeof home));
    setenv("HOME", home, 1);
    if (programs[index].wayland)
        start_compositor();
    else
        start_display();

    const pid_t monitor = start("%s >out 2>err", programs[index].command);
    await("tail -n 1 out | jq '.streams[0] | .frames >= 60 and (.draws | length) > 0 and .gpu_ms > "
          "0' | grep -q true");
    ck_assert_int_eq(kill(monitor, SIGTERM), 0);

    /* It ends by our signal, or handles it: it does not crash. mpv exits with 4 then. */
    const int status = finish(monitor);
    ck_assert_msg(status == 0 || status == 4 || status == 128 + SIGTERM, "status %d", status);

    struct json_object *const sample = last_sample(read_text("out"));
    ck_assert_str_eq(text_at(sample, "/streams/0/name"), programs[index].name);
    ck_assert_double_gt(number_at(sample, "/streams/0/all/draws_per_frame"), 0);
    ck_assert_double_eq(number_at(sample, "/streams/0/lost"), 0);
    ck_assert_ptr_null(strstr(read_text("err"), PROBE_FILE));
}

/* MangoHud calls libGL directly, so from in front of the probe it hides every swap. */
TEST(a_program_is_unharmed_with_mangohud_in_front_of_the_probe)
{
    start_display();

    const struct outcome outcome = run("rendertop sh -c 'LD_PRELOAD=$(echo /usr/lib/$(uname "
                                       "-m)*/mangohud/libMangoHud.so):$LD_PRELOAD "
                                       "exec stdbuf -oL timeout 7 glxgears'");
    assert_contains(outcome.err, "MANGOHUD");
    assert_contains(outcome.err, "frames in 5.0 seconds");
    assert_contains(outcome.err, "was put in front of the probe");
}

TEST_EACH(glmark2_draws_the_same_pictures, 2)
{
    const char *const glmark2 = index == 0 ? "glmark2" : "glmark2-es2";

    start_display();

    const char *const unwatched = run_ok("%s --validate | grep Validation", glmark2);
    assert_contains(unwatched, "Success");
    ck_assert_str_eq(run_ok("rendertop %s --validate 2>&1 >samples | grep Validation", glmark2),
                     unwatched);
}
