#include "monitor/doctor.h"

#include "config.h"
#include "ipc/address.h"
#include "monitor/demo/known.h"
#include "monitor/escape.h"
#include "monitor/options.h"
#include "monitor/preload.h"
#include "monitor/program.h"
#include "monitor/sources/server.h"

#include <gnu/libc-version.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define OUTPUT_SIZE 4096
#define PATIENCE_NS (60 * NS_PER_S)
#define READ_PERIOD_MS 10
#define TOLERANCE 0.25
#define CANNOT_LOAD 127

/* Draws are timed as often as the probe can. */
static const struct wire_settings settings = {.overhead_ppm = 1000000,
                                              .calls = 1U << WIRE_CALL_DRAW};

struct examination {
    const char *api;
    const char *wait; /* how the scene finds its true cost */
    bool optional;    /* many a sound machine has no driver for it */
    char demo[PATH_MAX];
    int truth_status;
    struct server server;
    struct model model;
    struct histogram gpu_times;
    char truth[OUTPUT_SIZE]; /* lines of "NAME VALUE", from the scene with no probe in it */
};

__attribute__((format(printf, 2, 3))) static void report(const char *label, const char *format, ...)
{
    char line[ESCAPED_SIZE];
    char text[ESCAPED_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    printf("%-14s%s\n", label, escape_for_terminal(line, text));
    fflush(stdout);
}

static void describe_installation(const char *probe)
{
    char path[PATH_MAX];
    char address[ADDRESS_TEXT_SIZE];
    struct utsname system;

    uname(&system);
    address_default(address);
    report("Version", "%s, stream %d", PACKAGE_STRING, WIRE_VERSION);
    report("System", "%s %s %s, glibc %s", system.sysname, system.release, system.machine,
           gnu_get_libc_version());
    report("Probe", "%s", probe);
    report("32-bit probe", "%s", preload_has_file(PROBE_32_FILE, path) ? path : "not built");
    report("Vulkan layer", "%s", preload_has_file(MANIFEST_FILE, path) ? path : "not built");
    report("Socket", "%s", address);
}

/* Runs the scene to its end, reading the socket meanwhile if it has a scale. Returns its status. */
static int run_scene(struct examination *exam, char *mode, char *scale, char output[OUTPUT_SIZE])
{
    char *const command[] = {exam->demo, mode, scale, NULL};
    struct program_start start = {.command = command, .behind_view = true, .dies_with_us = true};
    struct program program = {0};
    const uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;

    sigprocmask(SIG_BLOCK, NULL, &start.signal_mask);
    if (program_start(&program, &start) != 0)
        return EXIT_FAILURE;
    while (!program.exited) {
        poll(NULL, 0, READ_PERIOD_MS);
        program_reap(&program);
        if (scale != NULL)
            server_read(&exam->server, clock_now_ns());
        if (clock_now_ns() > deadline_ns)
            program_signal(&program, SIGKILL);
    }
    program_read_log(&program, output, OUTPUT_SIZE);
    unlink(program.log_path);
    return program.status;
}

static int report_failure(const struct examination *exam, int status, char *output)
{
    const bool absent = exam->optional && (status == KNOWN_NO_DRIVER || status == CANNOT_LOAD);

    if (absent)
        report("Verdict", "%s programs cannot run on this machine", exam->api);
    else
        report("Scene", "failed with status %d", status);
    while (output != NULL && *output != '\0')
        report("", "%s", strsep(&output, "\n"));
    return absent ? EXIT_SUCCESS : EXIT_FAILURE;
}

static double true_value(const struct examination *exam, const char *name)
{
    char start[WIRE_NAME_SIZE + 2];

    snprintf(start, sizeof start, "\n%s ", name);

    const char *const line = strstr(exam->truth, start);
    return line != NULL ? strtod(line + strlen(start), NULL) : NAN;
}

static void keep_gpu_time(void *data, const struct stream *stream, const struct frame *frame)
{
    (void)stream;
    if (frame->gpu_ns != NS_UNKNOWN)
        histogram_add(data, frame->gpu_ns);
}

/* Returns the relative error, which is NaN if either figure is missing. */
static double compare(const struct examination *exam, const char *name, double measured_ns)
{
    const double true_ms = true_value(exam, name);
    const double error = ns_to_ms(measured_ns) / true_ms - 1;

    if (isnan(error))
        report("", "%-8s not measured", name);
    else
        report("", "%-8s %8.3f ms %8.3f ms %+6.1f%%", name, ns_to_ms(measured_ns), true_ms,
               100 * error);
    return error;
}

static void judge_times(const struct examination *exam, const struct stream *stream)
{
    const struct ranking *const draws = &stream->rankings.of[WIRE_OF_DRAW];

    report("GPU time", "%-8s %11s %11s %7s", "", "measured", exam->wait, "error");

    bool agrees =
        fabs(compare(exam, "frame", histogram_quantile(&exam->gpu_times, 0.5))) <= TOLERANCE;
    for (size_t i = 0; i < draws->count; i++) {
        const struct ranked *const draw = draws->rows[i];

        agrees &= fabs(compare(exam, draw->latest.pass, (double)draw->typical_ns)) <= TOLERANCE;
    }
    report("Verdict",
           agrees ? "GPU times are within %.0f%% of the truth on this driver"
                  : "GPU times are NOT within %.0f%%; if the machine was idle, report this",
           100 * TOLERANCE);
}

static int judge(struct examination *exam)
{
    static const char *const methods[WIRE_TIMER_LIMIT] = {
        [WIRE_TIMER_NONE] = "frames are measured, but not GPU time or draws",
        [WIRE_TIMER_TIMESTAMPS] = "a timestamp before the work and one after it",
        [WIRE_TIMER_SUBMISSION] = "from submitting each batch to its closing timestamp",
        [WIRE_TIMER_ELAPSED] = "a TIME_ELAPSED query around the work",
    };

    model_sample(&exam->model, clock_now_ns(), true);
    if (exam->model.sample.stream_count == 0) {
        report("Verdict",
               "the probe sent no frames; RENDERTOP_DEBUG=1 rendertop --batch PROGRAM may say why");
        return EXIT_FAILURE;
    }

    const struct stream *const stream = exam->model.sample.streams[0];
    const double frames = stream->all.value[METRIC_FRAMES];
    report("Renderer", "%s, %s", stream->device.renderer, stream->device.api);
    report("Timers", "%s: %s", stream_timer_name(stream), methods[stream->device.timer]);
    report("Frames", "%.0f received of %.0f, %.0f with GPU time", frames,
           true_value(exam, "frames"), (double)exam->gpu_times.count);
    if (stream->device.timer != WIRE_TIMER_NONE)
        judge_times(exam, stream);
    return frames == true_value(exam, "frames") ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int examine(struct examination *exam, const char *address)
{
    char output[OUTPUT_SIZE] = "";
    char scale[METRIC_TEXT_SIZE];

    printf("\n%s\n", exam->api);
    if (exam->truth_status != 0)
        return report_failure(exam, exam->truth_status, exam->truth);
    exam->model.settings = (struct model_settings){.budget = {ASSUMED_HZ, BUDGET_ASSUMED},
                                                   .sink = keep_gpu_time,
                                                   .rank_whole_run = true,
                                                   .sink_data = &exam->gpu_times};
    if (!server_open(&exam->server, address, &exam->model, &settings))
        return EXIT_TROUBLE;
    snprintf(scale, sizeof scale, "%.0f", true_value(exam, "scale"));

    int status = run_scene(exam, (char[]){"frames"}, scale, output);
    server_close(&exam->server);
    status = status == 0 ? judge(exam) : report_failure(exam, status, output);
    model_clear(&exam->model);
    return status;
}

int doctor(void)
{
    static struct examination exams[2];
    char probe[PATH_MAX];
    char address[ADDRESS_TEXT_SIZE];
    int status = EXIT_SUCCESS;

    exams[0].api = "OpenGL";
    exams[0].wait = "glFinish";
    exams[1].api = "Vulkan";
    exams[1].wait = "fence";
    exams[1].optional = true;
    server_own_address(address);
    signal(SIGCHLD, SIG_DFL);
    if (!preload_find_file(PROBE_FILE, probe) || !preload_find_file(DEMO_FILE, exams[0].demo))
        return EXIT_TROUBLE;
    describe_installation(probe);

    const size_t count = preload_has_file(VULKAN_SCENE_FILE, exams[1].demo) ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        exams[i].truth_status = run_scene(&exams[i], (char[]){"truth"}, NULL, exams[i].truth);
    if (!preload_set_environment(address))
        return EXIT_FAILURE;
    for (size_t i = 0; i < count; i++) {
        const int outcome = examine(&exams[i], address);

        status = outcome > status ? outcome : status;
    }
    return status;
}
