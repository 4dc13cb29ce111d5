/* What a process uses. The fdinfo texts follow the kernel's drm-usage-stats.rst. */
#include "monitor/sources/usage.h"
#include "tests/support/feed.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MIB (1024.0 * 1024)

static struct drm_reader reader;

__attribute__((format(printf, 3, 4))) static void descriptor(int fd, const char *target,
                                                             const char *format, ...)
{
    char path[32];
    va_list arguments;

    run_ok("mkdir -p fd fdinfo && ln -sfn %s fd/%d", target, fd);
    snprintf(path, sizeof path, "fdinfo/%d", fd);

    FILE *const file = fopen(path, "we");
    fputs("pos:\t0\nflags:\t0100002\nmnt_id:\t26\n", file);
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
}

static struct drm_usage read_at(uint64_t seconds)
{
    return drm_read(&reader, ".", seconds * NS_PER_S);
}

static void busy_for(int fd, int client, int render_ms)
{
    descriptor(fd, "/dev/dri/renderD128",
               "drm-driver:\ti915\ndrm-pdev:\t0000:00:02.0\ndrm-client-id:\t%d\n"
               "drm-engine-render:\t%d000000 ns\ndrm-engine-video:\t%d000000 ns\n"
               "drm-engine-capacity-video:\t2\ndrm-total-system0:\t9 MiB\n"
               "drm-resident-system0:\t4096 KiB\n",
               client, render_ms, render_ms);
}

TEST(load_is_busy_time_over_elapsed_time_and_capacity)
{
    busy_for(5, 7, 1000);
    ck_assert(isnan(read_at(1).load_percent));
    busy_for(5, 7, 2200);

    const struct drm_usage usage = read_at(3);
    ck_assert_str_eq(usage.driver, "i915");
    ck_assert_double_eq_tol(usage.load_percent, 60, 1e-9);
    ck_assert_str_eq(usage.engines[1].name, "video");
    ck_assert_double_eq_tol(usage.engines[1].percent, 30, 1e-9);
    ck_assert_double_eq(usage.memory_bytes, 4 * MIB);
}

TEST(a_shared_client_counts_once_and_separate_ones_add_up)
{
    for (int second = 1; second <= 2; second++) {
        busy_for(5, 7, 100 * second);
        busy_for(6, 7, 100 * second);
        busy_for(9, 8, 250 * second);

        const struct drm_usage usage = read_at((uint64_t)second);
        ck_assert_double_eq(usage.memory_bytes, 8 * MIB);
        ck_assert(second == 1 || fabs(usage.load_percent - 35) < 1e-9);
    }
}

TEST(a_counter_that_steps_back_keeps_its_larger_value)
{
    static const int busy_ms[] = {1000, 900, 1100};
    static const double expected[] = {NAN, 0, 10};

    for (size_t i = 0; i < COUNT_OF(busy_ms); i++) {
        busy_for(5, 7, busy_ms[i]);

        const double percent = read_at(i + 1).load_percent;
        ck_assert(i == 0 || fabs(percent - expected[i]) < 1e-9);
    }
}

TEST(cycles_count_against_total_cycles_or_the_highest_frequency)
{
    struct drm_usage usage;

    for (int second = 1; second <= 2; second++) {
        descriptor(
            3, "/dev/dri/card0",
            "drm-driver: xe\ndrm-client-id: 3\ndrm-cycles-rcs: %d\ndrm-total-cycles-rcs: %d\n"
            "drm-cycles-shader: %d\ndrm-maxfreq-shader: 500 MHz\n",
            300 * second, 1200 * second, 200000000 * second);
        usage = read_at((uint64_t)second);
    }
    ck_assert_double_eq_tol(usage.engines[0].percent, 25, 1e-9);
    ck_assert_double_eq_tol(usage.engines[1].percent, 40, 1e-9);
    ck_assert(isnan(usage.memory_bytes));
}

TEST(video_memory_is_that_on_the_card_and_aliases_count_once)
{
    descriptor(4, "/dev/dri/renderD129",
               "drm-driver:\tamdgpu\ndrm-client-id:\t12\ndrm-memory-vram:\t2048 KiB\n"
               "drm-memory-gtt: \t512 KiB\ndrm-resident-vram:\t2097152\ndrm-resident-gtt:\t1 MiB\n"
               "drm-total-vram:\t3 MiB\ndrm-shared-vram:\t1 MiB\n");
    ck_assert_double_eq(read_at(1).memory_bytes, 2 * MIB);
}

TEST(what_the_driver_does_not_tell_is_unknown)
{
    descriptor(3, "/dev/dri/card0", "ino:\t1\n");
    descriptor(4, "/etc/passwd", "drm-driver: i915\ndrm-memory-vram: 1\n");
    descriptor(5, "/dev/dri/card1", "no colon\n:\n%5000d", 1);

    const struct drm_usage usage = read_at(1);
    ck_assert_str_eq(usage.driver, "");
    ck_assert(isnan(usage.memory_bytes) && isnan(usage.load_percent));
    ck_assert(isnan(drm_read(&reader, "gone", 100 * NS_PER_S).memory_bytes));
}

TEST(a_device_that_is_opened_later_or_closed_is_noticed)
{
    descriptor(3, "/dev/null", "\n");
    read_at(1);
    busy_for(5, 7, 1);
    ck_assert_double_eq(read_at(12).memory_bytes, 4 * MIB);
    run_ok("rm fd/5 fdinfo/5");
    ck_assert(isnan(read_at(13).memory_bytes));
}

TEST(only_a_process_on_this_machine_is_read)
{
    static struct usages usages;
    struct feed *const feed = feed_start(60);
    struct sample *const sample = &feed->model.sample;

    feed->stream->pid = (uint32_t)getpid();
    feed_sample(feed, 0);
    usages_update(&usages, sample);
    ck_assert(isnan(usage_of(&usages, feed->stream)->memory_bytes));

    feed->stream->local = true;
    usages_update(&usages, sample);
    ck_assert(isnan(usage_of(&usages, feed->stream)->cpu_percent));

    const double before = usage_of(&usages, feed->stream)->memory_bytes;
    static volatile char block[32 << 20];
    for (size_t i = 0; i < sizeof block; i += 1024)
        block[i] = 1;
    sample->now_ns = clock_now_ns() + NS_PER_S;
    usages_update(&usages, sample);
    ck_assert_double_eq_tol(usage_of(&usages, feed->stream)->memory_bytes - before, 34 * MIB,
                            5 * MIB);
    ck_assert_int_eq(block[0], 1);
    ck_assert_double_gt(usage_of(&usages, feed->stream)->cpu_percent, 0);
    ck_assert_double_lt(usage_of(&usages, feed->stream)->cpu_percent, 110);
    usages_clear(&usages);
}
