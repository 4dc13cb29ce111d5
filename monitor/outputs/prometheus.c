#include "monitor/outputs/prometheus.h"

#include "monitor/escape.h"
#include "monitor/notice.h"
#include "monitor/outputs/text.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A little under a second, so that samples a second apart are all written. */
#define PERIOD_NS (900 * NS_PER_MS)

#define S_PER_MS 1e-3

/* Prometheus wants base units, and no abbreviation of them in a name. */
static const struct {
    const char *name;
    const char *help;
    enum metric metric;
    double scale;
} gauges[] = {
    {"fps", "Frames divided by the time that they took.", METRIC_FPS, 1},
    {"fps_low_1pct", "The rate of the slowest 1% of frames.", METRIC_LOW_1, 1},
    {"frame_p99_seconds", "The 99th percentile of the frame interval.", METRIC_P99_MS, S_PER_MS},
    {"frame_max_seconds", "The longest frame interval.", METRIC_MAX_MS, S_PER_MS},
    {"frame_cpu_seconds", "Mean time of a frame before its present call.", METRIC_CPU_MS, S_PER_MS},
    {"frame_gpu_seconds", "Mean time that the GPU spent on a frame.", METRIC_GPU_MS, S_PER_MS},
};

struct family {
    FILE *out;
    const char *name;
};

static struct family begin_family(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP rendertop_%s %s\n# TYPE rendertop_%s %s\n", name, help, name,
            strstr(name, "_total") != NULL ? "counter" : "gauge");
    return (struct family){out, name};
}

/* With one more label, unless `label` is NULL. What is not known is left out. */
static void put(struct family family, const struct stream *stream, const char *label,
                const char *label_value, double value)
{
    char *const name = isnan(value) ? NULL : escape_as_utf8(stream->name);

    if (name == NULL)
        return;
    fprintf(family.out, "rendertop_%s{name=\"", family.name);
    for (const char *at = name; *at != '\0'; at++)
        fprintf(family.out, *at == '\\' || *at == '"' ? "\\%c" : "%c", *at);
    fprintf(family.out, "\",pid=\"%u\",surface=\"%u\"", stream->pid, stream->surface);
    if (label != NULL)
        fprintf(family.out, ",%s=\"%s\"", label, label_value);
    fprintf(family.out, "} %.12g\n", value);
    free(name);
}

/* A series must not be there twice, whatever --window says. */
static bool repeats_window(const struct model_settings *settings, size_t window)
{
    for (size_t i = 0; i < window; i++)
        if (settings->windows_ns[i] == settings->windows_ns[window])
            return true;
    return false;
}

static void write_gauge(FILE *out, const struct sample *sample, size_t gauge)
{
    const struct family family = begin_family(out, gauges[gauge].name, gauges[gauge].help);
    const enum metric metric = gauges[gauge].metric;
    char span[METRIC_TEXT_SIZE];

    for (size_t i = 0; i < sample->stream_count; i++) {
        const struct stream *const stream = sample->streams[i];

        /* The file outlives the run, and must not go on showing a rate for the last second. */
        for (size_t w = 0; w < stream->settings->window_count && !stream->ended; w++)
            if (!repeats_window(stream->settings, w))
                put(family, stream, "window", text_of_time(stream->settings->windows_ns[w], span),
                    stream->windows[w].figures.value[metric] * gauges[gauge].scale);
        put(family, stream, "window", "all", stream->all.value[metric] * gauges[gauge].scale);
    }
}

static void write_counts(FILE *out, const struct sample *sample)
{
    static const char *const families[][2] = {
        {"stream_active", "1 while the stream is being watched."},
        {"budget_seconds", "The time that a frame may take."},
        {"frames_total", "Frames presented."},
        {"dropped_frames_total", "Frames over their budget."},
        {"missed_refreshes_total", "Refreshes that showed no new frame."},
        {"lost_frames_total", "Frames that were presented but not measured."},
    };

    for (size_t f = 0; f < sizeof families / sizeof families[0]; f++) {
        const struct family family = begin_family(out, families[f][0], families[f][1]);

        for (size_t i = 0; i < sample->stream_count; i++) {
            const struct stream *const stream = sample->streams[i];
            const double values[] = {
                !stream->ended,
                (double)stream->budget.ns / (double)NS_PER_S,
                stream->all.value[METRIC_FRAMES],
                stream->all.value[METRIC_DROPPED],
                stream->all.value[METRIC_MISSED],
                (double)stream->lost,
            };

            put(family, stream, NULL, NULL, values[f]);
        }
    }
}

static bool replace_file(const char *path, const struct sample *sample)
{
    char draft[PATH_MAX];

    /* The collector reads only names that end in .prom. */
    snprintf(draft, sizeof draft, "%s.%d", path, getpid());

    FILE *const out = fopen(draft, "wxe");
    if (out == NULL)
        return false;
    for (size_t gauge = 0; gauge < sizeof gauges / sizeof gauges[0]; gauge++)
        write_gauge(out, sample, gauge);
    write_counts(out, sample);

    const bool printed = !ferror(out);
    if (fclose(out) == 0 && printed && rename(draft, path) == 0)
        return true;

    const int error = errno;
    unlink(draft);
    errno = error;
    return false;
}

void prometheus_write(struct prometheus *prometheus, const struct sample *sample, bool last)
{
    if (prometheus->path == NULL || (sample->now_ns < prometheus->due_ns && !last))
        return;
    prometheus->due_ns = sample->now_ns + PERIOD_NS;
    prometheus->failed = !replace_file(prometheus->path, sample);
    if (prometheus->failed)
        notice("cannot write %s: %s", prometheus->path, strerror(errno));
}

bool prometheus_open(struct prometheus *prometheus, const char *path)
{
    static const struct sample no_streams;
    struct stat status;

    *prometheus = (struct prometheus){.path = path};
    if (path != NULL && lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        notice("cannot write %s: it is not a regular file", path);
        return false;
    }
    prometheus_write(prometheus, &no_streams, false);
    return !prometheus->failed;
}
